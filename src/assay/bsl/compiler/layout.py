"""What a loaded module needs to know about its methods and variables, without their syntax trees."""

from dataclasses import dataclass
from typing import NamedTuple

from assay.bsl.compiler.symbols import Routine, Scope
from assay.bsl.runtime.values import Value


class ParameterLayout(NamedTuple):
    # The generated function takes a `Ref` rather than a value.
    is_reference: bool
    is_optional: bool
    default: Value


class MethodLayout(NamedTuple):
    slot: str
    is_function: bool
    exported: bool
    parameters: tuple[ParameterLayout, ...]


class VariableLayout(NamedTuple):
    slot: str
    exported: bool


@dataclass(frozen=True, slots=True)
class Layout:
    # Keyed by lower-case name.
    methods: dict[str, MethodLayout]
    variables: dict[str, VariableLayout]
    # The lower-case names of the body's variables, or None if the body is empty.
    body_variables: tuple[str, ...] | None
    # By slot, the names of the library functions that the routine calls.
    library_calls: dict[str, frozenset[str]]


def build_layout(scope: Scope, body: Routine) -> Layout:
    return Layout(
        {key: _build_method_layout(method) for key, method in scope.methods.items()},
        {key: VariableLayout(variable.slot, variable.exported) for key, variable in scope.variables.items()},
        tuple(body.variables) if body.body else None,
        {method.slot: frozenset(method.library_calls) for method in scope.methods.values()},
    )


def _build_method_layout(method: Routine) -> MethodLayout:
    parameters = tuple(
        ParameterLayout(
            parameter.by_reference and parameter.boxed,
            parameter.default is not None,
            parameter.default.value if parameter.default else None,
        )
        for parameter in method.parameters
    )
    return MethodLayout(method.slot, method.is_function, method.exported, parameters)
