"""`assay bench artifacts` and `try`, which show one answer in full."""

from pathlib import Path
from typing import Annotated

import typer

from assay.bench.commands import inspection
from assay.bench.scoring.verdict import FunnelStage, has_gap
from assay.cli.bench.options import Bank, EngineName, Metrics
from assay.cli.options import Json, RunDirectory, SandboxName
from assay.core.errors import ExitCode
from assay.core.files import read_text
from assay.report.terminal import print_json, print_text


def artifacts_command(
    run: RunDirectory,
    task: Annotated[str, typer.Argument(metavar="TASK", help="A task's id.")],
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model's name or id.")],
    run_index: Annotated[
        int | None, typer.Option("--run-index", metavar="N", help="Only this repeat.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show an answer's code, diagnostics, each test's expected and actual value, and its cost at each size.

    Example: assay bench artifacts results/monday A7 "My model"
    """
    entries = inspection.artifacts(run, task, model, run_index)
    if as_json:
        print_json(entries)
    else:
        print_text("\n\n".join("\n".join(inspection.format_artifacts(entry)) for entry in entries))


def try_command(
    task: Annotated[str, typer.Argument(metavar="TASK", help="A task's id, or the path of its directory.")],
    file: Annotated[Path, typer.Argument(metavar="FILE.bsl", help="The solution.")],
    bank: Bank = None,
    metrics: Metrics = None,
    engine: EngineName = None,
    sandbox: SandboxName = None,
    as_json: Json = False,
) -> None:
    """Score one solution to one task. Exits 1 unless it passes every hidden test.

    Example: assay bench try MY1 solution.bsl --bank my-tasks
    """
    entry = inspection.try_solution(
        task, read_text(file), bank=bank, metrics=metrics, engine=engine, sandbox=sandbox
    )
    if as_json:
        print_json(entry)
    else:
        print_text("\n".join(inspection.format_artifacts(entry, with_code=False)))
    if entry.verdict["outcome"]["stage"] not in (FunnelStage.SOLVED, FunnelStage.NOT_MEASURED):
        raise typer.Exit(ExitCode.FAILED)
    raise typer.Exit(ExitCode.NOT_MEASURED if has_gap(entry.verdict) else ExitCode.PASSED)
