"""Binds a select list, including `*` and nested tables, and names its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from assay.bsl.errors import Unsupported
from assay.infobase.metadata.model import Table
from assay.infobase.query.binding.binder import Binder
from assay.infobase.query.binding.metadata import make_table_source
from assay.infobase.query.binding.resolution import (
    REFERENCE_KEYS,
    ResolvedPath,
    SectionPath,
    UnresolvedNameError,
)
from assay.infobase.query.errors import QueryError
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import WILDCARD_COLUMN, Column, Relation, SqlExpr
from assay.infobase.query.sql.scope import Scope, Source
from assay.infobase.query.syntax.keywords import AGGREGATE_FUNCTIONS
from assay.infobase.query.syntax.nodes import Call, Name, Node, OrderItem, Parameter, Path, SelectItem, Star


@dataclass(slots=True)
class Output:
    """A column of a select's result."""

    name: str
    # For a nested table, the reference of the section's owner.
    expression: SqlExpr
    alias: Name | None = None
    node: Node | None = None
    # For a nested table: its tabular section, its select list and its order.
    section: Table | None = None
    nested_items: tuple[SelectItem, ...] = ()
    nested_order: tuple[OrderItem, ...] = ()

    def has_nested_field(self, key: str) -> bool:
        aliases = (item.alias.key for item in self.nested_items if item.alias)
        return bool(self.section and self.section.find_field(key)) or key in aliases


def bind_select_list(binder: Binder, items: Sequence[SelectItem]) -> list[Output]:
    outputs: list[Output] = []
    for item in items:
        for output in _bind_item(binder, item):
            if output.section and not output.alias and (nested_table := _find_nested_table(outputs, output)):
                nested_table.nested_items += output.nested_items
            else:
                outputs.append(output)
    _assign_unique_names(outputs, "Field" if binder.context.is_english else "Поле")
    return outputs


def _find_nested_table(outputs: Sequence[Output], field: Output) -> Output | None:
    """Return the nested table that `field` merges into: one with the same section and owner."""
    key = (field.section, field.expression)
    return next((output for output in outputs if (output.section, output.expression) == key), None)


def lower_nested_table(context: LoweringContext, nested_table: Output) -> Relation:
    """Return a select of the tabular section's rows that belong to the SQL parameter `:owner`."""
    section = nested_table.section
    assert section is not None
    source = make_table_source(context, section)
    source.qualifiers = [(section.name.lower(),)]
    binder = Binder(context, Scope([source]))
    outputs = bind_select_list(binder, nested_table.nested_items)
    if binder.has_aggregates or any(output.section for output in outputs):
        raise Unsupported("an aggregate or a table inside a nested table of a query")
    select_list, alias = ", ".join(output.expression.text for output in outputs), source.alias
    by_name = {output.name.lower(): output.expression for output in outputs}
    binder.column_resolver = lambda node: by_name.get(node.text.lower()) if isinstance(node, Path) else None
    sort_keys = [
        binder.bind_expression(item.expression).collated_text + " DESC" * item.descending
        for item in nested_table.nested_order
    ]
    order_by = ", ".join([*sort_keys, f"{alias}.line"])
    sql = (
        f"SELECT {select_list} FROM {section.sql_name} AS {alias} "
        f"WHERE {alias}.ref = :owner ORDER BY {order_by}"
    )
    columns = (
        Column(output.name, f"@.c{index}", output.expression.type) for index, output in enumerate(outputs)
    )
    return Relation(sql, tuple(columns))


def _bind_item(binder: Binder, item: SelectItem) -> Iterator[Output]:
    node = item.expression
    if isinstance(node, Star) and not node.items:
        sources = [
            source
            for source in binder.scope.sources
            if not node.owner or node.owner.keys in source.qualifiers
        ]
        for source in sources:
            yield from _expand_star(binder, source, node.offset)
        if sources:
            return
    path = node.owner if isinstance(node, Star) else node
    resolved = binder.resolve_path(path) if isinstance(path, Path) else None
    if resolved and isinstance(resolved.target, SectionPath):
        yield _make_nested_table(item, resolved.target)
    elif isinstance(node, Star):
        if node.owner is None:
            raise QueryError(node.offset, "Синтаксическая ошибка", "*")
        raise UnresolvedNameError(node.owner.names[-1]).to_query_error(node.owner.text)
    else:
        expression = binder.bind_expression(node)
        name = item.alias.text if item.alias else get_default_name(binder, node)
        if isinstance(node, Parameter) and not item.alias and binder.context.checks_only:
            # The program may replace the parameter with a list of fields.
            name = WILDCARD_COLUMN.name
        yield Output(name, expression, item.alias, node)


def _expand_star(binder: Binder, source: Source, offset: int) -> Iterator[Output]:
    for column in source.columns:
        if not column.is_hidden:
            expression = source.use_column(column, offset)
            if binder.group_by.find_determining_key(None, expression) is None:
                binder.ungrouped_paths.append(Path(offset, (Name(offset, column.name.lower(), column.name),)))
            yield Output((binder.context.is_english and column.english_name) or column.name, expression)
    for section in source.object_table.sections if source.object_table else ():
        yield Output(
            section.name, source.reference, section=section, nested_items=(SelectItem(Star(offset)),)
        )


def _make_nested_table(item: SelectItem, path: SectionPath) -> Output:
    node, section = item.expression, path.section
    if path.remaining_names:
        field = SelectItem(Path(path.remaining_names[0].offset, path.remaining_names), item.alias)
        return Output(section.name, path.owner, section=section, nested_items=(field,))
    items = node.items if isinstance(node, Star) and node.items else (SelectItem(Star(node.offset)),)
    name = item.alias.text if item.alias else section.name
    return Output(name, path.owner, item.alias, section=section, nested_items=items)


def get_default_name(binder: Binder, node: Node) -> str:
    """Return the name of a column that has no alias, or "" if it is to be numbered instead."""
    match node:
        case Path():
            return _concatenate_field_names(binder.resolve_path(node))
        case Parameter():
            return node.name.text
        case Call(function=function, arguments=(Path() as path,)) if function in AGGREGATE_FUNCTIONS:
            return get_default_name(binder, path)
        case Call(function="PRESENTATION" | "REFPRESENTATION", arguments=(Path() as path,)):
            return get_default_name(binder, path) + (
                "Presentation" if binder.context.is_english else "Представление"
            )
    return ""


def _concatenate_field_names(resolved: ResolvedPath) -> str:
    first, *rest = resolved.field_names
    if rest and first.key in REFERENCE_KEYS:
        return "".join(name.text for name in rest)
    column = resolved.source.columns_by_key.get(first.key)
    first_text = column.name if column and column.name.lower() == first.key else first.text
    return first_text + "".join(name.text for name in rest)


def _assign_unique_names(outputs: Sequence[Output], default_prefix: str) -> None:
    used_keys: set[str] = set()
    for alias in filter(None, (output.alias for output in outputs)):
        if alias.key in used_keys:
            raise QueryError(alias.offset, "Повторяющийся псевдоним", alias.text)
        used_keys.add(alias.key)
    for output in outputs:
        if not output.alias:
            prefix, first_number = (output.name, 0) if output.name else (default_prefix, 1)
            candidates = (f"{prefix}{number or ''}" for number in count(first_number))
            output.name = next(name for name in candidates if name.lower() not in used_keys)
            used_keys.add(output.name.lower())
