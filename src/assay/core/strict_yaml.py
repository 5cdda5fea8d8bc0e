"""Strict YAML: `no`, `007` and dates stay text, fractions are Decimal, and keys may not repeat."""

import re
from contextlib import suppress
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from assay.core import limits
from assay.core.errors import InputError

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = r"0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:_[0-9]{3})+|(?=\.)"
_NUMBER = re.compile(rf"-?(?:{_INTEGER})(\.[0-9]+(?:[eE][-+]?[0-9]{{1,3}})?)?")
_DEPTH_CHANGE: dict[type, int] = {
    yaml.MappingStartEvent: 1,
    yaml.SequenceStartEvent: 1,
    yaml.MappingEndEvent: -1,
    yaml.SequenceEndEvent: -1,
}
_TOO_DEEP = f"values are nested deeper than the limit of {limits.NESTING_DEPTH}"
_TEXT_TAG = "tag:yaml.org,2002:str"


def parse_document(text: str, file: Path | str) -> Any:
    """Parse `text`, which must contain exactly one document."""
    try:
        return _Reader(text, file).read_document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if line and (whitespace_error := _find_whitespace_error(text, line)):
            raise InputError(f"not valid YAML: {whitespace_error[0]}", file, whitespace_error[1]) from None
        if "nesting depth" in (
            error.problem or ""
        ):  # The scanner reads ahead, and meets its own limit first.
            raise InputError(_TOO_DEEP, file, line) from None
        context = f" {error.context}" if error.context else ""
        raise InputError(f"not valid YAML: {error.problem}{context}", file, line) from None
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}", file) from None


def _find_whitespace_error(text: str, line: int) -> tuple[str, int] | None:
    """Find a tab or no-break space behind a parse error, which is reported on its line or the next."""
    nearest = list(enumerate(text.split("\n", line)[:line], 1))[-2:]
    if nearest and re.match(" *\t", nearest[-1][1]):
        return "the line is indented with a tab; use spaces", line
    for number, content in nearest:
        if re.search(r"(^[ -]*|\w:)\xa0", content):
            return "a no-break space stands where a space must; type it again", number
    return None


def find_line(text: str, key_path: KeyPath) -> int | None:
    """Return the line of the key or item at `key_path`, or of its nearest parent, without building values."""
    next_event: Any = _LOADER(text).get_event
    line = None
    with suppress(yaml.YAMLError):
        next_event()
        if isinstance(next_event(), yaml.StreamEndEvent):
            return None
        value = next_event()
        line = value.start_mark.line + 1
        for step in key_path:
            if not isinstance(value, yaml.CollectionStartEvent):
                break
            keyed = isinstance(value, yaml.MappingStartEvent)
            for index in count():
                if isinstance(first := next_event(), yaml.CollectionEndEvent):
                    return int(line)
                value = next_event() if keyed else first
                if step == (getattr(first, "value", None) if keyed else index):
                    break
                depth = int(isinstance(value, yaml.CollectionStartEvent))
                while depth:
                    depth += _DEPTH_CHANGE.get(type(next_event()), 0)
            line = first.start_mark.line + 1
    return line


def _parse_scalar(event: Any) -> Any:
    text: str = event.value
    if event.style or event.tag:
        return text
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if len(text) <= limits.NUMBER_DIGITS and (number := _NUMBER.fullmatch(text)):
        return Decimal(text) if number[1] else int(text)
    return text


class _Reader:
    """Builds values from the parser's events, so that limits apply before anything large exists."""

    def __init__(self, text: str, file: Path | str) -> None:
        self._next_event: Any = _LOADER(text).get_event
        self._file = file
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._value_count = 0
        self._aliased_value_count = 0
        self._max_depth = 0

    def read_document(self) -> Any:
        self._next_event()
        if isinstance(self._next_event(), yaml.StreamEndEvent):
            return None
        value = self._read_value(self._next_event(), 0)
        self._next_event()
        if not isinstance(following := self._next_event(), yaml.StreamEndEvent):
            raise self._make_error("a second YAML document starts here; keep one in a file", following)
        return value

    def _make_error(self, cause: str, event: Any) -> InputError:
        return InputError(cause, self._file, event.start_mark.line + 1)

    def _check_depth(self, depth: int, event: Any) -> None:
        if depth > limits.NESTING_DEPTH:
            raise self._make_error(_TOO_DEEP, event)
        self._max_depth = max(self._max_depth, depth)

    def _read_value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._resolve_alias(event, depth)
        if event.tag not in (None, _TEXT_TAG):
            raise self._make_error(f"the YAML tag {event.tag} is not supported; quote the value", event)
        values_before, deepest_before = self._value_count, self._max_depth
        self._value_count += 1
        self._max_depth = 0
        self._check_depth(depth, event)
        if isinstance(event, yaml.ScalarEvent):
            value = _parse_scalar(event)
            self._value_count += len(event.value) // limits.YAML_CHARACTERS_PER_VALUE
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := self._next_event(), yaml.SequenceEndEvent):
                value.append(self._read_value(item, depth + 1))
        else:
            value = self._read_mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._value_count - values_before, self._max_depth - depth)
        self._max_depth = max(self._max_depth, deepest_before)
        return value

    def _resolve_alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._make_error(f"the alias *{event.anchor} refers to no finished anchor", event)
        value, size, height = self._anchors[event.anchor]
        self._check_depth(depth + height, event)
        self._value_count += size
        self._aliased_value_count += size
        if self._aliased_value_count > limits.YAML_ALIAS_VALUES:
            raise self._make_error(
                f"aliases expand past the limit of {limits.YAML_ALIAS_VALUES:,} values", event
            )
        return value

    def _read_mapping(self, depth: int) -> dict[str, Any]:
        explicit: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := self._next_event(), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._make_error("a key must be text; quote a value that starts with { or [", key)
            self._value_count += len(key.value) // limits.YAML_CHARACTERS_PER_VALUE
            if key.value in explicit:
                raise self._make_error(f"the key {key.value!r} is repeated", key)
            value = self._read_value(self._next_event(), depth + 1)
            if key.value != "<<" or key.style:
                explicit[key.value] = value
                continue
            for source in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self._make_error("<< merges only mappings", key)
                merged |= source
        return merged | explicit if merged else explicit
