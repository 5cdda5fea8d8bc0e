"""An executor on Dask distributed. Each Dask thread runs its items in one of our worker processes."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Final
from uuid import uuid4

lazy import distributed

from assay import __version__
from assay.core.errors import InputError
from assay.core.hashing import hash_source_files
from assay.workers.pool import FailureKind, WorkerFailure, WorkerLimits, WorkerPool

EnvironmentFactory = Callable[[], Mapping[str, str]]

_CONNECT_SECONDS: Final = 30
# How long pending work waits for a worker to join after the last one has left.
_NO_WORKER_SECONDS: Final = 300
# Each batch starts one process. Several batches per thread balance the load and bound the work lost.
_BATCHES_PER_THREAD: Final = 4
_MAX_BATCH_SIZE: Final = 100


@cache
def get_build_id() -> str:
    return f"{__version__}+{hash_source_files(Path(__file__).parents[1].rglob('*.py'))}"


class _Batch:
    """An opaque callable, since Dask searches lists and dataclasses for task keys."""

    def __init__(self, cluster: Cluster, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self._function, self._items = function, items
        self._limits, self._get_environment, self._build_id = (
            cluster.limits,
            cluster.get_environment,
            get_build_id(),
        )

    def __call__(self) -> list[Any]:
        # A worker may have joined after the check at the start.
        if get_build_id() != self._build_id:
            return [
                WorkerFailure(
                    FailureKind.KILLED, f"a worker has Assay {get_build_id()}, not {self._build_id}"
                )
            ] * len(self._items)
        pool = WorkerPool(1, self._limits, self._get_environment())
        return [result for _, result in pool.map(self._function, self._items)]


@dataclass(frozen=True)
class Cluster:
    client: Any
    limits: WorkerLimits
    # Returns the environment of a worker process. It is called on the worker's machine.
    get_environment: EnvironmentFactory

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[tuple[int, Result | WorkerFailure]]:
        if not items:
            return
        threads = max(sum(self.client.nthreads().values()), 1)
        size = min(-(-len(items) // (threads * _BATCHES_PER_THREAD)), _MAX_BATCH_SIZE)
        batches = {}
        for start in range(0, len(items), size):
            batch = items[start : start + size]
            future = self.client.submit(_Batch(self, function, batch), key=f"assay-{uuid4()}")
            batches[future] = range(start, start + len(batch))
        try:
            while batches:
                if (finished := self._wait_for_batches(list(batches), size)) is None:
                    break
                for future in finished:
                    indexes = batches.pop(future)
                    try:
                        results = future.result(timeout=_NO_WORKER_SECONDS)
                    except Exception as error:
                        results = [
                            WorkerFailure(FailureKind.KILLED, f"the cluster lost this work: {error!r}")
                        ] * len(indexes)
                    yield from zip(indexes, results, strict=True)
            lost = WorkerFailure(
                FailureKind.TIMEOUT, "the cluster has no workers left, or none of them replies"
            )
            yield from ((index, lost) for indexes in batches.values() for index in indexes)
        finally:
            for future in batches:
                future.release()

    def _wait_for_batches(self, futures: Sequence[Any], batch_size: int) -> Iterable[Any] | None:
        """Return the futures that have finished, or None if no worker is left or none replies in time."""
        deadline = time.monotonic() + batch_size * self.limits.wall_seconds
        while time.monotonic() < deadline:
            with suppress(TimeoutError), self.client.as_current():
                return list(distributed.wait(futures, _CONNECT_SECONDS, "FIRST_COMPLETED").done)
            try:
                self.client.wait_for_workers(1, timeout=_NO_WORKER_SECONDS)
            except OSError:
                break
        return None


def _get_worker_builds(client: Any, address: str) -> dict[str, object]:
    try:
        return dict(
            client.sync(client.run, get_build_id, on_error="return", callback_timeout=_CONNECT_SECONDS)
        )
    except TimeoutError:
        raise InputError(f"a worker of {address} did not reply within {_CONNECT_SECONDS} s") from None


@contextmanager
def connect_cluster(
    address: str, limits: WorkerLimits, get_environment: EnvironmentFactory
) -> Iterator[Cluster]:
    """Connect to a scheduler. For TLS, use a `tls://` address and certificates in Dask's configuration."""
    if find_spec("distributed") is None:
        raise InputError("a cluster needs Dask: install Assay with the extra `cluster`")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no workers") from None
        for worker, build_id in _get_worker_builds(client, address).items():
            if build_id != get_build_id():
                description = (
                    f"Assay {build_id}" if isinstance(build_id, str) else f"no usable Assay ({build_id!r})"
                )
                raise InputError(
                    f"the worker {worker} has {description}, and this is {get_build_id()}; "
                    "install the same version on every machine"
                )
        yield Cluster(client, limits, get_environment)
