"""`ЧтениеJSON`. Both real engines accept non-standard JSON, and report no error for truncated text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.library.json.dates import detect_date
from assay.bsl.library.math_functions import convert_float
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.numbers import MAX_DIGITS, fit_number
from assay.bsl.runtime.values import BslObject, Value

VALUE_TYPE: Final = Enumeration(
    "ТипЗначенияJSON",
    "JSONValueType",
    "Ничего None Нет",
    "Null Null Значение Null",
    "Булево Boolean",
    "ИмяСвойства PropertyName Имя свойства ",
    "Комментарий Comment",
    "КонецМассива ArrayEnd Конец массива ",
    "КонецОбъекта ObjectEnd",
    "НачалоМассива ArrayStart",
    "НачалоОбъекта ObjectStart",
    "Строка String",
    "Число Number",
)
BSL_GLOBALS: Final = (VALUE_TYPE,)
(
    NONE,
    _NULL,
    _BOOLEAN,
    PROPERTY_NAME,
    COMMENT,
    ARRAY_END,
    OBJECT_END,
    ARRAY_START,
    OBJECT_START,
    _STRING,
    _NUMBER,
) = VALUE_TYPE.values

_TOKEN: Final = (
    r"""\s*+(?:([][{},:])|"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'"""
    r"|/\*(.*?)\*/|//([^\r\n]*)|([-+.\w$]+)|(.)|\Z)"
)
_PUNCTUATION, _DOUBLE_QUOTED, _SINGLE_QUOTED, _BLOCK_COMMENT, _LINE_COMMENT, _WORD = range(1, 7)
_KEYWORDS: Final = frozendict({"true": (_BOOLEAN, True), "false": (_BOOLEAN, False), "null": (_NULL, None)})
_ESCAPES: Final = frozendict(zip("bfnrt\"'\\/", "\b\f\n\r\t\"'\\/", strict=True))
_BRACKETS: Final = frozendict({"[": ARRAY_START, "]": ARRAY_END, "{": OBJECT_START, "}": OBJECT_END})
_DOTNET_MAX_DEPTH: Final = 64
_NO_VALUE = sentinel("_NO_VALUE")

_NOT_OPEN: Final = Message(
    ErrorKind.OTHER, "JSON data source is not opened", "Источник данных JSON не открыт"
)
_NO_CURRENT_VALUE: Final = Message(
    ErrorKind.OTHER, "Cannot get current JSON value", "Текущее значение JSON не может быть получено"
)
_UNEXPECTED_SYMBOL: Final = Message(
    ErrorKind.OTHER, "Unexpected symbol during JSON reading", "Непредвиденный символ при чтении JSON"
)


def _unescape_string(text: str) -> str:
    def decode_escape(match: re.Match[str]) -> str:
        if not match[1] and match[2] not in _ESCAPES:
            raise _UNEXPECTED_SYMBOL()
        return chr(int(match[1], 16)) if match[1] else _ESCAPES[match[2]]

    return re.sub(r"(?s)\\(?:u([0-9A-Fa-f]{4})|(.))", decode_escape, text) if "\\" in text else text


def _parse_number(word: str) -> Value:
    """Parse a number. OneScript parses a fraction as a binary float, and limits integers to 64 bits."""
    onec = is_onec()
    if not onec and re.fullmatch("0[xX][0-9A-Fa-f]{1,15}|0[0-7]{1,20}", word):
        return int(word, 16 if word[1] in "xX" else 8)
    match = re.fullmatch(r"-?(?:[0-9]+(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,3})?", word)
    if match is None or len(word) > MAX_DIGITS or (not onec and re.match("0[0-9]", word)):
        raise _UNEXPECTED_SYMBOL()
    if onec:
        return fit_number(Decimal(word))
    if not match.lastindex:
        return int(word) if -(2**63) <= int(word) < 2**63 else _NO_VALUE
    return convert_float(float(word)) if abs(float(word)) < 2**96 else _NO_VALUE


def _parse_scalar(kind: int, text: str) -> tuple[EnumValue, Value]:
    if kind == _WORD:
        return _KEYWORDS.get(text) or (_NUMBER, _parse_number(text))
    text = _unescape_string(text)
    date = None if is_onec() else detect_date(text)
    return (_STRING, text) if date is None else (NONE, date)


@global_type("ЧтениеJSON", "JSONReader", title="Чтение JSON")
class JsonReader(BslObject):
    __slots__ = ("_bracket_stack", "_position", "_state", "_text", "_tokens", "_value", "kind")

    def __init__(self) -> None:
        self.set_text("")
        self.close()

    @staticmethod
    @constructor()
    def create_instance() -> JsonReader:
        return JsonReader()

    @method("УстановитьСтроку", "SetString")
    def set_text(self, text: str) -> None:
        self._text = text
        self._tokens: Iterator[re.Match[str]] | None = re.finditer(_TOKEN, text, re.DOTALL)
        self._position = 0
        # The expected closing brackets, innermost last.
        self._bracket_stack: list[str] = []
        # "," after a value, ":" after a property name, "=" after the name's colon, otherwise "".
        self._state = ""
        self.kind, self._value = NONE, _NO_VALUE

    @method("Закрыть", "Close")
    def close(self) -> None:
        self._tokens = None

    def _require_open(self) -> Iterator[re.Match[str]]:
        if self._tokens is None:
            raise _NOT_OPEN()
        return self._tokens

    @method("Прочитать", "Read")
    def read(self) -> bool:
        for token in self._require_open():
            charge_steps(token.end() - self._position)
            self._position = token.end()
            if token.lastindex and (event := self._consume_token(token.lastindex, token[token.lastindex])):
                self.kind, self._value = event
                return True
        self.kind, self._value = NONE, _NO_VALUE
        return False

    def _consume_token(self, kind: int, text: str) -> tuple[EnumValue, Value] | None:
        """Update the parser state, and return the token's type and value, or None for a separator.

        1C does not validate the positions of commas and colons.
        """
        strict, state = not is_onec(), self._state
        if kind in (_BLOCK_COMMENT, _LINE_COMMENT):
            return COMMENT, text
        if kind > _WORD:
            raise _UNEXPECTED_SYMBOL()
        if kind == _PUNCTUATION and text in ",:":
            if strict and text != state:
                raise _UNEXPECTED_SYMBOL()
            self._state = "=" if text == ":" else ""
            return None
        if kind == _PUNCTUATION and text in "]}":
            if self._bracket_stack[-1:] != [text] or (strict and state in (":", "=")):
                raise _UNEXPECTED_SYMBOL()
            self._bracket_stack.pop()
            self._state = ","
            return _BRACKETS[text], _NO_VALUE
        if strict and self._bracket_stack and state in (",", ":"):
            raise _UNEXPECTED_SYMBOL()
        if self._bracket_stack[-1:] == ["}"] and state not in (":", "="):
            if kind == _PUNCTUATION or (kind == _WORD and not (strict and re.fullmatch(r"[\w$]+", text))):
                raise _UNEXPECTED_SYMBOL()
            self._state = ":"
            return PROPERTY_NAME, _unescape_string(text)
        if kind != _PUNCTUATION:
            self._state = ","
            if (
                strict
                and kind == _WORD
                and self._text[self._position : self._position + 1].strip() not in ",]}/"
            ):
                raise _UNEXPECTED_SYMBOL()
            return _parse_scalar(kind, text)
        if strict and len(self._bracket_stack) == _DOTNET_MAX_DEPTH:
            raise _UNEXPECTED_SYMBOL()
        self._bracket_stack.append("]" if text == "[" else "}")
        self._state = ""
        return _BRACKETS[text], _NO_VALUE

    @method("Пропустить", "Skip")
    def skip_value(self) -> bool:
        """Skip the array or object that starts at the current token, and read the next token."""
        depth = len(self._bracket_stack)
        if self.kind in (ARRAY_START, OBJECT_START):
            while len(self._bracket_stack) >= depth and self.read():
                pass
        return self.read()

    @getter("ТипТекущегоЗначения", "CurrentValueType")
    def get_current_kind(self) -> Value:
        self._require_open()
        return self.kind

    @getter("ТекущееЗначение", "CurrentValue")
    def get_current_value(self) -> Value:
        self._require_open()
        if self._value is _NO_VALUE:
            raise _NO_CURRENT_VALUE()
        return self._value

    @getter("ТекущаяСтрока", "CurrentLine")
    def get_line(self) -> Value:
        charge_steps(self._position)
        return self._tokens and self._text.count("\n", 0, self._position) + bool(self._position)

    @getter("ТекущаяПозиция", "CurrentPosition")
    def get_column(self) -> Value:
        charge_steps(self._position)
        return self._tokens and self._position - self._text.rfind("\n", 0, self._position) - 1
