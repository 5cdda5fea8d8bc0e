"""Media types, charsets, and the fields of XML and form bodies."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl
lazy from xml.etree import ElementTree

from assay.accept.schema.field_paths import ABSENT
from assay.core import limits

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")


class BodyFormat(StrEnum):
    JSON = "json"
    XML = "xml"
    FORM = "form"
    MULTIPART = "multipart"
    TEXT = "text"


def get_media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@lru_cache(maxsize=64)
def parse_content_type(content_type: str) -> tuple[BodyFormat, str | None]:
    """Return the format and the charset that the value of a Content-Type header declares."""
    media_type, charset = get_media_type(content_type), _CHARSET.search(content_type)
    if media_type.endswith(("/json", "+json")):
        body_format = BodyFormat.JSON
    elif media_type.endswith(("/xml", "+xml")):
        body_format = BodyFormat.XML
    elif media_type == "application/x-www-form-urlencoded":
        body_format = BodyFormat.FORM
    else:
        body_format = BodyFormat.MULTIPART if media_type == "multipart/form-data" else BodyFormat.TEXT
    return body_format, charset[1] if charset else None


def decode_body(content: bytes, charset: str | None) -> str:
    """Decode `content` in `charset`, its XML encoding or UTF-8. An invalid byte becomes a lone surrogate."""
    if not charset and content.startswith(b"<?xml") and (declaration := _XML_ENCODING.match(content)):
        charset = declaration[1].decode()
    try:
        text = content.decode(charset or "utf-8", "surrogateescape")
    except LookupError, ValueError:
        text = content.decode("utf-8", "surrogateescape")
    return text.removeprefix("\ufeff")


def parse_fields(text: str, body_format: str | None) -> Any:
    """Return the fields of an XML or form body as a JSON value, or ABSENT if it has none."""
    try:
        if body_format == BodyFormat.FORM:
            return _group_by_name(parse_qsl(text.strip(), True, True, errors="surrogateescape"))
        if body_format == BodyFormat.XML:
            root = ElementTree.fromstring(text.lstrip())
            return {_get_local_name(root.tag): _convert_element(root, limits.NESTING_DEPTH // 2)}
    except ValueError, SyntaxError:
        pass
    return ABSENT


def _get_local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _convert_element(element: ElementTree.Element, remaining_depth: int) -> Any:
    """Return the text of a plain element, or else its `@attributes`, its children and its `#text`."""
    if not remaining_depth:
        raise ValueError("elements are nested too deeply")
    text = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    pairs: list[tuple[str, Any]] = [(f"@{_get_local_name(name)}", value) for name, value in element.items()]
    pairs += ((_get_local_name(child.tag), _convert_element(child, remaining_depth - 1)) for child in element)
    if not pairs:
        return text
    return _group_by_name([*pairs, ("#text", text)] if text else pairs)


def _group_by_name(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    groups = defaultdict(list)
    for name, value in pairs:
        groups[name].append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in groups.items()}
