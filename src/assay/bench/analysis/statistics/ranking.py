"""The leaderboard: each model's means, intervals, rank and cost."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Literal

from assay.bench.analysis.sources.schema import ScoreRecord
from assay.bench.analysis.statistics.boards import Board, RecordsByTask, flatten_records
from assay.bench.analysis.statistics.coverage import (
    compute_task_coverage,
    count_unanswered_axes,
    describe_low_coverage,
    find_withheld_measures,
    list_confirmed_rates,
)
from assay.bench.analysis.statistics.measures import (
    CONFIRMED_SOLVED,
    MEASURES,
    SCORE_NAMES,
    SOLVED,
    compute_task_means,
    create_measure_getter,
    estimate_pass_at_k,
    get_solved_value,
    round_statistic,
)
from assay.bench.scoring.report_schema import RankingThresholds, Standing
from assay.core.bootstrap import CONFIDENCE_LEVEL, compute_mean_interval
from assay.core.stats import compute_mean, compute_wilson_interval

_STANDARD_K_VALUES = (1, 2, 3, 5, 10, 20, 50, 100)


def build_leaderboard(boards: Iterable[Board]) -> list[Standing]:
    return [row for board in boards for row in rank_models(board)]


def rank_models(board: Board) -> list[Standing]:
    """Return the ranked models in order, followed by those below the coverage floor."""
    rows = [_build_standing(board, model, records_by_task) for model, records_by_task in board.models.items()]
    rows.sort(key=lambda row: (_get_sort_key(row), row["model_name"]))
    ranked = [row for row in rows if not row.get("unranked_reason")]
    sort_keys = [_get_sort_key(row) for row in ranked]
    # Without an interval, any solved rate is possible.
    intervals = [
        row["intervals"].get(CONFIRMED_SOLVED, row["intervals"][SOLVED]) or [0.0, 1.0] for row in ranked
    ]
    lows, highs = sorted(low for low, _ in intervals), sorted(high for _, high in intervals)
    for row, sort_key, (low, high) in zip(ranked, sort_keys, intervals, strict=True):
        row["rank"] = rank = bisect_left(sort_keys, sort_key) + 1
        row["tied"] = bisect_right(sort_keys, sort_key) > rank
        row["rank_range"] = [
            1 + len(ranked) - bisect_right(lows, high),
            len(ranked) - bisect_left(highs, low),
        ]
    _mark_pareto_frontier(ranked)
    return ranked + [row for row in rows if row.get("unranked_reason")]


def get_ranked_rate(row: Standing) -> float | None:
    """Return the solved rate by which `row` is ranked."""
    return row.get("confirmed_solved", row["solved"])


def _get_sort_key(row: Standing) -> list[float]:
    quality = row["scores"]["Q"]
    # Hiding a failed answer would raise the mean of Q, and so win a tie.
    tie_breaker = quality and round(quality * row.get("task_coverage", 1), 6)
    return [1 if value is None else -value for value in (get_ranked_rate(row), tie_breaker)]


def _mark_pareto_frontier(rows: Sequence[Standing]) -> None:
    points = [
        (row["cost"], -rate, index)
        for index, row in enumerate(rows)
        if row["cost"] is not None and (rate := get_ranked_rate(row))
    ]
    best = (0.0, 0.0)
    for cost, negated_solved, index in sorted(points):
        if negated_solved < best[1] or (cost, negated_solved) == best:
            best = cost, negated_solved
            rows[index]["on_frontier"] = True


def compute_measure_interval(measure: str, values: Sequence[float | None]) -> list[float] | None:
    interval = compute_mean_interval(values)
    if interval and measure == SOLVED and interval.low == interval.high:
        # Equal outcomes give a zero-width bootstrap interval, although 13 of 13 does not prove 100%.
        task_count = sum(value is not None for value in values)
        interval = compute_wilson_interval(round(interval.low * task_count), task_count, CONFIDENCE_LEVEL)
    return [round(bound, 6) for bound in interval] if interval else None


def _compute_pass_at_k(tasks: Sequence[list[ScoreRecord]]) -> dict[str, float | None]:
    """Return pass@k for k up to the fewest measured answers of any task, so every k covers the same tasks."""
    task_outcomes = [
        [outcome for outcome in map(get_solved_value, records) if outcome is not None] for records in tasks
    ]
    counts = [(len(outcomes), int(sum(outcomes))) for outcomes in task_outcomes if outcomes]
    max_k = min((attempts for attempts, _ in counts), default=0)
    k_values = sorted({k for k in (*_STANDARD_K_VALUES, max_k) if 0 < k <= max_k})
    return {
        str(k): round_statistic(compute_mean(estimate_pass_at_k(k, *count) for count in counts))
        for k in k_values
    }


def _build_standing(board: Board, model: str, records_by_task: RecordsByTask) -> Standing:
    tasks, records = list(records_by_task.values()), list(flatten_records(records_by_task))
    has_repeats = len(records) > len(tasks)
    record_values = {name: list(map(create_measure_getter(name), records)) for name in MEASURES}
    task_values = (
        {name: compute_task_means(tasks, create_measure_getter(name)) for name in MEASURES}
        if has_repeats
        else record_values
    )
    means = {name: round_statistic(compute_mean(values)) for name, values in task_values.items()}
    applicable_count: float = sum(record["coverage"]["applicable"] for record in records)
    if board.ranking:
        applicable_count += count_unanswered_axes(board, records_by_task)
    measured_count = sum(record["coverage"]["measured"] for record in records)
    cost, solved_rate = compute_mean(compute_task_means(tasks, _get_cost)), means[SOLVED]
    row = Standing(
        category=board.category,
        edition=board.edition,
        model_name=model,
        rank=None,
        tied=False,
        rank_range=None,
        tasks=len(tasks),
        answers=len(records),
        solved=solved_rate,
        pass_at=_compute_pass_at_k(tasks) if has_repeats or solved_rate is None else {"1": solved_rate},
        scores={name: means[name] for name in SCORE_NAMES},
        intervals={name: compute_measure_interval(name, values) for name, values in task_values.items()},
        measured={name: len(values) - values.count(None) for name, values in record_values.items()},
        coverage=round_statistic(measured_count / applicable_count) if applicable_count else None,
        cost=_round_cost(cost),
        tokens=round_statistic(compute_mean(compute_task_means(tasks, _get_token_count))),
        cost_per_solved=_round_cost(cost / solved_rate) if cost is not None and solved_rate else None,
        on_frontier=False,
    )
    if board.ranking:
        _apply_thresholds(row, board, records_by_task, board.ranking)
    return row


def _apply_thresholds(
    row: Standing, board: Board, records_by_task: RecordsByTask, thresholds: RankingThresholds
) -> None:
    """Add the coverage and the confirmed solved rate to `row`, and withhold each mean of too few answers."""
    confirmed_rates = list_confirmed_rates(board, records_by_task)
    row["confirmed_solved"] = confirmed = round(math.fsum(confirmed_rates) / len(confirmed_rates), 6)
    row["intervals"][CONFIRMED_SOLVED] = compute_measure_interval(SOLVED, confirmed_rates)
    row["task_coverage"] = compute_task_coverage(board, records_by_task)
    row["unranked_reason"] = describe_low_coverage(board, records_by_task, thresholds["min_coverage"])
    cost = row["cost"]
    row["cost_per_solved"] = _round_cost(cost / confirmed) if cost is not None and confirmed else None
    row["withheld"] = list(find_withheld_measures(board, records_by_task, row["measured"]))
    for name in row["withheld"]:
        row["intervals"][name] = None
        if name == SOLVED:
            row["solved"], row["pass_at"] = None, {}
        else:
            row["scores"][name] = None


def _get_usage(record: ScoreRecord, name: Literal["cost_total", "tokens_total"]) -> float | None:
    """Return None for a failed request, which would otherwise lower the model's mean cost."""
    return None if record["code_hash"] is None else record["usage"].get(name)


def _get_cost(record: ScoreRecord) -> float | None:
    return _get_usage(record, "cost_total")


def _get_token_count(record: ScoreRecord) -> float | None:
    return _get_usage(record, "tokens_total")


def _round_cost(amount: float | None) -> float | None:
    return None if amount is None else float(f"{amount:.6g}")
