"""The functions that compiled code calls. It can access only `GLOBALS`, its session and its module."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Final, NoReturn

from assay.bsl import catalogue
from assay.bsl.dialect import Dialect
from assay.bsl.errors import BslError, ErrorKind, Limit, LimitExceeded, Unsupported
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.array import Array
from assay.bsl.library.error_info import ErrorInfo
from assay.bsl.runtime import messages, operators
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.conversion import to_boolean, to_number, to_string
from assay.bsl.runtime.declarations import Library, get_current_library
from assay.bsl.runtime.dispatch import get_member_resolver, raise_message
from assay.bsl.runtime.error_translation import translate_error
from assay.bsl.runtime.numbers import fit_integer
from assay.bsl.runtime.values import BslObject, BslType, Cell, Ref, Value


class _NotIndexable:
    def __getitem__(self, index: Value) -> NoReturn:
        raise messages.PRIMITIVE_INDEXED()

    def __setitem__(self, index: Value, value: Value) -> NoReturn:
        raise messages.PRIMITIVE_INDEXED()


_NOT_INDEXABLE: Final = _NotIndexable()


class ElementRef(Ref):
    __slots__ = ("_index", "_target")

    def __init__(self, target: Value, index: Value) -> None:
        self._target: Any = target if isinstance(target, BslObject) else _NOT_INDEXABLE
        self._index = index

    @property
    def value(self) -> Value:
        return self._target[self._index]

    @value.setter
    def value(self, value: Value) -> None:
        self._target[self._index] = value


class MemberRef(Ref):
    __slots__ = ("_name", "_read", "_target")

    def __init__(self, target: Value, name: str) -> None:
        self._target = target
        self._name = name
        self._read = get_member_resolver(get_context().dialect).resolve_getter(name, type(target))

    @property
    def value(self) -> Value:
        return self._read(self._target)

    @value.setter
    def value(self, value: Value) -> None:
        get_context().members.write(self._target, self._name, value)


def check_readable(ref: Ref) -> Ref:
    _ = ref.value
    return ref


class Jump(Exception):
    """Raised by `Перейти`, and caught by the block that contains the label."""

    def get_segment_index(self, labels: dict[str, int]) -> int:
        if self.args[0] not in labels:
            raise self
        return labels[self.args[0]]


class _OverBudgetRange:
    """A range that raises the step limit error once the remaining budget is spent."""

    def __init__(self, start: int, stop: int, max_iterations: int) -> None:
        self.start, self.stop = start, stop
        self._max_iterations = max_iterations

    def __iter__(self) -> Iterator[int]:
        yield from range(self.start, self.start + self._max_iterations + 1)
        raise get_context().create_step_limit_error()


def create_loop_range(first: int, last: Value, steps: int) -> Iterable[int]:
    """Return the values of a `Для` counter. `stop` is its final value, and `steps` is the iteration cost."""
    if type(last) is not int:
        last = to_number(last).__floor__() if is_within_bound(first, last) else first - 1
    if last < first:
        return range(first, first)
    context = get_context()
    if (last - first) * steps <= context.remaining_steps:
        return range(first, last + 1)
    if context.remaining_steps < 0:
        raise context.create_step_limit_error()
    return _OverBudgetRange(first, last + 1, context.remaining_steps // steps)


def charge_loop_batch(
    steps: int, previous_state: list[Value] | None, state: list[Value] | None
) -> list[Value] | None:
    """Charge `steps` for a batch of `Пока` iterations, and return `state`.

    `state` holds every variable that the loop changes, or is None if that is unknown. If it equals
    `previous_state`, the loop is infinite.
    """
    charge_steps(steps)
    if (
        state is not None
        and previous_state is not None
        and all(map(_is_identical, previous_state, state, strict=False))
    ):
        raise LimitExceeded(Limit.STEPS, "the loop never ends: it comes back to the same state")
    return state


def _is_identical(first: Value, second: Value) -> bool:
    if first is second or isinstance(first, BslObject):
        return first is second
    # Equal numbers can differ in their trailing zeros.
    return repr(first) == repr(second)


def is_within_bound(counter: Value, last: Value) -> bool:
    if type(counter) is type(last) is int:
        return bool(counter <= last)
    if get_context().dialect.converts_loop_bounds:
        return to_number(counter) <= to_number(last)
    return operators.compare(counter, last) <= 0


def create_iterator(collection: Value) -> Iterator[Value]:
    if type(collection) is Array:
        return iter(collection.items)
    if not isinstance(collection, BslObject):
        raise messages.NOT_ITERABLE()
    return iter(collection)


def create_guarded_iterator(collection: Value) -> Iterator[Value]:
    """Return an iterator that fails at the next iteration if `collection` is an array and was modified."""
    return _iterate_guarded(collection) if type(collection) is Array else create_iterator(collection)


def _iterate_guarded(array: Array) -> Iterator[Value]:
    items, length, version = array.items, len(array.items), array.version
    for item in items:
        yield item
        if array.version != version or len(items) != length:
            raise errors.COLLECTION_MODIFIED()


def check_count(value: Value) -> int:
    """Check that `value` is an integer, as type inference assumes for `Количество()` and `ВГраница()`."""
    if type(value) is not int:
        raise Unsupported("a method Количество or ВГраница that returns no whole number")
    return value


def resolve_constructor(
    library: Library, dialect: Dialect, name: str, count: int, has_skipped: bool
) -> Callable[..., Value]:
    key = name.lower()
    if cls := library.classes.find_entry(key, dialect):
        return get_member_resolver(dialect).resolve_constructor(cls, name, count, has_skipped)
    if library.types.find_entry(key, dialect):
        return partial(raise_message, messages.UNKNOWN_CONSTRUCTOR, name)
    if catalogue.get_type_names(dialect, key):
        return partial(raise_unsupported, f"Новый {name}")
    return partial(raise_message, messages.UNKNOWN_TYPE, name)


def create_object(type_or_name: Value, arguments: Value = None) -> Value:
    """Implement `Новый(type, arguments)`."""
    library = get_current_library()
    name = type_or_name.name if isinstance(type_or_name, BslType) else to_string(type_or_name)
    values = list(create_iterator(arguments)) if isinstance(arguments, BslObject) else []
    if runtime_type := library.runtime_types.find_type(name.lower()):
        empty = None if values else library.runtime_types.create_reference(runtime_type, None)
        return empty or raise_unsupported(f"Новый({name})")
    return resolve_constructor(library, get_context().dialect, name, len(values), False)(*values)


def create_raised_error(value: Value) -> BslError:
    """Return the error that `ВызватьИсключение value` raises."""
    return value.to_error() if isinstance(value, ErrorInfo) else BslError(to_string(value), ErrorKind.RAISED)


def enter_handler(caught: Exception) -> None:
    error = translate_error(caught)
    if not isinstance(error, BslError):
        raise error from None
    context = get_context()
    if context.on_error is not None:
        context.on_error(error)
    context.handled_errors.append(error)


def create_limit_error() -> LimitExceeded:
    context = get_context()
    if context.remaining_steps < 0:
        return context.create_step_limit_error()
    return LimitExceeded(Limit.DEPTH, f"calls nested more than {context.limits.depth:,} deep")


def find_module(name: str) -> Value:
    context = get_context()
    if module := context.modules.get(name.lower()):
        return module
    if context.module_loader is None:
        raise Unsupported(f"the module {name}, which is not loaded")
    return context.module_loader.get_common_module(name)


def raise_read_only(name: str, value: Value) -> NoReturn:
    raise messages.READ_ONLY(name)


def raise_unsupported(name: str, *arguments: Value) -> NoReturn:
    raise Unsupported(name)


_EXPOSED_OBJECTS: Final[tuple[Any, ...]] = (
    *(bool, int, isinstance, len, list, str, type),
    *(Array, BslObject, operators.CollatedString, Cell, ElementRef, Jump, MemberRef),
    *(operators.add, operators.subtract, operators.multiply, operators.divide, operators.modulo),
    *(operators.negate, operators.compare, operators.concatenate, fit_integer, to_boolean, to_number),
    *(operators.divide_and_truncate, check_count, check_readable, create_object, find_module),
    *(create_iterator, create_guarded_iterator, create_loop_range, is_within_bound, charge_loop_batch),
    *(enter_handler, create_raised_error, create_limit_error, raise_unsupported, raise_read_only),
)
GLOBALS: Final[dict[str, Any]] = {
    # An inlined `array[index]` or `a < b` raises a native Python exception.
    "CatchableErrors": (BslError, IndexError, TypeError),
    "not_indexable": _NOT_INDEXABLE,
    **{exposed.__name__: exposed for exposed in _EXPOSED_OBJECTS},
}
