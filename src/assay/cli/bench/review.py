"""`assay bench review` and `agreement`."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated
lazy import webbrowser

import typer

from assay.bench.expert_review import api, spreadsheet, tables
from assay.bench.expert_review.agreement import agreement
from assay.bench.expert_review.review_file import ReviewEditor
from assay.cli.bench.options import Metrics, find_latest_run
from assay.cli.bench.output import FormatOption, OutFile, emit_result, resolve_format
from assay.cli.options import Json, NoBrowser, Port
from assay.report.terminal import print_note, print_text
from assay.report.text import format_count
lazy from assay.bench.expert_review.server import ReviewServer


def _serve_review(editor: ReviewEditor, port: int, open_browser: bool) -> None:
    with ReviewServer(editor, port) as server, suppress(KeyboardInterrupt):
        print_text(server.page_url)
        sys.stdout.flush()
        print_note(f"Scores are saved to {editor.path}. Press Ctrl-C to stop; rerun the command to resume.")
        if open_browser:
            # A text-mode browser blocks until it exits, so it must not run on the server's thread.
            threading.Thread(target=webbrowser.open, args=[server.page_url], daemon=True).start()
        server.serve_forever()


def review_command(
    source: Annotated[Path, typer.Argument(metavar="RUN", help="A run directory or a review file.")],
    expert: Annotated[str, typer.Option("--expert", metavar="NAME", help="The expert's name.")],
    size: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="The sample size. Default: the protocol's.")
    ] = None,
    seed: Annotated[int | None, typer.Option("--seed", metavar="N", help="The seed of the sample.")] = None,
    metrics: Metrics = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="The review file. Default: RUN/reviews/<name>.json."),
    ] = None,
    prepare: Annotated[bool, typer.Option("--prepare", help="Only create the review file.")] = False,
    export: Annotated[
        Path | None, typer.Option("--export", metavar="FILE.csv", help="Export the review as CSV.")
    ] = None,
    import_path: Annotated[
        Path | None, typer.Option("--import", metavar="FILE.csv", help="Import scores from CSV or .xlsx.")
    ] = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Score a sample of a run's answers by hand, blind to the models' names and the machine's scores.

    Example: assay bench review results/monday --expert Anna
    """
    with api.review(source, expert, size=size, seed=seed, metrics=metrics, out=out) as editor:
        if import_path:
            imported = spreadsheet.import_csv(editor, import_path)
            print_text(f"Added {format_count(imported.added, 'score')}, and replaced {imported.replaced}.")
        if export:
            spreadsheet.export_csv(editor.review, export)
            print_note(f"Wrote {export}")
        if not (prepare or export or import_path):
            _serve_review(editor, port, not no_browser)
        total = format_count(len(editor.review.items), "answer")
        print_text(f"{editor.path}: {editor.review.completed_count} of {total} scored.")


def agreement_command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="RUN|REVIEW", help="A run, and reviews besides those in RUN/reviews."),
    ] = None,
    requested_format: FormatOption = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Cohen's kappa, plain and weighted, for each axis: machine against expert, and expert against expert.

    Example: assay bench agreement results/monday boris.json
    """
    paths = paths or [find_latest_run()]
    output_format = resolve_format(requested_format, as_json, out)
    agreements = agreement(*paths)
    rows = [
        {key: value for key, value in row.items() if key not in ("scale", "matrix", "disagreements")}
        for row in agreements
    ]
    emit_result(
        output_format, out, agreements, rows, tables.build_agreement_tables(agreements), tables.LEGEND
    )
