"""Command groups that import a command's module only when that command is run."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

lazy import typer
lazy from typer.core import TyperCommand, TyperGroup

lazy from assay.cli.options import expand_name_lists

type CommandDefinition = Callable[..., object] | typer.Typer | CommandGroup


class LazyCommand(NamedTuple):
    # Returns a name that was imported lazily, and so triggers the import.
    load: Callable[[], CommandDefinition]
    # The line shown in the list of commands.
    summary: str


type Commands = Mapping[str, LazyCommand]


class CommandGroup(NamedTuple):
    commands: Commands
    help: str | None = None


_SETTINGS = {"help_option_names": ["--help", "-h"], "max_content_width": 100}


def build_lazy_group(
    definition: CommandGroup, callback: Callable[..., None], *, completion: bool = False
) -> Any:
    class LazyGroup(TyperGroup):
        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            name, command, rest = super().resolve_command(ctx, args)
            if name is None:
                return name, command, rest
            command = _load_command(definition.commands[name])
            command.name = name
            _disable_example_wrapping(command)
            return name, command, expand_name_lists(command, rest)

    app = typer.Typer(
        cls=LazyGroup,
        callback=callback,
        help=definition.help or callback.__doc__,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        context_settings=_SETTINGS,
    )
    group: Any = typer.main.get_command(app)
    for name, command in definition.commands.items():
        group.add_command(TyperCommand(name, short_help=command.summary))
    return group


def _load_command(command: LazyCommand) -> Any:
    definition = command.load()
    if isinstance(definition, CommandGroup):
        return build_lazy_group(definition, lambda: None)
    holder = typer.Typer(rich_markup_mode=None)
    if isinstance(definition, typer.Typer):
        holder.add_typer(definition, name="command")
    else:
        holder.command("command")(definition)
    return typer.main.get_group(holder).commands["command"]


def _disable_example_wrapping(command: Any) -> None:
    # A paragraph that starts with \b is not wrapped, so it can be copied.
    command.help = command.help and command.help.replace("\n\nExample: ", "\n\n\b\nExample: ")
    for inner in getattr(command, "commands", {}).values():
        _disable_example_wrapping(inner)
