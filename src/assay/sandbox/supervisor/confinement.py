"""The interface between the supervisor and a kernel isolation mechanism."""

from collections.abc import Sequence
from typing import ClassVar

from assay.sandbox.protocol import Job
from assay.sandbox.supervisor.seccomp import Notification, Rule


class Confinement:
    """The supervisor creates one instance for each job."""

    # The processes that the mechanism adds, which do not count against the job's limit.
    helper_process_count: ClassVar[int] = 0

    def __init__(self, job: Job) -> None:
        self.job = job

    @staticmethod
    def list_gaps() -> Sequence[str]:
        """Describe what the mechanism does not confine. Raise SandboxError if it is unavailable."""
        raise NotImplementedError

    def get_seccomp_rules(self) -> Sequence[Rule]:
        return ()

    def confine_child(self) -> Sequence[str]:
        """In the child: confine this process, and return the command to `exec`."""
        raise NotImplementedError

    def emulate_call(self, notification: Notification) -> int | None:
        """Make a notified call on the job's behalf, and return errno or 0. Return None for other calls."""
        return None

    def on_fork(self, pid: int) -> None:
        """Called in the supervisor after the fork."""

    def release_resources(self) -> bool:
        """Release the job's resources, and return True if its command was started."""
        return True
