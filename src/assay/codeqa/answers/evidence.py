"""Decides whether the hits support an answer or the pipeline must abstain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.parsing.chunks import is_comment
from assay.codeqa.parsing.symbol import SymbolKind, get_short_name
from assay.codeqa.query.question import Question, get_context_pattern
from assay.codeqa.query.router import Intent, Route
from assay.codeqa.query.terms import Concept
from assay.codeqa.retrieval.retriever import Hit
from assay.codeqa.retrieval.usage_search import Usage
from assay.codeqa.roles import Role
from assay.codeqa.rules import load_rules

ROLE_BY_INTENT = frozendict({Intent.TESTS: Role.TEST, Intent.DOCUMENTATION: Role.DOCUMENTATION})

_MAX_ASSESSED_HITS = 10
_SIMILARITY_CUTOFF = 0.8
_MAX_INHERITANCE_DEPTH = 5


class AnswerMode(StrEnum):
    NORMAL = "normal"
    NOT_FOUND = "not_found"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence"
    OUT_OF_SCOPE = "out_of_scope"


@dataclass(frozen=True, slots=True)
class Assessment:
    mode: AnswerMode
    # The names that are not in the repository. A long question may have some and still be answered.
    missing_names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Retrieval:
    question: Question
    route: Route
    hits: list[Hit]
    assessment: Assessment
    concepts: Sequence[Concept] = ()
    # Every use in the repository, for a `usages` question.
    usages: Sequence[Usage] = ()


def assess_evidence(
    snapshot: Snapshot, question: Question, concepts: Sequence[Concept], intent: Intent, hits: Sequence[Hit]
) -> Assessment:
    include_prose = intent is Intent.DOCUMENTATION
    names = [*question.identifiers, *question.files]
    missing = [name for name in question.identifiers if not _is_known_name(snapshot, name, include_prose)]
    missing += [name for name in question.files if not _is_known_file(snapshot, name, intent)]
    if not question.is_long and not names:
        missing = _find_unknown_words(snapshot, question, concepts, intent)
    if missing and not _are_incidental(question, names, missing):
        return Assessment(AnswerMode.NOT_FOUND, tuple(missing))
    if (required_role := ROLE_BY_INTENT.get(intent)) and not question.is_long:
        is_sufficient = _has_evidence_in_role(snapshot, question, concepts, required_role, hits)
    else:
        is_sufficient = bool(hits) and (
            len(names) > len(missing)
            or (intent is Intent.ENTRY_POINTS and any(hit.focus for hit in hits))
            or bool(snapshot.find_definitions(question.text))
            or _has_enough_coverage(snapshot, question, concepts, hits)
        )
    mode = AnswerMode.NORMAL if is_sufficient else AnswerMode.INSUFFICIENT_EVIDENCE
    return Assessment(mode, tuple(missing))


def _are_incidental(question: Question, names: Sequence[str], missing: Sequence[str]) -> bool:
    """Return True if the `missing` names of a long question are only proposals, comparisons or a minority."""
    if not question.is_long or missing[0] == names[0]:
        return False
    is_minority = len(missing) < len(names) - len(missing)
    preceding_text = question.text.partition(get_short_name(missing[0]))[0]
    return is_minority or bool(get_context_pattern("proposal").search(preceding_text))


def find_closest_name(snapshot: Snapshot, name: str) -> str | None:
    short_name = get_short_name(name).lower()
    # Comparing with every defined name would take longer than the search itself.
    candidates = [
        defined_name
        for defined_name in snapshot.find_names_with_same_prefix(short_name)
        if abs(len(defined_name) - len(short_name)) < 3
    ]
    close_matches = get_close_matches(short_name, candidates, 1, _SIMILARITY_CUTOFF)
    return snapshot.definitions_by_name[close_matches[0]][0][1].name if close_matches else None


def _find_unknown_words(
    snapshot: Snapshot, question: Question, concepts: Sequence[Concept], intent: Intent
) -> list[str]:
    """For a question without identifiers, return the possible names or sole subject that the code lacks."""
    if intent in (Intent.DEFINITION, Intent.USAGES) and question.possible_names:
        return [
            name
            for name in question.possible_names
            if not _is_known_name(snapshot, name, include_prose=False)
        ]
    specific_concepts = [concept for concept in concepts if not concept.is_generic]
    unknown_stems = {words.stem_word(concept.word) for concept in specific_concepts if not concept.terms}
    has_single_subject = (
        len(specific_concepts) == 1 and question.text.isascii() and intent is not Intent.ENTRY_POINTS
    )
    candidates = words.WORD.findall(question.text) if has_single_subject else question.possible_names
    candidates = [*candidates, *get_context_pattern("described").findall(question.text)]
    return [word for word in dict.fromkeys(candidates) if words.stem_word(word.lower()) in unknown_stems]


def _is_known_file(snapshot: Snapshot, name: str, intent: Intent) -> bool:
    """Return True if `name` is an indexed file or, unless it is to be opened, is mentioned in the code.

    Code mentions the files that it reads and writes, and `self.json` only looks like a file name.
    """
    if snapshot.find_files(name):
        return True
    stem = words.WORD.findall(name.rpartition("/")[2])[0]
    return intent is not Intent.OPEN_FILE and any(name in line for _, _, line in snapshot.iter_mentions(stem))


def _is_known_name(snapshot: Snapshot, name: str, include_prose: bool) -> bool:
    if snapshot.find_definitions(name):
        return True
    qualifier, _, member = name.rpartition(".")
    if not qualifier:
        forms = dict.fromkeys((name, name.removesuffix("s")))
        return any(_is_used(snapshot, form, include_prose) for form in forms)
    owner = get_short_name(qualifier)
    return (
        _is_known_name(snapshot, owner, include_prose)
        and _is_known_name(snapshot, member, include_prose)
        and not _lacks_member(snapshot, owner, member)
    )


def _is_used(snapshot: Snapshot, word: str, include_prose: bool) -> bool:
    """Return True if `word` occurs in code, or with `include_prose` also in comments and documentation.

    Comments and changelogs may mention names that were removed or never implemented.
    """
    if snapshot.find_definitions(word) or snapshot.find_files(word):
        return True
    layout = snapshot.layout
    return any(
        include_prose
        or (layout.get_chunk_file(chunk).role is not Role.DOCUMENTATION and not is_comment(line))
        for chunk, _, line in snapshot.iter_mentions(word)
    )


def _lacks_member(snapshot: Snapshot, owner: str, member: str, depth: int = 0) -> bool:
    """Return True if `owner` is a known class and `member` is in neither its file nor those of its bases."""
    layout = snapshot.layout
    classes = [
        (file, symbol) for file, symbol in snapshot.find_definitions(owner) if symbol.short_name == owner
    ]
    if (
        not classes
        or depth > _MAX_INHERITANCE_DEPTH
        or any(symbol.kind != SymbolKind.CLASS for _, symbol in classes)
    ):
        return False
    files_with_member = {layout.file_by_chunk[chunk] for chunk in snapshot.find_chunks(member)}
    for file, symbol in classes:
        if file in files_with_member:
            return False
        text = snapshot.get_text(layout.files[file].path, symbol.start_line, symbol.end_line)
        header = re.split(r":\s*(?:#.*)?\n|\{", text.partition(owner)[2], maxsplit=1)[0]
        bases = [word for word in words.WORD.findall(header) if word[0].isupper() and word != owner]
        if not all(_lacks_member(snapshot, base, member, depth + 1) for base in bases):
            return False
    return True


def _has_evidence_in_role(
    snapshot: Snapshot,
    question: Question,
    concepts: Sequence[Concept],
    required_role: Role,
    hits: Sequence[Hit],
) -> bool:
    """Return True if a hit in a file with `required_role` mentions the subject of `question`."""
    # "test client" may refer to test support code, which has the role's name in its path.
    hits = [
        hit
        for hit in hits
        if snapshot.get_file(hit.path).role is required_role or f"/{required_role}" in f"/{hit.path}"
    ]
    if not hits:
        return False
    if question.files or all(concept.is_generic for concept in concepts):
        return True
    layout, paths = snapshot.layout, {hit.path for hit in hits}
    for name in question.identifiers:
        chunks = snapshot.find_chunks(get_short_name(name))
        if any(layout.get_chunk_file(chunk).path in paths for chunk in chunks):
            return True
    return not question.identifiers and _has_enough_coverage(snapshot, question, concepts, hits)


def _has_enough_coverage(
    snapshot: Snapshot, question: Question, concepts: Sequence[Concept], hits: Sequence[Hit]
) -> bool:
    """Return True if one of the top hits contains a sufficient fraction of the question's words."""
    settings = load_rules("ranking")["evidence"]
    specific_concepts = [concept for concept in concepts if not concept.is_generic] or concepts
    # An unmatched Russian word counts less, because it may only be missing from the dictionary.
    total_weight = sum(
        1 if concept.terms or concept.word.isascii() else settings["unmatched"]
        for concept in specific_concepts
    )
    matched_count = max(
        sum(_hit_contains_concept(snapshot, hit, concept) for concept in specific_concepts)
        for hit in hits[:_MAX_ASSESSED_HITS]
    )
    if matched_count < min(len(specific_concepts), settings["min_words"]):
        return False
    return bool(matched_count > total_weight * settings["long_share" if question.is_long else "share"])


def _hit_contains_concept(snapshot: Snapshot, hit: Hit, concept: Concept) -> bool:
    """Return True if `concept` occurs in the file or the path of `hit`.

    For documentation and data only the hit's own chunk counts, because a changelog contains almost every
    word.
    """
    layout, file = snapshot.layout, snapshot.get_file(hit.path)
    hit_chunks = [layout.find_chunk(layout.file_by_path[hit.path], hit.start_line)]
    chunks = hit_chunks if file.role in (Role.DOCUMENTATION, Role.DATA) else file.chunks
    path_stems = words.extract_stems(hit.path)
    return any(
        term in path_stems or not snapshot.get_term_counts(term).keys().isdisjoint(chunks)
        for term in concept.terms
    )
