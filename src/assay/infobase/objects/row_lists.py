"""The base class of tabular sections and record sets: an editable list of numbered rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from assay.bsl.declare import method
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.rows import sum_numbers
from assay.bsl.library.collections.value_table import TableRow, ValueTable
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, charge_steps
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field, FieldRole, Table
from assay.infobase.objects.base import TableObject
from assay.infobase.objects.rows import Row
from assay.infobase.objects.value_tables import build_value_table, split_names
from assay.infobase.storage.coercion import coerce_value


class OwnedRow(Row):
    __slots__ = ("owner",)

    read_only_columns = frozenset({"line"})

    def __init__(self, owner: RowList, values: list[Value] | None = None) -> None:
        super().__init__(owner.table, values)
        self.owner = owner

    def get_member(self, key: str, name: str) -> Value:
        if key in ("номерстроки", "linenumber"):
            self.owner.number_rows()
        return super().get_member(key, name)

    def prepare_change(self, index: int, name: str) -> None:
        self.owner.prepare_change()


class RowList(TableObject):
    __slots__ = ("_is_numbered", "modified", "rows")

    row_class: ClassVar[type[OwnedRow]]

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows: list[OwnedRow] = []
        self.modified = False
        self._is_numbered = True

    def set_rows(self, stored: Iterable[list[Value]]) -> None:
        self.rows[:] = [self.row_class(self, list(values)) for values in stored]
        self._is_numbered = False

    def create_row(self) -> OwnedRow:
        return self.row_class(self)

    def prepare_change(self) -> None:
        """Hook called before any change. It may raise to reject the change."""
        self.modified = True

    def prepare_reorder(self) -> None:
        self.prepare_change()
        self._is_numbered = False

    def number_rows(self) -> None:
        """Update the line numbers if rows were reordered. Call this before reading `НомерСтроки`."""
        index = self.table.index_by_column.get("line")
        if not self._is_numbered and index is not None:
            charge_steps(len(self.rows))
            for number, row in enumerate(self.rows, 1):
                row.values[index] = number
        self._is_numbered = True

    def __iter__(self) -> Iterator[Value]:
        return iter(self.rows)

    def __getitem__(self, index: Value) -> Value:
        return super().__getitem__(index) if type(index) is str else self.get_row(to_integer(index))

    def is_filled(self) -> bool:
        return bool(self.rows)

    @method("Количество", "Count")
    def count_rows(self) -> int:
        return len(self.rows)

    @method("Получить", "Get")
    def get_row(self, index: int) -> Value:
        if not 0 <= index < len(self.rows):
            raise errors.OUT_OF_RANGE()
        return self.rows[index]

    @method("Добавить", "Add")
    def add_row(self) -> OwnedRow:
        self.prepare_change()
        charge_elements(1, len(self.rows) + 1)
        self.rows.append(row := self.create_row())
        if "line" in self.table.index_by_column:
            row.set_column("line", len(self.rows))
        return row

    @method("Вставить", "Insert")
    def insert_row(self, index: int) -> OwnedRow:
        if not 0 <= index <= len(self.rows):
            raise messages.ARGUMENT_VALUE(1)
        self.prepare_reorder()
        charge_elements(len(self.rows) - index + 1, len(self.rows) + 1)
        self.rows.insert(index, row := self.create_row())
        return row

    @method("Удалить", "Delete")
    def delete_row(self, row: Value) -> None:
        self.prepare_reorder()
        del self.rows[self._resolve_row_index(row)]

    @method("Очистить", "Clear")
    def clear_rows(self) -> None:
        self.prepare_change()
        self.rows.clear()

    @method("Индекс", "IndexOf")
    def find_row_index(self, row: OwnedRow) -> int:
        charge_steps(len(self.rows))
        return self.rows.index(row) if row in self.rows else -1

    @method("Сдвинуть", "Move")
    def move_row(self, row: Value, offset: int) -> None:
        index = self._resolve_row_index(row)
        if not 0 <= index + offset < len(self.rows):
            raise messages.ARGUMENT_VALUE(2)
        self.prepare_reorder()
        self.rows.insert(index + offset, self.rows.pop(index))

    @method("Итог", "Total")
    def sum_column(self, column: Value) -> Value:
        return sum_numbers(self.unload_column(column).items)

    @method("ВыгрузитьКолонку", "UnloadColumn")
    def unload_column(self, column: Value) -> Array:
        index = self.table.index_by_column[self.resolve_field(column, 1).column]
        self.number_rows()
        charge_steps(len(self.rows))
        return Array([row.values[index] for row in self.rows])

    @method("ЗагрузитьКолонку", "LoadColumn")
    def load_column(self, values: Array, column: Value) -> None:
        name = self.resolve_field(column, 2).name
        charge_steps(len(self.rows))
        for row, value in zip(self.rows, values.items, strict=False):
            row.set_member(name.lower(), name, value)

    @method("ВыгрузитьКолонки", "UnloadColumns")
    def unload_columns(self, columns: str = "") -> ValueTable:
        return self.build_table([], self.resolve_fields(columns, 1))

    @method("Выгрузить", "Unload")
    def unload_table(self, rows: Value = None, columns: str = "") -> ValueTable:
        return self.build_table(self.resolve_rows(rows), self.resolve_fields(columns, 2))

    @method("Загрузить", "Load")
    def load_table(self, source: ValueTable) -> None:
        """Replace the rows with those of `source`. Columns that match no field name are ignored."""
        names = [column.name for column in source.columns.items]
        fields_by_name = {
            field.name.lower(): field for field in self.resolve_fields("", 1) if field.column != "line"
        }
        fields_by_name |= {field.english.lower(): field for field in fields_by_name.values()}
        matches = [
            (index, fields_by_name[name.lower()])
            for index, name in enumerate(names)
            if name.lower() in fields_by_name
        ]
        self.clear_rows()
        for values in map(TableRow.values, source.items):
            row = self.add_row()
            for index, field in matches:
                row.set_column(field.column, coerce_value(values[index], field.type))

    def resolve_rows(self, rows: Value) -> Sequence[OwnedRow]:
        if rows is None:
            return self.rows
        if not isinstance(rows, Array):
            raise messages.ARGUMENT_TYPE(1)
        if not all(isinstance(row, OwnedRow) and row.owner is self for row in rows.items):
            raise messages.ARGUMENT_VALUE(1)
        return rows.items

    def build_table(self, rows: Sequence[OwnedRow], fields: Sequence[Field]) -> ValueTable:
        self.number_rows()
        indexes = [self.table.index_by_column[field.column] for field in fields]
        return build_value_table(fields, ([row.values[index] for index in indexes] for row in rows))

    def resolve_fields(self, names: str, position: int) -> list[Field]:
        """Return the fields in the comma-separated `names`, or all visible fields if `names` is blank."""
        if names.strip():
            return [self.resolve_field(name, position) for name in split_names(names)]
        return [field for field in self.table.fields if field.column not in self.row_class.hidden_columns]

    def resolve_field(self, column: Value, position: int) -> Field:
        if type(column) is int and 0 <= column < len(fields := self.resolve_fields("", position)):
            return fields[column]
        field = self.table.find_field(column.strip()) if type(column) is str else None
        if (
            field is None
            or field.column in self.row_class.hidden_columns
            or field.role is FieldRole.EXT_DIMENSION
        ):
            raise messages.ARGUMENT_VALUE(position)
        return field

    def _resolve_row_index(self, row: Value) -> int:
        index = self.find_row_index(row if isinstance(row, OwnedRow) else self.get_row(to_integer(row)))
        if index < 0:
            raise messages.ARGUMENT_VALUE(1)
        return index
