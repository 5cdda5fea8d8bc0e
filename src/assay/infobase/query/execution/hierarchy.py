"""Reads the parents of hierarchical references, and sorts rows by them."""

from functools import cache

from assay.bsl.runtime.context import charge_steps
from assay.infobase.query.sql.codec import StoredRow
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.encoding import FIRST_REFERENCE, SqlValue, decode_value
from assay.infobase.storage.references import SERIAL_MASK


class HierarchyReader:
    def __init__(self, base: Infobase) -> None:
        self._base = base
        self._get_parent = cache(self._read_parent)

    def get_ancestors(self, stored: SqlValue) -> list[SqlValue]:
        """Return the ancestors of `stored`, from the top level down to its parent."""
        ancestors: dict[SqlValue, None] = {}
        while (stored := self._get_parent(stored)) and stored not in ancestors:
            ancestors[stored] = None
        charge_steps(len(ancestors))
        return list(reversed(ancestors))

    def _read_parent(self, stored: SqlValue) -> SqlValue:
        if not isinstance(stored, int) or stored < FIRST_REFERENCE:
            return None
        table = decode_value(stored, None, self._base.configuration).table
        if not table.hierarchical:
            return None
        row = self._base.connection.execute(
            f"SELECT parent FROM {table.sql_name} WHERE ref = ?", [stored]
        ).fetchone()
        return row[0] if row and row[0] & SERIAL_MASK else None


def sort_by_hierarchy(
    rows: list[StoredRow], column_index: int, hierarchy: HierarchyReader
) -> list[StoredRow]:
    """Sort `rows` so that each follows its ancestors. Siblings keep their order."""
    first_indexes: dict[SqlValue, int] = {}
    for index, row in enumerate(rows):
        first_indexes.setdefault(row[column_index], index)

    def get_sort_key(row: StoredRow) -> list[int]:
        path = (*hierarchy.get_ancestors(row[column_index]), row[column_index])
        return [first_indexes[stored] for stored in path if stored in first_indexes]

    return sorted(rows, key=get_sort_key)
