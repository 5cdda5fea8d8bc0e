"""The schema of report.json. A report of judging version 1 has none of the optional keys."""

from decimal import Decimal
from typing import NotRequired, TypedDict, cast

from assay.accept.schema.samples import SetupRecord, Status
from assay.core.outcome import Blame, Outcome
from assay.runs import Run

# The number of findings of each kind and named request after which a report lists no more.
MAX_DETAILS = 200

# `pass` is a keyword, so it cannot be declared in a class body.
_PassField = TypedDict("_PassField", {"pass": bool})


class NotMeasuredDetail(TypedDict):
    reason: str
    blame: Blame


class CriterionVerdict(_PassField):
    metric: str
    op: str
    threshold: Decimal
    source: str
    observed: float | None
    outcome: Outcome
    not_measured: NotMeasuredDetail | None
    # The named request that the verdict covers, or None for the whole run.
    request: NotRequired[str | None]
    # For `mismatches` and `rerun_diffs`, the number of cases when every round is compared.
    observed_in_all_rounds: NotRequired[int | None]


class Coverage(TypedDict):
    cases: int
    planned_requests: int
    requests: int
    compared_with_expected: int
    compared_with_rerun: int


class RequestSummary(TypedDict):
    """The metrics of one named request."""

    metrics: dict[str, float | None]
    coverage: Coverage
    error_count: int


class AllRounds(TypedDict):
    """The cases with a wrong value in any round, and those whose bodies differ between any two rounds."""

    mismatched_cases: list[str]
    rerun_diff_cases: list[str]


class Conditions(TypedDict):
    timeout_ms: int
    passes: int
    concurrency: int
    rate: Decimal | None
    keep_alive: bool
    ignore_fields: list[str]


class SlowRequest(TypedDict):
    id: str
    round: int
    status: Status
    ms: float


class ErrorDetail(TypedDict):
    id: str
    round: int
    status: Status
    detail: str
    request: NotRequired[str]


class MismatchDetail(TypedDict):
    id: str
    path: str
    expected: str
    found: str
    round: NotRequired[int]
    request: NotRequired[str]


class RerunDiffDetail(TypedDict):
    id: str
    path: str
    first: str
    second: str
    rounds: NotRequired[list[int]]
    request: NotRequired[str]


class Details(TypedDict):
    """The first findings of each kind."""

    errors: list[ErrorDetail]
    mismatches: list[MismatchDetail]
    rerun_diffs: list[RerunDiffDetail]


class LatencyOutline(TypedDict):
    """The latencies in milliseconds, downsampled for plotting."""

    in_order: list[float]
    sorted: list[float]


class AcceptReport(_PassField):
    complete: bool
    metrics: dict[str, float | None]
    criteria: list[CriterionVerdict]
    mismatched_cases: list[str]
    rerun_diff_cases: list[str]
    error_cases: list[str]
    coverage: Coverage
    conditions: Conditions
    errors_by_status: dict[str, int]
    warnings: list[str]
    volatile_fields: list[str]
    slowest: list[SlowRequest]
    details: Details
    latency_outline: LatencyOutline
    all_rounds: NotRequired[AllRounds]
    requests: NotRequired[dict[str, RequestSummary]]
    setup: NotRequired[list[SetupRecord]]


def get_all_rounds(report: AcceptReport) -> AllRounds:
    return report.get("all_rounds") or {
        "mismatched_cases": report["mismatched_cases"],
        "rerun_diff_cases": report["rerun_diff_cases"],
    }


def read_report(run: Run) -> AcceptReport:
    """Return the stored report of `run`, with decimals parsed exactly so that thresholds are unchanged."""
    return cast(AcceptReport, run.read_report(exact=True))
