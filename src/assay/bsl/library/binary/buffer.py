"""`БуферДвоичныхДанных`."""

import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Final, Literal

from assay.bsl.declare import constructor, getter, global_function, global_type, method, setter
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec, to_integer_argument
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, charge_steps, charge_string
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

BYTE_ORDER: Final = Enumeration(
    "ПорядокБайтов", "ByteOrder", "BigEndian BigEndian Big-endian", "LittleEndian LittleEndian Little-endian"
)
BSL_GLOBALS: Final = (BYTE_ORDER,)
_LITTLE_ENDIAN: Final = BYTE_ORDER.get_value("LittleEndian")
_READ_ONLY_TEXT: Final = 'Буфер находится в режиме "Только чтение"'
_READ_ONLY: Final = Message(ErrorKind.READ_ONLY, _READ_ONLY_TEXT, _READ_ONLY_TEXT)


@global_type("БуферДвоичныхДанных", "BinaryDataBuffer", title="Буфер двоичных данных")
class Buffer(BslObject):
    """`content` is a `memoryview`, because a slice shares its bytes with the original buffer."""

    __slots__ = ("_read_only", "content", "order")

    def __init__(self, content: bytes | memoryview, order: EnumValue = _LITTLE_ENDIAN) -> None:
        charge_string(len(content))
        self.content = memoryview(bytearray(content))
        self.order = order
        self._read_only = False

    @staticmethod
    @constructor()
    def create_instance(size: Value, order: Value = None) -> Buffer:
        length = size if is_onec() else to_integer_argument(size)
        if type(length) is not int or not 0 <= length < 2**31:
            raise messages.ARGUMENT_VALUE(1)
        charge_string(length)
        return Buffer(bytes(length), BYTE_ORDER.check_argument(order, 2, _LITTLE_ENDIAN))

    def __iter__(self) -> Iterator[Value]:
        return iter(self.content)

    def __getitem__(self, index: Value) -> Value:
        return self.get(to_integer(index))

    def __setitem__(self, index: Value, value: Value) -> None:
        self.set(to_integer(index), value if is_onec() else to_integer(value))

    def is_filled(self) -> bool:
        return bool(self.content)

    def get_view(self, position: Value, count: int, *, writing: bool = False) -> memoryview:
        if writing and self._read_only:
            raise _READ_ONLY()
        start = to_integer_argument(position)
        if start < 0 or count < 0 or start + count > len(self.content):
            raise errors.ARRAY_BOUNDS()
        charge_steps(count)
        return self.content[start : start + count]

    def _resolve_byte_order(self, order: Value, position: int) -> Literal["little", "big"]:
        return "little" if BYTE_ORDER.check_argument(order, position, self.order) is _LITTLE_ENDIAN else "big"

    def _read_number(self, position: Value, size: int, order: Value) -> int:
        return int.from_bytes(self.get_view(position, size), self._resolve_byte_order(order, 2))

    def _write_number(self, position: Value, size: int, number: Value, order: Value) -> None:
        if type(number) not in (int, Decimal):
            raise messages.ARGUMENT_TYPE(2)
        if number != int(number) or not 0 <= number < 256**size:
            raise messages.ARGUMENT_VALUE(2)
        self.get_view(position, size, writing=True)[:] = int(number).to_bytes(
            size, self._resolve_byte_order(order, 3)
        )

    def _apply_bytewise(
        self, position: Value, other: Buffer, count: int | None, operation: Callable[[int, int], int]
    ) -> None:
        source = other.get_view(0, count or len(other.content))
        target = self.get_view(position, len(source), writing=True)
        target[:] = bytes(map(operation, target, source, strict=False))

    @getter("Размер", "Size")
    def get_size(self) -> int:
        return len(self.content)

    @getter("ТолькоЧтение", "ReadOnly")
    def is_read_only(self) -> bool:
        return self._read_only

    @getter("ПорядокБайтов", "ByteOrder")
    def get_order(self) -> Value:
        return self.order

    @setter("ПорядокБайтов", "ByteOrder")
    def set_order(self, order: Value) -> None:
        self.order = BYTE_ORDER.check_argument(order, 1)

    @method("УстановитьТолькоЧтение", "SetReadOnly")
    def set_read_only(self) -> None:
        self._read_only = True

    @method("Получить", "Get")
    def get(self, position: Value) -> int:
        return self.get_view(position, 1)[0]

    @method("Установить", "Set")
    def set(self, position: Value, value: Value) -> None:
        self._write_number(position, 1, value, None)

    @method("ПрочитатьЦелое16", "ReadInt16")
    def read_int16(self, position: Value, order: Value = None) -> int:
        number = self._read_number(position, 2, order)
        # OneScript reads 16-bit integers as signed, and the other sizes as unsigned.
        return number - 2**16 if number >= 2**15 and not is_onec() else number

    @method("ПрочитатьЦелое32", "ReadInt32")
    def read_int32(self, position: Value, order: Value = None) -> int:
        return self._read_number(position, 4, order)

    @method("ПрочитатьЦелое64", "ReadInt64")
    def read_int64(self, position: Value, order: Value = None) -> int:
        return self._read_number(position, 8, order)

    @method("ЗаписатьЦелое16", "WriteInt16")
    def write_int16(self, position: Value, number: Value, order: Value = None) -> None:
        self._write_number(position, 2, number, order)

    @method("ЗаписатьЦелое32", "WriteInt32")
    def write_int32(self, position: Value, number: Value, order: Value = None) -> None:
        self._write_number(position, 4, number, order)

    @method("ЗаписатьЦелое64", "WriteInt64")
    def write_int64(self, position: Value, number: Value, order: Value = None) -> None:
        self._write_number(position, 8, number, order)

    @method("Прочитать", "Read")
    def read(self, position: Value, count: Value) -> Buffer:
        return Buffer(self.get_view(position, to_integer_argument(count)), self.order)

    @method("ПолучитьСрез", "GetSlice", only=ONEC)
    def get_slice(self, position: int, count: int | None = None) -> Buffer:
        part = Buffer(b"", self.order)
        part.content = self.get_view(position, len(self.content) - position if count is None else count)
        part._read_only = self._read_only
        return part

    @method("Записать", "Write")
    def write(self, position: Value, other: Buffer, count: int | None = 0) -> None:
        self._apply_bytewise(position, other, count, lambda _, new: new)

    @method("ЗаписатьПобитовоеИ", "WriteBitwiseAnd")
    def write_and(self, position: Value, other: Buffer, count: int | None = 0) -> None:
        self._apply_bytewise(position, other, count, operator.and_)

    @method("ЗаписатьПобитовоеИли", "WriteBitwiseOr")
    def write_or(self, position: Value, other: Buffer, count: int | None = 0) -> None:
        self._apply_bytewise(position, other, count, operator.or_)

    @method("ЗаписатьПобитовоеИсключительноеИли", "WriteBitwiseXor")
    def write_xor(self, position: Value, other: Buffer, count: int | None = 0) -> None:
        self._apply_bytewise(position, other, count, operator.xor)

    @method("ЗаписатьПобитовоеИНе", "WriteBitwiseAndNot")
    def write_and_not(self, position: Value, other: Buffer, count: int | None = 0) -> None:
        self._apply_bytewise(position, other, count, lambda old, new: old & ~new)

    @method("Инвертировать", "Invert", only=ONEC)
    def invert_bits(self, position: int = 0, count: int | None = None) -> None:
        target = self.get_view(position, count or max(len(self.content) - position, 1), writing=True)
        target[:] = bytes(255 - byte for byte in target)

    @method("Перевернуть", "Reverse")
    def reverse_bytes(self) -> Buffer:
        return Buffer(self.content[::-1], self.order)

    @method("Скопировать", "Copy")
    def copy(self) -> Buffer:
        return Buffer(self.content, self.order)

    @method("Соединить", "Concat")
    def concatenate(self, other: Buffer) -> Buffer:
        return Buffer(b"".join((self.content, other.content)), self.order)

    @method("Разделить", "Split")
    def split(self, separators: Buffer | Array) -> Array:
        delimiters = _get_contents(separators.items if isinstance(separators, Array) else [separators])
        if not delimiters or not all(delimiters):
            raise messages.ARGUMENT_VALUE(1)
        charge_steps(len(self.content) * len(delimiters))
        pattern = b"|".join(map(re.escape, sorted(delimiters, key=len, reverse=True)))
        if not is_onec():
            # OneScript does not match at the last position where the shortest separator fits.
            pattern = b"(?=(?s:.){%d})(?:%b)" % (min(map(len, delimiters)) + 1, pattern)
        parts = re.split(pattern, self.content.tobytes())
        charge_elements(len(parts), len(parts))
        return Array([Buffer(part, self.order) for part in parts])


def _get_contents(buffers: list[Value]) -> list[bytes]:
    if not all(isinstance(buffer, Buffer) for buffer in buffers):
        raise messages.ARGUMENT_TYPE(1)
    charge_string(sum(len(buffer.content) + 1 for buffer in buffers))
    return [buffer.content.tobytes() for buffer in buffers]


@global_function("СоединитьБуферыДвоичныхДанных", "ConcatBinaryDataBuffers", only=ONEC)
def concatenate_buffers(parts: Array, separator: Buffer | None = None, order: Value = None) -> Buffer:
    delimiter = b"" if separator is None else separator.content.tobytes()
    charge_string(len(delimiter) * len(parts.items))
    return Buffer(
        delimiter.join(_get_contents(parts.items)), BYTE_ORDER.check_argument(order, 3, _LITTLE_ENDIAN)
    )
