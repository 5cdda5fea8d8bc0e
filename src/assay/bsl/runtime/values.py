"""How BSL values are held in Python.

| BSL | Python |
|---|---|
| Неопределено, Null | `None`, `NULL` |
| Булево, Строка, Дата | `bool`, `str`, naive `datetime` |
| Число | `int`, or `Decimal` where it has digits after the point |
| Тип | `BslType` |
| everything else | a subclass of `BslObject` |

Python's `==` and `hash` are BSL's equality, except that Python takes `True` for 1.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from operator import ge, gt, le, lt
from typing import Any, Final

from assay.bsl import catalogue
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context

# The language is dynamically typed, and so are the library's parameters that take any value.
type Value = Any
type Number = int | Decimal

EMPTY_DATE: Final = datetime(1, 1, 1)


class Null:
    __slots__ = ()

    def __repr__(self) -> str:
        return "NULL"

    def __reduce__(self) -> str:
        return "NULL"


NULL: Final = Null()


@dataclass(frozen=True, slots=True)
class BslType:
    """A value of type `Тип`. `name` identifies it, and `title` is its presentation in 1C if that differs."""

    name: str
    english: str = field(default="", compare=False)
    title: str = field(default="", compare=False)

    def get_presentation(self) -> str:
        return (self.title if get_context().dialect.russian_locale else self.english) or self.name


UNDEFINED_TYPE: Final = BslType("Неопределено", "Undefined", "Не определено")
NULL_TYPE: Final = BslType("Null", "Null")
BOOLEAN_TYPE: Final = BslType("Булево", "Boolean")
NUMBER_TYPE: Final = BslType("Число", "Number")
STRING_TYPE: Final = BslType("Строка", "String")
DATE_TYPE: Final = BslType("Дата", "Date")
TYPE_TYPE: Final = BslType("Тип", "Type")

PRIMITIVE_TYPES: Final[frozendict[type, BslType]] = frozendict(
    {
        type(None): UNDEFINED_TYPE,
        Null: NULL_TYPE,
        bool: BOOLEAN_TYPE,
        int: NUMBER_TYPE,
        Decimal: NUMBER_TYPE,
        str: STRING_TYPE,
        datetime: DATE_TYPE,
        BslType: TYPE_TYPE,
    }
)


def get_bsl_type(value: Value) -> BslType:
    return PRIMITIVE_TYPES.get(type(value)) or value.bsl_type


def create_ordering_error(left: Value, right: Value) -> BslError:
    names = dict.fromkeys(f"'{get_bsl_type(value).name}'" for value in (left, right))
    return messages.UNORDERED(" and ".join(names))


class Ref:
    """A mutable reference to a value, as passed to a by-reference parameter."""

    __slots__ = ()
    value: Value


class Cell(Ref):
    """A boxed variable, which more than one method can access."""

    __slots__ = ("value",)

    def __init__(self, value: Value = None) -> None:
        self.value = value


def _create_comparison_method(predicate: Callable[[int, int], bool]) -> Callable[[BslObject, Value], bool]:
    return lambda self, other: (
        predicate(self.compare_to(other), 0) if isinstance(other, BslObject) else NotImplemented
    )


class BslObject:
    """The base class of all objects.

    Members are declared with `assay.bsl.declare`, and the `*_member` hooks handle undeclared names. A hook
    receives the name in lower case as `key`, and as written in the program as `name`.
    """

    __slots__ = ()

    @property
    def bsl_type(self) -> BslType:
        """Set by `global_type`. Override it where the type depends on the instance."""
        raise NotImplementedError

    def __getitem__(self, index: Value) -> Value:
        if type(index) is str:
            return get_context().members.read(self, index)
        raise messages.NOT_INDEXABLE()

    def __setitem__(self, index: Value, value: Value) -> None:
        if type(index) is not str:
            raise messages.NOT_INDEXABLE()
        get_context().members.write(self, index, value)

    def __iter__(self) -> Iterator[Value]:
        raise messages.NOT_ITERABLE()

    def get_member(self, key: str, name: str) -> Value:
        """Read a property that is not declared, such as a structure's key."""
        self._raise_if_unsupported(key, name, is_method=False)
        raise messages.UNKNOWN_PROPERTY(name)

    def set_member(self, key: str, name: str, value: Value) -> None:
        self.get_member(key, name)
        raise messages.READ_ONLY(name)

    def call_member(self, key: str, name: str, arguments: Sequence[Value], as_function: bool) -> Value:
        """Call a method that is not declared. An argument may be a `Ref` or `SKIPPED`."""
        self._raise_if_unsupported(key, name, is_method=True)
        raise messages.UNKNOWN_METHOD(name)

    @classmethod
    def create_member_getter(cls, key: str, name: str) -> Callable[[Any], Value]:
        """Return the getter for one `x.Name` call site. Override it to avoid calling `get_member`."""
        return lambda target: target.get_member(key, name)

    @classmethod
    def create_member_setter(cls, key: str, name: str) -> Callable[[Any, Value], None]:
        return lambda target, value: target.set_member(key, name, value)

    def get_presentation(self) -> str:
        """Return the result of `Строка(x)`."""
        return self.bsl_type.name

    def is_filled(self) -> bool:
        """Return the result of `ЗначениеЗаполнено(x)`."""
        return True

    def compare_to(self, other: Value) -> int:
        """Return the sign of `self - other`, for `<` and `>`."""
        raise create_ordering_error(self, other)

    # Compiled code uses Python's own operators.
    __lt__, __le__, __gt__, __ge__ = map(_create_comparison_method, (lt, le, gt, ge))

    def _raise_if_unsupported(self, key: str, name: str, *, is_method: bool) -> None:
        type_name = self.bsl_type.name
        if catalogue.has_member(get_context().dialect, type_name, key, is_method=is_method):
            raise Unsupported(f"{type_name}.{name}")
