"""Lowers comparisons, `В`, `МЕЖДУ`, `ПОДОБНО`, `ЕСТЬ NULL` and `ССЫЛКА`."""

from collections.abc import Sequence

from assay.bsl.runtime.values import STRING_TYPE, UNDEFINED_TYPE
from assay.infobase.query.binding.metadata import get_referenced_tables, resolve_reference_table
from assay.infobase.query.binding.protocol import OperandBinder
from assay.infobase.query.errors import (
    IncomparableError,
    IncompatibleTypesError,
    InvalidParametersError,
    NotAllowedInClauseError,
    QueryError,
)
from assay.infobase.query.sql.arithmetic import unify_types
from assay.infobase.query.sql.context import LoweringContext, TableType, get_parameter_key
from assay.infobase.query.sql.expressions import Relation, SqlExpr
from assay.infobase.query.sql.like import matches_like_pattern
from assay.infobase.query.sql.types import BOOLEAN, StaticType
from assay.infobase.query.syntax.nodes import (
    InPredicate,
    Node,
    Operation,
    Parameter,
    Path,
    Query,
    get_row_items,
)
from assay.infobase.storage.references import SERIAL_MASK, make_reference


def lower_predicate(binder: OperandBinder, node: Operation | InPredicate) -> str:
    if isinstance(node, InPredicate):
        return _lower_in_predicate(binder, node)
    match node.operator, node.operands:
        case "IS", (operand_node,):
            return f"{binder.bind_expression(operand_node)} ISNULL"
        case "REFS", (operand_node, Path() as table_path):
            operand = binder.bind_expression(operand_node)
            table = resolve_reference_table(binder.context, table_path)
            if not operand.type.can_be(table.reference_type):
                raise IncompatibleTypesError(node.offset, node.spelling)
            first_code = make_reference(table).code
            return f"{operand} BETWEEN {first_code} AND {first_code + SERIAL_MASK}"
        case "LIKE", operand_nodes:
            operands = list(map(binder.bind_expression, operand_nodes))
            for operand in operands:
                if not operand.type.is_only(STRING_TYPE) or operand.type.is_presentation:
                    raise InvalidParametersError(node.offset, node.spelling)
            return binder.context.lower_python_call(matches_like_pattern, operands, BOOLEAN).text
    left, right, *upper_bound = _bind_comparison_operands(binder, node)
    return f"{left.collated_text} {node.operator} {right}" + (f" AND {upper_bound[0]}" if upper_bound else "")


def _bind_comparison_operands(binder: OperandBinder, node: Operation) -> list[SqlExpr]:
    """Operands that have no type in common can be tested for equality, but not for order."""
    for operand_node in node.operands:
        if isinstance(operand_node, Parameter):
            parameter_type = binder.context.get_parameter_type(operand_node)
            if not isinstance(parameter_type, StaticType) or parameter_type.is_boundary:
                raise IncomparableError(node.offset)
    operands = list(map(binder.bind_expression, node.operands))
    _reject_unlimited_strings(node.offset, operands)
    if node.operator not in ("=", "<>") and not any(operand.type.is_unknown for operand in operands):
        left_types, *other_types = (operand.type.types for operand in operands)
        if any(left_types and types and not (left_types & types) - {UNDEFINED_TYPE} for types in other_types):
            raise IncomparableError(node.offset)
    return unify_types(binder.context, operands)


def _reject_unlimited_strings(offset: int, operands: Sequence[SqlExpr]) -> None:
    if any(operand.type.is_unlimited for operand in operands):
        raise IncomparableError(offset)


def _lower_in_predicate(binder: OperandBinder, node: InPredicate) -> str:
    context = binder.context
    needs_subquery = node.in_hierarchy or isinstance(node.candidates, Query)
    if needs_subquery and binder.in_aggregate:
        raise QueryError(
            node.offset,
            "Не допускается использование вложенных запросов и операции В ИЕРАРХИИ внутри агрегатных функций",
        )
    if needs_subquery and binder.clause == "СГРУППИРОВАТЬ":
        raise NotAllowedInClauseError(node.offset, binder.clause)
    operands = _bind_row(binder, node.operand)
    _reject_unlimited_strings(node.offset, operands)
    if node.in_hierarchy and len(operands) > 1:
        raise InvalidParametersError(node.offset, "В ИЕРАРХИИ")
    field_count = len(binder.bound_fields)
    relations, rows = _bind_candidates(binder, node, len(operands))
    # 1C expands a hierarchy before it reads any row, so the candidates cannot be fields.
    if node.in_hierarchy and len(binder.bound_fields) > field_count:
        raise InvalidParametersError(node.offset, "В ИЕРАРХИИ")
    conditions = []
    for relation in relations:
        row = [column.to_expression("i") for column in relation.columns]
        conditions.append(_build_in_condition(context, node, operands, [row], f" FROM {relation.sql} AS i"))
    if rows:
        conditions.append(_build_in_condition(context, node, operands, rows))
    return " OR ".join(conditions)


def _bind_candidates(
    binder: OperandBinder, node: InPredicate, column_count: int
) -> tuple[list[Relation], list[list[SqlExpr]]]:
    """Return the subquery or table parameters on the right of `В`, and the rows of scalar values."""
    context = binder.context
    if isinstance(node.candidates, Query):
        return [context.lower_subquery(node.candidates, None if node.in_hierarchy else binder.scope)], []
    relations, rows = [], []
    for candidate in node.candidates:
        if isinstance(candidate, Parameter) and isinstance(
            table_type := context.get_parameter_type(candidate), TableType
        ):
            table = context.lower_table_input(get_parameter_key(candidate.name), table_type)
            relations.append(Relation(table.sql, table.columns[:column_count]))
        elif isinstance(candidate, Parameter) and context.checks_only:
            rows.append(_bind_row(binder, candidate) * column_count)
        else:
            rows.append(_bind_row(binder, candidate))
    return relations, rows


def _bind_row(binder: OperandBinder, node: Node) -> list[SqlExpr]:
    return list(map(binder.bind_expression, get_row_items(node)))


def _build_in_condition(
    context: LoweringContext,
    node: InPredicate,
    operands: list[SqlExpr],
    rows: list[list[SqlExpr]],
    from_sql: str = "",
) -> str:
    """Return `operands IN rows`. With `from_sql`, the single row is the select list of that table."""
    if any(len(row) != len(operands) for row in rows):
        raise InvalidParametersError(node.offset, "В")
    columns = [unify_types(context, column) for column in zip(operands, *rows, strict=True)]
    left = ", ".join(column[0].collated_text for column in columns)
    row_texts = [", ".join(map(str, row)) for row in zip(*(column[1:] for column in columns), strict=True)]
    if from_sql:
        right = f"SELECT {row_texts[0]}{from_sql}"
    elif node.in_hierarchy or len(operands) > 1:
        right = "VALUES " + ", ".join(f"({text})" for text in row_texts)
    else:
        right = ", ".join(row_texts)
    if node.in_hierarchy:
        right = _expand_hierarchy(context, node, operands[0], right)
    return f"({left}) IN ({right})"


def _expand_hierarchy(context: LoweringContext, node: InPredicate, operand: SqlExpr, roots_sql: str) -> str:
    """Return SQL that selects the references of `roots_sql` and all their descendants.

    The empty reference is the parent of the top level, so every item is its descendant.
    """
    tables = get_referenced_tables(context, operand)
    if operand.type.types and not tables and not operand.type.is_unknown:
        raise InvalidParametersError(node.offset, "В ИЕРАРХИИ")
    recursive_terms = "".join(
        f" UNION SELECT d.ref FROM h JOIN {table.sql_name} AS d ON d.parent = h.ref"
        for table in tables
        if table.hierarchical
    )
    return f"WITH RECURSIVE h(ref) AS (SELECT * FROM ({roots_sql}){recursive_terms}) SELECT ref FROM h"
