"""Category B on the embedded engine: an answer is a common module that the task's scripts call."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Any, Final, cast

from assay.bench.engines.embedded.answers import Answer, compile_common_module, compile_into_module
from assay.bench.engines.embedded.call_observer import CallObserver
from assay.bench.engines.embedded.invented_names import find_invented_names
from assay.bench.engines.embedded.observations import (
    EXECUTION_ERRORS,
    build_limits,
    convert_diagnostics,
    convert_to_ending,
)
from assay.bench.engines.embedded.task_environment import (
    PERF_FUNCTION,
    TESTS_FUNCTION,
    TaskEnvironment,
    get_task_environment,
)
from assay.bench.engines.protocol import (
    CANDIDATE_MODULE,
    RESULT_OUTPUT,
    TESTS_MODULE,
    Access,
    Conditions,
    Curve,
    Ending,
    Gap,
    Point,
    Script,
    TestRun,
    Trial,
    make_unfinished_point,
)
from assay.bench.tasks.task import PERF_FILE, SCRIPT_FILE, TASK_FILE, Task
from assay.bsl import ONEC, BslError, ErrorKind, LimitExceeded, Program, Session, Unsupported
from assay.bsl.runtime.values import Value
from assay.core.errors import InputError, describe_unknown
from assay.core.hashing import compute_fingerprint
from assay.core.outcome import Blame
from assay.infobase.session import DEFAULT_NOW
from assay.infobase.storage.access_log import AccessKind, AccessLog
from assay.infobase.storage.database import Infobase

_MAX_RESULT_LENGTH: Final = 100_000
_TESTS_TITLE: Final = ONEC.module_title.format(TESTS_MODULE)


def validate_task(task: Task) -> None:
    """Build the infobase and compile the scripts of `task`, which raises InputError if one is invalid."""
    environment = get_task_environment(task, DEFAULT_NOW)
    _ = environment.test_names, task.module and environment.target_module
    object_names = environment.list_object_names()
    for index, name in enumerate(task.expected_objects):
        if name.lower() not in map(str.lower, object_names):
            cause = describe_unknown("object", name, object_names)
            raise environment.parse_document(TASK_FILE).make_error(cause, "expected_objects", index)
    if task.perf is not None:
        _ = environment.perf_program, environment.get_scaled_image(2)


def compile_answer(task: Task, code: str, now: datetime = DEFAULT_NOW) -> Answer:
    """Compile `code`. Raise InputError if the task is on a project, and is invalid."""
    if task.project is None:
        return compile_common_module(task, code)
    compile_code = compile_into_module if task.module else compile_common_module
    return compile_code(task, code, get_task_environment(task, now))


def compile_candidate(task: Task, code: str) -> Program:
    return compile_answer(task, code).program


def run_tests(task: Task, code: str, conditions: Conditions) -> Trial:
    try:
        answer = compile_answer(task, code, conditions.now)
    except InputError as error:
        return Trial(diagnostics=[], balanced=True, entry_point=None, gap=make_task_gap(error))
    program = answer.program
    trial = Trial(
        diagnostics=convert_diagnostics(program.diagnostics),
        balanced=program.balanced,
        entry_point=answer.entry,
    )
    if not program.ok:
        trial["invented"] = find_invented_names(program, code)
    elif answer.entry is not None:
        try:
            runner = _Runner(answer, get_task_environment(task, conditions.now), conditions)
            if names := runner.environment.test_names:
                trial["tests"] = list(map(runner.run_test, names))
            else:
                trial["script"] = runner.run_script()
        except InputError as error:
            trial["script"] = Script(gap=make_task_gap(error))
    return trial


def measure_cost(task: Task, code: str, conditions: Conditions) -> Curve:
    assert task.perf is not None
    points: list[Point] = []
    try:
        answer = compile_answer(task, code, conditions.now)
        runner = _Runner(answer, get_task_environment(task, conditions.now), conditions)
        for size in task.perf.sizes:
            points.append(runner.measure_point(size))
            if "cost" not in points[-1]:
                break
    except InputError as error:
        points.append(Point(size=task.perf.sizes[len(points)], gap=make_task_gap(error)))
    return Curve(points=points)


def convert_to_test_run(name: str, script: Script) -> TestRun:
    """Return `script` as the record of the test `name`. An exception of the test is its `failure`."""
    run = cast(TestRun, {"name": name, **script})
    run.pop("result", None)
    error = run.get("error")
    if error and error["kind"] == ErrorKind.RAISED and error.get("module") == _TESTS_TITLE:
        run["failure"] = run.pop("error")["message"]
    return run


@dataclass(frozen=True, slots=True)
class _Runner:
    """Runs a task's scripts against one compiled answer. Every run has its own session and infobase."""

    answer: Answer
    environment: TaskEnvironment
    conditions: Conditions

    def run_test(self, name: str) -> TestRun:
        limits = build_limits(self.conditions, self.conditions.test_steps)
        return convert_to_test_run(
            name, self._observe_script(self.environment.template.open_session(limits), name)
        )

    def run_script(self) -> Script:
        limits = build_limits(self.conditions, self.conditions.test_steps)
        return self._observe_script(self.environment.template.open_empty_session(limits), TESTS_FUNCTION)

    def measure_point(self, size: int) -> Point:
        environment, conditions = self.environment, self.conditions
        perf, limits = environment.task.perf, build_limits(conditions, conditions.cost_steps)
        assert perf is not None
        session = environment.template.open_session(limits, environment.get_scaled_image(size))
        observer = CallObserver(session, self.answer.convert_error, record_outputs=conditions.record_outputs)
        log = session.host.log
        with closing(session.host.connection), closing(observer):
            text, ending = self._call_script(session, observer, environment.perf_program, PERF_FUNCTION)
            if ending:
                return make_unfinished_point(size, ending)
            point = Point(
                size=size,
                cost=log.count_accesses(CANDIDATE_MODULE, registers_only=perf.count == "register"),
                accesses=_summarize_accesses(log),
                rows=observer.row_count,
                steps=observer.step_count,
            )
            if conditions.record_outputs:
                point["outputs"] = make_text_outputs(text) if type(text) is str else observer.build_outputs()
        return point

    def _observe_script(self, session: Session[Infobase], method: str) -> Script:
        observer = CallObserver(session, self.answer.convert_error)
        with closing(session.host.connection):
            result, ending = self._call_script(session, observer, self.environment.tests_program, method)
        returned = {"result": result[:_MAX_RESULT_LENGTH] if type(result) is str else ""}
        observations = Script(
            caught=observer.caught,
            handled=observer.handled,
            call_count=observer.call_count,
            accesses=_summarize_accesses(session.host.log),
            touched=observer.list_touched_objects(),
        )
        return cast(Script, {**(ending or returned), **observations})

    def _call_script(
        self, session: Session[Infobase], observer: CallObserver, script: Program, method: str
    ) -> tuple[Value, Ending]:
        """Call `method` of `script`. Raise InputError if it fails or returns before calling the answer."""
        file = PERF_FILE if method == PERF_FUNCTION else SCRIPT_FILE
        prefix = "" if method in (PERF_FUNCTION, TESTS_FUNCTION) else f"{method}: "
        is_loaded = False
        try:
            self.answer.load(session, observer)
            is_loaded = True
            result = session.load(script).call(method)
        except EXECUTION_ERRORS as error:
            if not is_loaded or observer.call_count or isinstance(error, Unsupported):
                return None, self._convert_to_ending(error)
            if isinstance(error, BslError) and error.module not in ("", _TESTS_TITLE):
                raise InputError(f"{prefix}{error.module}, line {error.line}: {error}", file) from None
            raise InputError(f"{prefix}{error}", file, error.line if file == SCRIPT_FILE else None) from None
        if not observer.call_count:
            raise InputError(f"{prefix}it never calls the answer", file)
        return result, {}

    def _convert_to_ending(self, error: BslError | LimitExceeded | Unsupported) -> Ending:
        if isinstance(error, BslError):
            return {"error": self.answer.convert_error(error)}
        if isinstance(error, LimitExceeded):
            error.line = self.answer.locate_limit(error.line)
        return convert_to_ending(error)


def make_text_outputs(text: str) -> dict[str, Any]:
    """Return the outputs of a perf.yaml whose `call` returned `text`."""
    if len(text) > _MAX_RESULT_LENGTH:
        text = f"{text[:_MAX_RESULT_LENGTH]}… {compute_fingerprint(text.encode(errors='replace').hex())}"
    return {RESULT_OUTPUT: [text]}


def make_task_gap(error: InputError) -> Gap:
    """Blame `error` on the task. The reason omits the directory, which differs between machines."""
    relative_error = InputError(error.cause, error.file and PurePath(error.file).name, error.line)
    return Gap(reason=str(relative_error), blame=str(Blame.TASK))


def _summarize_accesses(log: AccessLog) -> list[Access]:
    counts: Counter[tuple[str, str, str]] = Counter()
    for access, count in log.counts.items():
        caller = "candidate" if access.module == CANDIDATE_MODULE else "tests"
        target = ", ".join(access.tables) or "temporary tables"
        if access.operation is not AccessKind.QUERY:
            target += f" ({access.detail})"
        counts[caller, str(access.operation), target] += count
    return [
        Access(by=caller, kind=kind, target=target, count=count)
        for (caller, kind, target), count in counts.items()
    ]
