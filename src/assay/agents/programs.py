"""Parse a user's command line into a sandboxed program and the paths that it needs to read."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import assay
from assay.sandbox import list_program_paths

_QUOTED_TEXT = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    readable_paths: Sequence[Path]
    env: dict[str, str] = field(default_factory=dict)


def find_program(name: str, directory: Path) -> Program:
    """Resolve `name` on PATH or, if it contains a slash, relative to `directory`.

    `python` and `assay` resolve to the running interpreter, because on PATH they are often shims that need
    the user's home directory.
    """
    if name == "assay":
        inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        sources = [Path(assay.__file__).parents[1], *map(Path, filter(None, inherited))]
        sources = [path.resolve() for path in sources if path.exists()]
        readable_paths = [*list_program_paths(Path(sys.executable)), *sources]
        env = {"PYTHONPATH": os.pathsep.join(map(str, sources))}
        return Program([sys.executable, "-P", "-m", "assay"], readable_paths, env)
    executable = (
        sys.executable
        if name in ("python", "python3")
        else shutil.which(directory / name if "/" in name else name)
    )
    if executable is None:
        raise ValueError(f"program not found: {name!r}")
    path = Path(os.path.normpath(Path(executable).absolute()))
    # Symlinks are not resolved: virtual environments and multi-call binaries depend on argv[0].
    return Program([str(path)], [path, *list_program_paths(path)])


def find_shell_operator(line: str) -> str | None:
    match = re.search(r"[|&;<>`$]", _QUOTED_TEXT.sub("", line))
    return match[0] if match else None


def wrap_in_shell(line: str) -> Program:
    """Run `line` with `sh -c` in the workspace. Only files named by absolute path become readable."""
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    files = [Path(word) for word in words if word.startswith("/") and os.path.isfile(word)]  # noqa: PTH113
    return Program(
        ["/bin/sh", "-c", line], [path for file in files for path in (file, *list_program_paths(file))]
    )


def split_command(line: str) -> list[str]:
    """Split `line` into words. Raise ValueError for a shell operator, which would become an argument."""
    words = shlex.split(line)
    if operator := find_shell_operator(line):
        raise ValueError(f"{operator} needs a shell; write sh -c '...', or name a script")
    return [str(Path(word).expanduser()) if word.startswith("~/") else word for word in words]


def parse_assignments(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Split `words` into the leading NAME=value variables and the command, which must not be empty."""
    env, command = {}, list(words)
    while command and (assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", command[0], re.DOTALL)):
        env[assignment[1]] = assignment[2]
        del command[0]
    if not command:
        raise ValueError("the command line names no program")
    return env, command


def parse_command(line: str, directory: Path) -> Program:
    """Parse `line`. Leading NAME=value words set variables, and each file argument becomes readable."""
    env, words = parse_assignments(split_command(line))
    program = find_program(words[0], directory)
    command, readable_paths = list(program.command), list(program.readable_paths)
    for word in words[1:]:
        if os.path.isfile(directory / word):  # noqa: PTH113 (Path.is_file raises on a long word)
            readable_paths.append((directory / word).resolve())
            word = str(readable_paths[-1])
        command.append(word)
    return Program(command, readable_paths, program.env | env)
