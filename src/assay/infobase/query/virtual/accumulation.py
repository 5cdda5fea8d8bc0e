"""The virtual tables of an accumulation register."""

from collections.abc import Iterator

from assay.infobase.metadata.model import Field, Table
from assay.infobase.metadata.system_enums import RECEIPT
from assay.infobase.query.binding.metadata import make_column
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.virtual.aggregation import Aggregation, Measure, MeasureKind, TableKind
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, TableArguments


def build_balance(arguments: TableArguments) -> Source:
    arguments.declare_parameters("end", "condition")
    return _aggregate_records(arguments, TableKind.BALANCE)


def build_turnovers(arguments: TableArguments) -> Source:
    arguments.declare_parameters("start", "end", "periodicity", "condition")
    return _aggregate_records(arguments, TableKind.TURNOVERS)


def build_balance_and_turnovers(arguments: TableArguments) -> Source:
    arguments.declare_parameters("start", "end", "periodicity", "method", "condition")
    return _aggregate_records(arguments, TableKind.BALANCE_AND_TURNOVERS)


def _aggregate_records(arguments: TableArguments, table_kind: TableKind) -> Source:
    register = arguments.register
    keys = [make_column(dimension) for dimension in register.dimensions]
    measures = (
        measure
        for resource in register.resources
        for measure in _iter_measures(register, resource, table_kind)
    )
    return Aggregation(
        arguments,
        table_kind,
        register.sql_name,
        keys,
        measures,
        lambda: [arguments.bind_condition("condition", keys)],
    ).make_source()


def _iter_measures(register: Table, resource: Field, table_kind: TableKind) -> Iterator[Measure]:
    amount = f"{RECORDS_ALIAS}.{resource.column}"
    if not register.has_balances:
        yield Measure(resource, "Оборот", "Turnover", amount)
        return
    net_amount = _build_delta(receipt=amount, expense=f"-{amount}")
    if table_kind is TableKind.BALANCE:
        yield Measure(resource, "Остаток", "Balance", net_amount, MeasureKind.CLOSING_BALANCE)
        return
    if table_kind is TableKind.BALANCE_AND_TURNOVERS:
        yield Measure(resource, "НачальныйОстаток", "OpeningBalance", net_amount, MeasureKind.OPENING_BALANCE)
    yield Measure(resource, "Оборот", "Turnover", net_amount)
    yield Measure(resource, "Приход", "Receipt", _build_delta(receipt=amount, expense="0"))
    yield Measure(resource, "Расход", "Expense", _build_delta(receipt="0", expense=amount))
    if table_kind is TableKind.BALANCE_AND_TURNOVERS:
        yield Measure(resource, "КонечныйОстаток", "ClosingBalance", net_amount, MeasureKind.CLOSING_BALANCE)


def _build_delta(*, receipt: str, expense: str) -> str:
    return f"CASE {RECORDS_ALIAS}.movement WHEN {RECEIPT.code} THEN {receipt} ELSE {expense} END"
