"""`ОписаниеТипов`: a set of allowed types, and the conversion of values to them."""

from collections.abc import Callable, Iterable
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.qualifiers import (
    BinaryQualifiers,
    DateQualifiers,
    NumberQualifiers,
    StringQualifiers,
)
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.conversion import to_boolean, to_date, to_number, to_string
from assay.bsl.runtime.declarations import get_current_library
from assay.bsl.runtime.values import (
    BOOLEAN_TYPE,
    DATE_TYPE,
    EMPTY_DATE,
    NULL,
    NULL_TYPE,
    NUMBER_TYPE,
    STRING_TYPE,
    UNDEFINED_TYPE,
    BslObject,
    BslType,
    Value,
    get_bsl_type,
)

Qualifiers = NumberQualifiers | StringQualifiers | DateQualifiers | BinaryQualifiers

_TYPE_RANKS: Final = frozendict(
    {
        name: rank
        for rank, name in enumerate(("Булево", "ДвоичныеДанные", "Строка", "Дата", "Null", "Число", "Тип"))
    }
)
_CONVERSIONS: Final[frozendict[str, tuple[Callable[[Value], Value], Value]]] = frozendict(
    {
        BOOLEAN_TYPE.name: (to_boolean, False),
        STRING_TYPE.name: (to_string, ""),
        DATE_TYPE.name: (to_date, EMPTY_DATE),
        NUMBER_TYPE.name: (to_number, 0),
    }
)
_ONEC_CONVERSION_ORDER: Final = (STRING_TYPE.name, NUMBER_TYPE.name, BOOLEAN_TYPE.name, DATE_TYPE.name)
# The types whose default value in 1C is a new, empty collection.
_COLLECTIONS_WITH_DEFAULT: Final = (
    "Массив",
    "Структура",
    "Соответствие",
    "СписокЗначений",
    "ТаблицаЗначений",
)
_NO_VALUE = sentinel("_NO_VALUE")


def resolve_type_name(name: str) -> BslType:
    bsl_type = get_current_library().find_type(name, get_context().dialect)
    if bsl_type is None:
        if get_context().module_loader and name.isascii() and name.isalnum():
            # The catalogue lacks the English names of many types that cannot be constructed.
            raise Unsupported(f'Тип("{name}")')
        raise errors.UNREGISTERED_TYPE(name)
    return bsl_type


@global_type("ОписаниеТипов", "TypeDescription", title="Описание типов")
class TypeDescription(BslObject):
    """A set of allowed types with their qualifiers. An empty set allows any value."""

    __slots__ = ("_names", "binary", "date", "number", "string", "types")

    def __init__(self, types: Iterable[BslType] = (), *qualifiers: Qualifiers) -> None:
        distinct = dict.fromkeys(bsl_type for bsl_type in types if bsl_type != UNDEFINED_TYPE)
        self.types = tuple(
            sorted(distinct, key=lambda bsl_type: _TYPE_RANKS.get(bsl_type.name, len(_TYPE_RANKS)))
        )
        self._names = frozenset(bsl_type.name for bsl_type in self.types)
        self.number, self.string = NumberQualifiers(), StringQualifiers()
        self.date, self.binary = DateQualifiers(), BinaryQualifiers()
        for qualifier in qualifiers:
            if isinstance(qualifier, NumberQualifiers) and NUMBER_TYPE.name in self._names:
                self.number = qualifier
            elif isinstance(qualifier, StringQualifiers) and STRING_TYPE.name in self._names:
                self.string = qualifier
            elif isinstance(qualifier, DateQualifiers) and DATE_TYPE.name in self._names:
                self.date = qualifier
            elif isinstance(qualifier, BinaryQualifiers) and "ДвоичныеДанные" in self._names:
                self.binary = qualifier

    @staticmethod
    @constructor()
    def create_instance(source: Value = None, *arguments: Value) -> TypeDescription:
        if len(arguments) > 6:
            raise messages.UNKNOWN_CONSTRUCTOR("ОписаниеТипов")
        qualifiers: list[Qualifiers] = []
        qualifier_arguments = list(enumerate(arguments, 2))
        if isinstance(source, TypeDescription):
            added, removed = (*arguments, None, None)[:2]
            removed_types = _parse_types(removed, 3)
            types = [bsl_type for bsl_type in source.types if bsl_type not in removed_types]
            types += _parse_types(added, 2)
            qualifiers += source._get_qualifiers()
            del qualifier_arguments[:2]
        elif source is None or isinstance(source, str | Array):
            types = _parse_types(source, 1)
        else:
            raise messages.ARGUMENT_TYPE(1) if is_onec() else messages.ARGUMENT_VALUE(1)
        for position, qualifier in qualifier_arguments:
            if isinstance(qualifier, Qualifiers):
                qualifiers.append(qualifier)
            elif qualifier is not None:
                raise errors.NTH_ARGUMENT_TYPE(position)
        return TypeDescription(types, *qualifiers)

    def _get_qualifiers(self) -> tuple[Qualifiers, ...]:
        return self.number, self.string, self.date, self.binary

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, TypeDescription):
            return self is other
        return self._names == other._names and self._get_qualifiers() == other._get_qualifiers() and is_onec()

    def __hash__(self) -> int:
        return hash(self._names)

    def get_presentation(self) -> str:
        return ", ".join(map(to_string, self.types)) if is_onec() else super().get_presentation()

    @method("ПривестиЗначение", "AdjustValue")
    def adjust_value(self, value: Value = _NO_VALUE) -> Value:
        """Convert `value` to one of the allowed types. Without an argument, return the default value."""
        if not self.types:
            return None if value is _NO_VALUE else value
        if value is _NO_VALUE or (name := get_bsl_type(value).name) not in self._names:
            value = self._convert_value(value)
            name = get_bsl_type(value).name
        if name == NUMBER_TYPE.name:
            return self.number.adjust_value(value)
        if name == STRING_TYPE.name:
            return self.string.adjust_value(value)
        return self.date.adjust_value(value) if name == DATE_TYPE.name else value

    def _convert_value(self, value: Value) -> Value:
        onec = is_onec()
        composite = len(self.types) > 1
        if composite and (value is None or (onec and value in (_NO_VALUE, NULL))):
            return None
        for name in _ONEC_CONVERSION_ORDER if onec else _CONVERSIONS:
            if name in self._names:
                convert, empty = _CONVERSIONS[name]
                try:
                    return empty if value is _NO_VALUE else convert(value)
                except BslError:
                    if not (composite and onec):
                        return empty
        return _create_empty_object(self.types[0]) if onec and not composite else None

    @method("Типы", "Types")
    def list_types(self) -> Array:
        return Array(list(self.types))

    @method("СодержитТип", "ContainsType")
    def contains_type(self, bsl_type: Value) -> bool:
        if not isinstance(bsl_type, BslType):
            raise errors.NAMED_ARGUMENT_TYPE(1, "type")
        return len(self.types) > 1 if bsl_type == UNDEFINED_TYPE else bsl_type.name in self._names

    @getter("КвалификаторыЧисла", "NumberQualifiers")
    def get_number_qualifiers(self) -> Value:
        return self.number

    @getter("КвалификаторыСтроки", "StringQualifiers")
    def get_string_qualifiers(self) -> Value:
        return self.string

    @getter("КвалификаторыДаты", "DateQualifiers")
    def get_date_qualifiers(self) -> Value:
        return self.date

    @getter("КвалификаторыДвоичныхДанных", "BinaryDataQualifiers")
    def get_binary_qualifiers(self) -> Value:
        return self.binary


ANY_TYPE: Final = TypeDescription()


def _parse_types(argument: Value, position: int) -> list[BslType]:
    if argument is None:
        return []
    if isinstance(argument, str):
        charge_steps(argument.count(","))
        return [resolve_type_name(name) for name in map(str.strip, argument.split(",")) if name]
    if isinstance(argument, Array):
        return [item for item in argument.copy_items() if isinstance(item, BslType)]
    raise errors.NTH_ARGUMENT_TYPE(position)


def _create_empty_object(bsl_type: BslType) -> Value:
    if bsl_type == NULL_TYPE:
        return NULL
    library = get_current_library()
    if (value := library.runtime_types.create_empty_value(bsl_type)) is not None:
        return value
    if bsl_type.name not in _COLLECTIONS_WITH_DEFAULT:
        return None
    collection_class = library.classes.find_entry(bsl_type.name.lower(), get_context().dialect)
    assert collection_class is not None
    return collection_class()
