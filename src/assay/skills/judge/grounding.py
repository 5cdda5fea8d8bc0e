"""The grounding check: each name in an answer must occur in one of the attempt's fact sources."""

from collections.abc import Iterable
from functools import cached_property

import regex

from assay.agents.traffic import iter_strings
from assay.skills.evidence import Attempt
from assay.skills.judge.check import MATCH_TIMEOUT_SECONDS, Check, PatternMatcher, build_check
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass, Grounded


class GroundingChecker:
    def __init__(self, plan: Plan, attempt: Attempt) -> None:
        self._plan, self._attempt, self._matcher = plan, attempt, PatternMatcher(plan)
        self._conditions = plan.scenarios[attempt.start.scenario].conditions

    def check_grounding(self, rule: Grounded, text: str) -> Check:
        """Check that each name occurs in a fact source.

        The sources are the prompt, the lookup's output and, unless the scenario requires a lookup, the
        visible files.
        """
        text = self._plan.normalize_text(text)
        if rule.skip:
            text = self._matcher.compile_pattern("|".join(f"(?:{pattern})" for pattern in rule.skip)).sub(
                " ", text, timeout=MATCH_TIMEOUT_SECONDS
            )
        visible_texts = (
            () if self._conditions.lookup else map(self._plan.read_text, self._attempt.start.visible)
        )
        source_text = self._join_casefolded([self._attempt.start.prompt, *visible_texts])
        defined_names, names = self._extract_names(rule.own, text), self._extract_names(rule.names, text)
        ungrounded = [
            name
            for folded, name in names.items()
            if folded not in defined_names
            and not _contains_name(source_text, folded)
            and not self._is_grounded_by_lookup(folded)
        ]
        evidence = (
            f"no source has {', '.join(ungrounded)}"
            if ungrounded
            else f"{len(names)} checked, all have a source"
        )
        return build_check("grounded", not ungrounded, evidence, FailureClass.FABRICATION)

    def _is_grounded_by_lookup(self, name: str) -> bool:
        """Return True if a lookup printed `name`.

        A lookup may echo its query, so a name that appears only in response to itself must also occur in the
        skill's files.
        """
        in_query = [
            _contains_name(query, name)
            for query, output in self._lookup_texts
            if _contains_name(output, name)
        ]
        if not in_query or not all(in_query):
            return bool(in_query)
        skill_texts = map(self._plan.read_text, self._plan.skill_files)
        return any(
            _contains_name(self._join_casefolded([text, *iter_strings(text)]), name) for text in skill_texts
        )

    @cached_property
    def _lookup_texts(self) -> list[tuple[str, str]]:
        """The case-folded query and output of each successful lookup."""
        runs = (run for run in self._attempt.lookups if run.exit_code == 0)
        return [
            (
                self._join_casefolded(run.arguments),
                self._join_casefolded([run.stdout, *iter_strings(run.stdout)]),
            )
            for run in runs
        ]

    def _extract_names(self, patterns: tuple[str, ...], text: str) -> dict[str, str]:
        """Return the captured groups, or the whole matches, keyed by their case-folded text."""
        matches = (
            match
            for pattern in patterns
            for match in self._matcher.compile_pattern(pattern).finditer(text, timeout=MATCH_TIMEOUT_SECONDS)
        )
        names = (name.strip() for match in matches for name in match.groups() or [match[0]] if name)
        return {name.casefold(): name for name in names}

    def _join_casefolded(self, texts: Iterable[str]) -> str:
        return self._plan.normalize_text("\n".join(texts)).casefold()


def _contains_name(text: str, name: str) -> bool:
    """Return True if `name` occurs as a whole word. Chinese characters count as word boundaries."""
    letter = r"[^\W\u3400-\u9fff]"
    lookbehind = f"(?<!{letter})" if regex.match(letter, name[:1]) else ""
    lookahead = f"(?!{letter})" if regex.match(letter, name[-1:]) else ""
    return name in text and regex.search(lookbehind + regex.escape(name) + lookahead, text) is not None
