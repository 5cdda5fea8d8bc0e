"""The balances and turnovers of an accounting register."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from assay.infobase.metadata.model import Field, FieldRole, Table
from assay.infobase.metadata.standard_fields import SIDES
from assay.infobase.metadata.system_enums import ACTIVE, PASSIVE
from assay.infobase.query.binding.metadata import make_column
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.virtual.aggregation import Aggregation, BalanceSide, Measure, MeasureKind, TableKind
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, TableArguments
from assay.infobase.query.virtual.entries import (
    build_half_entries,
    drop_credit_fields,
    make_half_entry_column,
)


def build_balance(arguments: TableArguments) -> Source:
    arguments.declare_parameters("end", "account", "kinds", "condition")
    return _aggregate_by_account(arguments, TableKind.BALANCE)


def build_turnovers(arguments: TableArguments) -> Source:
    corresponding = ("other_account", "other_kinds") if arguments.register.correspondence else ()
    arguments.declare_parameters(
        "start", "end", "periodicity", "account", "kinds", "condition", *corresponding
    )
    return _aggregate_by_account(arguments, TableKind.TURNOVERS)


def build_balance_and_turnovers(arguments: TableArguments) -> Source:
    arguments.declare_parameters("start", "end", "periodicity", "method", "account", "kinds", "condition")
    return _aggregate_by_account(arguments, TableKind.BALANCE_AND_TURNOVERS)


def build_dr_cr_turnovers(arguments: TableArguments) -> Source:
    arguments.declare_parameters(
        "start", "end", "periodicity", "dr_account", "dr_kinds", "cr_account", "cr_kinds", "condition"
    )
    register = arguments.register
    sides = [
        _AccountKeys(arguments, f"{english.lower()}_", f"{{}}_{english.lower()}", "{}" + side, "{}" + english)
        for side, english in SIDES
    ]
    keys = [key for side in sides for key in side.make_columns()]
    keys += map(make_column, register.dimensions)
    english_sides = dict(SIDES)
    measures = [
        Measure(
            resource,
            f"Оборот{resource.side}",
            f"Turnover{english_sides.get(resource.side, '')}",
            _build_amount(resource.column),
        )
        for resource in register.resources
    ]
    bind_conditions = partial(_bind_all_conditions, arguments, sides, keys)
    return Aggregation(
        arguments, TableKind.TURNOVERS, register.sql_name, keys, measures, bind_conditions
    ).make_source()


class _AccountKeys:
    """The account and `Субконто` columns for one side of an entry.

    Each `*_format` is a `str.format` pattern that adds the side to an SQL, Russian or English column name.
    """

    def __init__(
        self,
        arguments: TableArguments,
        parameter_prefix: str = "",
        sql_format: str = "{}",
        name_format: str = "{}",
        english_format: str = "{}",
    ) -> None:
        self._arguments = arguments
        self._account_parameter = f"{parameter_prefix}account"
        self._kinds_parameter = f"{parameter_prefix}kinds"
        self._sql_format = sql_format
        self._name_format = name_format
        self._english_format = english_format
        self._requested_kinds = arguments.bind_ext_dimension_kinds(self._kinds_parameter)
        self._slots = range(1, arguments.register.max_ext_dimensions + 1)

    def make_columns(self, *, for_balances: bool = False) -> list[Column]:
        """If kinds are requested, `СубконтоN` is the value of the Nth, from whichever slot stores it."""
        register = self._arguments.register
        ext_dimension_fields = register.get_fields(FieldRole.EXT_DIMENSION)
        if not ext_dimension_fields:
            return [self._make_account_column()]
        value_type = make_column(ext_dimension_fields[-1]).type
        values_by_kind = {
            self._get_template("kind", slot): self._get_template("ext", slot) for slot in self._slots
        }
        if for_balances and register.chart:
            values_by_kind = {
                kind: self._mask_turnovers_only(register.chart, kind, value)
                for kind, value in values_by_kind.items()
            }
        branches = " ".join(f"WHEN {kind} THEN {value}" for kind, value in values_by_kind.items())
        requested_values = [f"(CASE {kind} {branches} END)" for kind in self._requested_kinds or ()]
        name, english_name = self._name_format.format("Субконто"), self._english_format.format("ExtDimension")
        return [self._make_account_column()] + [
            Column(f"{name}{number}", template, value_type, f"{english_name}{number}")
            for number, template in enumerate(requested_values or values_by_kind.values(), 1)
        ]

    def bind_conditions(self) -> Iterator[str]:
        yield self._arguments.bind_condition(self._account_parameter, [self._make_account_column()])
        if self._requested_kinds is None or len(self._requested_kinds) > len(self._slots):
            raise self._arguments.make_error(self._kinds_parameter)
        slots = ", ".join(self._get_template("kind", slot) for slot in self._slots).replace(
            "@", RECORDS_ALIAS
        )
        yield from (f"{kind} IN ({slots})" for kind in self._requested_kinds)

    def _make_account_column(self) -> Column:
        field = next(field for field in self._arguments.register.fields if field.column.startswith("account"))
        return Column(
            self._name_format.format("Счет"),
            f"@.{self._sql_format.format('account')}",
            make_column(field).type,
            self._english_format.format("Account"),
        )

    def _get_template(self, sql_name: str, slot: int) -> str:
        return f"@.{self._sql_format.format(sql_name)}{slot}"

    def _mask_turnovers_only(self, chart: Table, kind: str, value: str) -> str:
        """Return SQL that is NULL if the account keeps only turnovers for `kind`, and `value` otherwise."""
        return (
            f"(CASE WHEN ({self._make_account_column().template}, {kind}) IN "
            f"(SELECT ref, kind FROM {chart.sections[0].sql_name} WHERE turnovers_only = 1) "
            f"THEN NULL ELSE {value} END)"
        )


def _aggregate_by_account(arguments: TableArguments, table_kind: TableKind) -> Source:
    register = arguments.register
    sides = [_AccountKeys(arguments)]
    keys = sides[0].make_columns(for_balances=table_kind is not TableKind.TURNOVERS)
    dimensions = drop_credit_fields(register.dimensions)
    keys += map(make_half_entry_column, dimensions)
    has_correspondence = table_kind is TableKind.TURNOVERS and register.correspondence
    if has_correspondence:
        sides.append(_AccountKeys(arguments, "other_", "other_{}", "Кор{}", "Balanced{}"))
        keys += sides[1].make_columns()
        keys += [_make_corresponding_column(dimension) for dimension in dimensions if dimension.side]
    measures = [
        measure
        for resource in drop_credit_fields(register.resources)
        for measure in _iter_measures(register, resource, table_kind, has_correspondence)
    ]
    bind_conditions = partial(_bind_all_conditions, arguments, sides, keys)
    records_sql = build_half_entries(register)
    return Aggregation(arguments, table_kind, records_sql, keys, measures, bind_conditions).make_source()


def _bind_all_conditions(
    arguments: TableArguments, sides: list[_AccountKeys], keys: list[Column]
) -> Iterator[str]:
    first_side, *other_sides = sides
    yield from first_side.bind_conditions()
    yield arguments.bind_condition("condition", keys)
    for side in other_sides:
        yield from side.bind_conditions()


def _make_corresponding_column(dimension: Field) -> Column:
    column = make_half_entry_column(dimension)
    template = column.template.replace("@.", "@.other_")
    return replace(column, name=f"{column.name}Кор", english_name=f"{column.name}Balanced", template=template)


def _build_amount(sql_name: str) -> str:
    return f"coalesce({RECORDS_ALIAS}.{sql_name}, 0)"


def _iter_measures(
    register: Table, resource: Field, table_kind: TableKind, has_correspondence: bool
) -> Iterator[Measure]:
    sql_name = make_half_entry_column(resource).template.removeprefix("@.")
    net_amount = f"{RECORDS_ALIAS}.sign * {_build_amount(sql_name)}"
    if table_kind is TableKind.BALANCE:
        yield from _iter_balances(
            register, Measure(resource, "", "", net_amount, MeasureKind.CLOSING_BALANCE)
        )
        return
    if table_kind is TableKind.BALANCE_AND_TURNOVERS:
        opening = Measure(resource, "Начальный", "Opening", net_amount, MeasureKind.OPENING_BALANCE)
        yield from _iter_balances(register, opening)
    turnovers = [("Оборот", "Turnover", _build_amount(sql_name))]
    if has_correspondence and resource.side:
        turnovers.append(("КорОборот", "BalancedTurnover", _build_amount(f"other_{sql_name}")))
    for suffix, english_suffix, amount in turnovers:
        yield Measure(resource, suffix, english_suffix, f"{RECORDS_ALIAS}.sign * {amount}")
        for (side, english_side), sign in zip(SIDES, (1, -1), strict=True):
            delta_sql = f"({RECORDS_ALIAS}.sign = {sign}) * {amount}"
            yield Measure(resource, suffix + side, english_suffix + english_side, delta_sql)
    if table_kind is TableKind.BALANCE_AND_TURNOVERS:
        closing = Measure(resource, "Конечный", "Closing", net_amount, MeasureKind.CLOSING_BALANCE)
        yield from _iter_balances(register, closing)


def _iter_balances(register: Table, base: Measure) -> Iterator[Measure]:
    """Yield the net, debit, credit and expanded balances, with names that extend those of `base`."""
    yield replace(base, suffix=f"{base.suffix}Остаток", english_suffix=f"{base.english_suffix}Balance")
    for is_expanded, suffix, english_suffix in (
        (False, "Остаток", "Balance"),
        (True, "РазвернутыйОстаток", "SplittedBalance"),
    ):
        for (side, english_side), sign in zip(SIDES, (1, -1), strict=True):
            yield replace(
                base,
                suffix=base.suffix + suffix + side,
                english_suffix=base.english_suffix + english_suffix + english_side,
                side=BalanceSide(partial(_build_side_balance, register, sign), is_expanded),
            )


def _build_side_balance(register: Table, sign: int, balance_sql: str, account_sql: str) -> str:
    """Return SQL for the debit (`sign` = 1) or credit (`sign` = -1) part of a balance.

    An active account always has a debit balance and a passive one a credit balance, even if it is negative.
    """
    assert register.chart is not None
    same_side_type, opposite_side_type = (ACTIVE, PASSIVE) if sign > 0 else (PASSIVE, ACTIVE)
    return (
        f"CASE (SELECT account_type FROM {register.chart.sql_name} WHERE ref = {account_sql}) "
        f"WHEN {same_side_type.code} THEN {sign} * {balance_sql} WHEN {opposite_side_type.code} THEN 0 "
        f"ELSE max({sign} * {balance_sql}, 0) END"
    )
