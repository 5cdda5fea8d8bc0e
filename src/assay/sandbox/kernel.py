"""Sandboxes that the Linux kernel enforces directly. Each job runs under a supervisor process."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from assay.sandbox.deadline import call_after
from assay.sandbox.filesystem import resolve_job
from assay.sandbox.protocol import Job, JobResult, SandboxError
from assay.sandbox.supervisor import linux, processes
from assay.sandbox.supervisor.confinement import Confinement

# How long after the job's own wall time limit the supervisor may take to reply.
_REPLY_TIMEOUT_SECONDS = 120
_SUPERVISOR_SCRIPT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from assay.sandbox.supervisor.job_supervisor import serve_jobs; serve_jobs()"
)
_PYTHON_FLAGS = ("-I", "-S", "-X", "utf8")


class KernelSandbox:
    def __init__(self, name: str, mechanism: type[Confinement]) -> None:
        if linux.MACHINE not in linux.ARCHITECTURES:
            raise SandboxError(f"the {linux.MACHINE} architecture is not supported")
        if not Path("/proc/thread-self/children").exists():
            raise SandboxError("/proc does not list a process's children")
        self.name = name
        self._mechanism = mechanism
        self._gaps = mechanism.list_gaps()
        self._lock = threading.Lock()
        self._supervisors: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def list_gaps(self) -> Sequence[str]:
        return self._gaps

    def run(self, job: Job) -> JobResult:
        request = pickle.dumps((self._mechanism, resolve_job(job)))
        supervisor = self._acquire_supervisor()
        assert supervisor.stdin and supervisor.stdout
        timeout = job.limits.wall_seconds and job.limits.wall_seconds + _REPLY_TIMEOUT_SECONDS
        with call_after(timeout, partial(_kill_tree, supervisor)) as timed_out:
            try:
                supervisor.stdin.write(request)
                supervisor.stdin.flush()
                reply: JobResult | SandboxError = pickle.load(supervisor.stdout)
            except OSError, ValueError, EOFError, pickle.UnpicklingError:
                if timed_out.is_set():
                    raise SandboxError(f"the supervisor did not reply within {timeout:g} s") from None
                raise SandboxError("the sandbox was stopped from outside") from None
        self._idle.append(supervisor)
        if isinstance(reply, SandboxError):
            raise reply
        return reply

    def _acquire_supervisor(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise SandboxError("the sandbox is closed")
            if self._idle:
                return self._idle.pop()
            supervisor = subprocess.Popen(
                [sys.executable, *_PYTHON_FLAGS, "-c", _SUPERVISOR_SCRIPT, str(Path(__file__).parents[2])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ},
                start_new_session=True,
            )
            self._supervisors.append(supervisor)
            return supervisor

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for supervisor in self._supervisors:
            assert supervisor.stdin
            with suppress(OSError):
                supervisor.stdin.close()
        for supervisor in self._supervisors:
            assert supervisor.stdout
            # A supervisor that is writing a reply cannot end until someone reads it.
            with call_after(_REPLY_TIMEOUT_SECONDS, partial(_kill_tree, supervisor)):
                with suppress(ValueError), supervisor.stdout:
                    supervisor.stdout.read()
                supervisor.wait()


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    for pid in processes.list_descendants(process.pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.kill()
