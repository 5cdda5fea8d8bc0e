"""Renders report.html, summary.md, junit.xml and findings.csv."""

from collections.abc import Iterator
from dataclasses import dataclass

from assay.accept.render import plot
from assay.accept.render.formatting import (
    FINDINGS_FILE,
    CriterionRow,
    FindingsTable,
    build_criterion_rows,
    build_findings_tables,
    format_conditions,
    format_headline,
    format_metric,
    list_run_facts,
)
from assay.accept.render.requests import (
    build_slow_tables,
    format_sent_requests,
    is_failed_latency_limit,
    iter_slow_samples,
)
from assay.accept.schema.criteria import ERROR_RATE, MISMATCHES, RERUN_DIFFS, parse_percentile
from assay.accept.schema.report import AcceptReport, get_all_rounds
from assay.core.outcome import Outcome
from assay.report import markdown
from assay.report.junit import JUnitCase, render_junit
from assay.report.page import render_page
from assay.report.spreadsheet import render_csv_bytes
from assay.runs.store import JUNIT_FILE, PAGE_FILE, SUMMARY_FILE, Run

_MAX_SUMMARY_ROWS = 20


@dataclass(frozen=True, slots=True)
class _ThresholdMarker:
    """The point that a percentile criterion marks in the plot of sorted latencies."""

    ms: float
    quantile: float
    label: str
    outcome: Outcome


def render_outputs(run: Run, report: AcceptReport) -> dict[str, str | bytes]:
    rows = build_criterion_rows(report)
    tables = [*build_slow_tables(run, report, rows), *build_findings_tables(report)]
    title = f"Acceptance report: {run.manifest.name}"
    return {
        PAGE_FILE: _render_html(title, run, report, rows, tables),
        SUMMARY_FILE: "\n\n".join(_iter_summary_blocks(title, run, report, rows, tables)) + "\n",
        JUNIT_FILE: render_junit(run.manifest.name, (_build_junit_case(report, row, tables) for row in rows)),
        FINDINGS_FILE: render_csv_bytes(("id", "metric", "round", "ms"), _iter_csv_rows(run, report)),
    }


def _iter_csv_rows(run: Run, report: AcceptReport) -> Iterator[tuple[object, ...]]:
    """Yield each case with a problem, and then each request that was too slow for a failed criterion."""
    all_rounds = get_all_rounds(report)
    ids_by_metric = {
        ERROR_RATE: report["error_cases"],
        MISMATCHES: all_rounds["mismatched_cases"],
        RERUN_DIFFS: all_rounds["rerun_diff_cases"],
    }
    for metric, case_ids in ids_by_metric.items():
        yield from ((case_id, metric, None, None) for case_id in case_ids)
    for verdict in filter(is_failed_latency_limit, report["criteria"]):
        for sample in iter_slow_samples(run, verdict):
            yield sample["id"], verdict["metric"], sample["round"], sample["ms"]


def _render_html(
    title: str, run: Run, report: AcceptReport, rows: list[CriterionRow], tables: list[FindingsTable]
) -> str:
    markers = [
        _ThresholdMarker(float(verdict["threshold"]), float(percent) / 100, row.title, row.outcome)
        for verdict, row in zip(report["criteria"], rows, strict=True)
        if (percent := 100 if row.metric == "max_ms" else parse_percentile(row.metric)) and not row.request
    ]
    plotted_times = [*report["latency_outline"]["sorted"], *(marker.ms for marker in markers)]
    case_ids = {finding.case_id for table in tables for finding in table.findings}
    case_ids.update(request["id"] for request in report["slowest"])
    return render_page(
        "assay.accept",
        "accept.html",
        title=title,
        facts=list_run_facts(run.manifest),
        sent_requests=format_sent_requests(run, case_ids),
        report=report,
        headline=format_headline(report),
        conditions=format_conditions(report),
        criteria=rows,
        tables=tables,
        markers=markers,
        scale=plot.LogScale.from_times(plotted_times),
        plot=plot,
        format_metric=format_metric,
    )


def _iter_summary_blocks(
    title: str, run: Run, report: AcceptReport, rows: list[CriterionRow], tables: list[FindingsTable]
) -> Iterator[str]:
    yield f"# {markdown.escape_text(title)}"
    headline, conditions = map(markdown.escape_text, (format_headline(report), format_conditions(report)))
    yield f"**{headline}** {conditions}"
    yield "\n".join(
        f"- {label}: {markdown.escape_text(value)}" for label, value in list_run_facts(run.manifest)
    )
    yield markdown.render_table(
        ("The customer said", "Metric", "Agreed", "Observed", "Verdict"),
        [(row.source, row.name, row.limit, row.observed_with_basis, row.verdict) for row in rows],
    )
    for warning in report["warnings"]:
        yield f"> {markdown.escape_text(warning)}"
    for table in tables:
        yield f"## {markdown.escape_text(table.heading)}"
        yield markdown.render_table(table.header, table.list_rows(_MAX_SUMMARY_ROWS))
        if notice := table.describe_truncation(_MAX_SUMMARY_ROWS):
            yield notice


def _build_junit_case(report: AcceptReport, row: CriterionRow, tables: list[FindingsTable]) -> JUnitCase:
    if row.outcome is Outcome.PASS:
        return JUnitCase("accept", row.title, row.outcome)
    lines = [f"The customer said: {row.source}"]
    if not report["complete"]:
        lines.append(format_headline(report))
    for table in tables:
        if table.covers_criterion(row):
            table_rows = table.list_rows(request=row.request)
            lines += map(" | ".join, [table.header, *table_rows[:_MAX_SUMMARY_ROWS]])
            if len(table_rows) > _MAX_SUMMARY_ROWS:
                lines.append(f"Only the first {_MAX_SUMMARY_ROWS} rows are shown. {FINDINGS_FILE} lists all.")
    return JUnitCase(
        "accept", row.title, row.outcome, f"observed {row.observed_with_basis}", "\n".join(lines)
    )
