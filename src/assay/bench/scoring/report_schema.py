"""The schema of a run's report.json."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from assay.bench.scoring.verdict import Verdict, has_gap
from assay.bench.tasks.task import Category

# A task id, a model name and a run index.
type RecordKey = tuple[str, str, int]


class AnswerRecord(Verdict):
    run_index: int
    response_hash: str
    # These three are None if the request to the model failed.
    code_hash: str | None
    engine: str | None
    extraction: str | None
    finish_reason: str | None
    usage: dict[str, float]
    # In an edition with repair, the verdict on the model's first attempt.
    first: NotRequired[Verdict]


class AnswerGroup(TypedDict):
    """One model's answers to one task."""

    task_id: str
    model_id: str
    model_name: str
    runs: list[AnswerRecord]


class BankEntry(TypedDict):
    name: str
    category: Category
    difficulty: str
    tags: Mapping[str, Sequence[str]]
    hash: str


class Standing(TypedDict):
    """One row of a leaderboard."""

    category: str
    edition: str
    model_name: str
    # Ordered by solved rate, then by Q. Equal results share a rank. None below the rules' coverage floor.
    rank: int | None
    tied: bool
    # The best and worst rank consistent with the intervals of the solved rate.
    rank_range: list[int] | None
    tasks: int
    answers: int
    # The solved rate among the answers whose tests were measured.
    solved: float | None
    pass_at: dict[str, float | None]
    scores: dict[str, float | None]
    intervals: dict[str, list[float] | None]
    # The number of measured answers for `solved` and for each score.
    measured: dict[str, int]
    # The fraction of the applicable axes that were measured.
    coverage: float | None
    # Means per answer, or None if the experiment did not record them.
    cost: float | None
    tokens: float | None
    cost_per_solved: float | None
    # True if the model is on the Pareto frontier of cost and solved rate.
    on_frontier: bool
    # The keys below are present if the rules have a `ranking` section. The model is then ranked by
    # `confirmed_solved`: the fraction solved of all the tasks, including those unanswered or not measured.
    confirmed_solved: NotRequired[float]
    # The fraction of the tasks on which the tests were measured.
    task_coverage: NotRequired[float]
    unranked_reason: NotRequired[str | None]
    # The measures whose mean is None because it would be over too few answers.
    withheld: NotRequired[list[str]]


class RankingThresholds(TypedDict):
    """The `ranking` section of the run's rules."""

    min_coverage: float
    min_measured_share: float
    min_measured_count: int


class BenchReport(TypedDict):
    experiment_id: str
    evaluator_id: str
    edition: str
    engine: str
    engine_versions: dict[str, str]
    constitution_version: str
    protocol_version: str
    rules_hash: str
    # Absent if the rules rank every model and show every mean.
    ranking: NotRequired[RankingThresholds]
    bank: dict[str, BankEntry]
    tasks: list[AnswerGroup]
    leaderboard: list[Standing]
    # Present, and False, only if the run was interrupted.
    complete: NotRequired[bool]


def count_gaps(report: BenchReport) -> int:
    """Return the number of answers with an unmeasured axis for which the model is not to blame."""
    return sum(has_gap(record) for group in report["tasks"] for record in group["runs"])


def format_record_name(task_id: str, model: str, run_index: int) -> str:
    return f"{task_id} / {model}" + (f" / run {run_index}" if run_index else "")


def format_scores(scores: Mapping[str, object]) -> str:
    return " ".join(f"{axis}={'n/a' if score is None else f'{score:g}'}" for axis, score in scores.items())
