"""Decimal arithmetic by the rules of each dialect, without floating point."""

from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from typing import Final

from assay.bsl.errors import Limit, LimitExceeded
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.values import Number

# Numbers are unbounded in 1C. This limit stops repeated multiplication from exhausting memory.
MAX_DIGITS: Final = 4_000

# The precision is high enough that sums and products of numbers within `MAX_DIGITS` are exact.
EXACT: Final = Context(prec=4 * MAX_DIGITS + 10, rounding=ROUND_HALF_UP)

DOTNET_MAX: Final = 2**96 - 1
_DOTNET_SCALE: Final = 28
_ONEC_QUOTIENT_SCALE: Final = 27
_ONEC_MAX: Final = 10**MAX_DIGITS
# Truncating at a higher precision avoids double rounding in `fit_dotnet`.
_DOTNET_DIVISION: Final = Context(prec=64, rounding=ROUND_DOWN)


def fit_number(value: Number) -> Number:
    """Round and range-check an exact result by the rules of the running dialect."""
    if isinstance(value, int):
        return fit_integer(value)
    return fit_dotnet(value) if get_context().dialect.dotnet_numbers else fit_onec(value)


def fit_integer(value: int) -> int:
    if -DOTNET_MAX <= value <= DOTNET_MAX:
        return value
    if get_context().dialect.dotnet_numbers:
        raise messages.NUMBER_OVERFLOW()
    if not -_ONEC_MAX < value < _ONEC_MAX:
        raise _create_digit_limit_error()
    charge_steps(value.bit_length() // 32)
    return value


def fit_dotnet(value: Decimal) -> Number:
    """Round to 96 bits and 28 decimal places.

    Trailing zeros are kept, except for the integers 0 to 9, which OneScript interns.
    """
    scale = get_scale(value)
    magnitude = value.adjusted()
    if scale <= 0:
        return fit_integer(int(value))
    if scale > _DOTNET_SCALE or magnitude + scale >= _DOTNET_SCALE:
        scale = min(scale, _DOTNET_SCALE, _DOTNET_SCALE - magnitude)
        while True:
            digits = int(EXACT.scaleb(value, scale).to_integral_value(ROUND_HALF_EVEN))
            if scale <= 0:
                return fit_integer(digits * 10**-scale)
            if abs(digits) <= DOTNET_MAX:
                break
            scale -= 1
        value = EXACT.scaleb(digits, -scale)
    if 0 <= value <= 9 and value == (integer := int(value)):
        return integer
    return value


def fit_onec(value: Decimal) -> Number:
    """Remove trailing zeros, and enforce `MAX_DIGITS`."""
    if value.adjusted() >= MAX_DIGITS:
        raise _create_digit_limit_error()
    integer = int(value)
    if integer == value:
        return fit_integer(integer)
    value = EXACT.normalize(value)
    scale = get_scale(value)
    if scale > _ONEC_QUOTIENT_SCALE:
        if scale > MAX_DIGITS:
            raise _create_digit_limit_error()
        charge_steps(scale // 10)
    return value


def compute_quotient(dividend: Number, divisor: Number) -> Number:
    if not divisor:
        raise messages.DIVISION_BY_ZERO()
    if type(dividend) is int and type(divisor) is int and not dividend % divisor:
        return dividend // divisor
    if not get_context().dialect.dotnet_numbers:
        scale = max(_ONEC_QUOTIENT_SCALE, get_scale(dividend))
        truncated = EXACT.divide_int(EXACT.scaleb(dividend, scale + 1), divisor)
        return fit_onec(round_to_scale(EXACT.scaleb(truncated, -scale - 1), scale))
    unrounded = _DOTNET_DIVISION.divide(dividend, divisor)
    result = fit_dotnet(unrounded)
    if result == unrounded or isinstance(result, int):
        return result
    return fit_dotnet(EXACT.normalize(result))


def compute_remainder(dividend: Number, divisor: Number) -> Number:
    """Return the remainder, which has the sign of `dividend`."""
    if not divisor:
        raise messages.DIVISION_BY_ZERO()
    if type(dividend) is int and type(divisor) is int:
        return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))
    if Decimal(dividend).copy_abs() < Decimal(divisor).copy_abs():
        return fit_number(dividend)
    return fit_number(EXACT.remainder(dividend, divisor))


def round_to_scale(value: Number, scale: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Round to exactly `scale` decimal places. Apply `fit_number` before returning it to a program."""
    return Decimal(value).quantize(Decimal((0, (1,), -scale)), rounding, EXACT)


def get_scale(value: Number) -> int:
    """Return the number of digits after the decimal point."""
    return 0 if isinstance(value, int) else -int(value.as_tuple().exponent)


def _create_digit_limit_error() -> LimitExceeded:
    return LimitExceeded(Limit.NUMBER, f"a number grew past {MAX_DIGITS:,} digits")
