from pathlib import Path

import pytest

from assay.core.errors import InputError
from assay.core.loading import parse_yaml
from assay.infobase.metadata.model import Kind
from assay.infobase.template import InfobaseTemplate


def load_configuration(text):
    return InfobaseTemplate(parse_yaml(text, Path("config_spec.yaml"))).configuration


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("catalog: {}", "1: unknown key 'catalog'; did you mean 'catalogs'?"),
        (
            "catalogs:\n А:\n  attributes:\n   Б: {type: Стрка}",
            "4: catalogs.А.attributes.Б.type: unknown type 'Стрка'; did you mean 'Строка'?",
        ),
        (
            "catalogs:\n А:\n  attributes:\n   код:",
            "4: catalogs.А.attributes.код: А already has a field 'код'",
        ),
        ("catalogs:\n А:\n а:", "3: catalogs.а: 'а' is declared twice"),
        ("documents:\n А:\n  registers: [Б]", "3: documents.А.registers[0]: unknown РегистрНакопления"),
        (
            "accumulation_registers:\n А:\n  resources: {Б: }",
            "2: accumulation_registers.А: no document lists",
        ),
    ],
)
def test_configuration_errors_give_line_and_key_path(text, expected):
    with pytest.raises(InputError) as raised:
        load_configuration(text)
    assert str(raised.value).startswith(f"config_spec.yaml:{expected}")


def test_russian_property_values_and_characteristic_types_are_resolved():
    text = """
    chart_of_characteristic_types: {Свойства: {value_types: [Число, Булево]}}
    information_registers:
      Значения:
        periodicity: месяц
        write_mode: Независимый
        resources: {Ответ: {type: Характеристика.Свойства}}
    """
    register = load_configuration(text).find_table(Kind.INFORMATION, "Значения")
    assert register.periodicity.value == "Month"
    assert [bsl_type.name for bsl_type in register.find_field("Ответ").type.types] == ["Число", "Булево"]
