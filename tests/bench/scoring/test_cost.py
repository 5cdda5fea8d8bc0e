"""O under the default rules, from cost curves that the tests construct."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.scoring.cost import score_optimization
from assay.bench.scoring.load_result import find_load_failure
from assay.bench.scoring.rules import load_rules
from assay.bench.tasks.task import Case, Category
from assay.bench.tasks.templates import load_template_task
from assay.core.outcome import Blame

RULES = load_rules()
TASK_A, TASK_B = load_template_task(Category.A), load_template_task(Category.B)
SIZES = (100, 800)


def make_curve(**signals):
    points = [
        {"size": size} | {name: costs[i] for name, costs in signals.items()} for i, size in enumerate(SIZES)
    ]
    return {"points": points}


def make_table(columns, *rows, **fields):
    return {"__table__": {"columns": columns.split(), "rows": list(rows), **fields}}


LINEAR = make_curve(cost=(1000, 8000))
ONE_QUERY = {"cost": (1, 1), "rows": (100, 800), "steps": (7, 7)}


@pytest.mark.parametrize(("ratio", "score"), [(1.6, 10), (3, 10), (4, 8), (6, 6), (7, 4), (1001, 2)])
def test_linear_cost_is_bounded_by_its_ratio_to_the_reference(ratio, score):
    curve = make_curve(cost=(int(1000 * ratio), int(8000 * ratio)))
    assert score_optimization(TASK_A, curve, LINEAR, None, RULES).score == score


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_no_padding_lifts_a_quadratic_cost(first_padding, last_padding):
    curve = make_curve(cost=(800 + first_padding, 51_200 + last_padding))
    assert score_optimization(TASK_A, curve, LINEAR, None, RULES).score <= 4


@pytest.mark.parametrize(
    ("reference", "answer", "score", "signal"),
    [
        ({}, {"cost": (4, 4), "steps": (1500, 12_000)}, 10, "accesses"),
        ({}, {"cost": (100, 800)}, 4, "accesses"),
        ({}, {"cost": (900, 900)}, 4, "accesses"),
        ({}, {"rows": (1000, 8000)}, 4, "rows"),
        ({"rows": (1, 1)}, {}, 4, "rows"),
        ({}, {"steps": (2000, 128_000)}, 4, "steps"),
        ({"rows": (1, 1)}, {"rows": (1, 1), "steps": (1833, 1833)}, 10, "accesses"),
        # A reference with a large constant grows slowly, but costs more at every size.
        ({"rows": (2, 2), "steps": (5000, 7100)}, {"rows": (2, 2), "steps": (300, 2400)}, 10, "accesses"),
    ],
)
def test_worst_signal_decides(reference, answer, score, signal):
    curves = make_curve(**ONE_QUERY | answer), make_curve(**ONE_QUERY | reference)
    result = score_optimization(TASK_B, *curves, None, RULES)
    assert (result.score, result.detail["signal"]) == (score, signal)


def test_signals_that_an_engine_lacks_are_listed():
    curve = make_curve(cost=(1, 1))
    result = score_optimization(TASK_B, curve, curve, None, RULES)
    assert (result.score, result.detail["unmeasured"]) == (10, ["rows", "steps", "result"])


def test_broken_reference_is_not_blamed_on_the_answer():
    curve = {"points": [{"size": 100, "error": {"kind": "other", "message": "сбой", "line": 1}}]}
    assert find_load_failure(TASK_A, curve, curve) is None
    assert score_optimization(TASK_A, curve, curve, None, RULES).score.blame is Blame.TASK


def has_load_failure(task, reference, actual, name="result", controls=(None, None)):
    reference_curve, curve = (
        make_curve(cost=(1, 1), outputs=({name: [value]},) * 2) | {"control_outputs": {name: [control]}}
        for value, control in zip((reference, actual), controls, strict=True)
    )
    return find_load_failure(task, curve, reference_curve) is not None


@pytest.mark.parametrize(
    ("expected", "reference", "actual", "is_wrong"),
    [
        (1, 1, True, True),
        ([1], [1, 2], [2, 1], True),
        (make_table("А"), make_table("А", [1], [2]), make_table("Б", [2], [1]), False),
        (make_table("А", ordered=True), make_table("А", [1], [2]), make_table("А", [2], [1]), True),
        (
            {"Т": make_table("А", ordered=True)},
            {"т": make_table("А", [1], [2])},
            {"Т": make_table("А", [2], [1])},
            True,
        ),
        ([{"Итог": 1}], [{"Итог": 5, "Черновик": 1}], [{"ИТОГ": 5, "Лишнее": 2}], False),
        ([{"Итог": 1}], [{"Итог": 5}], [{"Итог": 6}], True),
    ],
)
def test_result_under_load_is_compared_as_the_tests_compare(expected, reference, actual, is_wrong):
    assert has_load_failure(replace(TASK_A, cases=[Case([], expected)]), reference, actual) is is_wrong


def test_category_b_columns_are_matched_by_name():
    reference = make_table("А Б", [1, 2])
    assert not has_load_failure(TASK_B, reference, make_table("б В а", [2, 0, 1]))
    assert has_load_failure(TASK_B, reference, make_table("Б А", [1, 2]))


def test_snapshot_ignores_only_columns_that_differ_without_load():
    reference = make_table("Цена Сумма", [1, 2], [3, 6])
    controls = make_table("Цена Сумма", [1, 2]), make_table("Цена Сумма", [1, 0])
    other_sums, other_prices = (
        make_table("Цена Сумма", [1, 0], [3, 0]),
        make_table("Цена Сумма", [1, 0], [0, 0]),
    )
    assert not has_load_failure(TASK_B, reference, other_sums, "Товары", controls)
    assert has_load_failure(TASK_B, reference, other_prices, "Товары", controls)
    assert has_load_failure(TASK_B, reference, other_sums, "result", controls)
