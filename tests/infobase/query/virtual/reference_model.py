"""Hypothesis strategies for register records, and helpers that aggregate them in plain Python."""

from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

from hypothesis import settings
from hypothesis import strategies as st

from assay.bsl.runtime.values import EMPTY_DATE
from assay.infobase.metadata.system_enums import EXCLUDING, INCLUDING
from assay.infobase.storage.references import Boundary, PointInTime, make_reference

DATES = st.sampled_from(
    [
        datetime(2024, month, day) + timedelta(seconds=offset)
        for month in (1, 2, 4)
        for day in (1, 15)
        for offset in (-1, 0)
    ]
)
AMOUNTS = st.sampled_from(
    [0, 1, -1, Decimal("0.1"), Decimal("0.2"), Decimal("-0.3"), Decimal("9999999999999.99")]
)
BOOKS, SHELVES = st.sampled_from(["Нос", "Репка"]), st.sampled_from(["Верх", "Низ"])
# A bound is None, or (date, recorder's serial number or None, inclusiveness of a `Граница` or None).
BOUNDS = st.none() | st.tuples(DATES, st.none() | st.integers(1, 3), st.none() | st.booleans())
PERIODICITIES = st.sampled_from(["", "День", "Месяц", "Квартал", "Регистратор"])
limit_examples = settings(max_examples=80)


def generate_records(**fields):
    record = st.builds(
        SimpleNamespace,
        date=DATES,
        recorder=st.integers(1, 3),
        active=st.sampled_from([True] * 5 + [False]),
        **fields,
    )
    return st.lists(record, max_size=10)


def generate_subsets(*names):
    return st.lists(st.sampled_from(names), unique=True)


STOCK_RECORDS = generate_records(is_receipt=st.booleans(), Книга=BOOKS, Полка=SHELVES, amount=AMOUNTS)


@contextmanager
def open_shop(create_shop, register, records, get_fields):
    """Yield a new shop whose `register` contains `records`, with the values that `get_fields` returns."""
    shop = create_shop()
    with shop.session.activate():
        shop.insert_master_data()
        for line, record in enumerate(records, 1):
            key = {
                "Период": record.date,
                "Регистратор": get_recorder(shop, record.recorder),
                "НомерСтроки": line,
            }
            values = {name: shop.references.get(value, value) for name, value in get_fields(record).items()}
            shop.insert_row(register, **key, Активность=record.active, **values)
        yield shop


def get_recorder(shop, serial):
    return make_reference(shop.get_table("Документ.Завоз"), serial)


def to_parameter(shop, bound):
    if bound is None:
        return EMPTY_DATE
    date, serial, is_inclusive = bound
    value = PointInTime(date, get_recorder(shop, serial)) if serial else date
    return value if is_inclusive is None else Boundary(value, INCLUDING if is_inclusive else EXCLUDING)


def satisfies_bound(record, bound, *, is_end, inclusive_by_default=True):
    if bound is None:
        return True
    date, serial, is_inclusive = bound
    record_position, bound_position = (record.date, serial and record.recorder), (date, serial)
    if record_position == bound_position:
        return inclusive_by_default if is_inclusive is None else is_inclusive
    return (record_position < bound_position) == is_end


def is_in_interval(record, start, end):
    return satisfies_bound(record, start, is_end=False) and satisfies_bound(record, end, is_end=True)


def is_in_balance(record, end):
    return record.active and satisfies_bound(record, end, is_end=True, inclusive_by_default=False)


def get_key(record, names):
    return tuple(getattr(record, name) for name in names)


def get_period_key(periodicity, date, serial=0):
    month = date.month - (date.month - 1) % 3 * (periodicity == "Квартал")
    return {
        "": (),
        "День": (datetime(date.year, date.month, date.day),),
        "Регистратор": (date, serial),
    }.get(periodicity, (datetime(date.year, month, 1),))


def get_period_fields(periodicity):
    return ["Период", "Регистратор"][: len(get_period_key(periodicity, EMPTY_DATE))]


def get_stock_deltas(record):
    """Return the net amount, the receipt and the expense of `record`."""
    receipt, expense = (record.amount, 0) if record.is_receipt else (0, record.amount)
    return receipt - expense, receipt, expense


def sum_by_key(pairs):
    totals = {}
    for key, measures in pairs:
        previous = totals.get(key, [0] * len(measures))
        totals[key] = [total + measure for total, measure in zip(previous, measures, strict=True)]
    return totals


def compute_series(
    records, key_names, interval, periodicity, with_boundaries, compute_balances, compute_turnovers
):
    """Return the opening balances, turnovers and closing balances of each key in each of its periods."""
    start, end = sorted(interval)
    records_by_key = defaultdict(list)
    for record in records:
        if record.active and record.date <= end:
            records_by_key[get_key(record, key_names)].append(record)
    series = {}
    for key, key_records in records_by_key.items():
        earlier_records = [record for record in key_records if record.date < start]
        records_by_period = defaultdict(list)
        if with_boundaries or not periodicity:
            records_by_period.update({get_period_key(periodicity, date): [] for date in (start, end)})
        for record in key_records:
            if record.date >= start:
                records_by_period[get_period_key(periodicity, record.date, record.recorder)].append(record)
        for period in sorted(records_by_period):
            opening = compute_balances(earlier_records)
            earlier_records += records_by_period[period]
            closing = compute_balances(earlier_records)
            series[key + period] = [*opening, *compute_turnovers(records_by_period[period]), *closing]
    return series


def assert_table_rows(shop, fields, source, expected, **parameters):
    """Compare `fields` of `source` with `expected`, which maps keys to measures. Zero rows must be absent."""
    names = {item: name for name, item in shop.references.items()}
    names |= {get_recorder(shop, serial): serial for serial in (1, 2, 3)}
    key_count = len(fields) - len(next(iter(expected.values()), ()))
    rows = [
        (*(names.get(value, value) for value in row[:key_count]), *row[key_count:])
        for row in shop.fetch_rows(f"ВЫБРАТЬ {', '.join(fields)} ИЗ {source}", **parameters)
    ]
    expected_rows = [(*key, *measures) for key, measures in expected.items() if any(measures)]
    assert len(rows) == len(expected_rows)
    assert set(rows) == set(expected_rows)
    assert not any(isinstance(value, float) for row in rows for value in row)
