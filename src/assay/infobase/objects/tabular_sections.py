"""The tabular sections of catalogs, charts and documents."""

from collections.abc import Iterable, Sequence

from assay.bsl.declare import method
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects.properties import get_name
from assay.infobase.objects.row_lists import OwnedRow, RowList


class TabularSectionRow(OwnedRow):
    __slots__ = ()

    family = "ТабличнаяЧастьСтрока"
    hidden_columns = frozenset({"ref"})


class TabularSection(RowList):
    __slots__ = ("frozen",)

    family = "ТабличнаяЧасть"
    row_class = TabularSectionRow

    def __init__(self, table: Table, stored: Iterable[list[Value]] = (), *, frozen: bool = False) -> None:
        """A `frozen` section is read-only. References and selections return frozen sections."""
        super().__init__(table)
        self.set_rows(stored)
        self.frozen = frozen

    def prepare_change(self) -> None:
        if self.frozen:
            raise BslError("Объект недоступен для изменения.", ErrorKind.READ_ONLY)
        self.modified = True

    @method("Найти", "Find")
    def find_row(self, value: Value, columns: str = "") -> Value:
        indexes = [self.table.index_by_column[field.column] for field in self.resolve_fields(columns, 2)]
        self.number_rows()
        for row in self.rows:
            charge_steps(1)
            if any(row.values[index] == value for index in indexes):
                return row
        return None

    @method("НайтиСтроки", "FindRows")
    def find_rows(self, criteria: Structure) -> Array:
        conditions = [
            (self.table.index_by_column[self.resolve_field(name, 1).column], value)
            for name, value in criteria.get_pairs()
        ]
        self.number_rows()
        charge_steps(len(self.rows))
        return Array(
            [row for row in self.rows if all(row.values[index] == value for index, value in conditions)]
        )

    @method("Свернуть", "GroupBy")
    def group_rows(self, keys: str, sums: str = "") -> None:
        table = self.unload_table()
        table.group_rows(keys, sums)
        self.load_table(table)

    @method("Сортировать", "Sort")
    def sort_rows(self, columns: str, comparer: Value = None) -> None:
        table = self.unload_table()
        table.sort_rows(columns, comparer)
        self.prepare_reorder()
        line_key = get_name(self.table.get_field_by_column("line")).lower()
        self.rows[:] = [self.rows[row.cells[line_key] - 1] for row in table.items]

    def resolve_rows(self, rows: Value) -> Sequence[OwnedRow]:
        return super().resolve_rows(self.find_rows(rows) if isinstance(rows, Structure) else rows)
