"""The embedded engine compared with the recorded verdicts of 1C 8.3.27 on the same answers."""

import re
from pathlib import Path

import pytest

from assay import bench
from assay.bench.engines.embedded import platform
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, judge_answer
from assay.bench.tasks.task import CANONICAL_FILE

RUNTIME_ERROR = re.compile(r"\{ОбщийМодуль\.(\w+)\.Модуль\((\d+)\)\}: ([^\n;]*)")
# Names and positions inside a message. The remaining words identify the kind of error.
MESSAGE_DETAILS = re.compile(r'\{\(\d+, \d+\)\}: | "[^"]*"$| \([^()]*\)$')

# Both engines reject these answers at compile time, but report a different first error.
DIFFERENT_FIRST_ERRORS = {("B7", "MiMo-V2.5 Pro", 0), ("B19", "Gemini 2.5 Flash Lite", 0)}


@pytest.fixture(scope="module")
def comparison(score_prism_experiment):
    return score_prism_experiment("B")


def parse_first_error(compile_errors, log):
    for line, message in compile_errors:
        return "compile", line, MESSAGE_DETAILS.sub("", message)
    if match := RUNTIME_ERROR.search(log):
        # The lines of tests.bsl are not comparable: PRISM puts its fixtures in that module.
        line = int(match[2]) if match[1] == "КодКандидата" else None
        return "run", line, MESSAGE_DETAILS.sub("", match[3])
    return None


def test_every_verdict_matches(comparison):
    assert comparison.disagreements == []
    assert comparison.verdict_counts == {"compiles": 389, "M": 390, "O": 102, "P": 249}


def test_first_error_has_the_same_line_and_kind(comparison):
    expected, actual = {}, {}
    for key, run in comparison.published_runs.items():
        tests, detail = run["detail"]["M"], comparison.runs[key]["detail"]
        lines, messages = tests.get("compile_error_lines", ()), tests.get("compile_errors", ())
        if error := parse_first_error(zip(lines, messages, strict=False), tests.get("log", "")):
            expected[key] = error
            diagnostics = ((problem["line"], problem["message"]) for problem in detail["S"].get("errors", ()))
            actual[key] = parse_first_error(diagnostics, detail["M"].get("log", ""))
    assert {key for key in expected if actual[key] != expected[key]} == DIFFERENT_FIRST_ERRORS
    assert len(expected) == 201


def test_each_canonical_solution_scores_ten(shared):
    rules = load_rules(Path("prism"))
    for task in bench.load_bank(shared / "prism" / "tasks", category="B").values():
        code = task.files[CANONICAL_FILE]
        trial = platform.run_tests(task, code, rules.conditions)
        curve = task.perf and platform.measure_cost(task, code, rules.conditions)
        scores = judge_answer(task, Measurement(code, trial, curve), rules)["scores"]
        assert [scores[axis] for axis in "SMPO"] == [10, 10, 10, 10 if task.perf else None], task.id
