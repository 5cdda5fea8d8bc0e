"""Blocks nested beyond CPython's own limit, and the cost of compiling text at run time."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.bsl import ONEC, ONESCRIPT, BslError, Session, compile_module
from assay.bsl.compiler import unit

BLOCKS = [
    "Попытка {body} Исключение Итог = Итог + 1000; КонецПопытки;",
    "Попытка Х = 1 / 0; Исключение {body} КонецПопытки;",
    "Для Н{level} = 1 По 1 Цикл {body} Итог = Итог + 1; КонецЦикла;",
    'Для Каждого Э Из СтрРазделить("а", ",") Цикл {body} Итог = Итог + 10; КонецЦикла;',
    "П{level} = 0; Пока П{level} < 1 Цикл П{level} = 1; {body} Итог = Итог + 100; КонецЦикла;",
    "Если Итог >= 0 Тогда {body} КонецЕсли;",
]
EXITS = ["Итог = Итог + 5;", "Возврат Итог + 7;", "Прервать;", "Продолжить;", "Перейти ~Конец;", "Х = 1 / 0;"]


def build_function(blocks, body):
    for level, block in enumerate(blocks):
        body = block.format(level=level, body=body)
    return f"""Функция Ф() Итог = 0;
        Для Внешний = 1 По 2 Цикл {body} Итог = Итог * 2; КонецЦикла;
        ~Конец: Возврат Итог; КонецФункции"""


def run_function(source, dialect=ONEC):
    session = Session(dialect)
    try:
        return session.load(compile_module(source, dialect)).call("Ф"), session.steps
    except BslError as error:
        return (error.line, error.message), session.steps


@pytest.mark.parametrize("dialect", [ONESCRIPT, ONEC])
@pytest.mark.parametrize("block", BLOCKS)
def test_return_leaves_100_nested_blocks(block, dialect):
    assert run_function(build_function([block] * 100, "Возврат 1;"), dialect)[0] == 1


@pytest.mark.parametrize(("body", "expected"), [("Прервать;", 0), ("Итог = Итог + 1; Продолжить;", 2)])
def test_loop_exit_leaves_nested_handlers(body, expected):
    source = build_function([BLOCKS[1]] * 30, body).replace("Итог = Итог * 2", "Итог = -1")
    assert run_function(source)[0] == expected


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(BLOCKS), min_size=3, max_size=5), st.sampled_from(EXITS))
def test_outlined_blocks_give_the_same_result_and_steps(blocks, body):
    class FlattenedEmitter(unit.RoutineEmitter):
        def emit_function(self):
            function = super().emit_function()
            unit.flatten_blocks(function)
            return function

    source = build_function(blocks, body)
    expected = run_function(source)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("assay.bsl.compiler.nesting._MAX_DEPTH", 2)
        patch.setattr(unit, "RoutineEmitter", FlattenedEmitter)
        assert run_function(source) == expected


@pytest.mark.parametrize("text", ["", "а б", "Х = 1"])
def test_execute_is_charged_per_call_and_character_even_if_it_fails(text):
    def count_steps(padding):
        statement = f'Попытка Выполнить("{text}{" " * padding}") Исключение КонецПопытки'
        return run_function(f"Функция Ф() {statement} КонецФункции")[1]

    assert count_steps(0) > 1_000
    assert count_steps(10) - count_steps(0) == 1_000
