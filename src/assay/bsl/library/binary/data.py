"""`ДвоичныеДанные`, and bytes as Base64 and hexadecimal text."""

import binascii
import re
from typing import Final

from assay.bsl.declare import constructor, global_function, global_type, method
from assay.bsl.dialect import ONESCRIPT
from assay.bsl.errors import ErrorKind
from assay.bsl.library.binary.base_stream import Stream
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec, to_integer_argument
from assay.bsl.library.collections.array import Array
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, charge_steps, charge_string
from assay.bsl.runtime.values import BslObject, Value

# The engine has no file system, so no file exists.
FILE_NOT_FOUND: Final = errors.define_dotnet_error(
    "IO.FileNotFoundException",
    "Could not find file '{0}'.",
    ErrorKind.ARGUMENT_VALUE,
    "Файл не обнаружен '{0}'",
)
_INVALID_BASE64: Final = errors.define_dotnet_error(
    "FormatException", "The input is not a valid Base-64 string.", ErrorKind.ARGUMENT_VALUE
)
_INVALID_HEX: Final = errors.define_dotnet_error(
    "FormatException", "Неверный формат шестнадцатеричной строки", ErrorKind.ARGUMENT_VALUE
)


@global_type("ДвоичныеДанные", "BinaryData", title="Двоичные данные")
class BinaryData(BslObject):
    __slots__ = ("content",)

    def __init__(self, content: bytes) -> None:
        charge_string(len(content))
        self.content = content

    @staticmethod
    @constructor()
    def create_instance(path: str) -> BinaryData:
        raise FILE_NOT_FOUND(path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BinaryData) and self.content == other.content

    def __hash__(self) -> int:
        return hash(self.content)

    def get_presentation(self) -> str:
        max_bytes, ellipsis = (256, "...") if is_onec() else (64, "…")
        return self.content[:max_bytes].hex(" ").upper() + ellipsis * (len(self.content) > max_bytes)

    def to_xml_text(self) -> str:
        return encode_base64(self.content)

    def is_filled(self) -> bool:
        return bool(self.content) or not is_onec()

    @method("Размер", "Size")
    def get_size(self) -> int:
        return len(self.content)

    @method("ОткрытьПотокДляЧтения", "OpenStreamForRead", only=ONESCRIPT)
    def open_stream(self) -> Value:
        return Stream(self.content)


def encode_base64(content: bytes, *, wrapped: bool = True) -> str:
    text = binascii.b2a_base64(content, newline=False).decode()
    if wrapped:
        width = 64 if is_onec() else 76
        text = "\r\n".join(text[start : start + width] for start in range(0, len(text), width))
    charge_string(len(text))
    return text


def decode_base64(text: str, *, lenient: bool = False) -> bytes:
    """Decode Base64 `text`. Invalid text is an error, except in 1C or if `lenient`, where it gives `b""`."""
    charge_steps(len(text))
    text = re.sub(r"[ \t\r\n]+", "", text)
    if not len(text) % 4 and re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", text):
        return binascii.a2b_base64(text)
    if lenient or is_onec():
        return b""
    raise _INVALID_BASE64(1)


def encode_hex(content: bytes) -> str:
    charge_string(2 * len(content))
    return content.hex().upper()


def decode_hex(text: str, *, lenient: bool = False) -> bytes:
    """Decode the hexadecimal digits in `text`. An unpaired last digit is an error unless `lenient`."""
    charge_steps(len(text))
    digits = re.sub("[^0-9A-Fa-f]+", "", text)
    if len(digits) % 2 and not lenient:
        raise _INVALID_HEX(1)
    return bytes.fromhex(digits[: len(digits) // 2 * 2])


@global_function("Base64Строка", "Base64String")
def convert_to_base64(data: BinaryData) -> str:
    return encode_base64(data.content, wrapped=is_onec())


@global_function("Base64Значение", "Base64Value")
def convert_from_base64(text: str) -> BinaryData:
    return BinaryData(decode_base64(text))


@global_function("СоединитьДвоичныеДанные", "ConcatBinaryData")
def concatenate_data(parts: Array) -> BinaryData:
    if not all(isinstance(part, BinaryData) for part in parts.items):
        raise messages.ARGUMENT_TYPE(1)
    charge_string(sum(len(part.content) + 1 for part in parts.items))
    return BinaryData(b"".join(part.content for part in parts.items))


@global_function("РазделитьДвоичныеДанные", "SplitBinaryData")
def split_data(data: BinaryData, size: Value) -> Array:
    onec = is_onec()
    length = size if onec else to_integer_argument(size)
    if type(length) is not int or not 0 < length < 2 ** (64 if onec else 31):
        raise errors.NTH_ARGUMENT_VALUE(2)
    starts = range(0, len(data.content) or 1, length)
    charge_elements(len(starts), len(starts))
    return Array([BinaryData(data.content[start : start + length]) for start in starts])
