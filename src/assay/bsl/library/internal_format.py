"""`ЗначениеВСтрокуВнутр` and `ЗначениеИзСтрокиВнутр`, for primitives, arrays, structures and maps.

Programs mostly use the text as a key. The text of a reference, a type or a value table is unique to it,
but differs from 1C's.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Final, Protocol, runtime_checkable

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind, Limit, LimitExceeded, Unsupported
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.map import Map
from assay.bsl.library.collections.protocols import XmlConvertible, implements
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.library.text_builder import TextBuilder
from assay.bsl.library.xml_conversion import format_xml_value
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_date, to_number
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import NULL, BslType, Value, get_bsl_type

_CLASS_IDS: Final[frozendict[type, str]] = frozendict(
    {
        Array: "51e7a0d2-530b-11d4-b98a-008048da3034",
        Structure: "4238019d-7e49-4fc9-91db-b6b951d5cf8e",
        Map: "3d48feae-a9c6-4c5a-a099-9eb6477630c6",
    }
)
_MAX_DEPTH: Final = 200
_MALFORMED: Final = Message(ErrorKind.ARGUMENT_VALUE, "", "Ошибка формата потока")


@runtime_checkable
class HasInternalText(Protocol):
    def to_internal_text(self) -> str:
        """Return the internal text of this object, without its outer braces."""


def _make_depth_error() -> LimitExceeded:
    return LimitExceeded(Limit.DEPTH, f"a value in internal text is nested more than {_MAX_DEPTH} deep")


def _serialize_scalar(value: Value) -> str:
    value_class = type(value)
    if value is None or value is NULL:
        return '"U"' if value is None else '"L"'
    if value_class is str:
        return '"S","{}"'.format(value.replace('"', '""'))
    if value_class is bool:
        return f'"B",{value:d}'
    if value_class is int or value_class is Decimal:
        return f'"N",{format_xml_value(value)}'
    if value_class is datetime:
        return f'"D",{value.year:04}{value:%m%d%H%M%S}'
    if implements(value_class, HasInternalText):
        return value.to_internal_text()  # type: ignore[no-any-return]
    if value_class is BslType:
        return f'"T",{value.name}'
    if value_class is TypeDescription:
        number, names = value.number, sorted(bsl_type.name for bsl_type in value.types)
        qualifiers = (
            number.digits,
            number.fraction,
            number.nonnegative,
            value.string.length,
            value.date.has_time,
        )
        return ",".join(('"#"', value.bsl_type.name, *names, *(f"{item:d}" for item in qualifiers)))
    if implements(value_class, XmlConvertible):
        return f'"#",{get_bsl_type(value).name},{format_xml_value(value)}'
    raise Unsupported(f"ЗначениеВСтрокуВнутр of {get_bsl_type(value).name}")


def _write_value(output: TextBuilder, value: Value, depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise _make_depth_error()
    if isinstance(value, tuple):
        for prefix, part in zip(("{\n", ",\n"), value, strict=True):
            output.add(prefix)
            _write_value(output, part, depth + 1)
        output.add("\n}")
    elif type(value) in _CLASS_IDS:
        items = value.items if isinstance(value, Array) else value.get_pairs()
        output.add(f'{{"#",{_CLASS_IDS[type(value)]},\n{{{len(items)}')
        for item in items:
            output.add(",\n")
            _write_value(output, item, depth + 1)
        output.add("\n}\n}" if items else "}\n}")
    elif isinstance(value, ValueTable):
        output.add(f'{{"#",{value.bsl_type.name},\n')
        names = Array([column.name for column in value.columns.items])
        _write_value(output, (names, Array([Array(list(row.values())) for row in value.items])), depth + 1)
        output.add("\n}")
    else:
        output.add(f"{{{_serialize_scalar(value)}}}")


@global_function("ЗначениеВСтрокуВнутр", "ValueToStringInternal", only=ONEC)
def serialize_value(value: Value) -> str:
    output = TextBuilder()
    _write_value(output, value, 0)
    return output.get_text()


def _parse_list(tokens: Iterator[re.Match[str]], depth: int) -> list[Value]:
    """Parse `tokens` up to the matching closing brace into nested lists of strings."""
    if depth > 3 * _MAX_DEPTH:
        raise _make_depth_error()
    items: list[Value] = []
    for token in tokens:
        if token[0] == "}":
            return items
        items.append(_parse_list(tokens, depth + 1) if token[0] == "{" else token[0])
    raise _MALFORMED()


def _build_value(item: Value) -> Value:
    match item:
        case ['"U"' | '"L"' as letter]:
            return None if letter == '"U"' else NULL
        case ['"S"', str(text)]:
            return text[1:-1].replace('""', '"')
        case ['"B"', str(digit)]:
            return digit != "0"
        case ['"N"', str(digits)]:
            return to_number(digits)
        case ['"D"', str(digits)]:
            return to_date(digits)
        case ['"#"', class_id, [_, *items]] if class_id == _CLASS_IDS[Array]:
            return Array(list(map(_build_value, items)))
        case ['"#"', class_id, [_, *pairs]] if class_id in _CLASS_IDS.values():
            collection = Map() if class_id == _CLASS_IDS[Map] else Structure()
            for pair in pairs:
                if len(pair) != 2:
                    raise _MALFORMED()
                key, value = map(_build_value, pair)
                if isinstance(collection, Map):
                    collection[key] = value
                else:
                    collection.insert(key, value)
            return collection
        case ['"#"' | '"T"', *_]:
            raise Unsupported("ЗначениеИзСтрокиВнутр of this type")
    raise _MALFORMED()


@global_function("ЗначениеИзСтрокиВнутр", "ValueFromStringInternal", only=ONEC)
def deserialize_value(text: str) -> Value:
    charge_steps(len(text))
    if not text.lstrip().startswith("{"):
        raise _MALFORMED()
    return _build_value(_parse_list(re.finditer(r'"(?:[^"]++|"")*+"|[{}]|[^\s,{}]+', text.lstrip()[1:]), 0))
