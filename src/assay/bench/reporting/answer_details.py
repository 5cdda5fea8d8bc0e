"""The data for the report page's answer dialog: code, errors, test results and costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from assay.bench.analysis.sources.loading import ScoreSource
from assay.bench.analysis.statistics.boards import FIRST_ANSWERS_SUFFIX, Board
from assay.bench.engines.protocol import Call, Problem, Trial
from assay.bench.scoring.axes import AxisDetail
from assay.bench.scoring.cost import get_cost_unit
from assay.bench.scoring.evidence import AnswerSample, Evidence
from assay.bench.scoring.hidden_tests import count_accesses, has_test_results, list_scripts
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, format_ending, format_problem
from assay.bench.tasks.task import Case, Task
from assay.bench.tasks.values import format_truncated, format_value
from assay.report.text import escape_unprintable

JsonObject = dict[str, Any]

_MAX_DIAGNOSTICS = 50


@dataclass(frozen=True, slots=True)
class _Origin:
    evidence: Evidence
    answer: AnswerSample


class AnswerDetails:
    """Builds the dialog data. `hide_tests` omits test data and every value derived from it."""

    def __init__(self, sources: Sequence[ScoreSource], hide_tests: bool) -> None:
        self._hide_tests = hide_tests
        self._tasks: dict[str, Task] = {}
        self._origins: dict[tuple[object, ...], _Origin] = {}
        self.top_score = load_rules().constitution.top_score
        for source in sources:
            if source.run is not None:
                evidence = Evidence.read(source.run)
                self._tasks |= evidence.tasks
                self.top_score = evidence.rules.constitution.top_score
                for key, answer in evidence.answers.items():
                    origin_key = source.report["edition"], *key, answer["response_hash"]
                    self._origins[origin_key] = _Origin(evidence, answer)

    def describe_task(self, board: Board, task_id: str, models: Sequence[str]) -> JsonObject:
        answers = [
            [
                self._describe_answer(board, task_id, model, record)
                for record in board.models[model].get(task_id, ())
            ]
            for model in models
        ]
        if (task := self._tasks.get(task_id)) is None:
            return {"answers": answers}
        cases = [] if self._hide_tests else list(map(_describe_case, task.cases))
        return {
            "prompt": escape_unprintable(task.prompt),
            "unit": get_cost_unit(task),
            "cases": cases,
            "answers": answers,
        }

    def _describe_answer(self, board: Board, task_id: str, model: str, record: Any) -> JsonObject:
        """`record` is an `AnswerRecord` if it comes from a run, and otherwise only a `ScoreRecord`."""
        description = {key: record[key] for key in ("run_index", "coverage", "usage")}
        description["outcome"] = {key: record["outcome"][key] for key in ("code", "blame")}
        edition = board.edition.removesuffix(FIRST_ANSWERS_SUFFIX)
        origin = self._origins.get((edition, task_id, model, record["run_index"], record["response_hash"]))
        if origin is None or "message" not in record["outcome"]:
            return description
        description["gaps"] = {axis: gap["blame"] for axis, gap in record["not_measured"].items()}
        if not self._hide_tests:
            description["message"] = escape_unprintable(record["outcome"]["message"])
            description["reasons"] = {
                axis: escape_unprintable(gap["reason"]) for axis, gap in record["not_measured"].items()
            }
        first_attempt = edition != board.edition and "first" in origin.answer
        measurement = origin.evidence.get_measurement(origin.answer, first_attempt=first_attempt)
        if isinstance(measurement, Measurement):
            description |= self._describe_execution(measurement, record["detail"], origin.evidence)
        return description

    def _describe_cost(self, detail: AxisDetail | None) -> JsonObject | None:
        if detail is None:
            return None
        description: JsonObject = dict(detail)
        # A note may quote the canonical solution's result.
        if note := description.pop("note", None):
            description["note"] = (
                "the call failed under load" if self._hide_tests else escape_unprintable(note)
            )
        return description

    def _describe_execution(
        self, measurement: Measurement, detail: dict[str, AxisDetail], evidence: Evidence
    ) -> JsonObject:
        trial, tests = measurement.trial, detail.get("M", {})
        points = measurement.curve["points"] if measurement.curve else []
        runtime_errors = [*tests.get("errors", ()), *(point["error"] for point in points if "error" in point)]
        if self._hide_tests:
            runtime_errors = [
                error | {"message": evidence.rules.taxonomy.classify_error(error).title}
                for error in runtime_errors
            ]
        errors = [*trial["diagnostics"][:_MAX_DIAGNOSTICS], *runtime_errors]
        description: JsonObject = {
            "code": escape_unprintable(measurement.code),
            "errors": [_describe_problem(error) for error in errors],
            "cost": self._describe_cost(detail.get("O")),
        }
        if tests.get("total") and has_test_results(trial):
            description["tests"] = {
                "passed": tests["passed"],
                "total": tests["total"],
                "failed": tests["failed"],
            }
            if not self._hide_tests:
                description["actual"] = list(_iter_actual_results(trial, tests, evidence))
        accesses = [access for access in count_accesses(list_scripts(trial)) if access["by"] == "candidate"]
        if accesses and not self._hide_tests:
            description["accesses"] = [
                [access["count"], access["kind"], escape_unprintable(access["target"])] for access in accesses
            ]
        return description


def _describe_case(case: Case) -> JsonObject:
    expected = (
        format_truncated(case.expected)
        if case.raises is None
        else f"an exception with {format_value(case.raises)}"
    )
    arguments = ", ".join(map(format_truncated, case.args))
    return {
        "name": escape_unprintable(case.name),
        "args": escape_unprintable(arguments),
        "expected": escape_unprintable(expected),
    }


def _describe_problem(problem: Problem) -> JsonObject:
    """Return line 0 for a problem in another module, whose line does not refer to the answer's code."""
    if "module" in problem:
        return {"line": 0, "message": escape_unprintable(format_problem(problem))}
    return {"line": problem["line"], "message": escape_unprintable(problem["message"])}


def _format_call_result(call: Call) -> str:
    suffix = ", and it changed its arguments" if call.get("kept_args") is False else ""
    return escape_unprintable(format_ending(call) or format_truncated(call["value"])) + suffix


def _iter_actual_results(trial: Trial, tests: AxisDetail, evidence: Evidence) -> Iterator[tuple[int, str]]:
    """Yield each test's number with its return value (category A) or log entry (category B)."""
    yield from enumerate(map(_format_call_result, trial.get("calls", ())), 1)
    for test_number, run in enumerate(trial.get("tests", ()), 1):
        if cause := format_ending(run) or run.get("failure"):
            yield test_number, escape_unprintable(f"{run['name']}: {cause}")
    for number, message in evidence.rules.taxonomy.split_log(tests.get("log", "")):
        if number.isdecimal():
            yield int(number), escape_unprintable(message)
