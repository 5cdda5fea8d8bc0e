"""The sandboxes by name, and the selection of one that works on this machine."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from assay.core.errors import InputError, describe_unknown
from assay.sandbox.probe import Isolation, probe_isolation
from assay.sandbox.protocol import UNCONFINED, Job, Limits, Sandbox, SandboxError

# Most of these can be imported only on Linux.
lazy from assay.sandbox.containers import ContainerSandbox
lazy from assay.sandbox.kernel import KernelSandbox
lazy from assay.sandbox.portable import PortableSandbox
lazy from assay.sandbox.supervisor.bubblewrap import Bubblewrap
lazy from assay.sandbox.supervisor.landlock import Landlock
lazy from assay.sandbox.supervisor.limits_only import LimitsOnly

# Takes the sandbox's name, and raises SandboxError if it is unavailable.
type SandboxFactory = Callable[[str], Sandbox]

# In order of preference.
SANDBOXES: Mapping[str, SandboxFactory] = frozendict(
    bubblewrap=lambda name: KernelSandbox(name, Bubblewrap),
    landlock=lambda name: KernelSandbox(name, Landlock),
)
# Used only when requested, since they contact a daemon and import an image into it.
CONTAINERS: Mapping[str, SandboxFactory] = frozendict.fromkeys(
    ("docker", "podman"), lambda name: ContainerSandbox(name)
)
# Selects the first of CONTAINERS that works.
ANY_CONTAINER = "container"


@contextmanager
def open_sandbox(name: str | None = None, *, trace: bool = False) -> Iterator[tuple[Sandbox, Isolation]]:
    """Open the sandbox `name`, or by default the first of SANDBOXES that passes the probe.

    With `trace`, it must support tracing and must confine, since a trace says which accesses were denied.
    """
    if name == UNCONFINED:
        if trace:
            raise InputError(f"the sandbox '{name}' hides nothing, so an agent is never run in it")
        with closing(_create_unconfined()) as sandbox:
            yield sandbox, Isolation(name, UNCONFINED, tuple(sandbox.list_gaps()))
        return
    factories = {**SANDBOXES, **CONTAINERS}
    if name not in (None, ANY_CONTAINER, *factories):
        raise InputError(describe_unknown("sandbox", str(name), [*factories, UNCONFINED]))
    if sys.platform != "linux":
        raise SandboxError("isolation needs Linux; on Windows use WSL 2, and on macOS a Linux VM")
    failures = []
    for candidate in CONTAINERS if name == ANY_CONTAINER else [name] if name else SANDBOXES:
        try:
            sandbox = factories[candidate](candidate)
        except SandboxError as error:
            failures.append(f"{candidate}: {error}")
            continue
        with closing(sandbox):
            try:
                isolation = probe_isolation(sandbox, trace=trace)
            except SandboxError as error:
                failures.append(f"{candidate}: {error}")
                continue
            yield sandbox, isolation
            return
    raise SandboxError(f"no sandbox works here, and nothing is run without one ({'; '.join(failures)})")


def _create_unconfined() -> Sandbox:
    """Prefer a supervisor where one can start, since it enforces the limits exactly."""
    if sys.platform == "linux":
        with suppress(SandboxError):
            sandbox = KernelSandbox(UNCONFINED, LimitsOnly)
            try:
                sandbox.run(Job(["true"], Path("/"), limits=Limits(wall_seconds=60, processes=1)))
            except SandboxError:
                sandbox.close()
                raise
            return sandbox
    return PortableSandbox()
