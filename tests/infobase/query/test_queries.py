"""Runs the cases in `results.txt` and `errors.txt`, and other whole queries."""

from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.bsl.errors import BslError, ErrorKind, Unsupported
from assay.infobase.query.syntax.lexer import tokenize_query


def read_cases(file_name):
    lines = Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines()
    pairs = [line.split(" =>") for line in lines if line and not line.startswith("#")]
    return [(query, expected.strip()) for query, expected in pairs]


RESULT_CASES = read_cases("results.txt")
ERROR_CASES = read_cases("errors.txt")
TOKENIZED_QUERIES = [[token.text for token in tokenize_query(query)] for query, _ in RESULT_CASES]
TOKENS = sorted({token for tokens in TOKENIZED_QUERIES for token in tokens})
# An edit is a position, the number of tokens to delete there, and the token to insert.
EDITS = st.tuples(st.integers(0, 99), st.integers(0, 1), st.sampled_from(TOKENS))


@pytest.mark.parametrize(("query", "expected"), RESULT_CASES, ids=range(len(RESULT_CASES)))
def test_query_returns_expected_rows(shop, query, expected):
    assert shop.fetch_text(query) == expected


@pytest.mark.parametrize(("marked_query", "expected"), ERROR_CASES, ids=range(len(ERROR_CASES)))
def test_invalid_query_reports_position_and_message(shop, marked_query, expected):
    with pytest.raises(BslError) as raised:
        shop.fetch_rows(marked_query.replace("^", ""))
    assert raised.value.kind is ErrorKind.QUERY
    assert raised.value.message.startswith(f"{{(1, {marked_query.index('^') + 1})}}: {expected}")


def test_error_message_quotes_the_line(shop):
    with pytest.raises(BslError) as raised:
        shop.fetch_rows("ВЫБРАТЬ\r\n\tК.Вес КАК Вес\r\nИЗ Справочник.Книги КАК К")
    assert raised.value.message == '{(2, 4)}: Поле не найдено "К.Вес"\nК.<<?>>Вес КАК Вес'


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("ВЫБРАТЬ 1 / (Цена - 300) ИЗ Справочник.Книги", "Деление на 0"),
        ("ВЫБРАТЬ ВЫРАЗИТЬ(Цена КАК ЧИСЛО(3, 1)) ИЗ Справочник.Книги", "Переполнение"),
        ("ВЫБРАТЬ SQRT(-1)", "Недопустимое значение"),
        ("ВЫБРАТЬ 1 ИЗ РегистрНакопления.Запасы.Остатки(&Конец)", "превышает 3999"),
    ],
)
def test_execution_error_names_its_cause(shop, query, cause):
    with pytest.raises(BslError, match=f"^Ошибка выполнения запроса: .*{cause}"):
        shop.fetch_rows(query, Конец=datetime(9999, 12, 31))


@pytest.mark.parametrize(
    "query",
    [
        "ВЫБРАТЬ РАЗМЕРХРАНИМЫХДАННЫХ(&Нос)",
        "ВЫБРАТЬ ПУСТАЯТАБЛИЦА.(А)",
        "ВЫБРАТЬ Состав.Штук + 1 ИЗ Документ.Завоз",
        "ВЫБРАТЬ Книга, ВесКонечныйОстаток КАК В1 ИЗ РегистрНакопления.Запасы.ОстаткиИОбороты(, , День) "
        "ИТОГИ СУММА(В1) ПО Период, Книга",
    ],
)
def test_unimplemented_feature_raises_unsupported(shop, query):
    with pytest.raises(Unsupported):
        shop.fetch_rows(query)


def test_string_literal_is_not_interpreted_as_sql(shop):
    assert shop.fetch_rows('ВЫБРАТЬ "\'); DROP TABLE t1; -- @ :k0"') == [("'); DROP TABLE t1; -- @ :k0",)]


@settings(max_examples=800)
@given(st.sampled_from(TOKENIZED_QUERIES), st.lists(EDITS, min_size=1, max_size=2))
def test_mutated_query_never_produces_invalid_sql(create_shop, tokens, edits):
    tokens = list(tokens)
    for position, delete_count, token in edits:
        index = position % len(tokens)
        tokens[index : index + delete_count] = [token]
    shop = create_shop()
    with shop.session.activate():
        shop.insert_master_data()
        shop.insert_documents()
        try:
            shop.fetch_rows(" ".join(tokens))
        except BslError as error:
            assert error.message.startswith(("{(1, ", "Ошибка выполнения запроса"))
        except Unsupported as error:
            assert "SQLite" not in error.feature
