"""Builders for the XML elements of a configuration dump."""

from collections.abc import Iterator
from typing import Final
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from assay.bsl.runtime.values import BOOLEAN_TYPE, DATE_TYPE, NUMBER_TYPE, STRING_TYPE
from assay.infobase.metadata.model import FieldType

# The format of platform 8.3.27. Later versions also read it.
DUMP_FORMAT_VERSION: Final = "2.20"

_NAMESPACES: Final = frozendict(
    {
        "xmlns:app": "http://v8.1c.ru/8.2/managed-application/core",
        "xmlns:cfg": "http://v8.1c.ru/8.1/data/enterprise/current-config",
        "xmlns:v8": "http://v8.1c.ru/8.1/data/core",
        "xmlns:xr": "http://v8.1c.ru/8.3/xcf/readable",
        "xmlns:xs": "http://www.w3.org/2001/XMLSchema",
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    }
)
_PRIMITIVE_TYPES: Final = frozendict(
    {
        BOOLEAN_TYPE: "xs:boolean",
        STRING_TYPE: "xs:string",
        DATE_TYPE: "xs:dateTime",
        NUMBER_TYPE: "xs:decimal",
    }
)

Content = str | int | bool | list[Element]


def make_element(tag: str, content: Content, attributes: dict[str, str] | None = None) -> Element:
    element = Element(tag, attributes or {})
    if isinstance(content, list):
        element.extend(content)
    else:
        element.text = str(content).lower() if isinstance(content, bool) else str(content)
    return element


def make_elements(prefix: str = "", /, **contents: Content) -> list[Element]:
    return [make_element(prefix + tag, content) for tag, content in contents.items()]


def derive_uuid(*path: str) -> str:
    """Derive a stable UUID from `path`, so that reloading the configuration preserves the data."""
    return str(uuid5(NAMESPACE_URL, "/".join(["assay", *path])))


def make_object_references(names: list[str]) -> list[Element]:
    return [make_element("xr:Item", name, {"xsi:type": "xr:MDObjectRef"}) for name in names]


def make_type_elements(field_type: FieldType) -> list[Element]:
    names = [
        _PRIMITIVE_TYPES.get(value_type) or f"cfg:{value_type.english}" for value_type in field_type.types
    ]
    return [*(make_element("v8:Type", name) for name in names), *_make_qualifiers(field_type)]


def _make_qualifiers(field_type: FieldType) -> Iterator[Element]:
    if NUMBER_TYPE in field_type.types:
        sign = "Nonnegative" if field_type.nonnegative else "Any"
        digits = make_elements(
            "v8:", Digits=field_type.digits, FractionDigits=field_type.precision, AllowedSign=sign
        )
        yield make_element("v8:NumberQualifiers", digits)
    if STRING_TYPE in field_type.types:
        length = make_elements("v8:", Length=field_type.string_length, AllowedLength="Variable")
        yield make_element("v8:StringQualifiers", length)
    if DATE_TYPE in field_type.types:
        fractions = make_elements("v8:", DateFractions="DateTime" if field_type.has_time else "Date")
        yield make_element("v8:DateQualifiers", fractions)


def render_document(
    tag: str, namespace: str, content: list[Element], attributes: dict[str, str] | None = None
) -> str:
    root = make_element(
        tag,
        content,
        {"xmlns": namespace, **_NAMESPACES, **(attributes or {}), "version": DUMP_FORMAT_VERSION},
    )
    ElementTree.indent(root, "\t")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode")
