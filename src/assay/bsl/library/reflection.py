"""Functions on values of any type: conversion, type lookup, emptiness and property copying."""

from decimal import Decimal
from functools import cache
from typing import Final

from assay.bsl.declare import constructor, global_function, global_type
from assay.bsl.dialect import ONEC, Dialect
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import EnumValue
from assay.bsl.library.collections.protocols import HasDynamicProperties, implements
from assay.bsl.library.collections.type_description import resolve_type_name
from assay.bsl.library.strings import is_blank
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.conversion import to_boolean, to_number, to_string
from assay.bsl.runtime.declarations import Role, get_declarations
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import EMPTY_DATE, NULL, BslObject, BslType, Value, get_bsl_type

_INVALID_NAME_LIST: Final = Message(
    ErrorKind.ARGUMENT_TYPE,
    "Invalid type of argument number {0} '{1}'",
    "Несоответствие типов (параметр номер '{0}')",
)
_COM_UNAVAILABLE: Final = errors.define_dotnet_error(
    "TypeLoadException", "Тип {0} не найден!", ErrorKind.UNKNOWN_TYPE, "COM-объекты доступны только в Windows"
)
_IGNORED_ERROR_KINDS: Final = (ErrorKind.UNKNOWN_PROPERTY, ErrorKind.READ_ONLY)
_ABSENT = sentinel("_ABSENT")


@global_type("COMОбъект", "COMObject")
class ComObject(BslObject):
    """Construction always fails, as it does on the real engines under Linux."""

    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(name: str, *arguments: Value) -> Value:
        raise _COM_UNAVAILABLE(name)


@global_function("Строка", "String", intrinsic=True)
def convert_to_string(value: Value) -> str:
    return value if type(value) is str else to_string(value)


@global_function("Число", "Number", intrinsic=True)
def convert_to_number(value: Value) -> Value:
    return to_number(value)


@global_function("Булево", "Boolean", intrinsic=True)
def convert_to_boolean(value: Value) -> bool:
    return to_boolean(value)


@global_function("Тип", "Type", intrinsic=True)
def get_type_by_name(name: str) -> BslType:
    return resolve_type_name(name)


@global_function("ТипЗнч", "TypeOf", intrinsic=True)
def get_value_type(value: Value) -> BslType:
    return get_bsl_type(value)


@global_function("ЗначениеЗаполнено", "ValueIsFilled")
def is_filled(value: Value) -> bool:
    value_class = type(value)
    if value_class is str:
        return not is_blank(value)
    if value_class is int or value_class is Decimal:
        return bool(value)
    if isinstance(value, BslObject):
        return value.is_filled()
    return value is not None and value is not NULL and value != EMPTY_DATE


@global_function("ОбновитьПовторноИспользуемыеЗначения", "RefreshReusableValues", only=ONEC)
def refresh_reusable_values() -> None:
    get_context().reusable_results.clear()


@cache
def _list_declared_properties(cls: type, dialect: Dialect) -> tuple[str, ...]:
    return tuple(
        declaration.name
        for base in cls.__mro__
        for member in vars(base).values()
        for declaration in get_declarations(member)
        if declaration.role is Role.GETTER and declaration.only in (None, dialect)
    )


def _list_properties(value: Value) -> list[str]:
    """Return the names of the declared properties of `value`, followed by its dynamic ones."""
    value_class: type = type(value)
    dynamic_names = value.get_property_names() if implements(value_class, HasDynamicProperties) else ()
    return [*_list_declared_properties(value_class, get_context().dialect), *dynamic_names]


def _parse_name_list(names: Value, position: int, parameter: str) -> list[str] | None:
    if names is not None and type(names) is not str:
        raise _INVALID_NAME_LIST(position, parameter)
    return None if names is None else [name for name in map(str.strip, names.split(",")) if name]


def _read_property(source: Value, name: str) -> Value:
    try:
        return get_context().members.read(source, name)
    except BslError as error:
        if error.kind not in _IGNORED_ERROR_KINDS:
            raise
        return _ABSENT


@global_function("ЗаполнитьЗначенияСвойств", "FillPropertyValues")
def fill_properties(target: Value, source: Value, included: Value = None, excluded: Value = None) -> None:
    onec = is_onec()
    for position, argument in enumerate((target, source), 1):
        if argument is not None and (not isinstance(argument, BslObject) or isinstance(argument, EnumValue)):
            raise messages.ARGUMENT_TYPE(position)
    names = _parse_name_list(included, 3, "filledProperties")
    excluded_names = _parse_name_list(excluded, 4, "ignoredProperties") or []
    if target is None or source is None:
        raise errors.make_null_reference_error(1 if target is None else 2)
    members = get_context().members
    if names is not None and onec:
        charge_steps(len(names))
        for name in reversed(names):
            members.write(target, name, members.read(source, name))
        return
    if names is not None:
        # Raise an error before copying anything if `target` lacks a listed property.
        for name in names:
            members.read(target, name)
    else:
        # Read only the properties that `target` has, because reading an attribute of a reference accesses the
        # infobase.
        target_keys = {name.lower() for name in _list_properties(target)}
        target_keys -= {name.lower() for name in excluded_names if onec}
        names = [
            name
            for name in _list_properties(source)
            if name.lower() in target_keys and name not in excluded_names
        ]
    charge_steps(len(names))
    for name in names:
        if (value := _read_property(source, name)) is not _ABSENT:
            try:
                members.write(target, name, value)
            except BslError as error:
                if error.kind not in _IGNORED_ERROR_KINDS:
                    raise
