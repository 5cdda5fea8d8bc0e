"""Options that several `assay bench` commands share."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from assay.bench.tasks.task import Category
from assay.core.errors import InputError
from assay.report.terminal import print_note
from assay.runs.store import REPORT_FILE, RESULTS_DIRECTORY, Run

Bank = Annotated[
    Path | None, typer.Option("--bank", metavar="DIR", help="The task bank. Default: the bundled one.")
]
Metrics = Annotated[
    Path | None,
    typer.Option(
        "--metrics", metavar="DIR|prism", help="Rule files or a preset to use in place of the default rules."
    ),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write cached measurements.")]
EngineName = Annotated[
    str | None, typer.Option("--engine", metavar="NAME", help="embedded (the default), oscript or 1c.")
]
FallbackEngine = Annotated[
    str | None,
    typer.Option("--fallback-engine", metavar="NAME", help="A real engine, for unsupported features."),
]
ClusterAddress = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to do the scoring.")
]
CategoryOption = Annotated[
    Category | None, typer.Option("--category", case_sensitive=False, help="Only this category.")
]


def find_latest_run() -> Path:
    """Return the latest finished `assay bench` run in results/, and print its path to stderr."""
    reports = [*RESULTS_DIRECTORY.glob(f"*/{REPORT_FILE}"), *RESULTS_DIRECTORY.glob(f"*/*/{REPORT_FILE}")]
    for report in sorted(reports, key=lambda path: path.stat().st_mtime, reverse=True):
        with suppress(InputError):
            run = Run.open(report, "bench")
            if run.manifest.complete:
                print_note(f"Using the latest run, {run.path}")
                return run.path
    raise InputError(f"no run was specified, and there is no finished run in {RESULTS_DIRECTORY}/")
