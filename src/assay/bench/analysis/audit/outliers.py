"""Detection of tasks with an abnormal rate of zero scores, which may indicate a defect in the task."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from assay.bench.analysis.statistics.boards import Board
from assay.bench.scoring.rules import AuditRules
from assay.core.stats import compute_wilson_interval


@dataclass(frozen=True, slots=True)
class Outlier:
    task_id: str
    category: str
    # The number of answers with M = 0, and the number with a measured M.
    zeros: int
    answers: int
    # The median rate of zero scores among the category's other tasks.
    usual_share: float
    # A single error behind most zero scores suggests a defect in the task's prompt or tests.
    commonest_error: str
    commonest_count: int


def find_outliers(board: Board, rules: AuditRules) -> Iterator[Outlier]:
    records_by_task = {
        task_id: [
            record
            for answers in board.models.values()
            for record in answers.get(task_id, ())
            if record["scores"]["M"] is not None
        ]
        for task_id in board.tasks
    }
    zero_counts = {
        task_id: Counter(record["outcome"]["code"] for record in records if not record["scores"]["M"])
        for task_id, records in records_by_task.items()
    }
    zero_rates = {
        task_id: zero_counts[task_id].total() / len(records)
        for task_id, records in records_by_task.items()
        if records
    }
    for task_id, zero_rate in zero_rates.items():
        zero_count, answer_count = zero_counts[task_id].total(), len(records_by_task[task_id])
        if not zero_count or answer_count < rules.least_answers or len(zero_rates) < 2:
            continue
        median_rate = median(rate for other_id, rate in zero_rates.items() if other_id != task_id)
        interval = compute_wilson_interval(zero_count, answer_count)
        exceeds_median = (
            zero_rate - median_rate >= rules.zeros_above_median and interval and interval.low > median_rate
        )
        if exceeds_median or zero_rate >= rules.zeros_at_least:
            yield Outlier(
                task_id,
                board.category,
                zero_count,
                answer_count,
                round(median_rate, 6),
                *zero_counts[task_id].most_common(1)[0],
            )
