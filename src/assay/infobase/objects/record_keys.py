"""`РегистрСведенийКлючЗаписи` and the like: the values that identify one record of a register."""

from collections.abc import Iterator, Sequence

from assay.bsl.declare import method
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Kind, Periodicity, Table
from assay.infobase.objects.metadata_objects import describe_table
from assay.infobase.objects.rows import Row, make_empty_row
from assay.infobase.storage.sqlite import get_key_columns


def list_identifying_columns(register: Table) -> list[str]:
    if register.kind is not Kind.INFORMATION:
        return ["recorder", "line"]
    return get_key_columns(register) + ["recorder"] * (register.periodicity is Periodicity.RECORDER)


class RecordKey(Row):
    __slots__ = ("_columns",)

    family = "КлючЗаписи"

    def __init__(self, table: Table, values: Sequence[Value] | None = None) -> None:
        """`values` is a whole record. The default is the empty key."""
        super().__init__(table)
        self._columns = list_identifying_columns(table)
        if values is not None:
            for column in self._columns:
                self.set_column(column, values[table.index_by_column[column]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RecordKey) and self.table is other.table and self.values == other.values

    def __hash__(self) -> int:
        return hash((self.table, *map(self.get_column, self._columns)))

    def find_field_index(self, key: str) -> int | None:
        index = super().find_field_index(key)
        return index if index is not None and self.table.fields[index].column in self._columns else None

    def get_property_names(self) -> Iterator[str]:
        return (
            name for name in super().get_property_names() if self.find_field_index(name.lower()) is not None
        )

    def prepare_change(self, index: int, name: str) -> None:
        raise messages.READ_ONLY(name)

    @method("Пустой", "IsEmpty")
    def is_empty(self) -> bool:
        return self.values == make_empty_row(self.table)

    @method("Метаданные", "Metadata")
    def get_metadata(self) -> Value:
        return describe_table(self.table)
