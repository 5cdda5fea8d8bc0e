"""The interface through which calls and predicates bind their operands."""

from typing import Protocol

from assay.infobase.query.binding.grouping import GroupBy
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.scope import Scope
from assay.infobase.query.syntax.nodes import Node


class OperandBinder(Protocol):
    """The part of `Binder` that the modules it delegates to may use."""

    context: LoweringContext
    scope: Scope
    clause: str | None
    group_by: GroupBy
    in_aggregate: bool
    bound_fields: list[SqlExpr]

    def bind_expression(self, node: Node) -> SqlExpr: ...
