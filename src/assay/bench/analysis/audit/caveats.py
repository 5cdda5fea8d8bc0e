"""The models that cannot be ranked, and the means that are over too few answers to show."""

from collections.abc import Iterable
from dataclasses import dataclass

from assay.bench.analysis.statistics.boards import Board, flatten_records, format_board_title
from assay.bench.analysis.statistics.coverage import (
    describe_low_coverage,
    find_withheld_measures,
)
from assay.bench.analysis.statistics.measures import MEASURES, create_measure_getter


@dataclass(frozen=True, slots=True)
class Caveats:
    unranked: list[str]
    withheld: list[str]


def find_caveats(boards: Iterable[Board]) -> Caveats:
    caveats = Caveats([], [])
    for board in boards:
        if board.ranking is None:
            continue
        for model, records_by_task in board.models.items():
            subject = f"{format_board_title(board.category, board.edition)}: {model}"
            if reason := describe_low_coverage(board, records_by_task, board.ranking["min_coverage"]):
                caveats.unranked.append(f"{subject} is not ranked: {reason}.")
            records = list(flatten_records(records_by_task))
            measured_counts = {
                name: len(records) - list(map(create_measure_getter(name), records)).count(None)
                for name in MEASURES
            }
            caveats.withheld.extend(
                f"{subject} has no mean for {name}: it is measured on "
                f"{measured_counts[name]} of {expected_count} answers."
                for name, expected_count in find_withheld_measures(
                    board, records_by_task, measured_counts
                ).items()
            )
    return caveats
