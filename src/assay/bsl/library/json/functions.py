"""`ПрочитатьJSON` and `ЗаписатьJSON`, and their variants that take or return a string."""

from collections.abc import Iterable
from datetime import datetime
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind, Limit, LimitExceeded, Unsupported
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array, ArrayBase
from assay.bsl.library.collections.map import Map, MapBase
from assay.bsl.library.collections.structure import Structure, StructureBase
from assay.bsl.library.json.dates import read_date, write_date
from assay.bsl.library.json.reader import (
    ARRAY_END,
    ARRAY_START,
    COMMENT,
    OBJECT_END,
    OBJECT_START,
    PROPERTY_NAME,
    JsonReader,
)
from assay.bsl.library.json.settings import SerializerSettings
from assay.bsl.library.json.writer import UNSUPPORTED_TYPE, JsonWriter
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import NULL, Value, get_bsl_type

_MAX_DEPTH: Final = 500
_INCOMPLETE: Final = Message(
    ErrorKind.OTHER,
    "Invalid JSON reader state at line {0} position {1}",
    "Недопустимое состояние потока чтения JSON в строке {0} позиции {1}",
)


def _parse_date_names(names: Value) -> list[Value]:
    if isinstance(names, ArrayBase):
        return names.copy_items()
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else []


@global_function("ПрочитатьJSON", "ReadJSON")
def read_json(
    reader: JsonReader,
    to_map: bool | None = False,
    date_names: Value = None,
    date_format: Value = None,
    reviver: str | None = None,
    reviver_module: Value = None,
    reviver_parameters: Value = None,
    revived_names: Value = None,
    max_depth: int | None = _MAX_DEPTH,
) -> Value:
    """Read one complete value from `reader`. OneScript ignores every argument after `to_map`."""
    onec = is_onec()
    if onec and reviver and reviver_module is not None:
        raise Unsupported("ПрочитатьJSON with a function that restores values")
    date_properties = _parse_date_names(date_names) if onec else []
    # The open collections, each with its property name in the parent collection.
    stack: list[tuple[Value, str]] = []
    name = ""
    while reader.read():
        kind = reader.kind
        if kind is PROPERTY_NAME:
            name = reader.get_current_value()
        elif kind is ARRAY_START or kind is OBJECT_START:
            if onec and len(stack) >= (max_depth or _MAX_DEPTH):
                break
            stack.append((Array() if kind is ARRAY_START else Map() if to_map else Structure(), name))
        elif kind is not COMMENT:
            if kind is not ARRAY_END and kind is not OBJECT_END:
                value = reader.get_current_value()
                if stack and name in date_properties and not isinstance(stack[-1][0], Array):
                    value = read_date(to_string(value), date_format)
            elif stack:
                value, name = stack.pop()
            else:
                break
            if not stack:
                return value
            _add_to_collection(stack[-1][0], name, value)
    raise _INCOMPLETE(reader.get_line(), reader.get_column())


def _add_to_collection(collection: Array | Map | Structure, name: str, value: Value) -> None:
    if isinstance(collection, Array):
        collection.add(value)
    elif isinstance(collection, Map):
        collection[name] = value
    else:
        collection.insert(name, value)


@global_function("ЗаписатьJSON", "WriteJSON")
def write_json(
    writer: JsonWriter,
    value: Value,
    settings: Value = None,
    converter: str | None = None,
    converter_module: Value = None,
    converter_parameters: Value = None,
) -> None:
    """Write `value` to `writer`. OneScript ignores every argument after `value`."""
    if not is_onec() or settings is None:
        settings = SerializerSettings()
    if not isinstance(settings, SerializerSettings):
        raise messages.ARGUMENT_TYPE(3)
    if is_onec() and converter and converter_module is not None:
        raise Unsupported("ЗаписатьJSON with a function that converts values")
    _write_value(writer, value, settings, 0)


def _write_value(writer: JsonWriter, value: Value, settings: SerializerSettings | None, depth: int) -> None:
    """Write `value` recursively. If `settings` is None, dates and maps are rejected."""
    onec = is_onec()
    if depth > _MAX_DEPTH:
        if onec:
            raise UNSUPPORTED_TYPE(get_bsl_type(value).name)
        raise LimitExceeded(Limit.DEPTH, f"a value for JSON is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, ArrayBase) and not (settings and settings.arrays_as_objects):
        writer.start_array()
        for item in value.items:
            _write_value(writer, item, settings, depth + 1)
        writer.end_array()
    elif isinstance(value, ArrayBase | StructureBase) or (settings and isinstance(value, MapBase)):
        writer.start_object()
        for name, item in _iter_members(value):
            writer.write_name(name)
            _write_value(writer, item, settings, depth + 1)
        writer.end_object()
    elif onec and settings and isinstance(value, datetime):
        writer.write_value(write_date(value, settings.date_format, settings.date_variant))
    else:
        writer.write_value(None if value is NULL else value)


def _iter_members(value: ArrayBase | StructureBase | MapBase) -> Iterable[tuple[str, Value]]:
    if isinstance(value, ArrayBase):
        return ((str(position), item) for position, item in enumerate(value.items))
    pairs = value.get_pairs()
    if is_onec() and not all(isinstance(key, str) for key, _ in pairs):
        raise UNSUPPORTED_TYPE(get_bsl_type(value).name)
    return ((to_string(key), item) for key, item in pairs)


@global_function("ПрочитатьЗначениеJSON", "ReadJSONValue", only=ONEC)
def parse_json(text: str) -> Value:
    reader = JsonReader()
    reader.set_text(text)
    return read_json(reader)


@global_function("ЗаписатьЗначениеJSON", "WriteJSONValue", only=ONEC)
def format_json(value: Value) -> str:
    writer = JsonWriter()
    writer.open()
    _write_value(writer, value, None, 0)
    return writer.close()
