"""Splits a file into chunks: one per definition or section, and others for the lines between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from assay.codeqa.parsing.languages import PROSE
from assay.codeqa.parsing.symbol import Symbol, SymbolKind
from assay.codeqa.rules import load_rules
from assay.core.markdown import Fence, FenceRole, iter_code_blocks

_COMMENT = re.compile(r"\s*(?:#(?!\[|define|include)|//|/\*|\*(?:\s|/|$)|-- )")
_ANNOTATION_PREFIXES = ("@", "&", "[", "#[")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}\s*")
_BACKTICK_FENCE = re.compile(r"^```.*\n?", re.MULTILINE)
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) +(\S.*)")


class Chunk(NamedTuple):
    start_line: int
    end_line: int
    # The name of the enclosing definition or section, or "" if there is none.
    title: str


def split_lines(text: str) -> list[str]:
    """Split `text` at line feeds only, as editors do. `str.splitlines` also splits at form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def split_into_chunks(lines: Sequence[str], symbols: Sequence[Symbol], reader: str) -> Iterator[Chunk]:
    """Yield non-overlapping chunks that together cover every non-blank line."""
    titles = {0: ""} | (
        _map_section_titles(lines) if reader == PROSE else _map_definition_titles(lines, symbols)
    )
    for start, end in pairwise([*sorted(titles), len(lines)]):
        yield from _split_range(lines, start, min(end, len(lines)), titles[start])


def _map_definition_titles(lines: Sequence[str], symbols: Sequence[Symbol]) -> dict[int, str]:
    """Map each line index at which the chunk title changes to the new title."""
    titles: dict[int, str] = {}
    owners: list[Symbol] = []
    min_start = 0
    for symbol in symbols:
        if symbol.kind == SymbolKind.VARIABLE:
            continue
        while owners and owners[-1].end_line < symbol.start_line:
            min_start = max(min_start, owners.pop().end_line)
        if owners and owners[-1].kind == SymbolKind.FUNCTION:
            continue
        start = symbol.start_line - 1
        while start > min_start and (
            is_comment(line := lines[start - 1]) or line.lstrip().startswith(_ANNOTATION_PREFIXES)
        ):
            start -= 1
        titles[start] = symbol.name
        titles.setdefault(symbol.end_line, owners[-1].name if owners else "")
        owners.append(symbol)
        min_start = symbol.start_line
    return titles


def _map_section_titles(lines: Sequence[str]) -> dict[int, str]:
    """Map the line index of each heading outside code blocks to its text."""
    titles = {}
    code_indexes = _find_code_lines("\n".join(lines))
    for index, line in enumerate(lines):
        if index in code_indexes:
            continue
        if heading := _HEADING.match(line):
            titles[index] = heading[1].strip()
        elif index and _UNDERLINE.fullmatch(line) and lines[index - 1].strip():
            titles[index - 1] = lines[index - 1].strip()
    return titles


class _BacktickFences:
    """Only unindented backticks are fences, because reStructuredText underlines headings with tildes."""

    def find_fences(self, text: str) -> Iterator[Fence]:
        return (Fence(*match.span(), "```") for match in _BACKTICK_FENCE.finditer(text))

    def classify_fence(
        self, text: str, fence: Fence, open_fences: Sequence[Fence], *, in_code: bool
    ) -> FenceRole:
        return FenceRole.CLOSE if in_code else FenceRole.OPEN


def _find_code_lines(text: str) -> set[int]:
    """Return the indexes of the lines of `text` from each opening fence to its closing fence."""
    indexes: set[int] = set()
    first_index = offset = 0
    for block in iter_code_blocks(text, _BacktickFences()):
        first_index += text.count("\n", offset, block.opening.start)
        offset = block.opening.start
        indexes.update(range(first_index, first_index + block.code.count("\n") + 2))
    return indexes


def _split_range(lines: Sequence[str], start: int, end: int, title: str) -> Iterator[Chunk]:
    max_lines = load_rules("ranking")["chunk_lines"]
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop = end
        if end - start > max_lines:
            blank_indexes = (
                index
                for index in range(start + max_lines, start + max_lines // 2, -1)
                if not lines[index].strip()
            )
            stop = next(blank_indexes, start + max_lines)
        last_line = stop
        while not lines[last_line - 1].strip():
            last_line -= 1
        yield Chunk(start + 1, last_line, title)
        start = stop
