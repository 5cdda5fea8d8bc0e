"""Paired comparison of two models on the tasks that both answered."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import TypedDict

from assay.bench.analysis.statistics.boards import Board
from assay.bench.analysis.statistics.coverage import list_confirmed_rates
from assay.bench.analysis.statistics.measures import (
    MEASURES,
    SOLVED,
    compute_task_means,
    create_measure_getter,
    get_solved_value,
    round_statistic,
)
from assay.core.bootstrap import CONFIDENCE_LEVEL, compute_mean_interval
from assay.core.stats import compute_mean

SIGNIFICANCE_LEVEL = round(1 - CONFIDENCE_LEVEL, 6)

_MAX_EXACT_OPERATIONS = 1_000_000
_MONTE_CARLO_SAMPLES = 10_000
_MAX_DENOMINATOR = 100_000


class Difference(TypedDict):
    measure: str
    # The number of tasks where this is measured for both models. The means cover only these tasks.
    tasks: int
    first: float | None
    second: float | None
    difference: float | None
    interval: list[float] | None
    p_value: float | None
    # The ids of the tasks on which each model scored higher.
    first_wins: list[str]
    second_wins: list[str]


class Comparison(TypedDict):
    category: str
    edition: str
    first: str
    second: str
    # The model with the higher solved rate, if the difference is significant.
    better: str | None
    measures: list[Difference]


def compute_sign_flip_p_value(differences: Sequence[float]) -> float:
    """Return the two-sided p-value of a permutation test that flips the signs of `differences`.

    The test is exact up to `_MAX_EXACT_OPERATIONS`, and uses seeded random flips beyond that. For binary
    outcomes it equals McNemar's exact test.
    """
    # Scale to integers, so that equal sums compare as equal.
    fractions = [Fraction(difference).limit_denominator(_MAX_DENOMINATOR) for difference in differences]
    common_denominator = math.lcm(*(fraction.denominator for fraction in fractions))
    terms = [int(fraction * common_denominator) for fraction in fractions if fraction]
    observed, operation_count = abs(sum(terms)), 0
    sum_counts = Counter({0: 1})
    for term in terms:
        if (operation_count := operation_count + len(sum_counts)) > _MAX_EXACT_OPERATIONS:
            return _estimate_sign_flip_p_value(terms)
        next_sum_counts = Counter({total + term: count for total, count in sum_counts.items()})
        next_sum_counts.update({total - term: count for total, count in sum_counts.items()})
        sum_counts = next_sum_counts
    return sum(count for total, count in sum_counts.items() if abs(total) >= observed) / sum_counts.total()


def _estimate_sign_flip_p_value(terms: Sequence[int]) -> float:
    uniform, observed = random.Random(0).random, abs(sum(terms))
    sums = (sum(term if uniform() < 0.5 else -term for term in terms) for _ in range(_MONTE_CARLO_SAMPLES))
    return (1 + sum(abs(total) >= observed for total in sums)) / (1 + _MONTE_CARLO_SAMPLES)


def compare_models(board: Board, first: str, second: str) -> Comparison:
    common_ids = [
        task_id
        for task_id in board.tasks
        if task_id in board.models[first] and task_id in board.models[second]
    ]
    measures = []
    for measure in MEASURES:
        first_means, second_means = (
            compute_task_means(
                (board.models[model][task_id] for task_id in common_ids), create_measure_getter(measure)
            )
            for model in (first, second)
        )
        task_means = zip(common_ids, first_means, second_means, strict=True)
        pairs = {task_id: (a, b) for task_id, a, b in task_means if a is not None and b is not None}
        measures.append(_compute_difference(measure, pairs))
    solved = measures[MEASURES.index(SOLVED)]
    better = None
    if solved["p_value"] is not None and solved["p_value"] < SIGNIFICANCE_LEVEL and solved["difference"]:
        better, worse = (first, second) if solved["difference"] > 0 else (second, first)
        if board.ranking and not _holds_despite_gaps(board, better, worse):
            better = None
    return Comparison(
        category=board.category,
        edition=board.edition,
        first=first,
        second=second,
        better=better,
        measures=measures,
    )


def _holds_despite_gaps(board: Board, better: str, worse: str) -> bool:
    """Return True if `better` still wins when none of its unmeasured or missing answers counts as solved."""
    confirmed_rates = list_confirmed_rates(board, board.models[better])
    other_rates = compute_task_means(
        (board.models[worse].get(task_id, []) for task_id in board.tasks), get_solved_value
    )
    differences = [
        round(confirmed - other, 12)
        for confirmed, other in zip(confirmed_rates, other_rates, strict=True)
        if other is not None
    ]
    return sum(differences) > 0 and compute_sign_flip_p_value(differences) < SIGNIFICANCE_LEVEL


def _compute_difference(measure: str, pairs: dict[str, tuple[float, float]]) -> Difference:
    differences = {task_id: round(first - second, 12) for task_id, (first, second) in pairs.items()}
    interval = compute_mean_interval(list(differences.values()))
    return Difference(
        measure=measure,
        tasks=len(pairs),
        first=round_statistic(compute_mean(first for first, _ in pairs.values())),
        second=round_statistic(compute_mean(second for _, second in pairs.values())),
        difference=round_statistic(compute_mean(differences.values())),
        interval=list(interval) if interval else None,
        p_value=compute_sign_flip_p_value(list(differences.values())) if differences else None,
        first_wins=[task_id for task_id, difference in differences.items() if difference > 0],
        second_wins=[task_id for task_id, difference in differences.items() if difference < 0],
    )
