"""Coordinates for the latency plots. Latencies span orders of magnitude, so the y axis is logarithmic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 560, 260
LEFT, RIGHT, TOP, BOTTOM = 72, 540, 14, 232


@dataclass(frozen=True)
class LogScale:
    min_exponent: int
    max_exponent: int

    @classmethod
    def from_times(cls, times: Sequence[float]) -> LogScale:
        exponents = [math.log10(time) for time in times if time > 0] or [0]
        return cls(math.floor(min(exponents) - 0.05), math.ceil(max(exponents) + 0.05))

    def map_y(self, ms: float) -> float:
        exponent = math.log10(ms) if ms > 0 else self.min_exponent
        fraction = (exponent - self.min_exponent) / (self.max_exponent - self.min_exponent)
        return round(BOTTOM - fraction * (BOTTOM - TOP), 1)

    def map_x(self, fraction: float) -> float:
        return round(LEFT + fraction * (RIGHT - LEFT), 1)

    def list_ticks(self) -> list[tuple[float, str]]:
        times = [10.0**exponent for exponent in range(self.min_exponent, self.max_exponent + 1)]
        return [(self.map_y(ms), f"{ms:g} ms" if ms < 1000 else f"{ms / 1000:g} s") for ms in times]

    def build_bar_path(self, times: Sequence[float]) -> str:
        """Return an SVG path with one bar for each of `times`."""
        bars = (f"V{self.map_y(ms)}H{self.map_x(number / len(times))}" for number, ms in enumerate(times, 1))
        return f"M{LEFT} {BOTTOM}{''.join(bars)}V{BOTTOM}Z"
