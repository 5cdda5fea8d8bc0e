"""Looks up the tables, columns, types and predefined values that a query names."""

from dataclasses import replace
from functools import lru_cache
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import BOOLEAN_TYPE, DATE_TYPE, NUMBER_TYPE, STRING_TYPE, BslType, Value
from assay.infobase.metadata.model import KINDS_BY_NAME, UUID_TYPE, Field, FieldRole, Kind, Table
from assay.infobase.metadata.system_enums import STORED_ENUMS
from assay.infobase.query.errors import UnknownNameError, UnknownTableError
from assay.infobase.query.sql.codec import build_point_in_time_sql
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import Column, SqlExpr
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.sql.types import POINT_IN_TIME, convert_field_type
from assay.infobase.query.syntax.nodes import Path
from assay.infobase.storage.references import find_named_reference, make_reference

_PRIMITIVE_TYPES: Final = frozendict(
    (name.lower(), bsl_type)
    for bsl_type in (BOOLEAN_TYPE, DATE_TYPE, NUMBER_TYPE, STRING_TYPE, UUID_TYPE)
    for name in (bsl_type.name, bsl_type.english)
)


def find_metadata_table(context: LoweringContext, keys: tuple[str, ...]) -> Table | None:
    """Return the table of the object whose kind is `keys[0]` and whose name is `keys[1]`."""
    kind = KINDS_BY_NAME.get(keys[0])
    return (
        context.configuration.find_table(kind, keys[1]) if kind and kind.is_stored and len(keys) > 1 else None
    )


def get_referenced_tables(context: LoweringContext, expression: SqlExpr) -> list[Table]:
    """Return the tables that a value of `expression` can refer to."""
    return sorted(
        context.configuration.get_referenced_tables(expression.type.types), key=lambda table: table.id
    )


def resolve_reference_table(context: LoweringContext, path: Path) -> Table:
    table = find_metadata_table(context, path.keys)
    if table is None or len(path.names) != 2 or not table.kind.has_references:
        raise UnknownTableError(path.offset, path.text)
    return table


def resolve_type(context: LoweringContext, path: Path) -> BslType:
    """Resolve the argument of `ТИП`, or the target of `ВЫРАЗИТЬ`."""
    if (
        len(path.names) == 3
        and path.keys[2] in ("точки", "points")
        and find_metadata_table(context, path.keys)
    ):
        raise Unsupported("a route point of a business process in a query")
    return _PRIMITIVE_TYPES.get(path.text.lower()) or resolve_reference_table(context, path).reference_type


def resolve_predefined_value(context: LoweringContext, path: Path) -> Value:
    """Resolve the argument of `ЗНАЧЕНИЕ`."""
    keys = path.keys
    value: Value = None
    if len(keys) == 2:
        enumerations = (
            enumeration
            for enum_type, enumeration in STORED_ENUMS.items()
            if keys[0] in (enum_type.name.lower(), enum_type.english.lower())
        )
        value = next((enumeration.find_value(keys[1]) for enumeration in enumerations), None)
    elif len(keys) == 3 and (table := find_metadata_table(context, keys)) and table.kind.has_references:
        is_empty = keys[2] in ("пустаяссылка", "emptyref")
        value = make_reference(table) if is_empty else find_named_reference(table, keys[2])
    elif len(keys) == 4 and keys[2] in ("точкамаршрута", "routepoint") and find_metadata_table(context, keys):
        raise Unsupported("a route point of a business process in a query")
    if value is None:
        raise UnknownNameError(path.offset, "Неверные параметры", path.text)
    return value


def make_column(field: Field) -> Column:
    static_type = convert_field_type(field.type)
    if field.role is FieldRole.STANDARD and field.column != "value":
        static_type = replace(static_type, is_unlimited=False)
    return Column(field.name, f"@.{field.column}", static_type, field.english)


@lru_cache(maxsize=1024)
def get_table_columns(table: Table) -> tuple[Column, ...]:
    columns = [make_column(field) for field in table.fields if field.role is not FieldRole.EXT_DIMENSION]
    if table.kind in (Kind.DOCUMENT, Kind.BUSINESS_PROCESS, Kind.TASK, Kind.JOURNAL):
        columns.append(_make_point_in_time_column("@.date", "@.ref"))
    elif table.is_subordinate and "period" in table.index_by_column:
        columns.append(_make_point_in_time_column("@.period", "@.recorder"))
    return tuple(columns)


@lru_cache(maxsize=4096)
def index_table_columns(table: Table) -> dict[str, Column]:
    """Return the columns of `table` by lower-case Russian or English name."""
    return Source("", get_table_columns(table)).columns_by_key


def _make_point_in_time_column(date_template: str, reference_template: str) -> Column:
    template = build_point_in_time_sql(date_template, reference_template)
    return Column("МоментВремени", template, POINT_IN_TIME, "PointInTime", is_hidden=True)


def make_table_source(context: LoweringContext, table: Table) -> Source:
    """Return a source that reads `table`, and add `table` to `context.tables_read`."""
    context.tables_read[table] = None
    return Source(
        context.allocate_alias(),
        get_table_columns(table),
        lambda used_templates: table.sql_name,
        object_table=table if table.kind.has_references else None,
    )
