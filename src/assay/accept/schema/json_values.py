"""Parses, compares and hashes JSON values exactly: every digit counts, and `true` does not equal `1`."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from assay.accept.schema.field_paths import ABSENT, FieldPath
from assay.core import exact_json, limits
from assay.core.hashing import compute_digest
from assay.core.loading import is_too_deep
from assay.report.text import format_one_line

NUMBER_TYPES = (int, Decimal)

_MAX_PREVIEW_LENGTH = 120


def _reject_constant(constant: str) -> None:
    raise ValueError(constant)


_decode = json.JSONDecoder(parse_float=Decimal, parse_constant=_reject_constant).raw_decode


def parse_json(text: str) -> Any:
    """Return the parsed value, or ABSENT if `text` is not JSON or exceeds the nesting limit."""
    text = text.strip(" \t\r\n")
    try:
        value, end = _decode(text)
    except ValueError, ArithmeticError, RecursionError:
        return ABSENT
    max_depth = limits.NESTING_DEPTH
    may_exceed_depth = end > 2 * max_depth and text.count("{") + text.count("[") > max_depth
    return ABSENT if end < len(text) or (may_exceed_depth and is_too_deep(value)) else value


def iter_differences(first: Any, second: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any, Any]]:
    """Yield (path, first value, second value) for each difference, ignoring key order and number format."""
    first_type, second_type = type(first), type(second)
    if first_type is dict and second_type is dict:
        for key in first | second:
            yield from iter_differences(first.get(key, ABSENT), second.get(key, ABSENT), (*path, key))
    elif first_type is list and second_type is list and len(first) == len(second):
        for index, (first_item, second_item) in enumerate(zip(first, second, strict=True)):
            yield from iter_differences(first_item, second_item, (*path, index))
    elif first != second or (first_type is bool) != (second_type is bool):
        yield path, first, second


def canonicalize_value(value: Any) -> str:
    """Return text that is equal for two values exactly when `iter_differences` yields nothing for them."""
    if type(value) is dict:
        return (
            "{"
            + ",".join(f"{json.dumps(key)}:{canonicalize_value(value[key])}" for key in sorted(value))
            + "}"
        )
    if type(value) is list:
        return "[" + ",".join(map(canonicalize_value, value)) + "]"
    if type(value) in NUMBER_TYPES:
        # Decimal.normalize would round to the context's precision.
        sign, digits, exponent = Decimal(value).as_tuple()
        significand = "".join(map(str, digits)).rstrip("0")
        return (
            f"{'-' * sign}{significand}e{int(exponent) + len(digits) - len(significand)}"
            if significand
            else "0"
        )
    return json.dumps(value)


def digest_value(value: Any) -> str:
    return f"sha256:{compute_digest(canonicalize_value(value))}"


def normalize_text(text: str) -> str:
    return text if text.isascii() else normalize("NFC", text)


def map_strings(value: Any, convert: Callable[[str], str]) -> Any:
    """Return a copy of `value` with `convert` applied to every key and string."""
    if type(value) is dict:
        return {convert(key): map_strings(item, convert) for key, item in value.items()}
    if type(value) is list:
        return [map_strings(item, convert) for item in value]
    return convert(value) if type(value) is str else value


def format_preview(value: Any) -> str:
    if value is ABSENT:
        return "nothing"
    text = exact_json.dumps(value)
    if len(text) <= _MAX_PREVIEW_LENGTH:
        return text
    return format_one_line(text[: 2 * _MAX_PREVIEW_LENGTH], _MAX_PREVIEW_LENGTH)
