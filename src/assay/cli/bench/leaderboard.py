"""`assay bench leaderboard`, `funnel` and `compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from assay.bench.analysis.statistics import api
from assay.bench.analysis.statistics.boards import Selection
from assay.bench.analysis.statistics.breakdown import Facet
from assay.bench.reporting import tables
from assay.bench.scoring.report_schema import Standing
from assay.cli.bench.options import CategoryOption, find_latest_run
from assay.cli.bench.output import (
    Format,
    FormatOption,
    OutFile,
    emit_result,
    print_tables,
    resolve_format,
    write_output,
)
from assay.cli.options import Json, Models, Tasks, create_names_option
from assay.report.terminal import print_text
lazy from assay.bench.reporting.page import report_page

Runs = Annotated[
    list[Path], typer.Argument(metavar="RUN", help="Run directories, snapshots or PRISM result files.")
]
Tags = Annotated[
    list[str] | None, create_names_option("--tags", "--tag", help="Only tasks with one of these tags.")
]
Difficulties = Annotated[
    list[str] | None, create_names_option("--difficulty", help="Only tasks of these difficulties.")
]


def print_leaderboard(rows: Sequence[Standing]) -> None:
    print_tables(tables.build_leaderboard_tables(rows))
    print_text(tables.LEGEND)


def leaderboard_command(
    runs: Runs,
    by: Annotated[
        Facet | None, typer.Option("--by", help="A leaderboard for each tag or difficulty.")
    ] = None,
    category: CategoryOption = None,
    models: Models = None,
    tasks: Tasks = None,
    tags: Tags = None,
    difficulty: Difficulties = None,
    requested_format: FormatOption = None,
    out: OutFile = None,
    title: Annotated[str | None, typer.Option("--title", help="The heading of the HTML page.")] = None,
    hide_tests: Annotated[
        bool, typer.Option("--hide-tests", help="Omit the hidden tests' data from the HTML page.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print each model's rank, solved rate, pass@k, S, M, O, P, Q, coverage and cost, with intervals.

    Example: assay bench leaderboard results/monday results/tuesday --out site/index.html
    """
    output_format = resolve_format(requested_format, as_json, out)
    selection = Selection(models, tasks, tags, difficulty, category)
    if output_format is Format.HTML and by is None:
        write_output(report_page(*runs, only=selection, title=title, hide_tests=hide_tests), out)
        return
    rows: Sequence[Standing] = (
        api.slices(*runs, by=by, only=selection) if by else api.leaderboard(*runs, only=selection)
    )
    emit_result(output_format, out, rows, rows, tables.build_leaderboard_tables(rows), tables.LEGEND)


def funnel_command(
    runs: Runs,
    category: CategoryOption = None,
    models: Models = None,
    tasks: Tasks = None,
    tags: Tags = None,
    difficulty: Difficulties = None,
    requested_format: FormatOption = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Count the records at each stage from no code to solved, by error code and blame.

    Example: assay bench funnel results/monday --models "My model"
    """
    output_format = resolve_format(requested_format, as_json, out)
    rows = api.funnel(*runs, only=Selection(models, tasks, tags, difficulty, category))
    emit_result(output_format, out, rows, rows, tables.build_funnel_tables(rows))


def compare_command(
    first: Annotated[str, typer.Argument(metavar="MODEL", help="A model's name or id.")],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="The model to compare it with.")],
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="RUN", help="Default: the latest run in results/.")
    ] = None,
    category: CategoryOption = None,
    tasks: Tasks = None,
    tags: Tags = None,
    difficulty: Difficulties = None,
    requested_format: FormatOption = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Compare two models on the tasks that both answered, with a paired test.

    Example: assay bench compare "My model" "Their model" results/monday
    """
    runs = runs or [find_latest_run()]
    output_format = resolve_format(requested_format, as_json, out)
    comparisons = api.compare(first, second, *runs, only=Selection(None, tasks, tags, difficulty, category))
    rows = [
        {"category": comparison["category"], "edition": comparison["edition"], **measure}
        for comparison in comparisons
        for measure in comparison["measures"]
    ]
    emit_result(output_format, out, comparisons, rows, tables.build_comparison_tables(comparisons))
