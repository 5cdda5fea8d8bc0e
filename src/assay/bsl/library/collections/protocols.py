"""Optional methods through which a `BslObject` supports generic library functions."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Final, Protocol, runtime_checkable

from assay.bsl.runtime.values import Value


@runtime_checkable
class Sortable(Protocol):
    def get_sort_key(self) -> tuple[Value, ...]:
        """Return the key that orders this object among objects of the same type."""


@runtime_checkable
class XmlConvertible(Protocol):
    """An immutable object that `XMLСтрока` accepts."""

    def to_xml_text(self) -> str: ...


@runtime_checkable
class HasDynamicProperties(Protocol):
    def get_property_names(self) -> Iterable[str]:
        """Return the names of the properties that the class does not declare, such as a structure's keys."""


# `implements(cls, protocol)`. It is cached because a protocol check is too slow to repeat for each value.
implements: Final[Callable[[type, type], bool]] = cache(issubclass)
