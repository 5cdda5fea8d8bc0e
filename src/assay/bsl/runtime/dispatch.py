"""Resolves `x.Name`, `x.Name()` and `Новый Name` for a class, once per call site.

Names from a program are only used as keys of these tables, never as Python attribute names.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from typing import Final, NoReturn

from assay.bsl.dialect import Dialect
from assay.bsl.errors import BslError
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.declarations import Declaration, NameTable, Role, get_declarations
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Cell, Ref, Value

type Call = Callable[..., Value]

_ERROR_PREFIXES: Final = frozendict(
    {
        Role.FUNCTION: messages.METHOD_FAILED,
        Role.METHOD: messages.METHOD_FAILED,
        Role.SETTER: messages.ASSIGNMENT_FAILED,
        Role.CONSTRUCTOR: messages.CONSTRUCTOR_FAILED,
    }
)


# An argument that is omitted between commas.
SKIPPED = sentinel("SKIPPED")


class CallSite(dict[type, Call]):
    """The inline cache of one member access: maps each receiver class to the function to call."""

    __slots__ = ("_resolve",)

    def __init__(self, resolve: Callable[[type], Call]) -> None:
        self._resolve = resolve

    def __missing__(self, cls: type) -> Call:
        call = self[cls] = self._resolve(cls)
        return call


class MemberResolver:
    """Resolves the members of any class for one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def find_member(self, cls: type, role: Role, name: str) -> Declaration | None:
        return _collect_declarations(cls)[role].find_entry(name.lower(), self._dialect)

    def read(self, target: Value, name: str) -> Value:
        """Return `target[name]`, where `name` is known only at run time."""
        return self.resolve_getter(name, type(target))(target)

    def write(self, target: Value, name: str, value: Value) -> None:
        self.resolve_setter(name, type(target))(target, value)

    def resolve_getter(self, name: str, cls: type) -> Call:
        if not issubclass(cls, BslObject):
            return partial(raise_message, messages.NOT_AN_OBJECT, name)
        declaration = self.find_member(cls, Role.GETTER, name)
        return declaration.implementation if declaration else cls.create_member_getter(name.lower(), name)

    def resolve_setter(self, name: str, cls: type) -> Call:
        if not issubclass(cls, BslObject):
            return partial(raise_message, messages.NOT_AN_OBJECT, name)
        if declaration := self.find_member(cls, Role.SETTER, name):
            write, parameter = self.adapt_call(declaration, 1), declaration.signature.get_parameter(0)
            if self._dialect.converts_assigned or parameter.convert is None:
                return write
            return partial(_assign_strictly, write, (int, Decimal, parameter.native_class))
        if self.find_member(cls, Role.GETTER, name):
            return partial(raise_message, messages.READ_ONLY, name)
        return cls.create_member_setter(name.lower(), name)

    def resolve_method(self, name: str, count: int, as_function: bool, irregular: bool, cls: type) -> Call:
        """Return a function of the receiver and `count` arguments. For `irregular`, see `adapt_call`."""
        if not issubclass(cls, BslObject):
            return partial(raise_message, messages.NOT_AN_OBJECT, name)
        key = name.lower()
        declaration = self.find_member(cls, Role.METHOD, name)
        if declaration is None:
            return lambda target, *arguments: target.call_member(key, name, arguments, as_function)
        signature = declaration.signature
        if count > signature.max_arguments:
            return partial(raise_message, messages.TOO_MANY_ARGUMENTS, name)
        if count < signature.min_arguments:
            return partial(raise_message, messages.TOO_FEW_ARGUMENTS, name)
        if as_function and not signature.is_function:
            return partial(raise_message, messages.PROCEDURE_AS_FUNCTION, name)
        return self.adapt_call(declaration, count, irregular=irregular or declaration.out is not None)

    def resolve_constructor(self, cls: type, name: str, count: int, has_skipped: bool) -> Call:
        declaration = self.find_member(cls, Role.CONSTRUCTOR, "Новый")
        if (
            declaration is None
            or not declaration.signature.min_arguments <= count <= declaration.signature.max_arguments
        ):
            return partial(raise_message, messages.UNKNOWN_CONSTRUCTOR, name)
        return self.adapt_call(replace(declaration, name=name), count, irregular=has_skipped)

    def adapt_call(self, declaration: Declaration, count: int, *, irregular: bool = False) -> Call:
        """Return the implementation with only the wrappers that a call with `count` arguments needs.

        If `irregular` is true, an argument may be `SKIPPED`, a `Ref` for a by-value parameter, or a plain
        value for a `Ref` parameter.
        """
        call = declaration.implementation
        if declaration.cost is not None:
            call = _wrap_with_cost(call, declaration.cost)
        receiver_count = int(declaration.role in (Role.METHOD, Role.SETTER))
        parameters = [
            (receiver_count + index, declaration.signature.get_parameter(index)) for index in range(count)
        ]
        checks = [
            (index, parameter.native_class, parameter.convert)
            for index, parameter in parameters
            if parameter.convert
        ]
        if checks:
            call = _wrap_with_conversions(call, checks, receiver_count + count)
        if irregular:
            call = _wrap_with_normalization(
                call, declaration, receiver_count, self._dialect.skips_any_argument
            )
        if self._dialect.names_failed_call and not declaration.intrinsic:
            call = _wrap_with_error_prefix(call, _ERROR_PREFIXES[declaration.role], declaration.name)
        return call


get_member_resolver: Final = cache(MemberResolver)


@cache
def _collect_declarations(cls: type) -> dict[Role, NameTable[Declaration]]:
    tables: dict[Role, NameTable[Declaration]] = {role: NameTable() for role in Role}
    for base in reversed(cls.__mro__):
        for attribute in vars(base):
            for declaration in get_declarations(getattr(base, attribute, None)):
                # A subclass overrides a member without declaring it again.
                override = replace(declaration, implementation=getattr(cls, attribute))
                tables[declaration.role].add(
                    (declaration.name, declaration.english), declaration.only, override
                )
    return tables


def raise_message(message: Message, name: str, *_arguments: Value) -> NoReturn:
    """Raise `message` for `name`. With both bound, this replaces a call that must fail at run time."""
    raise message(name)


def _assign_strictly(
    write: Call, allowed_classes: tuple[type | None, ...], target: Value, value: Value
) -> None:
    if type(value) not in allowed_classes:
        raise messages.ARGUMENT_TYPE(1)
    write(target, value)


def _wrap_with_cost(call: Call, cost: Callable[[Value], int]) -> Call:
    def call_and_charge(*arguments: Value) -> Value:
        result = call(*arguments)
        charge_steps(cost(result))
        return result

    return call_and_charge


def _wrap_with_conversions(
    call: Call, checks: Sequence[tuple[int, type | None, Callable[[Value], Value]]], count: int
) -> Call:
    if count == 1:
        _, expected_class, convert_argument = checks[0]
        return lambda argument: call(
            argument if type(argument) is expected_class else convert_argument(argument)
        )

    def convert_and_call(*arguments: Value) -> Value:
        for index, native_class, convert in checks:
            if type(arguments[index]) is not native_class:
                arguments = (*arguments[:index], convert(arguments[index]), *arguments[index + 1 :])
        return call(*arguments)

    return convert_and_call


def _wrap_with_normalization(
    call: Call, declaration: Declaration, receiver_count: int, skips_any: bool
) -> Call:
    signature = declaration.signature

    def normalize_argument(index: int, argument: Value) -> Value:
        parameter = signature.get_parameter(index)
        if argument is SKIPPED:
            if not skips_any and declaration.intrinsic:
                return None
            if not skips_any and parameter.required and declaration.role is Role.METHOD:
                raise messages.MISSED_ARGUMENT()
            return Cell() if parameter.by_reference else parameter.default
        if isinstance(argument, Ref):
            return argument if parameter.by_reference else argument.value
        return Cell(argument) if parameter.by_reference else argument

    return lambda *arguments: call(
        *arguments[:receiver_count],
        *map(normalize_argument, range(len(arguments)), arguments[receiver_count:], strict=False),
    )


def _wrap_with_error_prefix(call: Call, prefix: Message, name: str) -> Call:
    def call_and_prefix_error(*arguments: Value) -> Value:
        try:
            return call(*arguments)
        except BslError as cause:
            error = prefix(name, cause.message)
            error.kind, error.cause = cause.kind, cause
            raise error from None

    return call_and_prefix_error
