"""A completed request, and the parsing of its headers and body."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assay.accept.schema import json_values
from assay.accept.schema.bodies import BodyFormat, decode_body, parse_content_type, parse_fields
from assay.accept.schema.field_paths import ABSENT
from assay.accept.schema.samples import Status

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(slots=True)
class Response:
    micros: int
    status: Status
    # The body, or the error message of a transport failure.
    content: bytes | str
    content_type: bytes
    # Empty unless the client records headers.
    header_lines: Sequence[bytes] = ()

    def list_headers(self) -> list[tuple[str, str]]:
        """Return the lower-case name and the value of each header of the final response."""
        headers: list[tuple[str, str]] = []
        for line in self.header_lines:
            name, colon, value = line.decode("utf-8", "surrogateescape").partition(":")
            if line.startswith(b"HTTP/"):
                # An interim response, or a proxy's response to CONNECT, came before.
                headers.clear()
            elif colon:
                headers.append((name.lower(), value.strip()))
        return headers

    def combine_headers(self) -> dict[str, str]:
        """Return the headers by lower-case name. The values of a repeated one are joined by commas."""
        headers: dict[str, str] = {}
        for name, value in self.list_headers():
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        return headers


def parse_body(content: bytes, content_type: bytes) -> tuple[str, BodyFormat, Any]:
    """Return the text, the format and the fields of a body. Valid JSON is JSON under any `content_type`."""
    # JSON in ASCII, which most services send, is the same in every charset in which it is valid.
    if content.isascii() and (fields := json_values.parse_json(text := content.decode())) is not ABSENT:
        return text, BodyFormat.JSON, fields
    body_format, charset = parse_content_type(content_type.decode("latin-1"))
    text = decode_body(content, charset)
    if not text.isascii() and _UNDECODED_BYTE.search(text):
        return text, BodyFormat.TEXT, ABSENT
    if (fields := json_values.parse_json(text)) is not ABSENT:
        return text, BodyFormat.JSON, fields
    fields = parse_fields(text, body_format)
    return text, BodyFormat.TEXT if fields is ABSENT else body_format, fields
