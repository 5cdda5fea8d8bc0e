"""Markdown in which untrusted text cannot become markup."""

import re
from collections.abc import Container, Iterable, Sequence

from assay.report.text import escape_unprintable, format_one_line

# An underscore inside a word is not emphasis, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def escape_text(text: str) -> str:
    """Return `text` as one literal line, for a heading, a sentence or a table cell."""
    return _MARKUP.sub(r"\\\g<0>", format_one_line(text))


def render_code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{escape_unprintable(text).rstrip()}\n{fence}"


def render_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, numeric: Container[int] = ()
) -> str:
    def render_row(cells: Iterable[object]) -> str:
        return "| " + " | ".join(escape_text(str(cell)) for cell in cells) + " |"

    rule = "|" + "|".join("--:" if index in numeric else "---" for index in range(len(header))) + "|"
    return "\n".join([render_row(header), rule, *map(render_row, rows)])
