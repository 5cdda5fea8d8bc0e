"""`assay verify`, `diff` and `view`, which work on a run of any suite."""

from pathlib import Path
from typing import Annotated
lazy import webbrowser

import typer

from assay.cli.options import Json, NoBrowser, RunDirectory
from assay.core.errors import ExitCode, InputError
from assay.report.terminal import print_json, print_table, print_text, show_spinner
from assay.report.text import format_count
from assay.runs.store import PAGE_FILE, Run, is_run_path
lazy from assay.bench import diff_scores
lazy from assay.cli.suites import find_suite
lazy from assay.runs import Diff, verify_run


def verify_command(directory: RunDirectory, as_json: Json = False) -> None:
    """Recompute a run's report from its evidence. Exits 1, naming what differs or is missing.

    Example: assay verify results/demo/20260101_120000
    """
    run = Run.open(directory)
    with show_spinner("Verifying"):
        problems = verify_run(run, find_suite(run))
    if as_json:
        print_json({"verified": not problems, "complete": run.manifest.complete, "problems": problems})
    elif problems:
        print_text(
            "\n".join([*problems, f"Not verified: {format_count(len(problems), 'problem')} in {run.path}"])
        )
    else:
        remark = "" if run.manifest.complete else " The run is incomplete."
        print_text(f"Verified: the report in {run.path} follows from its evidence.{remark}")
    raise typer.Exit(ExitCode.FAILED if problems else ExitCode.PASSED)


def print_diff(run_diff: Diff) -> None:
    rows = [
        (change.record, change.before or "absent", change.after or "absent", ", ".join(change.causes))
        for change in run_diff.changes
    ]
    if rows:
        print_table(("Record", "Before", "After", "Why"), rows)
    print_text("\n".join([*run_diff.notes, f"{format_count(len(rows), 'record')} changed."]))


def diff_command(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The earlier run.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The later run.")],
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if any record changed.")] = False,
    as_json: Json = False,
) -> None:
    """List each record that changed between two runs, and why: subject, case, rules or engine.

    Either may also be a snapshot that `assay bench snapshot` wrote.

    Example: assay diff results/monday results/tuesday
    """
    with show_spinner("Comparing"):
        if is_run_path(old) and is_run_path(new):
            before = Run.open(old)
            run_diff = find_suite(before).diff_runs(before, Run.open(new, before.manifest.suite))
        else:
            run_diff = diff_scores(old, new)
    (print_json if as_json else print_diff)(run_diff)
    raise typer.Exit(ExitCode.FAILED if check and run_diff.changes else ExitCode.PASSED)


def view_command(directory: RunDirectory, no_browser: NoBrowser = False) -> None:
    """Open a run's report.html in the browser, and print its address.

    Example: assay view results/demo/20260101_120000
    """

    page = Run.open(directory).path / PAGE_FILE
    if not page.is_file():
        raise InputError("the page is missing; a killed run has none", page)
    address = page.resolve().as_uri()
    print_text(address)
    if not no_browser:
        webbrowser.open(address)
