"""`assay init`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from assay.cli.options import PRACTICE_PORT, Json
from assay.core.examples import read_example_files, write_files
from assay.core.system import format_command_line
from assay.report.terminal import print_json, print_text
from assay.report.text import format_count
lazy from assay.bench.tasks.templates import build_example_bank


class SuiteName(StrEnum):
    BENCH = "bench"
    ACCEPT = "accept"
    SKILL = "skill"
    PIPELINE = "pipeline"


def _load_example_files(suite: SuiteName) -> dict[str, bytes]:
    if suite is SuiteName.BENCH:
        return build_example_bank()
    return read_example_files(suite)


def _list_first_commands(suite: SuiteName, directory: Path) -> list[list[str | Path]]:
    match suite:
        case SuiteName.BENCH:
            bank: list[str | Path] = ["--bank", directory / "tasks"]
            return [
                ["bench", "check", *bank],
                ["bench", "score", *bank, "--experiment", directory / "experiment.json"],
            ]
        case SuiteName.ACCEPT:
            tables: list[str | Path] = [
                "--criteria",
                directory / "criteria.json",
                "--cases",
                directory / "cases.csv",
            ]
            return [
                ["accept", "practice"],
                ["accept", *tables, "--base-url", f"http://127.0.0.1:{PRACTICE_PORT}"],
            ]
        case SuiteName.SKILL:
            agent = format_command_line("python", directory / "scripted_agent.py", directory / "script.toml")
            return [["skill", "run", directory / "suite.yaml", "--agent-command", agent]]
        case SuiteName.PIPELINE:
            return [["pipeline", "run", "--cases-dir", directory / "cases"]]


def init_command(
    suite: Annotated[
        SuiteName,
        typer.Argument(metavar="SUITE", case_sensitive=False, help="bench, accept, skill or pipeline."),
    ],
    directory: Annotated[Path | None, typer.Argument(metavar="DIR", help="Default: examples/SUITE.")] = None,
    as_json: Json = False,
) -> None:
    """Write a working example of a suite, and print the commands that run it. Overwrites nothing.

    Example: assay init pipeline
    """
    directory = directory or Path("examples", suite)
    written = write_files(directory, _load_example_files(suite))
    # A path that begins with a hyphen would be taken for an option.
    display_path = directory.absolute() if str(directory).startswith("-") else directory
    steps = [format_command_line("assay", *step) for step in _list_first_commands(suite, display_path)]
    if as_json:
        print_json({"folder": directory, "files": written, "commands": steps})
        return
    hint = ", each in a terminal of its own" if suite is SuiteName.ACCEPT else ""
    file_count = format_count(len(written), "file")
    print_text(f"The example is in {directory.absolute()} ({file_count}). To try it, run{hint}:")
    print_text("\n".join(f"  {step}" for step in steps))
