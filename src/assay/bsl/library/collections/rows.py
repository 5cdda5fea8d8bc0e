"""Base classes for the rows and row collections of value tables and value trees."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import reduce
from typing import Any, Final

from assay.bsl.declare import method
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.columns import INVALID_NAME_UNSPECIFIED, Column, Columns
from assay.bsl.library.collections.equality import are_equal
from assay.bsl.library.collections.ordering import rank_values, sort_by_ranks
from assay.bsl.library.collections.sequence import OwnedSequence
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.numbers import EXACT, fit_number
from assay.bsl.runtime.values import BslObject, Number, Value

_DESCENDING: Final = ("убыв", "desc")
_ASCENDING: Final = ("возр", "asc")

type Criteria = list[tuple[Column, Value]]


class Row(BslObject):
    """`cells` maps column keys to values. A cell is absent until it is first read or written."""

    __slots__ = ("cells", "columns")

    cells: dict[str, Value]
    columns: Columns

    def read(self, column: Column) -> Value:
        try:
            return self.cells[column.key]
        except KeyError:
            empty = column.value_type.adjust_value()
            if column.owner is self.columns and column.key in column.owner.by_key:
                self.cells[column.key] = empty
            return empty

    def write(self, column: Column, value: Value) -> None:
        self.cells[column.key] = column.value_type.adjust_value(value) if column.value_type.types else value
        for index in column.indexes:
            index.stale_rows[self] = None

    def values(self) -> list[Value]:
        return [self.read(column) for column in self.columns.items]

    def get_property_names(self) -> Iterable[str]:
        return [column.name for column in self.columns.items if column.name]

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values())

    def __getitem__(self, index: Value) -> Value:
        return self.read(self.columns[index])

    def __setitem__(self, index: Value, value: Value) -> None:
        self.write(self.columns[index], value)

    def get_member(self, key: str, name: str) -> Value:
        return self.read(self.columns.get_member(key, name))

    def set_member(self, key: str, name: str, value: Value) -> None:
        self.write(self.columns.get_member(key, name), value)

    @classmethod
    def create_member_getter(cls, key: str, name: str) -> Callable[[Any], Value]:
        def read(row: Row) -> Value:
            try:
                return row.cells[key]
            except KeyError:
                return row.get_member(key, name)

        return read

    @classmethod
    def create_member_setter(cls, key: str, name: str) -> Callable[[Any, Value], None]:
        def write(row: Row, value: Value) -> None:
            column = row.columns.by_key.get(key)
            if column is None:
                raise messages.UNKNOWN_PROPERTY(name)
            if column.indexes or column.value_type.types:
                row.write(column, value)
            else:
                row.cells[key] = value

        return write

    def is_filled(self) -> bool:
        return bool(self.columns.items)

    def matches_criteria(self, criteria: Criteria) -> bool:
        return all(are_equal(self.read(column), value) for column, value in criteria)

    @method("Получить", "Get")
    def get(self, index: int | None) -> Value:
        return self.read(self.columns.get_item(index))

    @method("Установить", "Set")
    def set(self, index: int | None, value: Value) -> None:
        self.write(self.columns.get_item(index), value)


def get_column_values[AnyRow: Row](rows: list[AnyRow], column: Column) -> list[Value]:
    key = column.key
    try:
        return [row.cells[key] for row in rows]
    except KeyError:
        return [row.read(column) for row in rows]


def filter_rows[AnyRow: Row](rows: list[AnyRow], criteria: Criteria) -> list[AnyRow]:
    charge_steps(len(rows))
    if not criteria:
        return rows.copy()
    column, expected = criteria[0]
    cells = zip(rows, get_column_values(rows, column), strict=True)
    return [row for row, value in cells if value == expected and row.matches_criteria(criteria)]


def sum_numbers(values: Iterable[Value]) -> Number:
    numbers = [value for value in values if type(value) is int or type(value) is Decimal]
    return fit_number(reduce(EXACT.add, numbers) if Decimal in map(type, numbers) else sum(numbers))


class Rows[AnyRow: Row](OwnedSequence[AnyRow]):
    __slots__ = ("columns",)

    columns: Columns

    def parse_criteria(self, row_filter: Value) -> Criteria:
        if not isinstance(row_filter, StructureBase):
            raise messages.ARGUMENT_TYPE(1)
        return [(self.columns.get_by_name(name), value) for name, value in row_filter.get_pairs()]

    def parse_sort_rules(self, order: str) -> list[tuple[Column, bool]]:
        """Parse a sort order such as `"Цена Убыв, Имя"` into pairs of a column and a descending flag."""
        onec = is_onec()
        rules = []
        for part in order.split(","):
            words = part.split()
            if not words:
                if onec:
                    continue
                raise INVALID_NAME_UNSPECIFIED()
            direction = words[1].lower() if len(words) > 1 else _ASCENDING[0]
            if len(words) > 2 or (onec and direction not in _DESCENDING + _ASCENDING):
                raise errors.NTH_ARGUMENT_VALUE(1)
            rules.append((self.columns.get_by_name(words[0]), direction in _DESCENDING))
        return rules

    def sort_by_rules(self, rules: list[tuple[Column, bool]], comparison: Value) -> None:
        if rules and len(self.items) > 1:
            rank_columns = [
                rank_values(get_column_values(self.items, column), descending, comparison)
                for column, descending in rules
            ]
            sort_by_ranks(self.items, *rank_columns)

    @method("Получить", "Get")
    def get(self, index: Value) -> Value:
        return self.get_item(index)

    @method("Сдвинуть", "Move")
    def move(self, row: Value, offset: int | None) -> None:
        self.move_item(row, offset or 0)

    @method("ВыгрузитьКолонку", "UnloadColumn")
    def unload_column(self, column: Value) -> Array:
        # OneScript resolves the column only if there is at least one row.
        if not self.items and not is_onec():
            return Array()
        charge_steps(len(self.items))
        return Array(get_column_values(self.items, self.columns.resolve_argument(column)))

    @method("ЗагрузитьКолонку", "LoadColumn")
    def load_column(self, values: Value, column: Value) -> None:
        if not isinstance(values, Array):
            raise errors.NTH_ARGUMENT_TYPE(1)
        if (self.items and values.items) or is_onec():
            target = self.columns.resolve_argument(column, 2)
            charge_steps(len(self.items))
            for row, value in zip(self.items, values.items, strict=False):
                row.write(target, value)
