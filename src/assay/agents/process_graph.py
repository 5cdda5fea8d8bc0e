"""The commands of an attempt, linked to their parents, their pipes and the files that they opened."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assay.agents.records import AgentActivity
from assay.agents.transcript import SHELLS, attribute_commands


def normalize_program_name(word: str) -> str:
    """Remove the directory and the version: `/usr/bin/python3.15` becomes `python`. Every shell is `sh`."""
    name = posixpath.basename(word).rstrip("0123456789.")
    return "sh" if name in SHELLS else name


@dataclass(eq=False, kw_only=True)
class ProcessNode:
    argv: Sequence[str]
    cwd: str
    # The executed path, and the targets of descriptors 0 and 1.
    program: str
    stdin: str
    stdout: str
    parent: ProcessNode | None
    # True if the agent chose the command, and False if it is internal to the agent's CLI.
    is_attributed: bool
    # True for the process of a headless agent itself.
    is_agent: bool
    children: list[ProcessNode] = field(default_factory=list)
    # The commands whose stdout is this command's stdin.
    upstream: list[ProcessNode] = field(default_factory=list)
    # The paths that it opened for reading, and for writing, each with the sequence number of that access.
    reads: dict[str, int] = field(default_factory=dict)
    writes: dict[str, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return normalize_program_name(self.argv[0]) if self.argv else ""

    def resolve_path(self, word: str) -> str:
        return posixpath.normpath(posixpath.join(self.cwd, word))

    def iter_pipeline(self) -> Iterator[ProcessNode]:
        """Yield the commands whose output reaches this command's stdin, directly or through others."""
        visited, pending = {self}, list(self.upstream)
        while pending:
            if (node := pending.pop()) not in visited:
                visited.add(node)
                pending += node.upstream
                yield node


def build_process_graph(activity: AgentActivity) -> list[ProcessNode]:
    """Return every traced command in start order."""
    graph: list[ProcessNode] = []
    access_count = 0
    for process in activity.processes:
        nodes: list[ProcessNode] = []
        writers_by_pipe: dict[str, list[ProcessNode]] = {}
        attributed = attribute_commands(process, has_model=bool(activity.exchanges))
        for command, is_attributed in zip(process.commands, attributed, strict=True):
            parent = None if command["parent"] is None else nodes[command["parent"]]
            node = ProcessNode(
                argv=command["argv"],
                cwd=command["cwd"],
                program=command.get("program", ""),
                stdin=command.get("stdin", ""),
                stdout=command.get("stdout", ""),
                parent=parent,
                is_attributed=is_attributed,
                is_agent=parent is None and not process.from_model,
            )
            nodes.append(node)
            if parent:
                parent.children.append(node)
            if node.stdout.startswith("pipe:"):
                writers_by_pipe.setdefault(node.stdout, []).append(node)
        for node in nodes:
            node.upstream = writers_by_pipe.get(node.stdin, [])
        for access in process.accesses:
            access_count += 1
            if access["granted"] and not access["look"]:
                node = nodes[access["command"]]
                (node.writes if access.get("write") else node.reads).setdefault(access["path"], access_count)
        graph += nodes
    return graph
