"""CSV for spreadsheets, in which text stays text: it is never run as a formula or turned into a number."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from assay.report.text import escape_unprintable

_TEXT_PREFIX = "'"
# A formula, text that starts with the prefix, or what would become a number, a date or a boolean.
_AUTO_CONVERTED = re.compile(r"\s*(?:[-=+@'＝＋－＠]|[\d.,(][\d\s.,:/%()eE+-]*$|(?i:true|false)\s*$)")
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")


def render_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return render_csv_bytes(header, rows).decode()


def render_csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Numbers are written as numbers and None as an empty cell. The BOM tells Excel that this is UTF-8."""
    data = io.BytesIO()
    output = io.TextIOWrapper(data, "utf-8-sig", "backslashreplace", newline="", write_through=True)
    # Quoting all text keeps it in one cell where the spreadsheet splits on semicolons or tabs too.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_escape_cell, header))
    writer.writerows(map(_escape_cell, row) for row in rows)
    return data.getvalue()


def _escape_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = escape_unprintable(value)
    return _TEXT_PREFIX + text if _AUTO_CONVERTED.match(text) and not _PLAIN_INTEGER.fullmatch(text) else text


def unescape_cell(cell: str) -> str:
    """Return the original text of a cell that `render_csv` escaped."""
    return cell[1:] if cell.startswith(_TEXT_PREFIX) and _AUTO_CONVERTED.match(cell, 1) else cell
