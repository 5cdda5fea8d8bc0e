"""Parses XML with entities disabled and within the limits, and reads what both formats share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Final
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from assay.core import limits
from assay.core.errors import InputError
from assay.infobase.metadata.definitions import Definition, PropertyValue

# A name becomes part of a file path, so it must not contain a separator.
_NAME: Final = re.compile(r"[^\W\d]\w{0,254}")
_NUMBER: Final = re.compile(r"[0-9]{1,4}")
_NUMERIC_PROPERTIES: Final = (
    *("CodeLength", "DescriptionLength", "NumberLength", "OrderLength", "LevelCount", "MaxExtDimensionCount"),
    *("PeriodAdjustmentLength", "Length", "Digits", "FractionDigits"),
)
_QUALIFIER_DEFAULTS: Final = frozendict(
    Length="0",
    AllowedLength="Variable",
    Digits="0",
    FractionDigits="0",
    AllowedSign="Any",
    DateFractions="DateTime",
)


class DefinitionError(Exception):
    """Well-formed XML that is not a valid metadata object. The caller adds the file's path."""


def parse_xml(data: bytes, path: Path) -> Element:
    """Return the root element, with the namespace prefixes removed from all tags."""
    if data.count(b"<") > limits.XML_TAGS:
        raise InputError(f"the file has more than the limit of {limits.XML_TAGS:,} XML tags", path)
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def reject_doctype(*_: object) -> None:
        raise InputError("DOCTYPE and entity declarations are not allowed", path, parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = reject_doctype
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(f"invalid XML: {expat.ErrorString(error.code)}", path, error.lineno) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"invalid XML encoding: {error}", path, 1) from None
    root = builder.close()
    level = [root]
    for _ in range(limits.NESTING_DEPTH):
        for element in level:
            if ":" in element.tag:
                element.tag = element.tag.rpartition(":")[2]
        if not (level := [child for element in level for child in element]):
            return root
    raise InputError(f"XML elements are nested deeper than the limit of {limits.NESTING_DEPTH}", path)


def get_text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").strip()


def get_value_type(element: Element) -> str:
    """Return the element's `xsi:type` without its namespace prefix."""
    return element.get("xsi:type", "").rpartition(":")[2]


def make_type(names: Iterable[str], qualifiers: Mapping[str, str]) -> dict[str, str]:
    """Return a type property. Qualifiers that have their default value are omitted."""
    _validate_numbers(qualifiers)
    entries = {"Types": " ".join(dict.fromkeys(names)), **qualifiers}
    return {key: value for key, value in entries.items() if value and value != _QUALIFIER_DEFAULTS.get(key)}


def make_definition(
    kind: str, name: str, properties: Mapping[str, PropertyValue], children: Sequence[Definition] = ()
) -> Definition:
    """Validate the name, the numeric properties and the uniqueness of the children's names."""
    if not _NAME.fullmatch(name):
        raise DefinitionError(f"{kind} has an invalid name: {name[:80]!r}")
    properties = {key: value for key, value in properties.items() if value and key != "Name"}
    _validate_numbers(properties)
    keys = set()
    for child in children:
        if (key := (child.kind, child.name.lower())) in keys:
            raise DefinitionError(f"{child.kind} '{child.name}' is declared twice")
        keys.add(key)
    return Definition(kind, name, properties, sorted(children, key=lambda child: child.kind))


def _validate_numbers(properties: Mapping[str, PropertyValue]) -> None:
    for key in _NUMERIC_PROPERTIES:
        if (value := properties.get(key)) and not (isinstance(value, str) and _NUMBER.fullmatch(value)):
            raise DefinitionError(f"{key} must be an integer from 0 to 9999, not {str(value)[:80]!r}")
