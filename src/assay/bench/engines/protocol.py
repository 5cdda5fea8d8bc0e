"""The interface between scoring and the engines that execute code.

An engine reports observations and never computes a score. Its results are plain JSON, stored unchanged as
evidence.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final, NotRequired, Protocol, Required, TypedDict, cast

from assay.bench.tasks.task import Category, Task
from assay.core.outcome import Blame

# The module names in category B.
CANDIDATE_MODULE: Final = "КодКандидата"
TESTS_MODULE: Final = "Тесты"
# The key of the return values in `Point.outputs`.
RESULT_OUTPUT: Final = "result"


@dataclass(frozen=True, slots=True)
class Conditions:
    """The rules that affect execution. They are part of the cache key."""

    now: datetime
    seed: int
    # The step budget of one test, or of all of a tests.bsl that runs its tests in ПрогнатьТест().
    test_steps: int
    # The step budget of each remaining call in category A, once a call has exceeded `test_steps`.
    test_steps_after_overrun: int
    # The step budget of one size in perf.yaml.
    cost_steps: int
    depth: int
    string_length: int
    collection_size: int
    # Process limits for one answer's tests or cost curve.
    cpu_seconds: int
    memory_mb: int
    # A real engine cannot count steps, so step budgets are converted to CPU time at this rate.
    real_steps_per_second: int
    # If True, category A runs the statements of the module's body that initialise its variables.
    run_initializers: bool = False
    # If True, each point of a cost curve has `outputs`.
    record_outputs: bool = False


class Problem(TypedDict):
    """An error or an exceeded limit. `kind` is a value of `assay.bsl.errors.ErrorKind` or `Limit`."""

    kind: str
    message: str
    # 1-based, or 0 if unknown.
    line: int
    column: NotRequired[int]
    # The module in which a run-time error occurred, unless it is the candidate's.
    module: NotRequired[str]
    # In `Script.handled`, the 1-based number of the call to the answer during which the error occurred.
    call: NotRequired[int]


class Gap(TypedDict):
    """The reason why an observation is missing. `blame` is "task", "harness" or "environment"."""

    reason: str
    blame: str


class Ending(TypedDict, total=False):
    """How an execution ended if it did not return. At most one key is present."""

    error: Problem
    limit: Problem
    gap: Gap


def make_gap(blame: Blame, reason: str) -> Ending:
    return {"gap": {"reason": reason, "blame": str(blame)}}


def make_environment_gap(reason: str) -> Ending:
    return make_gap(Blame.ENVIRONMENT, reason)


class Call(Ending, total=False):
    """The result of one hidden test of category A."""

    # The return value, in the notation of tests.yaml.
    value: Any
    # True if the call did not modify its arguments. Present only if the test sets `keeps_args`.
    kept_args: bool


class Access(TypedDict):
    """The count of identical data accesses. `by` is "candidate" or "tests"."""

    by: str
    kind: str
    target: str
    count: int


class Script(Ending, total=False):
    """The result of running tests.bsl in category B."""

    # The return value of ПрогнатьТест().
    result: str
    # The errors that Попытка blocks in tests.bsl caught, in order, regardless of what the script logged.
    caught: list[Problem]
    # The errors that Попытка blocks in the answer caught, each distinct error once per call to the answer.
    # Absent if the engine cannot observe them.
    handled: list[Problem]
    # The number of calls to the answer.
    call_count: int
    accesses: list[Access]
    # The full names of the configuration's objects that the answer read, wrote or filled. Absent if the
    # engine cannot observe them.
    touched: list[str]


class TestRun(Script, total=False):
    """The result of one test procedure of category B. It passed if it has no ending and no `failure`."""

    name: Required[str]
    # The message of the assertion that failed.
    failure: str


class Trial(TypedDict):
    """The result of compiling an answer and running its hidden tests."""

    # Empty if the module compiles.
    diagnostics: list[Problem]
    # In category B, the diagnostics that name a global function, type or platform name that does not exist.
    invented: NotRequired[list[Problem]]
    balanced: bool
    entry_point: str | None
    # One of these three is present if the module compiles and has an entry point.
    calls: NotRequired[list[Call]]
    script: NotRequired[Script]
    tests: NotRequired[list[TestRun]]
    # Present if it is unknown even whether the module compiles.
    gap: NotRequired[Gap]
    # Present if a process limit terminated the engine, in which case the other fields are meaningless.
    limit: NotRequired[Problem]
    # Raw engine output by log name, for `assay bench artifacts`.
    logs: NotRequired[dict[str, str]]


class Point(Ending):
    size: int
    # Steps in category A, data accesses in category B. Absent if the call did not return.
    cost: NotRequired[int]
    accesses: NotRequired[list[Access]]
    # In category B, the rows that the database returned to the answer, and the answer's BSL steps. Each is
    # absent if the engine cannot count it.
    rows: NotRequired[int]
    steps: NotRequired[int]
    # What the calls produced, by name, in the notation of tests.yaml. `RESULT_OUTPUT` lists the return value
    # of each call. Absent if the engine cannot observe it.
    outputs: NotRequired[dict[str, Any]]
    # True if no call modified its arguments. Present only if a hidden test sets `keeps_args`.
    kept_args: NotRequired[bool]


def make_unfinished_point(size: int, ending: Ending) -> Point:
    return cast(Point, {"size": size, **ending})


def list_endings(result: Trial | Curve) -> list[Ending]:
    """Return `result` and each of its executions."""
    fields = cast(dict[str, Any], result)
    executions = (execution for key in ("calls", "tests", "points") for execution in fields.get(key, ()))
    return [cast(Ending, result), fields.get("script", {}), *executions]


def has_memory_limit(result: Trial | Curve) -> bool:
    return any(ending["limit"]["kind"] == "memory" for ending in list_endings(result) if "limit" in ending)


def escape_structure_key(key: str) -> str:
    """Escape a structure key such as `__date__`, which would otherwise be read as a type marker."""
    return f"\\{key}" if key.startswith("__") else key


class Curve(TypedDict):
    """The cost at each size, up to and including the first at which the call did not return."""

    points: list[Point]
    # The outputs at size 1. Present only if the outputs include a snapshot of changed data.
    control_outputs: NotRequired[dict[str, Any]]
    logs: NotRequired[dict[str, str]]


class Engine(Protocol):
    """An engine is pickled and sent to a worker with each job, so it must hold only settings."""

    @property
    def name(self) -> str: ...

    @property
    def is_real(self) -> bool:
        """True if the engine is an external program, which must first pass each task's canonical solution."""

    @property
    def sandbox(self) -> str | None:
        """The name of a real engine's sandbox, or None for the first available one."""

    @property
    def categories(self) -> tuple[Category, ...]: ...

    def version(self, category: Category) -> str:
        """Return a string that changes whenever measurements could. Raise InputError if unusable."""

    def validate(self, task: Task) -> None:
        """Raise InputError, naming the file, if a task file that only the engine parses is invalid."""

    def run_tests(self, task: Task, code: str, conditions: Conditions) -> Trial: ...

    def measure_cost(self, task: Task, code: str, conditions: Conditions) -> Curve:
        """Measure each size. Requires a perf.yaml, and `code` that compiles and has an entry point."""
