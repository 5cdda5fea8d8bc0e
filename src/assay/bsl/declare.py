"""Decorators that give Python functions and classes their BSL names.

    @global_function("Лев", "Left", intrinsic=True, cost=len)
    def get_left(text: str, count: int) -> str: ...

The Python signature defines the arity: a default makes a parameter optional, and `-> None` declares a
procedure. The annotation of a parameter selects how its argument is passed:

| Annotation | The argument |
|---|---|
| `Value` | is passed unchanged |
| `str`, `int`, `Number`, `bool`, `datetime` | is converted, or raises a conversion error; `int` truncates |
| any other class, or a union | must be an instance, otherwise it raises an argument type error |
| `X | None` | as for `X`, but `Неопределено` is also accepted |
| `Ref` | is the caller's variable: assign to its `value` |

By default a call costs only the step of its statement. `cost` computes additional steps from the result. If
the work depends on anything else or can be very large, call `charge_steps` before doing it. `only` restricts
a declaration to one dialect, where it takes precedence over a declaration for both.

A decorator only marks its function or class. It becomes global in a `Library` that lists it or its module.
"""

from collections.abc import Callable
from typing import Any

from assay.bsl.dialect import Dialect
from assay.bsl.runtime.declarations import Cost, Declaration, Role, TypeDeclaration
from assay.bsl.runtime.values import BslObject, BslType


def global_function[F: Callable[..., Any]](
    name: str,
    english: str = "",
    *,
    only: Dialect | None = None,
    cost: Cost | None = None,
    intrinsic: bool = False,
) -> Callable[[F], F]:
    return _create_marker(Role.FUNCTION, name, english, only, cost, intrinsic=intrinsic)


def global_property[F: Callable[..., Any]](
    name: str, english: str = "", *, only: Dialect | None = None
) -> Callable[[F], F]:
    """Declare a read-only global. The function is called at each read."""
    return _create_marker(Role.GETTER, name, english, only)


def global_type[C: type[BslObject]](
    name: str, english: str = "", *, title: str = "", only: Dialect | None = None
) -> Callable[[C], C]:
    """Declare a type that `Тип` and `Новый` can name, and set the class's `bsl_type`."""

    def mark_class(cls: C) -> C:
        bsl_type = BslType(name, english, title)
        cls.bsl_type = bsl_type  # type: ignore[method-assign,assignment]
        cls.bsl_type_declaration = TypeDeclaration(bsl_type, only)  # type: ignore[attr-defined]
        return cls

    return mark_class


def method[F: Callable[..., Any]](
    name: str,
    english: str = "",
    *,
    only: Dialect | None = None,
    cost: Cost | None = None,
    out: int | None = None,
) -> Callable[[F], F]:
    """Declare a method. `out` is the 0-based index of its `Ref` parameter, if it has one."""
    return _create_marker(Role.METHOD, name, english, only, cost, out=out)


def getter[F: Callable[..., Any]](
    name: str, english: str = "", *, only: Dialect | None = None
) -> Callable[[F], F]:
    return _create_marker(Role.GETTER, name, english, only)


def setter[F: Callable[..., Any]](
    name: str, english: str = "", *, only: Dialect | None = None
) -> Callable[[F], F]:
    return _create_marker(Role.SETTER, name, english, only)


def constructor[F: Callable[..., Any]](*, only: Dialect | None = None) -> Callable[[F], F]:
    """Declare the static method that implements `Новый`. Apply it below `@staticmethod`."""
    return _create_marker(Role.CONSTRUCTOR, "Новый", "", only)


def _create_marker[F: Callable[..., Any]](
    role: Role,
    name: str,
    english: str,
    only: Dialect | None,
    cost: Cost | None = None,
    *,
    intrinsic: bool = False,
    out: int | None = None,
) -> Callable[[F], F]:
    def mark_function(implementation: F) -> F:
        declaration = Declaration(role, name, english, implementation, only, cost, intrinsic, out)
        vars(implementation).setdefault("bsl_declarations", []).append(declaration)
        return implementation

    return mark_function
