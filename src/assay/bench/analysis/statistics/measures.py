"""The averaged measures. A task's value is the mean of its measured answers, so tasks have equal weight."""

import math
from collections.abc import Callable, Iterable, Mapping

from assay.bench.analysis.sources.schema import ScoreRecord
from assay.bench.scoring.verdict import FunnelStage
from assay.core.stats import compute_mean

SOLVED = "solved"
CONFIRMED_SOLVED = "confirmed_solved"
SCORE_NAMES = ("S", "M", "O", "P", "Q")
MEASURES = (SOLVED, *SCORE_NAMES)

_SOLVED_BY_STAGE: Mapping[str, float | None] = frozendict(
    {FunnelStage.SOLVED: 1.0, FunnelStage.NOT_MEASURED: None}
)


def get_solved_value(record: ScoreRecord) -> float | None:
    return _SOLVED_BY_STAGE.get(record["outcome"]["stage"], 0.0)


def create_measure_getter(measure: str) -> Callable[[ScoreRecord], float | None]:
    return get_solved_value if measure == SOLVED else lambda record: record["scores"][measure]  # type: ignore[literal-required]


def compute_task_means(
    tasks: Iterable[list[ScoreRecord]], get_value: Callable[[ScoreRecord], float | None]
) -> list[float | None]:
    return [
        get_value(records[0]) if len(records) == 1 else compute_mean(map(get_value, records))
        for records in tasks
    ]


def estimate_pass_at_k(k: int, attempts: int, successes: int) -> float:
    """Return the unbiased estimate of the probability that at least one of `k` answers is correct."""
    return 1 - math.comb(attempts - successes, k) / math.comb(attempts, k)


def round_statistic(value: float | None) -> float | None:
    """Remove floating-point error, which would break ties and vary between machines, and normalize -0.0."""
    return None if value is None else round(value, 6) + 0.0
