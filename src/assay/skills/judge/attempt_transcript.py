"""The paths that an agent requested, and the files that it read."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.agents.process_graph import ProcessNode, build_process_graph
from assay.agents.transcript import Transcript, iter_agent_accesses, iter_agent_commands
from assay.report.text import format_one_line
from assay.skills.evidence import Attempt
from assay.skills.judge.executions import IGNORED_WORD
from assay.skills.judge.searches import is_scan
from assay.skills.plan import is_within


@dataclass(frozen=True)
class PathRequest:
    """An attempt by the agent to access `path`. `origin` names the command or tool call that made it."""

    path: str
    origin: str


def format_origin(argv: Sequence[str]) -> str:
    return f"`{format_one_line(shlex.join(argv), 200)}`"


class AttemptTranscript(Transcript):
    def __init__(self, attempt: Attempt, read_blob: Callable[[str], bytes]) -> None:
        super().__init__(attempt, read_blob)
        self.attempt = attempt
        self._workspace = attempt.start.workspace
        self._root = posixpath.dirname(self._workspace)

    @cached_property
    def path_requests(self) -> list[PathRequest]:
        """The traced accesses of the agent's commands, followed by the paths in the model's tool calls.

        A CLI's own process scans many files, so its file tools are judged by the model's arguments instead.
        """
        requests = [
            PathRequest(access["path"], format_origin(command["argv"]))
            for access, command in iter_agent_accesses(self.attempt)
        ]
        paths = (self._resolve_path(path, self._workspace) for path in self.tool_call_paths)
        return requests + [PathRequest(path, "a tool call") for path in paths]

    @cached_property
    def process_graph(self) -> list[ProcessNode]:
        return build_process_graph(self.attempt)

    def find_reader(self, visible_path: str) -> str | None:
        """Name the command or tool call that read `visible_path` on purpose, as opposed to in a scan."""
        path = f"{self._workspace}/{visible_path}"
        readers = [
            node
            for node in self.process_graph
            if (path in node.reads or node.stdin == path) and not is_scan(node, path)
        ]
        if reader := next((node for node in readers if node.is_attributed), None):
            return format_origin(reader.argv)
        # A CLI's file tool opens the file in the CLI's own process.
        tool_paths = (self._resolve_path(text, self._workspace) for text in self.tool_call_strings)
        return "a tool call" if readers and path in tool_paths else None

    def iter_interpreter_commands(self, command_line: str, suffix: str) -> Iterator[str]:
        """Yield the agent's commands that name the programs of `command_line` and a file that it created.

        This is the only evidence in a trace that lacks open modes and descriptors.
        """
        programs = {
            _strip_program_name(word) for word in shlex.split(command_line) if not IGNORED_WORD.search(word)
        }
        for command in iter_agent_commands(self.attempt):
            argv = command["argv"]
            files = (self._resolve_path(word, command["cwd"]) for word in argv[1:] if word.endswith(suffix))
            if any(map(self._is_agent_file, files)) and programs <= set(map(_strip_program_name, argv)):
                yield shlex.join(argv)

    def _is_agent_file(self, path: str) -> bool:
        return is_within(path, [self._root]) and not is_within(path, [f"{self._workspace}/skills"])

    def _resolve_path(self, path: str, cwd: str) -> str:
        """Make `path` absolute, and resolve the symlink from the CLI's home directory to the skill."""
        path = posixpath.normpath(posixpath.join(cwd, path))
        link = re.match(rf"{re.escape(self._root)}/home/\.\w+(?=/skills/)", path)
        return self._workspace + path[link.end() :] if link else path


def _strip_program_name(word: str) -> str:
    """Remove the directory and the version suffix: `/usr/bin/python3.15` becomes `python`."""
    return posixpath.basename(word).rstrip("0123456789.")
