"""Cohen's kappa, plain and weighted, in exact arithmetic."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from assay.core.bootstrap import RESAMPLE_COUNT, compute_percentile_interval, generate_resamples

# The two raters' scores for one item.
type Rating = tuple[int, int]

# The disagreement weight as a function of the difference between two scores.
WEIGHTS: Mapping[str, Callable[[int], int]] = frozendict(
    plain=lambda distance: int(distance != 0),
    linear=abs,
    quadratic=lambda distance: distance * distance,
)


class Estimate(TypedDict):
    # None if kappa is undefined.
    value: float | None
    interval: list[float] | None


def compute_kappa(table: Mapping[Rating, int], weighting: str = "plain") -> float | None:
    """Return None if `table` is empty, or if both raters gave the same single score to every item."""
    weight = WEIGHTS[weighting]
    first_marginals: Counter[int] = Counter()
    second_marginals: Counter[int] = Counter()
    for (first_score, second_score), count in table.items():
        first_marginals[first_score] += count
        second_marginals[second_score] += count
    expected = sum(
        weight(a - b) * m * n for a, m in first_marginals.items() for b, n in second_marginals.items()
    )
    observed = sum(weight(a - b) * count for (a, b), count in table.items()) * first_marginals.total()
    return (expected - observed) / expected if expected else None


def estimate_kappas(ratings: Sequence[Rating]) -> dict[str, Estimate]:
    """Return kappa and its bootstrap interval over items, for each weighting in `WEIGHTS`."""
    sorted_ratings = sorted(ratings)
    tables = [
        Counter(map(sorted_ratings.__getitem__, indexes))
        for indexes in generate_resamples(len(sorted_ratings))
    ]
    estimates = {}
    for weighting in WEIGHTS:
        kappas = [value for table in tables if (value := compute_kappa(table, weighting)) is not None]
        # If the raters always agree, or one gives a constant score, every resample has the same kappa. A
        # zero-width interval would wrongly suggest certainty.
        is_informative = len(kappas) > RESAMPLE_COUNT / 2 and min(kappas) < max(kappas)
        interval = (
            [round(bound, 6) for bound in compute_percentile_interval(kappas)] if is_informative else None
        )
        estimates[weighting] = Estimate(
            value=compute_kappa(Counter(sorted_ratings), weighting), interval=interval
        )
    return estimates
