"""The result of one check, with its evidence."""

from dataclasses import dataclass, replace

import regex

from assay.core.outcome import Blame, NotMeasured, Outcome
from assay.core.secrets import REDACTED
from assay.report.text import format_one_line
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass, compile_pattern

# Only catastrophic backtracking reaches this timeout.
MATCH_TIMEOUT_SECONDS = 20
MAX_EVIDENCE_CHARACTERS = 400
_MAX_ACTUAL_CHARACTERS = 2000


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Outcome
    evidence: str
    failure: FailureClass | None = None
    blame: Blame | None = None
    # True if the check concerns the result and not the use of the skill, so a baseline attempt can pass it.
    comparable: bool = False
    # For a pattern that did not match: the start of the text that was searched.
    actual: str | None = None


def build_check(
    name: str, condition: object, evidence: str, failure: FailureClass, *, comparable: bool = False
) -> Check:
    outcome = Outcome.PASS if condition else Outcome.FAIL
    excerpt = format_one_line(evidence, MAX_EVIDENCE_CHARACTERS)
    return Check(name, outcome, excerpt, None if condition else failure, comparable=comparable)


def build_unmeasured_check(name: str, cause: NotMeasured) -> Check:
    excerpt = format_one_line(cause.reason, MAX_EVIDENCE_CHARACTERS)
    return Check(name, Outcome.NOT_MEASURED, excerpt, blame=cause.blame, comparable=True)


class PatternMatcher:
    """Matches a suite's patterns against the evidence, with both in the same Unicode normal form."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def compile_pattern(self, pattern: str) -> regex.Pattern[str]:
        if not self._plan.is_legacy:
            # A credential is redacted in the stored pattern as it is in the evidence.
            pattern = pattern.replace(REDACTED, regex.escape(REDACTED))
        return compile_pattern(self._plan.normalize_text(pattern))

    def search_pattern(self, pattern: str, text: str) -> regex.Match[str] | None:
        text = self._plan.normalize_text(text.removeprefix("\ufeff").replace("\r\n", "\n"))
        return self.compile_pattern(pattern).search(text, timeout=MATCH_TIMEOUT_SECONDS)

    def check_pattern(self, name: str, pattern: str, text: str, failure: FailureClass) -> Check:
        if match := self.search_pattern(pattern, text):
            return build_check(name, True, f"found {match[0]!r}", failure, comparable=True)
        check = build_check(name, False, f"nothing matches {pattern}", failure, comparable=True)
        return self.attach_actual(check, text)

    def attach_actual(self, check: Check, text: str) -> Check:
        """Return `check` with the start of `text`, in which its pattern was not found."""
        if self._plan.is_legacy:
            return check
        excess = len(text) - _MAX_ACTUAL_CHARACTERS
        excerpt = f"{text[:_MAX_ACTUAL_CHARACTERS]}\n[{excess} more characters]" if excess > 0 else text
        return replace(check, actual=excerpt)
