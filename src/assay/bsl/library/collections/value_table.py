"""`ТаблицаЗначений`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.columns import Column, Columns
from assay.bsl.library.collections.equality import are_equal, find_index, to_hash_key
from assay.bsl.library.collections.indexes import Indexes
from assay.bsl.library.collections.rows import Row, Rows, filter_rows, get_column_values, sum_numbers
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_number
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import NUMBER_TYPE, Value

_ALL_ROWS = sentinel("_ALL_ROWS")
_GROUPED_AND_SUMMED: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Column '{0}' cannot be both grouping column and summation column",
    "Одна и та же колонка не может быть колонкой группировки и колонкой суммирования",
)
_FOREIGN_ROW = Message(
    ErrorKind.ARGUMENT_VALUE, "Row does not belong to table", "Строка не принадлежит таблице значений"
)


@global_type("СтрокаТаблицыЗначений", "ValueTableRow", title="Строка таблицы значений")
class TableRow(Row):
    __slots__ = ("table",)

    def __init__(self, table: ValueTable, cells: dict[str, Value]) -> None:
        self.table = table
        self.columns = table.columns
        self.cells = cells

    @method("Владелец", "Owner")
    def get_owner(self) -> Value:
        return self.table


@global_type("ТаблицаЗначений", "ValueTable", title="Таблица значений")
class ValueTable(Rows[TableRow]):
    __slots__ = ("indexes",)

    item_class = TableRow
    foreign_item_error = _FOREIGN_ROW

    def __init__(
        self,
        columns: Iterable[tuple[str, TypeDescription | None]] = (),
        rows: Iterable[Sequence[Value]] = (),
    ) -> None:
        """The values in `rows` are stored without conversion to the columns' types."""
        self.columns = Columns(lambda: self.items)
        keys = [self.columns.append(name, value_type).key for name, value_type in columns]
        self.items = [TableRow(self, dict(zip(keys, row, strict=True))) for row in rows]
        self.indexes = Indexes(self.columns, self.items)

    @staticmethod
    @constructor()
    def create_instance() -> ValueTable:
        return ValueTable()

    def __getitem__(self, index: Value) -> Value:
        if type(index) is int or (index is not None and not is_onec()):
            return self.get_item(index)
        return super().__getitem__(index) if is_onec() else self.get_item(to_number(index))

    @getter("Колонки", "Columns")
    def get_columns(self) -> Value:
        return self.columns

    @getter("Индексы", "Indexes")
    def get_indexes(self) -> Value:
        return self.indexes

    @method("Добавить", "Add")
    def add(self) -> TableRow:
        row = TableRow(self, {})
        self.items.append(row)
        for index in self.indexes.items:
            index.add_row(row)
        return row

    @method("Вставить", "Insert")
    def insert(self, index: int | None) -> TableRow:
        if not 0 <= (index or 0) < len(self.items):
            return self.add()
        self.add()
        return self.insert_item(index or 0, self.items.pop())

    @method("Удалить", "Delete")
    def delete(self, row: Value) -> None:
        removed = self.remove_item(row)
        for index in self.indexes.items:
            index.remove_row(removed)

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self.items.clear()
        if is_onec():
            self.indexes.rebuild_all()
        else:
            self.indexes.clear()

    @method("Индекс", "IndexOf")
    def get_index(self, row: Value) -> int:
        return self.find_index(row)

    @method("ЗаполнитьЗначения", "FillValues")
    def fill_values(self, value: Value, names: str | None = None) -> None:
        for column in self._select_columns(names):
            charge_steps(len(self.items))
            for row in self.items:
                row.write(column, value)

    @method("Итог", "Total")
    def compute_total(self, column: Value) -> Value:
        summed_column = self.columns.resolve_argument(column)
        types = summed_column.value_type.types
        charge_steps(len(self.items))
        values = get_column_values(self.items, summed_column)
        if not types or NUMBER_TYPE in types:
            return sum_numbers(values)
        if len(types) > 1:
            return None
        numbers = []
        for value in values:
            with suppress(BslError):
                numbers.append(to_number(value))
        return sum_numbers(numbers)

    @method("Найти", "Find")
    def find_row(self, value: Value, names: str | None = None) -> Value:
        columns = self._select_columns(names)
        rows = self.items
        if len(columns) == 1:
            # OneScript's `Найти` ignores indexes.
            if is_onec():
                rows = self.indexes.find_candidate_rows([(columns[0], value)])
            position = find_index(get_column_values(rows, columns[0]), value)
            return None if position is None else rows[position]
        for scanned_count, row in enumerate(rows, 1):
            if any(are_equal(row.read(column), value) for column in columns):
                charge_steps(scanned_count * len(columns))
                return row
        charge_steps(len(rows) * len(columns))
        return None

    @method("НайтиСтроки", "FindRows")
    def find_rows(self, row_filter: Value) -> Array:
        criteria = self.parse_criteria(row_filter)
        return Array(filter_rows(self.indexes.find_candidate_rows(criteria), criteria))

    @method("Сортировать", "Sort")
    def sort_rows(self, order: str, comparison: Value = None) -> None:
        self.sort_by_rules(self.parse_sort_rules(order), comparison)
        if is_onec():
            self.indexes.rebuild_all()

    @method("Свернуть", "GroupBy")
    def group_rows(self, group_names: str | None, sum_names: str | None = None) -> None:
        group_columns, sum_columns = (
            self.columns.parse_name_list(group_names),
            self.columns.parse_name_list(sum_names),
        )
        for column in group_columns:
            if column in sum_columns:
                raise _GROUPED_AND_SUMMED(column.name)
        charge_steps(len(self.items))
        groups: dict[tuple[Value, ...], list[TableRow]] = {}
        for row in self.items:
            groups.setdefault(tuple(to_hash_key(row.read(column)) for column in group_columns), []).append(
                row
            )
        # OneScript leaves a single-row group unchanged, even if a summed cell is not a number.
        min_group_size = 1 if is_onec() else 2
        for first, *others in groups.values():
            for column in sum_columns if 1 + len(others) >= min_group_size else ():
                first.write(column, sum_numbers(get_column_values([first, *others], column)))
        self.items[:] = [rows[0] for rows in groups.values()]
        for column in self.columns.items.copy():
            if column not in group_columns and column not in sum_columns:
                self.columns.delete(column)
        self.indexes.rebuild_all()

    @method("СкопироватьКолонки", "CopyColumns")
    def copy_columns(self, names: str | None = None) -> ValueTable:
        copy = ValueTable()
        copy.columns.copy_from(self._select_columns(names))
        return copy

    @method("Скопировать", "Copy")
    def copy(self, rows: Value = _ALL_ROWS, names: str | None = None) -> ValueTable:
        copy = self.copy_columns(names)
        if rows is _ALL_ROWS or (rows is None and is_onec()):
            source_rows = self.items
        elif isinstance(rows, StructureBase):
            source_rows = self.find_rows(rows).items
        elif isinstance(rows, Array):
            source_rows = rows.items
            if not all(type(row) is TableRow and row.table is self for row in source_rows):
                raise messages.ARGUMENT_VALUE(1)
        else:
            raise messages.ARGUMENT_TYPE(1)
        keys = copy.columns.by_key
        charge_steps(len(source_rows) * max(len(keys), 1))
        copy.items += [
            TableRow(copy, {key: value for key, value in row.cells.items() if key in keys})
            for row in source_rows
        ]
        return copy

    def _select_columns(self, names: str | None) -> list[Column]:
        return self.columns.parse_name_list(names) if names else self.columns.items
