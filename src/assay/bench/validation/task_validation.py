"""Validation of a single task. Rules that are mandatory only for the bundled bank produce advice."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from assay.bench.engines.protocol import RESULT_OUTPUT, Curve
from assay.bench.scoring.measurement import Candidate, Measurer
from assay.bench.scoring.rules import Rules
from assay.bench.scoring.verdict import FunnelStage, Verdict, select_axes
from assay.bench.tasks.bank import OPTIONAL_FILES, REQUIRED_FILES
from assay.bench.tasks.schema import TagsFile
from assay.bench.tasks.task import (
    BASELINE_FILE,
    CANONICAL_FILE,
    MAP_MARKER,
    OTHER_MARKER,
    PERF_FILE,
    SCRIPT_FILE,
    TABLE_MARKER,
    TASK_FILE,
    TESTS_FILE,
    Category,
    Task,
)
from assay.bench.tasks.values import find_marker, format_value, values_match
from assay.bench.validation.findings import Finding, Level
from assay.bench.validation.padding import judge_padded_baselines
from assay.core.errors import describe_unknown
from assay.core.loading import parse_yaml
from assay.report.text import format_one_line

_CONSTANTS = ("0", '""', "Истина", "Ложь", "Новый Массив", "Новый Соответствие", "Новый ТаблицаЗначений")
# Maps a description of each trivial solution to its body. None of them may pass the hidden tests.
_TRIVIAL_SOLUTIONS = frozendict(
    {
        "does nothing": "",
        "always throws": 'ВызватьИсключение "Ошибка";',
        **{f"always returns {constant}": f"Возврат {constant};" for constant in _CONSTANTS},
    }
)
_OPTIONAL_PARAMETERS = ", ".join(f"П{number} = Неопределено" for number in range(12))


def _get_tests_file(task: Task) -> str:
    return TESTS_FILE if task.category is Category.A else SCRIPT_FILE


def _make_finding(level: Level, task: Task, file: str, cause: str, *key_path: str | int) -> Finding:
    """Create a finding for `file`. `key_path` is the YAML path whose line number is reported."""
    path = task.directory / file
    line = parse_yaml(task.files[file], path).find_line(*key_path) if key_path else None
    return Finding(level, task.id, cause, path, line)


def validate_task_files(task: Task, vocabulary: TagsFile | None) -> Iterator[Finding]:
    """Run the checks that execute no code: the directory layout, tags and test cases."""
    yield from _validate_layout(task)
    if vocabulary is not None:
        yield from _validate_tags(task, vocabulary)
    yield from _validate_cases(task)


def _validate_cases(task: Task) -> Iterator[Finding]:
    for (first_index, first), (second_index, second) in combinations(enumerate(task.cases), 2):
        # Python considers 1 and True equal, so the formatted values are compared too.
        if first.args == second.args and format_value(first.args) == format_value(second.args):
            cause = f"test {second_index + 1} has the same arguments as test {first_index + 1}"
            yield _make_finding(Level.ADVICE, task, TESTS_FILE, cause, "tests", second_index)
    for constant in (case.expected for case in task.cases):
        if all(case.raises is None and values_match(case.expected, constant) for case in task.cases):
            text = format_one_line(format_value(constant), 60)
            cause = f"a solution that always returns {text} passes every test"
            yield _make_finding(Level.ERROR, task, TESTS_FILE, cause)
            break


def _validate_layout(task: Task) -> Iterator[Finding]:
    known_names = (*REQUIRED_FILES[task.category], *OPTIONAL_FILES)
    for path in sorted(task.directory.iterdir()):
        # Notepad may save perf.yaml as perf.yaml.txt.
        has_task_suffix = path.name.lower().removesuffix(".txt").endswith((".yaml", ".yml", ".bsl"))
        if has_task_suffix and path.name not in known_names:
            cause = describe_unknown("file", path.name, known_names)
            yield _make_finding(Level.ERROR, task, path.name, cause)
    if CANONICAL_FILE not in task.files:
        yield _make_finding(Level.ERROR, task, CANONICAL_FILE, "the task has no canonical solution")
    if BASELINE_FILE in task.files and task.perf is None:
        yield _make_finding(Level.ERROR, task, BASELINE_FILE, f"a baseline solution requires {PERF_FILE}")
    if BASELINE_FILE not in task.files and task.perf is not None:
        cause = "the task has no baseline solution to show that O detects slow code"
        yield _make_finding(Level.ADVICE, task, BASELINE_FILE, cause)
    parent_name = task.directory.resolve().parent.name
    if parent_name.startswith("category_") and parent_name != f"category_{task.category.lower()}":
        cause = f"a task of category {task.category} is in {parent_name}"
        yield _make_finding(Level.ERROR, task, TASK_FILE, cause, "category")


def _validate_tags(task: Task, vocabulary: TagsFile) -> Iterator[Finding]:
    if not any(task.tags.values()):
        yield _make_finding(Level.ADVICE, task, TASK_FILE, "the task has no tags")
    for name, tags in task.tags.items():
        dimension = vocabulary.dimensions.get(name)
        if dimension is None:
            causes = [describe_unknown("tag dimension", name, vocabulary.dimensions)]
        else:
            causes = [
                describe_unknown("tag", tag, dimension.values) for tag in tags if tag not in dimension.values
            ]
            if tags and task.category not in dimension.applies_to:
                causes.append(f"{name!r} tags do not apply to category {task.category}")
            if len(tags) > 1 and not dimension.multi:
                causes.append(f"a task may have only one {name!r} tag")
        yield from (_make_finding(Level.ERROR, task, TASK_FILE, cause, "tags", name) for cause in causes)


def validate_solutions(tasks: Sequence[Task], measurer: Measurer) -> tuple[list[Task], list[Finding]]:
    """Execute the canonical, baseline and trivial solutions of `tasks`.

    Return the tasks whose canonical solution passes its tests, and the findings.
    """
    candidates = {}
    for task in tasks:
        for file in (CANONICAL_FILE, BASELINE_FILE):
            if file in task.files:
                candidates[task.id, file] = Candidate(task, task.files[file])
        for behavior, body in _TRIVIAL_SOLUTIONS.items():
            code = f"Функция Решение({_OPTIONAL_PARAMETERS}) Экспорт\n{body}\nКонецФункции"
            candidates[task.id, behavior] = Candidate(task, code, ("M",))
    verdicts = dict(zip(candidates, measurer.judge_candidates(list(candidates.values())), strict=True))
    solved = []
    slow_baselines = []
    findings: list[Finding] = []
    for task in tasks:
        canonical = verdicts[task.id, CANONICAL_FILE]
        findings += _validate_canonical(task, canonical, measurer.rules)
        if not _is_solved(canonical):
            continue
        solved.append(task)
        if BASELINE_FILE in task.files:
            baseline_findings = list(
                _validate_baseline(task, verdicts[task.id, BASELINE_FILE], measurer.rules)
            )
            findings += baseline_findings
            if not baseline_findings:
                slow_baselines.append(candidates[task.id, BASELINE_FILE])
        for behavior in _TRIVIAL_SOLUTIONS:
            if _is_solved(verdicts[task.id, behavior]):
                cause = f"a solution that {behavior} passes every test"
                findings.append(_make_finding(Level.ERROR, task, _get_tests_file(task), cause))
    canonicals = [candidates[task.id, CANONICAL_FILE] for task in solved]
    for task, measurement in zip(solved, measurer.measure_candidates(canonicals), strict=True):
        if measurement.curve:
            findings += _validate_load_result(task, measurement.curve)
    findings += _validate_padding(slow_baselines, measurer)
    return solved, list(dict.fromkeys(findings))


def _validate_load_result(task: Task, curve: Curve) -> Iterator[Finding]:
    """Report a workload whose result cannot expose a solution that returns early on a large input."""
    outputs = [point["outputs"] for point in curve["points"] if "outputs" in point]
    if not outputs or outputs[-1].keys() - {RESULT_OUTPUT}:
        return
    results = [result for output in outputs for result in output.get(RESULT_OUTPUT, ())]
    if all(_is_trivial(result) and result == results[0] for result in results):
        text = format_one_line(format_value(results[0] if results else None), 60)
        cause = f"the result under load is always {text}, so a solution that returns early passes"
        yield _make_finding(Level.ADVICE, task, PERF_FILE, cause)


def _is_trivial(value: Any) -> bool:
    """Return True if `value` is a Boolean, zero, minus one, empty, or recorded only by its type."""
    marker = find_marker(value) if isinstance(value, dict) else None
    if marker == TABLE_MARKER:
        return not value[marker]["rows"]
    if marker == MAP_MARKER:
        return not value[marker]
    return marker == OTHER_MARKER or not value or value is True or value == -1


def _validate_padding(baselines: Sequence[Candidate], measurer: Measurer) -> Iterator[Finding]:
    """Report the first padding of each baseline solution that lifts its O above `anchor_at_most`."""
    tasks, max_score = (baseline.task for baseline in baselines), measurer.rules.protocol.gate.anchor_at_most
    measured = list(zip(tasks, measurer.measure_candidates(baselines), strict=True))
    findings: dict[str, Finding] = {}
    for task, padding, verdict in judge_padded_baselines(measured, measurer):
        score = verdict["scores"]["O"]
        if score is None or score > max_score:
            cause = (
                f"with {padding}, the baseline solution must still score at most {max_score}, but "
                f"{_describe_axis(verdict, 'O')}; raise the largest size in {PERF_FILE}"
            )
        elif not _is_solved(verdict):
            cause = f"with {padding}, the baseline solution fails: {_describe_failure(verdict)}"
        else:
            continue
        findings.setdefault(task.id, _make_finding(Level.ERROR, task, BASELINE_FILE, cause))
    yield from findings.values()


def _is_solved(verdict: Verdict) -> bool:
    return verdict["outcome"]["stage"] is FunnelStage.SOLVED


def _describe_failure(verdict: Verdict) -> str:
    outcome, tests = verdict["outcome"], verdict["detail"].get("M", {})
    failed = f"; failed tests: {', '.join(map(str, tests['failed']))}" if tests.get("failed") else ""
    is_wrong_answer = outcome["stage"] is FunnelStage.WRONG_ANSWER
    log = f"; log: {tests['log']}" if is_wrong_answer and tests.get("log") else ""
    return format_one_line(f"{outcome['code']}: {outcome['message']}{failed}{log}", 500)


def _describe_axis(verdict: Verdict, axis: str) -> str:
    if gap := verdict["not_measured"].get(axis):
        return f"{axis} is not measured: {format_one_line(gap['reason'], 300)}"
    detail = verdict["detail"][axis]
    if axis != "O":
        return f"{axis} is {verdict['scores'][axis]:g}"
    growth = (
        detail.get("note")
        or detail.get("decided_by")
        or f"growth {detail['growth']:g} against p_opt {detail['p_opt']:g}"
    )
    return f"O is {verdict['scores']['O']:g} ({growth}; costs {detail['costs']} at sizes {detail['sizes']})"


def _validate_canonical(task: Task, verdict: Verdict, rules: Rules) -> Iterator[Finding]:
    if not _is_solved(verdict):
        cause = f"the canonical solution fails: {_describe_failure(verdict)}"
        yield _make_finding(Level.ERROR, task, CANONICAL_FILE, cause)
        return
    top_score = rules.constitution.top_score
    for axis in select_axes(task, rules):
        if verdict["scores"][axis] != top_score and (axis != "O" or task.perf is not None):
            cause = f"the canonical solution must score {top_score}, but {_describe_axis(verdict, axis)}"
            yield _make_finding(Level.ERROR, task, CANONICAL_FILE, cause)
    tests, min_tests = verdict["detail"].get("M"), rules.protocol.gate.least_tests
    if tests and tests["total"] < min_tests:
        cause = f"the task has {tests['total']} hidden tests, and should have at least {min_tests}"
        yield _make_finding(Level.ADVICE, task, _get_tests_file(task), cause)
    entry_point = tests["entry_point"] if tests else None
    if entry_point and task.signature and entry_point.lower() not in task.signature.lower():
        cause = f"the signature does not name {entry_point}, the canonical solution's entry point"
        yield _make_finding(Level.ADVICE, task, TASK_FILE, cause, "signature")


def _validate_baseline(task: Task, verdict: Verdict, rules: Rules) -> Iterator[Finding]:
    score, max_score = verdict["scores"]["O"], rules.protocol.gate.anchor_at_most
    if not _is_solved(verdict):
        cause = f"the baseline solution fails: {_describe_failure(verdict)}"
        yield _make_finding(Level.ERROR, task, BASELINE_FILE, cause)
    elif task.perf is not None and "O" in select_axes(task, rules) and (score is None or score > max_score):
        cause = f"the baseline solution must score at most {max_score}, but {_describe_axis(verdict, 'O')}"
        yield _make_finding(Level.ERROR, task, BASELINE_FILE, cause)
