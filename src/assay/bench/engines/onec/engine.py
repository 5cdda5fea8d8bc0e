"""Compiles and tests an answer in real 1C, and measures its cost."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final, cast

from assay.bench.engines.embedded import platform
from assay.bench.engines.embedded.engine import compute_source_digest
from assay.bench.engines.embedded.invented_names import find_invented_names
from assay.bench.engines.embedded.task_environment import (
    TESTS_FUNCTION,
    TaskEnvironment,
    get_task_environment,
)
from assay.bench.engines.onec.dump import build_metadata_files, build_module_files
from assay.bench.engines.onec.fixtures import generate_fixture_code
from assay.bench.engines.onec.infobase_cache import get_or_build_infobase
from assay.bench.engines.onec.installation import find_installation
from assay.bench.engines.onec.modules import (
    LINES_BEFORE_SCRIPT,
    Modules,
    build_modules,
    build_test_dispatch,
    can_disable_safe_mode,
)
from assay.bench.engines.onec.workspace import (
    SessionResult,
    SetupError,
    Workspace,
    is_candidate_module,
    open_workspace,
)
from assay.bench.engines.protocol import (
    CANDIDATE_MODULE,
    TESTS_MODULE,
    Conditions,
    Curve,
    Ending,
    Gap,
    Point,
    Problem,
    Script,
    Trial,
    make_environment_gap,
    make_unfinished_point,
)
from assay.bench.tasks.task import SCRIPT_FILE, Category, Task
from assay.bsl import ONEC, ErrorKind, Program, tokenize
from assay.bsl.classification import classify_error
from assay.core.errors import InputError, describe_unknown
from assay.core.outcome import Blame
from assay.sandbox import ANY_CONTAINER, CONTAINERS

_SAFE_MODE_GAP: Final = Gap(
    reason="the answer can switch 1C's safe mode off, so its result could not be trusted",
    blame=str(Blame.HARNESS),
)
_PROJECT_GAP: Final = Gap(reason="the 1c engine does not run tasks on a project", blame=str(Blame.HARNESS))
_QUERY_POSITION: Final = re.compile(r"\): \{\(\d+, \d+\)\}: ")
_SETUP_ERRORS: Final = (SetupError, OSError, InputError)


@dataclass(frozen=True, slots=True)
class OneCEngine:
    container: str | None = None
    # None means the value of ASSAY_1C_IMAGE on the machine that runs the job.
    image: str | None = None
    name: str = "1c"
    is_real: bool = True
    categories: tuple[Category, ...] = (Category.B,)

    def __post_init__(self) -> None:
        if self.container not in (None, *CONTAINERS):
            cause = describe_unknown("container engine", str(self.container), CONTAINERS)
            raise InputError(f"the {self.name} engine runs only in a container: {cause}")

    @property
    def sandbox(self) -> str:
        return self.container or ANY_CONTAINER

    def version(self, category: Category) -> str:
        return f"{find_installation(self.sandbox, self.image).version}+{compute_source_digest(category)}"

    def validate(self, task: Task) -> None:
        platform.validate_task(task)

    def run_tests(self, task: Task, code: str, conditions: Conditions) -> Trial:
        if task.project:
            return Trial(diagnostics=[], balanced=True, entry_point=None, gap=_PROJECT_GAP)
        entry, program = _analyze_candidate(task, code)
        trial, logs = Trial(diagnostics=[], balanced=program.balanced, entry_point=entry), dict[str, str]()
        try:
            environment = get_task_environment(task, conditions.now)
            test_names, fixture_code = environment.test_names, _get_fixture_code(environment, 0)
            # Test procedures start with the fixtures loaded, whereas `TESTS_FUNCTION` loads them itself.
            modules = build_modules(
                conditions.now,
                build_test_dispatch(test_names) if test_names else f"Возврат {TESTS_FUNCTION}();",
                answer=code,
                entry=entry or "НетТочкиВхода",
                script=task.files[SCRIPT_FILE],
                fixture_code="" if test_names else fixture_code,
            )
            preloaded_code = fixture_code if test_names else ""
            with self._prepare_workspace(environment, preloaded_code, modules, conditions, logs) as workspace:
                trial["diagnostics"] = _refine_error_kinds(workspace.check_modules(), program)
                if trial["diagnostics"]:
                    # 1C stops at the first syntax error, so the embedded compiler classifies the names.
                    trial["invented"] = find_invented_names(program, code)
                if trial["diagnostics"] or entry is None:
                    return trial
                if can_disable_safe_mode(code):
                    trial["script"] = Script(gap=_SAFE_MODE_GAP)
                    return trial
                runs = [
                    workspace.run_session_on_copy(f"{modules.key}{index}", conditions.test_steps, name)
                    for index, name in enumerate(test_names)
                ] or [workspace.run_session(modules.key, conditions.test_steps)]
        except _SETUP_ERRORS as error:
            return cast(Trial, {**trial, **_convert_setup_error(error), "logs": logs})
        scripts = [_convert_to_script(run, modules) for run in runs]
        if test_names:
            trial["tests"] = list(map(platform.convert_to_test_run, test_names, scripts, strict=True))
        else:
            trial["script"] = scripts[0]
        if any(run.ending for run in runs):
            trial["logs"] = logs
        return trial

    def measure_cost(self, task: Task, code: str, conditions: Conditions) -> Curve:
        if task.project:
            return Curve(points=[Point(size=0, gap=_PROJECT_GAP)])
        (entry, _), perf = _analyze_candidate(task, code), task.perf
        assert perf is not None and entry is not None
        points: list[Point] = []
        for size in perf.sizes:
            logs: dict[str, str] = {}
            try:
                environment = get_task_environment(task, conditions.now)
                modules = build_modules(
                    conditions.now, perf.call, answer=code, entry=entry, script=environment.perf_helpers
                )
                fixtures = _get_fixture_code(environment, size)
                with self._prepare_workspace(environment, fixtures, modules, conditions, logs) as workspace:
                    run = workspace.run_session(modules.key, conditions.cost_steps)
                ending = _get_ending(run, modules)
            except _SETUP_ERRORS as error:
                ending = _convert_setup_error(error)
            if ending:
                return Curve(points=[*points, make_unfinished_point(size, ending)], logs=logs)
            cost = run.accesses.register_reads if perf.count == "register" else run.accesses.total
            point = Point(size=size, cost=cost, accesses=run.accesses.to_list())
            if run.accesses.row_count is not None:
                point["rows"] = run.accesses.row_count
            if conditions.record_outputs and run.report["is_text"]:
                point["outputs"] = platform.make_text_outputs(run.report["result"])
            points.append(point)
        return Curve(points=points)

    @contextmanager
    def _prepare_workspace(
        self,
        environment: TaskEnvironment,
        fixture_code: str,
        modules: Modules,
        conditions: Conditions,
        logs: dict[str, str],
    ) -> Iterator[Workspace]:
        installation, metadata = find_installation(self.sandbox, self.image), _get_metadata_files(environment)
        infobase_file = get_or_build_infobase(installation, conditions, metadata, fixture_code, logs)
        with open_workspace(installation, conditions, logs, infobase_file) as workspace:
            workspace.load_configuration(metadata | build_module_files(modules))
            yield workspace


@lru_cache(maxsize=4)
def _get_metadata_files(environment: TaskEnvironment) -> dict[str, str]:
    return build_metadata_files(environment.template)


@lru_cache(maxsize=8)
def _get_fixture_code(environment: TaskEnvironment, size: int) -> str:
    template = environment.template
    image = environment.get_scaled_image(size) if size else template.image
    return generate_fixture_code(template.configuration, image)


def _analyze_candidate(task: Task, code: str) -> tuple[str | None, Program]:
    """Parse `code` with the embedded compiler, since 1C reports neither entry point nor block balance."""
    answer = platform.compile_answer(task, code)
    return answer.entry, answer.program


def _refine_error_kinds(errors: list[Problem], program: Program) -> list[Problem]:
    """Take each error's kind from the embedded compiler if it reports the same line and message.

    1C uses the same message for several kinds of error.
    """
    kinds = {
        (diagnostic.line, diagnostic.message): str(diagnostic.kind)
        for diagnostic in reversed(program.diagnostics)
    }
    return [error | {"kind": kinds.get((error["line"], error["message"]), error["kind"])} for error in errors]


def _convert_setup_error(error: Exception) -> Ending:
    if isinstance(error, InputError):
        return {"gap": platform.make_task_gap(error)}
    return make_environment_gap(str(error))


def _get_ending(run: SessionResult, modules: Modules) -> Ending:
    if "error" in run.report:
        return {"error": _convert_reported_error(run.report["error"], modules)}
    return run.ending


def _convert_to_script(run: SessionResult, modules: Modules) -> Script:
    caught = [_convert_reported_error(error, modules) for error in run.report.get("caught", ())]
    outcome = dict(_get_ending(run, modules)) or {"result": run.report["result"]}
    observations = Script(
        caught=caught, accesses=run.accesses.to_list(), touched=sorted(run.accesses.touched_objects)
    )
    return cast(Script, {**outcome, **observations})


def _convert_reported_error(error: dict[str, Any], modules: Modules) -> Problem:
    """Convert an error that harness.bsl reported to a `Problem`.

    1C does not distinguish ВызватьИсключение from other errors, so the failing line is inspected.
    """
    message, line, module = error["message"], int(error["line"]), error["module"]
    in_tests = TESTS_MODULE in module.split(".")
    if in_tests:
        source = modules.tests
    else:
        source = modules.common[CANDIDATE_MODULE] if is_candidate_module(module) else ""
    kind = ErrorKind.QUERY if _QUERY_POSITION.search(message) else classify_error(message, ONEC)
    if kind is ErrorKind.OTHER and line in _find_raise_lines(source):
        kind = ErrorKind.RAISED
    if in_tests:
        line -= LINES_BEFORE_SCRIPT
    problem = Problem(kind=str(kind), message=message, line=line)
    if module and not is_candidate_module(module):
        problem["module"] = ONEC.module_title.format(TESTS_MODULE) if in_tests else module
    return problem


@lru_cache(maxsize=2)
def _find_raise_lines(source: str) -> set[int]:
    return {token.line for token in tokenize(source, ONEC) if token.kind == "raise"}
