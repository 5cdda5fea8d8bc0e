"""A metadata object as its source files declare it, in a form that does not depend on their format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

type PropertyValue = str | list[str] | dict[str, str]


@dataclass(frozen=True)
class Definition:
    """`kind` and the keys of `properties` are Designer XML tags. An empty property is omitted.

    A type is a mapping: `Types` has space-separated English type names, and the other keys are qualifiers.
    A text in several languages maps language codes to text. A single value has the keys `type` and `value`.
    """

    kind: str
    name: str
    properties: Mapping[str, PropertyValue] = field(default_factory=dict)
    children: Sequence[Definition] = ()
    # The name of the extension that adds this object, or "" for an object of the configuration.
    extension: str = ""

    def get_text(self, key: str, default: str = "") -> str:
        value = self.properties.get(key)
        return value if isinstance(value, str) else default

    def get_flag(self, key: str, default: bool = False) -> bool:
        return self.get_text(key, "true" if default else "false") == "true"

    def get_number(self, key: str, default: int = 0) -> int:
        return int(self.get_text(key) or default)

    def get_list(self, key: str) -> Sequence[str]:
        """Return the items of a list, or the keys of a mapping."""
        value = self.properties.get(key, ())
        return [value] if isinstance(value, str) else list(value)

    def get_map(self, key: str) -> Mapping[str, str]:
        value = self.properties.get(key)
        return value if isinstance(value, dict) else {}

    def get_type_names(self, key: str = "Type") -> Sequence[str]:
        return self.get_map(key).get("Types", "").split()

    def get_children(self, kind: str) -> Sequence[Definition]:
        return [child for child in self.children if child.kind == kind]

    def find_child(self, kind: str, name: str) -> Definition | None:
        return self._children_by_key.get((kind, name.lower()))

    @property
    def is_adopted(self) -> bool:
        return self.get_text("ObjectBelonging") == "Adopted"

    @cached_property
    def _children_by_key(self) -> dict[tuple[str, str], Definition]:
        return {(child.kind, child.name.lower()): child for child in self.children}


# The definition of anything that `config_spec.yaml` declares.
EMPTY_DEFINITION: Final = Definition("", "")
