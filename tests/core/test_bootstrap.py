import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assay.core.bootstrap import (
    compute_mean_interval,
    compute_paired_interval,
    compute_percentile_interval,
    generate_resamples,
)


@given(st.lists(st.none() | st.integers(-1000, 1000).map(lambda n: n / 100), min_size=2, max_size=8))
def test_mean_interval_equals_naive_resampling(values):
    sorted_values = sorted(values, key=lambda value: (value is None, value))
    resamples = [
        [sorted_values[index] for index in indexes if sorted_values[index] is not None]
        for indexes in generate_resamples(len(values))
    ]
    if len(values) - values.count(None) < 2:
        assert compute_mean_interval(values) is None
    else:
        expected = compute_percentile_interval(sum(items) / len(items) for items in resamples if items)
        assert compute_mean_interval(values) == pytest.approx(expected, abs=1e-6)


def test_mean_interval_matches_scipy():
    generator = random.Random(1)
    values = [round(generator.uniform(0, 10), 2) for _ in range(40)]
    reference = stats.bootstrap(
        [values], lambda sample, axis: sample.mean(axis), method="percentile", random_state=1
    )
    assert compute_mean_interval(values) == pytest.approx(tuple(reference.confidence_interval), abs=0.1)


def test_paired_interval_equals_mean_interval_for_varying_differences():
    differences = [0, 1] * 50
    assert compute_paired_interval(differences) == compute_mean_interval(differences)
    assert compute_paired_interval(differences) == pytest.approx((0.4, 0.6), abs=0.011)


def test_paired_interval_needs_six_equal_differences():
    assert [compute_paired_interval([1.0] * count) for count in (0, 1, 2, 5, 6)] == [None] * 4 + [(1, 1)]


@given(st.lists(st.integers(-3, 3).map(lambda n: round(n / 3, 4)), min_size=6, max_size=9))
def test_explicit_resamples_give_the_draws_of_random_choices(differences):
    choices, size = random.Random(0).choices, len(differences)
    means = [math.fsum(choices(differences, k=size)) / size for _ in range(200)]
    resamples = generate_resamples(size, seed=0, count=200)
    assert compute_paired_interval(differences, resamples) == compute_percentile_interval(means)
