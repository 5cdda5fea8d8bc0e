"""Compares the slices of an information register with the reference model."""

from hypothesis import given
from hypothesis import strategies as st

from .reference_model import (
    AMOUNTS,
    BOOKS,
    BOUNDS,
    assert_table_rows,
    generate_records,
    limit_examples,
    open_shop,
    satisfies_bound,
    to_parameter,
)

REGISTER = "РегистрСведений.Оценки"


def get_rating_fields(record):
    return {"Книга": record.Книга, "Балл": record.amount}


@limit_examples
@given(generate_records(Книга=BOOKS, amount=AMOUNTS), BOUNDS, st.booleans())
def test_slice_matches_model(create_shop, records, bound, is_last):
    matching = [
        record
        for record in records
        if record.active and record.amount > 0 and satisfies_bound(record, bound, is_end=is_last)
    ]
    matching.sort(key=lambda record: (record.date, record.recorder))
    expected = {(record.Книга,): [record.date, record.amount] for record in matching[:: 1 if is_last else -1]}
    source = f"{REGISTER}.{'СрезПоследних' if is_last else 'СрезПервых'}(&П, Балл > 0)"
    with open_shop(create_shop, REGISTER, records, get_rating_fields) as shop:
        assert_table_rows(shop, ["Книга", "Период", "Балл"], source, expected, П=to_parameter(shop, bound))
