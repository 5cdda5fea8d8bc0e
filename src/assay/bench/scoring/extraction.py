"""Extraction of BSL code from a model's response."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from assay.bench.scoring.solution_assembly import (
    METHOD_DECLARATION,
    METHOD_KEYWORDS,
    assemble_solution,
    find_method_text,
)
from assay.core.markdown import Fence, FenceRole, iter_code_blocks


class ExtractionRule(StrEnum):
    FENCED = "fenced_block"
    UNCLOSED = "unclosed_fence"
    # The code was edited: superseded methods were removed, or other blocks contributed to it.
    ASSEMBLED = "assembled"
    WHOLE = "whole_answer"
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class Extraction:
    code: str
    rule: ExtractionRule


_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning|thought)>", re.IGNORECASE)
# A fence's marker and language. Backticks may follow prose or code, but tildes must begin their line.
_FENCE = re.compile(r"(?<!`)(`{3,}+|^[ \t]*+~{3,}+)[ \t]*+([^\s`]*+)[ \t]*+", re.MULTILINE)
# A fence that ends its line. Only such a fence can open a nested block.
_FENCE_AT_LINE_END = re.compile(rf"{_FENCE.pattern}$", re.MULTILINE)
# The rest of a fence's info string after its first word, as in `1C Enterprise` or `bsl title="a.bsl"`.
_REST_OF_LABEL = re.compile(r"(?![&#/])[^\n`(;]*+$", re.MULTILINE)
_STRING_OR_COMMENT_PREFIX = re.compile(r'[ \t]*\||(?:[^"/]|/(?!/)|"[^"]*+")*+(?:"|//)')


def declares_method(text: str) -> bool:
    return METHOD_DECLARATION.search(text) is not None


def extract_code(
    response: str, mode: str = "final_solution", entry_point_patterns: Sequence[str] = ()
) -> Extraction:
    """Return the code of `response`, ignoring its reasoning blocks.

    In the mode "first_block" that is the first fenced block that declares a method. In "final_solution" it is
    what `assemble_solution` makes of all the blocks. Without such a block, it is the whole response.
    """
    text = _strip_reasoning(response.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    blocks = list(iter_code_blocks(text, _ResponseFences()))
    block = next((block for block in blocks if declares_method(block.code)), None)
    if block is None:
        code = text.strip()
        return Extraction(code, ExtractionRule.WHOLE if code else ExtractionRule.EMPTY)
    if mode == "final_solution":
        codes = [block.code for block in blocks]
        # A correction after the last block may have no fence of its own.
        if unfenced_code := find_method_text(text[blocks[-1].opening.end + len(codes[-1]) :]):
            codes.append(unfenced_code)
        if solution := assemble_solution(codes, entry_point_patterns):
            if solution.block_index == len(blocks) or solution.code != codes[solution.block_index].strip():
                return Extraction(solution.code, ExtractionRule.ASSEMBLED)
            block = blocks[solution.block_index]
    return Extraction(
        block.code.strip(), ExtractionRule.FENCED if block.is_closed else ExtractionRule.UNCLOSED
    )


def _is_in_string_or_comment(text: str, position: int) -> bool:
    """Return True if `position` is inside a BSL string or comment, based only on its line."""
    window_start = max(0, position - 500)
    start = max(text.rfind("\n", window_start, position) + 1, window_start)
    return _STRING_OR_COMMENT_PREFIX.match(text, start, position) is not None


def _strip_reasoning(text: str) -> str:
    segments: list[str] = []
    start: int | None = 0
    for tag in _REASONING_TAG.finditer(text):
        if start is not None and _is_in_string_or_comment(text, tag.start()):
            continue
        if not tag[1]:
            if start is not None:
                segments.append(text[start : tag.start()])
            start = None
        else:
            if start is not None:
                # Some servers put the opening tag in the prompt, so all preceding text is reasoning.
                segments.clear()
            start = tag.end()
    return "".join(segments) + ("" if start is None else text[start:])


class _ResponseFences:
    """Fences as models write them: they may share a line with prose or code, and blocks may nest."""

    def find_fences(self, text: str) -> Iterator[Fence]:
        for match in _FENCE.finditer(text):
            language = match[2]
            # Code may begin on the fence's own line, with or without a language before it.
            if language.lower() in METHOD_KEYWORDS:
                code_start = match.start(2)
            elif language and (label := _REST_OF_LABEL.match(text, match.end())):
                code_start = label.end()
            else:
                code_start = match.end()
            yield Fence(match.start(), code_start, match[1].strip(), language)

    def classify_fence(
        self, text: str, fence: Fence, open_fences: Sequence[Fence], *, in_code: bool
    ) -> FenceRole:
        if in_code and _is_in_string_or_comment(text, fence.start):
            return FenceRole.CONTENT
        if not open_fences:
            return FenceRole.OPEN
        can_nest = bool(fence.info) or len(fence.marker) < len(open_fences[-1].marker)
        return FenceRole.OPEN if can_nest and _FENCE_AT_LINE_END.match(text, fence.start) else FenceRole.CLOSE
