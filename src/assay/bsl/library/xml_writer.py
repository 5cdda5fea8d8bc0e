"""`ЗаписьXML`, limited to concatenating raw text. The methods that write markup are not implemented."""

from typing import Final

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.text_builder import TextBuilder
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

_NOT_OPEN: Final = Message(ErrorKind.OTHER, "XML data target is not opened", "Приемник данных XML не открыт")


@global_type("ЗаписьXML", "XMLWriter", title="Запись XML")
class XmlWriter(BslObject):
    __slots__ = ("_output",)

    def __init__(self) -> None:
        self._output: TextBuilder | None = None

    @staticmethod
    @constructor()
    def create_instance() -> XmlWriter:
        return XmlWriter()

    @method("УстановитьСтроку", "SetString")
    def open(self, encoding: str | None = None) -> None:
        self._output = TextBuilder()

    @method("ЗаписатьБезОбработки", "WriteRaw")
    def write_raw(self, text: Value) -> None:
        if self._output is None:
            raise _NOT_OPEN()
        if type(text) is not str and is_onec():
            raise messages.ARGUMENT_TYPE(1)
        self._output.add(to_string(text))

    @method("Закрыть", "Close")
    def close(self) -> str:
        output, self._output = self._output, None
        if output is None and not is_onec():
            raise _NOT_OPEN()
        return "" if output is None else output.get_text()
