"""Rounding, powers and the other mathematical functions.

Both real engines compute roots, logarithms and trigonometry in binary floating point and keep 15 significant
digits. All other functions use decimal arithmetic.
"""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_int32, to_integer, to_number
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.numbers import (
    EXACT,
    MAX_DIGITS,
    compute_quotient,
    fit_number,
    get_scale,
    round_to_scale,
)
from assay.bsl.runtime.operators import compare, multiply
from assay.bsl.runtime.values import Number, Value

ROUND_MODE: Final = Enumeration(
    "РежимОкругления", "RoundMode", "Окр15как10 Round15as10", "Окр15как20 Round15as20", only=ONEC
)
_HALF_UP: Final = ROUND_MODE.get_value("Round15as20")

_DOTNET_MAX_SCALE: Final = 28
_SCALE_OUT_OF_RANGE: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Decimal can only round to between 0 and 28 digits of precision. (Parameter 'decimals')",
    ErrorKind.ARGUMENT_VALUE,
)
_INVALID_ARGUMENT: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "", "Неправильное значение аргумента встроенной функции ({0})"
)


@global_function("Цел", "Int", intrinsic=True)
def truncate_number(number: Value) -> int:
    return number if type(number) is int else int(number if type(number) is Decimal else to_number(number))


@global_function("Окр", "Round", intrinsic=True)
def round_number(number: Number, scale: Value = 0, mode: Value = 1) -> Value:
    onec = is_onec()
    scale = 0 if scale is None and onec else to_int32(scale)
    if onec and (mode is None or isinstance(mode, EnumValue)):
        half_up = ROUND_MODE.check_argument(mode, 3, _HALF_UP) is _HALF_UP
    else:
        half_up = to_integer(mode) != 0
    if scale > _DOTNET_MAX_SCALE and not onec:
        raise _SCALE_OUT_OF_RANGE()
    if get_scale(number) <= scale:
        return fit_number(number)
    rounding = ROUND_HALF_UP if half_up else ROUND_HALF_DOWN
    return fit_number(round_to_scale(number, max(scale, -MAX_DIGITS - 1), rounding))


def _find_extremum(values: tuple[Value, ...], sign: int) -> Value:
    """Return the maximum if `sign` is 1, or the minimum if it is -1. Among equal values, return the last."""
    extremum = values[-1]
    for value in values[-2::-1]:
        order = value - extremum if type(value) is type(extremum) is int else compare(value, extremum)
        if order * sign > 0:
            extremum = value
    return extremum


@global_function("Макс", "Max", intrinsic=True)
def find_maximum(first: Value, *others: Value) -> Value:
    if len(others) == 1 and type(first) is type(others[0]) is int:
        return first if first > others[0] else others[0]
    return _find_extremum((first, *others), 1)


@global_function("Мин", "Min", intrinsic=True)
def find_minimum(first: Value, *others: Value) -> Value:
    if len(others) == 1 and type(first) is type(others[0]) is int:
        return first if first < others[0] else others[0]
    return _find_extremum((first, *others), -1)


@global_function("Pow", intrinsic=True)
def raise_to_power(base: Number, exponent: Number) -> Value:
    onec = is_onec()
    remaining = abs(int(exponent) if onec else to_int32(exponent))
    if remaining != (abs(exponent) if onec else exponent):
        return _compute_in_float("Pow", math.pow, base, exponent)
    result: Number = 1
    while remaining:
        if remaining & 1:
            result = multiply(result, base)
        remaining >>= 1
        if remaining:
            base = multiply(base, base)
    return result if exponent >= 0 else compute_quotient(1, result)


def convert_float(value: float) -> Number:
    """Convert `value` to a number with 15 significant digits.

    .NET scales the value in floating point first, which can change the last digit.
    """
    if not math.isfinite(value):
        raise OverflowError
    if is_onec():
        return fit_number(Decimal(f"{value:.15g}"))
    scale = min(14 - ((math.frexp(value)[1] * 19728) >> 16), _DOTNET_MAX_SCALE)
    if scale == -1 and abs(value) < 1e15:
        scale = 0
    scaled = value * float(10**scale) if scale >= 0 else value / float(10**-scale)
    if abs(scaled) < 1e14 and scale < _DOTNET_MAX_SCALE:
        scaled, scale = scaled * 10, scale + 1
    return fit_number(EXACT.normalize(EXACT.scaleb(round(scaled), -scale)))


def _to_float(number: Number) -> float:
    scale = get_scale(number)
    if not scale or is_onec():
        return float(number)
    return float(EXACT.scaleb(number, scale)) / float(10**scale)


def _compute_in_float(name: str, function: Callable[..., float], *arguments: Number) -> Number:
    try:
        return convert_float(function(*map(_to_float, arguments)))
    except ValueError, OverflowError:
        raise _INVALID_ARGUMENT(name) if is_onec() else messages.NUMBER_OVERFLOW() from None


def _define_float_function(name: str) -> Callable[[Number], Value]:
    function = getattr(math, name.lower())

    @global_function(name, intrinsic=True)
    def compute_value(number: Number) -> Value:
        return _compute_in_float(name, function, number)

    return compute_value


_FLOAT_FUNCTION_NAMES: Final = ("Sqrt", "Log", "Log10", "Exp", "Sin", "Cos", "Tan", "ASin", "ACos", "ATan")
BSL_GLOBALS: Final = (ROUND_MODE, *map(_define_float_function, _FLOAT_FUNCTION_NAMES))
