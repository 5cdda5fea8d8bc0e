"""`Поток`, the base type of OneScript's streams."""

from typing import Final

from assay.bsl.declare import global_type, method
from assay.bsl.dialect import ONESCRIPT
from assay.bsl.errors import ErrorKind
from assay.bsl.library.binary.buffer import Buffer
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime.context import charge_steps, charge_string, get_context
from assay.bsl.runtime.values import BslObject, Value

SEEK_ORIGIN: Final = Enumeration(
    "ПозицияВПотоке", "PositionInStream", "Начало Begin", "Текущая Current", "Конец End", only=ONESCRIPT
)
_BEGIN, _CURRENT, _END = SEEK_ORIGIN.values
BSL_GLOBALS: Final = (SEEK_ORIGIN,)
_CLOSED: Final = errors.define_dotnet_error(
    "ObjectDisposedException", "Cannot access a closed Stream.", ErrorKind.OTHER
)
_NOT_EXPANDABLE: Final = errors.define_dotnet_error(
    "NotSupportedException", "Memory stream is not expandable.", ErrorKind.OTHER
)
_READ_ONLY: Final = errors.define_dotnet_error(
    "NotSupportedException", "Stream does not support writing.", ErrorKind.OTHER
)
_NEGATIVE_POSITION: Final = errors.define_dotnet_error(
    "IO.IOException",
    "An attempt was made to move the position before the beginning of the stream.",
    ErrorKind.ARGUMENT_VALUE,
)


@global_type("Поток", "Stream", only=ONESCRIPT)
class Stream(BslObject):
    """A stream over `bytes` (read-only), a buffer's `memoryview` (fixed size) or a `bytearray` (growable)."""

    __slots__ = ("_content", "_position")

    def __init__(self, content: bytes | bytearray | memoryview) -> None:
        self._content: bytes | bytearray | memoryview | None = content
        self._position = 0

    @property
    def content(self) -> bytes | bytearray | memoryview:
        if self._content is None:
            raise _CLOSED()
        return self._content

    def read_bytes(self, count: int | None = None) -> bytes:
        data = bytes(self.content[self._position : None if count is None else self._position + count])
        charge_steps(len(data))
        self._position += len(data)
        return data

    def write_bytes(self, data: bytes | memoryview) -> None:
        content, end = self.content, self._position + len(data)
        if isinstance(content, bytes):
            raise _READ_ONLY()
        if end > len(content):
            if isinstance(content, memoryview):
                raise _NOT_EXPANDABLE()
            # If the new size exceeds the string length limit, charge the full size to raise the limit error.
            charge_string(end if end > get_context().limits.string_length else end - len(content))
            content.extend(bytes(end - len(content)))
        charge_steps(len(data))
        content[self._position : end] = data
        self._position = end

    @method("Записать", "Write")
    def write(self, buffer: Buffer, start: int, count: int) -> None:
        self.write_bytes(buffer.get_view(start, count))

    @method("Прочитать", "Read")
    def read(self, buffer: Buffer, start: int, count: int) -> int:
        view = buffer.get_view(start, count)
        data = self.read_bytes(count)
        view[: len(data)] = data
        return len(data)

    @method("Перейти", "Seek")
    def seek(self, offset: int, origin: Value = None) -> int:
        bases = {_BEGIN: 0, _CURRENT: self._position, _END: self.get_size()}
        base = bases[SEEK_ORIGIN.check_argument(origin, 2)]
        if base + offset < 0:
            raise _NEGATIVE_POSITION()
        self._position = base + offset
        return self._position

    @method("ТекущаяПозиция", "CurrentPosition")
    def get_position(self) -> int:
        return self.seek(0, _CURRENT)

    @method("Размер", "Size")
    def get_size(self) -> int:
        return len(self.content)

    @method("СброситьБуферы", "Flush")
    def flush(self) -> None:
        """Do nothing: writes are unbuffered."""

    @method("Закрыть", "Close")
    def close(self) -> None:
        self._content = None
