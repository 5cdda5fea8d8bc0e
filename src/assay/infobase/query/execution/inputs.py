"""Encodes the values of a query's parameters for SQLite."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Final, NamedTuple

from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.array import ArrayBase
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.collections.value_list import ValueList
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.library.uuids import Uuid
from assay.bsl.library.value_storage import ValueStorage
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.declarations import Role
from assay.bsl.runtime.dispatch import get_member_resolver
from assay.bsl.runtime.values import NULL_TYPE, STRING_TYPE, BslType, Null, Value, get_bsl_type
from assay.infobase.metadata.model import FieldType, Kind
from assay.infobase.metadata.system_enums import SystemValue
from assay.infobase.query.sql.codec import StoredRow, check_year, encode_query_value
from assay.infobase.query.sql.context import InputType, TableType
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.types import BOXED_NUMBER, StaticType, infer_type
from assay.infobase.storage.encoding import SqlValue
from assay.infobase.storage.references import Boundary, PointInTime, Reference

_STORABLE_CLASSES: Final = (
    *(str, int, Decimal, datetime, type(None), Null, BslType),
    *(Reference, SystemValue, PointInTime, TypeDescription, Uuid, ValueStorage),
)
# 1C accepts these as parameters, but the embedded database cannot store them.
_UNSUPPORTED_TYPE_NAMES: Final = ("ДвоичныеДанные",)


class Input(NamedTuple):
    """A parameter or a temporary table. A scalar has a `value`, and a table or a list has `rows`."""

    type: InputType
    value: SqlValue = None
    rows: Sequence[StoredRow] = ()


_INVALID_INPUT: Final = Input(None)


def encode_parameter(value: Value) -> Input:
    if isinstance(value, Boundary):
        inner = encode_parameter(value.value)
        if isinstance(inner.type, StaticType):
            return Input(replace(inner.type, is_inclusive=value.is_inclusive), inner.value)
    elif isinstance(value, ArrayBase | ValueList):
        return _encode_list(value.values() if isinstance(value, ValueList) else value.items)
    elif isinstance(value, ValueTable):
        return _encode_table(value)
    elif _are_storable([value]):
        static_type = infer_type([value])
        return Input(static_type, encode_query_value(value, static_type.scale))
    # A query result, a tabular section or a record set.
    elif unload := get_member_resolver(get_context().dialect).find_member(
        type(value), Role.METHOD, "Выгрузить"
    ):
        return encode_parameter(unload.implementation(value))
    return _INVALID_INPUT


def _are_storable(values: Sequence[Value]) -> bool:
    for value in values:
        if isinstance(value, datetime):
            check_year(value)
        elif not isinstance(value, _STORABLE_CLASSES):
            if get_bsl_type(value).name in _UNSUPPORTED_TYPE_NAMES:
                raise Unsupported(f"a value of type {get_bsl_type(value).name} in a query")
            return False
    return True


def _encode_list(values: Sequence[Value]) -> Input:
    charge_steps(len(values))
    if not _are_storable(values):
        return _INVALID_INPUT
    item_type = infer_type(values)
    are_characteristics = all(
        isinstance(value, Reference) and value.table.kind is Kind.CHARACTERISTICS for value in values
    )
    codes = tuple(value.code for value in values) if are_characteristics else ()
    table_type = TableType((Column("", "@.c0", item_type),), is_list=True, characteristic_codes=codes)
    return Input(table_type, rows=[(encode_query_value(value, item_type.scale),) for value in values])


def _encode_table(table: ValueTable) -> Input:
    charge_steps(len(table.items) * len(table.columns.items))
    columns, stored_columns = [], []
    for index, column in enumerate(table.columns.items):
        values = [row.read(column) for row in table.items]
        is_storable = all(isinstance(value, _STORABLE_CLASSES) for value in values)
        column_type = _merge_declared_type(column.value_type, infer_type(values if is_storable else ()))
        is_selectable = is_storable and bool(column.value_type.types)
        columns.append(Column(column.name, f"@.c{index}", column_type, is_selectable=is_selectable))
        stored_columns.append(
            [encode_query_value(value, column_type.scale) if is_storable else None for value in values]
        )
    if not columns:
        return _INVALID_INPUT
    return Input(TableType(tuple(columns)), rows=list(zip(*stored_columns, strict=True)))


def _merge_declared_type(description: TypeDescription, inferred_type: StaticType) -> StaticType:
    """Return a type with the qualifiers of `description` that can represent `inferred_type`."""
    types = tuple(bsl_type for bsl_type in description.types if bsl_type != NULL_TYPE)
    if not types:
        return inferred_type
    number, length = description.number, description.string.length
    field_type = FieldType(types, number.digits, number.fraction, number.nonnegative, length)
    if inferred_type.types == BOXED_NUMBER.types == frozenset(types):
        return replace(inferred_type, field_type=field_type)
    # A computed column of a query result, recognized by NULL_TYPE, has no length but is not unlimited.
    is_unlimited = STRING_TYPE in types and not length and NULL_TYPE not in description.types
    return StaticType(inferred_type.types.union(types), field_type=field_type, is_unlimited=is_unlimited)
