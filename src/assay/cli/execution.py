"""What every command that produces a run does around its suite's Python API."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

import typer

from assay.core.errors import ExitCode
from assay.core.system import format_command_line
from assay.report.terminal import OnProgress, print_json, print_note, print_run_path, show_progress
lazy from assay.runs import Interrupted, RunResult


def run_and_exit[Result: RunResult[Any]](
    label: str,
    start_run: Callable[[OnProgress], Result],
    print_result: Callable[[Result], None],
    *,
    as_json: bool,
) -> NoReturn:
    """Call `start_run` under a progress bar, print the result, and exit with its code."""
    is_interrupted = False
    try:
        with show_progress(label) as on_progress:
            result = start_run(on_progress)
    except Interrupted as interruption:
        result, is_interrupted = cast(Result, interruption.result), True
    if as_json:
        print_json(result.report)
    elif result.complete or not is_interrupted:
        print_result(result)
    if is_interrupted and not result.complete:
        print_note(f"Interrupted, so the run is incomplete. {_describe_next_step(result)}")
    print_run_path(result.path)
    raise typer.Exit(ExitCode.INTERRUPTED if is_interrupted else result.exit_code)


def _describe_next_step(result: RunResult[Any]) -> str:
    if reason := result.suite.no_resume_reason:
        return f"Start a new run: this one cannot be resumed, because {reason}."
    return f"To continue it, repeat the command with {format_command_line('--resume', result.path)}"
