from dataclasses import replace

import pytest

from assay.core.outcome import Outcome
from assay.runs import Change, Record, diff_records

PASSED = Record("a", Outcome.PASS, "pass", subject=1, case=1, rules=1, engine=1, behavior=1)
FAILED = replace(PASSED, outcome=Outcome.FAIL, summary="fail")


@pytest.mark.parametrize(
    ("changed_fields", "expected_causes"),
    [
        ({"subject": 2}, ("subject",)),
        ({"behavior": 2}, ("subject",)),
        ({"case": 2, "behavior": 2}, ("case",)),
        ({"case": 2, "subject": 2}, ("subject", "case")),
        ({"rules": 2, "behavior": 2}, ("subject", "rules")),
        ({"rules": 2, "engine": 2}, ("rules", "engine")),
        ({"rules": 2, "subject": None}, ("rules",)),
        ({}, ("engine",)),
    ],
)
def test_a_change_is_attributed_to_the_inputs_that_differ(changed_fields, expected_causes):
    changes = diff_records([PASSED], [replace(FAILED, **changed_fields)])
    assert changes == [Change("a", "pass", "fail", expected_causes)]


def test_an_unchanged_verdict_is_not_listed():
    assert diff_records([PASSED], [replace(PASSED, subject=2, rules=2)]) == []


def test_a_missing_record_is_the_subjects_only_if_both_runs_have_its_case():
    first, second = (replace(PASSED, id=name, case_id="task") for name in ("first", "second"))
    assert diff_records([first, PASSED], [first, second]) == [
        Change("a", "pass", None, ("case",)),
        Change("second", None, "pass", ("subject",)),
    ]
