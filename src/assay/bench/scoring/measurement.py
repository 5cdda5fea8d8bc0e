"""Measurement of answers, reusing results from the run and the cache. Identical code is executed once."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from assay.bench.engines.embedded.engine import EmbeddedEngine
from assay.bench.engines.jobs import EngineSetup, Job, Stage, make_aborted_result, probe_engine
from assay.bench.engines.project_transfer import execute_jobs
from assay.bench.engines.protocol import (
    Curve,
    Engine,
    Problem,
    Trial,
    has_memory_limit,
    list_endings,
    make_environment_gap,
)
from assay.bench.engines.registry import get_engine_environment
from assay.bench.scoring.evidence import MeasurementSample
from assay.bench.scoring.rules import Rules
from assay.bench.scoring.verdict import (
    FunnelStage,
    Measurement,
    Verdict,
    format_ending,
    judge_answer,
    needs_cost_measurement,
    select_axes,
)
from assay.bench.tasks.task import CANONICAL_FILE, Category, Task
from assay.core import system
from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint
from assay.core.outcome import Blame
from assay.report.terminal import OnProgress
from assay.runs.store import RESULTS_DIRECTORY
from assay.workers.cache import Cache
from assay.workers.cluster import connect_cluster
from assay.workers.pool import Executor, FailureKind, WorkerFailure, WorkerLimits, WorkerPool

CACHE_DIRECTORY = RESULTS_DIRECTORY / ".measure_cache"


@dataclass(frozen=True, slots=True)
class Candidate:
    task: Task
    code: str
    # The axes to measure, or None for all applicable axes.
    axes: Collection[str] | None = None


def get_reference_candidate(task: Task, rules: Rules) -> Candidate | None:
    """Return the canonical solution of `task`, if `rules` compare each answer's cost curve with its curve."""
    if task.perf and rules.protocol.optimization.needs_reference and CANONICAL_FILE in task.files:
        return Candidate(task, task.files[CANONICAL_FILE])
    return None


def get_worker_limits(rules: Rules) -> WorkerLimits:
    return WorkerLimits(rules.conditions.cpu_seconds, rules.conditions.memory_mb)


def create_worker_pool(rules: Rules, jobs: int | None) -> WorkerPool:
    return WorkerPool(jobs or system.count_cpus(), get_worker_limits(rules), get_engine_environment())


@contextmanager
def open_executor(rules: Rules, jobs: int | None, cluster: str | None) -> Iterator[Executor]:
    if cluster is None:
        yield create_worker_pool(rules, jobs)
    else:
        with connect_cluster(cluster, get_worker_limits(rules), get_engine_environment) as executor:
            yield executor


def is_transient(result: Any) -> bool:
    """Return True if a retry could give a different result, in which case `result` must not be reused."""
    return has_gap_with_blame(result, Blame.ENVIRONMENT)


def select_reusable_results(
    samples: Mapping[tuple[Stage, str], MeasurementSample],
) -> dict[tuple[Stage, str], Any]:
    return {key: sample["result"] for key, sample in samples.items() if not is_transient(sample["result"])}


def format_cache_key(stage: Stage, key: str) -> str:
    return f"{key}.{stage}"


def has_gap_with_blame(result: Any, blame: Blame) -> bool:
    return any(ending["gap"]["blame"] == blame for ending in list_endings(result) if "gap" in ending)


@dataclass
class Measurer:
    rules: Rules
    executor: Executor
    engine: Engine = field(default_factory=EmbeddedEngine)
    cache: Cache = field(default_factory=lambda: Cache(None))
    # Results by stage and key. A resumed run starts with those in its evidence.
    results: dict[tuple[Stage, str], Any] = field(default_factory=dict)
    on_result: Callable[[Stage, str, Any], None] | None = None
    on_progress: OnProgress | None = None
    _setups: dict[Category, EngineSetup] = field(default_factory=dict, init=False)

    def get_setup(self, category: Category) -> EngineSetup:
        """Return the engine's version and sandbox for `category`. Raise InputError if it is unusable."""
        if category not in self._setups:
            self._setups[category] = self._probe_engine(category)
        return self._setups[category]

    def _probe_engine(self, category: Category) -> EngineSetup:
        engine = self.engine
        if category not in engine.categories:
            raise InputError(f"the {engine.name} engine does not run category {category}")
        if not engine.is_real:
            return EngineSetup(engine.version(category))
        ((_, outcome),) = self.executor.map(probe_engine, [(engine, category)])
        if isinstance(outcome, EngineSetup):
            return outcome
        if isinstance(outcome, WorkerFailure):
            raise InputError(f"{engine.name} failed to start: {outcome.detail}")
        raise outcome

    def compute_key(self, candidate: Candidate) -> str:
        task, conditions = candidate.task, repr(self.rules.conditions)
        version = self.get_setup(task.category).version
        return compute_fingerprint(self.engine.name, version, conditions, task.fingerprint, candidate.code)

    def measure_candidates(self, candidates: Sequence[Candidate]) -> list[Measurement]:
        keys = [self.compute_key(candidate) for candidate in candidates]
        unique_candidates = dict(zip(keys, candidates, strict=True))
        perf_candidates = {
            key: candidate
            for key, candidate in zip(keys, candidates, strict=True)
            if candidate.task.perf and "O" in select_axes(candidate.task, self.rules, candidate.axes)
        }
        self._run_stage(Stage.TESTS, unique_candidates, later_count=len(perf_candidates))
        cost_candidates = {
            key: candidate
            for key, candidate in perf_candidates.items()
            if needs_cost_measurement(candidate.task, self.results[Stage.TESTS, key], self.rules)
        }
        cost_tasks = {candidate.task.id: candidate.task for candidate in cost_candidates.values()}
        reference_keys = {}
        for task in cost_tasks.values():
            if reference := get_reference_candidate(task, self.rules):
                reference_keys[task.id] = self.compute_key(reference)
                cost_candidates[reference_keys[task.id]] = reference
        skipped_count = len(perf_candidates.keys() - cost_candidates.keys())
        self._run_stage(Stage.COST, cost_candidates, earlier_count=len(unique_candidates) + skipped_count)
        return [
            Measurement(
                candidate.code,
                self.results[Stage.TESTS, key],
                self.results.get((Stage.COST, key)),
                self.results.get((Stage.COST, reference_keys.get(candidate.task.id, ""))),
            )
            for key, candidate in zip(keys, candidates, strict=True)
        ]

    def measure_curves(self, candidates: Sequence[Candidate]) -> list[Curve]:
        """Measure the cost of `candidates` without running their tests."""
        keys = [self.compute_key(candidate) for candidate in candidates]
        self._run_stage(Stage.COST, dict(zip(keys, candidates, strict=True)))
        return [self.results[Stage.COST, key] for key in keys]

    def judge_candidates(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        pairs = zip(candidates, self.measure_candidates(candidates), strict=True)
        return [
            judge_answer(candidate.task, measurement, self.rules, candidate.axes)
            for candidate, measurement in pairs
        ]

    def _run_stage(
        self, stage: Stage, candidates: dict[str, Candidate], *, earlier_count: int = 0, later_count: int = 0
    ) -> None:
        """Put the result of `stage` for each of `candidates` in `results`, executing only the missing ones.

        `earlier_count` and `later_count` are the other stage's job counts, for reporting overall progress.
        """
        pending_keys = []
        for key in candidates:
            if (stage, key) not in self.results:
                if (cached := self.cache.get(format_cache_key(stage, key))) is None:
                    pending_keys.append(key)
                else:
                    self._store_result(stage, key, cached)
        if self.engine.is_real:
            failures = self._check_canonical_solutions(stage, [candidates[key].task for key in pending_keys])
            for key in pending_keys:
                if failure := failures.get(candidates[key].task.id):
                    self._store_result(stage, key, failure)
            pending_keys = [key for key in pending_keys if (stage, key) not in self.results]
        # Group the jobs by task, since engines cache the environments of the most recent tasks.
        pending_keys.sort(key=lambda key: candidates[key].task.id)
        jobs = [self._create_job(stage, candidates[key].task, candidates[key].code) for key in pending_keys]
        completed_count = earlier_count + len(candidates) - len(pending_keys)
        total_count = earlier_count + len(candidates) + later_count
        with closing(execute_jobs(self.executor, jobs)) as outcomes:
            for index, outcome in outcomes:
                result = _get_job_result(outcome, stage)
                self._store_result(stage, pending_keys[index], result)
                # A worker failure, such as a CPU or memory limit, depends on the machine and is not cached.
                if not (
                    isinstance(outcome, WorkerFailure) or is_transient(result) or has_memory_limit(result)
                ):
                    self.cache.put(format_cache_key(stage, pending_keys[index]), result)
                completed_count += 1
                if self.on_progress:
                    self.on_progress(completed_count, total_count)

    def _create_job(self, stage: Stage, task: Task, code: str) -> Job:
        return Job(
            stage, self.engine, task, code, self.rules.conditions, self.get_setup(task.category).version
        )

    def _check_canonical_solutions(
        self, stage: Stage, requested_tasks: Sequence[Task]
    ) -> dict[str, Trial | Curve]:
        """Run each task's canonical solution, and return a gap result for each task id where it fails.

        The gap is used as the result of every answer to that task, and is never cached.
        """
        tasks = list({task.id: task for task in requested_tasks}.values())
        jobs = [self._create_job(stage, task, task.files.get(CANONICAL_FILE, "")) for task in tasks]
        failures = {}
        for index, outcome in execute_jobs(self.executor, jobs):
            task, code = tasks[index], jobs[index].code
            result: Any = _get_job_result(outcome, stage)
            if stage is Stage.COST:
                cause = format_ending(result["points"][-1])
            else:
                funnel_outcome = judge_answer(task, Measurement(code, result), self.rules, ("M",))["outcome"]
                cause = None if funnel_outcome["stage"] is FunnelStage.SOLVED else funnel_outcome["message"]
            if cause is not None:
                gap = make_environment_gap(f"the canonical solution fails on {self.engine.name}: {cause}")
                logs = {f"canonical: {name}": log for name, log in result.get("logs", {}).items()}
                failures[task.id] = make_aborted_result(stage, gap, logs)
        return failures

    def _store_result(self, stage: Stage, key: str, result: Any) -> None:
        self.results[stage, key] = result
        if self.on_result:
            self.on_result(stage, key, result)


def _get_job_result(outcome: Trial | Curve | WorkerFailure, stage: Stage) -> Trial | Curve:
    """Return `outcome`, with a worker failure converted to an exceeded limit or a gap."""
    if not isinstance(outcome, WorkerFailure):
        return outcome
    if outcome.kind in (FailureKind.CPU, FailureKind.MEMORY):
        limit = Problem(kind=str(outcome.kind), message=outcome.detail, line=0)
        return make_aborted_result(stage, {"limit": limit})
    blame = Blame.HARNESS if outcome.kind is FailureKind.ERROR else Blame.ENVIRONMENT
    return make_aborted_result(stage, {"gap": {"reason": outcome.detail, "blame": str(blame)}})
