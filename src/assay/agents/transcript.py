"""Derive what an agent did, and what its model received, from the trace and the model traffic."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cached_property

from assay.agents.records import AgentActivity, ProcessRun, TracedAccess, TracedCommand
from assay.agents.traffic import Conversation, iter_strings

SHELLS = frozenset({"sh", "bash", "dash", "zsh"})
_COMMAND_FLAG = re.compile("-[a-z]*c")
_MAX_PATH_LENGTH = 4096


def attribute_commands(process: ProcessRun, *, has_model: bool) -> list[bool]:
    """Return, for each traced command, True if the agent chose it and False if it is internal to the CLI.

    A CLI runs its model's commands with `sh -c`, so those shells and their descendants are the agent's.
    Without `has_model`, every command is attributed to the agent.
    """
    attributed: list[bool] = []
    for command in process.commands:
        argv, parent = command["argv"], command["parent"]
        if parent is None:
            attributed.append(process.from_model or not has_model)
        else:
            is_shell = bool(argv) and posixpath.basename(argv[0]) in SHELLS
            attributed.append(
                attributed[parent] or (is_shell and any(map(_COMMAND_FLAG.fullmatch, argv[1:])))
            )
    return attributed


def iter_agent_commands(activity: AgentActivity) -> Iterator[TracedCommand]:
    """Yield the commands that the agent chose to run, excluding the agent's own executable."""
    for process in activity.processes:
        attributed = attribute_commands(process, has_model=bool(activity.exchanges))
        for command, is_attributed in zip(process.commands, attributed, strict=True):
            if is_attributed and (process.from_model or command["parent"] is not None):
                yield command


def iter_agent_accesses(activity: AgentActivity) -> Iterator[tuple[TracedAccess, TracedCommand]]:
    """Yield each file access that is attributed to the agent, with the command that made it."""
    for process in activity.processes:
        attributed = attribute_commands(process, has_model=bool(activity.exchanges))
        for access in process.accesses:
            if attributed[access["command"]]:
                yield access, process.commands[access["command"]]


def list_command_lines(activity: AgentActivity) -> list[str]:
    return [shlex.join(command["argv"]) for command in iter_agent_commands(activity)]


def list_blocked_paths(activity: AgentActivity) -> list[str]:
    """Return the paths that the agent's commands failed to open, enter or execute."""
    accesses = (access for access, _ in iter_agent_accesses(activity))
    return sorted({access["path"] for access in accesses if not (access["granted"] or access["look"])})


class Transcript:
    """The model's side of an attempt, reconstructed from the recorded request bodies."""

    def __init__(self, activity: AgentActivity, read_blob: Callable[[str], bytes]) -> None:
        self._activity = activity
        self._conversation = Conversation.from_requests(
            read_blob(exchange.request) for exchange in activity.exchanges if not exchange.problem
        )

    @cached_property
    def model_input(self) -> str | None:
        """All text that the model received, or None if no model traffic was recorded."""
        return "\n".join(self._conversation.inputs) if self._activity.exchanges else None

    @cached_property
    def tool_call_strings(self) -> list[str]:
        """Every string in the arguments of the model's tool calls."""
        return list(iter_strings(list(self._conversation.tool_calls.values())))

    def list_tool_arguments(self, *names: str) -> list[str]:
        """Return the string values of the tool call parameters in `names`."""
        calls = (call for call in self._conversation.tool_calls.values() if isinstance(call, dict))
        return [call[name] for call in calls for name in names if isinstance(call.get(name), str)]

    @property
    def tool_call_paths(self) -> list[str]:
        """The tool call arguments that may be file paths."""
        strings = self.tool_call_strings
        return [text for text in strings if "/" in text and len(text) < _MAX_PATH_LENGTH and "\n" not in text]

    def find_unstarted_command(self) -> str | None:
        """Return the model's first shell command if the trace shows that the CLI started none of them."""
        requested, processes = self._conversation.list_shell_commands(), self._activity.processes
        is_builtin = not processes or processes[0].from_model
        if is_builtin or not requested:
            return None
        started = "\n".join(
            " ".join(child["argv"]) for process in processes for child in process.commands[1:]
        )
        return None if any(line.split()[0].strip("'\"") in started for line in requested) else requested[0]
