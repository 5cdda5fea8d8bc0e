"""A table row that exposes its fields as BSL properties."""

from collections.abc import Iterator
from functools import cache
from typing import ClassVar

from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import FieldRole, Table
from assay.infobase.objects.base import TableObject
from assay.infobase.storage.coercion import coerce_value, get_empty_value


def make_empty_row(table: Table) -> list[Value]:
    return list(_get_empty_values(table))


@cache
def _get_empty_values(table: Table) -> tuple[Value, ...]:
    return tuple(get_empty_value(field.type) for field in table.fields)


class Row(TableObject):
    __slots__ = ("values",)

    hidden_columns: ClassVar[frozenset[str]] = frozenset()
    read_only_columns: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, table: Table, values: list[Value] | None = None) -> None:
        self.table = table
        self.values = make_empty_row(table) if values is None else values

    def get_column(self, column: str) -> Value:
        return self.values[self.table.index_by_column[column]]

    def set_column(self, column: str, value: Value) -> None:
        """Set a value with no validation or coercion. A program's assignments use `set_member`."""
        self.values[self.table.index_by_column[column]] = value

    def find_field_index(self, key: str) -> int | None:
        index = self.table.index_by_name.get(key)
        return None if index is None or self.table.fields[index].column in self.hidden_columns else index

    def get_property_names(self) -> Iterator[str]:
        for field in self.table.fields:
            if field.role is not FieldRole.EXT_DIMENSION and field.column not in self.hidden_columns:
                yield from filter(None, (field.name, field.english))

    def get_member(self, key: str, name: str) -> Value:
        index = self.find_field_index(key)
        return super().get_member(key, name) if index is None else self.values[index]

    def set_member(self, key: str, name: str, value: Value) -> None:
        index = self.find_field_index(key)
        if index is None:
            super().set_member(key, name, value)
            return
        field = self.table.fields[index]
        if field.column in self.read_only_columns:
            raise messages.READ_ONLY(name)
        self.prepare_change(index, name)
        self.values[index] = coerce_value(value, field.type)

    def prepare_change(self, index: int, name: str) -> None:
        """Hook called before a program assigns to the field at `index`. It may raise to reject the change."""
