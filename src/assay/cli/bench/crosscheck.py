"""`assay bench crosscheck`."""

from pathlib import Path
from typing import Annotated

import typer

from assay.bench.commands.crosscheck import CrosscheckResult, crosscheck
from assay.cli.bench.options import Bank, ClusterAddress, NoCache
from assay.cli.options import Jobs, Json, SandboxName, Tasks, create_names_option
from assay.core.errors import ExitCode
from assay.report.terminal import print_json, print_table, print_text, show_progress
from assay.report.text import format_count, format_one_line


def _print_result(result: CrosscheckResult) -> None:
    for difference in result.differences:
        print_text(f"{format_one_line(difference.record)}: {difference.what} differs")
        for engine, value, outcome in zip(
            result.engines, difference.values, difference.outcomes, strict=True
        ):
            print_text(
                f"  {engine}: {'not measured' if value is None else value} ({format_one_line(outcome, 200)})"
            )
    for record, reason in result.not_measured.items():
        print_text(f"{format_one_line(record)}: not compared, {format_one_line(reason, 300)}")
    rows = [
        (field, agreed, total, f"{agreed / total:.1%}") for field, (agreed, total) in result.agreement.items()
    ]
    print_table(("", "Same", "Compared", "Agreement"), rows, numeric=range(1, 4))
    totals = (
        f"{format_count(result.records, 'answer')}, {format_count(len(result.differences), 'difference')}"
    )
    print_text(f"\n{' and '.join(result.engines)}: {totals}, {len(result.not_measured)} not compared.")


def crosscheck_command(
    run: Annotated[
        Path | None, typer.Argument(metavar="RUN", help="Default: the bank's own solutions and samples.")
    ] = None,
    engine: Annotated[str, typer.Option("--engine", metavar="NAME", help="oscript or 1c.")] = "oscript",
    against: Annotated[
        str, typer.Option("--against", metavar="NAME", help="The engine to compare with.")
    ] = "embedded",
    sample: Annotated[
        int | None,
        typer.Option("--sample", min=1, metavar="N", help="Only this many answers, drawn at random."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="The random seed for --sample.")] = 0,
    axes: Annotated[
        list[str] | None, create_names_option("--axes", help="Only these axes. O is the slowest.")
    ] = None,
    bank: Bank = None,
    tasks: Tasks = None,
    sandbox: SandboxName = None,
    jobs: Jobs = None,
    cluster: ClusterAddress = None,
    no_cache: NoCache = False,
    as_json: Json = False,
) -> None:
    """Run the same answers on two engines, and list where they differ. Exits 1 if they do.

    Example: assay bench crosscheck results/monday --engine oscript --sample 50
    """
    with show_progress("Crosschecking") as update:
        result = crosscheck(
            engine,
            run,
            against=against,
            sample=sample,
            seed=seed,
            axes=axes,
            bank=bank,
            tasks=tasks,
            sandbox=sandbox,
            jobs=jobs,
            cluster=cluster,
            cache=not no_cache,
            on_progress=update,
        )
    if as_json:
        print_json(result)
    else:
        _print_result(result)
    if result.differences:
        raise typer.Exit(ExitCode.FAILED)
    raise typer.Exit(ExitCode.NOT_MEASURED if result.not_measured else ExitCode.PASSED)
