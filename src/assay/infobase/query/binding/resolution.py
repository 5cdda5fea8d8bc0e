"""Resolves a dotted name to a source's field, dereferencing attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import NULL, Value
from assay.infobase.metadata.model import Table
from assay.infobase.query.binding.metadata import get_referenced_tables, index_table_columns
from assay.infobase.query.errors import QueryError, UnknownNameError
from assay.infobase.query.sql.arithmetic import unify_types
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import WILDCARD_COLUMN, SqlExpr
from assay.infobase.query.sql.scope import Scope, Source
from assay.infobase.query.sql.types import STRING, UNKNOWN
from assay.infobase.query.syntax.nodes import Name, Path
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference

PRESENTATION_KEYS: Final = ("представление", "presentation")
REFERENCE_KEYS: Final = ("ссылка", "ref")
_PRESENTATION_TYPE: Final = replace(STRING, is_unlimited=True, is_presentation=True)
# Below SQLite's limit on the number of arguments of a function.
_MAX_COALESCE_ARGUMENTS: Final = 100


@dataclass(frozen=True, slots=True)
class SectionPath:
    """A path that enters `section`, a tabular section of `owner`."""

    owner: SqlExpr
    section: Table
    remaining_names: tuple[Name, ...]


@dataclass(frozen=True, slots=True)
class ResolvedPath:
    source: Source
    target: SqlExpr | SectionPath
    # The path without the source's qualifier.
    field_names: tuple[Name, ...]


class UnresolvedNameError(Exception):
    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self.name = name

    def to_query_error(self, path_text: str) -> QueryError:
        return UnknownNameError(self.name.offset, "Поле не найдено", path_text)


def resolve_path(context: LoweringContext, scope: Scope, path: Path) -> ResolvedPath:
    """Resolve `path` in the innermost scope that has it, and mark its column as used.

    A path that matches both `Таблица.Поле` and `Поле.Реквизит` is ambiguous. If nothing matches, the error
    points to the rightmost name that any attempt reached.
    """
    rightmost_error = UnresolvedNameError(path.names[0])
    keys = path.keys
    current_scope: Scope | None = scope
    unknown_sources = []
    while current_scope:
        matches = []
        for source in current_scope.sources:
            prefix_lengths = [
                len(prefix) for prefix in source.qualifiers if keys[:-1][: len(prefix)] == prefix
            ]
            for length in (*prefix_lengths, 0):
                names = path.names[length:]
                if not length and source.has_unknown_columns and keys[0] not in source.columns_by_key:
                    unknown_sources.append(source)
                    continue
                try:
                    matches.append(ResolvedPath(source, resolve_field(context, source, names), names))
                except UnresolvedNameError as error:
                    if error.name.offset > rightmost_error.name.offset:
                        rightmost_error = error
        if len(matches) > 1:
            raise QueryError(path.offset, "Неоднозначное поле", path.text)
        if matches:
            _mark_column_used(matches[0])
            return matches[0]
        current_scope = current_scope.outer
    if unknown_sources and rightmost_error.name is path.names[0]:
        return ResolvedPath(
            unknown_sources[0], resolve_field(context, unknown_sources[0], path.names), path.names
        )
    raise rightmost_error.to_query_error(path.text)


def _mark_column_used(resolved: ResolvedPath) -> None:
    name = resolved.field_names[0]
    if column := resolved.source.columns_by_key.get(name.key):
        resolved.source.use_column(column, name.offset)


def resolve_field(context: LoweringContext, source: Source, names: Sequence[Name]) -> SqlExpr | SectionPath:
    first, *rest = names
    if column := source.columns_by_key.get(first.key):
        if rest and source.is_external:
            raise UnresolvedNameError(rest[0])
        return resolve_attributes(context, source.get_expression(column), rest)
    if source.object_table and (
        first.key in PRESENTATION_KEYS or source.object_table.find_section(first.key)
    ):
        return resolve_attributes(context, source.reference, names)
    if source.has_unknown_columns:
        column = replace(WILDCARD_COLUMN, template=f"@.{first.key}")
        return resolve_attributes(context, source.get_expression(column), rest)
    raise UnresolvedNameError(first)


def resolve_attributes(
    context: LoweringContext, expression: SqlExpr, names: Sequence[Name]
) -> SqlExpr | SectionPath:
    """Dereference `expression` through each of `names`, stopping at a tabular section."""
    for index, name in enumerate(names):
        tables = get_referenced_tables(context, expression)
        section = next(filter(None, (table.find_section(name.key) for table in tables)), None)
        # Among the types of a composite field, an attribute takes precedence over a tabular section.
        if section and not any(table.find_field(name.key) for table in tables):
            remaining_names = tuple(names[index + 1 :])
            if remaining_names and not section.find_field(remaining_names[0].key):
                raise UnresolvedNameError(remaining_names[0])
            return SectionPath(expression, section, remaining_names)
        if (attribute := lower_attribute(context, expression, name.key)) is None:
            raise UnresolvedNameError(name)
        expression = attribute
    return expression


def lower_attribute(context: LoweringContext, owner: SqlExpr, key: str) -> SqlExpr | None:
    """Return SQL that reads the attribute `key` of `owner`, or None if no referenced table has it."""
    if owner.type.is_unknown:
        return SqlExpr(f"{owner}.{key}", UNKNOWN, (*owner.origin, key) if owner.origin else ())
    tables = get_referenced_tables(context, owner)
    lookups = [
        SqlExpr(
            f"(SELECT {column.to_expression('d')} FROM {table.sql_name} AS d WHERE d.ref = {owner})",
            column.type,
        )
        for table in tables
        if (column := index_table_columns(table).get(key))
    ]
    if not lookups:
        return lower_presentation(context, owner) if tables and key in PRESENTATION_KEYS else None
    lookups = unify_types(context, lookups)
    origin = (*owner.origin, key) if owner.origin and key not in REFERENCE_KEYS else owner.origin
    return SqlExpr(_build_coalesce(lookups), lookups[0].type, origin)


def _build_coalesce(expressions: Sequence[SqlExpr]) -> str:
    if len(expressions) == 1:
        return expressions[0].text
    head, tail = expressions[:_MAX_COALESCE_ARGUMENTS], expressions[_MAX_COALESCE_ARGUMENTS:]
    return f"coalesce({', '.join(map(str, head))}, {_build_coalesce(tail) if tail else 'NULL'})"


def lower_presentation(context: LoweringContext, expression: SqlExpr) -> SqlExpr:
    result = context.lower_python_call(format_presentation, [expression], _PRESENTATION_TYPE)
    return replace(result, origin=(*expression.origin, PRESENTATION_KEYS[0])) if expression.origin else result


def format_presentation(value: Value) -> Value:
    """Return the presentation of `value`. The read is part of the query, so it is not logged separately."""
    if isinstance(value, Reference):
        return get_infobase().format_reference(value)
    return NULL if value is NULL else to_string(value)
