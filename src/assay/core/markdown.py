"""The parser of fenced code blocks in Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

_FENCE_LINE = re.compile(r"^( *+)(`{3,}+|~{3,}+) *+([^`\s]*+)[^`\n]*+$\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Fence:
    """A run of backticks or tildes, which spans `text[start:end]` together with its info string."""

    start: int
    end: int
    marker: str
    info: str = ""
    indent: str = ""

    @property
    def language(self) -> str:
        return next(iter(self.info.split()), "")


@dataclass(frozen=True, slots=True)
class CodeBlock:
    """`code` is the text from `opening.end` to the next fence, or to the end if not `is_closed`."""

    opening: Fence
    code: str
    is_closed: bool

    @property
    def dedented_code(self) -> str:
        return "\n".join(line.removeprefix(self.opening.indent) for line in self.code.split("\n"))


class FenceRole(Enum):
    OPEN = auto()
    CLOSE = auto()
    CONTENT = auto()


class FenceSyntax(Protocol):
    """What counts as a fence. Documents follow CommonMark, and models' answers often do not."""

    def find_fences(self, text: str) -> Iterable[Fence]: ...

    def classify_fence(
        self, text: str, fence: Fence, open_fences: Sequence[Fence], *, in_code: bool
    ) -> FenceRole:
        """`in_code` is False outside all blocks, and between a nested block's end and the next fence."""


class LineFences:
    """CommonMark's fences, at any indentation: each is a whole line, and blocks do not nest."""

    def find_fences(self, text: str) -> Iterator[Fence]:
        for match in _FENCE_LINE.finditer(text):
            info = text[match.start(3) : match.end()].strip() if match[3] else ""
            yield Fence(match.start(), match.end(), match[2], info, match[1])

    def classify_fence(
        self, text: str, fence: Fence, open_fences: Sequence[Fence], *, in_code: bool
    ) -> FenceRole:
        if not in_code:
            return FenceRole.OPEN
        is_closing = fence.marker.startswith(open_fences[-1].marker) and not fence.info
        return FenceRole.CLOSE if is_closing else FenceRole.CONTENT


LINE_FENCES = LineFences()


def iter_code_blocks(text: str, syntax: FenceSyntax = LINE_FENCES) -> Iterator[CodeBlock]:
    """Yield the blocks of `text`, whose lines end in LF. A nested fence ends the block around it."""
    open_fences: list[Fence] = []
    opening = None
    for fence in syntax.find_fences(text):
        role = syntax.classify_fence(text, fence, open_fences, in_code=opening is not None)
        if role is FenceRole.CONTENT:
            continue
        if opening is not None:
            yield CodeBlock(opening, text[opening.end : fence.start], is_closed=True)
        if role is FenceRole.OPEN:
            open_fences.append(opening := fence)
        else:
            open_fences.pop()
            opening = None
    if opening is not None:
        yield CodeBlock(opening, text[opening.end :], is_closed=False)
