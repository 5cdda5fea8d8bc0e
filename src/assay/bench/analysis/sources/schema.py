"""The subset of report.json that analysis reads, and that snapshots and converted PRISM files also have.

Validation skips every other key, which keeps loading a large report fast.
"""

from collections.abc import Iterator
from typing import Annotated, NotRequired, TypedDict, cast

from pydantic import AllowInfNan, Strict

from assay.bench.scoring.report_schema import BenchReport, RankingThresholds, RecordKey
from assay.bench.scoring.verdict import Coverage

Number = Annotated[float, Strict(), AllowInfNan(False)]


class Scores(TypedDict):
    S: Number | None
    M: Number | None
    O: Number | None  # noqa: E741
    P: Number | None
    Q: Number | None


class Outcome(TypedDict):
    stage: str
    code: str
    blame: str | None


class Gap(TypedDict):
    blame: str


class TestSignals(TypedDict, total=False):
    passed: int
    total: int


class PlatformSignals(TypedDict, total=False):
    platform_errors: list[str]
    accesses: int
    touched: list[str]


class Signals(TypedDict, total=False):
    M: TestSignals
    P: PlatformSignals


class Usage(TypedDict, total=False):
    cost_total: Number
    tokens_total: Number


class ScoreVerdict(TypedDict):
    compiles: bool | None
    scores: Scores
    # M and P mapped to the discrete scale that experts use.
    bands: dict[str, int | None]
    coverage: Coverage
    outcome: Outcome
    not_measured: dict[str, Gap]
    detail: Signals


class ScoreRecord(ScoreVerdict):
    run_index: int
    response_hash: str
    # None if the request to the model failed.
    code_hash: str | None
    engine: str | None
    usage: Usage
    # In an edition with repair, the verdict on the model's first attempt.
    first: NotRequired[ScoreVerdict]


class ScoreGroup(TypedDict):
    task_id: str
    model_id: str
    model_name: str
    runs: list[ScoreRecord]


class TaskInfo(TypedDict):
    name: str
    category: str
    difficulty: str | None
    tags: dict[str, list[str]]
    # None in scores converted from PRISM, which does not hash tasks.
    hash: str | None


class AnswerCount(TypedDict):
    category: str
    model_name: str
    answers: int


class ScoreReport(TypedDict):
    experiment_id: str
    edition: str
    engine: str
    engine_versions: dict[str, str]
    rules_hash: str
    ranking: NotRequired[RankingThresholds]
    bank: dict[str, TaskInfo]
    tasks: list[ScoreGroup]
    # The number of answers that each model had when the run was judged.
    leaderboard: NotRequired[list[AnswerCount]]
    complete: NotRequired[bool]


def as_score_report(report: BenchReport) -> ScoreReport:
    """Return `report` itself. It has every key of ScoreReport, but mutable TypedDict items are invariant."""
    return cast(ScoreReport, report)


def iter_records(report: ScoreReport) -> Iterator[tuple[RecordKey, ScoreRecord]]:
    for group in report["tasks"]:
        for record in group["runs"]:
            yield (group["task_id"], group["model_name"], record["run_index"]), record
