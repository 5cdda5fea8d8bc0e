"""Lowers calls of scalar functions."""

from collections.abc import Sequence
from datetime import datetime

from assay.bsl.errors import Unsupported
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime.values import DATE_TYPE, NUMBER_TYPE, BslType, Value, get_bsl_type
from assay.infobase.query.binding.metadata import (
    get_referenced_tables,
    resolve_predefined_value,
    resolve_type,
)
from assay.infobase.query.binding.protocol import OperandBinder
from assay.infobase.query.binding.resolution import format_presentation, lower_presentation
from assay.infobase.query.errors import InvalidParametersError, QueryError, make_execution_error
from assay.infobase.query.sql.arithmetic import unify_types
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.functions import SCALAR_FUNCTIONS
from assay.infobase.query.sql.periods import add_periods, count_periods, get_period_end, get_period_start
from assay.infobase.query.sql.types import BOOLEAN, DATE, INTEGER, STRING, TYPE, make_static_type
from assay.infobase.query.syntax.keywords import PERIOD_UNITS, UNSUPPORTED_FUNCTIONS
from assay.infobase.query.syntax.nodes import Call, Literal, Node, Path, match_keyword
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference


def lower_call(binder: OperandBinder, call: Call) -> SqlExpr:
    context, bind_expression = binder.context, binder.bind_expression
    if not call.function:
        raise QueryError(call.offset, "Синтаксическая ошибка")
    if call.function in UNSUPPORTED_FUNCTIONS:
        raise Unsupported(f"{call.spelling} in a query")
    if function := SCALAR_FUNCTIONS.get(call.function):
        argument_count, parameter_count = len(call.arguments), len(function.parameter_types)
        if parameter_count - function.optional_count <= argument_count <= parameter_count:
            operands = _bind_arguments(
                binder, call, call.arguments, function.parameter_types[:argument_count]
            )
            return context.lower_python_call(function.implementation, operands, function.result_type)
    match call.function, call.arguments:
        case "ISNULL", (first, second):
            operand, fallback = unify_types(context, [bind_expression(first), bind_expression(second)])
            return SqlExpr(f"coalesce({operand}, {fallback})", operand.type)
        case "VALUE", (Path() as path,):
            return context.lower_constant(resolve_predefined_value(context, path))
        case "TYPE", (Path() as path,):
            return context.lower_constant(resolve_type(context, path))
        case "VALUETYPE", (argument,):
            return context.lower_python_call(
                get_bsl_type, [bind_expression(argument)], TYPE, accepts_null=True
            )
        case "DATETIME", arguments if 3 <= len(arguments) <= 6:
            return context.lower_constant(_evaluate_date_literal(call))
        case "STRING", (argument,):
            return context.lower_python_call(format_presentation, [bind_expression(argument)], STRING)
        case "PRESENTATION", (argument,):
            return lower_presentation(context, bind_expression(argument))
        case "REFPRESENTATION", (argument,):
            operand = bind_expression(argument)
            return (
                lower_presentation(context, operand) if get_referenced_tables(context, operand) else operand
            )
        case "BEGINOFPERIOD" | "ENDOFPERIOD", (date, unit_node):
            operands = _bind_arguments(binder, call, [date], [DATE_TYPE])
            unit = _resolve_unit(call, unit_node, invalid_units=("SECOND",))
            get_boundary = get_period_start if call.function == "BEGINOFPERIOD" else get_period_end
            return context.lower_python_call(get_boundary, operands, DATE, unit)
        case "DATEADD", (date, unit_node, amount):
            operands = _bind_arguments(binder, call, [date, amount], [DATE_TYPE, NUMBER_TYPE])
            return context.lower_python_call(add_periods, operands, DATE, _resolve_unit(call, unit_node))
        case "DATEDIFF", (start, end, unit_node):
            operands = _bind_arguments(binder, call, [start, end], [DATE_TYPE, DATE_TYPE])
            unit = _resolve_unit(call, unit_node, invalid_units=("WEEK", "TENDAYS", "HALFYEAR"))
            return context.lower_python_call(count_periods, operands, INTEGER, unit)
        case "UUID", (argument,):
            operand = bind_expression(argument)
            if get_referenced_tables(context, operand) or not operand.type.types or operand.type.is_unknown:
                return context.lower_python_call(
                    _get_uuid, [operand], make_static_type(get_bsl_type(Uuid(0)))
                )
        case "GROUPEDBY", (argument,) if argument in binder.group_by.key_nodes:
            key_index = binder.group_by.key_nodes.index(argument)
            return SqlExpr(binder.group_by.build_set_condition(key_index), BOOLEAN)
        case "RECORDAUTONUMBER", () if context.fills_temporary_table and binder.clause is None:
            return SqlExpr("(row_number() OVER ())", INTEGER)
    raise InvalidParametersError(call.offset, call.spelling)


def _get_uuid(value: Value) -> Value:
    if not isinstance(value, Reference):
        raise make_execution_error("Недопустимое значение аргумента функции")
    return Uuid(get_infobase().get_uuid(value))


def _bind_arguments(
    binder: OperandBinder, call: Call, arguments: Sequence[Node], expected_types: Sequence[BslType]
) -> list[SqlExpr]:
    operands = [binder.bind_expression(argument) for argument in arguments]
    if not all(
        operand.type.is_only(expected) and not operand.type.is_presentation
        for operand, expected in zip(operands, expected_types, strict=True)
    ):
        raise InvalidParametersError(call.offset, call.spelling)
    return operands


def _resolve_unit(call: Call, node: Node, invalid_units: Sequence[str] = ()) -> str:
    unit = match_keyword(node, PERIOD_UNITS)
    if unit is None or unit in invalid_units:
        raise InvalidParametersError(node.offset, call.spelling)
    return unit


def _evaluate_date_literal(call: Call) -> datetime:
    """Evaluate `ДАТАВРЕМЯ`, whose arguments must be literals."""
    parts = [argument.value if isinstance(argument, Literal) else None for argument in call.arguments]
    try:
        return datetime(*parts)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        raise InvalidParametersError(call.offset, call.spelling) from None
