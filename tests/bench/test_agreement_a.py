"""The embedded engine compared with the recorded verdicts of OneScript 2.0.1 on the same answers."""

import re

import pytest

from assay import bench

ONESCRIPT_ERROR = re.compile(
    r"(compile_error)?.*?\{Модуль .*? / Error in line:? (\d+)(?:,-?\d+)? / (.*)", re.DOTALL
)


@pytest.fixture(scope="module")
def comparison(score_prism_experiment):
    return score_prism_experiment("A")


def test_every_verdict_matches(comparison):
    assert comparison.disagreements == []
    assert comparison.verdict_counts == {"compiles": 293, "M": 298, "O": 170}


def test_first_error_has_the_same_line_and_message(comparison):
    expected, actual = {}, {}
    for key, run in comparison.published_runs.items():
        matches = map(ONESCRIPT_ERROR.match, run["detail"]["M"].get("errors", ()))
        if match := next(filter(None, matches), None):
            expected[key] = int(match[2]), match[3].removesuffix("}")
            errors = comparison.runs[key]["detail"]["S" if match[1] else "M"].get("errors")
            actual[key] = errors and (errors[0]["line"], errors[0]["message"])
    assert actual == expected
    assert len(expected) == 116


def test_check_passes_on_the_prism_bank(shared):
    result = bench.check(shared / "prism" / "tasks")
    assert result.passed, [finding for finding in result.findings if finding.level == "error"]
    assert len(result.tasks) == 30
