"""Groups the rows of a result into the tree of `ИТОГИ`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value
from assay.infobase.query.execution.hierarchy import HierarchyReader
from assay.infobase.query.planning.totals import GroupingLevel, TotalsPlan
from assay.infobase.query.results.records import Record, RecordKind
from assay.infobase.query.sql.codec import StoredRow
from assay.infobase.storage.encoding import FIRST_REFERENCE, SqlValue
from assay.infobase.storage.references import SERIAL_MASK
from assay.infobase.storage.sqlite import get_string_key


@dataclass(slots=True)
class _Group:
    value: SqlValue
    is_hierarchy_total: bool
    # The indexes of all the group's rows, and of those that are in none of its subgroups.
    row_indexes: list[int] = field(default_factory=list)
    direct_row_indexes: list[int] = field(default_factory=list)
    subgroups: dict[object, _Group] = field(default_factory=dict)

    def add_to_subgroup(self, value: SqlValue, is_hierarchy_total: bool, row_index: int) -> _Group:
        """Add `row_index` to the subgroup for `value`, creating it if necessary, and return the subgroup."""
        key = (get_string_key(value) if isinstance(value, str) else value, is_hierarchy_total)
        subgroup = self.subgroups.get(key) or self.subgroups.setdefault(
            key, _Group(value, is_hierarchy_total)
        )
        subgroup.row_indexes.append(row_index)
        return subgroup


class TotalsTree:
    """The tree of records under `root_records`.

    The values of `total_records` are left empty. The caller computes them from `scratch_rows`, in which a
    group's number is the index of its record in `total_records`.
    """

    def __init__(
        self,
        plan: TotalsPlan,
        stored_rows: list[StoredRow],
        decoded_rows: Sequence[Sequence[Value]],
        hierarchy: HierarchyReader,
    ) -> None:
        self._levels = plan.levels
        self._stored_rows = stored_rows
        self._decoded_rows = decoded_rows
        self._hierarchy = hierarchy
        self.total_records: list[Record] = []
        self.scratch_rows: list[StoredRow] = []
        row_indexes = range(len(stored_rows))
        if plan.overall and stored_rows:
            overall = self._add_total_record(RecordKind.OVERALL, None, 0, (), row_indexes)
            overall.children = self._build_records(row_indexes, (), 1)
            self.root_records = [overall]
        else:
            self.root_records = self._build_records(row_indexes, (), 0)

    def _build_records(self, row_indexes: Sequence[int], group_key: StoredRow, depth: int) -> list[Record]:
        """Group rows by the next level. `group_key` has their values at the outer levels.

        Groups are ordered by their first rows.
        """
        if len(group_key) == len(self._levels):
            return [Record(self._decoded_rows[index], depth=depth) for index in row_indexes]
        level, get_ancestors = self._levels[len(group_key)], self._hierarchy.get_ancestors
        values = {self._stored_rows[index][level.column_index] for index in row_indexes}
        if level.only_hierarchy:
            # A row is grouped under its parent, which at the top level is the empty reference.
            group_values = {
                value: [_to_empty_reference(value), *get_ancestors(value)][-1] for value in values
            }
        else:
            group_values = {value: value for value in values}
        ancestors = {
            value: get_ancestors(value) if level.hierarchy else [] for value in group_values.values()
        }
        parents = {ancestor for path in ancestors.values() for ancestor in path}
        root = _Group(None, True)
        for index in row_indexes:
            group, value = root, group_values[self._stored_rows[index][level.column_index]]
            for parent in [*ancestors[value], value] if value in parents else ancestors[value]:
                group = group.add_to_subgroup(parent, True, index)
            group.add_to_subgroup(value, False, index).direct_row_indexes.append(index)
        return self._build_subgroup_records(root, level, group_key, depth)

    def _build_subgroup_records(
        self, parent: _Group, level: GroupingLevel, group_key: StoredRow, depth: int
    ) -> list[Record]:
        records = []
        for group in parent.subgroups.values():
            subgroup_key = (*group_key, group.value)
            kind = RecordKind.HIERARCHY if group.is_hierarchy_total else RecordKind.GROUP
            record = self._add_total_record(kind, level, depth, subgroup_key, group.row_indexes)
            record.children = self._build_subgroup_records(group, level, group_key, depth + 1)
            record.children += self._build_records(group.direct_row_indexes, subgroup_key, depth + 1)
            records.append(record)
        return records

    def _add_total_record(
        self,
        kind: RecordKind,
        level: GroupingLevel | None,
        depth: int,
        group_key: StoredRow,
        row_indexes: Sequence[int],
    ) -> Record:
        charge_steps(len(row_indexes))
        prefix = (len(self.total_records), *group_key, *[None] * (len(self._levels) - len(group_key)))
        self.scratch_rows += [prefix + self._stored_rows[index] for index in row_indexes]
        self.total_records.append(Record((), kind, depth, level))
        return self.total_records[-1]


def _to_empty_reference(stored: SqlValue) -> SqlValue:
    return stored & ~SERIAL_MASK if isinstance(stored, int) and stored >= FIRST_REFERENCE else stored
