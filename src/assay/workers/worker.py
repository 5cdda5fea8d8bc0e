"""The request loop of a worker process, and the resource limits behind a job's own step budget."""

import gc
import math
import mmap
import os
import pickle
import sys
import threading
import time
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from assay.core import system
from assay.core.limits import MEGABYTE

CPU_LIMIT_EXIT = 86
_POLL_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class WorkerLimits:
    """CPU time for one item, and memory for the process. Child processes inherit both; None is no limit."""

    cpu_seconds: float | None = 60
    memory_mb: int | None = 1024
    # Ends a worker that is blocked or stopped, and so uses no CPU time. Never the item's fault.
    wall_seconds: float = 3600


class FailureKind(StrEnum):
    CPU = "cpu"
    MEMORY = "memory"
    # The memory ran out on a machine that cannot provide `memory_mb`.
    MEMORY_SHORTAGE = "memory_shortage"
    KILLED = "killed"
    TIMEOUT = "timeout"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class WorkerFailure:
    """Replaces the result of an item that exceeded a limit, raised, or had its worker killed twice."""

    kind: FailureKind
    detail: str


class _Watchdog(threading.Thread):
    deadline = math.inf

    def run(self) -> None:
        while time.process_time() < self.deadline:
            time.sleep(_POLL_SECONDS)
        os._exit(CPU_LIMIT_EXIT)


_HAS_FULL_MEMORY_BUDGET = ContextVar("has_full_memory_budget", default=True)


def require_full_memory_budget() -> None:
    """Raise MemoryError if the current job may have had less memory than `memory_mb`.

    A job that handled a MemoryError calls this, so that the pool retries it or reports the shortage.
    """
    if not _HAS_FULL_MEMORY_BUDGET.get():
        raise MemoryError


def _can_allocate(megabytes: int | None) -> bool:
    """Return True if the system grants `megabytes`. No page is written, so none becomes resident."""
    try:
        mmap.mmap(-1, (megabytes or 1) * MEGABYTE, access=mmap.ACCESS_COPY).close()
    except OSError, OverflowError:
        return False
    return True


def _run_job(job: bytes, limits: WorkerLimits, watchdog: _Watchdog, has_shortage: bool) -> bytes:
    try:
        if limits.memory_mb is not None:
            system.limit_memory(limits.memory_mb * MEGABYTE)
        function, item = pickle.loads(job)
        if limits.cpu_seconds is not None:
            watchdog.deadline = time.process_time() + limits.cpu_seconds
            system.limit_cpu(limits.cpu_seconds)
        return pickle.dumps(function(item))
    except MemoryError:
        pass  # Reported below, once the frames that hold the memory are released.
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return pickle.dumps(
            WorkerFailure(FailureKind.ERROR, f"{type(error).__name__}: {error} (in {frame.name})")
        )
    finally:
        watchdog.deadline = math.inf
    if has_shortage:
        cause = f"the memory ran out, and this machine cannot provide the limit of {limits.memory_mb} MB"
        return pickle.dumps(WorkerFailure(FailureKind.MEMORY_SHORTAGE, cause))
    return pickle.dumps(
        WorkerFailure(FailureKind.MEMORY, f"needed more than {limits.memory_mb} MB of memory")
    )


def serve_requests() -> None:
    # The pipes move to private descriptors, where nothing that a job prints or reads can touch them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Jobs create many small long-lived objects, which the default threshold would scan repeatedly.
    gc.set_threshold(20_000)
    watchdog = _Watchdog(daemon=True)
    watchdog.start()
    has_shortage = False
    try:
        for job_index in count():
            sys.path[:], limits, job = pickle.load(requests)
            if job_index == 0:
                # The probe must precede the first job, which sets the process's own limit.
                has_shortage = not _can_allocate(limits.memory_mb)
            # A later job shares the limit with the memory that earlier jobs retained.
            _HAS_FULL_MEMORY_BUDGET.set(job_index == 0 and not has_shortage)
            replies.write(_run_job(job, limits, watchdog, has_shortage))
            replies.flush()
    except EOFError, OSError, pickle.UnpicklingError:
        os._exit(0)  # The parent has exited.
