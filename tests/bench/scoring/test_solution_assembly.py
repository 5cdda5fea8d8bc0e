import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.scoring.extraction import ExtractionRule, extract_code
from assay.bsl import Session, compile_module


def function(name, body):
    return f"Функция {name}()\n\t{body}\nКонецФункции"


def extract(*blocks, patterns=("Решить",), mode="final_solution"):
    return extract_code("\nТекст.\n".join(f"```bsl\n{block}\n```" for block in blocks), mode, patterns)


DRAFT, FINAL = function("Решить", "Возврат 0;"), function("Решить", "Возврат 1;")
CALLER, HELPER = function("Решить", "Возврат Помощник();"), function("Помощник", "Возврат 1;")
COUNTER = function("Решить", "Возврат Кэш.Количество();")
INITIALIZER = "Кэш = Новый Массив(1);"


@pytest.mark.parametrize(
    "blocks",
    [
        (DRAFT, FINAL),
        (f"{DRAFT}\n{FINAL}",),
        (HELPER, CALLER),
        (CALLER, HELPER),
        (CALLER, function("Помощник", "Возврат Другой();"), function("ДРУГОЙ", "Возврат 1;")),
        (f"{CALLER}\n{function('Помощник', 'Возврат 0;')}", HELPER),
        (f"{DRAFT}\n{HELPER}", CALLER),
        (FINAL, "Функция Решить()\n\tВозврат"),
        (FINAL, function("Решить", "...")),
        (FINAL, function("Решить", "// без изменений")),
        (FINAL, function("Решить", "А = 2;\n\t// ... остальной код без изменений ...")),
        (f"{CALLER}\n{HELPER}", f"{function('Помощник', 'Возврат 0;')}\nСообщить(Решить());"),
        (function("Решить", 'Возврат СтрНайти("а", "а");'), function("СтрНайти", "Возврат 0;")),
        (FINAL, "Процедура Пример()\n\tНетТакой(Решить());\nКонецПроцедуры"),
        (DRAFT, function("Решить", 'Возврат СтрДлина("... КонецФункции") - 15; // ...')),
        (f"Перем Кэш;\n{COUNTER}\n{INITIALIZER}",),
        (f"Перем Кэш;\n{COUNTER}", INITIALIZER),
        ("Перем Кэш Экспорт;", COUNTER, INITIALIZER),
        (f"Перем Кэш;\n{function('Помощник', 'Возврат Кэш.Количество();')}\n{INITIALIZER}", CALLER),
    ],
)
def test_final_solution_runs(blocks):
    program = compile_module(extract(*blocks).code)
    assert program.ok, program.diagnostics
    assert Session().load(program).call("Решить", []) == 1


def test_an_unfenced_correction_wins():
    assert extract_code(f"```bsl\n{DRAFT}\n```\nНет, вот так:\n{FINAL}\nГотово.").code == FINAL


def test_first_block_mode_takes_the_draft():
    assert extract(DRAFT, FINAL, mode="first_block").code == DRAFT


def test_a_self_contained_block_is_unchanged_with_its_errors():
    broken = f"Лишнее слово\n{CALLER}\n{HELPER}\nСообщить(Решить()"
    extraction = extract(f"Перем Помощник;\n{DRAFT}", broken, "Сообщить(1);")
    assert (extraction.code, extraction.rule) == (broken, ExtractionRule.FENCED)


def test_unneeded_methods_and_a_drafts_variables_are_left_out():
    local_variable = function("Решить", "Кэш = 1; Возврат Кэш;")
    assert extract(f"Перем Кэш;\n{DRAFT}\n{HELPER}\n{INITIALIZER}", local_variable).code == local_variable


def test_without_a_matching_name_the_caller_comes_before_its_helper():
    extraction = extract(HELPER, CALLER, patterns=())
    assert (extraction.code, extraction.rule) == (f"{CALLER}\n\n{HELPER}", ExtractionRule.ASSEMBLED)


FRAGMENTS = [
    DRAFT,
    CALLER,
    HELPER,
    "Функция Решить(",
    "КонецФункции",
    "&НаСервере",
    "Перем А;",
    "А = 1;",
    '"',
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=5).map("\n".join), max_size=4))
def test_a_final_block_that_needs_nothing_else_always_wins(blocks):
    assert extract(*blocks, FINAL).code == FINAL
    assert extract(*blocks, FINAL, *blocks).code
