from xml.etree import ElementTree

import pytest

from assay.core.outcome import Outcome
from assay.report.junit import JUnitCase, render_junit


@pytest.mark.parametrize("outcome", [Outcome.FAIL, Outcome.INVALID, Outcome.NOT_MEASURED])
@pytest.mark.parametrize(
    ("details", "body"),
    [("", "too slow"), ("case a", "too slow\ncase a"), ("a: too slow", "a: too slow")],
)
def test_body_has_the_reason_once(outcome, details, body):
    document = render_junit("run", [JUnitCase("group", "name", outcome, "too slow", details)])
    assert ElementTree.fromstring(document).find(".//testcase/*").text == body
