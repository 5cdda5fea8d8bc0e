"""Measures the infobase's CPU time on a large register: `python benchmarks/infobase.py [RECORD_COUNT]`."""

import random
import sys
import time
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from assay.bsl import compile_module
from assay.bsl.runtime.context import Limits
from assay.core.loading import parse_yaml
from assay.infobase.metadata.model import Kind
from assay.infobase.metadata.system_enums import EXPENSE, RECEIPT
from assay.infobase.platform import PLATFORM
from assay.infobase.storage.references import make_reference
from assay.infobase.template import InfobaseTemplate

CONFIG = """
catalogs: {Детали: , Цеха: }
documents: {Выпуск: {registers: [Запасы]}}
accumulation_registers:
  Запасы:
    dimensions: {Цех: {type: СправочникСсылка.Цеха}, Деталь: {type: СправочникСсылка.Детали}}
    resources: {Штук: {precision: 3}}
"""
PART_COUNT, SHOP_COUNT = 1_000, 10


def build_query_code(source, fields="*"):
    return (
        f'З = Новый Запрос("ВЫБРАТЬ {fields} ИЗ РегистрНакопления.Запасы{source}");'
        "Т = З.Выполнить().Выгрузить();"
    )


CASES = {
    "write 1,000 catalog items": f"""Для Н = 1 По {PART_COUNT} Цикл
        О = Справочники.Детали.СоздатьЭлемент(); О.Наименование = "Деталь " + Н; О.Записать(); КонецЦикла;""",
    "Остатки, by query": build_query_code(".Остатки"),
    "Обороты by month": build_query_code(".Обороты(, , Месяц)", "Цех, Период, ШтукОборот"),
    "a sum of products over every record": build_query_code("", "СУММА(Штук * Штук)"),
    "Остатки, by manager": "Т = РегистрыНакопления.Запасы.Остатки('20250701');",
    "ОстаткиИОбороты by month, one shop": build_query_code(
        ".ОстаткиИОбороты(, , Месяц, , Цех = ЗНАЧЕНИЕ(Справочник.Цеха.ПустаяСсылка))"
    ),
    "1,000 calls of Остатки for one item": """В = Справочники.Детали.Выбрать(); Пока В.Следующий() Цикл
        Т = РегистрыНакопления.Запасы.Остатки(, Новый Структура("Деталь", В.Ссылка)); КонецЦикла;""",
    "post 10,000 records": """Д = Документы.Выпуск.СоздатьДокумент(); Д.Дата = ТекущаяДата();
        Н = Д.Движения.Запасы; Н.Записывать = Истина;
        Для К = 1 По 10000 Цикл З = Н.ДобавитьПриход(); З.Период = Д.Дата; З.Штук = К / 8; КонецЦикла;
        Д.Записать(РежимЗаписиДокумента.Проведение);""",
}


def generate_records(configuration, count):
    rng = random.Random(0)
    document = configuration.find_table(Kind.DOCUMENT, "Выпуск")
    parts, shops = (configuration.find_table(Kind.CATALOG, name) for name in ("Детали", "Цеха"))
    for number in range(count):
        period = datetime(2025, 1, 1) + timedelta(seconds=rng.randrange(365 * 86_400))
        dimensions = (
            make_reference(shops, rng.randrange(SHOP_COUNT)),
            make_reference(parts, rng.randint(1, PART_COUNT)),
        )
        amount = Decimal(rng.randint(1, 99_999)).scaleb(-3)
        yield (
            period,
            make_reference(document, 10**6 + number),
            1,
            True,
            rng.choice((RECEIPT, EXPENSE)),
            *dimensions,
            amount,
        )


def main(count=100_000):
    template = InfobaseTemplate(parse_yaml(CONFIG, Path("config_spec.yaml")))
    session = template.open_session(Limits(steps=10**12))
    register = template.configuration.find_table(Kind.ACCUMULATION, "Запасы")
    session.host.insert_rows(register, generate_records(template.configuration, count))
    print(f"{count:,} records of {PART_COUNT:,} items in {SHOP_COUNT} shops")
    for name, statements in CASES.items():
        source = f"Процедура Замер() Экспорт {statements} КонецПроцедуры"
        module = session.load(compile_module(source, session.dialect, name="Замер", library=PLATFORM))
        start = time.process_time()
        module.call("Замер", [])
        print(f"{name:40}{time.process_time() - start:8.3f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
