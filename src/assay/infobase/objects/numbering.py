"""The automatic codes of items and numbers of documents, and the check that they are unique."""

import re
from datetime import datetime, timedelta
from typing import Final

from assay.bsl.errors import BslError
from assay.bsl.runtime.values import NUMBER_TYPE, Value
from assay.infobase.metadata.model import Field, Periodicity, Table
from assay.infobase.objects.rows import Row
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.storage.coercion import coerce_value
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.encoding import SqlValue, encode_value

_TRAILING_DIGITS: Final = re.compile(r"(.*?)([0-9]*)", re.DOTALL)
_MONTHS_PER_PERIOD: Final = frozendict({Periodicity.MONTH: 1, Periodicity.QUARTER: 3, Periodicity.YEAR: 12})
_SERIES_COLUMNS: Final = frozendict(
    {"WithinSubordination": ("owner", "parent"), "WithinOwnerSubordination": ("owner",)}
)


def get_period_start(periodicity: Periodicity, date: datetime) -> datetime:
    if months := _MONTHS_PER_PERIOD.get(periodicity):
        return datetime(date.year, date.month - (date.month - 1) % months, 1)
    return datetime(date.year, date.month, date.day) if periodicity is Periodicity.DAY else date


def allocate_number(row: Row, field: Field, prefix: str, *, reserve: bool) -> Value:
    """Return the successor of the greatest stored or reserved value of `field` that starts with `prefix`.

    A reserved value is never returned again, even if no object is written with it.
    """
    is_numeric = field.type.types == (NUMBER_TYPE,)
    clause, parameters = _build_series_filter(row)
    prefix = "" if is_numeric else prefix
    key = row.table, tuple(parameters), prefix
    if prefix:
        clause += f" AND substr({field.column}, 1, ?) = ?"
        parameters += len(prefix), prefix
    rows = get_infobase().select_rows(row.table, f"{clause} ORDER BY {field.column} DESC LIMIT 1", parameters)
    used_values = [stored[row.table.index_by_column[field.column]] for stored in rows]
    reserved_numbers = get_session_state().reserved_numbers
    if key in reserved_numbers:
        used_values.append(reserved_numbers[key])
    if is_numeric:
        number = max(used_values, default=0) + 1
    else:
        number = _increment_text(max(used_values, default=prefix).rstrip(), prefix, field.type.string_length)
    number = coerce_value(number, field.type)
    if reserve:
        reserved_numbers[key] = number
    return number


def check_unique_number(row: Row, field: Field) -> None:
    if not (value := row.get_column(field.column)):
        return
    clause, parameters = _build_series_filter(row)
    parameters += encode_value(value, field.type.scale), row.get_column("ref").code
    if get_infobase().select_rows(
        row.table, f"{clause} AND {field.column} = ? AND ref != ? LIMIT 1", parameters
    ):
        raise BslError(f'Значение "{value}" поля "{field.name}" не уникально')


def build_period_condition(table: Table, date: datetime) -> tuple[str, list[datetime]]:
    """Return the SQL that limits a `WHERE` clause to the numbering period of `date`, and its parameters."""
    periodicity = Periodicity(table.definition.get_text("NumberPeriodicity", Periodicity.NONE.value))
    if periodicity is Periodicity.NONE:
        return "", []
    start = get_period_start(periodicity, date)
    # This is long enough to reach the next period, and too short to skip it.
    length = timedelta(days=31 * _MONTHS_PER_PERIOD.get(periodicity, 0) or 1)
    if start > datetime.max - length:
        return "AND date >= ?", [start]
    return "AND date >= ? AND date < ?", [start, get_period_start(periodicity, start + length)]


def _increment_text(last: str, prefix: str, length: int) -> str:
    stem, digits = _TRAILING_DIGITS.fullmatch(last[len(prefix) :]).groups()  # type: ignore[union-attr]
    stem = prefix + stem
    return stem + str(int(digits or 0) + 1).zfill(len(digits) or length - len(stem))


def _build_series_filter(row: Row) -> tuple[str, list[SqlValue]]:
    """Return the `WHERE` clause for the rows that share a series of codes or numbers with `row`."""
    table = row.table
    columns = _SERIES_COLUMNS.get(table.definition.get_text("CodeSeries"), ())
    clause, parameters = build_equality_filter(
        table, {column: row.get_column(column) for column in columns if column in table.index_by_column}
    )
    if "date" in table.index_by_column:
        condition, bounds = build_period_condition(table, row.get_column("date"))
        clause += f" {condition}"
        parameters += map(encode_value, bounds)
    return clause, parameters
