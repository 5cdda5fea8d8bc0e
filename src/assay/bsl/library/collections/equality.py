"""Equality of values in collections. Unlike `=`, it distinguishes `Истина` from 1."""

from typing import Final

from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value


class BooleanKey:
    """Wraps a boolean so that it differs from 0 and 1 as a `dict` key."""

    __slots__ = ("value",)

    def __init__(self, value: bool) -> None:
        self.value = value


_BOOLEAN_KEYS: Final = (BooleanKey(False), BooleanKey(True))


def to_hash_key(value: Value) -> Value:
    return _BOOLEAN_KEYS[value] if type(value) is bool else value


def to_map_key(value: Value) -> Value:
    """Return the `dict` key for a key of `Соответствие`. In OneScript `Истина` and 1 are the same key."""
    return _BOOLEAN_KEYS[value] if type(value) is bool and is_onec() else value


def are_equal(left: Value, right: Value) -> bool:
    return left == right and (type(left) is bool) is (type(right) is bool)


def find_index(values: list[Value], target: Value) -> int | None:
    """Return the index of the first element equal to `target`, or None. Charge a step per element scanned."""
    try:
        index = values.index(target)
        while (type(values[index]) is bool) is not (type(target) is bool):
            index = values.index(target, index + 1)
    except ValueError:
        charge_steps(len(values))
        return None
    charge_steps(index + 1)
    return index
