"""OneScript's in-memory streams, and their data and text readers and writers."""

from decimal import Decimal
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.dialect import ONESCRIPT
from assay.bsl.errors import BslError, ErrorKind, Unsupported
from assay.bsl.library.binary.base_stream import Stream
from assay.bsl.library.binary.buffer import Buffer
from assay.bsl.library.binary.data import FILE_NOT_FOUND, BinaryData
from assay.bsl.library.binary.encodings import decode_text, encode_text
from assay.bsl.library.collections import errors
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import BslObject, Value

_BYTE_OVERFLOW: Final = errors.define_dotnet_error(
    "OverflowException", "Value was either too large or too small for an unsigned byte.", ErrorKind.OVERFLOW
)


@global_type("ПотокВПамяти", "MemoryStream", only=ONESCRIPT)
class MemoryStream(Stream):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(buffer_or_capacity: Value = 0) -> MemoryStream:
        if isinstance(buffer_or_capacity, Buffer):
            return MemoryStream(buffer_or_capacity.content)
        if type(buffer_or_capacity) not in (int, Decimal):
            raise messages.ARGUMENT_TYPE(1)
        if not 0 <= int(buffer_or_capacity) < 2**31:
            raise messages.ARGUMENT_VALUE(1)
        return MemoryStream(bytearray())

    @method("ЗакрытьИПолучитьДвоичныеДанные", "CloseAndGetBinaryData")
    def close_and_get_data(self) -> BinaryData:
        data = BinaryData(bytes(self.content))
        self.close()
        return data


def _require_stream(argument: Value) -> Stream:
    if type(argument) is str:
        raise FILE_NOT_FOUND(argument)
    if not isinstance(argument, Stream):
        raise messages.ARGUMENT_TYPE(1)
    return argument


@global_type("ЗаписьДанных", "DataWriter", only=ONESCRIPT)
class DataWriter(BslObject):
    __slots__ = ("_encoding", "_stream")

    def __init__(self, stream: Stream, encoding: Value) -> None:
        self._stream, self._encoding = stream, encoding

    @staticmethod
    @constructor()
    def create_instance(target: Value, encoding: Value = None, *options: Value) -> DataWriter:
        if type(target) is str:
            raise Unsupported("ЗаписьДанных to a file")
        return DataWriter(_require_stream(target), encoding)

    @method("ЗаписатьБайт", "WriteByte")
    def write_byte(self, number: int) -> None:
        if not 0 <= number < 256:
            raise _BYTE_OVERFLOW()
        self._stream.write_bytes(bytes([number]))

    @method("Записать", "Write")
    def write(self, data: BinaryData) -> None:
        self._stream.write_bytes(data.content)

    @method("ЗаписатьБуферДвоичныхДанных", "WriteBinaryDataBuffer")
    def write_buffer(self, buffer: Buffer, start: int = 0, count: int = 0) -> None:
        self._stream.write_bytes(buffer.get_view(start, count) if start or count else buffer.content)

    @method("ЗаписатьСимволы", "WriteChars")
    def write_characters(self, text: str, encoding: Value = None) -> None:
        self._stream.write_bytes(encode_text(text, encoding or self._encoding))

    @method("Закрыть", "Close")
    @method("СброситьБуферы", "Flush")
    def close(self) -> None:
        """Do nothing: writes are unbuffered, and the underlying stream stays open."""


@global_type("ЧтениеДанных", "DataReader", only=ONESCRIPT)
class DataReader(BslObject):
    __slots__ = ("_encoding", "_stream")

    def __init__(self, stream: Stream, encoding: Value) -> None:
        self._stream, self._encoding = stream, encoding

    @staticmethod
    @constructor()
    def create_instance(source: Value, encoding: Value = None, *options: Value) -> DataReader:
        stream = Stream(source.content) if isinstance(source, BinaryData) else _require_stream(source)
        return DataReader(stream, encoding)

    @getter("ЧтениеЗавершено", "ReadCompleted")
    def is_completed(self) -> bool:
        return self._stream.get_position() >= self._stream.get_size()

    @method("ПрочитатьБайт", "ReadByte")
    def read_byte(self) -> Value:
        return next(iter(self._stream.read_bytes(1)), None)

    @method("ПрочитатьСимволы", "ReadChars")
    def read_characters(self, count: int = 0, encoding: Value = None) -> str:
        if count:
            raise Unsupported("ЧтениеДанных.ПрочитатьСимволы with a count")
        return decode_text(self._stream.read_bytes(), encoding or self._encoding)

    @method("Закрыть", "Close")
    def close(self) -> None:
        self._stream.close()


@global_type("ЧтениеТекста", "TextReader", only=ONESCRIPT)
class TextReader(BslObject):
    __slots__ = ("_position", "_stream", "_text")

    def __init__(self) -> None:
        self._stream: Stream | None = None
        self._text, self._position = "", 0

    @staticmethod
    @constructor()
    def create_instance(source: Value = None, encoding: Value = None, *options: Value) -> TextReader:
        reader = TextReader()
        if source is not None:
            reader.open(source, encoding, *options)
        return reader

    @method("Открыть", "Open")
    def open(self, source: Value, encoding: Value = None, *options: Value) -> None:
        stream = _require_stream(source)
        if any(separator is not None for separator in options[:2]):
            raise Unsupported("ЧтениеТекста with separators of lines")
        self.close()
        self._stream, self._position = stream, 0
        self._text = decode_text(stream.read_bytes(), encoding).replace("\r\n", "\n").replace("\r", "\n")

    @method("Прочитать", "Read")
    def read(self, count: int = 0) -> Value:
        return self._read_until(self._position + count if count > 0 else len(self._text)) or None

    @method("ПрочитатьСтроку", "ReadLine")
    def read_line(self, separator: str = "\n") -> Value:
        index = self._text.find(separator, self._position)
        line = self._read_until(len(self._text) if index < 0 else index + len(separator))
        return line.removesuffix(separator) if line else None

    def _read_until(self, end: int) -> str:
        if self._stream is None:
            raise BslError("Файл не открыт")
        text, self._position = self._text[self._position : end], end
        charge_steps(len(text))
        return text

    @method("Закрыть", "Close")
    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._stream = None
