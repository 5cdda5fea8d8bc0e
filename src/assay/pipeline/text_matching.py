"""Comparison of texts regardless of Unicode normalization form, letter case and whitespace."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import cast


def normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def contains_text(answer: str, text: str) -> bool:
    return collapse_whitespace(text).casefold() in collapse_whitespace(answer).casefold()


def matches_pattern(answer: str, pattern: str) -> bool:
    return re.search(pattern, answer) is not None


def map_strings[Data](data: Data, transform: Callable[[str], str]) -> Data:
    """Return a copy of JSON-like `data` with `transform` applied to each string value."""
    result: object = data
    if isinstance(data, str):
        result = transform(data)
    elif isinstance(data, Mapping):
        result = {key: map_strings(value, transform) for key, value in data.items()}
    elif isinstance(data, list | tuple):
        result = [map_strings(item, transform) for item in data]
    return cast("Data", result)
