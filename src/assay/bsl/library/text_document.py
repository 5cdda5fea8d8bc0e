"""`ТекстовыйДокумент`, as a list of lines in memory."""

import re

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, charge_steps, charge_string
from assay.bsl.runtime.values import BslObject


def _split_lines(text: str) -> list[str]:
    """Split `text` into lines with their terminators. OneScript normalizes each terminator to a line feed."""
    charge_steps(len(text))
    if is_onec():
        return re.findall(r"[^\n]*\n|[^\n]+", text)
    return [line + "\n" for line in re.findall(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)", text) or [""]]


@global_type("ТекстовыйДокумент", "TextDocument", title="Текстовый документ")
class TextDocument(BslObject):
    __slots__ = ("_lines",)

    def __init__(self) -> None:
        self._lines: list[str] = []

    @staticmethod
    @constructor()
    def create_instance() -> TextDocument:
        return TextDocument()

    def _splice_lines(self, start: int, end: int, lines: list[str]) -> None:
        charge_elements(len(self._lines) - end, len(self._lines) + len(lines))
        self._lines[start:end] = lines

    @method("УстановитьТекст", "SetText")
    def set_text(self, text: str) -> None:
        self._splice_lines(0, len(self._lines), _split_lines(text))

    @method("ПолучитьТекст", "GetText")
    def get_text(self) -> str:
        charge_string(sum(map(len, self._lines)))
        return "".join(self._lines)

    @method("КоличествоСтрок", "LineCount")
    def get_line_count(self) -> int:
        return len(self._lines)

    @method("ПолучитьСтроку", "GetLine")
    def get_line(self, number: int | None) -> str:
        line = self._lines[number - 1] if number and 0 < number <= len(self._lines) else ""
        charge_steps(len(line))
        return line.removesuffix("\n").removesuffix("\r")

    @method("ДобавитьСтроку", "AddLine")
    def add_line(self, text: str) -> None:
        self.insert_line(len(self._lines) + 1, text)

    @method("ВставитьСтроку", "InsertLine")
    def insert_line(self, number: int | None, text: str) -> None:
        position = min(max((number or 0) - 1, 0), len(self._lines))
        if position and not self._lines[position - 1].endswith("\n"):
            self._lines[position - 1] += "\n"
        self._splice_lines(position, position, _split_lines(text + "\n" * is_onec()))

    @method("ЗаменитьСтроку", "ReplaceLine")
    def replace_line(self, number: int | None, text: str) -> None:
        if number and 0 < number <= len(self._lines):
            ending = "\n" * (is_onec() and self._lines[number - 1].endswith("\n"))
            self._splice_lines(number - 1, number, _split_lines(text + ending))
        elif (number or 0) < 1 and not is_onec():
            raise messages.ARGUMENT_VALUE(1)

    @method("УдалитьСтроку", "DeleteLine")
    def delete_line(self, number: int | None) -> None:
        if number and 0 < number <= len(self._lines):
            self._splice_lines(number - 1, number, [])

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self._lines.clear()
