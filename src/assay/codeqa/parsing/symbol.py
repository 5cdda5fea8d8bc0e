"""A definition in a source file."""

from enum import StrEnum
from typing import NamedTuple


class SymbolKind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    TYPE = "type"
    MODULE = "module"
    VARIABLE = "variable"


class Symbol(NamedTuple):
    # The qualified name, such as `OrderService.place`.
    name: str
    kind: str
    start_line: int
    end_line: int

    @property
    def short_name(self) -> str:
        return get_short_name(self.name)

    def matches_name(self, name: str) -> bool:
        return f".{self.name}".lower().endswith(f".{name}".lower())


def get_short_name(name: str) -> str:
    """Return the last component of a qualified name: `place` for `OrderService.place`."""
    return name.rpartition(".")[2]
