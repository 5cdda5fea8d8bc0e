"""`ЗаписьJSON`, with a string as the output."""

from datetime import datetime
from decimal import Decimal
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method, setter
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind, Unsupported
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.json.settings import ESCAPE_NON_ASCII, ESCAPE_NON_BMP, WriterSettings
from assay.bsl.library.text_builder import TextBuilder
from assay.bsl.library.xml_conversion import format_xml_value
from assay.bsl.runtime import messages
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import NULL, BslObject, Value, get_bsl_type

_NEWLINES: Final = frozendict({"Auto": "\n", "Unix": "\n", "Windows": "\r\n", "None": ""})
_NOT_OPEN: Final = Message(
    ErrorKind.OTHER, "JSON data target is not opened", "Приемник данных JSON не открыт"
)
_INVALID_TOKEN_ORDER: Final = Message(
    ErrorKind.OTHER, "The token would result in an invalid JSON object", "Ошибочный порядок записи JSON"
)
UNSUPPORTED_TYPE: Final = Message(
    ErrorKind.ARGUMENT_TYPE,
    "Can not write value of type {0}",
    "Значение содержит данные недопустимых типов",
)


def _make_unicode_escapes(characters: str, hex_format: str = "04X") -> dict[int, str]:
    return {ord(character): f"\\u{ord(character):{hex_format}}" for character in characters}


def _make_short_escapes(characters: str, letters: str) -> dict[int, str]:
    return {ord(character): "\\" + letter for character, letter in zip(characters, letters, strict=True)}


_CONTROL_CHARACTERS: Final = "".join(map(chr, range(32)))
_ONEC_ESCAPES: Final = _make_unicode_escapes(_CONTROL_CHARACTERS) | _make_short_escapes('\n\r"\\', 'nr"\\')
_DOTNET_ESCAPES: Final = _make_unicode_escapes(_CONTROL_CHARACTERS, "04x") | _make_short_escapes(
    '\b\t\n\f\r"\\', 'btnfr"\\'
)


def _build_escape_table(settings: WriterSettings, onec: bool) -> dict[int, str]:
    """Return the `str.translate` table that applies the escaping options of `settings`."""
    escapes = dict(_ONEC_ESCAPES if onec else _DOTNET_ESCAPES)
    if settings.escape_angle_brackets:
        escapes |= _make_unicode_escapes("<>")
    if settings.escape_single_quotes or not settings.double_quotes:
        escapes |= _make_unicode_escapes("'")
    if settings.escape_line_terminators and onec:
        escapes |= _make_unicode_escapes("\u2028\u2029")
    if settings.escape_ampersand:
        escapes |= _make_unicode_escapes("&") if onec else _make_short_escapes("&", "&")
    if settings.escape_slash:
        escapes |= _make_short_escapes("/", "/")
    return escapes


def _escape_non_ascii(text: str, hex_format: str) -> str:
    return text.translate(
        _make_unicode_escapes(
            "".join(character for character in set(text) if not character.isascii()), hex_format
        )
    )


@global_type("ЗаписьJSON", "JSONWriter", title="Запись JSON")
class JsonWriter(BslObject):
    __slots__ = (
        "_after_name",
        "_bracket_stack",
        "_escapes",
        "_is_first_item",
        "_output",
        "_settings",
        "_validates",
    )

    def __init__(self) -> None:
        self._validates = True
        self._output: TextBuilder | None = None
        self.open()
        self.close()

    @staticmethod
    @constructor()
    def create_instance() -> JsonWriter:
        return JsonWriter()

    @method("УстановитьСтроку", "SetString")
    def open(self, settings: WriterSettings | None = None) -> None:
        self.close()
        onec = is_onec()
        self._settings = settings = settings or WriterSettings()
        if settings.escaping is ESCAPE_NON_BMP and not onec:
            raise messages.ARGUMENT_VALUE(1)
        self._escapes = _build_escape_table(settings, onec)
        self._output = TextBuilder()
        # The expected closing brackets, innermost last.
        self._bracket_stack: list[str] = []
        self._is_first_item = True
        self._after_name = False

    @method("Закрыть", "Close")
    def close(self) -> str:
        output, self._output = self._output, None
        if output is not None and self._bracket_stack and not is_onec():
            raise _INVALID_TOKEN_ORDER()
        return "" if output is None else output.get_text()

    @method("ЗаписатьБезОбработки", "WriteRaw")
    def write_raw(self, text: str) -> None:
        if self._output is None:
            raise _NOT_OPEN()
        self._output.add(text)

    def _write_line_break(self) -> None:
        if newline := _NEWLINES[self._settings.line_break.english]:
            padding = self._settings.padding or ""
            self.write_raw(newline)
            for _ in self._bracket_stack if padding else ():
                self.write_raw(padding if is_onec() else padding[0])

    def _write_token(self, text: str, *, is_name: bool = False) -> None:
        expects_name = self._bracket_stack[-1:] == ["}"] and not self._after_name
        if is_name != expects_name and (self._bracket_stack or self._after_name or is_onec()):
            raise _INVALID_TOKEN_ORDER()
        if self._after_name:
            self.write_raw(" " * (self._settings.line_break.english != "None"))
        elif self._bracket_stack:
            self.write_raw("," * (not self._is_first_item))
            self._write_line_break()
        self.write_raw(text)
        self._is_first_item, self._after_name = False, is_name

    def _quote_string(self, text: str, *, is_name: bool = False) -> str:
        settings = self._settings
        only_ascii = settings.escaping is ESCAPE_NON_ASCII
        quote = '"' if settings.double_quotes or (only_ascii and not is_onec()) else "'"
        if is_onec():
            text = text.translate(self._escapes)
            return quote + (_escape_non_ascii(text, "04X") if only_ascii else text) + quote
        # OneScript passes names to a JSON library that ignores these settings. With ASCII-only escaping, it
        # escapes values twice.
        if is_name or only_ascii:
            text = text.translate(_DOTNET_ESCAPES | {ord('"'): '"'} | _make_short_escapes(quote, quote))
            text = _escape_non_ascii(text, "04x") if only_ascii else text
        if not is_name:
            text = text.translate(self._escapes | ({ord("/"): "/"} if only_ascii else {}))
        return quote + text + quote

    def _start_container(self, opening: str, closing: str) -> None:
        self._write_token(opening)
        self._bracket_stack.append(closing)
        self._is_first_item = True

    def _end_container(self, closing: str) -> None:
        """Write the `closing` bracket.

        OneScript also closes any nested containers, and writes null for a property name without a value.
        """
        if closing not in self._bracket_stack or (
            is_onec() and (self._after_name or self._bracket_stack[-1] != closing)
        ):
            raise _INVALID_TOKEN_ORDER()
        if self._after_name:
            self._write_token("null")
        closed = ""
        while closed != closing:
            closed = self._bracket_stack.pop()
            if not self._is_first_item:
                self._write_line_break()
            self.write_raw(closed)
            self._is_first_item = False

    @method("ЗаписатьНачалоОбъекта", "WriteStartObject")
    def start_object(self) -> None:
        self._start_container("{", "}")

    @method("ЗаписатьКонецОбъекта", "WriteEndObject")
    def end_object(self) -> None:
        self._end_container("}")

    @method("ЗаписатьНачалоМассива", "WriteStartArray")
    def start_array(self) -> None:
        self._start_container("[", "]")

    @method("ЗаписатьКонецМассива", "WriteEndArray")
    def end_array(self) -> None:
        self._end_container("]")

    @method("ЗаписатьИмяСвойства", "WritePropertyName")
    def write_name(self, name: str) -> None:
        self._write_token(self._quote_string(name, is_name=True) + ":", is_name=True)

    @method("ЗаписатьЗначение", "WriteValue")
    def write_value(self, value: Value, exponent: bool | None = False) -> None:
        onec, value_class = is_onec(), type(value)
        if value_class is str:
            self._write_token(self._quote_string(value))
        elif value is None or (value is NULL and not onec):
            self._write_token("null")
        elif value_class is bool:
            self._write_token(format_xml_value(value))
        elif value_class is int or value_class is Decimal:
            self._write_token(_format_number(value, bool(exponent)))
        elif value_class is datetime and not onec:
            self._write_token(self._quote_string(format_xml_value(value)))
        else:
            raise UNSUPPORTED_TYPE(get_bsl_type(value).name)

    @getter("ПроверятьСтруктуру", "ValidateStructure", only=ONEC)
    def get_validates(self) -> bool:
        return self._validates

    @setter("ПроверятьСтруктуру", "ValidateStructure", only=ONEC)
    def set_validates(self, validates: bool) -> None:
        """Store the flag. 1C validates the token order regardless of its value."""
        self._validates = validates

    @getter("Параметры", "Settings", only=ONEC)
    def get_settings(self) -> WriterSettings:
        return self._settings


def _format_number(number: int | Decimal, exponent: bool) -> str:
    if exponent:
        raise Unsupported("a number with an exponent in ЗаписьJSON")
    if number != int(number):
        return format_xml_value(number)
    if not -(2**63) <= number < 2**63 and not is_onec():
        raise messages.INTEGER_OVERFLOW()
    return str(int(number))
