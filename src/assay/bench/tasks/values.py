"""Comparing and formatting values in the notation of tests.yaml."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from assay.bench.tasks.task import DATE_MARKER, MAP_MARKER, OTHER_MARKER, TABLE_MARKER

_MARKERS = (DATE_MARKER, TABLE_MARKER, MAP_MARKER, OTHER_MARKER)
_MAX_VALUE_LENGTH = 600


def find_marker(value: dict[str, Any]) -> str | None:
    """Return the type marker of `value`, or None if it is a structure."""
    return next((marker for marker in _MARKERS if marker in value), None)


def values_match(expected: Any, actual: Any) -> bool:
    """Return True if `actual` satisfies `expected`.

    Types are never converted. A structure may have extra keys, and table columns are matched by position.
    """
    if isinstance(expected, list):
        return isinstance(actual, list) and _match_in_order(expected, actual)
    if not isinstance(expected, dict):
        return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)
    marker = find_marker(expected)
    if not isinstance(actual, dict) or marker != find_marker(actual):
        return False
    if marker is None:
        fields = {key.lower(): value for key, value in actual.items()}
        return all(
            key.lower() in fields and values_match(value, fields[key.lower()])
            for key, value in expected.items()
        )
    if marker == TABLE_MARKER:
        return _match_table(expected[marker], actual[marker])
    if marker == MAP_MARKER:
        return _match_in_any_order(expected[marker], actual[marker])
    return bool(expected[marker] == actual[marker])


def _match_table(expected: dict[str, Any], actual: dict[str, Any]) -> bool:
    match_rows = _match_in_order if expected.get("ordered") else _match_in_any_order
    return len(expected["columns"]) == len(actual["columns"]) and match_rows(expected["rows"], actual["rows"])


def _match_in_order(expected: Sequence[Any], actual: Sequence[Any]) -> bool:
    return len(expected) == len(actual) and all(map(values_match, expected, actual, strict=False))


def _match_in_any_order(expected: Sequence[Any], actual: Sequence[Any]) -> bool:
    """Return True if the two sequences have a perfect bipartite matching.

    A greedy pass is not enough: structures may have extra keys, so one actual row can match several expected
    rows.
    """
    if len(expected) != len(actual):
        return False
    # Maps an index in `actual` to the index in `expected` that it is matched with.
    assignments: dict[int, int] = {}

    def find_augmenting_path(expected_index: int, visited: set[int]) -> bool:
        row = expected[expected_index]
        free_index = next(
            (i for i, item in enumerate(actual) if i not in assignments and values_match(row, item)), None
        )
        if free_index is not None:
            assignments[free_index] = expected_index
            return True
        for index, assigned_index in list(assignments.items()):
            if index not in visited and expected[assigned_index] != row and values_match(row, actual[index]):
                visited.add(index)
                if find_augmenting_path(assigned_index, visited):
                    assignments[index] = expected_index
                    return True
        return False

    return all(find_augmenting_path(index, set()) for index in range(len(expected)))


def format_truncated(value: Any) -> str:
    text = format_value(value)
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}…"


def format_value(value: Any) -> str:
    """Format `value` in a syntax close to BSL."""
    if value is None:
        return "Неопределено"
    if isinstance(value, bool):
        return "Истина" if value else "Ложь"
    if isinstance(value, str):
        return '"' + value.replace('"', '""').replace("\n", "\\n").replace("\t", "\\t") + '"'
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    if not isinstance(value, dict):
        return f"{Decimal(value):f}"
    if DATE_MARKER in value:
        return f"'{value[DATE_MARKER].removesuffix('T00:00:00')}'"
    if TABLE_MARKER in value:
        table = value[TABLE_MARKER]
        return f"ТаблицаЗначений({', '.join(table['columns'])}) {format_value(table['rows'])}"
    if MAP_MARKER in value:
        pairs = (f"{format_value(key)}: {format_value(item)}" for key, item in value[MAP_MARKER])
        return "Соответствие {" + ", ".join(pairs) + "}"
    if OTHER_MARKER in value:
        return f"<{value[OTHER_MARKER]}>"
    return "{" + ", ".join(f"{key}: {format_value(item)}" for key, item in value.items()) + "}"
