"""Compares the virtual tables of accounting registers with the reference model."""

from collections import defaultdict
from functools import partial
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from assay.bsl.library.collections.array import Array
from assay.bsl.runtime.values import NULL
from assay.infobase.metadata.system_enums import CREDIT, DEBIT

from .reference_model import (
    AMOUNTS,
    BOOKS,
    BOUNDS,
    DATES,
    PERIODICITIES,
    SHELVES,
    STOCK_RECORDS,
    assert_table_rows,
    compute_series,
    generate_records,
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

REGISTER = "РегистрБухгалтерии.Главный"
KINDS_BY_ACCOUNT = {
    "Актив": ["ПоКнигам", "ПоПолкам"],
    "Пассив": ["ПоПолкам", "ПоКнигам"],
    "Любой": ["ПоКнигам"],
}
BALANCE_SUFFIXES = ["Остаток", "ОстатокДт", "ОстатокКт", "РазвернутыйОстатокДт", "РазвернутыйОстатокКт"]
ENTRY_SIDES = st.builds(
    SimpleNamespace,
    Счет=st.sampled_from(list(KINDS_BY_ACCOUNT)),
    ПоКнигам=BOOKS,
    ПоПолкам=SHELVES,
    Вес=AMOUNTS,
)
ENTRIES = generate_records(Дт=ENTRY_SIDES, Кт=ENTRY_SIDES, amount=AMOUNTS)
ACCOUNT_KEYS = generate_subsets("Счет", "Субконто1", "Субконто2")


def get_entry_fields(entry):
    values = {"Сумма": entry.amount}
    for suffix in ("Дт", "Кт"):
        side = getattr(entry, suffix)
        values |= {f"Счет{suffix}": side.Счет, f"Вес{suffix}": side.Вес}
        for slot, kind in enumerate(KINDS_BY_ACCOUNT[side.Счет], 1):
            values |= {f"ВидСубконто{suffix}{slot}": kind, f"Субконто{suffix}{slot}": getattr(side, kind)}
    return values


def get_account_keys(side, kinds=()):
    values = [getattr(side, kind) for kind in kinds or KINDS_BY_ACCOUNT[side.Счет]]
    return dict(zip(("Счет", "Субконто1", "Субконто2"), [side.Счет, *values, NULL], strict=False))


def split_entries(entries, kinds=()):
    """Return a half-entry for each side whose account has all of `kinds`."""
    return [
        SimpleNamespace(
            **vars(entry), **get_account_keys(side, kinds), sign=sign, side=side, opposite=opposite
        )
        for entry in entries
        for sign, side, opposite in ((1, entry.Дт, entry.Кт), (-1, entry.Кт, entry.Дт))
        if set(kinds) <= set(KINDS_BY_ACCOUNT[side.Счет])
    ]


def compute_side_balances(halves, keys):
    """Return the debit and the credit balance, computed by account and `keys`."""
    balances = sum_by_key((get_key(half, ["Счет", *keys]), [half.sign * half.amount]) for half in halves)
    debit = credit = 0
    for (account, *_), (balance,) in balances.items():
        if account == "Актив" or (account == "Любой" and balance > 0):
            debit += balance
        else:
            credit -= balance
    return [debit, credit]


def compute_balances(halves, keys):
    net = sum(half.sign * half.amount for half in halves)
    return [
        net,
        *compute_side_balances(halves, keys),
        *compute_side_balances(halves, ["Субконто1", "Субконто2"]),
    ]


def compute_turnovers(halves):
    return [sum(half.amount for half in halves if half.sign == sign) for sign in (1, -1)]


@limit_examples
@given(
    ENTRIES, ACCOUNT_KEYS, BOUNDS, st.sampled_from([(), ("ПоКнигам", "ПоПолкам"), ("ПоПолкам", "ПоКнигам")])
)
def test_balance_matches_model(create_shop, entries, keys, end, kinds):
    halves_by_key = defaultdict(list)
    for half in split_entries([entry for entry in entries if is_in_balance(entry, end)], kinds):
        halves_by_key[get_key(half, keys)].append(half)
    expected = {key: compute_balances(halves, keys) for key, halves in halves_by_key.items()}
    fields = [*keys, *(f"Сумма{suffix}" for suffix in BALANCE_SUFFIXES)]
    source = f"{REGISTER}.Остатки(&К, , &С)"
    with open_shop(create_shop, REGISTER, entries, get_entry_fields) as shop:
        requested_kinds = Array([shop[kind] for kind in kinds])
        assert_table_rows(shop, fields, source, expected, К=to_parameter(shop, end), С=requested_kinds)


@limit_examples
@given(ENTRIES, ACCOUNT_KEYS, BOUNDS, BOUNDS, PERIODICITIES)
def test_turnovers_match_model(create_shop, entries, keys, start, end, periodicity):
    matching = [entry for entry in entries if entry.active and is_in_interval(entry, start, end)]
    expected = sum_by_key(
        (
            (
                *get_key(half, keys),
                half.opposite.Счет,
                *get_period_key(periodicity, half.date, half.recorder),
            ),
            [*compute_turnovers([half]), half.sign * half.side.Вес, half.sign * half.opposite.Вес],
        )
        for half in split_entries(matching)
        if half.Счет != "Пассив"
    )
    measures = ["СуммаОборотДт", "СуммаОборотКт", "ВесОборот", "ВесКорОборот"]
    fields = [*keys, "КорСчет", *get_period_fields(periodicity), *measures]
    source = f"{REGISTER}.Обороты(&Н, &К, {periodicity}, Счет <> &Пассив, , , , )"
    with open_shop(create_shop, REGISTER, entries, get_entry_fields) as shop:
        assert_table_rows(
            shop, fields, source, expected, Н=to_parameter(shop, start), К=to_parameter(shop, end)
        )


@limit_examples
@given(ENTRIES, ACCOUNT_KEYS, st.tuples(DATES, DATES), st.sampled_from(["", "День", "Месяц"]))
def test_balance_and_turnovers_match_model(create_shop, entries, keys, interval, periodicity):
    expected = compute_series(
        split_entries(entries),
        keys,
        interval,
        periodicity,
        with_boundaries=True,
        compute_balances=partial(compute_balances, keys=keys),
        compute_turnovers=compute_turnovers,
    )
    opening = [f"СуммаНачальный{suffix}" for suffix in BALANCE_SUFFIXES]
    closing = [f"СуммаКонечный{suffix}" for suffix in BALANCE_SUFFIXES]
    fields = [*keys, *get_period_fields(periodicity), *opening, "СуммаОборотДт", "СуммаОборотКт", *closing]
    source = f"{REGISTER}.ОстаткиИОбороты(&Н, &К, {periodicity})"
    with open_shop(create_shop, REGISTER, entries, get_entry_fields) as shop:
        assert_table_rows(shop, fields, source, expected, Н=min(interval), К=max(interval))


@limit_examples
@given(ENTRIES, BOUNDS, BOUNDS)
def test_dr_cr_turnovers_match_model(create_shop, entries, start, end):
    expected = sum_by_key(
        (
            (entry.Дт.Счет, get_account_keys(entry.Дт)["Субконто2"], entry.Кт.ПоКнигам),
            [entry.amount, entry.Кт.Вес],
        )
        for entry in entries
        if entry.active and is_in_interval(entry, start, end) and entry.Кт.Счет != "Актив"
    )
    fields = ["СчетДт", "СубконтоДт2", "СубконтоКт1", "СуммаОборот", "ВесОборотКт"]
    source = f"{REGISTER}.ОборотыДтКт(&Н, &К, , , , СчетКт <> &Актив, &ПоКнигам)"
    with open_shop(create_shop, REGISTER, entries, get_entry_fields) as shop:
        assert_table_rows(
            shop, fields, source, expected, Н=to_parameter(shop, start), К=to_parameter(shop, end)
        )


@limit_examples
@given(ENTRIES, BOUNDS, BOUNDS)
def test_ext_dimension_tables_match_model(create_shop, entries, start, end):
    expected_entries = {
        (get_account_keys(entry.Кт)["Субконто2"], line): [entry.date, entry.amount]
        for line, entry in enumerate(entries, 1)
        if is_in_interval(entry, start, end) and "Любой" in (entry.Дт.Счет, entry.Кт.Счет)
    }
    expected_values = {
        (line, record_type, kind, getattr(side, kind)): [entry.date]
        for line, entry in enumerate(entries, 1)
        for record_type, side in ((DEBIT, entry.Дт), (CREDIT, entry.Кт))
        for kind in KINDS_BY_ACCOUNT[side.Счет]
    }
    with open_shop(create_shop, REGISTER, entries, get_entry_fields) as shop:
        source = f"{REGISTER}.ДвиженияССубконто(&Н, &К, Счет = &Любой)"
        fields = ["СубконтоКт2", "НомерСтроки", "Период", "Сумма"]
        assert_table_rows(
            shop, fields, source, expected_entries, Н=to_parameter(shop, start), К=to_parameter(shop, end)
        )
        fields = ["НомерСтроки", "ВидДвижения", "Вид", "Значение", "Период"]
        assert_table_rows(shop, fields, f"{REGISTER}.Субконто", expected_values)


@limit_examples
@given(STOCK_RECORDS, BOUNDS)
def test_register_without_correspondence_matches_model(create_shop, records, end):
    expected = sum_by_key(
        (("Касса",), get_stock_deltas(record))
        for record in records
        if record.active and is_in_interval(record, None, end)
    )

    def get_fields(record):
        return {
            "ВидДвижения": DEBIT if record.is_receipt else CREDIT,
            "Счет": "Касса",
            "Сумма": record.amount,
        }

    fields = ["Счет", "СуммаКонечныйОстатокДт", "СуммаОборотДт", "СуммаОборотКт"]
    source = "РегистрБухгалтерии.Простой.ОстаткиИОбороты(, &К, , , Счет = &Касса, )"
    with open_shop(create_shop, "РегистрБухгалтерии.Простой", records, get_fields) as shop:
        assert_table_rows(shop, fields, source, expected, К=to_parameter(shop, end))
