"""The S, M and P scores, each a pure function of the evidence and the rules."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import TypedDict

from assay.bench.engines.protocol import Problem, Trial
from assay.bench.scoring.extraction import declares_method
from assay.bench.scoring.hidden_tests import TestSummary, convert_gap
from assay.bench.scoring.rules import ProportionRules, Rules
from assay.bench.tasks.task import Task
from assay.core.outcome import Blame, NotMeasured

_MAX_REPORTED_ERRORS = 10


class SignalDetail(TypedDict):
    """One cost signal of O. Each list has an item for each size."""

    costs: list[int]
    reference_costs: list[int]
    growth: float
    optimal_growth: float
    # At the largest size.
    cost_ratio: float
    score: int


class AxisDetail(TypedDict, total=False):
    """The measurements from which a score was computed. Each axis sets only its own keys."""

    # S. `errors` is also set by M.
    root_causes: int
    balanced: bool
    errors: list[Problem]
    # M. `total` is also set by P.
    entry_point: str | None
    passed: int
    total: int
    failed: list[int]
    log: str
    # O.
    growth: float | None
    p_opt: float
    sizes: list[int]
    costs: list[int]
    note: str
    # The signal that determined the score, and a sentence that explains how.
    signal: str
    decided_by: str
    signals: dict[str, SignalDetail]
    # What the engine cannot observe, such as a signal or "result". It is also set by P.
    unmeasured: list[str]
    # P.
    platform_error_tests: int
    platform_errors: list[str]
    accesses: int
    touched: list[str]


@dataclass(frozen=True, slots=True)
class AxisScore:
    score: float | NotMeasured
    detail: AxisDetail = field(default_factory=AxisDetail)
    # For M and P, `score` mapped to the discrete scale that experts use.
    band: int | None = None


def round_half_up(value: Decimal, decimals: int) -> float:
    return float(value.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


def has_code(code: str, trial: Trial) -> bool:
    return trial["entry_point"] is not None or declares_method(code)


def get_compile_verdict(code: str, trial: Trial) -> bool | None:
    if "gap" in trial or "limit" in trial:
        return None
    return not trial["diagnostics"] and has_code(code, trial)


def count_root_causes(lines: Iterable[int], max_distance: int) -> int:
    sorted_lines = sorted(lines)
    return sum(
        index == 0 or line - sorted_lines[index - 1] > max_distance for index, line in enumerate(sorted_lines)
    )


def score_syntax(code: str, trial: Trial, rules: Rules) -> AxisScore:
    if "gap" in trial:
        return AxisScore(convert_gap(trial["gap"]))
    if "limit" in trial:
        return AxisScore(NotMeasured(trial["limit"]["message"], Blame.SUBJECT))
    syntax_rules, errors = rules.protocol.syntax, trial["diagnostics"]
    root_cause_count = count_root_causes((error["line"] for error in errors), syntax_rules.cluster_lines)
    if not has_code(code, trial):
        score = syntax_rules.no_code
    elif not errors:
        score = syntax_rules.get_score(0)
    else:
        score = (
            min(syntax_rules.get_score(root_cause_count), syntax_rules.ceiling)
            if trial["balanced"]
            else syntax_rules.unbalanced
        )
    detail: AxisDetail = {
        "root_causes": root_cause_count,
        "balanced": trial["balanced"],
        "errors": errors[:_MAX_REPORTED_ERRORS],
    }
    return AxisScore(score, detail)


def _score_proportion(
    count: int, total: int, axis_rules: ProportionRules, rules: Rules, detail: AxisDetail
) -> AxisScore:
    top_score = rules.constitution.top_score
    score = round_half_up(Decimal(count * top_score) / total, axis_rules.decimals) if count else 0.0
    return AxisScore(score, detail, axis_rules.get_step_score(count, total))


def _deduplicate_errors(errors: list[Problem]) -> list[Problem]:
    return list({(error["line"], error["message"]): error for error in errors}.values())[
        :_MAX_REPORTED_ERRORS
    ]


def score_meaning(trial: Trial, summary: TestSummary | NotMeasured, rules: Rules) -> AxisScore:
    if isinstance(summary, NotMeasured):
        return AxisScore(summary)
    detail: AxisDetail = {
        "entry_point": trial["entry_point"],
        "passed": summary.passed,
        "total": summary.total,
        "failed": summary.failed,
        "errors": _deduplicate_errors(summary.errors + summary.limits),
    }
    if summary.log:
        detail["log"] = summary.log
    return _score_proportion(summary.passed, summary.total, rules.protocol.meaning, rules, detail)


def _has_contact(task: Task, summary: TestSummary, touched: list[str]) -> bool:
    """Return True if `touched` has one of the task's objects. An answer that passes may use any objects."""
    if not task.expected_objects or summary.is_passed:
        return bool(touched)
    # A tabular section or a virtual table stands for the object that owns it.
    expected = {".".join(name.lower().split(".")[:2]) for name in task.expected_objects}
    return any(name.lower() in expected for name in touched)


def score_platform(task: Task, summary: TestSummary | NotMeasured, rules: Rules) -> AxisScore:
    if isinstance(summary, NotMeasured):
        return AxisScore(summary)
    detail: AxisDetail = {
        "total": summary.total,
        "platform_error_tests": summary.platform_error_tests,
        "platform_errors": sorted(
            {rules.taxonomy.classify_error(error).code for error in summary.platform_errors}
        ),
        "accesses": summary.accesses,
    }
    touched = summary.touched if rules.protocol.platform.contact == "task_objects" else None
    if touched is not None:
        detail["touched"] = touched
    if rules.protocol.platform.count_suppressed_errors and summary.lacks_handled_errors:
        detail["unmeasured"] = ["errors that the answer caught"]
    if not summary.platform_errors:
        if touched is not None and not _has_contact(task, summary, touched):
            return AxisScore(
                NotMeasured("the code touched none of the task's objects", Blame.SUBJECT), detail
            )
        if touched is None and not summary.accesses:
            return AxisScore(NotMeasured("neither a data access nor a platform error", Blame.SUBJECT), detail)
        if not summary.total:
            return AxisScore(NotMeasured("the tests did not run to their end", Blame.SUBJECT), detail)
    error_free_count = summary.total - summary.platform_error_tests
    return _score_proportion(error_free_count, summary.total, rules.protocol.platform, rules, detail)
