"""Warnings about criteria that are probably mistaken, and about findings that no criterion covers."""

from collections.abc import Iterator
from fractions import Fraction

from assay.accept.judge.latency import compute_min_sample_count
from assay.accept.judge.tally import Tally
from assay.accept.schema.cases import EXPECTED_PREFIX, CaseTable
from assay.accept.schema.criteria import ERROR_RATE, Criteria, parse_percentile
from assay.accept.schema.expectations import STATUS_FIELD
from assay.report.text import format_count

# A field is volatile if it differs in this fraction of the reruns, of which there must be enough.
_MIN_VOLATILE_RATIO = Fraction(9, 10)
_MIN_RERUN_COUNT = 3
_MAX_LISTED_FIELDS = 10
# These statuses usually indicate a mistake in the inputs. They still count as errors of the service.
_HINT_BY_STATUSES = frozendict(
    {
        (301, 302, 303, 307, 308): "got a redirect, which is never followed. Check the base URL.",
        (
            400,
            404,
            422,
        ): "got status 400, 404 or 422. Cells and column names are sent as written: check them.",
        (401, 403): "got status 401 or 403. Check the credentials.",
        ("tls_error",): "failed in TLS. Check --ca-bundle and --client-cert.",
    }
)


def find_volatile_fields(tally: Tally) -> list[str]:
    """Return the paths of the fields that differ in nearly every rerun, such as ids and timestamps."""
    rerun_count = tally.rerun_diffs.compared.count(1)
    if rerun_count < _MIN_RERUN_COUNT:
        return []
    min_count, counts = _MIN_VOLATILE_RATIO * rerun_count, tally.rerun_comparer.diff_counts_by_path
    return sorted(path for path, count in counts.items() if path and count >= min_count)


def iter_warnings(
    criteria: Criteria, cases: CaseTable, tally: Tally, volatile_fields: list[str]
) -> Iterator[str]:
    yield from _iter_criteria_warnings(criteria, tally)
    error_counts = tally.whole_run.error_counts
    findings = {ERROR_RATE: tally.errors, **tally.case_findings}
    case_counts = {metric: findings[metric].all_round_flags.count(1) for metric in findings}
    for metric, case_count in case_counts.items():
        if case_count and not criteria.uses_metric(metric):
            yield f"No criterion uses {metric}, but {format_count(case_count, 'case')} would count toward it."
    for name, scope in tally.scopes.items():
        for metric in filter(criteria.uses_metric, findings):
            is_covered = any(
                item.metric == metric and item.request in (None, name) for item in criteria.criteria
            )
            if not is_covered and (case_count := scope.count_cases(findings[metric].all_round_flags)):
                count = format_count(case_count, "case")
                yield f"No criterion uses {metric} of {name}, but {count} would count toward it."
    success_statuses = sorted(status for status in error_counts if status.startswith("2") and status != "200")
    if success_statuses and not cases.is_version_1:
        yield (
            f"Status {', '.join(success_statuses)} was not expected, so it counts as an error. "
            "If it is correct, set expected_status in the criteria, "
            f"or add the column {EXPECTED_PREFIX}{STATUS_FIELD}."
        )
    for statuses, hint in _HINT_BY_STATUSES.items():
        if error_count := sum(error_counts[str(status)] for status in statuses):
            yield f"{format_count(error_count, 'request')} {hint}"
    if volatile_fields:
        field_list = ", ".join(volatile_fields[:_MAX_LISTED_FIELDS])
        yield (
            f"These fields changed in nearly every rerun, as ids and clocks do: {field_list}. "
            "If the customer agrees that they may change, add them to ignore_fields."
        )
    comparer = tally.rerun_comparer
    unmatched = [
        name for name in comparer.ignored_patterns if name not in comparer.ignored_fields.matched_patterns
    ]
    if unmatched and 1 in tally.rerun_diffs.compared:
        yield f"No response had these ignore_fields: {', '.join(unmatched)}."


def _iter_criteria_warnings(criteria: Criteria, tally: Tally) -> Iterator[str]:
    for metric, request in dict.fromkeys((item.metric, item.request) for item in criteria.expand_criteria()):
        percent, request_count = parse_percentile(metric), len(tally.get_scope(request).latencies)
        if percent and request_count < (min_count := compute_min_sample_count(percent)):
            yield (
                f"{metric}{f' of {request}' if request else ''} rests on too few samples: "
                f"with {request_count}, slow responses are easily missed. "
                f"Add cases or passes to reach {min_count}."
            )
    for criterion in criteria.criteria:
        if criterion.metric == ERROR_RATE and criterion.threshold == 1 and criterion.op in ("<", "<="):
            yield "The threshold of error_rate is 1, which means 100%. Write 0.01 for 1%."
        elif criterion.op == ">=" and criterion.threshold == 0:
            yield f"{criterion.metric} >= 0 holds for any service. Check its op."
