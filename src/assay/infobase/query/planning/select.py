"""Lowers one `ВЫБРАТЬ`, up to and including its `ИМЕЮЩИЕ`."""

from collections.abc import Sequence

from assay.infobase.query.binding.binder import Binder
from assay.infobase.query.binding.grouping import GroupBy
from assay.infobase.query.errors import QueryError
from assay.infobase.query.planning.from_clause import FromClause
from assay.infobase.query.planning.projection import bind_select_list
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.scope import Scope
from assay.infobase.query.syntax.nodes import Node, Select


class BoundSelect:
    def __init__(
        self, context: LoweringContext, node: Select, from_clause: FromClause, outer: Scope | None
    ) -> None:
        self._context = context
        self.node = node
        self._from_clause = from_clause
        self.scope = Scope(from_clause.sources, outer)
        # 1C reports an error in ГДЕ before one in the select list.
        self._where = node.where and Binder(context, self.scope, "ГДЕ").bind_condition(node.where, "ГДЕ")
        keys = [self._bind_group_key(key) for key in node.group_by]
        self._group_by = GroupBy(node.group_by, keys, node.grouping_sets, context.allocate_alias())
        self.binder = Binder(context, self.scope, group_by=self._group_by)
        self.outputs = bind_select_list(self.binder, node.items)
        self._having = node.having and self.binder.bind_condition(node.having, "ИМЕЮЩИЕ")
        self._groups_by_object = self._should_group_by_object()
        self.check_ungrouped_fields()
        if node.distinct and not all(output.expression.type.is_groupable for output in self.outputs):
            raise QueryError(
                node.offset, "Нельзя использовать поля неограниченной длины в запросе с РАЗЛИЧНЫЕ"
            )

    @property
    def is_grouped(self) -> bool:
        return bool(self._group_by.keys) or self.binder.has_aggregates

    def _should_group_by_object(self) -> bool:
        """Beside an object's fields, an aggregate of its tabular section needs no `СГРУППИРОВАТЬ ПО`."""
        binder, sources = self.binder, self.scope.sources
        if self._group_by.keys or binder.aggregates_source_rows or not binder.has_aggregates:
            return False
        return bool(binder.ungrouped_paths and len(sources) == 1 and sources[0].object_table)

    def check_ungrouped_fields(self) -> None:
        if self.is_grouped and not self._groups_by_object and self.binder.ungrouped_paths:
            path = self.binder.ungrouped_paths[0]
            raise QueryError(path.offset, "Поле не входит в группу", path.text)

    def build_sql(self, expressions: Sequence[SqlExpr]) -> str:
        """Return a SELECT of `expressions`, as the columns `c0, c1, ...`."""
        select_list = ", ".join(
            f"{expression.collated_text} AS c{index}" for index, expression in enumerate(expressions)
        )
        group_by = (
            self.scope.sources[0].reference.text if self._groups_by_object else self._group_by.build_sql()
        )
        # Without GROUP BY, SQLite accepts HAVING only if the select list has an aggregate.
        needs_aggregate = bool(self._having) and self.is_grouped and not group_by
        text = f"SELECT {'DISTINCT ' * self.node.distinct}{select_list}{', count(*)' * needs_aggregate}"
        text += self._from_clause.build_sql(self._group_by.build_sets_table())
        if self._where:
            text += f" WHERE {self._where}"
        if group_by:
            text += f" GROUP BY {group_by}"
        if self._having:
            text += f" {'HAVING' if self.is_grouped else 'AND' if self._where else 'WHERE'} {self._having}"
        if needs_aggregate:
            text = f"SELECT {', '.join(f'c{index}' for index in range(len(expressions)))} FROM ({text})"
        return text

    def _bind_group_key(self, node: Node) -> SqlExpr:
        key = Binder(self._context, self.scope, "СГРУППИРОВАТЬ").bind_expression(node)
        if not key.type.is_groupable:
            raise QueryError(node.offset, "Недопустимое поле для группировки")
        return key
