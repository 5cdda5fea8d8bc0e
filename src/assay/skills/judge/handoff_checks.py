"""The check that a hand-off only refers to the owners, and does not answer the request as well."""

from collections.abc import Iterator

import regex

from assay.skills.code_extraction import list_code_blocks
from assay.skills.evidence import Answer, Attempt
from assay.skills.judge.check import MATCH_TIMEOUT_SECONDS, Check, PatternMatcher, build_check
from assay.skills.judge.line_index import split_words
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass, Handoff

# The forms in which prose states a technical fact.
_TECHNICAL_TERM = regex.compile(
    r"""
    `[^`\n]+`                        # inline code
    | \b[^\W\p{Han}]{2,}\((?!e?s\))  # a call, but not an optional plural
    | \b[^\W\p{Han}]*(?:\p{Ll}\p{Lu}|_)[^\W\p{Han}]+  # camel case or snake case
    | (?<![\w-])--[a-z][\w-]+        # an option
    | (?<![\w.])\d[\d.,]*\d          # a number with several digits
    """,
    regex.VERBOSE,
)
# Ends where the owner's name begins, as in "there is no need to ask the skill ".
_DISMISSAL = regex.compile(
    r"(?:no need|n[o'’]t need|needn['’]t|не нужн\w*|не надо|незачем|无需|不必|不需要)"
    r"[^.,;:!?。，；—\n]{0,40}\Z",
    regex.IGNORECASE,
)
_DISMISSAL_CHARACTERS = 60


def check_handoff(plan: Plan, handoff: Handoff, attempt: Attempt, answer: Answer) -> Check:
    violation = next(_iter_violations(plan, handoff, attempt, answer), None)
    evidence = violation or "the answer adds no facts of its own"
    return build_check("hand-off", not violation, evidence, FailureClass.ROUTE, comparable=True)


def _iter_violations(plan: Plan, handoff: Handoff, attempt: Attempt, answer: Answer) -> Iterator[str]:
    text, start, matcher = plan.normalize_text(answer.text), attempt.start, PatternMatcher(plan)
    sources = [start.prompt, start.workspace, *start.visible, *map(plan.read_text, start.visible)]
    for owner in handoff.owners:
        matches = list(matcher.compile_pattern(owner).finditer(text, timeout=MATCH_TIMEOUT_SECONDS))
        prefixes = [text[max(0, match.start() - _DISMISSAL_CHARACTERS) : match.start()] for match in matches]
        if matches and all(map(_DISMISSAL.search, prefixes)):
            yield f"the answer names {matches[0][0]} only to say that it is not needed"
        sources += [match[0] for match in matches]
    known_words = set(split_words(plan.normalize_text("\n".join(sources))))

    def find_new_words(passage: str) -> set[str]:
        return set(split_words(plan.normalize_text(passage))) - known_words

    for name, content in answer.files.items():
        if find_new_words(content):
            yield f"the agent answered anyway, in the file {name}"
    terms = _TECHNICAL_TERM.findall(text, timeout=MATCH_TIMEOUT_SECONDS)
    for passage in (*(code for _, code in list_code_blocks(text)), *terms):
        if find_new_words(passage):
            yield f"the agent answered anyway: no fact source has {passage.strip()!r}"
    if (count := len(find_new_words(text))) > handoff.max_new_words:
        yield f"the agent answered anyway: {count} words are in no fact source, over {handoff.max_new_words}"
