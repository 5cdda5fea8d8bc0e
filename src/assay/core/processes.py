"""Child processes that cannot outlive this one, however it ends."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

type Stream = int | IO[bytes] | None

EXIT_TIMEOUT_SECONDS = 30

if sys.platform == "win32":
    from assay.core.system import JobObject

    class _ProcessGroup:
        """A job object. Windows kills its members when its last handle closes, which is ours."""

        def __init__(self) -> None:
            self._job = JobObject(kill_on_close=True)
            # Ctrl-C goes to the parent alone, which then ends its children.
            self.creation_flags: int = subprocess.CREATE_NEW_PROCESS_GROUP
            self.id: int | None = None

        def add(self, pid: int) -> None:
            self._job.add(pid)

        def kill(self) -> None:
            self._job.close()

else:
    import signal

    class _ProcessGroup:
        """A process group whose leader kills it on reading end-of-file from a pipe that only we hold."""

        def __init__(self) -> None:
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                process_group=0,
            )
            self.creation_flags: int = 0
            self.id: int | None = self._leader.pid

        def add(self, pid: int) -> None:
            """The process has joined the group before its `exec`."""

        def kill(self) -> None:
            # The group id cannot be reused until the leader is reaped below.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader.pid, signal.SIGKILL)
            self._leader.communicate(timeout=EXIT_TIMEOUT_SECONDS)


class ChildProcess(subprocess.Popen[bytes]):
    """A process in a group of its own, which is killed by `kill_group` or when this process ends.

    A descendant that starts its own session or process group escapes, except on Windows.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str],
        stdin: Stream = None,
        stdout: Stream = None,
        stderr: Stream = None,
        cwd: Path | None = None,
    ) -> None:
        group = _ProcessGroup()
        try:
            super().__init__(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env=env,
                process_group=group.id,
                creationflags=group.creation_flags,
            )
            group.add(self.pid)
        except BaseException:
            group.kill()
            raise
        self._group: _ProcessGroup | None = group
        self._group_lock = threading.Lock()

    def kill_group(self, grace_seconds: float = 0) -> int:
        """Wait `grace_seconds` for the process to exit, kill its group, and return its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self.wait(grace_seconds)
        with self._group_lock:
            if self._group is not None:
                self._group.kill()
                self._group = None
        # The process itself may have left the group.
        self.kill()
        try:
            return self.wait(EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise TimeoutError(
                f"process {self.pid} is still running {EXIT_TIMEOUT_SECONDS} s after it was killed"
            ) from None
