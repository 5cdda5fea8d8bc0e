"""The requests behind a report: those that were too slow, and the text that was sent."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from heapq import nlargest

from assay.accept.collect.request_builder import compile_endpoints
from assay.accept.collect.templates import escape_for_query
from assay.accept.render.formatting import CriterionRow, Finding, FindingsTable, format_metric
from assay.accept.schema.cases import JUDGING_VERSION
from assay.accept.schema.criteria import OPERATORS
from assay.accept.schema.report import MAX_DETAILS, AcceptReport, CriterionVerdict
from assay.accept.schema.samples import Sample
from assay.accept.schema.stored_inputs import read_stored_cases, read_stored_criteria
from assay.core.outcome import Outcome
from assay.core.secrets import REDACTED
from assay.runs import Run

_MAX_REQUEST_LENGTH = 4000


def is_failed_latency_limit(verdict: CriterionVerdict) -> bool:
    return verdict["metric"].endswith("_ms") and verdict["outcome"] == Outcome.FAIL and "<" in verdict["op"]


def iter_slow_samples(run: Run, verdict: CriterionVerdict) -> Iterator[Sample]:
    """Yield each sample that `verdict` covers and whose own latency breaks its threshold."""
    is_within_limit, request = OPERATORS[verdict["op"]], verdict.get("request")
    for sample in run.iter_samples():
        if not is_within_limit(sample["ms"], verdict["threshold"]) and request in (
            None,
            sample.get("request"),
        ):
            yield sample


def build_slow_tables(run: Run, report: AcceptReport, rows: list[CriterionRow]) -> list[FindingsTable]:
    """Return a table of the slow requests for each failed latency criterion."""
    return [
        _build_slow_table(run, verdict, row)
        for verdict, row in zip(report["criteria"], rows, strict=True)
        if is_failed_latency_limit(verdict)
    ]


def _build_slow_table(run: Run, verdict: CriterionVerdict, row: CriterionRow) -> FindingsTable:
    total_count = 0

    def iter_findings() -> Iterator[tuple[Decimal, Finding]]:
        nonlocal total_count
        for sample in iter_slow_samples(run, verdict):
            total_count += 1
            time = format_metric(row.metric, sample["ms"], verdict["threshold"])
            details = (str(sample["round"]), str(sample["status"]), time)
            yield sample["ms"], Finding(sample["id"], sample.get("request", ""), details)

    findings = [finding for _, finding in nlargest(MAX_DETAILS, iter_findings())]
    header = ("Round", "Status", "Time")
    return FindingsTable(
        row.metric, f"Too slow for {row.title}", total_count, "request", header, findings, row
    )


def format_sent_requests(run: Run, case_ids: Collection[str]) -> dict[str, str]:
    """Return the request of each of `case_ids`, rebuilt from the stored inputs, so without its secrets."""
    if "build" not in run.manifest.settings:
        # The evidence is from version 1, which encoded every body as JSON, so a rebuilt request could differ.
        return {}
    criteria, document = read_stored_criteria(run)
    cases = read_stored_cases(run, criteria, JUDGING_VERSION)
    builders = compile_endpoints(document, cases, run.manifest.settings["base_url"], None)
    requests: dict[str, str] = {}
    for _, cells in cases.table:
        if len(requests) == len(case_ids):
            break
        if (case_id := cells[cases.id_column]) in case_ids:
            text = builders[cases.get_endpoint(cells).name].format_request(cells)
            text = text.replace(escape_for_query(REDACTED), REDACTED)
            if (omitted_count := len(text) - _MAX_REQUEST_LENGTH) > 0:
                text = f"{text[:_MAX_REQUEST_LENGTH]}… and {omitted_count:,} more characters"
            requests[case_id] = text
    return requests
