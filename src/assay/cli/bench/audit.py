"""`assay bench audit` and `snapshot`."""

from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import typer

from assay.bench.analysis.audit import api
from assay.bench.analysis.audit.outliers import Outlier
from assay.cli.bench.options import Metrics
from assay.cli.options import Json
from assay.cli.runs import print_diff
from assay.report.terminal import print_json, print_table, print_text, show_spinner
from assay.report.text import format_count, format_one_line

ScoresPath = Annotated[
    Path, typer.Argument(metavar="RUN", help="A run directory, a snapshot, or PRISM's *_auto_l1.json.")
]


def _print_outliers(outliers: list[Outlier]) -> None:
    print_text("Outlier tasks. They do not fail the audit, but check each one for defects.")
    rows = [
        (
            outlier.task_id,
            f"{outlier.zeros} of {outlier.answers}",
            f"{outlier.usual_share:.0%}",
            f"{outlier.commonest_error} ({outlier.commonest_count})",
        )
        for outlier in outliers
    ]
    print_table(("Task", "With M = 0", "Median task", "Most common error"), rows, numeric=(1, 2))
    print_text()


def _print_audit(result: api.Audit) -> None:
    if result.drift is not None:
        print_diff(result.drift)
        print_text()
    if result.outliers:
        _print_outliers(result.outliers)
    total = format_count(result.records, "record")
    for line in (*result.unranked, *result.withheld):
        print_text(format_one_line(line))
    if result.passed:
        print_text(f"Passed: no contradiction in {total}.")
        return
    if not result.contradictions:
        unranked = format_count(len(result.unranked), "model")
        print_text(f"Not passed: no contradiction in {total}, but {unranked} cannot be ranked.")
        return
    contradictions = sorted(result.contradictions, key=attrgetter("check"))
    lines = (format_one_line(f"{item.check}: {item.record}: {item.message}") for item in contradictions)
    print_text("\n".join(lines))
    counts = Counter(contradiction.check for contradiction in contradictions)
    breakdown = ", ".join(f"{count} {check}" for check, count in counts.items())
    print_text(f"\nFailed: {format_count(len(contradictions), 'contradiction')} in {total} ({breakdown}).")


def audit_command(
    scores: ScoresPath,
    against: Annotated[
        Path | None,
        typer.Option("--against", metavar="SNAPSHOT", help="Also list the changes since this baseline."),
    ] = None,
    metrics: Metrics = None,
    as_json: Json = False,
) -> None:
    """Check that scores do not contradict themselves, and list outlier tasks.

    Exits 1 on a contradiction, and 3 if a model has too little coverage to be ranked. Outliers, and drift
    that has a cause, do not fail it.

    Example: assay bench audit results/tuesday --against baseline.json
    """
    with show_spinner("Auditing"):
        result = api.audit(scores, against=against, metrics=metrics)
    if as_json:
        print_json(result)
    else:
        _print_audit(result)
    raise typer.Exit(result.exit_code)


def snapshot_command(
    scores: ScoresPath,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Default: results/snapshots/<run name>_<timestamp>.json."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Save scores as a baseline for `audit --against` and `assay diff`, and print the file's path.

    Example: assay bench snapshot results/monday --out baseline.json
    """
    path = api.snapshot(scores, out)
    if as_json:
        print_json({"path": path})
    else:
        print_text(str(path))
