"""The hierarchy methods that an item's reference and its object share."""

from collections.abc import Callable, Iterator
from typing import Final

from assay.bsl.declare import method
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import BslObject, Value
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference, make_reference

# Every catalog has these properties, even if its table has no such field. Each maps to a default factory.
IMPLICIT_FIELDS: Final[frozendict[str, Callable[[Table], Value]]] = frozendict(
    {
        **dict.fromkeys(("этогруппа", "isfolder"), lambda table: False),
        **dict.fromkeys(("родитель", "parent"), make_reference),
        **dict.fromkeys(("владелец", "owner"), lambda table: None),
        **dict.fromkeys(("код", "code", "наименование", "description"), lambda table: ""),
    }
)


def has_implicit_field(table: Table, key: str) -> bool:
    return key in IMPLICIT_FIELDS and table.kind is Kind.CATALOG and key not in table.index_by_name


class HierarchyNode(BslObject):
    __slots__ = ()

    table: Table

    def read_column(self, column: str) -> Value:
        raise NotImplementedError

    def iter_ancestors(self) -> Iterator[list[Value]]:
        """Yield the row of each ancestor, starting with the parent."""
        if not self.table.hierarchical:
            return
        parent = self.read_column("parent")
        while row := get_infobase().read_cached_row(parent, "Родитель"):
            charge_steps(1)
            yield row
            parent = row[self.table.index_by_column["parent"]]

    @method("Уровень", "Level")
    def get_level(self) -> int:
        return sum(1 for _ in self.iter_ancestors())

    @method("ПринадлежитЭлементу", "BelongsToItem")
    def belongs_to(self, item: Reference) -> bool:
        return any(row[0] == item for row in self.iter_ancestors())

    @method("ПолноеНаименование", "FullDescr")
    def get_full_description(self) -> str:
        return self._format_path("description")

    @method("ПолныйКод", "FullCode")
    def get_full_code(self) -> str:
        return self._format_path("code")

    def _format_path(self, column: str) -> str:
        if column not in self.table.index_by_column:
            return ""
        ancestor_values = [row[self.table.index_by_column[column]] for row in self.iter_ancestors()]
        return "/".join(map(to_string, [*reversed(ancestor_values), self.read_column(column)]))
