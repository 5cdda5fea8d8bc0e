"""The commands of `assay`, reached as its own parser reaches them."""

from assay.cli import build_command_group


def _make_context(command, name, parent=None):
    return command.make_context(name, [], parent, resilient_parsing=True)


def iter_commands(command=None, path=()):
    """Each command and group, by the words that name it."""
    command = command or build_command_group()
    yield path, command
    for name in getattr(command, "commands", ()):
        inner = command.resolve_command(_make_context(command, "assay"), [name])[1]
        yield from iter_commands(inner, (*path, name))


def parse_command(words):
    """The path and the values of the command that these words would run. Raises if they are not valid."""
    command, path = build_command_group(), ()
    while words and words[0] in getattr(command, "commands", ()):
        name, command, words = command.resolve_command(_make_context(command, "assay"), list(words))
        path += (name,)
    if hasattr(command, "commands") and words:
        assert words[0].startswith("-"), f"no such command: {words[0]}"
    if not words or {"--help", "--version", "--install-completion", "--show-completion"} & set(words):
        return path, {}
    return path, command.make_context("assay", list(words)).params
