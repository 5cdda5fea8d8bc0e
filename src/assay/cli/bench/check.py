"""`assay bench check` and `doctor`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from assay.bench.commands.check import CheckResult, check
from assay.bench.commands.doctor import diagnose_installation
from assay.bench.validation.findings import Level
from assay.bench.validation.mutation.strength import Strength
from assay.cli.bench.options import Bank, CategoryOption, Metrics
from assay.cli.options import Jobs, Json, Tasks
from assay.core.errors import ExitCode
from assay.report.terminal import print_json, print_table, print_text, show_progress
from assay.report.text import format_count


def _print_survivors(strength: Strength) -> None:
    for survivor in strength.survivors:
        operator = f"query, {survivor.operator}" if survivor.in_query else survivor.operator
        print_text(f"Survived in {strength.task_id}, line {survivor.line} ({operator}):")
        print_text(f"{survivor.diff}\n")


def _summarize_strengths(label: str, strengths: Sequence[Strength]) -> tuple[object, ...]:
    mutant_count = sum(strength.mutant_count for strength in strengths)
    killed_count = sum(strength.killed for strength in strengths)
    kill_rate = f"{killed_count / mutant_count:.1%}" if mutant_count else "n/a"
    return label, mutant_count, killed_count, kill_rate, sum(strength.discarded for strength in strengths)


def _print_result(result: CheckResult) -> None:
    if result.strengths:
        for strength in result.strengths:
            _print_survivors(strength)
        rows = [_summarize_strengths(strength.task_id, [strength]) for strength in result.strengths]
        rows.append(_summarize_strengths("All", result.strengths))
        print_table(("Task", "Mutants", "Killed", "Share", "Discarded"), rows, numeric=range(1, 5))
        print_text()
    for finding in sorted(result.findings, key=lambda finding: finding.level is Level.ERROR):
        print_text(f"{finding.level}: {finding.subject}: {finding.text}")
    error_count = sum(finding.level is Level.ERROR for finding in result.findings)
    tasks, errors = format_count(len(result.tasks), "task"), format_count(error_count, "error")
    advice = format_count(len(result.findings) - error_count, "piece")
    print_text(f"{'Passed' if result.passed else 'Failed'}: {tasks}, {errors}, {advice} of advice.")


def check_command(
    bank: Bank = None,
    tasks: Tasks = None,
    category: CategoryOption = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also count the mutants of each solution that the tests kill.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Treat advice as errors, as for the bundled bank.")
    ] = False,
    metrics: Metrics = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Validate the rules and the tasks. Exits 1 on any error, naming the file and the cause.

    Example: assay bench check --bank my-tasks --mutate
    """
    with show_progress("Checking") as update:
        result = check(
            bank,
            tasks=tasks,
            category=category,
            metrics=metrics,
            mutate=mutate,
            strict=strict,
            jobs=jobs,
            on_progress=update,
        )
    if as_json:
        print_json({"passed": result.passed, **asdict(result)})
    else:
        _print_result(result)
    raise typer.Exit(ExitCode.PASSED if result.passed else ExitCode.FAILED)


def doctor_command(as_json: Json = False) -> None:
    """Report installed and missing components. Exits 1 if one that scoring needs is broken.

    Example: assay bench doctor
    """
    findings = diagnose_installation()
    if as_json:
        print_json(findings)
    else:
        states = {Level.OK: "ok", Level.ADVICE: "optional", Level.ERROR: "BROKEN"}
        print_table(
            ("Part", "State", "Detail"),
            [(finding.subject, states[finding.level], finding.text) for finding in findings],
        )
    raise typer.Exit(
        ExitCode.FAILED if any(finding.level is Level.ERROR for finding in findings) else ExitCode.PASSED
    )
