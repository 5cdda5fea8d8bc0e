"""Bitwise operations on unsigned 32-bit integers, and parsing of hexadecimal and binary numbers."""

import re
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_number
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.numbers import fit_integer
from assay.bsl.runtime.values import Value

_UINT32_MASK: Final = 2**32 - 1
_INVALID_SHIFT: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Invalid value for argument {0}",
    "Недопустимое значение параметра (параметр номер '2')",
)


def to_uint32(value: Value, position: int) -> int:
    """Convert the argument at `position` to an unsigned 32-bit integer.

    OneScript truncates a fraction and converts `Неопределено` to 0. 1C rejects both.
    """
    if type(value) is not int:
        onec = is_onec()
        number = to_number(0 if value is None and not onec else value)
        value = int(number)
        if onec and value != number:
            raise messages.ARGUMENT_VALUE(position)
    if not 0 <= value <= _UINT32_MASK:
        raise messages.ARGUMENT_VALUE(position)
    return value  # type: ignore[no-any-return]


def _check_shift(count: int | None) -> int:
    if count and not 0 <= count < 32:
        raise _INVALID_SHIFT(count)
    return count or 0


def _make_bit_mask(bit_index: int | None) -> int:
    return 1 << (_check_shift(bit_index) if is_onec() else (bit_index or 0) % 32)


@global_function("ПобитовоеИ", "BitwiseAnd")
def bitwise_and(first: Value, second: Value) -> int:
    return to_uint32(first, 1) & to_uint32(second, 2)


@global_function("ПобитовоеИли", "BitwiseOr")
def bitwise_or(first: Value, second: Value) -> int:
    return to_uint32(first, 1) | to_uint32(second, 2)


@global_function("ПобитовоеИсключительноеИли", "BitwiseXor")
def bitwise_xor(first: Value, second: Value) -> int:
    return to_uint32(first, 1) ^ to_uint32(second, 2)


@global_function("ПобитовоеИНе", "BitwiseAndNot")
def bitwise_and_not(first: Value, second: Value) -> int:
    return to_uint32(first, 1) & ~to_uint32(second, 2)


@global_function("ПобитовоеНе", "BitwiseNot")
def bitwise_not(number: Value) -> int:
    return to_uint32(number, 1) ^ _UINT32_MASK


@global_function("ПобитовыйСдвигВлево", "BitwiseShiftLeft")
def shift_left(number: Value, count: int | None) -> int:
    return (to_uint32(number, 1) << _check_shift(count)) & _UINT32_MASK


@global_function("ПобитовыйСдвигВправо", "BitwiseShiftRight")
def shift_right(number: Value, count: int | None) -> int:
    return to_uint32(number, 1) >> _check_shift(count)


@global_function("ПроверитьБит", "CheckBit")
def check_bit(number: Value, bit: int | None) -> bool:
    return bool(to_uint32(number, 1) & _make_bit_mask(bit))


@global_function("УстановитьБит", "SetBit")
def set_bit(number: Value, bit: int | None, state: int | None) -> int:
    bits, mask = to_uint32(number, 1), _make_bit_mask(bit)
    return bits | mask if state else bits & ~mask


@global_function("ПроверитьПоБитовойМаске", "CheckByBitMask")
def check_mask(number: Value, mask: Value) -> bool:
    return not ~to_uint32(number, 1) & to_uint32(mask, 2)


def _parse_integer(text: str, pattern: str, base: int) -> int:
    charge_steps(len(text))
    if not re.fullmatch(pattern, text):
        raise messages.ARGUMENT_VALUE(1)
    return fit_integer(int(text, base))


@global_function("ЧислоИзШестнадцатеричнойСтроки", "NumberFromHexString")
def parse_hexadecimal(text: str) -> int:
    """Real OneScript lacks this function, but algorithmic tasks may use it."""
    return _parse_integer(text, "0[xX][0-9a-fA-F]+" if is_onec() else "(0[xX])?[0-9a-fA-F]+", 16)


@global_function("ЧислоИзДвоичнойСтроки", "NumberFromBinaryString", only=ONEC)
def parse_binary(text: str) -> int:
    return _parse_integer(text, "0[bB][01]+", 2)
