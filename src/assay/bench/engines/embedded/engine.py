"""The built-in engine. Each category's runner is imported on first use."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Protocol

from assay.bench.engines.protocol import RESULT_OUTPUT, Conditions, Curve, Problem, Trial
from assay.bench.tasks.task import Category, Task
from assay.core.hashing import hash_source_files
lazy from assay.bench.engines.embedded import algorithm, platform
lazy from assay.bench.engines.embedded.observations import convert_diagnostics
lazy from assay.bsl import Program

_SOURCE_DIRECTORIES = frozendict(
    {
        Category.A: ("bsl", "bench/engines"),
        Category.B: ("bsl", "bench/engines", "infobase"),
    }
)


class _Runner(Protocol):
    def compile_candidate(self, task: Task, code: str) -> Program: ...

    def validate_task(self, task: Task) -> None: ...

    def run_tests(self, task: Task, code: str, conditions: Conditions) -> Trial: ...

    def measure_cost(self, task: Task, code: str, conditions: Conditions) -> Curve: ...


def _get_runner(task: Task) -> _Runner:
    return algorithm if task.category is Category.A else platform


def find_compile_errors(task: Task, code: str) -> list[Problem]:
    """Compile `code` in this process without running it, and return its errors."""
    return convert_diagnostics(_get_runner(task).compile_candidate(task, code).diagnostics)


@cache
def compute_source_digest(category: Category) -> str:
    package = Path(__file__).parents[3]
    return hash_source_files(
        path
        for directory in _SOURCE_DIRECTORIES[category]
        for path in (package / directory).rglob("*.*")
        if path.is_file() and path.suffix != ".pyc" and path.parent.name != "__pycache__"
    )


@dataclass(frozen=True, slots=True)
class EmbeddedEngine:
    name: str = "embedded"
    is_real: bool = False
    sandbox: str | None = None
    categories: tuple[Category, ...] = tuple(Category)

    def version(self, category: Category) -> str:
        """Return a digest of the engine's source, so that any edit invalidates cached measurements."""
        return compute_source_digest(category)

    def validate(self, task: Task) -> None:
        _get_runner(task).validate_task(task)

    def run_tests(self, task: Task, code: str, conditions: Conditions) -> Trial:
        return _get_runner(task).run_tests(task, code, conditions)

    def measure_cost(self, task: Task, code: str, conditions: Conditions) -> Curve:
        runner = _get_runner(task)
        curve = runner.measure_cost(task, code, conditions)
        if task.perf and curve["points"][0].get("outputs", {}).keys() - {RESULT_OUTPUT}:
            control_task = replace(task, perf=replace(task.perf, sizes=[1]))
            (point,) = runner.measure_cost(control_task, code, conditions)["points"]
            curve["control_outputs"] = point.get("outputs", {})
        return curve
