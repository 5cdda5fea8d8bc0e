"""`РезультатЗапроса`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from assay.bsl.declare import getter, global_type, method
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.library.collections.value_tree import TreeRows, ValueTree
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value
from assay.infobase.query.planning.totals import GroupingLevel, TotalsPlan
from assay.infobase.query.results.columns import ResultColumns, describe_type
from assay.infobase.query.results.records import Record, ResultData, flatten_hierarchy, iter_preorder
from assay.infobase.query.results.selection import (
    ITERATION,
    LINEAR,
    WITH_HIERARCHY,
    QuerySelection,
    create_selection,
)
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.types import StaticType


@global_type("РезультатЗапроса", "QueryResult")
class QueryResult(ResultData):
    @staticmethod
    def from_totals(
        columns: Sequence[Column],
        plan: TotalsPlan,
        root_records: list[Record],
        date_ranges: Mapping[GroupingLevel, Sequence[Value]],
    ) -> QueryResult:
        """Return a result whose column types cover both the detail rows and the total rows."""
        widened_columns = [
            column
            if column.type == total_type
            else replace(column, type=StaticType(column.type.types | total_type.types))
            for column, total_type in zip(columns, plan.column_types, strict=True)
        ]
        result = QueryResult(widened_columns, [record.values for record in iter_preorder(root_records)])
        result.root_records, result.levels, result.date_ranges = root_records, plan.levels, date_ranges
        return result

    @cached_property
    def _column_collection(self) -> ResultColumns:
        return ResultColumns.from_columns(self.columns)

    @getter("Колонки", "Columns")
    def get_columns(self) -> ResultColumns:
        return self._column_collection

    @method("Пустой", "IsEmpty")
    def is_empty(self) -> bool:
        return not self.rows

    @method("Выбрать", "Select")
    def select_records(
        self, iteration: Value = None, grouping: str = "", value_scope: str = ""
    ) -> QuerySelection:
        return create_selection(self, None, iteration, grouping, value_scope)

    @method("Выгрузить", "Unload")
    def unload_rows(self, iteration: Value = None) -> Value:
        """Return a value table, or a value tree if `iteration` is by groups. Nested results become tables."""
        mode = ITERATION.check_argument(iteration, 1)
        charge_steps(len(self.rows) * len(self.columns))
        # The last row is never a total, which would have NULL in place of a nested result.
        last_row = self.rows[-1] if self.rows else ()
        nested_indexes = {index for index, value in enumerate(last_row) if isinstance(value, QueryResult)}
        columns: list[tuple[str, TypeDescription | None]] = [
            (column.name, None if index in nested_indexes else describe_type(column.type))
            for index, column in enumerate(self.columns)
        ]
        if mode is LINEAR:
            return ValueTable(
                columns, map(_unload_nested_results, self.rows) if nested_indexes else self.rows
            )
        tree = ValueTree(columns)
        _fill_tree(tree.rows, self.root_records, mode is WITH_HIERARCHY)
        return tree


def _unload_nested_results(row: Sequence[Value]) -> list[Value]:
    return [value.unload_rows() if isinstance(value, QueryResult) else value for value in row]


def _fill_tree(rows: TreeRows, records: Sequence[Record], with_hierarchy: bool) -> None:
    for record in records if with_hierarchy else flatten_hierarchy(records):
        children = [child for child in record.children if with_hierarchy or child.level is not record.level]
        _fill_tree(rows.append(_unload_nested_results(record.values)).children, children, with_hierarchy)
