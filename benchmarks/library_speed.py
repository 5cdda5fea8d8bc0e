"""CPU time of expensive library calls on Assay and on real OneScript, excluding start-up and setup.

python benchmarks/library_speed.py PATH_TO_OSCRIPT
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bsl import Limits, Session, compile_module

SETUP = """
Функция ВJSON(Что)
    З = Новый ЗаписьJSON; З.УстановитьСтроку(); ЗаписатьJSON(З, Что); Возврат З.Закрыть()
КонецФункции
Т = СтрСоединить(Новый Массив(200), "Слово 12, да. "); Р = Новый РегулярноеВыражение("[а-яё]+");
М = Новый Массив; Таблица = Новый ТаблицаЗначений; Таблица.Колонки.Добавить("К"); Ч = Новый ЧтениеJSON;
Для Н = 1 По 100 Цикл
    М.Добавить(Новый Структура("а, б", Н, "текст")); Таблица.Добавить().К = "товар " + Н * 37 % 100;
КонецЦикла;
Ж = ВJSON(М);
"""
CALLS = {
    "Формат of a number": (100_000, 'А = Формат(Н, "ЧГ=0")'),
    "Формат of a date": (50_000, "А = Формат('20240229', \"ДФ=dd.MM.yyyy\")"),
    "СтрШаблон": (100_000, 'А = СтрШаблон("%1-%2", Н, "а")'),
    "A pattern on one letter": (200_000, 'А = Р.Совпадает("я")'),
    "400 matches": (1_000, "А = Р.НайтиСовпадения(Т).Количество()"),
    "Writing 100 structures as JSON": (500, "А = ВJSON(М)"),
    "Reading them": (500, "Ч.УстановитьСтроку(Ж); А = ПрочитатьJSON(Ч)"),
    "Copying and sorting 100 rows": (2_000, 'Таблица.Скопировать().Сортировать("К")'),
}


def time_on_assay(source):
    program = compile_module(source)
    start = time.process_time()
    Session(limits=Limits(steps=10**10)).load(program)
    return time.process_time() - start


def time_on_onescript(source):
    with TemporaryDirectory() as directory:
        script = Path(directory, "calls.os")
        script.write_text(source, encoding="utf-8-sig")
        before = sum(os.times()[2:4])
        subprocess.run([sys.argv[1], script], check=True)
        return sum(os.times()[2:4]) - before


if __name__ == "__main__":
    baseline_seconds = {
        measure_time: min(measure_time(SETUP) for _ in range(3))
        for measure_time in (time_on_assay, time_on_onescript)
    }
    print("| Call | Assay, µs | OneScript, µs |\n|---|---:|---:|")
    for name, (count, call) in CALLS.items():
        source = f"{SETUP} Для Н = 1 По {count} Цикл {call} КонецЦикла"
        print(
            f"| {name} |",
            *(
                f"{(measure_time(source) - baseline_seconds[measure_time]) / count * 1e6:,.1f} |"
                for measure_time in baseline_seconds
            ),
        )
