"""Reads the description of a 1C metadata object, in Designer XML or an EDT `.mdo` file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from xml.parsers import expat

from assay.codeqa.parsing.symbol import Symbol, SymbolKind
from assay.codeqa.rules import load_rules


@dataclass(slots=True)
class MetadataItem:
    """An object or one of its members: any element that has a `uuid`."""

    # The element's name, such as `Document`, `Attribute` or `tabularSections`.
    kind: str
    owner: MetadataItem | None
    start_line: int
    end_line: int
    name: str = ""
    types: list[str] = field(default_factory=list)
    # (element name, text) for each of the `listed_elements` in onec.toml.
    properties: list[tuple[str, str]] = field(default_factory=list)

    @property
    def qualified_name(self) -> str:
        return f"{self.owner.qualified_name}.{self.name}" if self.owner else self.name


class _MetadataReader:
    def __init__(self, text: str) -> None:
        self.items: list[MetadataItem] = []
        # Each open element with the innermost item that contains it.
        self._stack: list[tuple[str, MetadataItem | None]] = []
        self._text = ""
        self._listed_elements = load_rules("onec")["listed_elements"].split()
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._open_element
        self._parser.EndElementHandler = self._close_element
        self._parser.CharacterDataHandler = self._set_text
        # A damaged file is still searchable, with the items that precede the error.
        with suppress(expat.ExpatError):
            self._parser.Parse(text, True)

    def _set_text(self, text: str) -> None:
        self._text = text.strip()

    def _open_element(self, tag: str, attributes: dict[str, str]) -> None:
        name, line = tag.rpartition(":")[2], self._parser.CurrentLineNumber
        item = self._stack[-1][1] if self._stack else None
        if "uuid" in attributes:
            self.items.append(item := MetadataItem(name, item, line, line))
        self._stack.append((name, item))
        self._text = ""

    def _close_element(self, tag: str) -> None:
        (name, item), line = self._stack.pop(), self._parser.CurrentLineNumber
        text, self._text = self._text, ""
        if item is None:
            return
        item.end_line = line
        if not text:
            return
        parent = self._stack[-1][0] if self._stack else ""
        if name.lower() == "name" and not item.name and parent in (item.kind, "Properties"):
            item.name = text
        elif parent.lower() == "type":
            item.types.append(text.rpartition(":")[2])
        elif listed := [element for element in (name, parent) if element.lower() in self._listed_elements]:
            item.properties.append((listed[0], text.rpartition(":")[2]))


def read_metadata_items(text: str) -> list[MetadataItem]:
    """Return the object in `text` and its members, each owner before its members."""
    return [item for item in _MetadataReader(text).items if item.name.isidentifier()]


def iter_metadata_symbols(text: str) -> Iterator[Symbol]:
    for item in read_metadata_items(text):
        kind = SymbolKind.VARIABLE if item.owner else SymbolKind.MODULE
        yield Symbol(item.qualified_name, kind, item.start_line, item.end_line)


@cache
def _compile_searched_text() -> re.Pattern[str]:
    elements = "|".join(load_rules("onec")["searched_elements"].split())
    return re.compile(
        rf"<(?:\w+:)?(?:{elements})\b[^<>]*>(?:\w+:)?([^<]+)|<(?:\w+:)?(\w+) uuid=", re.IGNORECASE
    )


def extract_searched_text(xml: str) -> str:
    """Return the names, synonyms, types and member kinds in `xml`, without its markup and settings."""
    return " ".join(text or kind for text, kind in _compile_searched_text().findall(xml))
