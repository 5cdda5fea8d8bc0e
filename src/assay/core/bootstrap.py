"""Percentile bootstrap intervals.

Stored reports contain these intervals, so changing the resamples or the rounding needs a new format version.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, repeat

from assay.core.stats import Interval

CONFIDENCE_LEVEL = 0.95
RESAMPLE_COUNT = 1000

# Values are scaled to integers with six decimals, so that sums are exact and equal on every machine.
_SCALE = 10**6


def generate_resamples(
    size: int, *, seed: int | None = None, count: int = RESAMPLE_COUNT
) -> Iterator[list[int]]:
    """Yield `count` resamples of `range(size)`, drawn with replacement. `seed` defaults to `size`."""
    uniform = random.Random(size if seed is None else seed).random
    for _ in range(count):
        yield [int(uniform() * size) for _ in range(size)]


def compute_percentile_interval(estimates: Iterable[float]) -> Interval:
    """Return the interval that contains the central `CONFIDENCE_LEVEL` of `estimates`."""
    sorted_estimates = sorted(estimates)
    tail_size = int(len(sorted_estimates) * (1 - CONFIDENCE_LEVEL) / 2)
    return Interval(sorted_estimates[tail_size], sorted_estimates[-1 - tail_size])


def compute_mean_interval(values: Sequence[float | None]) -> Interval | None:
    """Return the interval for the mean of `values`, or None if fewer than two are measured.

    A None in `values` is resampled like any other item, but is excluded from each resample's mean. The result
    does not depend on the order of `values`.
    """
    scaled_values = sorted(round(value * _SCALE) for value in values if value is not None)
    return _compute_interval(tuple(scaled_values), len(values)) if len(scaled_values) > 1 else None


def compute_paired_interval(
    differences: Sequence[float], resamples: Iterable[Sequence[int]] | None = None
) -> Interval | None:
    """Return the interval for the mean of paired `differences`, or None if there are too few.

    Equal differences give a zero-width interval, which looks significant. It is returned only if there are
    enough of them for a two-sided sign test to be significant at `CONFIDENCE_LEVEL`. `resamples` replaces
    the default draws, for a stored format that has its own.
    """
    if resamples is None or len(differences) < 2:
        interval = compute_mean_interval(differences)
    else:
        sums = (math.fsum(differences[index] for index in indexes) for indexes in resamples)
        interval = compute_percentile_interval(total / len(differences) for total in sums)
    sign_test_p_value = 2 ** (1 - len(differences))
    if interval and interval.low == interval.high and sign_test_p_value > 1 - CONFIDENCE_LEVEL:
        return None
    return interval


@lru_cache(maxsize=8)
def _count_draws_below(size: int) -> list[tuple[int, ...]]:
    """Return a table where `[index][resample]` counts that resample's draws that are below `index`."""
    draw_counts = map(Counter, generate_resamples(size))
    rows = (accumulate([counts[index] for index in range(size)], initial=0) for counts in draw_counts)
    return list(zip(*rows, strict=True))


@lru_cache(maxsize=4096)
def _compute_interval(sorted_values: tuple[int, ...], size: int) -> Interval:
    """Bootstrap `size` items, of which the first are `sorted_values` and the rest are not measured."""
    minimum = sorted_values[0]
    if minimum == sorted_values[-1]:
        return Interval(minimum / _SCALE, minimum / _SCALE)
    # A leaderboard has thousands of means over few distinct values. Summation by parts gives a resample's sum
    # of `value - minimum` with one term per distinct value, instead of one per item.
    draws_below = _count_draws_below(size)
    weights = {
        index: value - next_value
        for index, (value, next_value) in enumerate(pairwise([*sorted_values, minimum]), 1)
        if value != next_value
    }
    resamples = zip(*(draws_below[index] for index in weights), strict=True)
    sums = map(math.sumprod, repeat(tuple(weights.values())), resamples)
    if len(sorted_values) == size:
        low, high = (bound / size for bound in compute_percentile_interval(sums))
    else:
        sums_and_counts = zip(sums, draws_below[len(sorted_values)], strict=True)
        low, high = compute_percentile_interval([total / count for total, count in sums_and_counts if count])
    return Interval(round(minimum + low) / _SCALE, round(minimum + high) / _SCALE)
