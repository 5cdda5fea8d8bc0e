"""Sorting of values of mixed types, and `СравнениеЗначений`."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import cmp_to_key
from typing import Any, Final

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.introsort import sort_indexes
from assay.bsl.library.collections.protocols import Sortable, implements
from assay.bsl.runtime.collation import get_collation_key
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import BslObject, BslType, Null, Value

_TYPE_RANKS: Final = frozendict(
    {type(None): 0, Null: 1, bool: 2, int: 3, Decimal: 3, str: 4, datetime: 5, BslType: 7}
)
_OBJECT_RANK: Final = 6


def make_sort_key(value: Value) -> tuple[Any, ...]:
    """Return a key that orders by type, then by value, or by presentation for a non-`Sortable` object."""
    value_class = type(value)
    rank = _TYPE_RANKS.get(value_class, _OBJECT_RANK)
    if value_class is str or value_class is BslType:
        return rank, get_collation_key(to_string(value))
    if rank != _OBJECT_RANK:
        return rank, value
    if implements(value_class, Sortable):
        return rank, value.bsl_type.name, value.get_sort_key()
    return rank, value.bsl_type.name if is_onec() else "", get_collation_key(value.get_presentation())


def rank_keys(keys: Sequence[Any], descending: bool = False) -> list[int]:
    """Return the dense rank of each key: 0 for the first in sort order, and equal ranks for equal keys."""
    order = sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)
    ranks = [0] * len(keys)
    rank = 0
    for previous, position in zip(order, order[1:], strict=False):  # noqa: RUF007
        rank += keys[previous] != keys[position]
        ranks[position] = rank
    return ranks


def rank_values(values: list[Value], descending: bool, comparison: Value = None) -> list[int]:
    if set(map(type, values)) <= {int, Decimal}:
        return rank_keys(values, descending)
    key = cmp_to_key(comparison.compare_values) if isinstance(comparison, ValueComparison) else make_sort_key
    # Compute one key per distinct string: a key is three times the size of its string, and a collection may
    # contain one long string many times.
    string_keys = {text: key(text) for text in {value for value in values if type(value) is str}}
    keys = [string_keys[value] if type(value) is str else key(value) for value in values]
    return rank_keys(keys, descending)


def sort_by_ranks[T](items: list[T], *rank_columns: list[int]) -> None:
    """Sort `items` in place by `rank_columns`, most significant first.

    Ties keep their order in 1C. In OneScript they are ordered as by .NET's introsort.
    """
    charge_steps(len(items) * len(items).bit_length())
    keys = rank_columns[0] if len(rank_columns) == 1 else rank_keys(list(zip(*rank_columns, strict=True)))
    order = list(range(len(items)))
    if is_onec() or len(set(keys)) == len(keys):
        order.sort(key=keys.__getitem__)
    else:
        sort_indexes(order, keys)
    items[:] = [items[position] for position in order]


@global_type("СравнениеЗначений", "CompareValues", title="Сравнение значений", only=ONEC)
class ValueComparison(BslObject):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance() -> ValueComparison:
        return ValueComparison()

    @method("Сравнить", "Compare")
    def compare_values(self, left: Value, right: Value) -> int:
        if left == right and type(left) is type(right):
            return 0
        if isinstance(left, BslObject) and isinstance(right, BslObject) and left.bsl_type == right.bsl_type:
            try:
                return left.compare_to(right)
            except BslError:
                pass
        left_key, right_key = make_sort_key(left), make_sort_key(right)
        return (left_key > right_key) - (left_key < right_key)
