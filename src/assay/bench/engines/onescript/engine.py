"""Compiles and tests an answer in real OneScript, and measures its cost.

Expected values never enter the sandbox: OneScript reports each return value, and Assay compares it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, cast

from assay.bench.engines.embedded import algorithm
from assay.bench.engines.embedded.engine import compute_source_digest
from assay.bench.engines.embedded.observations import convert_diagnostics
from assay.bench.engines.initializers import INITIALIZER
from assay.bench.engines.onescript.driver import Driver, DriverResult
from assay.bench.engines.onescript.installation import find_installation
from assay.bench.engines.onescript.instrumentation import (
    CANDIDATE_VARIABLE,
    COST_VARIABLE,
    RESULTS_VARIABLE,
    instrument_module,
    instrument_workload,
)
from assay.bench.engines.onescript.serialization import pack_value, unpack_value
from assay.bench.engines.protocol import (
    RESULT_OUTPUT,
    Call,
    Conditions,
    Curve,
    Ending,
    Point,
    Problem,
    Trial,
    make_environment_gap,
    make_gap,
    make_unfinished_point,
)
from assay.bench.tasks.task import PERF_FILE, Case, Category, Task
from assay.bsl import ONESCRIPT, ErrorKind, Program, tokenize
from assay.bsl.classification import classify_error
from assay.bsl.syntax.editing import export_method, remove_body
from assay.core.outcome import Blame
from assay.sandbox import SandboxError

_CANDIDATE_FILE: Final = "candidate.os"
_POLYFILL_PATH: Final = Path(__file__).with_name("polyfill.bsl")
_POLYFILL_NAME: Final = "числоизшестнадцатеричнойстроки"

_COMPILE_TEMPLATE: Final = f"""
Доложить("started");
Попытка
	ЗагрузитьСценарий("{_CANDIDATE_FILE}");
Исключение
	ДоложитьОшибку("refused", ИнформацияОбОшибке());
	ЗавершитьРаботу(0);
КонецПопытки;
Доложить("compiled");
"""
_TEST_TEMPLATE: Final = f"""
Аргументы = Распаковать(Задание[{{number}}]);
До = Упаковать(Аргументы);
{{variables}}
Попытка
	Кандидат = ЗагрузитьСценарий("{_CANDIDATE_FILE}"); {{initialize}}
	Итог = Кандидат.{{entry}}({{arguments}});
	Доложить("value", Упаковать(Итог), До, Упаковать(Аргументы));
Исключение
	ДоложитьОшибку("error", ИнформацияОбОшибке());
КонецПопытки;
"""
_COST_TEMPLATE: Final = f"""
Кандидат = ЗагрузитьСценарий("{{size}}{_CANDIDATE_FILE}");
Итоги = Новый Массив;
Попытка
	{{initialize}}
	ЗагрузитьСценарий("{{size}}load.os",
		Новый Структура("{CANDIDATE_VARIABLE}, {RESULTS_VARIABLE}", Кандидат, Итоги));
	Доложить("cost", Строка(Кандидат.{COST_VARIABLE}), {{results}});
Исключение
	ДоложитьОшибку("error", ИнформацияОбОшибке());
КонецПопытки;
"""


@dataclass(frozen=True, slots=True)
class OneScriptEngine:
    sandbox: str | None = None
    # The path of oscript. By default, each machine finds its own.
    program: str | None = None
    name: str = "oscript"
    is_real: bool = True
    categories: tuple[Category, ...] = (Category.A,)

    def version(self, category: Category) -> str:
        return f"{find_installation(self.program).version}+{compute_source_digest(category)}"

    def validate(self, task: Task) -> None:
        algorithm.validate_task(task)

    def run_tests(self, task: Task, code: str, conditions: Conditions) -> Trial:
        code, program, entry = algorithm.prepare_candidate(task, code, conditions)
        trial = Trial(diagnostics=[], balanced=program.balanced, entry_point=entry)
        module, calls, logs = _prepare_module(code, entry), list[Call](), {}
        steps = conditions.test_steps
        try:
            # A test that terminates the process fails alone: a new process runs the remaining tests.
            while True:
                cases = task.cases[len(calls) :] if entry else []
                output = self._create_driver(conditions).run(
                    _COMPILE_TEMPLATE
                    + "".join(_render_test(program, entry, *pair) for pair in enumerate(cases)),
                    {_CANDIDATE_FILE: module},
                    [pack_value(case.args) for case in cases],
                    steps,
                )
                logs[f"oscript, from test {len(calls) + 1}"] = output.log
                if not output.reports or (len(output.reports) == 1 and "error" in output.ending):
                    gap = make_environment_gap("OneScript did not get as far as compiling")
                    return _abort_trial(trial, gap, logs)
                if len(output.reports) == 1:
                    return _abort_trial(trial, output.ending, logs)
                _, compile_report, *results = output.reports
                if compile_report[0] == "refused":
                    # OneScript reports only the first error, so the embedded compiler supplies the others.
                    trial["diagnostics"] = [
                        _parse_error_report(compile_report, module),
                        *convert_diagnostics(program.diagnostics[1:]),
                    ]
                    return trial
                calls += [
                    _parse_call_report(case, result, module)
                    for case, result in zip(cases, results, strict=False)
                ]
                if len(results) < len(cases):
                    calls.append(cast(Call, output.ending))
                    steps = conditions.test_steps_after_overrun if "limit" in output.ending else steps
                if entry is None or len(calls) == len(task.cases):
                    break
        except SandboxError as error:
            return _abort_trial(trial, make_environment_gap(str(error)), logs)
        if entry is not None:
            trial["calls"] = calls
        if len(logs) > 1 or any("value" not in call for call in calls):
            trial["logs"] = logs
        return trial

    def measure_cost(self, task: Task, code: str, conditions: Conditions) -> Curve:
        code, program, entry = algorithm.prepare_candidate(task, code, conditions)
        perf = task.perf
        assert perf is not None and entry is not None
        if not program.ok:
            reason = f"Assay's compiler cannot prepare it for costing: {program.diagnostics[0].message}"
            return Curve(points=[make_unfinished_point(0, make_gap(Blame.HARNESS, reason))])
        instrumented, modules = instrument_module(_prepare_module(code, entry)), {}
        for size in perf.sizes:
            modules[f"{size}{_CANDIDATE_FILE}"] = instrumented.text
            modules[f"{size}load.os"] = instrument_workload(algorithm.render_perf_script(perf, size), entry)
        fields = {
            "initialize": _render_initialization(program),
            "results": "Упаковать(Итоги)" if conditions.record_outputs else '""',
        }
        try:
            output = self._create_driver(conditions).run(
                'Доложить("started");'
                + "".join(_COST_TEMPLATE.format(size=size, **fields) for size in perf.sizes),
                modules,
                [],
                conditions.cost_steps,
                count_lines=True,
            )
        except SandboxError as error:
            return Curve(points=[make_unfinished_point(0, make_environment_gap(str(error)))])
        points = _parse_cost_reports(output, list(perf.sizes), instrumented.original_lines)
        if "cost" in points[-1]:
            return Curve(points=points)
        return Curve(points=points, logs={"cost": output.log})

    def _create_driver(self, conditions: Conditions) -> Driver:
        return Driver(find_installation(self.program), self.sandbox, conditions)


def _prepare_module(code: str, entry: str | None) -> str:
    """Drop module-level statements, export `entry` and append the polyfill, preserving line numbers."""
    text = export_method(remove_body(code.replace("\r\n", "\n"), ONESCRIPT), entry or "", ONESCRIPT)
    tokens = tokenize(text)
    preceding_kinds = {
        tokens[index - 1].kind for index, token in enumerate(tokens) if token.value == _POLYFILL_NAME
    }
    needs_polyfill = preceding_kinds and "function" not in preceding_kinds
    return f"{text}\n{_POLYFILL_PATH.read_text('utf-8') if needs_polyfill else ''}"


def _render_initialization(program: Program) -> str:
    return f"Кандидат.{INITIALIZER}();" if algorithm.has_initializer(program) else ""


def _render_test(program: Program, entry: str | None, case_index: int, case: Case) -> str:
    names = [f"П{index}" for index in range(len(case.args))]
    variables = " ".join(f"{name} = Аргументы[{index}];" for index, name in enumerate(names))
    return _TEST_TEMPLATE.format(
        initialize=_render_initialization(program),
        number=case_index,
        variables=variables,
        entry=entry,
        arguments=", ".join(names),
    )


def _abort_trial(trial: Trial, ending: Ending, logs: dict[str, str]) -> Trial:
    return cast(Trial, {**trial, **ending, "logs": logs})


def _parse_error_report(report: list[Any], module: str) -> Problem:
    """Convert an error report to a `Problem`.

    OneScript does not distinguish ВызватьИсключение from other errors, so the failing line of `module` is
    inspected.
    """
    _, message, line_text, file = report
    line = int(line_text) if line_text.isdecimal() and file.endswith(_CANDIDATE_FILE) else 0
    kind = classify_error(message, ONESCRIPT)
    if kind is ErrorKind.OTHER and any(
        token.kind == "raise" and token.line == line for token in tokenize(module)
    ):
        kind = ErrorKind.RAISED
    return Problem(kind=str(kind), message=message, line=line)


def _parse_call_report(case: Case, report: list[Any], module: str) -> Call:
    kind, value, arguments_before, arguments_after = report
    if kind == "error":
        return Call(error=_parse_error_report(report, module))
    call = Call(value=unpack_value(value))
    if case.keeps_args:
        call["kept_args"] = arguments_before == arguments_after
    return call


def _parse_cost_reports(
    output: DriverResult, sizes: list[int], original_lines: dict[int, int]
) -> list[Point]:
    if not output.reports:
        return [make_unfinished_point(0, make_environment_gap("OneScript did not start"))]
    reports = output.reports[1:]
    if len(reports) < len(sizes):
        # -codestat writes its counts only on a normal exit, so the smaller sizes are lost too.
        return [make_unfinished_point(sizes[len(reports)], output.ending)]
    points: list[Point] = []
    for size, report in zip(sizes, reports, strict=True):
        counts = output.line_counts.get(f"{size}{_CANDIDATE_FILE}")
        if report[0] == "error" and report[3].endswith(_CANDIDATE_FILE):
            error = _parse_error_report(report, "")
            error["line"] = original_lines.get(error["line"], 0)
            return [*points, make_unfinished_point(size, {"error": error})]
        if report[0] == "error":
            gap = make_gap(Blame.TASK, f"{PERF_FILE} failed: {report[1]}")
            return [*points, make_unfinished_point(size, gap)]
        if counts is None:
            return [make_unfinished_point(size, make_environment_gap("OneScript wrote no -codestat counts"))]
        statement_cost = sum(counts.get(line, 0) for line in original_lines)
        built_in_cost = int(report[1] or 0)
        points.append(Point(size=size, cost=statement_cost + built_in_cost))
        if report[2]:
            points[-1]["outputs"] = {RESULT_OUTPUT: unpack_value(report[2])}
    return points
