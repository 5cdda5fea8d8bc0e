"""Latency statistics. Latencies are stored as integer microseconds, so every metric is exact."""

import heapq
import math
from array import array
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from assay.accept.schema.criteria import parse_percentile
from assay.accept.schema.report import LatencyOutline, SlowRequest
from assay.accept.schema.samples import Sample
from assay.core.stats import compute_percentile

_SLOWEST_COUNT = 10
_MAX_PLOT_POINTS = 200
_CONFIDENCE = 0.95


def compute_min_sample_count(percent: Decimal) -> int:
    """Return the smallest sample count that includes a value above the percentile with 95% probability."""
    return math.ceil(math.log(1 - _CONFIDENCE) / math.log(percent / 100)) if percent < 100 else 1


class Latencies:
    def __init__(self) -> None:
        self._micros = array("q")
        # A min-heap of (microseconds, negated position, request), so the earlier request wins a tie.
        self._slowest: list[tuple[int, int, SlowRequest]] = []

    def __len__(self) -> int:
        return len(self._micros)

    def add_sample(self, sample: Sample) -> None:
        micros = int(sample["ms"] * 1000)
        self._micros.append(micros)
        heap = self._slowest
        if len(heap) < _SLOWEST_COUNT or micros > heap[0][0]:
            request = SlowRequest(
                id=sample["id"], round=sample["round"], status=sample["status"], ms=micros / 1000
            )
            heapq.heappush(heap, (micros, -len(self._micros), request))
            if len(heap) > _SLOWEST_COUNT:
                heapq.heappop(heap)

    @cached_property
    def _sorted_micros(self) -> array[int]:
        return array("q", sorted(self._micros))

    def compute_metric(self, metric: str) -> Fraction | None:
        """Return `mean_ms`, `max_ms` or a percentile such as `p95_ms`, or None if there are no samples."""
        if not self._micros:
            return None
        if metric == "mean_ms":
            return Fraction(sum(self._micros), 1000 * len(self._micros))
        return Fraction(compute_percentile(self._sorted_micros, parse_percentile(metric) or 100) or 0, 1000)

    def list_slowest(self) -> list[SlowRequest]:
        return [request for _, _, request in sorted(self._slowest, reverse=True)]

    def build_outline(self) -> LatencyOutline:
        """Return the maxima of equal buckets of the latencies, both in run order and sorted."""
        count = len(self._micros)
        bucket_count = min(count, _MAX_PLOT_POINTS)
        buckets = [
            (count * index // bucket_count, count * (index + 1) // bucket_count)
            for index in range(bucket_count)
        ]
        return {
            "in_order": [max(self._micros[start:end]) / 1000 for start, end in buckets],
            "sorted": [self._sorted_micros[end - 1] / 1000 for _, end in buckets],
        }
