"""The interface of a sandbox: the job that it runs, and the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from assay.core import limits

# The sandbox that enforces limits and confines nothing. It is used only when it is named.
UNCONFINED = "none"
UNCONFINED_GAP = (
    "a job can read and write the user's files, reach the network and signal the user's processes"
)


class SandboxError(Exception):
    """The command did not start, or the sandbox failed. The code under test is not at fault."""


@dataclass(frozen=True)
class Limits:
    """Each counts the command and all its descendants together. None means no limit."""

    wall_seconds: float | None = None
    cpu_seconds: float | None = None
    memory_bytes: int | None = None
    # `fork` fails beyond this many live processes. Threads do not count.
    processes: int | None = None
    # Applies to stdout and stderr separately.
    output_bytes: int = limits.CAPTURED_OUTPUT_BYTES


@dataclass(frozen=True)
class Job:
    """Every path is absolute, and the same inside the sandbox as outside."""

    command: Sequence[str]
    cwd: Path
    # Besides these, the command sees only the system's programs and libraries.
    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    # Added to a plain PATH and LANG. Nothing is inherited.
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: bytes = b""
    limits: Limits = Limits()
    # The only network: these TCP ports of the host's 127.0.0.1.
    ports: Sequence[int] = ()
    trace: bool = False
    # A container image that replaces the system's programs. Only container sandboxes accept one.
    image: str | None = None


class ExceededLimit(StrEnum):
    WALL = "wall time"
    CPU = "CPU time"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True, slots=True)
class Command:
    """A program that was started. `parent` is the index of the one that started it."""

    argv: tuple[str, ...]
    cwd: str
    parent: int | None
    # The path that was executed.
    program: str = ""
    # The targets of descriptors 0 and 1: a path, or a name such as `pipe:[123]`.
    stdin: str = ""
    stdout: str = ""


@dataclass(frozen=True, slots=True)
class Access:
    """An attempt to open, enter or execute a path, or a failed `stat` of one. Symlinks are resolved."""

    path: str
    # An index into the trace's commands.
    command: int
    # The path lay within the job's view, and existed or was being created.
    granted: bool
    # The call was a `stat` or `access`, which reads no content.
    look: bool = False
    # The path was opened for writing.
    write: bool = False


@dataclass(frozen=True)
class Trace:
    """What a job did. It enforces nothing, and omits accesses to the system's own files."""

    commands: Sequence[Command] = ()
    accesses: Sequence[Access] = ()
    complete: bool = True


@dataclass(frozen=True)
class JobResult:
    # 128 + N for a command ended by signal N.
    exit_code: int
    stdout: bytes
    stderr: bytes
    # The limit that was exceeded, if any.
    stopped: ExceededLimit | None
    seconds: float
    cpu_seconds: float
    trace: Trace | None = None


class Sandbox(Protocol):
    name: str

    def list_gaps(self) -> Sequence[str]:
        """Describe what this sandbox does not confine on this machine, for the manifest."""

    def run(self, job: Job) -> JobResult:
        """Run `job` to completion. Thread-safe. No process of the job outlives the call."""

    def close(self) -> None:
        """Kill the running jobs, and reject new ones."""
