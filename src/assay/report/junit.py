"""JUnit XML. A failure is <failure>; what was invalid or not measured is <error>, never a pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from assay.core.outcome import Outcome
from assay.report.text import escape_unprintable, format_one_line

_ELEMENTS = {Outcome.FAIL: "failure", Outcome.INVALID: "error", Outcome.NOT_MEASURED: "error"}


@dataclass(frozen=True, slots=True)
class JUnitCase:
    group: str
    name: str
    outcome: Outcome
    message: str = ""
    details: str = ""
    seconds: float | None = None


def render_junit(name: str, cases: Iterable[JUnitCase]) -> str:
    """Return a JUnit document with one <testsuite> for each group."""
    listed = list(cases)
    groups: dict[str, list[JUnitCase]] = {}
    for case in listed:
        groups.setdefault(case.group, []).append(case)
    root = Element("testsuites", _count_totals(name, listed))
    for group, members in groups.items():
        suite = SubElement(root, "testsuite", _count_totals(group, members))
        for case in members:
            element = SubElement(
                suite, "testcase", classname=format_one_line(group), name=format_one_line(case.name)
            )
            if case.seconds is not None:
                element.set("time", f"{case.seconds:.3f}")
            if tag := _ELEMENTS.get(case.outcome):
                problem = SubElement(
                    element, tag, type=str(case.outcome), message=format_one_line(case.message)
                )
                problem.text = escape_unprintable(_format_body(case))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _format_body(case: JUnitCase) -> str:
    """Return the reason and the details. GitLab shows only the element's body, not its `message`."""
    if case.message and case.message in case.details:
        return case.details
    return "\n".join(filter(None, (case.message, case.details))) or str(case.outcome)


def _count_totals(name: str, cases: list[JUnitCase]) -> dict[str, str]:
    counts = Counter(_ELEMENTS.get(case.outcome) for case in cases)
    return {
        "name": format_one_line(name),
        "tests": str(len(cases)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
    }
