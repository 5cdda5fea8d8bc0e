"""Lowers `ИТОГИ`.

At run time, `execution.totals` groups the result's rows. Each group's rows are copied to a scratch table
along with the values of its control points, and one grouped select then computes all the total rows.
"""

from dataclasses import dataclass, replace
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import DATE_TYPE, NULL
from assay.infobase.query.binding.binder import Binder
from assay.infobase.query.binding.metadata import get_referenced_tables
from assay.infobase.query.binding.resolution import PRESENTATION_KEYS, lower_attribute, lower_presentation
from assay.infobase.query.errors import InvalidParametersError, QueryError
from assay.infobase.query.planning.compound import CompoundSelect
from assay.infobase.query.planning.projection import get_default_name
from assay.infobase.query.sql.expressions import ScratchTable, SqlExpr
from assay.infobase.query.sql.scope import BalanceSeries, Scope, Source
from assay.infobase.query.sql.types import INTEGER, StaticType
from assay.infobase.query.syntax.keywords import AGGREGATE_FUNCTIONS, PERIOD_UNITS
from assay.infobase.query.syntax.nodes import (
    Call,
    ControlPoint,
    Node,
    Path,
    SelectItem,
    Totals,
    match_keyword,
)

# Greater than the scratch table slot of any input.
_SCRATCH_SLOT: Final = 1_000_000


@dataclass(frozen=True, slots=True)
class GroupingLevel:
    """A bound control point."""

    name: str
    column_index: int
    hierarchy: bool = False
    only_hierarchy: bool = False
    # For `ПЕРИОДАМИ`: the unit, and a SELECT of the first and the last date.
    period_unit: str | None = None
    date_range_sql: str = ""


@dataclass(frozen=True, slots=True)
class TotalsPlan:
    overall: bool
    levels: tuple[GroupingLevel, ...]
    # Its columns are a group's number, the group's value at each level, and then a row of the result.
    scratch_table: ScratchTable
    # Selects one total row for each group, in the order of the group numbers.
    sql: str
    column_types: tuple[StaticType, ...]


class TotalsPlanner:
    def __init__(self, compound: CompoundSelect, totals: Totals) -> None:
        self._compound = compound
        self._context = compound.context
        self._overall = totals.overall
        self._levels = [self._bind_control_point(point) for point in totals.control_points]
        # A control point that is not in the select list becomes a column of the result.
        compound.visible_count = len(compound.outputs)
        self._binder = Binder(
            self._context, Scope(()), column_resolver=self._resolve_column, computes_totals=True
        )
        # The window expressions that find the first or last row of each series of balances, by SQL name.
        self._windows: dict[str, str] = {}
        self._total_expressions = {
            self._resolve_target_column(item): self._binder.bind_expression(item.expression)
            for item in totals.items
        }

    def build_plan(self) -> TotalsPlan:
        """Return the plan. Call this after the last hidden column has been added to the compound select."""
        compound = self._compound
        row_types = [compound.get_column(index).type for index in range(len(compound.outputs))]
        level_types = [row_types[level.column_index] for level in self._levels]
        scratch_table = ScratchTable.from_types(_SCRATCH_SLOT, [INTEGER, *level_types, *row_types])
        expressions = [
            self._total_expressions.get(index) or self._lower_group_value(index)
            for index in range(compound.visible_count)
        ]
        windows = "".join(f", {sql} AS {name}" for name, sql in self._windows.items())
        group_rows = f"(SELECT *{windows} FROM {scratch_table.name})"
        sql = f"SELECT {', '.join(map(str, expressions))} FROM {group_rows} AS g GROUP BY g.c0 ORDER BY g.c0"
        column_types = tuple(expression.type for expression in expressions)
        return TotalsPlan(self._overall, tuple(self._levels), scratch_table, sql, column_types)

    def _bind_control_point(self, point: ControlPoint) -> GroupingLevel:
        context, compound, node, alias = (
            self._context,
            self._compound,
            point.item.expression,
            point.item.alias,
        )
        index = compound.resolve_column(node)
        output = compound.outputs[index]
        if not output.name:
            output.name = alias.text if alias else get_default_name(compound.first_select.binder, node)
        column = compound.get_column(index)
        if not column.type.is_groupable or output.section:
            raise QueryError(node.offset, "Недопустимое поле для группировки")
        hierarchy = point.hierarchy and any(
            table.hierarchical for table in get_referenced_tables(context, column)
        )
        name = alias.text if alias else output.name
        level = GroupingLevel(name, index, hierarchy, hierarchy and point.only_hierarchy)
        if not point.period_arguments:
            return level
        unit_node, start_node, end_node, *extra_nodes = (*point.period_arguments, None, None)
        unit = match_keyword(unit_node, PERIOD_UNITS)
        binder = Binder(context, Scope(()), "ИТОГИ")
        start, end = (
            binder.bind_expression(date) if date else context.lower_constant(NULL)
            for date in (start_node, end_node)
        )
        are_dates = all(expression.type.is_only(DATE_TYPE) for expression in (column, start, end))
        if unit is None or any(extra_nodes) or not are_dates:
            raise InvalidParametersError(node.offset, "ПЕРИОДАМИ")
        return replace(level, period_unit=unit, date_range_sql=f"SELECT {start}, {end}")

    def _resolve_target_column(self, item: SelectItem) -> int:
        """Return the index of the column that receives the value of `item` in a total row."""
        compound, index = self._compound, None
        match item:
            case SelectItem(alias=alias) if alias:
                index = compound.find_column(alias.key)
            case SelectItem(Call(function=name, arguments=(Path() as path,))) if name in AGGREGATE_FUNCTIONS:
                index = compound.resolve_column(path)
        if index is None or index >= compound.visible_count:
            raise QueryError(item.expression.offset, "Невозможно определить поле для записи результата")
        return index

    def _resolve_column(self, node: Node) -> SqlExpr | None:
        """Bind a name in a total expression to a column of the scratch table."""
        if not isinstance(node, Path):
            return None
        compound = self._compound
        index = compound.resolve_column(node)
        if not self._binder.in_aggregate:
            return self._lower_group_value(index)
        column = SqlExpr(f"g.{self._get_scratch_column(index)}", compound.get_column(index).type)
        origin = compound.outputs[index].expression.origin
        for source in compound.first_select.scope.sources:
            series = source.series
            if not series or origin[:1] != (source.alias,):
                continue
            if origin[1] in series.opening_balances | series.closing_balances:
                function = "min" if origin[1] in series.opening_balances else "max"
                condition = self._build_series_end_condition(source, series, function)
                return replace(column, text=f"(CASE WHEN {condition} THEN {column} END)")
        return column

    def _get_scratch_column(self, index: int) -> str:
        return f"c{1 + len(self._levels) + index}"

    def _build_series_end_condition(self, source: Source, series: BalanceSeries, function: str) -> str:
        """Return SQL that is true in each key's first (`function` is "min") or last ("max") row of a group.

        A group's opening balance sums only the first rows, and its closing balance only the last.
        """
        compound, ungrouped_keys = self._compound, source.used_templates & series.keys
        if not compound.preserves_rows:
            raise Unsupported("ИТОГИ of grouped or united balances in a series of periods")
        for level in self._levels:
            alias, template, *attributes = compound.outputs[level.column_index].expression.origin or ("", "")
            if alias == source.alias and template in series.keys:
                if not attributes:
                    ungrouped_keys.discard(template)
            elif ungrouped_keys and (alias != source.alias or template in series.periods):
                # 1C would carry over the balances of the keys that have no records in the period.
                raise Unsupported("ИТОГИ of balances by a period that stands before a dimension")
        source.used_templates.add("@.series")
        series_number, row_number = (
            self._get_scratch_column(
                compound.ensure_column(SqlExpr(f"{source.alias}.{name}", INTEGER), compound.query.offset)
            )
            for name in ("series", "rowno")
        )
        window_name = f"{function}_{source.alias}"
        self._windows[window_name] = f"{function}({row_number}) OVER (PARTITION BY c0, {series_number})"
        return f"g.{row_number} = g.{window_name}"

    def _lower_group_value(self, index: int) -> SqlExpr:
        """Return a column's value in a total row: a control point, an attribute of one, or else NULL."""
        column_type = self._compound.get_column(index).type
        for number, level in enumerate(self._levels, 1):
            if level.column_index == index:
                return SqlExpr(f"g.c{number}", column_type)
        for number, level in enumerate(self._levels, 1):
            if keys := self._get_attribute_keys(level.column_index, index):
                value: SqlExpr | None = SqlExpr(
                    f"g.c{number}", self._compound.get_column(level.column_index).type
                )
                for key in keys:
                    if value and key in PRESENTATION_KEYS:
                        value = lower_presentation(self._context, value)
                    elif value:
                        value = lower_attribute(self._context, value, key)
                if value:
                    return value
        return SqlExpr("NULL", column_type)

    def _get_attribute_keys(self, owner_index: int, index: int) -> tuple[str, ...]:
        """Return the attributes that lead from the column at `owner_index` to that at `index`, if any."""
        outputs = self._compound.outputs
        owner, column = outputs[owner_index].expression, outputs[index].expression
        return column.origin[len(owner.origin) :] if column.depends_on(owner) else ()
