"""Reads a library function's arity and argument conversions from its Python signature."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Final, TypeAliasType, get_args, get_type_hints

from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_boolean, to_date, to_int32, to_number, to_string
from assay.bsl.runtime.values import Ref, Value

_UNBOUNDED: Final = 255

_CONVERSIONS: Final[frozendict[frozenset[Any], Callable[[Value], Value]]] = frozendict(
    {
        frozenset({str}): to_string,
        frozenset({int}): to_int32,
        frozenset({int, Decimal}): to_number,
        frozenset({bool}): to_boolean,
        frozenset({datetime}): to_date,
    }
)


@dataclass(frozen=True, slots=True)
class Parameter:
    required: bool
    default: Value
    by_reference: bool
    # None if the parameter accepts any value.
    convert: Callable[[Value], Value] | None
    # A class whose instances need no conversion.
    native_class: type | None


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Parameter, ...]
    variadic: bool
    is_function: bool
    # The class of every result, or None if it varies.
    returns: type | None

    @property
    def min_arguments(self) -> int:
        return sum(parameter.required for parameter in self.parameters)

    @property
    def max_arguments(self) -> int:
        return _UNBOUNDED if self.variadic else len(self.parameters)

    def get_parameter(self, index: int) -> Parameter:
        return self.parameters[min(index, len(self.parameters) - 1)]


@cache
def read_signature(function: Callable[..., Value], *, bound: bool = False) -> Signature:
    """Return the BSL signature of `function`. If `bound` is true, skip its first parameter, `self`."""
    hints = get_type_hints(function)
    python_parameters = list(inspect.signature(function).parameters.values())[bound:]
    variadic = bool(python_parameters) and python_parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL
    parameters = tuple(
        _read_parameter(parameter, hints[parameter.name], position)
        for position, parameter in enumerate(python_parameters, 1)
    )
    returns, *alternatives = _expand_hint(hints["return"])
    exact = not alternatives and isinstance(returns, type) and returns is not Any
    return Signature(parameters, variadic, hints["return"] is not NoneType, returns if exact else None)


def _expand_hint(hint: Any) -> tuple[Any, ...]:
    """Return the members of a union, or the hint alone, with type aliases resolved."""
    if isinstance(hint, TypeAliasType):
        return _expand_hint(hint.__value__)
    if isinstance(hint, UnionType):
        return tuple(member for argument in get_args(hint) for member in _expand_hint(argument))
    return (hint,)


def _read_parameter(parameter: inspect.Parameter, hint: Any, position: int) -> Parameter:
    has_default = parameter.default is not parameter.empty
    required = not has_default and parameter.kind is not parameter.VAR_POSITIONAL
    default = parameter.default if has_default else None
    classes = _expand_hint(hint)
    if Any in classes or Ref in classes:
        return Parameter(required, default, Ref in classes, None, None)
    conversion = _CONVERSIONS.get(frozenset(classes) - {NoneType})

    def convert_argument(value: Value) -> Value:
        if conversion is not None:
            return None if value is None and NoneType in classes else conversion(value)
        if isinstance(value, classes):
            return value
        raise messages.ARGUMENT_TYPE(position)

    native_class = None if conversion is to_int32 else classes[0]
    direct = conversion is not None and NoneType not in classes
    return Parameter(required, default, False, conversion if direct else convert_argument, native_class)
