"""Numbers as spreadsheets show them: `1 234,50`, `$1,234.50`, `(12)`, `1.5E+3`."""

import re
from decimal import Decimal

DECIMAL_MARKS = (".", ",")

_CURRENCY = re.compile(r"\s*[$£¥\u20a0-\u20c0\uffe5\uffe6]\s*")
_GROUP_SEPARATORS = " \u00a0\u202f\u2009'’"


def _compile_number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = (
        rf"[0-9]+|[1-9][0-9]{{0,2}}(?P<gap>[{_GROUP_SEPARATORS}{grouping}])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    )
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{mark}]?[0-9])(?P<whole>{whole})?"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?(?P<power>[eE][-+]?[0-9]{{1,4}})?"
    )


_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}


def parse_by_decimal_mark(cell: str) -> dict[str, Decimal]:
    """Return the cell's value under each decimal mark that parses it. `1,234` has two different ones."""
    text = _CURRENCY.sub("", cell, count=1).replace("\u2212", "-")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    values = {}
    for mark, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            whole = (match["whole"] or "0").replace(match["gap"] or " ", "")
            fraction = f".{match['fraction']}" if match["fraction"] else ""
            values[mark] = Decimal(match["sign"] + whole + fraction + (match["power"] or ""))
    return values


def parse_number(cell: str, mark: str = ".") -> Decimal | None:
    """Return the exact value, or None. `mark` is used only where the cell is ambiguous."""
    if cell.isascii() and cell.isdigit():
        return Decimal(cell)
    values = parse_by_decimal_mark(cell)
    return values.get(mark, next(iter(values.values()), None))
