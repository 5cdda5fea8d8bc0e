"""Computes the metrics of a run and the verdict on each criterion."""

from collections.abc import Iterable
from fractions import Fraction

from assay.accept.judge.tally import Scope, Tally
from assay.accept.judge.warnings import find_volatile_fields, iter_warnings
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import (
    ERROR_RATE,
    MISMATCHES,
    OPERATORS,
    RERUN_DIFFS,
    STANDARD_METRICS,
    Criteria,
    Criterion,
)
from assay.accept.schema.report import AcceptReport, Coverage, CriterionVerdict, NotMeasuredDetail
from assay.accept.schema.samples import SetupRecord
from assay.accept.schema.stored_inputs import load_stored_inputs
from assay.core import exact_json
from assay.core.outcome import Blame, Outcome
from assay.report.text import format_count
from assay.runs.store import BLOBS_DIRECTORY, SAMPLES_FILE, Run

# None if the metric has no data.
type MetricValue = Fraction | int | None

_NO_DATA_REASONS = frozendict(
    {
        MISMATCHES: "no case got {status} in round 1",
        RERUN_DIFFS: "no case got {status} in both rounds 1 and 2",
    }
)


def judge_run(run: Run) -> AcceptReport:
    criteria, cases = load_stored_inputs(run)
    tally = Tally(criteria, cases)
    tally.read_samples(run.path / SAMPLES_FILE)
    whole_run, setup_records = tally.whole_run, _read_setup_records(run)
    coverage = _compute_coverage(criteria, tally, whole_run)
    interruption = _find_interruption(run, coverage, setup_records)
    metric_names = dict.fromkeys([*STANDARD_METRICS, *(criterion.metric for criterion in criteria.criteria)])
    verdicts = [_judge_criterion(item, cases, tally, interruption) for item in criteria.expand_criteria()]
    volatile_fields = find_volatile_fields(tally)
    error_ids, mismatch_ids, rerun_diff_ids = tally.list_flagged_ids(
        tally.errors.flags, tally.mismatches.flags, tally.rerun_diffs.flags
    )
    report: AcceptReport = {
        "pass": all(verdict["pass"] for verdict in verdicts),
        "complete": interruption is None,
        "metrics": _compute_metrics(metric_names, tally, whole_run),
        "criteria": verdicts,
        "mismatched_cases": mismatch_ids,
        "rerun_diff_cases": rerun_diff_ids,
        "error_cases": error_ids,
        "coverage": coverage,
        "conditions": {
            "timeout_ms": criteria.timeout_ms,
            "passes": criteria.passes,
            "concurrency": criteria.max_in_flight,
            "rate": criteria.rate,
            "keep_alive": criteria.keep_alive,
            "ignore_fields": list(criteria.ignore_fields),
        },
        "errors_by_status": dict(whole_run.error_counts.most_common()),
        # After a failed set-up, warnings about the number of samples would only distract from it.
        "warnings": []
        if _has_failed(setup_records)
        else list(iter_warnings(criteria, cases, tally, volatile_fields)),
        "volatile_fields": volatile_fields,
        "slowest": whole_run.latencies.list_slowest(),
        "details": {
            "errors": tally.errors.details,
            "mismatches": tally.mismatches.details,
            "rerun_diffs": tally.rerun_diffs.details,
        },
        "latency_outline": whole_run.latencies.build_outline(),
    }
    if not cases.is_version_1:
        mismatch_ids, rerun_diff_ids = (
            ids
            if findings.flags == findings.all_round_flags
            else tally.list_flagged_ids(findings.all_round_flags)[0]
            for ids, findings in ((mismatch_ids, tally.mismatches), (rerun_diff_ids, tally.rerun_diffs))
        )
        report["all_rounds"] = {"mismatched_cases": mismatch_ids, "rerun_diff_cases": rerun_diff_ids}
        report["requests"] = {
            name: {
                "metrics": _compute_metrics(metric_names, tally, scope),
                "coverage": _compute_coverage(criteria, tally, scope),
                "error_count": scope.error_counts.total(),
            }
            for name, scope in tally.scopes.items()
        }
        report["setup"] = setup_records
    return report


def _read_setup_records(run: Run) -> list[SetupRecord]:
    """Return the records of the set-up steps, which are the only blob of a run."""
    prefix = f"{BLOBS_DIRECTORY}/"
    names = (name.removeprefix(prefix) for name in run.manifest.evidence if name.startswith(prefix))
    return [record for name in names for record in exact_json.loads(run.read_blob(name))]


def _has_failed(setup_records: list[SetupRecord]) -> bool:
    return any(record["error"] for record in setup_records)


def _find_interruption(
    run: Run, coverage: Coverage, setup_records: list[SetupRecord]
) -> NotMeasuredDetail | None:
    if _has_failed(setup_records):
        return {"reason": f"set-up step {len(setup_records)} failed", "blame": Blame.SUBJECT}
    request_count, planned_count = coverage["requests"], coverage["planned_requests"]
    if request_count != planned_count or not run.manifest.complete:
        reason = f"the run stopped after {request_count} of {format_count(planned_count, 'request')}"
        return {"reason": reason, "blame": Blame.ENVIRONMENT}
    return None


def _compute_coverage(criteria: Criteria, tally: Tally, scope: Scope) -> Coverage:
    case_count = scope.members.count(1)
    return {
        "cases": case_count,
        "planned_requests": case_count * criteria.passes,
        "requests": len(scope.latencies),
        "compared_with_expected": scope.count_cases(tally.mismatches.compared),
        "compared_with_rerun": scope.count_cases(tally.rerun_diffs.compared),
    }


def _compute_metrics(names: Iterable[str], tally: Tally, scope: Scope) -> dict[str, float | None]:
    return {name: _to_json_number(_compute_metric(name, tally, scope)) for name in names}


def _compute_metric(metric: str, tally: Tally, scope: Scope) -> MetricValue:
    if metric == ERROR_RATE:
        request_count = len(scope.latencies)
        return Fraction(scope.error_counts.total(), request_count) if request_count else None
    if findings := tally.case_findings.get(metric):
        return scope.count_cases(findings.flags) if scope.count_cases(findings.compared) else None
    return scope.latencies.compute_metric(metric)


def _to_json_number(value: MetricValue) -> float | None:
    return float(value) if isinstance(value, Fraction) else value


def _judge_criterion(
    criterion: Criterion, cases: CaseTable, tally: Tally, interruption: NotMeasuredDetail | None
) -> CriterionVerdict:
    scope, metric = tally.get_scope(criterion.request), criterion.metric
    value, findings = _compute_metric(metric, tally, scope), tally.case_findings.get(metric)
    all_round_count = scope.count_cases(findings.all_round_flags) if findings else None
    # Without data for the metric, a count of 0 is no evidence either.
    observations = [value, *([all_round_count] if all_round_count else [])]
    # A Fraction and a Decimal compare exactly, so rounding cannot change a verdict.
    is_violated = any(
        item is not None and not OPERATORS[criterion.op](item, criterion.threshold) for item in observations
    )
    status = "status 200" if cases.expects_only_default_status else "its expected status"
    not_measured = interruption
    if not_measured is None and not is_violated:
        if value is None:
            not_measured = {"reason": _NO_DATA_REASONS[metric].format(status=status), "blame": Blame.SUBJECT}
        elif metric.endswith("_ms") and scope.error_counts.total() == len(scope.latencies):
            # A service that is down refuses connections quickly, which must not pass a latency criterion.
            not_measured = {"reason": f"no request got {status}", "blame": Blame.SUBJECT}
    verdict: CriterionVerdict = {
        "metric": metric,
        "op": criterion.op,
        "threshold": criterion.threshold,
        "source": criterion.source,
        "observed": _to_json_number(value),
        "pass": not (not_measured or is_violated),
        "outcome": Outcome.NOT_MEASURED if not_measured else Outcome.FAIL if is_violated else Outcome.PASS,
        "not_measured": not_measured,
    }
    if not cases.is_version_1:
        verdict["request"], verdict["observed_in_all_rounds"] = criterion.request, all_round_count
    return verdict
