"""`XMLСтрока` and `XMLЗначение`: locale-independent conversion between values and text."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, ErrorKind, Unsupported
from assay.bsl.library.binary.data import BinaryData, decode_base64
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import EnumValue
from assay.bsl.library.collections.protocols import XmlConvertible, implements
from assay.bsl.library.collections.qualifiers import ALLOWED_LENGTH, ALLOWED_SIGN, DATE_FRACTIONS
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.declarations import get_current_library
from assay.bsl.runtime.numbers import MAX_DIGITS, fit_number
from assay.bsl.runtime.values import NULL, BslType, Value

_ENUMERATIONS: Final = frozendict(
    {enumeration.value_type: enumeration for enumeration in (ALLOWED_SIGN, ALLOWED_LENGTH, DATE_FRACTIONS)}
)
_BOOLEANS: Final = frozendict({"true": True, "1": True, "false": False, "0": False})
_DECIMAL: Final = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)"
_ISO_DATE: Final = (
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?)?)?(?:Z|([-+])(\d\d):?(\d\d))?"
)
_DISALLOWED_CHARACTERS: Final = "[\0-\b\v\f\x0e-\x1f\ufffe\uffff]"
_INVALID_TEXT: Final = errors.define_dotnet_error(
    "FormatException",
    "The string '{0}' is not a valid {1} value.",
    ErrorKind.CONVERSION,
    "Ошибка преобразования данных XML",
)


def format_iso_date(date: datetime) -> str:
    return date.isoformat().rstrip("0") if date.microsecond else date.isoformat()


def parse_iso_date(text: str) -> datetime | None:
    """Parse an ISO 8601 date and convert it to UTC, the session's time zone. Return None if it is invalid."""
    match = re.fullmatch(_ISO_DATE, text, re.ASCII)
    if match is None:
        return None
    year, month, day, hour, minute, second, fraction, sign, zone_hours, zone_minutes = match.groups("")
    microseconds = 0 if is_onec() else int(fraction[:6].ljust(6, "0"))
    offset = timedelta(hours=int(sign + zone_hours or 0), minutes=int(sign + zone_minutes or 0))
    try:
        date = datetime(int(year), int(month or 1), int(day or 1), int(hour or 0), int(minute or 0))
        return date.replace(second=int(second or 0), microsecond=microseconds) - offset
    except ValueError, OverflowError:
        return None


@global_function("XMLСтрока", "XMLString")
def format_xml_value(value: Value) -> str:
    """Return the XML text of a primitive value, an enumeration member or an `XmlConvertible`."""
    value_class = type(value)
    if value_class is str or value_class is int:
        return str(value)
    if value_class is Decimal:
        return f"{value:f}"
    if value_class is bool:
        return "true" if value else "false"
    if value_class is datetime:
        return format_iso_date(value)
    if value is None or value is NULL:
        return ""
    if value_class is EnumValue and (is_onec() or value.bsl_type in _ENUMERATIONS):
        return value.english  # type: ignore[no-any-return]
    if implements(value_class, XmlConvertible):
        return value.to_xml_text()  # type: ignore[no-any-return]
    raise messages.ARGUMENT_VALUE(1)


@global_function("XMLЗначение", "XMLValue")
def parse_xml_value(bsl_type: Value, text: str) -> Value:
    if not isinstance(bsl_type, BslType):
        raise errors.NTH_ARGUMENT_TYPE(1)
    charge_steps(len(text))
    stripped = text.strip(" \t\r\n")
    match bsl_type.name:
        case "Строка":
            return text
        case "Булево":
            value: Value = _BOOLEANS.get(stripped)
        case "Дата":
            value = parse_iso_date(stripped)
        case "Число":
            is_number = len(stripped) <= MAX_DIGITS and re.fullmatch(_DECIMAL, stripped)
            value = fit_number(Decimal(stripped)) if is_number else None
        case "ДвоичныеДанные":
            return BinaryData(decode_base64(text))
        case _:
            return _parse_non_primitive(bsl_type, text)
    if value is None:
        raise _INVALID_TEXT(text, bsl_type.english)
    return value


def _parse_non_primitive(bsl_type: BslType, text: str) -> Value:
    try:
        if bsl_type.name in ("Неопределено", "Null"):
            if text.strip():
                raise errors.NTH_ARGUMENT_VALUE(2)
            return NULL if bsl_type.name == "Null" else None
        if bsl_type.name == "УникальныйИдентификатор":
            return Uuid.create_instance(text)
        if bsl_type in _ENUMERATIONS:
            return _ENUMERATIONS[bsl_type].get_member(text.lower(), text)
    except BslError:
        raise errors.NTH_ARGUMENT_VALUE(2) from None
    if "." in bsl_type.name and (
        reference := get_current_library().runtime_types.create_reference(bsl_type, text)
    ):
        return reference
    if is_onec() and bsl_type.name == "ХранилищеЗначения":
        raise Unsupported("XMLЗначение of ХранилищеЗначения")
    raise errors.NTH_ARGUMENT_TYPE(1)


@global_function("НайтиНедопустимыеСимволыXML", "FindDisallowedXMLCharacters", only=ONEC)
def find_disallowed_character(text: str, start: int = 1, version: str = "1.0") -> int:
    charge_steps(len(text))
    match = re.compile(_DISALLOWED_CHARACTERS).search(text, min(max(start - 1, 0), len(text)))
    return match.end() if match else 0


@global_function("УдалитьНедопустимыеСимволыXML", "DeleteDisallowedXMLCharacters", only=ONEC)
def delete_disallowed_characters(text: str, version: str = "1.0") -> str:
    charge_steps(len(text))
    return re.sub(_DISALLOWED_CHARACTERS, "", text)
