"""Resolves the hits and references of a response against a snapshot."""

import re
from collections.abc import Iterator

from assay.codeqa import Snapshot, words
from assay.codeqa.parsing.languages import find_symbols, get_reader
from assay.codeqa.parsing.symbol import Symbol, get_short_name
from assay.codeqa.query.question import get_word_list
from assay.codeqa.roles import get_code_suffixes, get_suffix
from assay.pipeline.collect.reference_parser import ParsedCitation, References, find_references
from assay.pipeline.collect.repository import RepositoryView
from assay.pipeline.schema.contract import Hit, Mode, Response, Span
from assay.pipeline.schema.samples import (
    ResolvedCitation,
    ResolvedHit,
    ResolvedResponse,
    ResolvedSpan,
    UnknownName,
)
from assay.pipeline.text_matching import collapse_whitespace, normalize_text


def resolve_response(
    response: Response, query: str, mode: Mode, snapshot: Snapshot | None
) -> ResolvedResponse:
    """Return the stages of `response` that `mode` reaches, with the snapshot's data for each span."""
    resolved: ResolvedResponse = {"intent": response.intent, "sub_intent": response.sub_intent}
    if response.trace:
        resolved["trace"] = response.trace
    if response.model_extra:
        resolved["ignored_fields"] = list(response.model_extra)
    if mode is Mode.ROUTER_ONLY:
        return resolved
    repository = RepositoryView(snapshot, (hit.path for hit in response.hits or ()))
    resolved["hits"] = (
        None if response.hits is None else [_resolve_hit(hit, repository) for hit in response.hits]
    )
    if mode is Mode.FULL_CHAIN:
        references = find_references(normalize_text(response.answer or ""), repository)
        citations = dict.fromkeys([*map(ParsedCitation, response.citations), *references.citations])
        resolved["answer"] = response.answer
        resolved["answer_mode"] = response.answer_mode
        resolved["citations"] = [
            _resolve_citation(parsed, repository, is_declared=parsed.citation in response.citations)
            for parsed in citations
        ]
        if unknown_names := list(_iter_unknown_names(references, normalize_text(query), repository)):
            resolved["unknown_names"] = unknown_names
    return resolved


def _resolve_span(span: Span, repository: RepositoryView) -> ResolvedSpan:
    path, snapshot = repository.resolve_path(span.path), repository.snapshot
    line_count = snapshot.get_file(path).line_count if snapshot and path in snapshot.paths else None
    if span.start_line is None:
        start, end = 1, line_count or 1
    else:
        start, end = span.start_line, span.start_line if span.end_line is None else span.end_line
    resolved: ResolvedSpan = {"path": path, "start_line": start, "end_line": end, "file_lines": line_count}
    if line_count is None and len(candidates := repository.find_paths(path)) > 1:
        resolved["candidates"] = candidates
    elif repository.is_unindexed(path):
        resolved["unindexed"] = "file" if span.start_line is None else "lines"
    return resolved


def _find_overlapping_symbols(span: ResolvedSpan, snapshot: Snapshot) -> list[Symbol]:
    start, end = span["start_line"], span["end_line"]
    symbols = snapshot.get_file(span["path"]).symbols
    return [symbol for symbol in symbols if symbol.start_line <= end and symbol.end_line >= start]


def _resolve_hit(hit: Hit, repository: RepositoryView) -> ResolvedHit:
    span, snapshot = _resolve_span(hit, repository), repository.snapshot
    if snapshot and span["file_lines"] and snapshot.get_file(span["path"]).symbols:
        names = [symbol.name for symbol in _find_overlapping_symbols(span, snapshot)]
    else:
        # The pipeline's own `symbol` is trusted only for a file in which the index found no symbols.
        names = [hit.symbol] if hit.symbol else []
    return {**span, "score": hit.score, "symbol": hit.symbol, "symbols": names}


def _resolve_citation(
    parsed: ParsedCitation, repository: RepositoryView, *, is_declared: bool
) -> ResolvedCitation:
    """`is_declared` is True for an item of `citations`, whose quote is never taken for an example."""
    span, snapshot = _resolve_span(parsed.citation, repository), repository.snapshot
    start = max(span["start_line"], 1)
    quote, lines = None, []
    if snapshot and span["file_lines"] is not None:
        quote, lines = parsed.citation.quote, snapshot.get_lines(span["path"])[start - 1 : span["end_line"]]
        if quote and not is_declared and _is_usage_example(parsed, span, lines, snapshot):
            quote = None
    return {
        **span,
        "whole_file": parsed.citation.start_line is None,
        "blank_lines": [line_number for line_number, line in enumerate(lines, start) if not line.strip()],
        "quote": None if quote is None else normalize_text(quote),
        "text": None if quote is None else normalize_text("\n".join(lines)),
    }


def _is_usage_example(
    parsed: ParsedCitation, span: ResolvedSpan, lines: list[str], snapshot: Snapshot
) -> bool:
    """Return True if the block after a citation uses the cited code instead of quoting it.

    A block that redefines a cited symbol, or repeats a cited line, is a quote however it is introduced.
    """
    block = parsed.citation.quote or ""
    names = {symbol.short_name for symbol in _find_overlapping_symbols(span, snapshot)}
    cited_lines = {collapse_whitespace(line) for line in lines if len(words.WORD.findall(line)) > 1}
    if not cited_lines.isdisjoint(map(collapse_whitespace, block.split("\n"))):
        return False
    if any(symbol.short_name in names for symbol in find_symbols(block, get_reader(span["path"]))):
        return False
    return parsed.has_example or not names.isdisjoint(re.findall(r"(\w+)[(.]", block))


def _iter_unknown_names(
    references: References, query: str, repository: RepositoryView
) -> Iterator[UnknownName]:
    """Yield the bare names that neither the repository nor `query` contains."""
    if (snapshot := repository.snapshot) is None:
        return
    for path in dict.fromkeys(references.files):
        is_known = repository.find_paths(path) or path in query or not _is_repository_path(path, snapshot)
        if not is_known and not _is_mentioned(path.rpartition("/")[2], snapshot):
            yield {"kind": "file", "name": path}
    for name in dict.fromkeys(references.symbols):
        if get_short_name(name) not in query and not snapshot.find_chunks(get_short_name(name)):
            yield {"kind": "symbol", "name": name}


def _is_repository_path(path: str, snapshot: Snapshot) -> bool:
    """Return False for what only looks like a file of the repository: `/etc/app.conf` or `Node.js`."""
    if path.startswith("/") or path.lower() in get_word_list("not_names"):
        return path.startswith(f"{snapshot.root.as_posix()}/")
    if "/" in path:
        first_directory = path.partition("/")[0]
        is_host_name = "." in first_directory.lstrip(".")
        return not is_host_name and not all(map(get_suffix, path.split("/")))
    suffix = get_suffix(path)
    has_stem = not path.startswith(".")
    return (
        has_stem
        and suffix in get_code_suffixes()
        and any(get_suffix(known) == suffix for known in snapshot.paths)
    )


def _is_mentioned(file_name: str, snapshot: Snapshot) -> bool:
    """Return True if the code names `file_name` and no file has that name, as with an output file."""
    mentions = snapshot.iter_mentions(words.WORD.findall(file_name)[0])
    return not snapshot.find_paths_by_suffix(file_name) and any(file_name in line for _, _, line in mentions)
