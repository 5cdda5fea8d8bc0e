"""How much of a board a model was measured on, and what may therefore be said about it."""

from collections.abc import Mapping

from assay.bench.analysis.sources.schema import ScoreRecord
from assay.bench.analysis.statistics.boards import Board, RecordsByTask, flatten_records
from assay.bench.analysis.statistics.measures import get_solved_value
from assay.core.outcome import Blame


def compute_task_coverage(board: Board, records_by_task: RecordsByTask) -> float:
    """Return the fraction of answers whose tests were measured, averaged over every task of `board`."""
    fractions = (
        sum(get_solved_value(record) is not None for record in records) / len(records)
        for records in records_by_task.values()
    )
    return round(sum(fractions) / len(board.tasks), 6)


def list_confirmed_rates(board: Board, records_by_task: RecordsByTask) -> list[float]:
    """Return each task's fraction of answers known to be solved, which going unmeasured can only lower."""
    return [_compute_confirmed_rate(records_by_task.get(task_id, [])) for task_id in board.tasks]


def _compute_confirmed_rate(records: list[ScoreRecord]) -> float:
    return sum(get_solved_value(record) == 1 for record in records) / len(records) if records else 0.0


def count_unanswered_axes(board: Board, records_by_task: RecordsByTask) -> float:
    """Return the applicable axes of the answers that the model would have to the tasks that it skipped."""
    applicable_count = sum(
        record["coverage"]["applicable"] for records in records_by_task.values() for record in records
    )
    return (len(board.tasks) - len(records_by_task)) * applicable_count / len(records_by_task)


def find_withheld_measures(
    board: Board, records_by_task: RecordsByTask, measured_counts: Mapping[str, int]
) -> dict[str, int]:
    """Return the measures whose mean would be over too few answers, each with the number it could be over.

    That number includes the tasks that the model skipped, and excludes those that cannot measure the axis.
    """
    assert board.ranking
    records = list(flatten_records(records_by_task))
    withheld = {}
    for name, count in measured_counts.items():
        if 0 < count < len(records) or (count and len(records_by_task) < len(board.tasks)):
            gaps = (record["not_measured"].get(name) for record in records)
            measurable_count = sum(gap is None or gap["blame"] != Blame.TASK for gap in gaps)
            expected_count = round(measurable_count * len(board.tasks) / len(records_by_task))
            min_count = min(board.ranking["min_measured_count"], expected_count)
            if count < max(min_count, board.ranking["min_measured_share"] * expected_count):
                withheld[name] = expected_count
    return withheld


def describe_low_coverage(board: Board, records_by_task: RecordsByTask, min_coverage: float) -> str | None:
    """Return why the model cannot be ranked, or None if its coverage is at least `min_coverage`."""
    coverage = compute_task_coverage(board, records_by_task)
    if coverage >= min_coverage:
        return None
    records = list(flatten_records(records_by_task))
    failed_count = sum(record["code_hash"] is None for record in records)
    counts = {
        "tasks not answered": len(board.tasks) - len(records_by_task),
        "failed requests": failed_count,
        "answers not measured": sum(get_solved_value(record) is None for record in records) - failed_count,
    }
    details = ", ".join(f"{label}: {count}" for label, count in counts.items() if count > 0)
    return f"measured on {coverage:.1%} of the tasks, and a rank needs {min_coverage:.0%} ({details})"
