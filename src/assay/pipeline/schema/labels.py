"""Labels that name code: a file, a line range in it, or a symbol with or without its file."""

import re
from dataclasses import dataclass
from typing import Self

_QUALIFIED_PATH = re.compile(
    r"(?P<path>.+?)(?:(?::L?|#L)(?P<start>\d{1,9})(?:\s*[-–]\s*L?(?P<end>\d{1,9}))?"
    r"|(?:::?|#)(?P<symbol>[\w$]+(?:(?:\.|::)[\w$]+)*[?!]?))"
)


@dataclass(frozen=True, slots=True)
class CodeLabel:
    # The label as written, for messages.
    text: str
    path: str | None = None
    symbol: str | None = None
    # The first and the last line.
    lines: tuple[int, int] | None = None

    @classmethod
    def parse_file(cls, text: str) -> Self:
        """Parse `path`, `path:7`, `path:7-12`, `path#L7-L12` or `path::symbol`."""
        if not (match := _QUALIFIED_PATH.fullmatch(text)):
            return cls(text, text)
        if match["symbol"]:
            return cls(text, match["path"], match["symbol"].replace("::", "."))
        return cls(text, match["path"], lines=(int(match["start"]), int(match["end"] or match["start"])))

    @classmethod
    def parse_symbol(cls, text: str) -> Self:
        """Parse `symbol` or `path::symbol`."""
        label = cls.parse_file(text)
        return label if label.symbol else cls(text, symbol=text)

    def overlaps_lines(self, start_line: int, end_line: int) -> bool:
        return self.lines is None or (start_line <= self.lines[1] and end_line >= self.lines[0])

    def matches_symbol(self, name: str) -> bool:
        return self.symbol is not None and f".{name}".lower().endswith(f".{self.symbol}".lower())
