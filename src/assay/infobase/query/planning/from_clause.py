"""Lowers the `ИЗ` clause."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final

from assay.bsl.errors import Unsupported
from assay.infobase.metadata.model import KINDS_BY_NAME, Kind, Table
from assay.infobase.query.binding.binder import Binder
from assay.infobase.query.binding.metadata import find_metadata_table, make_column, make_table_source
from assay.infobase.query.errors import InvalidParametersError, QueryError, UnknownTableError
from assay.infobase.query.sql.context import LoweringContext, TableType, get_parameter_key
from assay.infobase.query.sql.expressions import WILDCARD_COLUMN, Relation
from assay.infobase.query.sql.scope import Scope, Source
from assay.infobase.query.syntax.nodes import Join, Parameter, Path, Query, Select, Star, TableSource
from assay.infobase.query.virtual.registry import make_virtual_source
from assay.infobase.query.virtual.unsupported import find_unsupported_columns

_CONSTANTS_TABLE_KEYS: Final = ("константы", "constants")
_UNKNOWN_RELATION: Final = Relation("unknown", (WILDCARD_COLUMN,))


class FromClause:
    """The constructor resolves the tables. Call `bind_joins` next, and `build_sql` once all is bound."""

    def __init__(self, context: LoweringContext, select: Select, outer: Scope | None) -> None:
        self._context = context
        self.sources: list[Source] = []
        self._outer = outer
        # Each join, with the sources that its condition can name.
        self._joins: list[tuple[Join, Sequence[Source]]] = []
        # The SQL of each join's condition, by the `id` of the join.
        self._conditions: dict[int, str] = {}
        self._item_builders = [self._add_item(node) for node in select.sources or _infer_sources(select)]
        if context.checks_only and not self.sources:
            # The program may append the `ИЗ` clause.
            self.sources.append(self._make_relation_source(_UNKNOWN_RELATION))

    def bind_joins(self) -> None:
        for join, visible_sources in self._joins:
            # 1C accepts some conditions on tables outside a nested join, so a check does not report them.
            outer = Scope(self.sources, self._outer) if self._context.checks_only else self._outer
            binder = Binder(self._context, Scope(visible_sources, outer), "ПО")
            self._conditions[id(join)] = binder.bind_condition(join.condition, "ПО").text

    def build_sql(self, extra_item: str) -> str:
        """Return the FROM clause, with `extra_item` as its last item unless that is empty."""
        items = [build_item(len(self._item_builders) > 1) for build_item in self._item_builders]
        if extra_item:
            items.append(extra_item)
        return f" FROM {', '.join(items)}" if items else ""

    def _add_item(self, node: TableSource | Join) -> Callable[[bool], str]:
        """Resolve the tables of `node`, and return a function of `parenthesize` that builds its SQL."""
        if isinstance(node, TableSource):
            source = self._make_qualified_source(node)
            self.sources.append(source)
            return lambda parenthesize: f"{source.build_sql(source.used_templates)} AS {source.alias}"
        first_index = len(self.sources)
        build_left, build_right = self._add_item(node.left), self._add_item(node.right)
        self._joins.append((node, self.sources[first_index:]))

        def build_join(parenthesize: bool) -> str:
            text = f"{build_left(False)} {node.kind} JOIN {build_right(True)} ON {self._conditions[id(node)]}"
            return f"({text})" if parenthesize else text

        return build_join

    def _make_qualified_source(self, node: TableSource) -> Source:
        source = self._make_source(node)
        if node.alias:
            source.qualifiers = [(node.alias.key,)]
            if any(source.qualifiers == other.qualifiers for other in self.sources):
                raise QueryError(node.alias.offset, "Повторяющийся псевдоним", node.alias.text)
        elif isinstance(node.table, Path):
            source.qualifiers = [node.table.keys]
        return source

    def _make_source(self, node: TableSource) -> Source:
        context = self._context
        match node.table:
            case Query() as query:
                return self._make_relation_source(context.lower_subquery(query))
            case Parameter() if context.checks_only:
                return self._make_relation_source(_UNKNOWN_RELATION)
            case Parameter() as parameter:
                table_type = context.get_parameter_type(parameter)
                if not isinstance(table_type, TableType) or table_type.is_list:
                    raise InvalidParametersError(parameter.offset, parameter.name.text)
                relation = context.lower_table_input(get_parameter_key(parameter.name), table_type)
                return replace(self._make_relation_source(relation), is_external=True)
            case Path() as path:
                table = find_metadata_table(context, path.keys)
                if (columns := find_unsupported_columns(context, path, table)) is not None:
                    if not context.checks_only:
                        raise Unsupported(f"the table {path.text} in a query")
                    return self._make_relation_source(Relation("unsupported", columns))
                if table and table.kind.is_register and len(path.names) == 3:
                    return make_virtual_source(context, table, path, node.arguments)
                source = self._make_physical_source(path, table)
                if node.arguments:
                    raise InvalidParametersError(path.offset, path.text)
                return source

    def _make_physical_source(self, path: Path, table: Table | None) -> Source:
        context, keys = self._context, path.keys
        if table and len(keys) == 3:
            table = table.find_section(keys[2])
        if table and len(keys) <= 3:
            return make_table_source(context, table)
        if len(keys) == 1 and isinstance(table_type := context.input_types.get(keys[0]), TableType):
            return self._make_relation_source(context.lower_table_input(keys[0], table_type))
        if len(keys) == 1 and keys[0] in _CONSTANTS_TABLE_KEYS:
            return self._make_constants_source()
        if len(keys) == 1 and context.checks_only:
            return self._make_relation_source(_UNKNOWN_RELATION)
        raise UnknownTableError(path.offset, path.text)

    def _make_relation_source(self, relation: Relation) -> Source:
        return Source(self._context.allocate_alias(), relation.columns, lambda used_templates: relation.sql)

    def _make_constants_source(self) -> Source:
        tables = list(self._context.configuration.iter_tables(Kind.CONSTANT))
        self._context.tables_read.update(dict.fromkeys(tables))
        columns = [
            replace(
                make_column(table.fields[0]), name=table.name, english_name="", template=f"@.{table.sql_name}"
            )
            for table in tables
        ]

        def build_sql(used_templates: set[str]) -> str:
            used = (table.sql_name for table in tables if f"@.{table.sql_name}" in used_templates)
            return f"(SELECT 1{''.join(f', (SELECT value FROM {name}) AS {name}' for name in used)})"

        return Source(self._context.allocate_alias(), columns, build_sql)


def _infer_sources(select: Select) -> list[TableSource]:
    """For a select without `ИЗ`, return the tables of its fully qualified fields."""
    table_paths: dict[Path, None] = {}
    for item in select.items:
        path = item.expression.owner if isinstance(item.expression, Star) else item.expression
        if isinstance(path, Path) and (
            path.keys[0] in KINDS_BY_NAME or path.keys[0] in _CONSTANTS_TABLE_KEYS
        ):
            name_count = 1 if path.keys[0] in _CONSTANTS_TABLE_KEYS else 2
            table_paths[Path(path.offset, path.names[:name_count])] = None
    return [TableSource(path, (), None) for path in table_paths]
