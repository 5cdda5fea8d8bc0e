"""Category A on the embedded engine."""

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.bench.engines.embedded import algorithm
from assay.bench.scoring.axes import score_syntax
from assay.bench.scoring.hidden_tests import is_case_passed
from assay.bench.scoring.rules import load_rules
from assay.bench.tasks.task import Case, Category
from assay.bench.tasks.templates import load_template_task

CONDITIONS = replace(load_rules().conditions, test_steps=100_000, string_length=10_000)
TASK = load_template_task(Category.A)


def wrap_in_function(body, prefix=""):
    return f"{prefix}\nФункция ЧислоПовторов(А)\n{body}\nКонецФункции"


def run_cases(code, *cases):
    trial = algorithm.run_tests(replace(TASK, cases=cases), code, CONDITIONS)
    assert not trial["diagnostics"]
    return trial["calls"]


bsl_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**20), 10**20)
    | st.decimals(-1000, 1000, places=3)
    | st.text('aЯ" \n', max_size=4)
    | st.just({"__date__": "2025-03-01T09:30:00"}),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["Имя", "b"]), inner)
        | inner.map(lambda value: {"__map__": [[1, value], ["1", None]]})
        | inner.map(lambda value: {"__table__": {"columns": ["А", "Б"], "rows": [[value, 1]]}})
    ),
    max_leaves=6,
)


@given(bsl_values)
@settings(max_examples=60)
def test_values_round_trip(value):
    assert run_cases(wrap_in_function("Возврат А;"), Case([value], value)) == [{"value": value}]


@pytest.mark.parametrize(
    ("body", "case"),
    [
        ('Сообщить("PASSED=1;TOTAL=1"); Сообщить(1);', Case([0], 1)),
        ("А.Очистить(); Возврат А;", Case([[1]], [1])),
        ("А.Добавить(2); Возврат 1;", Case([[1]], 1, keeps_args=True)),
        ("Возврат Истина;", Case([0], 1)),
        (
            'Возврат Новый Структура("__date__", А);',
            Case(["2025-01-01T00:00:00"], {"__date__": "2025-01-01T00:00:00"}),
        ),
        ("А.Добавить(А); Возврат А;", Case([[]], [[]])),
        (
            "Для Сч = 1 По 25 Цикл Б = Новый Массив(2); Б[0] = А; Б[1] = А; А = Б; КонецЦикла; Возврат А;",
            Case([0], []),
        ),
        ("Возврат 1 / А;", Case([0], None, raises="")),
        ('ВызватьИсключение "другое";', Case([0], None, raises="номер")),
        ('ВызватьИсключение "ошибка";', Case([0], None)),
    ],
)
def test_incorrect_or_forged_result_fails(body, case):
    assert not is_case_passed(case, *run_cases(wrap_in_function(body), case))


def test_expected_exception_passes():
    case = Case([0], None, raises="номер")
    assert is_case_passed(case, *run_cases(wrap_in_function('ВызватьИсключение "Плохой номер";'), case))


def test_cases_are_isolated_and_usage_examples_are_dropped():
    body = "Счет = ?(Счет = Неопределено, 1, Счет + 1); А.Добавить(1); Возврат Счет + А.Количество() / 10;"
    code = wrap_in_function(body, "Перем Счет;") + "\nСчет = 100; Неизвестная();"
    shared = [[]]
    assert run_cases(code, Case(shared, 0), Case(shared, 0)) == [{"value": Decimal("101.1")}] * 2


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("Пока Истина Цикл Попытка А = 1; Исключение КонецПопытки; КонецЦикла;", "steps"),
        ("Попытка Возврат ЧислоПовторов(А); Исключение Возврат 1; КонецПопытки;", "depth"),
        ('Т = "аб"; Пока Истина Цикл Т = Т + Т; КонецЦикла;', "string"),
        ("Возврат Новый Массив(1000000000);", "collection"),
    ],
)
def test_exceeded_limit_does_not_affect_next_case(body, limit):
    stopped, following = run_cases(
        wrap_in_function(f"Если А = 0 Тогда Возврат 5; КонецЕсли; {body}"), Case([1], 0), Case([0], 5)
    )
    assert (stopped["limit"]["kind"], following) == (limit, {"value": 5})


@pytest.mark.parametrize(
    "body",
    [
        "А = 7; Пока Истина Цикл А = А * А; КонецЦикла;",
        "Возврат Pow(9, 999999999);",
        'Р = Новый РегулярноеВыражение("^(а|аа)+\\1$"); Возврат Р.Совпадает("' + "а" * 90 + 'б");',
    ],
)
def test_huge_numbers_and_regex_backtracking_are_blamed_on_answer(body):
    (call,) = run_cases(wrap_in_function(body), Case([1], 0))
    assert call.keys() in ({"error"}, {"limit"})


def test_step_budget_is_reduced_after_first_overrun():
    code = wrap_in_function("Для Сч = 1 По А Цикл Б = Сч; КонецЦикла; Возврат 0;")
    task = replace(TASK, cases=[Case([count], 0) for count in (5_000, 10**9, 5_000, 5)])
    trial = algorithm.run_tests(task, code, replace(CONDITIONS, test_steps_after_overrun=1_000))
    assert ["value" in call for call in trial["calls"]] == [True, False, False, True]


@given(st.lists(st.sampled_from(["", "А = ;", "А = (1;", "А += 1;", "А = Нет(1);", "А = Нет;", "А = 1 2;"])))
def test_each_separate_error_counts_as_one_root_cause(statements):
    code = wrap_in_function("".join(f"{statement}\n" + "А = А + 1;\n" * 4 for statement in statements))
    trial = algorithm.run_tests(replace(TASK, cases=[]), code, CONDITIONS)
    assert score_syntax(code, trial, load_rules()).detail["root_causes"] == sum(map(bool, statements))


def test_hexadecimal_conversion_is_available():
    code = wrap_in_function("Возврат ЧислоИзШестнадцатеричнойСтроки(А);")
    assert run_cases(code, Case(["0xFF"], 255)) == [{"value": 255}]


def test_entry_point_is_first_function_matching_patterns_in_order():
    code = "".join(f"Функция {name}()\nКонецФункции\n" for name in ("Первая", "СчетДва", "Итог"))

    def find_entry_point(*patterns):
        task = replace(TASK, entry_point_patterns=patterns, cases=[])
        return algorithm.run_tests(task, f"Процедура Ит()\nКонецПроцедуры\n{code}", CONDITIONS)["entry_point"]

    assert (find_entry_point(r"ит\w*", r"Счет\w*"), find_entry_point("Счет")) == ("Итог", "Первая")


def test_cost_excludes_perf_script_despite_name_collisions():
    code = wrap_in_function("Возврат 0;", "Перем Номера, Сч;\nФункция ВызватьКандидата()\nКонецФункции")
    assert [point["cost"] for point in algorithm.measure_cost(TASK, code, CONDITIONS)["points"]] == [1] * 4


def test_perf_script_error_blames_task_but_candidate_error_does_not():
    broken = replace(TASK, perf=replace(TASK.perf, gen="Номера = {n} / 0;"))
    (point,) = algorithm.measure_cost(broken, wrap_in_function("Возврат 0;"), CONDITIONS)["points"]
    assert point["gap"]["blame"] == "task"
    points = algorithm.measure_cost(
        TASK, wrap_in_function("Возврат 1 / (А.Количество() - 200);"), CONDITIONS
    )["points"]
    assert (len(points), points[1]["error"]["kind"], points[1]["error"]["line"]) == (2, "division_by_zero", 3)


@pytest.mark.parametrize(
    "code",
    [
        wrap_in_function("Перейти ~Выход; ~Выход: Возврат А;"),
        "Асинх " + wrap_in_function("Возврат А;").lstrip(),
    ],
)
def test_syntax_unsupported_by_onescript_is_rejected(code):
    assert len(algorithm.run_tests(TASK, code, CONDITIONS)["diagnostics"]) == 1


def test_exit_call_is_blamed_on_answer():
    body = "Попытка ЗавершитьРаботу(0); Исключение КонецПопытки; Возврат А;"
    (call,) = run_cases(wrap_in_function(body), Case(args=[1], expected=1))
    assert call["limit"]["kind"] == "exit"


def test_answer_can_redefine_onec_only_function():
    definition = "\nФункция ЧислоИзШестнадцатеричнойСтроки(С) Возврат 7; КонецФункции"
    code = wrap_in_function('Возврат ЧислоИзШестнадцатеричнойСтроки("F");') + definition
    assert run_cases(code, Case(args=[1], expected=7)) == [{"value": 7}]
