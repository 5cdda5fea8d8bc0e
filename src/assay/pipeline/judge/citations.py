"""Checks that spans exist, and that a citation refers to retrieved lines and quotes them correctly."""

import re
import sys
from collections.abc import Sequence

from assay.pipeline.schema.samples import ResolvedCitation, ResolvedHit, ResolvedSpan
from assay.pipeline.text_matching import collapse_whitespace

_ELLIPSIS_LINE = re.compile(r"^\s*(?:#|//)?\s*(?:\.\.\.|…)\s*$", re.MULTILINE)
_MAX_LISTED_CANDIDATES = 3


def get_covered_lines(span: ResolvedSpan) -> tuple[int, int]:
    return span["start_line"], sys.maxsize if span.get("unindexed") == "file" else span["end_line"]


def find_span_problem(span: ResolvedSpan, *, allow_empty_file: bool = True) -> str | None:
    """Return why `span` does not exist, as a phrase that follows its location, or None if it may."""
    start, end, line_count = span["start_line"], span["end_line"], span["file_lines"]
    if "candidates" in span:
        return f"is ambiguous: it may be {' or '.join(span['candidates'][:_MAX_LISTED_CANDIDATES])}"
    if "unindexed" in span:
        return None if 1 <= start <= end else "names lines that do not exist"
    if line_count is None:
        return "names a file that is not in the snapshot"
    # A span without lines is stored as line 1 if its file is empty.
    if not 1 <= start <= end <= max(line_count, allow_empty_file):
        return f"names lines that do not exist: the file has {line_count}"
    return None


def find_citation_problem(citation: ResolvedCitation, hits: Sequence[ResolvedHit]) -> str | None:
    """Return what is wrong with `citation`, as a phrase that follows its location, or None if it is valid."""
    if problem := find_span_problem(citation, allow_empty_file=citation["whole_file"]):
        return problem
    ranges = [get_covered_lines(hit) for hit in hits if hit["path"] == citation["path"]]
    if not ranges:
        return "names a file that was not retrieved"
    # Blank lines count as retrieved, so one citation may span two hits with only blank lines between them.
    ranges += [(line_number, line_number) for line_number in citation["blank_lines"]]
    uncovered_line = _find_uncovered_line(citation["start_line"], citation["end_line"], ranges)
    if uncovered_line and not citation["whole_file"]:
        return f"includes line {uncovered_line}, which was not retrieved"
    if citation["quote"] is not None and not _is_quote_of(citation["quote"], citation["text"] or ""):
        return "is quoted wrongly: those lines say something else"
    return None


def _find_uncovered_line(start: int, end: int, ranges: Sequence[tuple[int, int]]) -> int | None:
    """Return the first line from `start` to `end` that is in none of the inclusive `ranges`."""
    line_number = start
    for first, last in sorted(ranges):
        if first <= line_number:
            line_number = max(line_number, last + 1)
    return line_number if line_number <= end else None


def _is_quote_of(quote: str, text: str) -> bool:
    """Return True if `text` contains `quote`, ignoring whitespace. An ellipsis line matches any lines."""
    remaining_text = collapse_whitespace(text)
    for segment in filter(None, map(collapse_whitespace, _ELLIPSIS_LINE.split(quote))):
        _, match, remaining_text = remaining_text.partition(segment)
        if not match:
            return False
    return True
