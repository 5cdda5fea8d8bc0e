"""Typed outcomes. Not measured is neither zero nor a pass: it has a reason and a blame."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from assay.core.errors import ExitCode


class Blame(StrEnum):
    SUBJECT = "subject"
    TASK = "task"
    HARNESS = "harness"
    ENVIRONMENT = "environment"


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INVALID = "invalid"
    NOT_MEASURED = "not_measured"


@dataclass(frozen=True, slots=True)
class NotMeasured:
    reason: str
    blame: Blame

    def __str__(self) -> str:
        return f"not measured (blame {self.blame}): {self.reason}"


def derive_exit_code(outcomes: Iterable[Outcome]) -> ExitCode:
    """A failure takes precedence over an unmeasured case, and no outcomes at all is not a pass."""
    seen = set(outcomes)
    if Outcome.FAIL in seen:
        return ExitCode.FAILED
    return ExitCode.PASSED if seen == {Outcome.PASS} else ExitCode.NOT_MEASURED
