"""`Структура` and `ФиксированнаяСтруктура`."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, Final, Self

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.map import KeyAndValue
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Cell, Ref, Value

_INVALID_KEY: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Задано неправильное имя атрибута структуры '{0}'",
    "Задано неправильное имя атрибута структуры",
)
_INVALID_SOURCE: Final = Message(
    ErrorKind.ARGUMENT_TYPE,
    "В качестве параметра для конструктора можно передавать только {0} или Ключи и Значения",
    "Несоответствие типов (параметр номер '1')",
)
_DISCARDED: Final = Cell()


def is_identifier(name: str) -> bool:
    letters = name.replace("_", "a")
    return letters.isalnum() and letters[0].isalpha()


def _normalize_key(name: Value) -> str:
    if type(name) is not str:
        if is_onec():
            raise messages.ARGUMENT_TYPE(1)
        name = to_string(name)
    if not (name.isalpha() or is_identifier(name)):
        raise _INVALID_KEY(name)
    return name.lower()  # type: ignore[no-any-return]


@lru_cache(maxsize=512)
def _parse_key_list(names: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """Parse a list such as `"Имя, Цена"`. Return the lowercase keys and the first spelling of each."""
    parsed_names = list(filter(None, map(str.strip, names.split(","))))
    keys = tuple(map(_normalize_key, parsed_names))
    spellings: dict[str, str] = {}
    for key, name in zip(keys, parsed_names, strict=True):
        spellings.setdefault(key, name)
    return keys, spellings


class StructureBase(BslObject):
    """`values` and `names` are both keyed by lowercase property name, in the same order."""

    __slots__ = ("names", "values")

    def __init__(self, pairs: Iterable[tuple[str, Value]] = ()) -> None:
        self.values: dict[str, Value] = {}
        self.names: dict[str, str] = {}
        for name, value in pairs:
            self.values[name.lower()] = value
            self.names.setdefault(name.lower(), name)

    @classmethod
    def _from_source(
        cls, source: Value, values: tuple[Value, ...], counterpart_class: type[StructureBase]
    ) -> Self:
        structure = cls()
        if type(source) is not str and not isinstance(source, counterpart_class) and is_onec():
            source = to_string(source)
        if type(source) is str:
            keys, names = _parse_key_list(source)
            structure.names = names.copy()
            structure.values = dict(zip(keys, values + (None,) * (len(keys) - len(values)), strict=False))
        elif isinstance(source, counterpart_class):
            charge_steps(len(source.values))
            structure.names, structure.values = source.names.copy(), source.values.copy()
        else:
            raise _INVALID_SOURCE(counterpart_class().bsl_type.name)
        return structure

    def get_pairs(self) -> list[tuple[str, Value]]:
        return list(zip(self.names.values(), self.values.values(), strict=True))

    def get_property_names(self) -> Iterable[str]:
        return self.names.values()

    def __iter__(self) -> Iterator[Value]:
        size = len(self.names)
        for key, name in list(self.names.items()):
            if key in self.values:
                yield KeyAndValue(name, self.values[key])
            if 0 != len(self.names) != size and not is_onec():
                raise errors.COLLECTION_MODIFIED()

    def __getitem__(self, name: Value) -> Value:
        if type(name) is not str:
            raise errors.INDEX_TYPE()
        return self.get_member(name.lower(), name)

    def __setitem__(self, name: Value, value: Value) -> None:
        if type(name) is not str:
            raise errors.INDEX_TYPE()
        self.set_member(name.lower(), name, value)

    def get_member(self, key: str, name: str) -> Value:
        try:
            return self.values[key]
        except KeyError:
            raise messages.UNKNOWN_PROPERTY(name) from None

    @classmethod
    def create_member_getter(cls, key: str, name: str) -> Callable[[Any], Value]:
        def read(target: StructureBase) -> Value:
            try:
                return target.values[key]
            except KeyError:
                raise messages.UNKNOWN_PROPERTY(name) from None

        return read

    def is_filled(self) -> bool:
        return bool(self.values)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self.values)

    @method("Свойство", "Property", out=1)
    def has_property(self, name: Value, result: Ref = _DISCARDED) -> bool:
        key = _normalize_key(name)
        if result is not _DISCARDED:
            result.value = self.values.get(key)
        return key in self.values


@global_type("Структура", "Structure")
class Structure(StructureBase):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(source: Value = "", *values: Value) -> Structure:
        return Structure._from_source(source, values, FixedStructure)

    def set_member(self, key: str, name: str, value: Value) -> None:
        if key not in self.values:
            raise messages.UNKNOWN_PROPERTY(name)
        self.values[key] = value

    @classmethod
    def create_member_setter(cls, key: str, name: str) -> Callable[[Any, Value], None]:
        def write(target: Structure, value: Value) -> None:
            if key not in target.values:
                raise messages.UNKNOWN_PROPERTY(name)
            target.values[key] = value

        return write

    @method("Вставить", "Insert")
    def insert(self, name: Value, value: Value = None) -> None:
        key = _normalize_key(name)
        if key not in self.values:
            self.names[key] = name if type(name) is str else to_string(name)
        self.values[key] = value

    @method("Удалить", "Delete")
    def delete(self, name: Value) -> None:
        if (key := _normalize_key(name)) in self.values:
            del self.values[key], self.names[key]

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self.values.clear()
        self.names.clear()


@global_type("ФиксированнаяСтруктура", "FixedStructure", title="Фиксированная структура")
class FixedStructure(StructureBase):
    __slots__ = ()

    @staticmethod
    @constructor(only=ONEC)
    def create_or_empty(source: Value = "", *values: Value) -> FixedStructure:
        return FixedStructure.create_instance(source, *values)

    @staticmethod
    @constructor()
    def create_instance(source: Value, *values: Value) -> FixedStructure:
        return FixedStructure._from_source(source, values, Structure)
