"""Property tests: comparisons with Python's standard library, and round trips."""

import json
import re
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bsl import DIALECTS, ONEC, ONESCRIPT, BslError, Session, Unsupported, compile_module
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.map import Map

SOURCE = """
Функция Значение(Выражение, А, Б = Неопределено) Возврат Вычислить(Выражение) КонецФункции
Функция Достать(Хранилище) Возврат Хранилище.Получить() КонецФункции
Функция ИзJSON(Текст)
    Ч = Новый ЧтениеJSON; Ч.УстановитьСтроку(Текст); Возврат ПрочитатьJSON(Ч, Истина)
КонецФункции
Функция ВJSON(Что)
    З = Новый ЗаписьJSON; З.УстановитьСтроку(); ЗаписатьJSON(З, Что); Возврат З.Закрыть()
КонецФункции
Функция Отсортированный(М)
    С = Новый СписокЗначений; С.ЗагрузитьЗначения(М); С.СортироватьПоЗначению(); Возврат С.ВыгрузитьЗначения()
КонецФункции
"""
PROGRAMS = {dialect: compile_module(SOURCE, dialect) for dialect in DIALECTS.values()}
both_dialects = pytest.mark.parametrize("dialect", PROGRAMS, ids=repr)


def evaluate_expression(dialect, expression, *arguments):
    return Session(dialect).load(PROGRAMS[dialect]).call("Значение", [expression, *arguments])


def to_bsl(value):
    if isinstance(value, list):
        return Array(list(map(to_bsl, value)))
    return Map((key, to_bsl(item)) for key, item in value.items()) if isinstance(value, dict) else value


texts = st.text(st.characters(max_codepoint=0xD7FF), max_size=12)
numbers = st.decimals(-(10**12), 10**12, places=4).map(lambda x: int(x) if x == int(x) else x.normalize())
documents = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
# Each pattern matches at least one character, because engines differ on repeating an empty match.
patterns = st.recursive(
    st.sampled_from(["а", "б", ".", "[аб]", "[^а]", r"\d", r"\w", r"\bа", "б$", "а(?=б)", "(?<!а)б"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{}{}", "({}|{})", "(?:{})+{}", "({})*?{}", "(?:{})?{}", "({}){{1,2}}{}", "(?>{}){}"]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(patterns, st.text("аб1 ", min_size=1, max_size=12))
def test_regex_replacement_matches_python_re(pattern, text):
    expected = re.sub(pattern, r"<\g<0>>", text)
    assert (
        evaluate_expression(ONESCRIPT, 'Новый РегулярноеВыражение(А).Заменить(Б, "<$0>")', pattern, text)
        == expected
    )
    assert (
        evaluate_expression(ONEC, 'СтрЗаменитьПоРегулярномуВыражению(Б, А, "<$0>")', pattern, text)
        == expected
    )


@pytest.mark.parametrize(
    ("dialect", "expression", "alphabet"),
    [
        (ONESCRIPT, 'Новый РегулярноеВыражение(А).Заменить("аб1", А)', "()[]{}?*+|^$\\<>=!:-,.'#1аpkbx"),
        (ONEC, 'СтрЗаменитьПоРегулярномуВыражению("аб1", А, А)', "()[]{}?*+|^$\\<>=!:-,.&1аpkQEx"),
        (ONESCRIPT, "ИзJSON(А)", "[]{}\",:\\/*-.e01u 'а"),
        (ONEC, "ИзJSON(А)", "[]{}\",:\\/*-.e01u 'а"),
        (ONEC, "ЗначениеИзСтрокиВнутр(А)", ["{", "}", ",", '"', '"S"', '"N"', '"D"', "1"]),
        (ONEC, "Формат(-1234.5, А)", ["ЧЦ=", "ЧДЦ=", "ЧГ=", "ЧС=", "ЧО=", "ЧВН=", *";'-,09 "]),
        (ONESCRIPT, "Формат('20240229', А)", ["ДФ=", "ДЛФ=", *";'\\\"%/ дМгfzgt"]),
    ],
)
@given(data=st.data())
def test_arbitrary_text_causes_no_internal_error(dialect, expression, alphabet, data):
    text = "".join(data.draw(st.lists(st.sampled_from(alphabet), max_size=10)))
    try:
        evaluate_expression(dialect, expression, text)
    except BslError:
        pass
    except Unsupported as error:
        assert "internal error" not in error.feature


@both_dialects
@given(documents, st.booleans())
def test_json_round_trips_through_python_json(dialect, document, only_ascii):
    assert json.loads(evaluate_expression(dialect, "ВJSON(А)", to_bsl(document))) == document
    text = json.dumps(document, ensure_ascii=only_ascii)
    assert json.loads(evaluate_expression(dialect, "ВJSON(ИзJSON(А))", text)) == document


@given(documents)
def test_internal_format_and_value_storage_round_trip(document):
    for round_trip in (
        "ЗначениеИзСтрокиВнутр(ЗначениеВСтрокуВнутр(А))",
        "Достать(Новый ХранилищеЗначения(А))",
    ):
        assert json.loads(evaluate_expression(ONEC, f"ВJSON({round_trip})", to_bsl(document))) == document


@both_dialects
@given(numbers | st.booleans() | st.datetimes().map(lambda date: date.replace(microsecond=0)) | texts)
def test_xml_conversion_round_trips(dialect, value):
    assert evaluate_expression(dialect, "XMLЗначение(ТипЗнч(А), XMLСтрока(А))", value) == value


@both_dialects
@given(texts)
def test_url_and_base64_encodings_round_trip(dialect, text):
    url = "СпособКодированияСтроки.КодировкаURL"
    assert (
        evaluate_expression(dialect, f"РаскодироватьСтроку(КодироватьСтроку(А, {url}), {url})", text) == text
    )
    data = "Base64Значение(Base64Строка(ПолучитьДвоичныеДанныеИзСтроки(А, Б, Истина)))"
    assert (
        evaluate_expression(dialect, f"ПолучитьСтрокуИзДвоичныхДанных({data})", "я" + text, "UTF-16")
        == "я" + text
    )


@both_dialects
@given(numbers, st.integers(0, 5))
def test_formatting_and_rounding_round_half_away_from_zero(dialect, number, scale):
    expected = Decimal(number).quantize(Decimal(10) ** -scale, ROUND_HALF_UP)
    assert evaluate_expression(dialect, "Окр(А, Б)", number, scale) == expected
    assert (
        Decimal(evaluate_expression(dialect, 'Формат(А, "ЧГ=0;ЧРД=.;ЧН=;ЧДЦ=" + Б)', number, scale))
        == expected
    )


@both_dialects
@given(st.lists(numbers | st.integers(0, 3), max_size=60))
def test_sorting_orders_numbers(dialect, values):
    assert evaluate_expression(dialect, "Отсортированный(А)", Array(values.copy())).items == sorted(values)
