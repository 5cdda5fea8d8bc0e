"""`assay bench submit`."""

from pathlib import Path
from typing import Annotated

import typer

from assay.bench.submissions import packaging
from assay.bench.submissions.verification import Verification
from assay.cli.bench.options import Bank, EngineName, FallbackEngine, Metrics
from assay.cli.options import Jobs, Json, SandboxName
from assay.core.errors import InputError
from assay.report.terminal import print_json, print_note, print_text, show_progress
from assay.report.text import format_count, format_one_line
lazy from assay.bench.commands.verify_submission import verify_submission


def _print_verification(verification: Verification) -> None:
    for line in (
        *verification.problems,
        *verification.unchecked,
        *verification.unranked,
        *verification.notes,
    ):
        print_text(format_one_line(line))
    answers = format_count(verification.records, "answer")
    if verification.problems:
        print_text(f"Not verified: {format_count(len(verification.problems), 'problem')}.")
    elif verification.unchecked:
        print_text(
            f"Not fully verified: {len(verification.unchecked)} of {answers} could not be measured here."
        )
    elif verification.unranked:
        unranked = format_count(len(verification.unranked), "model")
        print_text(
            f"Not fully verified: execution gives the claimed scores, but {unranked} cannot be ranked."
        )
    else:
        print_text(
            f"Verified: the compat_hash matches, and execution gives the claimed scores for {answers}."
        )
    if verification.merged:
        print_text(f"The merged run is in {verification.merged}")


def submit_command(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="RUN|FILE", help="The run to package; with --apply, a submission."),
    ] = None,
    verify: Annotated[
        Path | None,
        typer.Option("--verify", metavar="FILE", help="Check a submission's hash, and execute its answers."),
    ] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Verify a submission and create a run from it.")
    ] = False,
    into: Annotated[
        Path | None,
        typer.Option("--into", metavar="RUN", help="With --apply: also include this run's answers."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="PATH", help="The submission file, or the new run's directory."),
    ] = None,
    bank: Bank = None,
    metrics: Metrics = None,
    engine: EngineName = None,
    fallback_engine: FallbackEngine = None,
    sandbox: SandboxName = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Package a run with its compat_hash, or verify and merge a submission. Exits 1 if verification fails.

    Example: assay bench submit results/monday --out monday.json

    Example: assay bench submit --verify theirs.json --apply --into results/monday
    """
    if (source is None) == (verify is None):
        raise InputError("specify a run to package, or a submission with --verify FILE or --apply FILE")
    if into and not apply:
        raise InputError("--into requires --apply")
    if source and not apply:
        if bank or metrics or engine or fallback_engine:
            raise InputError("--bank, --metrics and the engine options require --verify or --apply")
        result = packaging.submit(source, out)
        if as_json:
            print_json(result)
        else:
            print_note(
                f"Packaged {format_count(result.records, 'answer')}, with compat_hash {result.compat_hash}"
            )
            print_text(str(result.path))
        return
    if out and not apply:
        raise InputError("--out requires --apply, since --verify writes nothing")
    with show_progress("Executing") as on_progress:
        verification = verify_submission(
            verify or source or "",
            apply=apply,
            into=into,
            out=out,
            bank=bank,
            metrics=metrics,
            engine=engine,
            fallback_engine=fallback_engine,
            sandbox=sandbox,
            jobs=jobs,
            on_progress=on_progress,
        )
    (print_json if as_json else _print_verification)(verification)
    raise typer.Exit(verification.exit_code)
