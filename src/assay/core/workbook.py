"""Reads the sheets of an .xlsx workbook as text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from assay.core import limits
from assay.core.errors import InputError

# Spreadsheets show 15 significant digits. Any further ones are the error of binary arithmetic.
_SIGNIFICANT_DIGITS = 15
_FILLED_CELL = re.compile(rb'[<:]c\s[^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')


def iter_sheets(data: bytes, path: Path) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield the name and the rows of each visible worksheet. Rows start at the sheet's first row."""
    try:
        _validate_size(data, path)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                yield sheet.name, (list(map(_format_cell, row)) for row in rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"not an .xlsx workbook, or one with a password ({error})", path) from None


def _validate_size(data: bytes, path: Path) -> None:
    """Raise InputError if the workbook exceeds a limit. calamine allocates every cell of a sheet's range."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
            limit = limits.WORKBOOK_UNPACKED_BYTES // limits.MEGABYTE
            raise InputError(f"the unpacked workbook is larger than the limit of {limit} MB", path)
        for name in archive.namelist():
            last_column, row_count = b"", 0
            for match in _FILLED_CELL.finditer(archive.read(name) if name.endswith(".xml") else b""):
                last_column = max(last_column, match[1].rjust(3))
                row_count = max(row_count, int(match[2]))
            letters = last_column.strip().decode()
            column_count = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
            if column_count * row_count > limits.WORKBOOK_CELLS:
                cause = f"a sheet spans A1:{letters}{row_count}"
                raise InputError(f"{cause}, more than the limit of {limits.WORKBOOK_CELLS:,} cells", path)


def _format_cell(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(Decimal(repr(value))))
        case float():
            return format(Decimal(f"{value:.{_SIGNIFICANT_DIGITS}g}"), "f")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case CellError():
            return value.value
    return str(value)
