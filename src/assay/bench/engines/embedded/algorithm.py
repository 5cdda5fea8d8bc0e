"""Category A on the embedded engine.

The candidate is a separate module that is called from Python, so it shares neither names nor output with
harness code.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, cast

from assay.bench.engines.embedded.notation import from_bsl, to_bsl
from assay.bench.engines.embedded.observations import (
    EXECUTION_ERRORS,
    build_limits,
    convert_diagnostics,
    convert_to_ending,
)
from assay.bench.engines.initializers import INITIALIZER, wrap_initializers
from assay.bench.engines.protocol import (
    CANDIDATE_MODULE,
    RESULT_OUTPUT,
    Call,
    Conditions,
    Curve,
    Ending,
    Point,
    Trial,
    make_gap,
    make_unfinished_point,
)
from assay.bench.tasks.task import PERF_FILE, Case, PerfSpec, Task
from assay.bsl import Module, Program, compile_module
from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.errors import BslError, Diagnostic, ErrorKind, Limit, LimitExceeded, Unsupported
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import Value
from assay.bsl.session import Session
from assay.bsl.syntax.editing import remove_body
from assay.core.errors import InputError
from assay.core.outcome import Blame

# Functions of 1C that category A may use, though OneScript lacks them.
_ONEC_ONLY_FUNCTIONS = ("ЧислоИзШестнадцатеричнойСтроки",)
CALL_CANDIDATE = "ВызватьКандидата"

# The host of a perf.yaml script's session. It calls the candidate's entry point with the arguments.
type _CandidateCaller = Callable[[Sequence[Value]], Value]


@global_function("ЗавершитьРаботу", "Exit")
def _exit_process(code: int) -> None:
    raise LimitExceeded(Limit.EXIT, "the code ended the process instead of returning")


@global_function(CALL_CANDIDATE)
def _call_candidate(*arguments: Value) -> Value:
    return cast(_CandidateCaller, get_context().host)(arguments)


def _build_candidate_library() -> Library:
    library = Library([_exit_process], STANDARD)
    for name in _ONEC_ONLY_FUNCTIONS:
        if declaration := STANDARD.functions.find_entry(name.lower(), ONEC):
            library.functions.add((name,), None, declaration)
    return library


_CANDIDATE_LIBRARY = _build_candidate_library()
_PERF_LIBRARY = Library([_call_candidate], _CANDIDATE_LIBRARY)


@lru_cache(maxsize=256)
def _compile_cached(code: str) -> Program:
    program = compile_module(code, ONESCRIPT, CANDIDATE_MODULE, library=_CANDIDATE_LIBRARY, drop_body=True)
    # The engine supports Перейти, but an answer must be rejected if OneScript would reject it.
    program.diagnostics += tuple(
        Diagnostic(label.line, label.column, ErrorKind.MISPLACED, "OneScript has no labels or Перейти")
        for label in program.labels[:1]
    )
    return program


def compile_candidate(task: Task, code: str) -> Program:
    return _compile_cached(code)


def find_entry_point(task: Task, program: Program) -> str | None:
    return task.select_entry_point([method.name for method in program.methods if method.is_function])


def prepare_candidate(task: Task, code: str, conditions: Conditions) -> tuple[str, Program, str | None]:
    """Return the source to run, with its initialisers wrapped, its program, and its entry point."""
    program = _compile_cached(code)
    entry = find_entry_point(task, program)
    # Dropping the whole body can also break a module, by leaving a `#Область` unclosed.
    if conditions.run_initializers and entry and (program.scope.variables or not program.ok):
        wrapped_code = wrap_initializers(code, entry)
        wrapped = _compile_cached(wrapped_code)
        if wrapped.ok or (program.ok and has_initializer(wrapped)):
            code = wrapped_code
    return code, _compile_cached(code), entry


def list_dropped_lines(task: Task, code: str, conditions: Conditions) -> list[int]:
    """Return the 1-based numbers of the lines of `code` that are neither compiled nor run."""
    executed = remove_body(prepare_candidate(task, code, conditions)[0], ONESCRIPT)
    pairs = enumerate(zip_longest(code.split("\n"), executed.split("\n"), fillvalue=""), 1)
    return [number for number, (line, executed_line) in pairs if line.strip() and not executed_line.strip()]


def has_initializer(program: Program) -> bool:
    return any(method.name == INITIALIZER for method in program.methods)


def _load_candidate(session: Session[_CandidateCaller | None], program: Program) -> Module:
    module = session.load(program)
    if has_initializer(program):
        module.call(INITIALIZER)
    return module


def _create_session(
    conditions: Conditions, steps: int, library: Library = _CANDIDATE_LIBRARY
) -> Session[_CandidateCaller | None]:
    return Session(
        ONESCRIPT, build_limits(conditions, steps), conditions.now, conditions.seed, library=library
    )


def validate_task(task: Task) -> None:
    if task.perf is not None:
        for error in _compile_perf_script(render_perf_script(task.perf, task.perf.sizes[0])).diagnostics:
            cause = (
                f"`gen` and `call` do not compile: line {error.line} of their combined text: {error.message}"
            )
            raise InputError(cause, task.directory / PERF_FILE)


def run_tests(task: Task, code: str, conditions: Conditions) -> Trial:
    _, program, entry = prepare_candidate(task, code, conditions)
    trial = Trial(
        diagnostics=convert_diagnostics(program.diagnostics), balanced=program.balanced, entry_point=entry
    )
    if program.ok and entry is not None:
        trial["calls"] = list(_run_cases(program, entry, task.cases, conditions))
    return trial


def _run_cases(program: Program, entry: str, cases: Sequence[Case], conditions: Conditions) -> Iterator[Call]:
    steps = conditions.test_steps
    for case in cases:
        call = _run_case(program, entry, case, conditions, steps)
        if "limit" in call and call["limit"]["kind"] == Limit.STEPS:
            steps = min(steps, conditions.test_steps_after_overrun)
        yield call


def _run_case(program: Program, entry: str, case: Case, conditions: Conditions, steps: int) -> Call:
    # Converting arguments and results uses a separate session, outside the candidate's step budget.
    with _create_session(conditions, conditions.cost_steps).activate():
        try:
            arguments = to_bsl(list(case.args))
        except EXECUTION_ERRORS as error:
            return cast(Call, make_gap(Blame.TASK, f"the arguments of a test are not BSL values: {error}"))
        original_arguments = from_bsl(arguments) if case.keeps_args else None
        try:
            module = _load_candidate(_create_session(conditions, steps), program)
            call = Call(value=from_bsl(module.call(entry, [*arguments.items])))
            if case.keeps_args:
                call["kept_args"] = from_bsl(arguments) == original_arguments
        except EXECUTION_ERRORS as error:
            return cast(Call, convert_to_ending(error))
        return call


def render_perf_script(perf: PerfSpec, size: int) -> str:
    return f"{perf.gen.rstrip()}\n{perf.call}".replace("{n}", str(size)).replace("{entry}", CALL_CANDIDATE)


@lru_cache(maxsize=64)
def _compile_perf_script(source: str) -> Program:
    return compile_module(source, ONESCRIPT, name=PERF_FILE, library=_PERF_LIBRARY)


def measure_cost(task: Task, code: str, conditions: Conditions) -> Curve:
    _, program, entry = prepare_candidate(task, code, conditions)
    assert task.perf is not None
    if entry is None or not program.ok:
        return Curve(points=[make_unfinished_point(0, make_gap(Blame.TASK, "the code cannot be called"))])
    points: list[Point] = []
    for size in task.perf.sizes:
        points.append(_measure_size(program, entry, task, size, conditions))
        if "cost" not in points[-1]:
            break
    return {"points": points}


def _measure_size(program: Program, entry: str, task: Task, size: int, conditions: Conditions) -> Point:
    """Run the perf.yaml script in a separate session, so that only the candidate's steps are counted."""
    assert task.perf is not None
    script = _compile_perf_script(render_perf_script(task.perf, size))
    if not script.ok:
        reason = f"{PERF_FILE} does not compile: {script.diagnostics[0].message}"
        return make_unfinished_point(size, make_gap(Blame.TASK, reason))
    candidate_session = _create_session(conditions, conditions.cost_steps)
    try:
        module = _load_candidate(candidate_session, program)
    except EXECUTION_ERRORS as error:
        return make_unfinished_point(size, convert_to_ending(error))
    endings: list[Ending] = []
    results: list[Any] = []
    kept_flags: list[bool] = []
    checks_arguments = conditions.record_outputs and any(case.keeps_args for case in task.cases)

    def call_candidate(arguments: Sequence[Value]) -> Value:
        try:
            originals = list(map(from_bsl, arguments)) if checks_arguments else None
            value = module.call(entry, list(arguments))
            if checks_arguments:
                kept_flags.append(list(map(from_bsl, arguments)) == originals)
            if conditions.record_outputs:
                results.append(from_bsl(value))
            return value
        except EXECUTION_ERRORS as error:
            endings.append(convert_to_ending(error))
            raise

    perf_session = _create_session(conditions, conditions.cost_steps, _PERF_LIBRARY)
    perf_session.host = call_candidate
    try:
        perf_session.load(script)
    except Unsupported as error:
        endings.append(convert_to_ending(error))
    except (BslError, LimitExceeded) as error:
        if isinstance(error, LimitExceeded) and error.limit is Limit.MEMORY:
            # The script shares the process's memory with the candidate.
            endings.append(convert_to_ending(error))
        endings.append(make_gap(Blame.TASK, f"{PERF_FILE} failed: {error}"))
    if endings:
        return make_unfinished_point(size, endings[0])
    point = Point(size=size, cost=candidate_session.steps)
    if conditions.record_outputs:
        point["outputs"] = {RESULT_OUTPUT: results}
    if checks_arguments:
        point["kept_args"] = all(kept_flags)
    return point
