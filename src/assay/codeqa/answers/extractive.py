"""Builds answers from quoted repository lines, each preceded by its `path:lines` citation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from assay.codeqa import words
from assay.codeqa.answers.evidence import ROLE_BY_INTENT, AnswerMode, Assessment, Retrieval, find_closest_name
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.parsing.onec_metadata import read_metadata_items
from assay.codeqa.parsing.symbol import get_short_name
from assay.codeqa.query.question import Question
from assay.codeqa.query.router import Intent
from assay.codeqa.query.terms import Concept
from assay.codeqa.retrieval.retriever import Hit
from assay.codeqa.roles import Role, get_suffix
from assay.codeqa.rules import load_rules


def wrap_in_fence(text: str, language: str) -> str:
    """Return `text` as a code block, without escaping, because a quote must match its source."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _get_phrases(question: Question) -> dict[str, str]:
    language = "ru" if re.search("[а-я]", question.masked_text) else "en"
    phrases: dict[str, str] = load_rules("phrases")[language]
    return phrases


def format_abstention(snapshot: Snapshot | None, question: Question, assessment: Assessment) -> str:
    """Explain why there is no answer. With `snapshot`, suggest a defined name close to a missing one."""
    phrases, missing_names = _get_phrases(question), assessment.missing_names
    text = phrases[assessment.mode].format(names=", ".join(f"`{name}`" for name in missing_names))
    if snapshot and assessment.mode is AnswerMode.NOT_FOUND and missing_names[0] not in question.files:
        closest_name = find_closest_name(snapshot, missing_names[0])
        return f"{text} {phrases['nearest'].format(name=f'`{closest_name}`')}" if closest_name else text
    return text


def build_extractive_answer(snapshot: Snapshot, retrieval: Retrieval) -> str:
    question, intent = retrieval.question, retrieval.route.intent
    phrases, settings = _get_phrases(question), load_rules("ranking")["answer"]
    blocks = []
    if missing_names := retrieval.assessment.missing_names:
        blocks.append(format_abstention(None, question, Assessment(AnswerMode.NOT_FOUND, missing_names)))
    phrase_key, selected_hits = _select_hits(snapshot, question, intent, retrieval.hits)
    if intent not in (Intent.USAGES, Intent.OPEN_FILE) and _is_metadata(snapshot, selected_hits[0]):
        return "\n\n".join([*blocks, _describe_metadata(snapshot, selected_hits[0].path, phrases)])
    blocks.append(phrases[phrase_key])
    if intent in (Intent.USAGES, Intent.ENTRY_POINTS):
        max_quotes, max_lines = settings["brief_quotes"], settings["brief_lines"]
    else:
        max_quotes = settings["quotes"]
        max_lines = settings["file_lines" if intent is Intent.OPEN_FILE else "lines"]
        # Below the best hit, a description in XML explains nothing.
        selected_hits = [
            selected_hits[0],
            *(hit for hit in selected_hits[1:] if not _is_metadata(snapshot, hit)),
        ]
    quoted_hits = []
    for hit in selected_hits[:max_quotes]:
        start = hit.focus or hit.start_line
        if intent is Intent.EXPLANATION and not hit.focus:
            start = _find_best_window(snapshot, hit, retrieval.concepts, max_lines)
        quote = snapshot.get_text(hit.path, start, min(start + max_lines - 1, hit.end_line)).rstrip()
        end = start + quote.count("\n")
        quoted_hits.append(replace(hit, start_line=start, end_line=end))
        line_range = f"{start}-{end}" if end > start else start
        blocks.append(f"`{hit.path}:{line_range}`\n{wrap_in_fence(quote, get_suffix(hit.path))}")
        if intent is Intent.OPEN_FILE and hit.end_line > max_lines:
            blocks.append(phrases["more_lines"].format(count=hit.end_line - end))
    if intent is Intent.DEFINITION and len(question.identifiers) == 1:
        definition_count = len(snapshot.find_definitions(question.identifiers[0]))
        if definition_count > max_quotes:
            blocks.append(phrases["more_definitions"].format(total=definition_count))
    return "\n\n".join(filter(None, [*blocks, describe_omitted_usages(snapshot, retrieval, quoted_hits)]))


def describe_omitted_usages(snapshot: Snapshot, retrieval: Retrieval, shown_hits: Sequence[Hit]) -> str:
    """Say how many uses lie outside `shown_hits` and in which files, or return "" if none does."""
    locations = {(snapshot.layout.get_chunk_file(usage.chunk).path, usage.line) for usage in retrieval.usages}
    omitted_counts = Counter(
        path
        for path, line in sorted(locations)
        if not any(hit.path == path and hit.start_line <= line <= hit.end_line for hit in shown_hits)
    )
    if not omitted_counts:
        return ""
    phrases, max_files = _get_phrases(retrieval.question), load_rules("ranking")["answer"]["listed_files"]
    lines = [
        phrases["more_usages"].format(shown=len(locations) - omitted_counts.total(), total=len(locations)),
        *(f"- `{path}` ({count})" for path, count in omitted_counts.most_common(max_files)),
    ]
    if len(omitted_counts) > max_files:
        lines.append(phrases["more_files"].format(count=len(omitted_counts) - max_files))
    return "\n".join(lines)


def _find_best_window(snapshot: Snapshot, hit: Hit, concepts: Sequence[Concept], max_lines: int) -> int:
    """Return the first line of the earliest `max_lines` lines of `hit` that have the most `concepts`."""
    lines = snapshot.get_lines(hit.path)[hit.start_line - 1 : hit.end_line]
    if len(lines) <= max_lines:
        return hit.start_line
    indexes = {
        term: index
        for index, concept in enumerate(concepts)
        if not concept.is_generic
        for term in concept.terms
    }
    matches = [{indexes[stem] for stem in words.extract_stems(line) if stem in indexes} for line in lines]
    offsets = range(len(lines) - max_lines + 1)
    return hit.start_line + max(
        offsets, key=lambda offset: len(set().union(*matches[offset : offset + max_lines]))
    )


def _is_metadata(snapshot: Snapshot, hit: Hit) -> bool:
    file = snapshot.get_file(hit.path)
    return file.role is Role.METADATA and bool(file.symbols)


def _describe_metadata(snapshot: Snapshot, path: str, phrases: dict[str, str]) -> str:
    """List the properties and members of the 1C object at `path`, which is more readable than its XML."""
    root, *members = read_metadata_items(snapshot.get_text(path))
    max_members = load_rules("ranking")["answer"]["listed_members"]
    lines = [phrases["metadata"].format(kind=root.kind, name=root.name, path=path)]
    lines += [f"- {name}: {value}" for name, value in root.properties]
    for member in members[:max_members]:
        types = f": {', '.join(member.types)}" if member.types else ""
        lines.append(f"- {member.kind} `{member.qualified_name.partition('.')[2]}`{types}")
    if len(members) > max_members:
        lines.append(phrases["more_lines"].format(count=len(members) - max_members))
    return "\n".join(lines)


def _select_hits(
    snapshot: Snapshot, question: Question, intent: Intent, hits: Sequence[Hit]
) -> tuple[str, Sequence[Hit]]:
    """Return the key of the introductory phrase in phrases.toml, and the hits to quote."""
    best_hit = hits[0]
    min_score = best_hit.score * load_rules("ranking")["answer"]["near_best"]
    top_hits = [hit for hit in hits if hit.score >= min_score]
    focused_hits = [hit for hit in hits if hit.focus]
    if intent is Intent.OPEN_FILE:
        return intent, [best_hit]
    if intent is Intent.USAGES and question.identifiers:
        return (intent, focused_hits) if focused_hits else ("no_usages", [best_hit])
    if intent is Intent.EXPLANATION and best_hit.focus and best_hit.symbol:
        # The methods of a class explain it, even if they contain few of the question's words.
        prefix = f"{best_hit.symbol}."
        members = [hit for hit in hits if hit.path == best_hit.path and f"{hit.symbol}.".startswith(prefix)]
        return intent, list(dict.fromkeys([*sorted(members, key=lambda hit: hit.start_line), *top_hits]))
    if intent is Intent.DEFINITION and not focused_hits:
        phrase_key = "no_definition" if question.identifiers else Intent.EXPLANATION
        return phrase_key, [
            hit for hit in hits if _mentions_any(snapshot, hit, question.identifiers)
        ] or top_hits
    if intent in (Intent.DEFINITION, Intent.ENTRY_POINTS):
        return intent, focused_hits or top_hits
    if required_role := ROLE_BY_INTENT.get(intent):
        role_hits = [hit for hit in hits if snapshot.get_file(hit.path).role is required_role] or top_hits
        return intent, [
            hit for hit in role_hits if _mentions_any(snapshot, hit, question.identifiers)
        ] or role_hits
    return intent, top_hits


def _mentions_any(snapshot: Snapshot, hit: Hit, names: Sequence[str]) -> bool:
    text = snapshot.get_text(hit.path, hit.start_line, hit.end_line)
    return any(words.compile_word_pattern(get_short_name(name)).search(text) for name in names)
