"""System enumerations, such as `НаправлениеСортировки`."""

import re
from collections.abc import Iterator
from typing import Final

from assay.bsl.dialect import Dialect
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime import messages
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import BslObject, BslType, Value

_WORD_START: Final = r"(?<=[а-яё])[А-ЯЁ](?=[а-яё])"


class EnumValue(BslObject):
    __slots__ = ("english", "name", "owner", "title")

    def __init__(self, owner: Enumeration, name: str, english: str = "", title: str = "") -> None:
        self.owner = owner
        self.name = name
        self.english = english or name
        self.title = title

    @property
    def bsl_type(self) -> BslType:
        return self.owner.value_type

    def get_presentation(self) -> str:
        if not is_onec():
            return self.english
        return self.title or re.sub(_WORD_START, lambda capital: " " + capital[0].lower(), self.name)


class Enumeration(BslObject):
    """A system enumeration. Each of `values` has the form `"RussianName [EnglishName [title]]"`.

    The title is the member's presentation in 1C. It defaults to the Russian name split into words.
    """

    __slots__ = ("_by_key", "_only", "value_type", "values")

    def __init__(self, name: str, english: str, *values: str, only: Dialect | None = None) -> None:
        self.value_type = BslType(name, english)
        self.values = tuple(EnumValue(self, *names.split(" ", 2)) for names in values)
        self._by_key = {key.lower(): value for value in self.values for key in (value.name, value.english)}
        self._only = only

    def declare_in(self, library: Library) -> None:
        library.add_type(self.value_type, self._only)
        library.add_constant(self.value_type.name, self.value_type.english, self, self._only)

    @property
    def bsl_type(self) -> BslType:
        return BslType("Перечисление" + self.value_type.name, "Enum" + self.value_type.english)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values)

    def get_member(self, key: str, name: str) -> Value:
        return self._by_key.get(key) or super().get_member(key, name)

    def get_value(self, name: str) -> EnumValue:
        """Return the member with the Russian or English `name`."""
        return self._by_key[name.lower()]

    def check_argument(self, value: Value, position: int, default: EnumValue | None = None) -> EnumValue:
        """Return `value` if it is a member of this enumeration, else raise for argument `position`.

        `Неопределено` selects `default`, or the first member if `default` is None.
        """
        if value is None:
            return default or self.values[0]
        if isinstance(value, EnumValue) and value.owner is self:
            return value
        raise messages.ARGUMENT_TYPE(position)
