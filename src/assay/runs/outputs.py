"""The default summary, JUnit file and page of a run, for a suite that renders none of its own."""

from collections.abc import Sequence

from assay.report.junit import JUnitCase, render_junit
from assay.report.markdown import escape_text, render_table
from assay.report.page import render_page
from assay.runs.diff import Record
from assay.runs.store import JUNIT_FILE, PAGE_FILE, SUMMARY_FILE, Run

_INCOMPLETE_NOTICE = "This run was interrupted, and is incomplete."


def render_records(run: Run, records: Sequence[Record]) -> dict[str, str]:
    manifest = run.manifest
    title = f"{manifest.suite}: {manifest.name}"
    notice = "" if manifest.complete else _INCOMPLETE_NOTICE
    rows = [(record.id, record.outcome, record.summary) for record in records]
    sections = [f"# {escape_text(title)}", notice, render_table(("Record", "Outcome", "Verdict"), rows)]
    cases = [JUnitCase(manifest.suite, record.id, record.outcome, record.summary) for record in records]
    return {
        SUMMARY_FILE: "\n\n".join(filter(None, sections)) + "\n",
        JUNIT_FILE: render_junit(manifest.name, cases),
        PAGE_FILE: render_page("assay.report", "records.html", title=title, notice=notice, records=records),
    }
