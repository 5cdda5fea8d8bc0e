"""Options that mean the same in every command."""

from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any

import typer

PRACTICE_PORT = 8095
_NAMES = "NAME..."


def _split_commas(values: list[str] | None) -> list[str] | None:
    if not values:
        return None
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    if not names:
        raise typer.BadParameter("expected at least one name")
    return names


def create_names_option(*flags: str, help: str) -> Any:
    """A `list[str] | None` option that takes `--x a b`, `--x a,b` and `--x a --x b` alike."""
    return typer.Option(*flags, help=help, metavar=_NAMES, callback=_split_commas)


def expand_name_lists(command: Any, arguments: list[str]) -> list[str]:
    """Rewrite `--x a b` as `--x a --x b`, which is all that the parser understands."""
    if arguments and (inner := getattr(command, "commands", {}).get(arguments[0])):
        return [arguments[0], *expand_name_lists(inner, arguments[1:])]
    flags = {flag for option in command.params if option.metavar == _NAMES for flag in option.opts}
    spread: list[str] = []
    flag = None
    for index, argument in enumerate(arguments):
        if argument == "--":
            return spread + arguments[index:]
        if argument.startswith("-"):
            flag = argument if argument in flags else None
        elif flag and spread[-1] != flag:
            spread.append(flag)
        spread.append(argument)
    return spread


def parse_amount(text: str) -> Decimal:
    try:
        if 0 <= (number := Decimal(text.removeprefix("$"))) < 10**9:
            return number
    except InvalidOperation:
        pass
    raise typer.BadParameter("expected a number from 0, such as 0.5")


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The run directory. Default: results/<run name>/<timestamp>."),
]
Resume = Annotated[Path | None, typer.Option("--resume", metavar="RUN", help="Continue this run.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, metavar="N", help="How many to run at once. Default: one per core."),
]
Models = Annotated[list[str] | None, create_names_option("--models", "--model", help="Only these models.")]
Tasks = Annotated[list[str] | None, create_names_option("--tasks", "--task", help="Only these tasks.")]
RunDirectory = Annotated[Path, typer.Argument(metavar="RUN", help="A run directory.")]
Repeats = Annotated[
    int | None,
    typer.Option(
        "--runs", "--repeat", min=1, max=1000, metavar="N", help="Attempts at each one. Default: 1."
    ),
]
SandboxName = Annotated[
    str | None,
    typer.Option(
        "--sandbox", metavar="NAME", help="The sandbox that isolates programs. Default: the first that works."
    ),
]
Port = Annotated[
    int, typer.Option("--port", min=0, max=65535, metavar="N", help="On loopback. 0 takes any free one.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]

BaseUrl = Annotated[
    str | None,
    typer.Option("--base-url", metavar="URL", help="An OpenAI-compatible server; its key is OPENAI_API_KEY."),
]
CatalogueFile = Annotated[
    Path | None, typer.Option("--catalogue", metavar="FILE", help="Your own models. Default: models.yaml.")
]
MaxCost = Annotated[
    Decimal | None,
    typer.Option(
        "--max-cost", parser=parse_amount, metavar="USD", help="The maximum total cost of the models."
    ),
]
