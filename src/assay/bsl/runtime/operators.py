"""Arithmetic and comparison for values of any type. Compiled code inlines the integer cases."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from typing import Final

from assay.bsl.runtime import messages
from assay.bsl.runtime.collation import get_collation_key
from assay.bsl.runtime.context import charge_steps, charge_string, get_context
from assay.bsl.runtime.conversion import to_number, to_string
from assay.bsl.runtime.numbers import EXACT, compute_quotient, compute_remainder, fit_integer, fit_number
from assay.bsl.runtime.values import EMPTY_DATE, BslObject, Number, Value, create_ordering_error

_NUMERIC: Final = frozenset({int, Decimal, bool})
_MICROSECOND: Final = timedelta(microseconds=1)
_MAX_SHIFT_SECONDS: Final = (datetime.max - EMPTY_DATE) // timedelta(seconds=1)
# Cached, because a loop over dates adds the same interval in every iteration.
_to_timedelta: Final = lru_cache(64)(partial(timedelta, 0))
# String comparison costs one step per this many characters.
_CHARACTERS_PER_STEP: Final = 64
# For a smaller dividend, no quotient is close enough to an integer to be rounded up to it.
_MAX_EXACT_DIVIDEND: Final = 10**24


def add(left: Value, right: Value) -> Value:
    """Return `left + right`. The type of `left` selects concatenation, a date shift or addition."""
    left_class = type(left)
    if left_class is str:
        return concatenate(left, right)
    if left_class is datetime:
        return shift_date(left, right if type(right) is int else to_number(right))
    left, right = to_number(left), to_number(right)
    if type(left) is type(right) is int:
        return fit_integer(left + right)
    return fit_number(EXACT.add(left, right))


def concatenate(left: str, right: Value) -> str:
    text = right if type(right) is str else to_string(right)
    charge_string(len(left) + len(text))
    return left + text


def subtract(left: Value, right: Value) -> Value:
    if type(left) is datetime:
        if type(right) is datetime:
            return compute_quotient((left - right) // _MICROSECOND, 1_000_000)
        return shift_date(left, negate(right))
    left, right = to_number(left), to_number(right)
    if type(left) is type(right) is int:
        return fit_integer(left - right)
    return fit_number(EXACT.subtract(left, right))


def multiply(left: Value, right: Value) -> Number:
    left, right = to_number(left), to_number(right)
    if type(left) is type(right) is int:
        return fit_integer(left * right)
    return fit_number(EXACT.multiply(left, right))


def divide(left: Value, right: Value) -> Number:
    divisor = _to_divisor(right)
    return compute_quotient(to_number(left), divisor)


def divide_and_truncate(left: Value, right: Value) -> int:
    """Return `Цел(left / right)`."""
    if type(left) is type(right) is int and 0 <= left < _MAX_EXACT_DIVIDEND and right > 0:
        return left // right
    return int(divide(left, right))


def modulo(left: Value, right: Value) -> Number:
    divisor = _to_divisor(right)
    return compute_remainder(to_number(left), divisor)


def _to_divisor(value: Value) -> Number:
    """Convert `value` to a non-zero number. The real engines check the divisor before the dividend."""
    if number := to_number(value):
        return number
    raise messages.DIVISION_BY_ZERO()


def negate(operand: Value) -> Number:
    number = to_number(operand)
    return -number if isinstance(number, int) else fit_number(number.copy_negate())


def shift_date(date: datetime, seconds: Number) -> datetime:
    try:
        if type(seconds) is int:
            return date + _to_timedelta(seconds)
        if not get_context().dialect.fractional_dates:
            return date + _to_timedelta(int(seconds))
        return date + int(EXACT.scaleb(seconds, 6)) * _MICROSECOND
    except OverflowError:
        # 1C clamps an underflow to the empty date.
        if seconds < 0 and not get_context().dialect.fractional_dates:
            return EMPTY_DATE
        if not -_MAX_SHIFT_SECONDS <= seconds <= _MAX_SHIFT_SECONDS:
            raise messages.DATE_OVERFLOW("Value to add was out of range.") from None
        reason = "The added or subtracted value results in an un-representable DateTime."
        raise messages.DATE_OVERFLOW(reason) from None


def compare(left: Value, right: Value) -> int:
    """Return -1, 0 or 1. If the types cannot be ordered, raise the same error as `<`."""
    left_class, right_class = type(left), type(right)
    if left_class is right_class is str:
        charge_steps((len(left) + len(right)) // _CHARACTERS_PER_STEP)
        left, right = get_collation_key(left), get_collation_key(right)
    elif not ((left_class in _NUMERIC and right_class in _NUMERIC) or left_class is right_class is datetime):
        if isinstance(left, BslObject):
            return left.compare_to(right)
        raise create_ordering_error(left, right)
    return -1 if left < right else 1 if left > right else 0


class CollatedString:
    """Wraps the left operand of a Python comparison, so that strings are ordered by BSL collation."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __lt__(self, other: Value) -> bool:
        return compare(self._text, other) < 0

    def __le__(self, other: Value) -> bool:
        return compare(self._text, other) <= 0

    def __gt__(self, other: Value) -> bool:
        return compare(self._text, other) > 0

    def __ge__(self, other: Value) -> bool:
        return compare(self._text, other) >= 0
