"""Jobs that worker processes execute: one stage of one answer on one engine."""

from dataclasses import dataclass
from enum import StrEnum
from typing import cast

from assay.bench.engines.protocol import (
    Conditions,
    Curve,
    Ending,
    Engine,
    Trial,
    has_memory_limit,
    make_environment_gap,
    make_unfinished_point,
)
from assay.bench.tasks.task import Category, Task
from assay.core.errors import InputError
from assay.workers.worker import require_full_memory_budget
lazy from assay.bench.engines.sandboxing import get_sandbox
lazy from assay.sandbox import SandboxError


class Stage(StrEnum):
    TESTS = "tests"
    COST = "cost"


@dataclass(frozen=True, slots=True)
class Job:
    stage: Stage
    engine: Engine
    task: Task
    code: str
    conditions: Conditions
    # The engine version in the cache key. A worker with another version rejects the job.
    version: str


@dataclass(frozen=True, slots=True)
class EngineSetup:
    version: str
    sandbox: str | None = None


def probe_engine(request: tuple[Engine, Category]) -> EngineSetup | InputError:
    """Return the version and sandbox of a real engine on this machine, or the error that prevents its use."""
    engine, category = request
    try:
        return EngineSetup(engine.version(category), get_sandbox(engine.sandbox).name)
    except SandboxError as error:
        return InputError(f"{error}. `--sandbox none` runs the answers unconfined")
    except InputError as error:
        return error


def make_aborted_result(stage: Stage, ending: Ending, logs: dict[str, str] | None = None) -> Trial | Curve:
    """Return the result of a job that ended with `ending` before observing anything."""
    extra = {"logs": logs} if logs else {}
    if stage is Stage.COST:
        return cast(Curve, {"points": [make_unfinished_point(0, ending)], **extra})
    return cast(Trial, {"diagnostics": [], "balanced": True, "entry_point": None, **ending, **extra})


def _find_engine_mismatch(job: Job) -> str | None:
    """Return why this worker cannot provide the real engine that `job` requires, or None if it can."""
    setup = probe_engine((job.engine, job.task.category))
    if isinstance(setup, InputError):
        return str(setup)
    if setup.version != job.version:
        return f"its version is {setup.version}, not {job.version}"
    return None


def execute_job(job: Job) -> Trial | Curve:
    if job.engine.is_real and (cause := _find_engine_mismatch(job)):
        gap = make_environment_gap(f"a worker cannot use {job.engine.name}: {cause}")
        return make_aborted_result(job.stage, gap)
    run_stage = job.engine.run_tests if job.stage is Stage.TESTS else job.engine.measure_cost
    result = run_stage(job.task, job.code, job.conditions)
    if not job.engine.is_real and has_memory_limit(result):
        require_full_memory_budget()
    return result
