"""Lowers `ВЫРАЗИТЬ`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.numbers import fit_number, round_to_scale
from assay.bsl.runtime.values import NULL, NUMBER_TYPE, STRING_TYPE, BslType, Number, Value, get_bsl_type
from assay.infobase.metadata.model import FieldType
from assay.infobase.query.binding.metadata import resolve_type
from assay.infobase.query.binding.resolution import SectionPath, UnresolvedNameError, resolve_attributes
from assay.infobase.query.errors import IncompatibleTypesError, InvalidParametersError, make_execution_error
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.functions import MAX_PRECISION
from assay.infobase.query.sql.types import convert_field_type, make_number_type, make_static_type
from assay.infobase.query.syntax.nodes import Cast, Name, Parameter

_MAX_STRING_LENGTH: Final = 1024
_MAX_QUALIFIER_COUNTS: Final = frozendict({NUMBER_TYPE: 2, STRING_TYPE: 1})


def lower_cast(context: LoweringContext, node: Cast, operand: SqlExpr) -> SqlExpr:
    """Narrow `operand` to one of its types and apply the qualifiers. A value of another type becomes NULL."""
    target = resolve_type(context, node.target)
    if not operand.type.can_be(target) and not isinstance(node.operand, Parameter):
        raise IncompatibleTypesError(node.offset, "ВЫРАЗИТЬ")
    if operand.type.is_presentation:
        raise InvalidParametersError(node.offset, "ВЫРАЗИТЬ")
    if len(node.qualifiers) > _MAX_QUALIFIER_COUNTS.get(target, 0):
        raise InvalidParametersError(node.offset, "ВЫРАЗИТЬ")
    if operand.type.types != {target}:
        operand = context.lower_python_call(_narrow_value, [operand], make_static_type(target), target)
    if node.qualifiers:
        operand = _apply_qualifiers(context, node, operand)
    result = lower_dereference(context, operand, node.attributes)
    return replace(result, origin=()) if node.qualifiers else result


def lower_dereference(context: LoweringContext, operand: SqlExpr, attributes: Sequence[Name]) -> SqlExpr:
    """Lower the `attributes` that follow a closing parenthesis."""
    try:
        result = resolve_attributes(context, operand, attributes)
    except UnresolvedNameError as error:
        raise error.to_query_error(".".join(name.text for name in attributes)) from None
    if isinstance(result, SectionPath):
        raise Unsupported("a tabular section after a parenthesis in a query")
    return result


def _apply_qualifiers(context: LoweringContext, node: Cast, operand: SqlExpr) -> SqlExpr:
    length, scale = (*node.qualifiers, 0)[:2]
    if STRING_TYPE in operand.type.types:
        if length > _MAX_STRING_LENGTH:
            raise InvalidParametersError(node.offset, "ВЫРАЗИТЬ")
        text = f"substr({operand}, 1, {length})" if length else operand.text
        return SqlExpr(text, convert_field_type(FieldType((STRING_TYPE,), string_length=length)))
    if not scale <= length <= MAX_PRECISION:
        raise InvalidParametersError(node.offset, "ВЫРАЗИТЬ")
    precision = length or MAX_PRECISION
    result_type = make_number_type(scale, 10**precision, FieldType((NUMBER_TYPE,), precision, scale))
    return context.lower_python_call(_cast_number, [operand], result_type, precision, scale)


def _narrow_value(target: BslType, value: Value) -> Value:
    return value if get_bsl_type(value) == target else NULL


def _cast_number(precision: int, scale: int, number: Number) -> Number:
    rounded = round_to_scale(number, scale)
    if rounded.copy_abs() >= 10 ** (precision - scale):
        raise make_execution_error("Переполнение поля")
    return fit_number(rounded)
