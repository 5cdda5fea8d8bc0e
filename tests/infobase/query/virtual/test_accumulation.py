"""Compares the virtual tables of accumulation registers with the reference model."""

from hypothesis import given
from hypothesis import strategies as st

from assay.infobase.metadata.system_enums import EXPENSE, RECEIPT

from .reference_model import (
    BOUNDS,
    DATES,
    PERIODICITIES,
    SHELVES,
    STOCK_RECORDS,
    assert_table_rows,
    compute_series,
    generate_subsets,
    get_key,
    get_period_fields,
    get_period_key,
    get_stock_deltas,
    is_in_balance,
    is_in_interval,
    limit_examples,
    open_shop,
    sum_by_key,
    to_parameter,
)

REGISTER = "РегистрНакопления.Запасы"
DIMENSIONS = generate_subsets("Книга", "Полка")


def get_stock_fields(record):
    movement = RECEIPT if record.is_receipt else EXPENSE
    return {"ВидДвижения": movement, "Книга": record.Книга, "Полка": record.Полка, "Сумма": record.amount}


def compute_turnovers(records):
    return [sum(get_stock_deltas(record)[index] for record in records) for index in range(3)]


def compute_balances(records):
    return compute_turnovers(records)[:1]


@limit_examples
@given(STOCK_RECORDS, DIMENSIONS, BOUNDS, SHELVES)
def test_balance_matches_model(create_shop, records, keys, end, shelf):
    expected = sum_by_key(
        (get_key(record, keys), get_stock_deltas(record)[:1])
        for record in records
        if record.Полка == shelf and is_in_balance(record, end)
    )
    source = f"{REGISTER}.Остатки(&К, Полка = &{shelf})"
    with open_shop(create_shop, REGISTER, records, get_stock_fields) as shop:
        assert_table_rows(shop, [*keys, "СуммаОстаток"], source, expected, К=to_parameter(shop, end))


@limit_examples
@given(STOCK_RECORDS, DIMENSIONS, BOUNDS, BOUNDS, PERIODICITIES)
def test_turnovers_match_model(create_shop, records, keys, start, end, periodicity):
    expected = sum_by_key(
        (
            get_key(record, keys) + get_period_key(periodicity, record.date, record.recorder),
            get_stock_deltas(record),
        )
        for record in records
        if record.active and is_in_interval(record, start, end)
    )
    fields = [*keys, *get_period_fields(periodicity), "СуммаОборот", "СуммаПриход", "СуммаРасход"]
    source = f"{REGISTER}.Обороты(&Н, &К, {periodicity})"
    with open_shop(create_shop, REGISTER, records, get_stock_fields) as shop:
        assert_table_rows(
            shop, fields, source, expected, Н=to_parameter(shop, start), К=to_parameter(shop, end)
        )


@limit_examples
@given(STOCK_RECORDS, DATES, DATES)
def test_register_without_balances_matches_model(create_shop, records, start, end):
    expected = sum_by_key(
        ((record.Книга,), [record.amount])
        for record in records
        if record.active and start <= record.date <= end
    )
    source = "РегистрНакопления.Выручка.Обороты(&Н, &К)"
    with open_shop(create_shop, "РегистрНакопления.Выручка", records, get_stock_fields) as shop:
        assert_table_rows(shop, ["Книга", "СуммаОборот"], source, expected, Н=start, К=end)


@limit_examples
@given(STOCK_RECORDS, DIMENSIONS, st.tuples(DATES, DATES), PERIODICITIES, st.booleans())
def test_balance_and_turnovers_match_model(
    create_shop, records, keys, interval, periodicity, with_boundaries
):
    with_boundaries = with_boundaries and periodicity != "Регистратор"
    expected = compute_series(
        records, keys, interval, periodicity, with_boundaries, compute_balances, compute_turnovers
    )
    suffixes = ("НачальныйОстаток", "Оборот", "Приход", "Расход", "КонечныйОстаток")
    fields = [*keys, *get_period_fields(periodicity), *(f"Сумма{suffix}" for suffix in suffixes)]
    source = f"{REGISTER}.ОстаткиИОбороты(&Н, &К, {periodicity}, {'' if with_boundaries else 'Движения'})"
    with open_shop(create_shop, REGISTER, records, get_stock_fields) as shop:
        assert_table_rows(shop, fields, source, expected, Н=min(interval), К=max(interval))
