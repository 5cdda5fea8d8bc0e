"""Implicit conversions between the primitive types."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Final

from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.numbers import MAX_DIGITS, fit_number
from assay.bsl.runtime.values import EMPTY_DATE, NULL, BslObject, Number, Value, get_bsl_type

GROUP_SEPARATOR: Final = "\N{NO-BREAK SPACE}"

_INVARIANT_NUMBER: Final = re.compile(r"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*", re.ASCII)
_RUSSIAN_DATE: Final = re.compile(r"\s*(\d\d?)\.(\d\d?)\.(\d{4})\s+(\d\d?):(\d\d?):(\d\d?)\s*", re.ASCII)
_RUSSIAN_DIGITS: Final = str.maketrans({",": ".", GROUP_SEPARATOR: None, " ": None})
_RUSSIAN_SEPARATORS: Final = str.maketrans({",": GROUP_SEPARATOR, ".": ","})
_BOOLEAN_WORDS: Final = frozendict(
    {
        **dict.fromkeys(("истина", "true", "да"), True),
        **dict.fromkeys(("ложь", "false", "нет"), False),
    }
)


def to_string(value: Value) -> str:
    value_class = type(value)
    if value_class is str:
        return value  # type: ignore[no-any-return]
    if value is None or value is NULL:
        return ""
    russian = get_context().dialect.russian_locale
    if value_class is int:
        return f"{value:,}".translate(_RUSSIAN_SEPARATORS) if russian else str(value)
    if value_class is Decimal:
        return f"{value:,f}".translate(_RUSSIAN_SEPARATORS) if russian else f"{value:f}"
    if value_class is bool:
        return ("Да" if value else "Нет") if russian else str(value)
    if value_class is datetime:
        if russian:
            return f"{value.day:02}.{value.month:02}.{value.year:04} {value.hour}:{value:%M:%S}"
        return f"{value.month:02}/{value.day:02}/{value.year:04} {value:%H:%M:%S}"
    text: str = value.get_presentation()
    return text


def to_number(value: Value) -> Number:
    value_class = type(value)
    if value_class is int or value_class is Decimal:
        return value  # type: ignore[no-any-return]
    if value_class is bool:
        return int(value)
    if value_class is str and len(value) <= MAX_DIGITS:
        text = value.translate(_RUSSIAN_DIGITS) if get_context().dialect.russian_locale else value
        if match := _INVARIANT_NUMBER.fullmatch(text):
            return fit_number(Decimal(match[1]))
    raise messages.NOT_A_NUMBER(
        "(null)" if value_class is str else f"{_get_dotnet_class_name(value)}: {to_string(value)}"
    )


def _get_dotnet_class_name(value: Value) -> str:
    """Return the .NET class name by which OneScript identifies `value` in a conversion error."""
    english = get_bsl_type(value).english
    if isinstance(value, BslObject):
        return f"OneScript.StandardLibrary.Collections.{english}Impl"
    return f"OneScript.Values.Bsl{english}Value"


def to_integer(value: Value) -> int:
    """Convert `value` to a number and truncate it towards zero."""
    return value if type(value) is int else int(to_number(value))


def to_int32(value: Value) -> int:
    """Truncate `value` for use as a library argument, which OneScript stores in a 32-bit integer."""
    integer = value if type(value) is int else int(to_number(value))
    if not -(2**31) <= integer < 2**31 and get_context().dialect.dotnet_numbers:
        raise messages.INTEGER_OVERFLOW()
    return integer


def to_boolean(value: Value) -> bool:
    value_class = type(value)
    if value_class is bool or value_class is int or value_class is Decimal:
        return bool(value)
    if value_class is str and len(value) < 100:
        word = value.strip() if get_context().dialect.russian_locale else value
        if (result := _BOOLEAN_WORDS.get(word.lower())) is not None:
            return result
    raise messages.NOT_A_BOOLEAN()


def to_date(value: Value) -> datetime:
    if isinstance(value, datetime):
        return value
    if type(value) is str:
        digits = value
        if get_context().dialect.russian_locale and (match := _RUSSIAN_DATE.fullmatch(value)):
            day, month, year, *time = (part.zfill(2) for part in match.groups())
            digits = "".join((year, month, day, *time))
        if (date := parse_date_digits(digits)) is not None:
            return date
    raise messages.NOT_A_DATE()


def parse_date_digits(digits: str) -> datetime | None:
    """Parse `YYYYMMDD[hhmm[ss]]`, or return None if it is invalid. All zeros give the empty date."""
    if len(digits) not in (8, 12, 14) or not (digits.isascii() and digits.isdigit()):
        return None
    if not int(digits):
        return EMPTY_DATE
    month, day, hour, minute, second = (int(digits[index : index + 2] or 0) for index in range(4, 14, 2))
    try:
        return datetime(int(digits[:4]), month, day, hour, minute, second)
    except ValueError:
        return None
