"""The sandbox `none` on any system: it finds and measures the job's processes by polling."""

import os
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO

import psutil

from assay.core.processes import ChildProcess
from assay.sandbox.filesystem import resolve_job
from assay.sandbox.protocol import (
    UNCONFINED,
    UNCONFINED_GAP,
    ExceededLimit,
    Job,
    JobResult,
    Limits,
    SandboxError,
)

_POLL_SECONDS = 0.05
_EXIT_TIMEOUT_SECONDS = 5
# Windows starts no program without these.
_INHERITED_VARIABLES = ("SYSTEMROOT", "TEMP", "TMP") if os.name == "nt" else ()


class PortableSandbox:
    name = UNCONFINED

    def __init__(self) -> None:
        self._closed = threading.Event()

    def list_gaps(self) -> Sequence[str]:
        return [
            UNCONFINED_GAP,
            "the number of processes is not limited",
            f"other limits are sampled every {_POLL_SECONDS} s, so a brief peak of memory is missed",
            "a process that starts a session of its own can outlive the job",
        ]

    def run(self, job: Job) -> JobResult:
        if self._closed.is_set():
            raise SandboxError("the sandbox is closed")
        inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        job = resolve_job(replace(job, env={**inherited, **job.env}), os.environ.get("PATH", os.defpath))
        start_time = time.monotonic()
        # Unlike pipes, files need no reader thread, and a process that keeps one open blocks nothing.
        with ExitStack() as exit_stack:
            stdin, stdout, stderr = (exit_stack.enter_context(TemporaryFile()) for _ in range(3))
            stdin.write(job.stdin)
            stdin.seek(0)
            try:
                process = ChildProcess(
                    job.command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=job.cwd,
                    env=job.env,
                )
            except OSError as error:
                raise SandboxError(f"cannot start {job.command[0]}: {error.strerror}") from None
            process_tree = _ProcessTree(process.pid)
            try:
                stopped = self._monitor_job(process, process_tree, job.limits, start_time, (stdout, stderr))
            finally:
                process_tree.kill_all()
                code = process.kill_group()
            captured = [_read_prefix(file, job.limits.output_bytes) for file in (stdout, stderr)]
        seconds = time.monotonic() - start_time
        return JobResult(
            code if code >= 0 else 128 - code,
            captured[0],
            captured[1],
            stopped,
            seconds,
            process_tree.cpu_seconds,
        )

    def _monitor_job(
        self,
        process: ChildProcess,
        process_tree: _ProcessTree,
        limits: Limits,
        start_time: float,
        outputs: Sequence[IO[bytes]],
    ) -> ExceededLimit | None:
        while not self._closed.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            resident = process_tree.sample_usage()
            for stop, used, limit in (
                (ExceededLimit.CPU, process_tree.cpu_seconds, limits.cpu_seconds),
                (ExceededLimit.MEMORY, resident, limits.memory_bytes),
                (
                    ExceededLimit.OUTPUT,
                    max(os.fstat(file.fileno()).st_size for file in outputs),
                    limits.output_bytes,
                ),
                (ExceededLimit.WALL, time.monotonic() - start_time, limits.wall_seconds),
            ):
                if limit and used > limit:
                    return stop
            if process.returncode is not None:
                return None
        raise SandboxError("the sandbox was stopped from outside")

    def close(self) -> None:
        self._closed.set()


class _ProcessTree:
    """Every descendant seen so far. psutil distinguishes a process from a later one with its pid."""

    def __init__(self, pid: int) -> None:
        self._seconds: dict[psutil.Process, float] = {}
        with suppress(psutil.Error):
            self._seconds[psutil.Process(pid)] = 0.0

    @property
    def cpu_seconds(self) -> float:
        return sum(self._seconds.values())

    def sample_usage(self) -> int:
        """Update the CPU times, and return the resident bytes of the live processes."""
        resident, living = 0, set[psutil.Process]()
        for process in self._seconds:
            if process not in living and process.is_running():
                with suppress(psutil.Error):
                    living |= {process, *process.children(recursive=True)}
        for process in living:
            self._seconds.setdefault(process, 0.0)
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._seconds[process] = times.user + times.system
                resident += process.memory_info().rss
        return resident

    def kill_all(self) -> None:
        self.sample_usage()
        for process in self._seconds:
            with suppress(psutil.Error):
                process.kill()
        # An orphan cannot be waited for, so poll until it has exited.
        deadline = time.monotonic() + _EXIT_TIMEOUT_SECONDS
        while any(map(_is_alive, self._seconds)) and time.monotonic() < deadline:
            time.sleep(0.005)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _read_prefix(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)
