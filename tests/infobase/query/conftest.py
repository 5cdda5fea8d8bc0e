from datetime import datetime
from decimal import Decimal

import pytest

from assay.bsl.dialect import ONEC
from assay.bsl.runtime.values import NULL, BslType
from assay.bsl.session import Session
from assay.infobase.metadata.model import KINDS_BY_NAME, FieldRole
from assay.infobase.metadata.spec import ConfigSpec
from assay.infobase.metadata.spec_loader import build_configuration
from assay.infobase.metadata.system_enums import (
    ACTIVE,
    ACTIVE_PASSIVE,
    EXPENSE,
    PASSIVE,
    RECEIPT,
    SystemValue,
)
from assay.infobase.objects.reference_members import REFERENCE_CLASSES
from assay.infobase.platform import PLATFORM
from assay.infobase.query import QueryResult, run_query
from assay.infobase.storage.coercion import get_empty_value
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.references import PointInTime, Reference, make_reference

BOOK, SHELF = {"type": "СправочникСсылка.Книги"}, {"type": "СправочникСсылка.Полки"}
MONEY, WEIGHT = {"length": 15, "precision": 2}, {"length": 15, "precision": 3}
CONFIGURATION = {
    "enums": {"Переплеты": ["Твердый", "Мягкий"]},
    "constants": {"Наценка": MONEY},
    "catalogs": {
        "Книги": {
            "hierarchical": True,
            "attributes": {
                "Цена": MONEY,
                "Полка": SHELF,
                "Переплет": {"type": "ПеречислениеСсылка.Переплеты"},
                "Метка": {"type": ["Число", "Строка", "СправочникСсылка.Полки"], "length": 10},
                "Отзыв": {"type": "Строка", "length": 0},
            },
        },
        "Полки": {"predefined": ["Верхняя"]},
    },
    "documents": {
        "Завоз": {
            "tabular_sections": {"Состав": {"attributes": {"Книга": BOOK, "Штук": {"length": 5}}}},
            "registers": ["Запасы", "Выручка", "Оценки"],
            "accounting_registers": ["Главный", "Простой"],
        }
    },
    "accumulation_registers": {
        "Запасы": {
            "dimensions": {"Полка": SHELF, "Книга": BOOK},
            "resources": {"Вес": WEIGHT, "Сумма": MONEY},
        },
        "Выручка": {
            "register_type": "Turnovers",
            "dimensions": {"Книга": BOOK},
            "resources": {"Сумма": MONEY},
        },
    },
    "information_registers": {
        "Цены": {"dimensions": {"Книга": BOOK}, "resources": {"Цена": MONEY}},
        "Адреса": {
            "periodicity": "Nonperiodical",
            "dimensions": {"Книга": BOOK},
            "resources": {"Полка": SHELF},
        },
        "Оценки": {
            "periodicity": "RecorderPosition",
            "write_mode": "RecorderSubordinate",
            "dimensions": {"Книга": BOOK},
            "resources": {"Балл": MONEY},
        },
    },
    "chart_of_characteristic_types": {"Разрезы": {"value_types": [BOOK["type"], SHELF["type"]]}},
    "charts_of_accounts": {
        "Счета": {"ext_dimension_types": "Разрезы", "max_ext_dimension_count": 2},
        "Краткий": {},
    },
    "accounting_registers": {
        "Главный": {
            "chart_of_accounts": "Счета",
            "resources": {"Сумма": MONEY, "Вес": WEIGHT | {"balance": False}},
        },
        "Простой": {"chart_of_accounts": "Краткий", "correspondence": False},
    },
}


class Shop:
    """A bookshop's infobase, filled by direct inserts. `shop["name"]` is the reference of a named item."""

    configuration = build_configuration(ConfigSpec.model_validate(CONFIGURATION), REFERENCE_CLASSES)

    def __init__(self):
        self.base = Infobase(self.configuration)
        self.session = Session(ONEC, library=PLATFORM, host=self.base)
        self.references = {}

    def __getitem__(self, name):
        return self.references[name]

    def get_table(self, full_name):
        kind, name, *section = full_name.split(".")
        table = self.configuration.find_table(KINDS_BY_NAME[kind.lower()], name)
        return table.find_section(*section) if section else table

    def insert_row(self, table_name, **values):
        table = self.get_table(table_name)
        values = {"Активность": True} | values
        row = [
            values.get(
                field.name, NULL if field.role is FieldRole.EXT_DIMENSION else get_empty_value(field.type)
            )
            for field in table.fields
        ]
        self.base.insert_rows(table, [row])

    def insert_item(self, table_name, name, **values):
        table = self.get_table(table_name)
        serial = 1 + sum(item.table is table for item in self.references.values())
        self.references[name] = make_reference(table, serial)
        defaults = {"Ссылка": self[name], "Наименование": name, "Код": name[:5], "Номер": name}
        self.insert_row(table_name, **defaults | values)
        return self[name]

    def fetch_rows(self, query, **parameters):
        """Run `query`. Each named item is also available as a parameter."""
        return [tuple(row) for row in run_query(query, self.references | parameters).rows]

    def fetch_text(self, query, **parameters):
        return self.format_rows(self.fetch_rows(query, **parameters))

    def format_rows(self, rows):
        return "; ".join(" ".join(map(self.format_value, row)) for row in rows)

    def format_value(self, value):
        match value:
            case Reference():
                names = (name for name, item in self.references.items() if item == value)
                return next(names, None) or self.base.format_reference(value) or "<>"
            case datetime():
                return value.isoformat().removesuffix("T00:00:00")
            case PointInTime():
                return f"{self.format_value(value.date)}/{self.format_value(value.reference)}"
            case QueryResult():
                return f"[{self.format_rows(value.rows)}]"
            case BslType() | SystemValue():
                return value.name
            case Decimal():
                return f"{value:f}"
        assert not isinstance(value, float)
        return str(value)

    def insert_master_data(self):
        top, bottom = (self.insert_item("Справочник.Полки", name) for name in ("Верх", "Низ"))
        hard, soft = (make_reference(self.get_table("Перечисление.Переплеты"), serial) for serial in (1, 2))
        no_parent = make_reference(self.get_table("Справочник.Книги"))
        group_values = dict.fromkeys(("Цена", "Полка", "Переплет", "Метка", "Отзыв"), NULL) | {
            "ЭтоГруппа": True
        }
        prose = self.insert_item("Справочник.Книги", "Проза", Родитель=no_parent, **group_values)
        tales = self.insert_item("Справочник.Книги", "Сказки", Родитель=prose, **group_values)
        for name, parent, price, shelf, cover, tag in (
            ("Нос", prose, "10.5", top, soft, 7),
            ("Репка", tales, "0.1", bottom, hard, "ёж"),
            ("Колобок", tales, "0.2", bottom, hard, top),
            ("атлас", no_parent, "300", make_reference(top.table), soft, None),
        ):
            values = {"Цена": Decimal(price), "Полка": shelf, "Переплет": cover, "Метка": tag}
            self.insert_item("Справочник.Книги", name, Родитель=parent, **values)
        kinds = [
            self.insert_item("ПланВидовХарактеристик.Разрезы", name) for name in ("ПоКнигам", "ПоПолкам")
        ]
        for name, account_type, account_kinds in (
            ("Актив", ACTIVE, kinds),
            ("Пассив", PASSIVE, kinds[::-1]),
            ("Любой", ACTIVE_PASSIVE, kinds[:1]),
        ):
            account = self.insert_item("ПланСчетов.Счета", name, Вид=account_type)
            for line, kind in enumerate(account_kinds, 1):
                self.insert_row(
                    "ПланСчетов.Счета.ВидыСубконто", Ссылка=account, НомерСтроки=line, ВидСубконто=kind
                )
        self.insert_item("ПланСчетов.Краткий", "Касса", Вид=ACTIVE)

    def insert_documents(self):
        self.insert_row("Константа.Наценка", Значение=Decimal("12.5"))
        for name, date, movement, lines in (
            ("Январь", datetime(2024, 1, 10, 12), RECEIPT, (("Нос", 3), ("Репка", 5))),
            ("Март", datetime(2024, 3, 1), EXPENSE, (("Нос", 3), ("Репка", 1))),
        ):
            document = self.insert_item("Документ.Завоз", name, Дата=date)
            for line, (book, count) in enumerate(lines, 1):
                self.insert_row(
                    "Документ.Завоз.Состав", Ссылка=document, НомерСтроки=line, Книга=self[book], Штук=count
                )
                record = {"Период": date, "Регистратор": document, "НомерСтроки": line, "Книга": self[book]}
                self.insert_row(
                    "РегистрНакопления.Запасы",
                    **record,
                    ВидДвижения=movement,
                    Полка=self["Верх"],
                    Вес=count,
                    Сумма=line,
                )
                self.insert_row(
                    "РегистрСведений.Цены",
                    Период=date.replace(hour=0),
                    Книга=self[book],
                    Цена=count + date.month,
                )
        entry = {"Период": datetime(2024, 1, 10, 12), "Регистратор": self["Январь"], "НомерСтроки": 1}
        debit = {"СчетДт": self["Любой"], "ВидСубконтоДт1": self["ПоКнигам"], "СубконтоДт1": self["Нос"]}
        credit = {"СчетКт": self["Пассив"], "ВидСубконтоКт1": self["ПоПолкам"], "СубконтоКт1": self["Низ"]}
        credit |= {"ВидСубконтоКт2": self["ПоКнигам"], "СубконтоКт2": self["Репка"]}
        self.insert_row(
            "РегистрБухгалтерии.Главный", **entry, **debit, **credit, Сумма=Decimal("9.99"), ВесДт=2, ВесКт=3
        )


@pytest.fixture(scope="session")
def create_shop():
    """A factory of empty shops, for Hypothesis tests that need a new one for each example."""
    return Shop


@pytest.fixture
def shop():
    shop = Shop()
    with shop.session.activate():
        shop.insert_master_data()
        shop.insert_documents()
        yield shop
