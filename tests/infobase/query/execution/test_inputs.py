from decimal import Decimal

import pytest

from assay.bsl.errors import BslError
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.qualifiers import StringQualifiers
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.collections.value_list import ValueList
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.runtime.values import NUMBER_TYPE, STRING_TYPE
from assay.infobase.query import run_query


@pytest.mark.parametrize("list_class", [Array, ValueList])
def test_list_parameter_is_valid_for_membership_but_not_comparison(shop, list_class):
    query = "ВЫБРАТЬ Ссылка ИЗ Справочник.Книги ГДЕ Цена В (&А) ИЛИ Ссылка В ИЕРАРХИИ (&А)"
    assert shop.fetch_text(query, А=list_class([Decimal("10.5"), Decimal("0.125")])) == "Нос"
    mixed_values = list_class([300, "10.5", shop["Сказки"]])
    assert shop.fetch_text(query, А=mixed_values) == "Сказки; Репка; Колобок; атлас"
    assert shop.fetch_text(query, А=list_class([])) == ""
    with pytest.raises(BslError, match="Нельзя сравнивать"):
        shop.fetch_rows("ВЫБРАТЬ 1 ГДЕ 1 = &А", А=list_class([1]))


def test_structure_parameter_is_rejected(shop):
    with pytest.raises(BslError, match='Неверные параметры "А"'):
        shop.fetch_rows("ВЫБРАТЬ &А", А=Structure())


@pytest.fixture
def value_table(shop):
    columns = [
        ("Книга", TypeDescription([shop["Нос"].bsl_type])),
        ("Штук", TypeDescription([NUMBER_TYPE])),
        ("Код", TypeDescription([STRING_TYPE], StringQualifiers(5))),
        ("Заметка", TypeDescription([STRING_TYPE])),
        ("Любое", None),
    ]
    return ValueTable(
        columns, [[shop["Нос"], Decimal("1.5"), "а", "", Array()], [shop["Нос"], 3, "А", "", 1]]
    )


def test_value_table_and_query_result_are_valid_parameters(shop, value_table):
    query = """ВЫБРАТЬ Т.Книга, Т.Штук, Т.Код ПОМЕСТИТЬ Заказ ИЗ &Т КАК Т;
        ВЫБРАТЬ СУММА(Штук * Книга.Цена) ИЗ Заказ СГРУППИРОВАТЬ ПО Код"""
    assert shop.fetch_text(query, Т=value_table) == "47.25"
    query = "ВЫБРАТЬ Ссылка ИЗ Документ.Завоз.Состав ГДЕ (Книга, Штук) В (&Т)"
    assert shop.fetch_text(query, Т=value_table) == "Январь; Март"
    result = run_query("ВЫБРАТЬ Цена * 2 КАК Ц ИЗ Справочник.Книги ГДЕ Цена < 1")
    assert shop.fetch_text("ВЫБРАТЬ * ПОМЕСТИТЬ В1 ИЗ &Р КАК Р; ВЫБРАТЬ СУММА(Ц) ИЗ В1", Р=result) == "0.6"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("ВЫБРАТЬ Книга ИЗ &Т КАК Т", "только во временную таблицу"),
        ("ВЫБРАТЬ Любое ПОМЕСТИТЬ В1 ИЗ &Т КАК Т", "Тип не может быть выбран"),
        ("ВЫБРАТЬ Книга ПОМЕСТИТЬ В1 ИЗ &Т КАК Т СГРУППИРОВАТЬ ПО Книга", "на основе внешнего источника"),
        ("ВЫБРАТЬ Книга ПОМЕСТИТЬ В1 ИЗ &Т КАК Т, Справочник.Полки", "на основе внешнего источника"),
        (
            "ВЫБРАТЬ Заметка ПОМЕСТИТЬ В1 ИЗ &Т КАК Т; ВЫБРАТЬ 1 ИЗ В1 ГДЕ Заметка = Заметка",
            "Нельзя сравнивать",
        ),
    ],
)
def test_invalid_use_of_value_table_is_rejected(shop, value_table, query, message):
    with pytest.raises(BslError, match=message):
        shop.fetch_rows(query, Т=value_table)
