"""`assay bench artifacts` and `try`: the code, diagnostics, tests and costs of a single answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assay.bench.engines.protocol import Access, Call, Curve, Engine, Script, TestRun, Trial
from assay.bench.engines.registry import open_engine
from assay.bench.scoring.cost import SIGNAL_UNITS, get_cost_unit
from assay.bench.scoring.evidence import SUITE_NAME, Evidence
from assay.bench.scoring.extraction import extract_code
from assay.bench.scoring.hidden_tests import count_accesses, is_case_passed, is_test_run_passed, list_scripts
from assay.bench.scoring.measurement import Candidate, Measurer, create_worker_pool
from assay.bench.scoring.report_schema import format_record_name, format_scores
from assay.bench.scoring.rules import Rules, load_rules
from assay.bench.scoring.verdict import Measurement, Verdict, format_ending, format_problem, judge_answer
from assay.bench.tasks.bank import index_bank, load_task
from assay.bench.tasks.task import TASK_FILE, Case, Category, Task
from assay.bench.tasks.values import format_truncated, format_value
from assay.core.errors import InputError, select_names
from assay.core.outcome import NotMeasured
from assay.core.paths import StrPath, to_optional_path
from assay.report.text import format_one_line
from assay.runs.store import Run
lazy from assay.bench.engines.embedded.algorithm import list_dropped_lines


@dataclass(frozen=True, slots=True)
class Artifacts:
    title: str
    engine: str | None
    verdict: Verdict
    cases: Sequence[Case]
    # The unit of cost on axis O.
    unit: str
    # None if the request to the model failed.
    measurement: Measurement | None
    # The 1-based numbers of the code's lines that did not run, such as a usage example.
    dropped_lines: Sequence[int] = ()


def _find_dropped_lines(task: Task, measurement: Measurement | NotMeasured, rules: Rules) -> list[int]:
    if task.category is not Category.A or isinstance(measurement, NotMeasured):
        return []
    return list_dropped_lines(task, measurement.code, rules.conditions)


def artifacts(run: StrPath, task: str, model: str, run_index: int | None = None) -> list[Artifacts]:
    """Return the artifacts of each answer that `model`, a name or an id, gave to `task`."""
    evidence = Evidence.read(Run.open(Path(run), SUITE_NAME))
    select_names("task", [task], evidence.tasks, Path(run))
    answers = [answer for answer in evidence.answers.values() if answer["task_id"] == task]
    model_names = (name for answer in answers for name in (answer["model_name"], answer["model_id"]) if name)
    select_names("model", [model], model_names, Path(run))
    entries = []
    for answer in answers:
        if model in (answer["model_name"], answer["model_id"]) and run_index in (None, answer["run_index"]):
            measurement = evidence.get_measurement(answer)
            entries.append(
                Artifacts(
                    title=format_record_name(task, answer["model_name"], answer["run_index"]),
                    engine=evidence.get_engine_name(answer),
                    verdict=evidence.judge_answer(answer),
                    cases=evidence.tasks[task].cases,
                    unit=get_cost_unit(evidence.tasks[task]),
                    measurement=None if isinstance(measurement, NotMeasured) else measurement,
                    dropped_lines=_find_dropped_lines(evidence.tasks[task], measurement, evidence.rules),
                )
            )
    if not entries:
        raise InputError(f"{model!r} has no run {run_index} on {task}", Path(run))
    return entries


def find_task(task: StrPath, bank: StrPath | None = None) -> Task:
    """Load a task by its id in `bank` or by the path of its directory."""
    if (Path(task) / TASK_FILE).is_file():
        return load_task(Path(task))
    index = index_bank(to_optional_path(bank))
    by_name = {directory.name: directory for directory in index.values()} | index
    if str(task) not in by_name:
        select_names("task", [str(task)], index, to_optional_path(bank))
    return load_task(by_name[str(task)])


def try_solution(
    task: StrPath,
    answer: str,
    *,
    bank: StrPath | None = None,
    metrics: StrPath | None = None,
    engine: Engine | str | None = None,
    sandbox: str | None = None,
) -> Artifacts:
    """Score `answer`, either plain code or a model's full response, without storing anything."""
    loaded_task, rules = find_task(task, bank), load_rules(to_optional_path(metrics))
    measurer = Measurer(rules, create_worker_pool(rules, 1), open_engine(engine, sandbox))
    extraction = extract_code(
        answer, mode=rules.protocol.extraction, entry_point_patterns=loaded_task.entry_point_patterns
    )
    (measurement,) = measurer.measure_candidates([Candidate(loaded_task, extraction.code)])
    return Artifacts(
        loaded_task.id,
        measurer.engine.name,
        judge_answer(loaded_task, measurement, rules),
        loaded_task.cases,
        get_cost_unit(loaded_task),
        measurement,
        _find_dropped_lines(loaded_task, measurement, rules),
    )


def format_artifacts(entry: Artifacts, *, with_code: bool = True) -> Iterator[str]:
    """Yield the lines of terminal output for `entry`."""
    verdict, measurement = entry.verdict, entry.measurement
    outcome, coverage = verdict["outcome"], verdict["coverage"]
    axes = f"{coverage['measured']} of {coverage['applicable']} axes"
    yield f"{entry.title}: {format_scores(verdict['scores'])}, {axes}"
    message = f" ({format_one_line(outcome['message'])})" if outcome["message"] else ""
    yield f"Outcome: {outcome['code']}{message}"
    for axis, gap in verdict["not_measured"].items():
        yield f"{axis} is not measured (blame {gap['blame']}): {format_one_line(gap['reason'])}"
    for axis, detail in verdict["detail"].items():
        if unmeasured := detail.get("unmeasured"):
            yield f"For {axis}, this engine cannot observe: {', '.join(unmeasured)}"
    if measurement is None:
        return
    trial = measurement.trial
    yield f"Engine: {entry.engine}. Entry point: {trial['entry_point'] or 'none'}."
    if with_code:
        dropped_lines = set(entry.dropped_lines)
        yield "\nCode" + (" (the lines marked x were dropped)" if dropped_lines else "")
        for number, line in enumerate(measurement.code.split("\n"), 1):
            yield f"{number:5} {'x' if number in dropped_lines else '|'} {line}"
    yield from _format_trial(trial, entry.cases)
    logs = trial.get("logs", {})
    if curve := measurement.curve:
        yield from _format_curve(curve, entry.unit, verdict)
        logs = logs | curve.get("logs", {})
    for name, log in logs.items():
        yield f"\nLog: {name}\n{log}"


def _format_trial(trial: Trial, cases: Sequence[Case]) -> Iterator[str]:
    if trial["diagnostics"]:
        yield "\nCompile errors"
        yield from (f"  {format_problem(problem)}" for problem in trial["diagnostics"])
    if "calls" in trial:
        yield "\nTests"
        for number, (case, call) in enumerate(zip(cases, trial["calls"], strict=True), 1):
            yield from _format_call(number, case, call)
    if "script" in trial:
        script = trial["script"]
        yield f"\nTests\n  {format_ending(script) or script.get('result', '')}"
    if "tests" in trial:
        yield "\nTests"
        yield from (_format_test_run(number, run) for number, run in enumerate(trial["tests"], 1))
    yield from _format_observations(list_scripts(trial))


def _format_call(number: int, case: Case, call: Call) -> Iterator[str]:
    verdict = "not measured" if "gap" in call else "pass" if is_case_passed(case, call) else "FAIL"
    yield f"  {number}. {verdict} {case.name}".rstrip()
    yield f"     args:     {', '.join(map(format_truncated, case.args))}"
    text_clause = f" with {format_value(case.raises)} in its text" if case.raises else ""
    expected = format_truncated(case.expected) if case.raises is None else f"ВызватьИсключение{text_clause}"
    yield f"     expected: {expected}"
    changed = ", and it changed its arguments" if call.get("kept_args") is False else ""
    yield f"     actual:   {format_ending(call) or format_truncated(call['value'])}{changed}"


def _format_test_run(number: int, run: TestRun) -> str:
    verdict = "not measured" if "gap" in run else "pass" if is_test_run_passed(run) else "FAIL"
    cause = format_ending(run) or run.get("failure")
    return f"  {number}. {verdict} {run['name']}" + (f"\n     {cause}" if cause else "")


def _format_observations(scripts: Sequence[Script]) -> Iterator[str]:
    caught = [problem for script in scripts for problem in script.get("caught", ())]
    handled = [problem for script in scripts for problem in script.get("handled", ())]
    for catcher, problems in (("tests", caught), ("answer", handled)):
        if lines := dict.fromkeys(format_problem(problem) for problem in problems):
            yield f"\nErrors that the {catcher} caught"
            yield from (f"  {line}" for line in lines)
    if accesses := count_accesses(scripts):
        yield "\nData accesses"
        yield from _format_accesses(accesses)


def _format_accesses(accesses: Sequence[Access]) -> Iterator[str]:
    for access in accesses:
        target = format_one_line(access["target"], 160)
        yield f"  {access['count']:8} x {access['kind']} by the {access['by']}: {target}"


def _format_curve(curve: Curve, unit: str, verdict: Verdict) -> Iterator[str]:
    detail = verdict["detail"].get("O", {})
    growth = (
        f": grows as n^{detail['growth']:g}, p_opt is {detail['p_opt']:g}"
        if detail.get("growth") is not None
        else ""
    )
    yield f"\nCost{growth}"
    for point in curve["points"]:
        size = f"n = {point['size']}" if point["size"] else "unknown size"
        costs = {unit: point.get("cost"), "rows": point.get("rows"), "BSL steps": point.get("steps")}
        cost_text = ", ".join(f"{cost:,} {name}" for name, cost in costs.items() if cost is not None)
        yield f"  {size}: {format_ending(point) or cost_text}"
        yield from _format_accesses(
            [access for access in point.get("accesses", ()) if access["by"] == "candidate"]
        )
    for signal, signal_unit in SIGNAL_UNITS.items():
        if scored := detail.get("signals", {}).get(signal):
            yield (
                f"  {signal_unit}: score {scored['score']}; growth n^{scored['growth']:g} against "
                f"n^{scored['optimal_growth']:g}; {scored['cost_ratio']:g} times the reference cost"
            )
    if "decided_by" in detail:
        yield f"  O is decided by {detail['signal']}: {detail['decided_by']}"
