"""Run-time errors shared by several library types, with each dialect's message text."""

from typing import Final

from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.runtime.messages import Message

_ONEC_INVALID_TYPE: Final = "Несоответствие типов (параметр номер '{0}')"
_ONEC_INVALID_VALUE: Final = "Недопустимое значение параметра (параметр номер '{0}')"
_ONEC_OUT_OF_RANGE: Final = "Значение индекса выходит за границы диапазона"
_READ_ONLY_TEXT: Final = "Индексированное значение доступно только для чтения"


def define_dotnet_error(
    exception: str, text: str, kind: ErrorKind, onec_text: str = _ONEC_INVALID_VALUE
) -> Message:
    """Define the error for a .NET `exception` that OneScript propagates; `onec_text` is its text in 1C."""
    return Message(kind, f"Внешнее исключение (System.{exception}): {text}", onec_text)


NTH_ARGUMENT_TYPE: Final = Message(
    ErrorKind.ARGUMENT_TYPE, "Invalid type of argument number {0}", _ONEC_INVALID_TYPE
)
NTH_ARGUMENT_VALUE: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "Invalid value for argument number {0}", _ONEC_INVALID_VALUE
)
NAMED_ARGUMENT_TYPE: Final = Message(
    ErrorKind.ARGUMENT_TYPE, "Invalid type of argument '{1}'", _ONEC_INVALID_TYPE
)
INDEX_TYPE: Final = Message(
    ErrorKind.ARGUMENT_TYPE,
    "Invalid type of argument",
    "Получение элемента по индексу для значения не определено",
)
INDEX_VALUE: Final = Message(ErrorKind.INDEX_OUT_OF_RANGE, "Invalid argument value", _ONEC_OUT_OF_RANGE)
OUT_OF_RANGE: Final = Message(ErrorKind.INDEX_OUT_OF_RANGE, "Index is out of range", _ONEC_OUT_OF_RANGE)
LIST_INDEX: Final = define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Index was out of range. Must be non-negative and less than the size of the collection. "
    "(Parameter 'index')",
    ErrorKind.INDEX_OUT_OF_RANGE,
    _ONEC_OUT_OF_RANGE,
)
LIST_INSERTION: Final = define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Index must be within the bounds of the List. (Parameter 'index')",
    ErrorKind.INDEX_OUT_OF_RANGE,
    _ONEC_OUT_OF_RANGE,
)
INVALID_OFFSET: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "Incorrect offset within collection", "Неправильное смещение внутри коллекции"
)
READ_ONLY_ELEMENT: Final = Message(ErrorKind.READ_ONLY, _READ_ONLY_TEXT, _READ_ONLY_TEXT)
COLLECTION_MODIFIED: Final = define_dotnet_error(
    "InvalidOperationException",
    "Collection was modified; enumeration operation may not execute.",
    ErrorKind.OTHER,
)
UNREGISTERED_TYPE: Final = Message(
    ErrorKind.UNKNOWN_TYPE, "Type is not registered ({0})", "Тип не определен ({0})"
)
_NULL_REFERENCE: Final = define_dotnet_error(
    "NullReferenceException",
    "Object reference not set to an instance of an object.",
    ErrorKind.ARGUMENT_TYPE,
    _ONEC_INVALID_TYPE,
)
ARRAY_BOUNDS: Final = define_dotnet_error(
    "IndexOutOfRangeException",
    "Index was outside the bounds of the array.",
    ErrorKind.INDEX_OUT_OF_RANGE,
    _ONEC_OUT_OF_RANGE,
)


def make_null_reference_error(position: int) -> BslError:
    """Return the error that OneScript raises when `Неопределено` is used as a string or an object."""
    return _NULL_REFERENCE(position)
