"""Coerces an assigned value to a field's type, as 1C does: it is converted, rounded, truncated or emptied."""

from functools import cache

from assay.bsl.library.collections.qualifiers import DateQualifiers, NumberQualifiers, StringQualifiers
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.uuids import Uuid
from assay.bsl.library.value_storage import ValueStorage
from assay.bsl.runtime.values import Value, get_bsl_type
from assay.infobase.metadata.model import UUID_TYPE, VALUE_STORAGE_TYPE, FieldType
from assay.infobase.storage.references import Reference


@cache
def get_type_description(field_type: FieldType) -> TypeDescription:
    return TypeDescription(
        field_type.types,
        NumberQualifiers(field_type.digits, field_type.precision, field_type.nonnegative),
        StringQualifiers(field_type.string_length, field_type.is_fixed_length),
        DateQualifiers(field_type.has_date, field_type.has_time),
    )


def coerce_value(value: Value, field_type: FieldType) -> Value:
    adjusted = get_type_description(field_type).adjust_value(value)
    if adjusted is None and field_type.types == (VALUE_STORAGE_TYPE,):
        return ValueStorage(None)
    return Uuid(0) if adjusted is None and field_type.types == (UUID_TYPE,) else adjusted


def get_empty_value(field_type: FieldType) -> Value:
    return coerce_value(None, field_type)


def accepts_value(field_type: FieldType, value: Value) -> bool:
    return get_bsl_type(value) in field_type.types


def is_nonempty_reference(value: Value) -> bool:
    return isinstance(value, Reference) and value.is_filled()
