"""The resource limits of one attempt."""

from pydantic import Field

from assay.core.limits import MEGABYTE
from assay.core.loading import StrictModel
from assay.sandbox import Limits

# A command's wall-clock limit is a large multiple of its CPU limit, so that load cannot change a verdict.
_WALL_TO_CPU_RATIO = 10
_MODEL_FAILURES = 8
# With a cost limit, every request needs max_tokens. This applies if neither the agent nor the model sets it.
DEFAULT_MAX_TOKENS = 16_384


class AttemptLimits(StrictModel):
    agent_seconds: int = Field(default=900, ge=1)
    agent_turns: int = Field(default=30, ge=1)
    command_cpu_seconds: int = Field(default=30, ge=1)
    memory_megabytes: int = Field(default=4096, ge=16)
    processes: int = Field(default=256, ge=1)
    # After this many consecutive failed model requests, the proxy forwards no more in that attempt.
    model_failures: int = Field(
        default=_MODEL_FAILURES, ge=1, exclude_if=lambda count: count == _MODEL_FAILURES
    )

    @property
    def agent_limits(self) -> Limits:
        """The sandbox limits of a headless agent's whole process tree."""
        return Limits(self.agent_seconds, None, self.memory_megabytes * MEGABYTE, self.processes)

    @property
    def command_wall_seconds(self) -> int:
        return self.command_cpu_seconds * _WALL_TO_CPU_RATIO

    @property
    def command_limits(self) -> Limits:
        """The sandbox limits of a single command, such as one shell call of the built-in agent."""
        memory_bytes = self.memory_megabytes * MEGABYTE
        return Limits(self.command_wall_seconds, self.command_cpu_seconds, memory_bytes, self.processes)
