"""Conversion between BSL values and the notation of tests.yaml. It requires an active session."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from assay.bench.engines.protocol import escape_structure_key
from assay.bench.tasks.task import DATE_MARKER, MAP_MARKER, OTHER_MARKER, TABLE_MARKER
from assay.bsl.library.collections.array import Array
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.dispatch import get_member_resolver
from assay.bsl.runtime.numbers import fit_number
from assay.bsl.runtime.values import Value, get_bsl_type

# A result that exceeds these limits is recorded with `OTHER_MARKER`, which matches no expected value.
_MAX_VALUE_COUNT = 200_000
_CHARACTERS_PER_VALUE = 10
_MAX_DEPTH = 30


def _construct_object(type_name: str) -> Value:
    session = get_context()
    cls = STANDARD.classes.find_entry(type_name.lower(), session.dialect)
    assert cls is not None
    return get_member_resolver(session.dialect).resolve_constructor(cls, type_name, 0, False)()


def _call_method(target: Value, method: str, *arguments: Value) -> Value:
    members = get_member_resolver(get_context().dialect)
    return members.resolve_method(method, len(arguments), False, False, type(target))(target, *arguments)


def _read_property(target: Value, name: str) -> Value:
    return get_context().members.read(target, name)


def to_bsl(data: Any) -> Value:
    if isinstance(data, list):
        return Array([to_bsl(item) for item in data])
    if not isinstance(data, dict):
        return fit_number(data) if type(data) in (int, Decimal) else data
    if DATE_MARKER in data:
        return datetime.fromisoformat(data[DATE_MARKER])
    if TABLE_MARKER in data:
        table = _construct_object("ТаблицаЗначений")
        for name in data[TABLE_MARKER]["columns"]:
            _call_method(_read_property(table, "Колонки"), "Добавить", name)
        for cells in data[TABLE_MARKER]["rows"]:
            row = _call_method(table, "Добавить")
            for index, cell in enumerate(cells):
                row[index] = to_bsl(cell)
        return table
    target = _construct_object("Соответствие" if MAP_MARKER in data else "Структура")
    for key, item in data[MAP_MARKER] if MAP_MARKER in data else data.items():
        _call_method(target, "Вставить", to_bsl(key), to_bsl(item))
    return target


class _ValueTooLargeError(Exception):
    pass


def _encode_type_name(value: Value) -> Any:
    return {OTHER_MARKER: get_bsl_type(value).name}


def from_bsl(value: Value, encode_other: Callable[[Value], Any] = _encode_type_name) -> Any:
    """Encode `value`. `encode_other` encodes each value whose type the notation lacks."""
    try:
        return _Encoder(encode_other).encode(value)
    except _ValueTooLargeError:
        return {OTHER_MARKER: f"{get_bsl_type(value).name}, too large to record"}


class _Encoder:
    def __init__(self, encode_other: Callable[[Value], Any]) -> None:
        self._encode_other = encode_other
        self._remaining_values = _MAX_VALUE_COUNT
        self._ancestor_ids: list[int] = []

    def encode(self, value: Value) -> Any:
        kind = type(value)
        self._remaining_values -= 1 + len(value) // _CHARACTERS_PER_VALUE if kind is str else 1
        if self._remaining_values < 0:
            raise _ValueTooLargeError
        if value is None or kind in (bool, int, Decimal, str):
            return value
        if kind is datetime:
            return {DATE_MARKER: value.isoformat()}
        type_name = get_bsl_type(value).name
        if id(value) in self._ancestor_ids or len(self._ancestor_ids) >= _MAX_DEPTH:
            return {OTHER_MARKER: f"{type_name}, nested in itself or too deep"}
        self._ancestor_ids.append(id(value))
        encoded = self._encode_collection(value, type_name)
        self._ancestor_ids.pop()
        return encoded

    def _encode_collection(self, value: Value, type_name: str) -> Any:
        if type_name == "Массив":
            return [self.encode(item) for item in value]
        if type_name == "ТаблицаЗначений":
            columns = [_read_property(column, "Имя") for column in _read_property(value, "Колонки")]
            rows = [self.encode(Array([row[index] for index in range(len(columns))])) for row in value]
            return {TABLE_MARKER: {"columns": columns, "rows": rows}}
        if type_name not in ("Структура", "Соответствие"):
            return self._encode_other(value)
        pairs = [
            [self.encode(_read_property(pair, "Ключ")), self.encode(_read_property(pair, "Значение"))]
            for pair in value
        ]
        if type_name == "Соответствие":
            return {MAP_MARKER: pairs}
        return {escape_structure_key(key): item for key, item in pairs}
