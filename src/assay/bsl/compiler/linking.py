"""Describes the library objects that generated code uses as plain data, so that the code can be stored."""

from dataclasses import dataclass
from functools import partial
from types import CodeType

from assay.bsl.compiler.runtime_helpers import resolve_constructor
from assay.bsl.dialect import Dialect
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.dispatch import CallSite, get_member_resolver


@dataclass(frozen=True, slots=True)
class Unit:
    """Executing `code` with `constants` and `runtime_helpers.GLOBALS` defines the function of one routine."""

    code: CodeType
    constants: dict[str, object]


@dataclass(frozen=True, slots=True)
class PropertyLink:
    name: str
    is_assignment: bool = False


@dataclass(frozen=True, slots=True)
class MethodLink:
    name: str
    argument_count: int
    as_function: bool
    irregular: bool


@dataclass(frozen=True, slots=True)
class GlobalLink:
    key: str


@dataclass(frozen=True, slots=True)
class FunctionLink:
    key: str
    argument_count: int
    has_skipped: bool


@dataclass(frozen=True, slots=True)
class ConstructorLink:
    name: str
    argument_count: int
    has_skipped: bool


def link_unit(unit: Unit, library: Library, dialect: Dialect) -> Unit:
    """Return `unit` with each link among its constants replaced by the object that it describes."""
    constants = {name: _resolve_link(value, library, dialect) for name, value in unit.constants.items()}
    return Unit(unit.code, constants)


def _resolve_link(constant: object, library: Library, dialect: Dialect) -> object:
    members = get_member_resolver(dialect)
    match constant:
        case PropertyLink(name, is_assignment):
            return CallSite(
                partial(members.resolve_setter if is_assignment else members.resolve_getter, name)
            )
        case MethodLink(name, argument_count, as_function, irregular):
            return CallSite(partial(members.resolve_method, name, argument_count, as_function, irregular))
        case FunctionLink(key, argument_count, has_skipped):
            function = library.functions.find_entry(key, dialect)
            assert function is not None
            return members.adapt_call(function, argument_count, irregular=has_skipped)
        case GlobalLink(key):
            getter = library.globals.find_entry(key, dialect)
            assert getter is not None
            return getter.implementation
        case ConstructorLink(name, argument_count, has_skipped):
            return resolve_constructor(library, dialect, name, argument_count, has_skipped)
    return constant
