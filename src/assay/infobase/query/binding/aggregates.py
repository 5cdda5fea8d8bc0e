"""Lowers calls of aggregate functions."""

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import NUMBER_TYPE
from assay.infobase.query.errors import InvalidParametersError
from assay.infobase.query.sql.arithmetic import convert_expression, lower_arithmetic
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.types import BOXED_NUMBER, INTEGER, make_number_type
from assay.infobase.query.syntax.nodes import Call


def lower_aggregate(
    context: LoweringContext, call: Call, operand: SqlExpr, section_sql: str | None, *, in_totals: bool
) -> SqlExpr:
    """Aggregate `operand`. If it reads a tabular section, `section_sql` scans one owner's rows."""

    def build_call(function: str, argument: str, outer_function: str = "") -> str:
        sql = f"{function}({argument})"
        if section_sql is None:
            return sql
        return f"{outer_function or function}((SELECT {sql} FROM {section_sql}))"

    if call.distinct and section_sql:
        raise Unsupported("КОЛИЧЕСТВО(РАЗЛИЧНЫЕ) of a tabular section's field in a query")
    count_sql = build_call("count", "DISTINCT " * call.distinct + operand.collated_text, "sum")
    count = SqlExpr(f"coalesce({count_sql}, 0)" if section_sql else count_sql, INTEGER)
    # 1C computes ИТОГИ outside the database, so they can compare strings of unlimited length.
    is_comparable = in_totals or not operand.type.is_unlimited
    if call.function == "COUNT" and (is_comparable or not call.distinct):
        return count
    if call.function in ("MIN", "MAX") and is_comparable:
        return SqlExpr(build_call(call.function, operand.collated_text), operand.type)
    if not operand.type.is_only(NUMBER_TYPE):
        raise InvalidParametersError(call.offset, call.spelling)
    # SQLite's sum() raises an error on overflow, so it needs no check for a float.
    if context.avoids_overflow:
        operand = convert_expression(context, operand, BOXED_NUMBER)
    if operand.type.scale is None:
        total = SqlExpr(build_call("exact_sum", operand.text), BOXED_NUMBER)
    else:
        total = SqlExpr(build_call("sum", operand.text), make_number_type(operand.type.scale))
    return total if call.function == "SUM" else lower_arithmetic(context, "/", total, count)
