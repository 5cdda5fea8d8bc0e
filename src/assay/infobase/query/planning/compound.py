"""Lowers the union of a query's selects, and resolves the columns that its later clauses name."""

from collections.abc import Sequence
from typing import Final

from assay.bsl.errors import Unsupported
from assay.infobase.query.errors import QueryError
from assay.infobase.query.planning.from_clause import FromClause
from assay.infobase.query.planning.projection import Output
from assay.infobase.query.planning.select import BoundSelect
from assay.infobase.query.sql.arithmetic import unify_types
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import Column, SqlExpr
from assay.infobase.query.sql.scope import Scope
from assay.infobase.query.syntax.nodes import Node, Path, Query, Select

_EXTERNAL_SOURCE_SUFFIX: Final = "в запросе, формирующем временную таблицу на основе внешнего источника"
_GROUPED_EXTERNAL_SOURCE_MESSAGE: Final = (
    f"Предложения СГРУППИРОВАТЬ, ИМЕЮЩИЕ и ДЛЯ ИЗМЕНЕНИЯ не могут быть использованы {_EXTERNAL_SOURCE_SUFFIX}"
)


class CompoundSelect:
    """One or more selects, combined by `ОБЪЕДИНИТЬ`.

    The SQL columns are `o.c0, o.c1, ...`. The first `visible_count` of `outputs` form the result, and the
    rest are hidden columns for sorting and totals.
    """

    def __init__(self, context: LoweringContext, query: Query, outer: Scope | None) -> None:
        self.context = context
        self.query = query
        self.is_union = len(query.selects) > 1
        self._selects = [self._bind_select(select, outer) for select in query.selects]
        self.first_select = self._selects[0]
        # For each select, its columns converted to the common types.
        self._select_lists = self._unify_select_lists()
        self.outputs = self.first_select.outputs
        self.visible_count = len(self.outputs)

    @property
    def preserves_rows(self) -> bool:
        """Whether each row of the result is one row of the sources."""
        return not (self.is_union or self.first_select.node.distinct or self.first_select.is_grouped)

    @property
    def visible_columns(self) -> tuple[Column, ...]:
        return tuple(
            Column(output.name, f"@.c{index}", self.get_column(index).type)
            for index, output in enumerate(self.outputs[: self.visible_count])
        )

    def get_column(self, index: int) -> SqlExpr:
        return SqlExpr(f"o.c{index}", self._select_lists[0][index].type)

    def find_column(self, key: str) -> int | None:
        """Return the index of the column whose name in lower case is `key`."""
        return next((index for index, output in enumerate(self.outputs) if output.name.lower() == key), None)

    def resolve_column(self, node: Node) -> int:
        """Return the index of the column for `node`, an expression in a clause after the last select."""
        if (
            isinstance(node, Path)
            and len(node.names) == 1
            and (index := self.find_column(node.keys[0])) is not None
        ):
            return index
        binder = self.first_select.binder
        binder.column_resolver = self._resolve_alias
        field_count = len(binder.bound_fields)
        expression = binder.bind_expression(node)
        return self.ensure_column(expression, node.offset, binder.bound_fields[field_count:])

    def ensure_column(self, expression: SqlExpr, offset: int, fields: Sequence[SqlExpr] = ()) -> int:
        """Return the index of the column for `expression`, adding a hidden one if there is none.

        `fields` are the fields that `expression` reads.
        """
        for index, output in enumerate(self.outputs):
            if output.expression.text == expression.text:
                return index
        is_derived = all(
            any(field.depends_on(output.expression) for output in self.outputs)
            for field in fields or [expression]
        )
        if self.is_union or (self.first_select.node.distinct and not is_derived):
            raise QueryError(offset, "Выражение должно присутствовать в списке выборки")
        self.first_select.check_ungrouped_fields()
        self.outputs.append(Output("", expression))
        self._select_lists[0].append(expression)
        return len(self.outputs) - 1

    def build_sql(self, sort_keys: Sequence[str], column_count: int) -> str:
        """Return the query's SQL. If it has `sort_keys`, it keeps only the first `column_count` columns."""
        parts: list[str] = []
        for select, select_list in zip(self._selects, self._select_lists, strict=True):
            text = select.build_sql(select_list)
            if self.is_union and select.node.top is not None:
                text = f"SELECT * FROM ({text} LIMIT {select.node.top})"
            parts.append(f" UNION {'ALL ' * select.node.is_union_all}{text}" if parts else text)
        text = "".join(parts)
        if sort_keys:
            columns = ", ".join(f"o.c{index}" for index in range(column_count))
            text = f"SELECT {columns} FROM ({text}) AS o ORDER BY {', '.join(sort_keys)}"
        top = self.first_select.node.top
        return text if top is None or self.is_union else f"{text} LIMIT {top}"

    def _bind_select(self, node: Select, outer: Scope | None) -> BoundSelect:
        from_clause = FromClause(self.context, node, outer)
        has_external_source = any(source.is_external for source in from_clause.sources)
        if has_external_source:
            self._check_external_source(node, len(from_clause.sources))
        from_clause.bind_joins()
        select = BoundSelect(self.context, node, from_clause, outer)
        if has_external_source and select.is_grouped:
            raise QueryError(node.offset, _GROUPED_EXTERNAL_SOURCE_MESSAGE)
        return select

    def _check_external_source(self, node: Select, source_count: int) -> None:
        if self.query.selects[0].into is None:
            raise QueryError(
                node.offset, "Содержимое объекта данных может быть выбрано только во временную таблицу"
            )
        if self.is_union or source_count > 1:
            raise QueryError(
                node.offset, f"Объединения и соединения не могут быть использованы {_EXTERNAL_SOURCE_SUFFIX}"
            )
        if node.grouping_offset is not None:
            raise QueryError(node.grouping_offset, _GROUPED_EXTERNAL_SOURCE_MESSAGE)

    def _unify_select_lists(self) -> list[list[SqlExpr]]:
        for select in self._selects:
            if len(select.outputs) != len(self.first_select.outputs):
                raise QueryError(select.node.offset, "Разное количество полей в объединяемых запросах")
            if self.is_union and any(output.section for output in select.outputs):
                raise Unsupported("a nested table in a union of queries")
        select_lists = [[output.expression for output in select.outputs] for select in self._selects]
        columns = [unify_types(self.context, column) for column in zip(*select_lists, strict=True)]
        return [list(select_list) for select_list in zip(*columns, strict=True)]

    def _resolve_alias(self, node: Node) -> SqlExpr | None:
        """Aliases are ignored inside an aggregate, because an alias may name that same aggregate."""
        if not isinstance(node, Path) or len(node.names) > 1 or self.first_select.binder.in_aggregate:
            return None
        index = self.find_column(node.keys[0])
        return None if index is None else self.outputs[index].expression
