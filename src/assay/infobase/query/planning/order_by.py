"""Lowers `УПОРЯДОЧИТЬ ПО` and `АВТОУПОРЯДОЧИВАНИЕ`."""

from dataclasses import replace
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import (
    BOOLEAN_TYPE,
    DATE_TYPE,
    NUMBER_TYPE,
    STRING_TYPE,
    UNDEFINED_TYPE,
    Value,
    get_bsl_type,
)
from assay.infobase.metadata.model import Kind
from assay.infobase.query.binding.metadata import get_referenced_tables
from assay.infobase.query.binding.resolution import (
    SectionPath,
    UnresolvedNameError,
    lower_attribute,
    resolve_attributes,
)
from assay.infobase.query.errors import NotAllowedInClauseError, QueryError
from assay.infobase.query.planning.compound import CompoundSelect
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.types import INTEGER
from assay.infobase.query.syntax.nodes import Call, Literal, OrderItem, Path

_TYPE_ORDER: Final = (UNDEFINED_TYPE, BOOLEAN_TYPE, NUMBER_TYPE, DATE_TYPE, STRING_TYPE)
# The attributes by which АВТОУПОРЯДОЧИВАНИЕ sorts a reference, where it is not the description.
_AUTO_ORDER_ATTRIBUTES: Final = frozendict(
    {
        Kind.BUSINESS_PROCESS: ("дата",),
        Kind.TASK: ("дата",),
        Kind.DOCUMENT: ("дата",),
        Kind.ACCOUNTS: ("порядок", "код"),
        Kind.ENUM: ("порядок",),
    }
)


class OrderBy:
    """Binds the order of `compound`, adding to it the hidden columns that sorting needs."""

    def __init__(self, compound: CompoundSelect) -> None:
        self._compound = compound
        self._context = compound.context
        self.sort_keys: list[str] = []
        # For ИЕРАРХИЯ, the index of the column by which the sorted rows are then arranged.
        self.hierarchy_column: int | None = None
        query = compound.query
        for item in query.order_by:
            if not self._try_sort_nested_table(item):
                self._add_sort_key(self._bind_item(item), item.offset, descending=item.descending)
        if query.auto_order and not query.order_by:
            for index in self._resolve_default_columns():
                self._add_sort_key(compound.get_column(index), query.offset, descending=False)

    def _try_sort_nested_table(self, item: OrderItem) -> bool:
        """If `item` names a field of a nested table, add it to that table's order and return True."""
        compound, path = self._compound, item.expression
        nested_tables = [output for output in compound.outputs if output.section]
        if (
            not nested_tables
            or not isinstance(path, Path)
            or compound.find_column(path.text.lower()) is not None
        ):
            return False
        target = self._find_source_field(path)
        for table in nested_tables:
            if isinstance(target, SectionPath) and target.section is table.section and target.remaining_names:
                table.nested_order += (replace(item, expression=Path(path.offset, target.remaining_names)),)
                return True
            if target is None and table.has_nested_field(path.keys[0]):
                table.nested_order += (item,)
                return True
        return False

    def _find_source_field(self, path: Path) -> SqlExpr | SectionPath | None:
        try:
            return self._compound.first_select.binder.resolve_path(path).target
        except QueryError:
            return None

    def _bind_item(self, item: OrderItem) -> SqlExpr:
        compound, node = self._compound, item.expression
        if isinstance(node, Literal) and type(node.value) is int and 0 < node.value <= compound.visible_count:
            return compound.get_column(node.value - 1)
        if isinstance(node, Path) and len(node.names) > 1 and (key := self._find_column_attribute(node)):
            return key
        index = compound.resolve_column(node)
        for candidate in (node, compound.outputs[index].node):
            if isinstance(candidate, Call) and candidate.function == "PRESENTATION":
                raise NotAllowedInClauseError(item.offset, "УПОРЯДОЧИТЬ")
        expression = compound.outputs[index].expression
        if expression.type.is_presentation and compound.preserves_rows and isinstance(node, Path):
            # 1C sorts the field `Представление` by the reference that it presents.
            owners = (
                source.reference for source in compound.first_select.scope.sources if source.object_table
            )
            if owner := next((owner for owner in owners if owner.origin == expression.origin[:-1]), None):
                index = compound.ensure_column(owner, item.offset)
        if item.by_hierarchy and self.hierarchy_column is None:
            self.hierarchy_column = self._resolve_hierarchy_column(index, item.offset)
        return compound.get_column(index)

    def _find_column_attribute(self, path: Path) -> SqlExpr | None:
        """Resolve `path` as `Псевдоним.Реквизит`. Outside a union, a source's field takes precedence."""
        compound = self._compound
        index = compound.find_column(path.keys[0])
        if index is None:
            return None
        try:
            key = resolve_attributes(self._context, compound.get_column(index), path.names[1:])
        except UnresolvedNameError:
            return None
        if self._find_source_field(path) is not None and not compound.is_union:
            return None
        return key if isinstance(key, SqlExpr) else None

    def _resolve_hierarchy_column(self, index: int, offset: int) -> int | None:
        """Return the index of the hierarchical reference that the column at `index` is, or is a field of."""
        compound = self._compound
        origin = compound.outputs[index].expression.origin
        for source in compound.first_select.scope.sources:
            if source.object_table and source.object_table.hierarchical and origin[:1] == (source.alias,):
                index = compound.ensure_column(source.reference, offset)
        if not any(
            table.hierarchical for table in get_referenced_tables(self._context, compound.get_column(index))
        ):
            return None
        if compound.first_select.node.top is not None:
            raise Unsupported("ПЕРВЫЕ with ordering by ИЕРАРХИЯ in a query")
        return index

    def _resolve_default_columns(self) -> list[int]:
        """Return the indexes of the columns that АВТОУПОРЯДОЧИВАНИЕ sorts by when no order is given."""
        compound = self._compound
        query, select = compound.query, compound.first_select
        key_nodes = (
            [point.item.expression for point in query.totals.control_points]
            if query.totals
            else select.node.group_by
        )
        if key_nodes:
            return [compound.resolve_column(node) for node in key_nodes]
        visible = range(compound.visible_count)
        if not compound.preserves_rows:
            return [index for index in visible if not compound.get_column(index).type.is_unlimited]
        object_columns = [
            compound.ensure_column(source.reference, query.offset)
            for source in select.scope.sources
            if source.object_table
        ]
        return object_columns or [
            index for index in visible if get_referenced_tables(self._context, compound.get_column(index))
        ]

    def _add_sort_key(self, key: SqlExpr, offset: int, *, descending: bool) -> None:
        if not key.type.is_groupable:
            raise QueryError(offset, "Недопустимое поле для упорядочивания")
        keys = [key]
        if self._compound.query.auto_order:
            tables = get_referenced_tables(self._context, key)
            names = dict.fromkeys(
                name for table in tables for name in _AUTO_ORDER_ATTRIBUTES.get(table.kind, ("наименование",))
            )
            keys[:0] = filter(None, (lower_attribute(self._context, key, name) for name in names))
        if len(key.type.types) > 1:
            keys.insert(0, self._context.lower_python_call(_get_type_rank, [key], INTEGER))
        self.sort_keys += [expression.collated_text + " DESC" * descending for expression in keys]


def _get_type_rank(value: Value) -> int:
    value_type = get_bsl_type(value)
    return _TYPE_ORDER.index(value_type) if value_type in _TYPE_ORDER else len(_TYPE_ORDER)
