"""Tables as spreadsheets save them, in CSV or .xlsx. Every cell is text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import decode_text, read_bytes
lazy from assay.core.workbook import iter_sheets

# The line on which the row starts, and one cell for each column.
Row = tuple[int, list[str]]

_SEPARATORS = ",;\t|"
_MAX_ROWS_ABOVE_HEADER = 50
_MAX_CACHED_TABLE_BYTES = limits.MEGABYTE
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Table:
    """A large table is parsed anew on each iteration, so that it costs no more memory than its file."""

    path: Path
    # CSV, also for a workbook.
    data: bytes
    separator: str
    header_line: int
    _header: list[str]
    # If so, the line of a row is its number in the sheet, even below a cell with line breaks.
    is_workbook: bool = False

    @property
    def columns(self) -> list[str]:
        return [name for name in self._header if name]

    def find_column(self, name: str) -> int | None:
        """Return the index of a column, matching its name exactly or else case-insensitively."""
        columns = self.columns
        if name in columns:
            return columns.index(name)
        return next((n for n, column in enumerate(columns) if column.casefold() == name.casefold()), None)

    def __iter__(self) -> Iterator[Row]:
        """Yield the rows below the header, without empty rows and repeated headers. They are read-only."""
        return iter(self._cached_rows) if len(self.data) <= _MAX_CACHED_TABLE_BYTES else self._parse_rows()

    @cached_property
    def _cached_rows(self) -> list[Row]:
        return list(self._parse_rows())

    def _parse_rows(self) -> Iterator[Row]:
        header, width = self._header, len(self._header)
        all_named = all(header)
        for line, cells in _iter_records(self.data, self.path, self.separator, self.is_workbook):
            if line <= self.header_line or not any(cells) or cells == header:
                continue
            yield line, cells if all_named and len(cells) == width else self._align_cells(line, cells)

    def _align_cells(self, line: int, cells: list[str]) -> list[str]:
        header = self._header
        for index, cell in enumerate(cells):
            if cell and not (index < len(header) and header[index]):
                cause = f"cell {index + 1}, {cell[:40]!r}, has no column name above it"
                raise InputError(f"{cause}; quote a value that contains {self.separator!r}", self.path, line)
        return [cells[index] if index < len(cells) else "" for index, name in enumerate(header) if name]


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read a workbook if the file's name ends in .xlsx or .xlsm, and otherwise CSV."""
    parse = _parse_workbook if path.suffix.lower() in _WORKBOOK_SUFFIXES else parse_table
    return parse(read_bytes(path), path, required)


def encode_rows(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """Return CSV that `parse_table` reads back as the same cells."""
    output = io.StringIO()
    csv.writer(output, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return output.getvalue().encode()


def _parse_workbook(data: bytes, path: Path, required: Sequence[str]) -> Table:
    """Return the one visible sheet that has the `required` columns."""
    tables = {}
    for name, rows in iter_sheets(data, path):
        if table := _find_header(encode_rows(rows), path, ",", required, is_workbook=True):
            tables[name] = table
    if len(tables) > 1:
        cause = f"the sheets {' and '.join(map(repr, tables))} each have the columns {', '.join(required)}"
        raise InputError(f"{cause}; hide or delete all but one", path)
    return _select_table(list(tables.values()), path, required)


def parse_table(data: bytes, path: Path, required: Sequence[str]) -> Table:
    """The header is the first row with the `required` columns, which also determines the separator."""
    if not decode_text(data, path).strip():
        raise InputError("the file is empty", path)
    candidates = (_find_header(data, path, separator, required) for separator in _SEPARATORS)
    return _select_table([table for table in candidates if table], path, required)


def _find_header(
    data: bytes, path: Path, separator: str, required: Sequence[str], *, is_workbook: bool = False
) -> Table | None:
    csv.field_size_limit(limits.TEXT_FILE_BYTES)
    required_names = {name.casefold() for name in required}
    # With a wrong separator, valid quoting can raise an error.
    with suppress(InputError):
        for line, cells in islice(_iter_records(data, path, separator, is_workbook), _MAX_ROWS_ABOVE_HEADER):
            if required_names <= {cell.casefold() for cell in cells}:
                return Table(path, data, separator, line, cells, is_workbook)
    return None


def _select_table(candidates: list[Table], path: Path, required: Sequence[str]) -> Table:
    if not candidates:
        raise InputError(f"no header row: expected a row that names the columns {', '.join(required)}", path)
    table = min(candidates, key=lambda candidate: (candidate.header_line, -len(candidate.columns)))
    seen = set()
    for name in table.columns:
        if name in seen:
            raise InputError(f"the column {name!r} is repeated", path, table.header_line)
        seen.add(name)
    return table


def _iter_records(data: bytes, path: Path, separator: str, is_workbook: bool) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    source: list[str] = []

    def iter_recorded_lines() -> Iterator[str]:
        for text in lines:
            source.append(text)
            yield text

    reader = csv.reader(
        iter_recorded_lines() if b'"' in data else lines,
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            trimmed = list(map(str.strip, cells))
            if source and trimmed != cells:
                # Spaces around a cell are padding, unless they are inside its quotes.
                raw = "".join(source).replace('""', '"')
                trimmed = [cell if cell and f'"{cell}"' in raw else cell.strip() for cell in cells]
            source.clear()
            yield line, trimmed
            line = (line if is_workbook else reader.line_num) + 1
    except csv.Error as error:
        raise InputError(f"a quote is unclosed or misplaced ({error})", path, line) from None
