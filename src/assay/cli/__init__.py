"""The `assay` command. Each file here parses options, calls a suite's Python API and prints."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

lazy import typer

from assay import __version__
from assay.cli.lazy import CommandGroup, Commands, LazyCommand, build_lazy_group
from assay.core.errors import ExitCode, InputError
lazy from assay.cli.accept import app as accept_app
lazy from assay.cli.bench import GROUP as bench_group
lazy from assay.cli.bsl import app as bsl_app
lazy from assay.cli.demo import demo_command
lazy from assay.cli.init import init_command
lazy from assay.cli.pipeline import app as pipeline_app
lazy from assay.cli.runs import diff_command, verify_command, view_command
lazy from assay.cli.skill import app as skill_app
lazy from assay.report.terminal import print_note

COMMANDS: Commands = {
    "demo": LazyCommand(lambda: demo_command, "Score bundled sample answers and print a leaderboard."),
    "init": LazyCommand(lambda: init_command, "Write a working example of a suite."),
    "bench": LazyCommand(lambda: bench_group, "Benchmark 1C (BSL) code written by language models."),
    "bsl": LazyCommand(lambda: bsl_app, "Run and check BSL code on the embedded engine."),
    "accept": LazyCommand(lambda: accept_app, "Accept an HTTP service against agreed criteria."),
    "skill": LazyCommand(lambda: skill_app, "Evaluate an agent skill in isolation."),
    "pipeline": LazyCommand(lambda: pipeline_app, "Test a code question-answering pipeline."),
    "verify": LazyCommand(lambda: verify_command, "Recompute a run's report from its evidence."),
    "diff": LazyCommand(lambda: diff_command, "List the records that changed between two runs, and why."),
    "view": LazyCommand(lambda: view_command, "Open a run's report.html."),
}
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def _print_version(requested: bool) -> None:
    if requested:
        print(f"assay {__version__}")
        raise typer.Exit


def _define_root_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Assay tells you whether something works, and keeps the proof.

    Exit codes: 0 passed; 1 failed; 2 bad input or usage; 3 something could not be measured;
    130 interrupted.

    Example: assay demo
    """


def build_command_group() -> Any:
    return build_lazy_group(CommandGroup(COMMANDS), _define_root_options, completion=True)


def _exit_with_error(message: str, code: ExitCode) -> NoReturn:

    print_note(f"error: {message}")
    sys.exit(code)


def _reduce_garbage_collection() -> None:
    """Modules, syntax trees and reports live until exit, so frequent collections free nothing."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        _reduce_garbage_collection()
        # A cancelled CI job ends a run as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_command_group().main(arguments, prog_name="assay")
    except InputError as error:
        _exit_with_error(str(error), ExitCode.BAD_INPUT)
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        _exit_with_error(f"{prefix}{error.strerror or error}", ExitCode.NOT_MEASURED)
    except MemoryError:
        _exit_with_error("there is not enough memory for this input", ExitCode.NOT_MEASURED)
    except Exception as error:
        if os.environ.get("ASSAY_DEBUG"):
            raise
        _exit_with_error(
            f"a fault in Assay: {error!r}. Set ASSAY_DEBUG=1 to see where.", ExitCode.NOT_MEASURED
        )
