"""Converts values to and from SQLite.

This extends `encoding` with `МоментВремени`, which is stored as a string of digits: the date, then the code
of the reference.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from operator import call
from typing import Final

from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Configuration
from assay.infobase.query.errors import make_execution_error
from assay.infobase.query.sql.expressions import Column, SqlExpr
from assay.infobase.query.sql.types import StaticType
from assay.infobase.storage.encoding import SqlValue, decode_date, decode_value, encode_date, encode_value
from assay.infobase.storage.references import PointInTime

type StoredRow = tuple[SqlValue, ...]
type Decoder = Callable[[SqlValue], Value]

_MAX_YEAR: Final = 3999
_DATE_DIGITS: Final = 12
_POINT_IN_TIME_FORMAT: Final = f"%0{_DATE_DIGITS}d%020d"


def check_year(date: datetime) -> None:
    if date.year > _MAX_YEAR:
        raise make_execution_error(f"Номер года в литерале типа 'Дата' превышает {_MAX_YEAR}.")


def encode_query_value(value: Value, scale: int | None) -> SqlValue:
    if type(value) is PointInTime:
        return _POINT_IN_TIME_FORMAT % (encode_date(value.date), value.key[1])
    return encode_value(value, scale)


def make_decoder(static_type: StaticType, configuration: Configuration) -> Decoder:
    if static_type.is_point_in_time:
        return partial(_decode_point_in_time, configuration)
    scale = static_type.scale
    return lambda stored: decode_value(stored, scale, configuration)


def make_column_decoders(columns: Iterable[Column], configuration: Configuration) -> list[Decoder]:
    return [make_decoder(column.type, configuration) for column in columns]


def decode_rows(decoders: Sequence[Decoder], rows: Iterable[Sequence[SqlValue]]) -> list[list[Value]]:
    """Decode each row, dropping the columns after the last of `decoders`."""
    return [list(map(call, decoders, row, strict=False)) for row in rows]


def build_point_in_time_sql(date_sql: str, reference_sql: str) -> str:
    digits = f"printf('{_POINT_IN_TIME_FORMAT}', {date_sql}, {reference_sql})"
    return f"(CASE WHEN {date_sql} NOTNULL THEN {digits} END)"


def split_point_in_time(point_in_time: SqlExpr) -> tuple[str, str]:
    """Return the SQL for the date and for the reference of `point_in_time`."""
    return (
        f"CAST(substr({point_in_time}, 1, {_DATE_DIGITS}) AS INTEGER)",
        f"CAST(substr({point_in_time}, {_DATE_DIGITS + 1}) AS INTEGER)",
    )


def _decode_point_in_time(configuration: Configuration, stored: SqlValue) -> Value:
    if not isinstance(stored, str):
        return decode_value(stored, None, configuration)
    code = int(stored[_DATE_DIGITS:])
    recorder = decode_value(code, None, configuration) if code else None
    return PointInTime(decode_date(int(stored[:_DATE_DIGITS])), recorder)
