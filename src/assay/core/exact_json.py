"""JSON in which a Decimal is a number with all its digits, in both directions."""

import dataclasses
import io
import json
import os
import re
from decimal import Decimal
from pathlib import PurePath
from typing import Any

# The standard encoder cannot emit a raw token, so a Decimal is encoded as a string with a random prefix.
_DECIMAL_PREFIX = f"decimal-{os.urandom(12).hex()}:"
_PREFIXED_DECIMAL = re.compile(f'"{_DECIMAL_PREFIX}([^"]*)"')


def _to_serializable(value: object) -> object:
    if isinstance(value, Decimal) and value.is_finite():
        return f"{_DECIMAL_PREFIX}{value}"
    if isinstance(value, PurePath):
        return value.as_posix()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if model_dump := getattr(value, "model_dump", None):
        return model_dump(by_alias=True)
    raise TypeError(f"{value!r} has no JSON form")


def dumps(value: object, *, indent: int | None = None, sort_keys: bool = False) -> str:
    """Also takes dataclasses, pydantic models and paths. NaN and infinity are refused."""
    encoder = json.JSONEncoder(
        ensure_ascii=False,
        allow_nan=False,
        default=_to_serializable,
        indent=indent,
        sort_keys=sort_keys,
        separators=None if indent else (",", ":"),
    )
    if indent:
        # `encode` would first list every piece, which takes several times the memory of a large report.
        output = io.StringIO()
        output.writelines(encoder.iterencode(value))
        text = output.getvalue()
    else:
        text = encoder.encode(value)
    return _PREFIXED_DECIMAL.sub(r"\1", text) if _DECIMAL_PREFIX in text else text


def encode_text(text: str) -> bytes:
    """Encode as UTF-8, with a lone surrogate as the escape that JSON reads back."""
    return text.encode("utf-8", "backslashreplace")


_DECODER = json.JSONDecoder(parse_float=Decimal)


def loads(text: str | bytes) -> Any:
    """Parse JSON, with fractions as Decimal."""
    return _DECODER.decode(text.decode("utf-8") if isinstance(text, bytes) else text)
