"""The compiler continues after an error, and reports each error once."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bsl import ONEC, ONESCRIPT, compile_module, tokenize
from assay.bsl.compiler.binder import BODY_SLOT
from assay.bsl.syntax.tokens import RUSSIAN_KEYWORDS

INVALID_STATEMENTS = [
    "Итог = (Итог + 1;",
    "Итог = Итог + ;",
    "Итог += 1;",
    "Итог = [1, 2];",
    "Итог = Неизвестная;",
    "Итог = НетТакой(1);",
    "Итог = Лев(Итог Итог);",
    "Итог = '20241340';",
    "Итог = Итог ^ 2;",
    "Если Итог == 1 Тогда Итог = 2; КонецЕсли;",
    "Если Итог != 1 Тогда Итог = 2; Иначе Итог = 3; КонецЕсли;",
    "Если Итог > 1 То Итог = 2; КонецЕсли;",
    "Для Н = 9 По 1 Шаг -1 Цикл Итог = Н; КонецЦикла;",
    "Для Каждого Н В Список Цикл Итог = Н; КонецЦикла;",
    "Пока Итог < 1 Цикл Итог++; КонецЦикла;",
    "Прервать;",
    "Вернуть Итог;",
]
SLOT_COUNT = 8


def build_module(invalid_statements):
    """Return the source of two methods with `invalid_statements` spaced apart, and their line numbers."""
    lines, error_lines = [], []
    for slot in range(SLOT_COUNT):
        if slot % 4 == 0:
            lines += [f"Функция Ф{slot}(Список)", "Итог = 0;"]
        if slot in invalid_statements:
            error_lines.append(len(lines) + 1)
        lines += [
            invalid_statements.get(slot, "Итог = 1;"),
            "Если Итог > 0 Тогда",
            "Итог = 2;",
            "КонецЕсли;",
            "Итог = 3;",
        ]
        if slot % 4 == 3:
            lines += ["Возврат Итог;", "КонецФункции"]
    return "\n".join(lines), error_lines


@pytest.mark.parametrize("dialect", [ONESCRIPT, ONEC])
@pytest.mark.parametrize("count", range(SLOT_COUNT + 1))
def test_each_invalid_statement_is_reported_on_its_own_line(dialect, count):
    for seed in range(25):
        random = Random(seed)
        source, error_lines = build_module(
            {slot: random.choice(INVALID_STATEMENTS) for slot in random.sample(range(SLOT_COUNT), count)}
        )
        program = compile_module(source, dialect)
        # OneScript reports an error at the very end of a line on the next line.
        lines = {
            diagnostic.line - (diagnostic.line - 1 in error_lines and diagnostic.column == 1)
            for diagnostic in program.diagnostics
        }
        assert sorted(lines) == error_lines, source
        assert program.balanced


def test_diagnostic_has_line_and_column():
    (diagnostic,) = compile_module("А = 1;\r\n\tБ = А + Нечто;").diagnostics
    assert (diagnostic.line, diagnostic.column) == (2, 10)


def test_unclosed_block_makes_program_unbalanced():
    assert not compile_module("Функция Ф() Если Истина Тогда КонецФункции").balanced


SOURCE_FRAGMENTS = [
    *RUSSIAN_KEYWORDS.values(),
    *"()[],.;=+-<?~:&#\"'|\n",
    "А",
    "Лев",
    "1",
    "1.5",
    "//",
    "#Если",
    "#КонецЕсли",
]


@given(
    st.lists(st.sampled_from(SOURCE_FRAGMENTS), max_size=40).map(" ".join) | st.text(),
    st.sampled_from([ONESCRIPT, ONEC]),
)
def test_any_source_compiles_or_has_diagnostics_within_its_lines(source, dialect):
    program = compile_module(source, dialect, state=True)
    assert all(1 <= diagnostic.line <= source.count("\n") + 1 for diagnostic in program.diagnostics)
    if program.ok:
        slots = [BODY_SLOT, *(method.slot for method in program.layout.methods.values())]
        assert all(program.get_unit(slot).code for slot in slots)


@given(st.text(st.characters(exclude_characters="\r", exclude_categories=["Cs"])))
def test_string_literal_round_trips_any_text(text):
    literal, _end = tokenize('"' + text.replace('"', '""').replace("\n", "\n|") + '"')
    assert literal.value == text
