"""Builds the execution plan of a statement. Plans are cached by the types of their inputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from assay.infobase.metadata.model import Configuration, Table
from assay.infobase.query.errors import QueryError
from assay.infobase.query.planning.compound import CompoundSelect
from assay.infobase.query.planning.order_by import OrderBy
from assay.infobase.query.planning.projection import lower_nested_table
from assay.infobase.query.planning.totals import TotalsPlan, TotalsPlanner
from assay.infobase.query.sql.context import InputType, LoweringContext
from assay.infobase.query.sql.expressions import Column, Relation, ScratchTable
from assay.infobase.query.sql.scope import Scope
from assay.infobase.query.syntax.nodes import Query
from assay.infobase.storage.encoding import SqlValue


@dataclass(frozen=True, slots=True)
class Plan:
    # It may select hidden columns after `columns`.
    sql: str
    columns: tuple[Column, ...]
    tables_read: tuple[Table, ...]
    # The values of the string constants, by SQL parameter name.
    string_constants: Mapping[str, str]
    # The SQL parameter or the scratch table that receives each input, by input key.
    scalar_parameters: Mapping[str, str]
    scratch_tables: Mapping[str, ScratchTable]
    callbacks: list[Callable[..., SqlValue]]
    # The select of each nested table, by column index.
    nested_tables: Mapping[int, Relation]
    hierarchy_column: int | None
    totals: TotalsPlan | None


@lru_cache(maxsize=1024)
def build_plan(
    configuration: Configuration,
    query: Query,
    input_types: tuple[tuple[str, InputType], ...],
    avoids_overflow: bool = False,
    checks_only: bool = False,
) -> Plan:
    """Return the plan of `query`. Raise `QueryError` if 1C would reject it."""
    context = LoweringContext(
        configuration,
        dict(input_types),
        _lower_subquery,
        fills_temporary_table=query.selects[0].into is not None,
        avoids_overflow=avoids_overflow,
        checks_only=checks_only,
    )
    compound = CompoundSelect(context, query, None)
    _check_index_by(compound)
    if context.fills_temporary_table:
        _check_usable_as_source(compound, "в запросе, формирующем временную таблицу,")
    totals_planner = TotalsPlanner(compound, query.totals) if query.totals else None
    order_by = OrderBy(compound)
    totals = totals_planner.build_plan() if totals_planner else None
    column_count = compound.visible_count if context.fills_temporary_table else len(compound.outputs)
    sql = compound.build_sql(order_by.sort_keys, column_count)
    nested_tables = {
        index: lower_nested_table(context, output)
        for index, output in enumerate(compound.outputs)
        if output.section
    }
    return Plan(
        sql=sql,
        columns=compound.visible_columns,
        tables_read=tuple(context.tables_read),
        string_constants={name: text for text, name in context.string_parameters.items()},
        scalar_parameters=context.scalar_parameters,
        scratch_tables=context.scratch_tables,
        callbacks=context.callbacks,
        nested_tables=nested_tables,
        hierarchy_column=order_by.hierarchy_column,
        totals=totals,
    )


def _lower_subquery(context: LoweringContext, query: Query, outer: Scope | None) -> Relation:
    compound = CompoundSelect(context, query, outer)
    _check_usable_as_source(compound, "во вложенном запросе")
    sql = compound.build_sql(OrderBy(compound).sort_keys, compound.visible_count)
    return Relation(f"({sql})", compound.visible_columns)


def _check_usable_as_source(compound: CompoundSelect, location: str) -> None:
    """Reject what a subquery or temporary table cannot have. `location` names which, in the message."""
    query = compound.query
    if query.totals:
        raise QueryError(query.totals.offset, f"Использование предложения ИТОГИ {location} недопустимо")
    if query.order_by and compound.first_select.node.top is None:
        message = f"Использование предложения УПОРЯДОЧИТЬ ПО без ПЕРВЫЕ {location} недопустимо"
        raise QueryError(query.order_by[0].offset, message)
    if any(output.section for output in compound.outputs):
        raise QueryError(query.offset, f"Использование вложенных таблиц {location} недопустимо")


def _check_index_by(compound: CompoundSelect) -> None:
    for field in compound.query.index_by:
        if not compound.context.fills_temporary_table:
            message = "Предложение ИНДЕКСИРОВАТЬ ПО допустимо только в запросе, формирующем временную таблицу"
            raise QueryError(field.offset, message)
        index = compound.resolve_column(field)
        if index >= compound.visible_count or compound.get_column(index).type.is_unlimited:
            raise QueryError(field.offset, "Недопустимое поле для индексирования")
