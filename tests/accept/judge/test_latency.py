from decimal import Decimal
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from assay.accept.judge.latency import Latencies


def build_latencies(micros):
    latencies = Latencies()
    for value in micros:
        latencies.add_sample({"id": "a", "round": 1, "status": 200, "ms": Decimal(value) / 1000})
    return latencies


def test_nearest_rank_has_no_float_error():
    latencies = build_latencies(range(1000, 101_000, 1000))
    assert [latencies.compute_metric(name) for name in ("p7_ms", "p95_ms", "p99.9_ms", "mean_ms")] == [
        7,
        95,
        100,
        50.5,
    ]


@given(st.lists(st.integers(0, 10**9), min_size=1), st.integers(1, 100))
def test_percentile_is_the_smallest_latency_that_covers_its_fraction(micros, percent):
    covering = [x for x in micros if 100 * sum(y <= x for y in micros) >= percent * len(micros)]
    assert build_latencies(micros).compute_metric(f"p{percent}_ms") == Fraction(min(covering), 1000)
