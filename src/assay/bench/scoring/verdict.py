"""The verdict on one answer: its axis scores, Q with its coverage, and its failure funnel stage."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from typing import TypedDict

from assay.bench.engines.protocol import Curve, Ending, Problem, Trial
from assay.bench.scoring import axes, cost
from assay.bench.scoring.axes import AxisDetail, AxisScore
from assay.bench.scoring.hidden_tests import TestSummary, convert_gap, summarize_tests
from assay.bench.scoring.load_result import find_load_failure
from assay.bench.scoring.rules import AXES, Axis, Rules
from assay.bench.tasks.task import Task
from assay.core.outcome import Blame, NotMeasured, Outcome

WRONG_UNDER_LOAD = "wrong_under_load"


class FunnelStage(StrEnum):
    """The stages from the earliest failure to success. Each record has exactly one."""

    NOT_MEASURED = "not_measured"
    NO_CODE = "no_code"
    COMPILE_ERROR = "compile_error"
    NO_ENTRY_POINT = "no_entry_point"
    LIMIT = "limit"
    PLATFORM_ERROR = "platform_error"
    RUNTIME_ERROR = "runtime_error"
    WRONG_ANSWER = "wrong_answer"
    SOLVED = "solved"


class FunnelOutcome(TypedDict):
    stage: FunnelStage
    # An error class from error_taxonomy.yaml, `compile.<kind>`, `limit.<kind>`, `WRONG_UNDER_LOAD`, or the
    # same as `stage`.
    code: str
    blame: Blame | None
    message: str


class Coverage(TypedDict):
    """The number of axes that were measured, and the number that apply."""

    measured: int
    applicable: int


class AxisGap(TypedDict):
    reason: str
    blame: Blame


class Verdict(TypedDict):
    compiles: bool | None
    # S, M, O, P and Q. None means not measured or not applicable.
    scores: dict[str, float | None]
    # M and P mapped to the discrete scale that experts use.
    bands: dict[str, int | None]
    coverage: Coverage
    outcome: FunnelOutcome
    # Each applicable axis that has no score.
    not_measured: dict[str, AxisGap]
    detail: dict[str, AxisDetail]


@dataclass(frozen=True, slots=True)
class Measurement:
    code: str
    trial: Trial
    curve: Curve | None = None
    # The canonical solution's curve, on the same engine.
    reference: Curve | None = None


def needs_cost_measurement(task: Task, trial: Trial, rules: Rules) -> bool:
    meaning = axes.score_meaning(trial, summarize_tests(task, trial, rules), rules)
    return cost.get_cost_skip_reason(task, trial, meaning, rules) is None


def select_axes(task: Task, rules: Rules, enabled_axes: Collection[str] | None = None) -> list[Axis]:
    return [
        axis
        for axis in rules.constitution.get_applicable_axes(task.category)
        if enabled_axes is None or axis in enabled_axes
    ]


def judge_answer(
    task: Task,
    measurement: Measurement | NotMeasured,
    rules: Rules,
    enabled_axes: Collection[str] | None = None,
) -> Verdict:
    """Score one answer. `enabled_axes`, which comes from the edition, restricts the applicable axes."""
    applicable_axes = select_axes(task, rules, enabled_axes)
    if isinstance(measurement, NotMeasured):
        return _build_verdict(
            dict.fromkeys(applicable_axes, AxisScore(measurement)),
            None,
            _build_not_measured_outcome(measurement),
            rules,
        )
    code, trial = measurement.code, measurement.trial
    summary = summarize_tests(task, trial, rules)
    platform = axes.score_platform(task, summary, rules)
    skip_reason = cost.get_cost_skip_reason(task, trial, axes.score_meaning(trial, summary, rules), rules)
    curve, load_failure = measurement.curve, None
    if skip_reason or curve is None:
        optimization = AxisScore(skip_reason or NotMeasured("the cost was not measured", Blame.HARNESS))
    else:
        if rules.protocol.optimization.check_result and "O" in applicable_axes:
            if measurement.reference is not None:
                load_failure = find_load_failure(
                    task, curve, measurement.reference, rules.protocol.optimization.slow_limits
                )
            summary = _add_load_test(summary, curve, load_failure)
        optimization = cost.score_optimization(task, curve, measurement.reference, load_failure, rules)
    axis_scores = {
        "S": axes.score_syntax(code, trial, rules),
        "M": axes.score_meaning(trial, summary, rules),
        "O": optimization,
        "P": platform,
    }
    applicable_scores = {axis: axis_scores[axis] for axis in applicable_axes}
    return _build_verdict(
        applicable_scores,
        axes.get_compile_verdict(code, trial),
        _classify_outcome(measurement, summary, rules),
        rules,
    )


def _add_load_test(
    summary: TestSummary | NotMeasured, curve: Curve, load_failure: str | None
) -> TestSummary | NotMeasured:
    """For an answer that passed every test, count the workload as one more unless it passed too."""
    if isinstance(summary, NotMeasured) or not summary.is_passed:
        return summary
    if load_failure:
        return replace(summary, total=summary.total + 1, load_failure=load_failure)
    gap = curve["points"][-1].get("gap")
    # Otherwise an answer could skip the check by using a missing feature on large inputs only.
    return convert_gap(gap) if gap and gap["blame"] != Blame.TASK else summary


def _build_verdict(
    axis_scores: Mapping[Axis, AxisScore], compiles: bool | None, outcome: FunnelOutcome, rules: Rules
) -> Verdict:
    scores: dict[str, float | None] = dict.fromkeys((*AXES, "Q"))
    gaps: dict[str, AxisGap] = {}
    for axis, axis_score in axis_scores.items():
        if isinstance(axis_score.score, NotMeasured):
            gaps[axis] = {"reason": axis_score.score.reason, "blame": axis_score.score.blame}
        else:
            scores[axis] = axis_score.score
    measured_scores = [Decimal(str(score)) for score in scores.values() if score is not None]
    if measured_scores and all(scores[axis] is not None for axis in rules.constitution.quality_requires):
        scores["Q"] = axes.round_half_up(
            sum(measured_scores) / Decimal(len(measured_scores)), rules.constitution.quality_decimals
        )
    return Verdict(
        compiles=compiles,
        scores=scores,
        bands={
            axis: axis_scores[axis].band if axis in axis_scores else None for axis in AXES if axis in "MP"
        },
        coverage={"measured": len(measured_scores), "applicable": len(axis_scores)},
        outcome=outcome,
        not_measured=gaps,
        detail={axis: axis_score.detail for axis, axis_score in axis_scores.items()},
    )


def has_gap(verdict: Verdict) -> bool:
    """Return True if an axis is not measured and the model is not to blame.

    A task without perf.yaml has no O by design, which does not count as a gap.
    """
    return any(
        gap["blame"] != Blame.SUBJECT and gap["reason"] != cost.NO_PERF.reason
        for gap in verdict["not_measured"].values()
    )


def get_test_outcome(stage: str) -> Outcome:
    """Map a funnel stage to the pass, fail or not measured outcome that all suites share."""
    if stage == FunnelStage.NOT_MEASURED:
        return Outcome.NOT_MEASURED
    return Outcome.PASS if stage == FunnelStage.SOLVED else Outcome.FAIL


def format_problem(problem: Problem) -> str:
    column = f":{problem['column']}" if problem.get("column") else ""
    location = f"{problem.get('module', '')} line {problem['line']}{column}: " if problem["line"] else ""
    return f"{location}{problem['message']}".lstrip()


def format_ending(ending: Ending) -> str | None:
    if "error" in ending:
        return f"error, {format_problem(ending['error'])}"
    if "limit" in ending:
        return f"stopped, {format_problem(ending['limit'])}"
    return f"not measured, {ending['gap']['reason']}" if "gap" in ending else None


def _build_not_measured_outcome(gap: NotMeasured) -> FunnelOutcome:
    return FunnelOutcome(
        stage=FunnelStage.NOT_MEASURED, code=FunnelStage.NOT_MEASURED, blame=gap.blame, message=gap.reason
    )


def _classify_outcome(
    measurement: Measurement, summary: TestSummary | NotMeasured, rules: Rules
) -> FunnelOutcome:
    def build_failure(stage: FunnelStage, message: str, code: str | None = None) -> FunnelOutcome:
        return FunnelOutcome(stage=stage, code=code or stage, blame=Blame.SUBJECT, message=message)

    trial = measurement.trial
    if isinstance(summary, NotMeasured):
        return _build_not_measured_outcome(summary)
    if summary.limits:
        return build_failure(
            FunnelStage.LIMIT, format_problem(summary.limits[0]), f"limit.{summary.limits[0]['kind']}"
        )
    if not axes.has_code(measurement.code, trial):
        return build_failure(FunnelStage.NO_CODE, "the answer declares no function or procedure")
    if errors := trial["diagnostics"]:
        return build_failure(
            FunnelStage.COMPILE_ERROR, format_problem(errors[0]), f"compile.{errors[0]['kind']}"
        )
    if trial["entry_point"] is None:
        return build_failure(FunnelStage.NO_ENTRY_POINT, "the module has no function to call")
    if summary.load_failure:
        return build_failure(FunnelStage.WRONG_ANSWER, summary.load_failure, WRONG_UNDER_LOAD)
    if summary.is_passed:
        return FunnelOutcome(stage=FunnelStage.SOLVED, code=FunnelStage.SOLVED, blame=None, message="")
    for stage, errors in (
        (FunnelStage.PLATFORM_ERROR, summary.platform_errors),
        (FunnelStage.RUNTIME_ERROR, summary.errors),
    ):
        if errors:
            return build_failure(
                stage, format_problem(errors[0]), rules.taxonomy.classify_error(errors[0]).code
            )
    return build_failure(FunnelStage.WRONG_ANSWER, f"{summary.passed} of {summary.total} tests passed")
