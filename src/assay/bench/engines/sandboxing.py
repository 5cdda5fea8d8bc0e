"""Sandbox access for the real engines. Each worker process opens a sandbox once and reuses it."""

import atexit
from contextlib import ExitStack
from functools import cache

from assay.bench.engines.protocol import Ending, Problem, make_environment_gap
from assay.sandbox import ExceededLimit, Job, JobResult, Sandbox, open_sandbox

MAX_LOG_LENGTH = 20_000


@cache
def get_sandbox(name: str | None) -> Sandbox:
    """Open the sandbox `name` until the process exits. Raise SandboxError if it fails its probe."""
    exit_stack = ExitStack()
    atexit.register(exit_stack.close)
    return exit_stack.enter_context(open_sandbox(name))[0]


def make_limit_ending(job: Job, stopped: ExceededLimit) -> Ending:
    """Convert an exceeded sandbox limit to an `Ending`.

    Wall time depends on the machine's load, so exceeding it is blamed on the environment, not on the answer.
    """
    limits = job.limits
    if stopped is ExceededLimit.WALL:
        return make_environment_gap(f"the engine was still running after {limits.wall_seconds:g} s")
    kind, message = {
        ExceededLimit.CPU: ("cpu", f"used more than {limits.cpu_seconds or 0:g} s of CPU time"),
        ExceededLimit.MEMORY: ("memory", f"needed more than {(limits.memory_bytes or 0) >> 20} MB of memory"),
        ExceededLimit.OUTPUT: ("output", f"printed more than {limits.output_bytes:,} bytes"),
    }[stopped]
    return {"limit": Problem(kind=kind, message=message, line=0)}


def make_stack_overflow_ending() -> Ending:
    return {"limit": Problem(kind="depth", message="calls nested until the stack ran out", line=0)}


def format_process_log(result: JobResult) -> str:
    streams = (("stdout", result.stdout), ("stderr", result.stderr))
    parts = [f"{name}:\n{data[:MAX_LOG_LENGTH].decode(errors='replace')}" for name, data in streams if data]
    return "\n".join([f"exit code {result.exit_code}", *parts])
