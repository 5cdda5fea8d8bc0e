"""Single-pass parsing and validation of large, machine-written JSON files."""

import codecs
import gc
import json
import re
from functools import cache
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import read_bytes
from assay.core.loading import Document, format_key_path

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


@cache
def _get_adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def read_json_bytes(path: Path) -> bytes:
    return read_bytes(path, limits.JSON_FILE_BYTES).removeprefix(codecs.BOM_UTF8)


def _parse_with_surrogates(text: bytes) -> object:
    """Parse with the standard library, since pydantic rejects the lone surrogates that a model can emit.

    Invalid JSON is returned unchanged, so that pydantic reports the error.
    """
    try:
        return json.loads(text.decode())
    except ValueError, RecursionError:
        return text


def validate_json[Schema](schema: type[Schema], data: object, path: Path, description: str) -> Schema:
    """Validate `data`, which is JSON bytes or a parsed value. Keys that `schema` lacks are dropped."""
    adapter, gc_was_enabled = _get_adapter(cast(Any, schema)), gc.isenabled()
    # The garbage collector would rescan the growing tree repeatedly, although a tree has no cycles.
    gc.disable()
    try:
        if isinstance(data, bytes) and _SURROGATE.search(data):
            data = _parse_with_surrogates(data)
        result = adapter.validate_json(data) if isinstance(data, bytes) else adapter.validate_python(data)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        location = f"{format_key_path(problem['loc'])}: " if problem["loc"] else ""
        raise InputError(f"cannot be read as {description}: {location}{problem['msg']}", path) from None
    finally:
        if gc_was_enabled:
            gc.enable()
    return cast(Schema, result)


def parse_versioned_document(
    text: bytes, path: Path, version_key: str, expected_version: int, description: str
) -> Document:
    """Parse a file in one of Assay's formats, where `version_key` identifies the format and its version."""
    data = validate_json(dict[str, Any], text, path, description)
    actual_version = data.get(version_key)
    if actual_version is None:
        raise InputError(f"this is not {description}: it has no key {version_key!r}", path)
    if actual_version != expected_version:
        raise InputError(
            f"format version {actual_version!r:.20} is not supported; expected {expected_version}",
            path,
        )
    return Document(path, text.decode(), data)
