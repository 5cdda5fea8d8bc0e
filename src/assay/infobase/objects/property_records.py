"""Platform types that only hold properties, such as the settings that a session stores but never applies."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import PlatformObject


class PropertyRecord(PlatformObject):
    __slots__ = ("values",)

    # The initial value of each property, by `Русское/English` name. A class stands for a new instance.
    defaults: ClassVar[Mapping[str, Value]]
    is_read_only: ClassVar[bool] = False

    def __init__(self) -> None:
        # Keyed by Russian name.
        self.values = {
            names.partition("/")[0]: value() if isinstance(value, type) else value
            for names, value in self.defaults.items()
        }

    def get_property_names(self) -> Iterator[str]:
        return (name for names in self.defaults for name in names.split("/"))

    def get_member(self, key: str, name: str) -> Value:
        russian = self._find_russian_name(key)
        return super().get_member(key, name) if russian is None else self.values[russian]

    def set_member(self, key: str, name: str, value: Value) -> None:
        russian = self._find_russian_name(key)
        if russian is None or self.is_read_only:
            super().set_member(key, name, value)
        else:
            self.values[russian] = value

    def _find_russian_name(self, key: str) -> str | None:
        return next(
            (names.partition("/")[0] for names in self.defaults if key in names.lower().split("/")), None
        )
