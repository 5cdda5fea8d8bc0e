from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.tasks.values import values_match


def make_table(*rows, columns=("А", "Б"), **fields):
    return {"__table__": {"columns": list(columns), "rows": list(rows)} | fields}


@pytest.mark.parametrize(
    ("expected", "actual", "equal"),
    [
        (1, Decimal("1.00"), True),
        (1, True, False),
        (False, 0, False),
        (1, "1", False),
        (None, {"__other__": "Null"}, False),
        ([1, 2], [2, 1], False),
        ([1], [1, 1], False),
        ({"Имя": 1}, {"имя": 1, "Еще": 2}, True),
        ({"Имя": None}, {}, False),
        ({}, {"__date__": "2025-01-01T00:00:00"}, False),
        (make_table([1, 2], [3, 4]), make_table([3, 4], [1, 2], columns="XY"), True),
        (make_table([1, 2], [3, 4], ordered=True), make_table([3, 4], [1, 2]), False),
        (make_table([1, 2], [1, 2], [3, 4]), make_table([1, 2], [3, 4], [3, 4]), False),
        (make_table(), make_table(columns="X"), False),
        (
            make_table([{"А": 1}, 0], [{"А": 1, "Б": 2}, 0]),
            make_table([{"А": 1, "Б": 2}, 0], [{"А": 1}, 0]),
            True,
        ),
        ({"__map__": [[1, 2], [3, 4]]}, {"__map__": [[3, 4], [1, 2]]}, True),
    ],
)
def test_value_comparison(expected, actual, equal):
    assert values_match(expected, actual) is equal


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=2), max_size=5), st.data())
def test_unordered_tables_match_iff_sorted_rows_are_equal(rows, data):
    other_rows = data.draw(st.permutations(rows) | st.just([[0, 0], *rows[1:]]))
    assert values_match(make_table(*rows), make_table(*other_rows)) == (sorted(rows) == sorted(other_rows))
