"""Judging is a pure function, so these tests construct the evidence directly."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.scoring.axes import count_root_causes
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, has_gap, judge_answer
from assay.bench.tasks.task import Category
from assay.bench.tasks.templates import load_template_task

RULES, PRISM_RULES = load_rules(), load_rules(Path("prism"))
TASK_A, TASK_B = load_template_task(Category.A), load_template_task(Category.B)
CODE = "Функция Ф()\nКонецФункции"
COMPILED = {"diagnostics": [], "balanced": True, "entry_point": "Ф"}
QUERY_ACCESSES = [{"by": "candidate", "kind": "query", "target": "", "count": 1}]


def make_problem(message="", kind="other", line=1, **fields):
    return {"kind": kind, "message": message, "line": line} | fields


def judge_a(passed=6, points=None, rules=RULES):
    calls = [
        {"value": case.expected if index < passed else "?", "kept_args": True}
        for index, case in enumerate(TASK_A.cases)
    ]
    return judge_answer(
        TASK_A, Measurement(CODE, COMPILED | {"calls": calls}, points and {"points": points}), rules
    )


def judge_b(**script):
    return judge_answer(TASK_B, Measurement(CODE, COMPILED | {"script": script}), RULES, ("S", "M", "P"))


@given(st.lists(st.lists(st.integers(0, 3), min_size=1), max_size=9))
def test_distant_error_groups_are_separate_root_causes(groups):
    lines = [7 * index + offset for index, group in enumerate(groups) for offset in group]
    assert count_root_causes(reversed(lines), 3) == len(groups)


@pytest.mark.parametrize(
    ("causes", "balanced", "score"),
    [(1, True, 8), (2, True, 6), (3, True, 6), (4, True, 4), (6, True, 4), (7, True, 2), (1, False, 0)],
)
def test_syntax_score_follows_root_cause_count(causes, balanced, score):
    trial = COMPILED | {
        "diagnostics": [make_problem(line=1 + 4 * n) for n in range(causes)],
        "balanced": balanced,
    }
    verdict = judge_answer(TASK_A, Measurement(CODE, trial), RULES)
    assert verdict["scores"] == {"S": score, "M": 0, "O": None, "P": None, "Q": score / 2}
    assert (verdict["compiles"], verdict["coverage"]) == (False, {"measured": 2, "applicable": 3})


@pytest.mark.parametrize(
    ("passed", "score", "band"), [(0, 0, 0), (1, 1.7, 2), (3, 5, 4), (5, 8.3, 6), (6, 10, 10)]
)
def test_meaning_score_and_band_follow_pass_count(passed, score, band):
    verdict = judge_a(passed)
    assert (verdict["scores"]["M"], verdict["bands"]["M"]) == (score, band)


@pytest.mark.parametrize(
    ("last", "score"),
    [
        ({"cost": 10**6}, 10),
        ({"cost": 10**6 + 1000}, 8),
        ({"cost": 10**8}, 6),
        ({"cost": 10**10}, 4),
        ({"cost": 10**12}, 2),
        ({"limit": make_problem()}, 2),
        ({"error": make_problem()}, None),
    ],
)
def test_optimization_score_follows_growth_and_requires_the_gate(last, score):
    points = [{"size": 1, "cost": 1}, {"size": 10**5} | last]
    assert judge_a(3, points, PRISM_RULES)["scores"]["O"] == score
    assert judge_a(2, points, PRISM_RULES)["scores"]["O"] is None


def test_invented_name_that_stops_compilation_counts_against_platform():
    invented = [make_problem("Переменная не определена (ОбщегоНазначения)", "unknown_variable")]
    measurement = Measurement(CODE, COMPILED | {"diagnostics": invented, "invented": invented})
    assert [judge_answer(TASK_B, measurement, rules)["scores"]["P"] for rules in (RULES, PRISM_RULES)] == [
        0,
        None,
    ]


@pytest.mark.parametrize(
    ("touched", "failure", "score"),
    [
        (["Справочник.Тара"], {"failure": "не то"}, 10),
        (["Справочник.Другой"], {"failure": "не то"}, None),
        (["Справочник.Другой"], {}, 10),
        ([], {}, None),
    ],
)
def test_platform_needs_contact_with_the_tasks_objects(touched, failure, score):
    trial = COMPILED | {"tests": [{"name": "Тест", "touched": touched, "handled": []} | failure]}
    assert judge_answer(TASK_B, Measurement(CODE, trial), RULES)["scores"]["P"] == score


def test_each_test_procedure_has_its_own_result():
    error = make_problem("Метод объекта не обнаружен (Нет)", "unknown_method")
    results = [
        {},
        {"handled": [error]},
        {"error": error},
        {"limit": make_problem(kind="steps")},
        {"failure": "нет"},
    ]
    trial = COMPILED | {"tests": [{"name": "Тест"} | result for result in results]}
    verdict = judge_answer(TASK_B, Measurement(CODE, trial), RULES)
    assert (verdict["scores"]["M"], verdict["scores"]["P"], verdict["detail"]["M"]["failed"]) == (
        4,
        6,
        [3, 4, 5],
    )


UNKNOWN_FIELD = make_problem('Ошибка при вызове метода контекста (Выполнить): Поле не найдено "Вес"', "query")


@pytest.mark.parametrize(
    ("script", "meaning", "platform", "code"),
    [
        ({"result": "PASSED=2;TOTAL=2;", "accesses": QUERY_ACCESSES}, 10, 10, "solved"),
        ({"result": "PASSED=1;TOTAL=2;тест2 FAIL", "accesses": QUERY_ACCESSES}, 5, 10, "wrong_answer"),
        (
            {"result": "PASSED=0;TOTAL=2;", "accesses": [QUERY_ACCESSES[0] | {"by": "tests"}]},
            0,
            None,
            "wrong_answer",
        ),
        (
            {"result": "PASSED=3;TOTAL=4;тест1 FAIL (Оши", "caught": [UNKNOWN_FIELD]},
            7.5,
            7.5,
            "query.unknown_field",
        ),
        ({"result": "PASSED=2;TOTAL=2;", "caught": [UNKNOWN_FIELD]}, 10, 5, "solved"),
        ({"result": "PASSED=1;TOTAL=2;тест1 ИСКЛЮЧЕНИЕ: Таблица не найдена"}, 5, 5, "query.unknown_table"),
        (
            {"result": "PASSED=0;TOTAL=1;", "caught": [make_problem(kind="conversion")]},
            0,
            None,
            "runtime.type",
        ),
        (
            {
                "result": "PASSED=0;TOTAL=1;",
                "caught": [UNKNOWN_FIELD | {"module": "Тесты"}],
                "accesses": QUERY_ACCESSES,
            },
            0,
            10,
            None,
        ),
        (
            {
                "result": f"PASSED=0;TOTAL=1;тест1 ИСКЛЮЧЕНИЕ: {UNKNOWN_FIELD['message']}",
                "caught": [UNKNOWN_FIELD | {"module": "Тесты"}],
            },
            0,
            0,
            None,
        ),
        ({"result": "PASSED=0;TOTAL=2;PASSED=2;TOTAL=2;", "accesses": QUERY_ACCESSES}, 0, 10, "wrong_answer"),
        ({"error": UNKNOWN_FIELD}, 0, 0, "query.unknown_field"),
        ({"limit": make_problem(kind="steps"), "accesses": QUERY_ACCESSES}, 0, None, "limit.steps"),
    ],
)
def test_category_b_scores_follow_script_result(script, meaning, platform, code):
    verdict = judge_b(**script)
    assert (verdict["scores"]["M"], verdict["scores"]["P"]) == (meaning, platform)
    assert code in (None, verdict["outcome"]["code"])
    assert not has_gap(verdict)


@pytest.mark.parametrize("result", ["", "PASSED=0;TOTAL=0;", "PASSED=3;TOTAL=2;", "ok PASSED=1;TOTAL=1;"])
def test_malformed_script_result_is_blamed_on_the_task(result):
    verdict = judge_b(result=result)
    assert (verdict["scores"]["M"], verdict["outcome"]["blame"], has_gap(verdict)) == (None, "task", True)
