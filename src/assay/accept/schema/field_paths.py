"""Paths into a JSON body, such as `items[0].price`, and patterns of them, such as `**.trace_id`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

type FieldPath = tuple[str | int, ...]

ABSENT = sentinel("ABSENT")

_ANY_DEPTH = "**"
_PLAIN_KEY = re.compile(r"[^.\[\]*]+")
_STEP = re.compile(r'(?:^|\.)([^.\[\]]+)|\[([0-9]{1,9}|\*)\]|\[("(?:[^"\\]|\\.)*")\]')


@dataclass(frozen=True, slots=True)
class Wildcard:
    text: str


type Pattern = tuple[str | int | Wildcard, ...]


def parse_pattern(text: str) -> Pattern:
    expression = text[1:] if text.startswith(("$.", "$[")) else text
    steps: list[str | int | Wildcard] = []
    position = 0
    while position < len(expression) or not steps:
        if not (match := _STEP.match(expression, position)):
            raise ValueError(f'{text!r} is not a path; write it like total, items[0].price or ["a.b"]')
        key, index, quoted = match.groups()
        if quoted:
            steps.append(json.loads(quoted))
        elif "*" in (key or index):
            steps.append(Wildcard(key or index))
        else:
            steps.append(key or int(index))
        position = match.end()
    return tuple(steps)


def parse_path(text: str) -> FieldPath:
    pattern = parse_pattern(text)
    path = tuple(step for step in pattern if not isinstance(step, Wildcard))
    if path != pattern:
        raise ValueError(f"{text!r} must name one field, without wildcards")
    return path


def format_path(path: FieldPath, *, any_index: bool = False) -> str:
    """Return the text that `parse_pattern` parses back into `path`. `any_index` writes indexes as [*]."""

    def format_step(step: str | int) -> str:
        if isinstance(step, int):
            return "[*]" if any_index else f"[{step}]"
        return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{json.dumps(step, ensure_ascii=False)}]"

    return "".join(map(format_step, path)).removeprefix(".")


def _resolve_step(value: Any, step: str | int) -> str | int | None:
    if type(value) is dict:
        return step if step in value else None
    if type(value) is list and (isinstance(step, int) or step.isdecimal()) and int(step) < len(value):
        return int(step)
    return None


def get_value(value: Any, path: FieldPath) -> Any:
    for step in path:
        if (key := _resolve_step(value, step)) is None:
            return ABSENT
        value = value[key]
    return value


def iter_matching_paths(value: Any, pattern: Pattern, prefix: FieldPath = ()) -> Iterator[FieldPath]:
    """Yield the path of every element of `value` that `pattern` matches."""
    if not pattern:
        yield prefix
        return
    if type(value) not in (dict, list):
        return
    step, rest = pattern[0], pattern[1:]
    if not isinstance(step, Wildcard):
        if (key := _resolve_step(value, step)) is not None:
            yield from iter_matching_paths(value[key], rest, (*prefix, key))
        return
    if step.text == _ANY_DEPTH and rest:
        yield from iter_matching_paths(value, rest, prefix)
        for key, child in value.items() if type(value) is dict else enumerate(value):
            if type(child) in (dict, list):
                yield from iter_matching_paths(child, pattern, (*prefix, key))
        return
    for key, child in value.items() if type(value) is dict else enumerate(value):
        if step.text == "*" or fnmatchcase(str(key), step.text):
            yield from iter_matching_paths(child, rest, (*prefix, key))


class FieldSelector:
    """A list of field patterns, such as `ignore_fields`, compiled once for use on many bodies."""

    def __init__(self, texts: Iterable[str]) -> None:
        patterns = {text: parse_pattern(text) for text in texts}
        # A top-level key that equals the whole pattern text also matches, even if it contains dots.
        self._keys = list(patterns)
        self._patterns = {text: pattern for text, pattern in patterns.items() if pattern != (text,)}
        self.matched_patterns: set[str] = set()

    def find_paths(self, body: Any) -> list[FieldPath]:
        paths: list[FieldPath] = [(key,) for key in self._keys if type(body) is dict and key in body]
        return paths + [
            path for pattern in self._patterns.values() for path in iter_matching_paths(body, pattern)
        ]

    def remove_from(self, body: Any) -> None:
        """Remove the matching fields in place. A list item becomes None, so the others keep their indexes."""
        if type(body) is dict:
            for key in self._keys:
                if body.pop(key, ABSENT) is not ABSENT:
                    self.matched_patterns.add(key)
        for text, pattern in self._patterns.items():
            for path in list(iter_matching_paths(body, pattern)):
                self.matched_patterns.add(text)
                parent = get_value(body, path[:-1])
                if type(parent) is dict:
                    parent.pop(path[-1], None)
                elif type(parent) is list:
                    parent[int(path[-1])] = None
