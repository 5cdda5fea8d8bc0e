"""A test that a sandbox confines on this machine, run before anything relies on it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
lazy import socket
lazy import tempfile

from assay.sandbox.filesystem import list_program_paths
from assay.sandbox.protocol import Job, Limits, Sandbox, SandboxError

_PROBE_SCRIPT = """
import _socket, posix, sys
def is_allowed(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True
abilities = {
    "read a file in its view": is_allowed(open, "../visible/file"),
    "write in its own directory": is_allowed(open, "file", "w"),
    "read a file outside its view": is_allowed(open, "../hidden/file"),
    "list a directory outside its view": is_allowed(posix.listdir, "../hidden"),
    "write to a read-only file": is_allowed(open, "../visible/file", "a"),
    "reach the network": is_allowed(lambda: _socket.socket().connect(("127.0.0.1", int(sys.argv[1])))),
}
print(*(name for name, allowed in abilities.items() if allowed), sep="\\n")
"""
_EXPECTED_ABILITIES = {"read a file in its view", "write in its own directory"}


@dataclass(frozen=True)
class Isolation:
    """The result of the probe, as a run's manifest records it."""

    sandbox: str
    # "full", "partial" if there are gaps, or "none".
    level: str
    gaps: Sequence[str]


def probe_isolation(sandbox: Sandbox, *, trace: bool = False) -> Isolation:
    """Raise SandboxError unless the sandbox denies a temporary file, directory and loopback port."""
    with (
        tempfile.TemporaryDirectory(prefix="assay-") as name,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        visible, hidden, writable = (
            Path(name).resolve() / part for part in ("visible", "hidden", "writable")
        )
        for directory in (visible, hidden, writable):
            directory.mkdir()
            (directory / "file").touch()
        python = Path(sys.executable).resolve()
        command = [str(python), "-I", "-S", "-c", _PROBE_SCRIPT, str(server.getsockname()[1])]
        view = [visible, *list_program_paths(python)]
        result = sandbox.run(
            Job(command, writable, view, [writable], limits=Limits(wall_seconds=60), trace=trace)
        )
    abilities = set(result.stdout.decode().splitlines())
    if result.exit_code or not abilities >= _EXPECTED_ABILITIES:
        raise SandboxError(f"the probe failed: {result.stderr.decode(errors='replace').strip()}")
    if escaped := sorted(abilities - _EXPECTED_ABILITIES):
        raise SandboxError(f"the probe could {' and '.join(escaped)}")
    if trace and not (
        result.trace and str(hidden / "file") in (access.path for access in result.trace.accesses)
    ):
        raise SandboxError("the probe's calls could not be traced")
    gaps = tuple(sandbox.list_gaps())
    return Isolation(sandbox.name, "partial" if gaps else "full", gaps)
