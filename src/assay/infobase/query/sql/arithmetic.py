"""Exact arithmetic in SQL, and conversion of expressions to a common type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime import operators
from assay.bsl.runtime.numbers import EXACT, fit_number, get_scale, round_to_scale
from assay.bsl.runtime.values import NUMBER_TYPE, STRING_TYPE, Number, Value
from assay.infobase.query.errors import make_execution_error
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.types import (
    ALWAYS_NULL,
    BOXED_NUMBER,
    MAX_INTEGER,
    StaticType,
    make_number_type,
)

_MIN_QUOTIENT_SCALE: Final = 8
# An overflow check doubles the SQL of an operation, so a longer operation is boxed instead.
_MAX_CHECKED_SQL_LENGTH: Final = 600


def _divide_to_scale(declared_scale: int, dividend: Number, divisor: Number) -> Number:
    if not divisor:
        raise make_execution_error("Деление на 0")
    scale = max(_MIN_QUOTIENT_SCALE, declared_scale, get_scale(dividend))
    truncated = EXACT.divide_int(EXACT.scaleb(dividend, scale + 1), divisor)
    return fit_number(round_to_scale(EXACT.scaleb(truncated, -scale - 1), scale))


ARITHMETIC_OPERATORS: Final[Mapping[str, Callable[[Value, Value], Value]]] = frozendict(
    {"+": operators.add, "-": operators.subtract, "*": operators.multiply, "/": partial(_divide_to_scale, 0)}
)


def lower_arithmetic(context: LoweringContext, operator: str, left: SqlExpr, right: SqlExpr) -> SqlExpr:
    """Return SQL that applies `operator` exactly. `left` and `right` must be numbers or NULL."""
    if operator == "/":
        declared_scale = left.type.field_type.precision if left.type.field_type else left.type.scale or 0
        return context.lower_python_call(_divide_to_scale, [left, right], BOXED_NUMBER, declared_scale)
    if left.number is not None and right.number is not None:
        return context.lower_constant(ARITHMETIC_OPERATORS[operator](left.number, right.number))
    if left.type.scale is not None and right.type.scale is not None:
        if operator == "*":
            scale = left.type.scale + right.type.scale
            max_magnitude = left.type.max_magnitude * right.type.max_magnitude
            text = f"({left} * {right})"
        else:
            scale = max(left.type.scale, right.type.scale)
            max_magnitude = _rescale_magnitude(left.type, scale) + _rescale_magnitude(right.type, scale)
            text = f"({_rescale_expression(left, scale)} {operator} {_rescale_expression(right, scale)})"
        if max_magnitude <= MAX_INTEGER:
            return SqlExpr(text, make_number_type(scale, max_magnitude))
        if not context.avoids_overflow and len(text) <= _MAX_CHECKED_SQL_LENGTH:
            # Values rarely approach their fields' limits, so check at run time: an overflow gives a float.
            checked_text = f"(CASE typeof({text}) WHEN 'real' THEN overflow() ELSE {text} END)"
            return SqlExpr(checked_text, make_number_type(scale))
    return context.lower_python_call(ARITHMETIC_OPERATORS[operator], [left, right], BOXED_NUMBER)


def find_common_type(static_types: Sequence[StaticType]) -> StaticType:
    candidates = list(dict.fromkeys(static_type for static_type in static_types if static_type.types))
    if len(candidates) <= 1:
        return candidates[0] if candidates else ALWAYS_NULL
    types = frozenset[Value]().union(*(candidate.types for candidate in candidates))
    if types == {NUMBER_TYPE} and all(candidate.scale is not None for candidate in candidates):
        scale = max(candidate.scale or 0 for candidate in candidates)
        return make_number_type(scale, max(_rescale_magnitude(candidate, scale) for candidate in candidates))
    unlimited = [candidate for candidate in candidates if candidate.is_unlimited]
    is_presentation = bool(unlimited) and all(candidate.is_presentation for candidate in unlimited)
    common_type = StaticType(types, is_unlimited=bool(unlimited), is_presentation=is_presentation)
    if common_type.is_point_in_time and STRING_TYPE in types:
        raise Unsupported("a query field that mixes points in time with strings")
    return common_type


def convert_expression(context: LoweringContext, expression: SqlExpr, target: StaticType) -> SqlExpr:
    """Convert `expression` to `target`, which must be able to represent all its values."""
    scale = expression.type.scale
    if scale is None or scale == target.scale:
        return replace(expression, type=target)
    if expression.number is not None:
        return context.lower_constant_as(expression.number, target)
    if target.scale is None:
        # The callback decodes the scaled integer, and encodes its result as a boxed number.
        return context.lower_python_call(_return_argument, [expression], target)
    return SqlExpr(_rescale_expression(expression, target.scale), target)


def unify_types(context: LoweringContext, expressions: Sequence[SqlExpr]) -> list[SqlExpr]:
    """Convert `expressions` to their common type."""
    target = find_common_type([expression.type for expression in expressions])
    return [convert_expression(context, expression, target) for expression in expressions]


def _rescale_expression(expression: SqlExpr, scale: int) -> str:
    factor = 10 ** (scale - (expression.type.scale or 0))
    return expression.text if factor == 1 else f"({expression} * {factor})"


def _rescale_magnitude(static_type: StaticType, scale: int) -> int:
    # The minimum of 1 ensures that the scale factor itself fits.
    return int(max(static_type.max_magnitude, 1) * 10 ** (scale - (static_type.scale or 0)))


def _return_argument(value: Value) -> Value:
    return value
