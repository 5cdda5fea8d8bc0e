"""Rendering of a run's summary.md, junit.xml and report.html."""

from collections.abc import Iterator, Sequence

from assay.bench.analysis.sources.loading import ScoreSource
from assay.bench.analysis.sources.schema import as_score_report
from assay.bench.analysis.statistics.boards import SELECT_ALL, Board, select_boards
from assay.bench.analysis.statistics.breakdown import compute_funnel
from assay.bench.reporting.export import export_markdown
from assay.bench.reporting.page import render_report_page
from assay.bench.reporting.tables import LEGEND, build_funnel_tables, build_leaderboard_tables
from assay.bench.scoring.report_schema import BenchReport, format_scores
from assay.bench.scoring.verdict import get_test_outcome
from assay.report import markdown
from assay.report.junit import JUnitCase, render_junit
from assay.runs.store import JUNIT_FILE, PAGE_FILE, SUMMARY_FILE, Run

_INCOMPLETE_NOTICE = (
    "This run was interrupted and is incomplete, so its scores cover only the answers measured so far."
)


def render_run_outputs(run: Run, report: BenchReport) -> dict[str, str]:
    source = ScoreSource(run.path, as_score_report(report), run)
    boards = select_boards([source.report], SELECT_ALL)
    notice = "" if run.manifest.complete else _INCOMPLETE_NOTICE
    return {
        SUMMARY_FILE: _render_summary(report, boards, notice),
        JUNIT_FILE: render_junit(report["experiment_id"], _iter_junit_cases(report)),
        PAGE_FILE: render_report_page([source], boards, notice=notice),
    }


def _render_summary(report: BenchReport, boards: Sequence[Board], notice: str) -> str:
    funnel = [row for board in boards for row in compute_funnel(board)]
    sections = [
        f"# {markdown.escape_text(report['experiment_id'])}",
        notice,
        markdown.escape_text(f"Engine: {report['engine']}. {LEGEND}"),
        export_markdown([*build_leaderboard_tables(report["leaderboard"]), *build_funnel_tables(funnel)]),
    ]
    return "\n\n".join(filter(None, sections))


def _iter_junit_cases(report: BenchReport) -> Iterator[JUnitCase]:
    for group in report["tasks"]:
        for record in group["runs"]:
            name = group["task_id"] + (f" run {record['run_index']}" if record["run_index"] else "")
            outcome = record["outcome"]
            yield JUnitCase(
                group["model_name"],
                name,
                get_test_outcome(outcome["stage"]),
                f"{outcome['code']}: {outcome['message']}",
                format_scores(record["scores"]),
            )
