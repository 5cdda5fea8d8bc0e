"""A pool of local worker processes. When a worker dies, only its current item is lost."""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from assay.core import system
from assay.core.processes import EXIT_TIMEOUT_SECONDS, ChildProcess
from assay.workers.worker import CPU_LIMIT_EXIT, FailureKind, WorkerFailure, WorkerLimits

__all__ = ["Executor", "FailureKind", "WorkerFailure", "WorkerLimits", "WorkerPool"]


# Workers get these variables and no others, so no secret is within reach of the code under test.
_INHERITED_VARIABLES = (
    *("PATH", "HOME", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "USERPROFILE", "LANG", "LC_ALL"),
    *("LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONPYCACHEPREFIX"),
    *("PYTHONWARNINGS", "ASSAY_CACHE_DIR", "XDG_CACHE_HOME"),
)


class Executor(Protocol):
    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[tuple[int, Result | WorkerFailure]]:
        """Yield each item's index and result as it ends. Closing the generator stops the work.

        `function`, the items and the results must be picklable.
        """


@dataclass(frozen=True)
class WorkerPool:
    """Local worker processes. They are spawned, not forked, and never import `__main__`."""

    jobs: int = field(default_factory=system.count_cpus)
    limits: WorkerLimits = field(default_factory=WorkerLimits)
    environment: Mapping[str, str] = field(default_factory=dict)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[tuple[int, Result | WorkerFailure]]:
        # Adjacent items go to one worker, which can then reuse what it built. An idle worker steals work.
        queues: list[deque[tuple[int, Item]]] = [deque() for _ in range(min(max(self.jobs, 1), len(items)))]
        for index, item in enumerate(items):
            queues[index * len(queues) // len(items)].append((index, item))
        finished: queue.SimpleQueue[tuple[int, Result | WorkerFailure] | BaseException] = queue.SimpleQueue()

        def drain_queue(worker: _Worker, own_queue: deque[tuple[int, Item]]) -> None:
            try:
                while True:
                    try:
                        index, item = own_queue.popleft() if own_queue else max(queues, key=len).pop()
                    except IndexError:
                        if any(queues):
                            continue
                        return
                    finished.put((index, worker.run_item(function, item)))
            except BaseException as error:
                finished.put(error)
            finally:
                worker.stop_process()

        workers = [_Worker(self) for _ in queues]
        threads = [
            threading.Thread(target=drain_queue, args=pair, daemon=True)
            for pair in zip(workers, queues, strict=True)
        ]
        for thread in threads:
            thread.start()
        try:
            for _ in items:
                outcome = _wait_for_result(finished, workers)
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        finally:
            for pending in queues:
                pending.clear()
            for worker in workers:
                worker.cancel_work()
            for thread in threads:
                thread.join(EXIT_TIMEOUT_SECONDS)


def _wait_for_result[Result](results: queue.SimpleQueue[Result], workers: Sequence[_Worker]) -> Result:
    while True:
        for worker in workers:
            worker.kill_if_overdue()
        # The timeout also lets Ctrl-C interrupt the wait on Windows.
        with suppress(queue.Empty):
            return results.get(timeout=0.5)


class _Worker:
    """One process at a time, replaced when it dies."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._process: ChildProcess | None = None
        self._deadline = math.inf
        self._timed_out = False
        self._lock = threading.Lock()
        self._cancelled = False

    def run_item(self, function: Callable[[Any], Any], item: object) -> Any:
        request = pickle.dumps((sys.path, self._pool.limits, pickle.dumps((function, item))))
        is_reused = self._process is not None
        result = self._send_request(request)
        # Retry once: an external kill, or memory retained from earlier items, is not this item's fault.
        memory_kinds = FailureKind.MEMORY, FailureKind.MEMORY_SHORTAGE
        if isinstance(result, WorkerFailure) and (
            result.kind is FailureKind.KILLED or (result.kind in memory_kinds and is_reused)
        ):
            result = self._send_request(request)
        return result

    def _send_request(self, request: bytes) -> Any:
        with self._lock:
            if self._cancelled:
                return WorkerFailure(FailureKind.KILLED, "the work was cancelled")
            process = self._process = self._process or self._spawn_process()
            self._deadline, self._timed_out = time.monotonic() + self._pool.limits.wall_seconds, False
        assert process.stdin and process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            status = process.kill_group(EXIT_TIMEOUT_SECONDS)
            if self._timed_out:
                cause = f"the worker process did not reply within {self._pool.limits.wall_seconds:g} s"
                result = WorkerFailure(FailureKind.TIMEOUT, cause)
            elif status in (CPU_LIMIT_EXIT, system.CPU_LIMIT_STATUS):
                result = WorkerFailure(
                    FailureKind.CPU, f"used more than {self._pool.limits.cpu_seconds} s of CPU time"
                )
            else:
                result = WorkerFailure(FailureKind.KILLED, f"the worker process ended with status {status}")
        self._deadline = math.inf
        if isinstance(result, WorkerFailure) and result.kind is not FailureKind.ERROR:
            self.stop_process()
        return result

    def _spawn_process(self) -> ChildProcess:
        inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        return ChildProcess(
            [sys.executable, "-P", "-c", "from assay.workers.worker import serve_requests; serve_requests()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**inherited, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **self._pool.environment},
        )

    def kill_if_overdue(self) -> None:
        with self._lock:
            if self._process is not None and time.monotonic() > self._deadline:
                self._timed_out = True
                self._process.kill_group()

    def cancel_work(self) -> None:
        with self._lock:
            self._cancelled = True
            if self._process is not None:
                self._process.kill_group()

    def stop_process(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.kill_group()
            assert process.stdin and process.stdout
            with suppress(OSError), process.stdout, process.stdin:
                pass
