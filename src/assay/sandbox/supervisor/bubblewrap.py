"""Bubblewrap: new namespaces in which nothing exists but the job's view."""

import os
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from assay.sandbox.filesystem import (
    SYSTEM_PATHS,
    list_placeholder_directories,
    list_program_paths,
    to_directory_prefixes,
)
from assay.sandbox.protocol import Job, SandboxError
from assay.sandbox.supervisor.confinement import Confinement
from assay.sandbox.supervisor.relay import Relay

_FLAGS = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
_SYSTEM_PREFIXES = to_directory_prefixes(SYSTEM_PATHS)


def _find_bwrap() -> str:
    if path := shutil.which("bwrap"):
        return path
    raise SandboxError("bwrap is not on the PATH")


@cache
def _build_base_arguments() -> list[str]:
    """Return the arguments that are the same for every job."""
    arguments = [_find_bwrap(), *_FLAGS]
    for path in SYSTEM_PATHS:
        if path.is_symlink() and path.is_dir():
            arguments += ["--symlink", str(path.readlink()), str(path)]
        elif path.exists():
            arguments += ["--ro-bind", str(path), str(path)]
    return [*arguments, "--proc", "/proc", "--dev", "/dev"]


class Bubblewrap(Confinement):
    helper_process_count = 2

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._status, self._status_writer = os.pipe()
        self._relay = Relay(job.ports) if job.ports else None
        # Built before the fork, after which every page that Python touches has to be copied.
        command, read, cwd = list(job.command), list(job.read), str(job.cwd)
        if self._relay:
            python = Path(sys.executable).resolve()
            command = [str(python), *self._relay.build_bootstrap_arguments(), *command]
            read += list_program_paths(python)
        self._arguments = [
            *_build_base_arguments(),
            "--json-status-fd",
            str(self._status_writer),
            *_build_mount_arguments(read, job.write),
        ]
        self._arguments += [word for path in list_placeholder_directories(job) for word in ("--dir", path)]
        self._arguments += [
            "--dir",
            cwd,
            "--remount-ro",
            "/dev",
            "--remount-ro",
            "/",
            "--chdir",
            cwd,
            "--",
            *command,
        ]

    @staticmethod
    def list_gaps() -> Sequence[str]:
        _find_bwrap()
        return []

    def confine_child(self) -> Sequence[str]:
        os.set_inheritable(self._status_writer, True)
        return self._arguments

    def on_fork(self, pid: int) -> None:
        os.close(self._status_writer)
        if self._relay:
            self._relay.start()

    def release_resources(self) -> bool:
        if self._relay:
            self._relay.stop()
        with os.fdopen(self._status, "rb") as status:
            return b'"exit-code"' in status.read()


def _build_mount_arguments(read: Sequence[Path], write: Sequence[Path]) -> list[str]:
    """Mount parents before children. As under Landlock, a directory's access covers its content."""
    arguments: list[str] = []
    writable = to_directory_prefixes(write)
    covered = _SYSTEM_PREFIXES
    real = {path: Path(os.path.realpath(path)) for path in read}
    for path in sorted({*read, *write, *real.values()}, key=str):
        if path in write:
            arguments += ["--bind", str(path), str(path)]
        elif not f"{path}/".startswith(covered + writable):
            # Keep a symlink as one: a program finds its files relative to its real path.
            kind = "--symlink" if path.is_symlink() else "--ro-bind"
            arguments += [kind, str(real.get(path, path)), str(path)]
            covered += to_directory_prefixes([path])
    return arguments
