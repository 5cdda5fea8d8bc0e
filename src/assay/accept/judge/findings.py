"""The cases that have one kind of problem."""

from collections import Counter

from assay.accept.schema.report import MAX_DETAILS


class Findings[Detail]:
    """Flags by case index, with details for the first findings of each named request."""

    def __init__(self, case_count: int) -> None:
        # 1 if the case was compared in the rounds that the metric is defined on.
        self.compared = bytearray(case_count)
        # 1 if the case counts toward the metric.
        self.flags = bytearray(case_count)
        # 1 if the case has the problem in any round.
        self.all_round_flags = bytearray(case_count)
        self.details: list[Detail] = []
        self._detail_counts: Counter[str] = Counter()

    def flag_case(self, index: int, *, counts_toward_metric: bool = True) -> None:
        self.all_round_flags[index] = 1
        self.flags[index] |= counts_toward_metric

    def has_room(self, request: str) -> bool:
        return self._detail_counts[request] < MAX_DETAILS

    def add_detail(self, request: str, detail: Detail) -> None:
        self._detail_counts[request] += 1
        self.details.append(detail)
