"""The schema of report.json."""

from typing import NotRequired, TypedDict

from assay.core.outcome import Outcome
from assay.pipeline.schema.cases import Stage
from assay.pipeline.schema.samples import NotMeasuredDetail

# `pass` is a keyword, so it cannot be declared in a class body.
Totals = TypedDict("Totals", {"cases": int, "pass": int, "fail": int, "not_measured": int})


class Check(TypedDict):
    stage: Stage
    name: str
    passed: bool
    detail: str


def make_check(stage: Stage, name: str, passed: bool, detail: str) -> Check:
    return {"stage": stage, "name": name, "passed": passed, "detail": detail}


class CaseVerdict(TypedDict):
    id: str
    outcome: Outcome
    failed_stage: Stage | None
    reason: str | None
    not_measured: NotMeasuredDetail | None
    # The figures that apply to the case. A value is None if it could not be measured.
    figures: dict[str, float | None]
    checks: list[Check]


class Figure(TypedDict):
    """A mean over the `measured` cases, out `of` the cases that the figure applies to."""

    mean: float | None
    measured: int
    of: int


class Latency(TypedDict):
    outcome: Outcome
    detail: str


class PipelineReport(TypedDict):
    suite: str
    name: str
    pipeline: str
    model: str | None
    exit_code: int
    totals: Totals
    failed_stages: dict[str, int]
    figures: dict[str, Figure]
    cases: list[CaseVerdict]
    # Present if the run has a limit on its p95 latency.
    latency: NotRequired[Latency]
