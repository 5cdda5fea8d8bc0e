"""Means, percentiles and the Wilson interval. A statistic of no data is None, never zero."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple


class Interval(NamedTuple):
    low: float
    high: float


def compute_mean(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that are not None, independent of their order."""
    measured = [value for value in values if value is not None]
    return math.fsum(measured) / len(measured) if measured else None


def compute_percentile[Value](ordered: Sequence[Value], percent: int | Decimal | Fraction) -> Value | None:
    """Return the nearest-rank percentile of sorted values. The rank is computed exactly."""
    if not ordered:
        return None
    return ordered[max(math.ceil(Fraction(percent) * len(ordered) / 100), 1) - 1]


def compute_wilson_interval(successes: int, trials: int, confidence: float = 0.95) -> Interval | None:
    if not trials:
        return None
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return Interval(centre - spread if successes else 0.0, centre + spread if successes < trials else 1.0)
