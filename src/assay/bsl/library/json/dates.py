"""Conversion between dates and JSON strings. The session's time zone is UTC."""

import re
from datetime import datetime, timedelta
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.xml_conversion import format_iso_date, parse_iso_date
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import Value

DATE_FORMAT: Final = Enumeration("ФорматДатыJSON", "JSONDateFormat", "ISO", "JavaScript", "Microsoft")
DATE_VARIANT: Final = Enumeration(
    "ВариантЗаписиДатыJSON",
    "JSONDateWritingVariant",
    "ЛокальнаяДата LocalDate",
    "ЛокальнаяДатаСоСмещением LocalDateWithOffset",
    "УниверсальнаяДата UniversalDate",
    only=ONEC,
)
BSL_GLOBALS: Final = (DATE_FORMAT, DATE_VARIANT)
_ISO, _JAVASCRIPT, _MICROSOFT = DATE_FORMAT.values
_EPOCH: Final = datetime(1970, 1, 1)
_INVALID_DATE: Final = Message(
    ErrorKind.CONVERSION, "Invalid date presentation format", "Представление даты имеет неверный формат"
)


def _parse_epoch_date(pattern: str, text: str) -> datetime | None:
    match = re.fullmatch(pattern.format("(-?[0-9]{1,15})"), text)
    if match is None:
        return None
    try:
        date = _EPOCH + timedelta(milliseconds=int(match[1]))
    except OverflowError:
        return None
    return date.replace(microsecond=0) if is_onec() else date


def _parse_microsoft_date(text: str) -> datetime | None:
    return _parse_epoch_date(r"/Date\({}(?:[-+][0-9]{{4}})?\)/", text)


def detect_date(text: str) -> datetime | None:
    """Return the date if `text` is an ISO or Microsoft timestamp. OneScript converts all such strings."""
    return parse_iso_date(text) if 19 <= len(text) <= 40 and text[10] == "T" else _parse_microsoft_date(text)


@global_function("ПрочитатьДатуJSON", "ReadJSONDate")
def read_date(text: str, date_format: Value) -> datetime:
    charge_steps(len(text))
    selected_format = DATE_FORMAT.check_argument(date_format, 2)
    if selected_format is _JAVASCRIPT:
        date = _parse_epoch_date(r"new Date\({}\)", text) if is_onec() else None
    elif not is_onec():
        date = detect_date(text) or (parse_iso_date(text) if len(text) > 4 else None)
    else:
        date = parse_iso_date(text) if selected_format is _ISO else _parse_microsoft_date(text)
    if not date:
        raise _INVALID_DATE()
    return date


@global_function("ЗаписатьДатуJSON", "WriteJSONDate", only=ONEC)
def write_date(date: datetime, date_format: Value, variant: Value = None) -> str:
    selected_format = DATE_FORMAT.check_argument(date_format, 2)
    zone = ("", "+00:00", "Z")[DATE_VARIANT.values.index(DATE_VARIANT.check_argument(variant, 3))]
    if selected_format is _ISO:
        return format_iso_date(date) + zone
    if zone != "Z":
        raise messages.ARGUMENT_VALUE(3)
    milliseconds = (date - _EPOCH) // timedelta(milliseconds=1)
    return f"/Date({milliseconds})/" if selected_format is _MICROSOFT else f"new Date({milliseconds})"
