"""Comparison of an answer's result on the perf.yaml workload with the canonical solution's."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from assay.bench.engines.protocol import RESULT_OUTPUT, Curve
from assay.bench.tasks.task import MAP_MARKER, TABLE_MARKER, Category, Task
from assay.bench.tasks.values import find_marker, format_value, values_match

_CONTEXT_LENGTH = 60


def find_load_failure(
    task: Task, curve: Curve, reference: Curve, slow_limits: Collection[str] = ()
) -> str | None:
    """Describe the first size at which `curve` has no result, or another result than `reference`.

    Exceeding one of `slow_limits` is a failure only at the smallest size, where it leaves nothing to check.
    """
    for point, reference_point in zip(curve["points"], reference["points"], strict=False):
        if "cost" not in reference_point:
            break
        if "error" in point:
            return f"the call failed at size {point['size']}: {point['error']['message']}"
        limit, is_smallest = point.get("limit"), point["size"] == reference["points"][0]["size"]
        if limit and (is_smallest or limit["kind"] not in slow_limits):
            return f"the call was stopped at size {point['size']}: {limit['message']}"
        if reference_point.get("kept_args") and point.get("kept_args") is False:
            return f"at size {point['size']}, the call changed its arguments"
        if "outputs" not in point:
            continue
        for name, expected in reference_point.get("outputs", {}).items():
            actual = point["outputs"].get(name)
            if task.category is Category.A:
                expected = _derive_expectation(expected, [[case.expected] for case in task.cases])
            else:
                ignored = _find_unspecified_columns(name, curve, reference)
                expected, actual = _align_columns(expected, actual, ignored)
            if not values_match(expected, actual):
                actual_text, expected_text = _excerpt_difference(format_value(actual), format_value(expected))
                difference = f"the {name} is {actual_text}, and the canonical solution's is {expected_text}"
                return f"at size {point['size']}, {difference}"
    return None


def _find_unspecified_columns(name: str, curve: Curve, reference: Curve) -> set[str]:
    """Return the columns of the snapshot `name` in which the two solutions differ even at size 1.

    A snapshot has every column of the changed data, including those that the task leaves unspecified. Such a
    difference does not depend on the load, so the hidden tests decide whether it matters.
    """
    actual, expected = (
        _collect_columns(source.get("control_outputs", {}).get(name)) for source in (curve, reference)
    )
    return {
        column
        for column, cells in expected.items()
        if name != RESULT_OUTPUT and len(actual.get(column, ())) == len(cells) and actual.get(column) != cells
    }


def _collect_columns(value: Any) -> dict[str, list[str]]:
    """Map each lower-case column name of the tables in `value` to its sorted, formatted cells."""
    columns: dict[str, list[str]] = {}
    for table in _iter_tables(value):
        for index, column in enumerate(table["columns"]):
            columns.setdefault(column.lower(), []).extend(format_value(row[index]) for row in table["rows"])
    return {column: sorted(cells) for column, cells in columns.items()}


def _iter_tables(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _iter_tables(item)
    elif isinstance(value, dict) and TABLE_MARKER in value:
        yield value[TABLE_MARKER]


def _align_columns(expected: Any, actual: Any, ignored: Collection[str]) -> tuple[Any, Any]:
    """Return both values with each table reduced to the columns of `expected` that are not `ignored`.

    Category B tests read columns by name, so their order and any extra ones do not matter.
    """
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = [_align_columns(*pair, ignored) for pair in zip(expected, actual, strict=True)]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if not all(isinstance(value, dict) and TABLE_MARKER in value for value in (expected, actual)):
        return expected, actual
    names = [name.lower() for name in expected[TABLE_MARKER]["columns"] if name.lower() not in ignored]
    if not set(names) <= {name.lower() for name in actual[TABLE_MARKER]["columns"]}:
        return expected, actual
    return _select_columns(expected[TABLE_MARKER], names), _select_columns(actual[TABLE_MARKER], names)


def _select_columns(table: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    indexes = [[column.lower() for column in table["columns"]].index(name) for name in names]
    header, *rows = ([row[index] for index in indexes] for row in (table["columns"], *table["rows"]))
    return {TABLE_MARKER: {"columns": header, "rows": rows}}


def _excerpt_difference(first: str, second: str) -> list[str]:
    """Return the part of each text around the first index at which they differ."""
    pairs = enumerate(zip(first, second, strict=False))
    index = next((index for index, (left, right) in pairs if left != right), min(len(first), len(second)))
    start, end = max(index - _CONTEXT_LENGTH, 0), index + _CONTEXT_LENGTH
    return ["…" * (start > 0) + text[start:end] + "…" * (end < len(text)) for text in (first, second)]


def _derive_expectation(value: Any, examples: Sequence[Any]) -> Any:
    """Return `value` as a hidden test would expect it.

    `examples` are the tests' expected values at the same path. They determine whether the order of a table's
    rows matters, and which keys of a structure do.
    """
    if isinstance(value, list):
        items = [item for example in examples if isinstance(example, list) for item in example]
        return _derive_items(value, items)
    if not isinstance(value, dict):
        return value
    marker = find_marker(value)
    similar = [
        example for example in examples if isinstance(example, dict) and find_marker(example) == marker
    ]
    if marker == TABLE_MARKER:
        tables = [example[marker] for example in similar]
        rows = _derive_expectation(value[marker]["rows"], [table["rows"] for table in tables])
        is_ordered = any(table.get("ordered") for table in tables)
        return {marker: {**value[marker], "rows": rows, "ordered": is_ordered}}
    if marker == MAP_MARKER:
        return {marker: _derive_expectation(value[marker], [example[marker] for example in similar])}
    if marker is not None or not similar:
        return value
    examples_by_key: dict[str, list[Any]] = {}
    for example in similar:
        for key, item in example.items():
            examples_by_key.setdefault(key.lower(), []).append(item)
    return {
        key: _derive_expectation(item, examples_by_key[key.lower()])
        for key, item in value.items()
        if key.lower() in examples_by_key
    }


def _derive_items(items: list[Any], examples: Sequence[Any]) -> list[Any]:
    # Scalar examples constrain nothing, and most values have no others.
    collections = [example for example in examples if isinstance(example, list | dict)]
    return [_derive_expectation(item, collections) for item in items] if collections else items
