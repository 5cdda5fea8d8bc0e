"""Checks one response against the expectations of its case, stage by stage."""

from collections.abc import Iterator

from assay.pipeline.judge.citations import find_citation_problem
from assay.pipeline.judge.retrieval import check_hits_exist, check_retrieval
from assay.pipeline.schema.cases import Case, LlmExpected, Stage
from assay.pipeline.schema.contract import Mode
from assay.pipeline.schema.report import Check, make_check
from assay.pipeline.schema.rules import JudgingRules
from assay.pipeline.schema.samples import ResolvedResponse, TextMatches, format_span
from assay.pipeline.text_matching import contains_text, matches_pattern


def iter_checks(
    case: Case, response: ResolvedResponse, rules: JudgingRules, *, is_partial: bool
) -> Iterator[Check]:
    """Yield the checks in stage order. If the response `is_partial`, the answer is not checked."""
    expected = case.expected
    # A missing value may be due to a misspelt field.
    ignored_fields = ", ".join(response.get("ignored_fields", ()))
    hint = f" (ignored fields: {ignored_fields})" if ignored_fields else ""
    if router := expected.router:
        if router.intent:
            yield _check_label(Stage.ROUTER, "intent", router.intent, response["intent"], hint)
        if router.sub_intent:
            yield _check_label(Stage.ROUTER, "sub_intent", router.sub_intent, response["sub_intent"], hint)
    hits = response.get("hits")
    if hits and rules.checks_hits:
        yield from check_hits_exist(hits)
    if expected.retrieval and hits is None:
        yield make_check(Stage.RETRIEVAL, "hits", False, f"the response has no hits field{hint}")
    elif expected.retrieval:
        yield from check_retrieval(expected.retrieval, hits or [], rules)
    if case.mode is not Mode.FULL_CHAIN or is_partial:
        return
    answer, answer_mode = response["answer"] or "", response["answer_mode"]
    # An empty answer is valid only if the pipeline abstains and the case has no `llm` expectations.
    if not answer.strip() and (expected.llm or (answer_mode or "normal").lower() == "normal"):
        yield make_check(Stage.LLM, "answer", False, f"the answer is empty{hint}")
    if expected.llm:
        yield from _check_texts(expected.llm, response)
        yield from _check_cited_files(expected.llm, response, rules)
    yield from _check_references(response)
    if expected.pipeline and expected.pipeline.answer_mode:
        yield _check_label(Stage.PIPELINE, "answer_mode", expected.pipeline.answer_mode, answer_mode, hint)


def _check_label(stage: Stage, name: str, expected: str, actual: str | None, hint: str) -> Check:
    passed = actual is not None and actual.lower() == expected
    detail = expected if passed else f"expected {expected}, got {actual or f'nothing{hint}'}"
    return make_check(stage, name, passed, detail)


def _check_texts(expected: LlmExpected, response: ResolvedResponse) -> Iterator[Check]:
    answer = response["answer"] or ""
    original_matches = response.get("original_matches") or TextMatches(texts={}, patterns={})
    for name, texts in (("contains", expected.contains), ("not_contains", expected.not_contains)):
        for text in texts:
            is_present = original_matches["texts"].get(text, contains_text(answer, text))
            detail = f"the answer {'has' if is_present else 'lacks'} {text!r}"
            yield make_check(Stage.LLM, name, is_present == (name == "contains"), detail)
    for pattern in expected.patterns:
        is_match = original_matches["patterns"].get(pattern, matches_pattern(answer, pattern))
        detail = f"the answer {'matches' if is_match else 'does not match'} /{pattern}/"
        yield make_check(Stage.LLM, "patterns", is_match, detail)


def _check_cited_files(
    expected: LlmExpected, response: ResolvedResponse, rules: JudgingRules
) -> Iterator[Check]:
    for label in map(rules.parse_file_label, expected.cited_files):
        is_cited = any(
            citation["path"] == label.path
            and label.overlaps_lines(citation["start_line"], citation["end_line"])
            for citation in response["citations"]
        )
        detail = f"{label.text} is {'cited' if is_cited else 'not cited'}"
        yield make_check(Stage.LLM, "cited_files", is_cited, detail)


def _check_references(response: ResolvedResponse) -> Iterator[Check]:
    for citation in response["citations"]:
        problem = find_citation_problem(citation, response["hits"] or [])
        success = "was retrieved; no snapshot has its text" if "unindexed" in citation else "is sound"
        yield make_check(Stage.LLM, "citation", not problem, f"{format_span(citation)} {problem or success}")
    for unknown in response.get("unknown_names", ()):
        detail = f"the answer names the {unknown['kind']} {unknown['name']}, which is not in the snapshot"
        yield make_check(Stage.LLM, "reference", False, detail)
