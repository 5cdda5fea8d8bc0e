"""Converts BSL values to and from SQLite values.

Only numbers have two encodings, so SQL's `=` is valid between any two columns that hold no numbers.

| Value | Encoding |
|---|---|
| NULL | NULL |
| Неопределено, Ложь, Истина | -1, 0, 1 |
| a value of a system enumeration | its code, from 16 |
| a date | `DATE_ORIGIN` plus its seconds since the empty date |
| a reference | its code: the table's id, then 40 bits of serial number |
| a string | TEXT, under the collation `onec` |
| a number, in a number-only column | an INTEGER: the number times 10 to the field's `scale` |
| a number in any other column | a "boxed" BLOB, whose byte order is the numeric order |
| a type, a type description, a UUID, a value storage | a BLOB that sorts after every number |
"""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.uuids import Uuid
from assay.bsl.library.value_storage import ValueStorage
from assay.bsl.runtime.numbers import EXACT
from assay.bsl.runtime.values import EMPTY_DATE, NULL, BslType, Number, Value, get_bsl_type
from assay.infobase.metadata.model import Configuration, FieldType
from assay.infobase.metadata.system_enums import FIRST_CODE, SYSTEM_VALUES, SystemValue
from assay.infobase.storage.coercion import get_type_description
from assay.infobase.storage.references import SERIAL_BITS, SERIAL_MASK, Reference, make_reference
lazy from assay.infobase.storage.stored_values import deserialize_storage, serialize_storage

type SqlValue = int | str | bytes | None

UNDEFINED: Final = -1
# The origin is a whole week and the empty date is a Monday, so SQL's `%` gives the time and the weekday.
DATE_ORIGIN: Final = 7 * 86_400
FIRST_REFERENCE: Final = 1 << SERIAL_BITS

_SECOND: Final = timedelta(seconds=1)
_MAX_INT64: Final = 2**63 - 1
# The first byte of a BLOB.
_NEGATIVE, _ZERO, _POSITIVE, _TYPE, _DESCRIPTION = b"\x01", b"\x02", b"\x03", b"\x10", b"\x11"
_UUID, _STORAGE = b"\x12", b"\x13"
_EXPONENT_BIAS: Final = 0x8000
_COMPLEMENT: Final = bytes(range(255, -1, -1))


def encode_value(value: Value, scale: int | None = None) -> SqlValue:
    """Encode `value` for a column with the given `scale`. A number must already be rounded to that scale."""
    kind = type(value)
    if kind is str:
        return encode_string(value)
    if kind is int or kind is Decimal:
        return box_number(value) if scale is None else _scale_number(value, scale)
    if isinstance(value, Reference | SystemValue):
        return value.code
    if kind is datetime:
        return encode_date(value)
    if kind is bool:
        return int(value)
    if value is None:
        return UNDEFINED
    if value is NULL:
        return None
    if kind is BslType:
        return encode_type(value)
    if kind is TypeDescription:
        return _DESCRIPTION + _encode_type_description(value)
    if kind is Uuid:
        return _UUID + value.number.to_bytes(16)  # type: ignore[no-any-return]
    if kind is ValueStorage:
        return _STORAGE + serialize_storage(value)
    raise Unsupported(f"a value of type {get_bsl_type(value).name} in the database")


def decode_value(stored: SqlValue, scale: int | None, configuration: Configuration) -> Value:
    if type(stored) is int:
        if scale is not None:
            return unscale_number(stored, scale)
        if stored >= FIRST_REFERENCE:
            return make_reference(configuration.get_table(stored >> SERIAL_BITS), stored & SERIAL_MASK)
        if stored >= DATE_ORIGIN:
            return decode_date(stored)
        if stored >= FIRST_CODE:
            return SYSTEM_VALUES[stored - FIRST_CODE]
        return None if stored == UNDEFINED else bool(stored)
    if isinstance(stored, bytes):
        if stored.startswith(_STORAGE):
            return deserialize_storage(stored[1:], lambda code: decode_value(code, None, configuration))
        if stored.startswith(_UUID):
            return Uuid(int.from_bytes(stored[1:]))
        if stored.startswith(_DESCRIPTION):
            types, *qualifiers = json.loads(stored[1:])
            return get_type_description(FieldType(tuple(BslType(*names) for names in types), *qualifiers))
        return BslType(*stored[1:].decode().split("\n")) if stored.startswith(_TYPE) else unbox_number(stored)
    return NULL if stored is None else stored


def encode_string(text: str) -> str:
    """Combine surrogate pairs, and replace each lone surrogate, which UTF-8 cannot represent, with U+FFFD."""
    if text.isprintable():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def encode_type(bsl_type: BslType) -> bytes:
    return _TYPE + "\n".join((bsl_type.name, bsl_type.english, bsl_type.title)).encode()


def encode_date(date: datetime) -> int:
    return DATE_ORIGIN + (date - EMPTY_DATE) // _SECOND


def decode_date(stored: int) -> datetime:
    return EMPTY_DATE + timedelta(0, stored - DATE_ORIGIN)


def unscale_number(stored: int, scale: int) -> Number:
    integer_part, fraction = divmod(stored, 10**scale)
    return EXACT.normalize(EXACT.scaleb(stored, -scale)) if fraction else integer_part


def box_number(number: Number) -> bytes:
    if not number:
        return _ZERO
    sign, digits, _ = (exact := EXACT.normalize(Decimal(number))).as_tuple()
    # The terminator "." sorts before every digit. Once complemented it sorts after them, so -1.2 > -1.25.
    body = (exact.adjusted() + _EXPONENT_BIAS).to_bytes(2) + "".join(map(str, digits)).encode() + b"."
    return _NEGATIVE + body.translate(_COMPLEMENT) if sign else _POSITIVE + body


def unbox_number(boxed: bytes) -> Number:
    if boxed == _ZERO:
        return 0
    negative = boxed.startswith(_NEGATIVE)
    body = boxed[1:].translate(_COMPLEMENT) if negative else boxed[1:]
    digits = body[2:-1].decode()
    exponent = int.from_bytes(body[:2]) - _EXPONENT_BIAS - len(digits) + 1
    number = Decimal(f"{'-' * negative}{digits}E{exponent}")
    return int(number) if exponent >= 0 else number


def _encode_type_description(value: TypeDescription) -> bytes:
    types = [(bsl_type.name, bsl_type.english, bsl_type.title) for bsl_type in value.types]
    number = value.number.digits, value.number.fraction, value.number.nonnegative
    date = value.date.has_time, value.date.has_date
    return json.dumps([types, *number, value.string.length, *date, value.string.fixed]).encode()


def _scale_number(number: Number, scale: int) -> int:
    stored: int = number * 10**scale if isinstance(number, int) else int(EXACT.scaleb(number, scale))
    if abs(stored) > _MAX_INT64:
        raise Unsupported("a number of more than 18 digits in the database")
    return stored
