"""String functions. The most frequently called ones take `Value` and convert inline to save a call."""

import re
import unicodedata
from collections.abc import Callable
from typing import Final

from assay.bsl.declare import getter, global_function, global_property, global_type
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array, ArrayBase
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime import messages
from assay.bsl.runtime.collation import get_collation_key
from assay.bsl.runtime.context import charge_elements, charge_steps, charge_string, get_context
from assay.bsl.runtime.conversion import to_int32, to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

SEARCH_DIRECTION: Final = Enumeration(
    "НаправлениеПоиска", "SearchDirection", "СНачала FromBegin С начала", "СКонца FromEnd С конца"
)
FROM_END: Final = SEARCH_DIRECTION.get_value("FromEnd")
BSL_GLOBALS: Final = (SEARCH_DIRECTION,)
WHITESPACE: Final = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

_INT32_LIMIT: Final = 2**31
_EMPTY_AFFIX: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Error calling context method ({0}): Invalid parameter number '2' value",
    "Недопустимое значение параметра (параметр номер '2')",
)
_NULL_ARRAY: Final = errors.define_dotnet_error(
    "ArgumentNullException",
    "Value cannot be null. (Parameter 'source')",
    ErrorKind.ARGUMENT_TYPE,
    "Несоответствие типов (параметр номер '1')",
)


@global_function("СтрДлина", "StrLen", intrinsic=True)
def get_length(text: Value) -> int:
    return len(text if type(text) is str else to_string(text))


@global_function("Сред", "Mid", intrinsic=True)
def get_substring(text: Value, start: Value, count: Value = -1) -> str:
    if type(start) is not int or not 0 < start < _INT32_LIMIT:
        start = max(to_int32(start), 1)
    if type(count) is not int or count >= _INT32_LIMIT:
        count = -1 if count is None and is_onec() else to_int32(count)
    string: str = text if type(text) is str else to_string(text)
    part = string[start - 1 : start - 1 + count] if count >= 0 else string[start - 1 :]
    get_context().remaining_steps -= len(part)
    return part


@global_function("Лев", "Left", intrinsic=True)
def get_left(text: Value, count: Value) -> str:
    if type(count) is not int or not 0 <= count < _INT32_LIMIT:
        count = max(to_int32(count), 0)
    part = (text if type(text) is str else to_string(text))[:count]
    get_context().remaining_steps -= len(part)
    return part


@global_function("Прав", "Right", intrinsic=True)
def get_right(text: Value, count: Value) -> str:
    if type(count) is not int or not 0 <= count < _INT32_LIMIT:
        count = max(to_int32(count), 0)
    part = (text if type(text) is str else to_string(text))[-count:] if count else ""
    get_context().remaining_steps -= len(part)
    return part


@global_function("СокрЛ", "TrimL", intrinsic=True)
def trim_left(text: str) -> str:
    charge_steps(len(text))
    return text.lstrip(WHITESPACE)


@global_function("СокрП", "TrimR", intrinsic=True)
def trim_right(text: str) -> str:
    charge_steps(len(text))
    return text.rstrip(WHITESPACE)


@global_function("СокрЛП", "TrimAll", intrinsic=True)
def trim_all(text: str) -> str:
    charge_steps(len(text))
    return text.strip(WHITESPACE)


@global_function("ПустаяСтрока", "IsBlankString", intrinsic=True)
def is_blank(text: str) -> bool:
    if text and text[0] not in WHITESPACE:
        return False
    whitespace_count = len(text) - len(text.lstrip(WHITESPACE))
    charge_steps(whitespace_count)
    return whitespace_count == len(text)


def _map_characters(text: str, convert: Callable[[str], str]) -> str:
    """Apply `convert` per character, as both real engines do. A character that would expand (`ß`) is kept."""
    return "".join(
        converted if len(converted := convert(character)) == 1 else character for character in text
    )


@global_function("ВРег", "Upper", intrinsic=True)
def to_upper_case(text: str) -> str:
    charge_steps(len(text))
    converted = text.upper()
    return converted if len(converted) == len(text) else _map_characters(text, str.upper)


@global_function("НРег", "Lower", intrinsic=True)
def to_lower_case(text: str) -> str:
    charge_steps(len(text))
    converted = text.lower()
    return converted if len(converted) == len(text) and "Σ" not in text else _map_characters(text, str.lower)


@global_function("ТРег", "Title", intrinsic=True)
def to_title_case(text: str) -> str:
    charge_steps(len(text))
    result = []
    in_word = False
    for character in text:
        if character.isalpha():
            character = _map_characters(character, str.lower if in_word else str.upper)
            in_word = True
        elif unicodedata.category(character)[0] in "ZP" or (character in WHITESPACE and is_onec()):
            in_word = False
        result.append(character)
    return "".join(result)


@global_function("Символ", "Char", intrinsic=True)
def get_character(code: Value) -> str:
    if type(code) is not int or not 0 <= code <= 0xFFFF:
        code = to_int32(code)
    return chr(code) if 0 <= code <= 0xFFFF else ""


@global_function("КодСимвола", "CharCode", intrinsic=True)
def get_character_code(text: Value, position: Value = 1) -> int:
    if type(text) is not str:
        text = to_string(text)
    if type(position) is not int or position >= _INT32_LIMIT:
        position = to_int32(position)
    return ord(text[position - 1]) if 0 < position <= len(text) else -1


@global_function("Найти", "Find", intrinsic=True)
def find_substring(text: str, substring: str) -> int:
    position = text.find(substring) + 1
    charge_steps(position or len(text))
    return position


@global_function("СтрНайти", "StrFind")
def find_occurrence(
    text: str,
    substring: str,
    direction: Value = None,
    start: int | None = None,
    occurrence: int | None = None,
) -> int:
    backward = direction is not None and SEARCH_DIRECTION.check_argument(direction, 3) is FROM_END
    if not substring or not text:
        return int(not substring)
    if start is None or (start == 0 and not is_onec()):
        start = len(text) if backward else 1
    elif not 1 <= start <= len(text):
        raise errors.NTH_ARGUMENT_VALUE(4)
    if occurrence == 0:
        raise errors.NTH_ARGUMENT_VALUE(5)
    index = -1
    boundary = start if backward else start - 1
    for _ in range(occurrence or 1):
        index = boundary = text.rfind(substring, 0, boundary) if backward else text.find(substring, boundary)
        if index < 0:
            charge_steps(start if backward else len(text) - start + 1)
            return 0
        boundary += not backward
    charge_steps(abs(index + 1 - start) + 1)
    return index + 1


@global_function("СтрЗаменить", "StrReplace", intrinsic=True)
def replace_substring(text: str, old: str, new: str) -> str:
    if not old:
        return text
    charge_string(len(text) + text.count(old) * max(len(new) - len(old), 0))
    return text.replace(old, new)


@global_function("СтрЧислоВхождений", "StrOccurrenceCount", intrinsic=True)
def count_occurrences(text: str, substring: str) -> int:
    charge_steps(len(text))
    if not substring:
        if is_onec():
            return 0
        if text:
            # OneScript loops forever on an empty substring, so exhaust the step budget.
            charge_steps(get_context().remaining_steps + 1)
    return text.count(substring)


@global_function("СтрЧислоСтрок", "StrLineCount", intrinsic=True)
def count_lines(text: str) -> int:
    charge_steps(len(text))
    return text.count("\n") + 1


@global_function("СтрПолучитьСтроку", "StrGetLine", intrinsic=True)
def get_line(text: str, number: Value) -> str:
    number = to_int32(number)
    if number < 1:
        return ""
    charge_steps(len(text))
    lines = text.split("\n", min(number, len(text)))
    if is_onec():
        return lines[number - 1].removesuffix("\r") if number <= len(lines) else ""
    if number > len(lines):
        raise errors.ARRAY_BOUNDS()
    return lines[number - 1]  # type: ignore[no-any-return]


@global_function("СтрНачинаетсяС", "StrStartsWith")
def starts_with(text: str, prefix: str) -> bool:
    if text and not prefix:
        raise _EMPTY_AFFIX("StrStartsWith")
    charge_steps(min(len(text), len(prefix)))
    return bool(text) and text.startswith(prefix)


@global_function("СтрЗаканчиваетсяНа", "StrEndsWith")
def ends_with(text: str, suffix: str) -> bool:
    if text and not suffix:
        raise _EMPTY_AFFIX("StrEndsWith")
    charge_steps(min(len(text), len(suffix)))
    return bool(text) and text.endswith(suffix)


@global_function("СтрРазделить", "StrSplit")
def split_string(text: str, separators: str, keep_empty: bool | None = True) -> Array:
    """Split `text` at each character of `separators`. In OneScript an empty `separators` means whitespace."""
    charge_steps(len(text) + len(separators))
    if len(separators) == 1:
        parts = text.split(separators)
    elif separators or not is_onec():
        parts = re.split(f"[{re.escape(separators or WHITESPACE)}]", text)
    else:
        parts = [text]
    charge_elements(0, len(parts))
    return Array(list(filter(None, parts)) if keep_empty is False else parts)


@global_function("СтрСоединить", "StrConcat")
def join_strings(parts: Value, separator: str = "") -> str:
    if not isinstance(parts, ArrayBase if is_onec() else Array):
        raise _NULL_ARRAY() if parts is None else messages.ARGUMENT_TYPE(1)
    charge_steps(len(parts.items))
    texts = [item if type(item) is str else to_string(item) for item in parts.items]
    charge_string(sum(map(len, texts)) + len(separator) * max(len(texts) - 1, 0))
    return separator.join(texts)


@global_function("СтрСравнить", "StrCompare")
def compare_ignoring_case(first: str, second: str) -> int:
    charge_steps(len(first) + len(second))
    first_key, second_key = get_collation_key(first)[:2], get_collation_key(second)[:2]
    return (first_key > second_key) - (first_key < second_key)


@global_type("Символы", "Chars")
class Characters(BslObject):
    __slots__ = ()

    @getter("ПС", "LF")
    def get_line_feed(self) -> str:
        return "\n"

    @getter("ВК", "CR")
    def get_carriage_return(self) -> str:
        return "\r"

    @getter("Таб", "Tab")
    def get_tab(self) -> str:
        return "\t"

    @getter("ВТаб", "VTab")
    def get_vertical_tab(self) -> str:
        return "\v"

    @getter("ПФ", "FF")
    def get_form_feed(self) -> str:
        return "\f"

    @getter("НПП", "NBSp")
    def get_no_break_space(self) -> str:
        return "\xa0"


_CHARACTERS: Final = Characters()


@global_property("Символы", "Chars")
def get_characters() -> Characters:
    return _CHARACTERS
