"""Aggregates a register's records into balances and turnovers.

Every measure is computed from a delta: the amount that one record contributes. A turnover is the sum of a
delta over a row's period, and a balance is its running sum. The table is grouped only by the keys that the
query uses, and omits the rows in which all the measures that the query uses are 0.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Final

from assay.infobase.metadata.model import Field
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.scope import BalanceSeries, Source
from assay.infobase.query.sql.types import make_number_type
from assay.infobase.query.syntax.keywords import parse_spellings
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, IntervalBound, TableArguments
from assay.infobase.query.virtual.periodicity import PeriodField, PeriodSplitter

_COMPLEMENT_METHODS: Final = parse_spellings(
    "ДВИЖЕНИЯ/REGISTERRECORDS ДВИЖЕНИЯИГРАНИЦЫПЕРИОДА/REGISTERRECORDSANDPERIODBOUNDARIES"
)
# The values of the `edge` column: a row is before the interval, inside it, or after its last recorder.
_BEFORE, _INSIDE, _AFTER = range(3)
# The SQL name of the first key, which in an accounting register is the account.
_ACCOUNT_KEY: Final = "k0"


class TableKind(Enum):
    BALANCE = auto()
    TURNOVERS = auto()
    BALANCE_AND_TURNOVERS = auto()


class MeasureKind(Enum):
    OPENING_BALANCE = auto()
    TURNOVER = auto()
    CLOSING_BALANCE = auto()


@dataclass(frozen=True, slots=True)
class BalanceSide:
    """The debit or credit part of a balance, which depends on the keys that the balance is computed by."""

    # Takes the SQL for the balance and for its account.
    build_sql: Callable[[str, str], str]
    # True to compute the balance by every key, False for only the account and the keys that the query uses.
    is_expanded: bool


@dataclass(frozen=True, slots=True)
class Measure:
    """A numeric field of a virtual table. Its name is that of `resource` followed by `suffix`."""

    resource: Field
    suffix: str
    english_suffix: str
    delta_sql: str
    kind: MeasureKind = MeasureKind.TURNOVER
    side: BalanceSide | None = None


class Aggregation:
    """Builds a virtual table from `records_sql`, whose columns `keys` and the deltas of `measures` read.

    If any measure has a `side`, `keys[0]` must be the account.
    """

    def __init__(
        self,
        arguments: TableArguments,
        table_kind: TableKind,
        records_sql: str,
        keys: Sequence[Column],
        measures: Iterable[Measure],
        bind_conditions: Callable[[], Iterable[str]],
    ) -> None:
        self._arguments = arguments
        self._table_kind = table_kind
        self._records_sql = records_sql
        self._keys = {f"k{index}": key for index, key in enumerate(keys)}
        self._measures = {f"r{index}_": measure for index, measure in enumerate(measures)}
        self._bind_conditions = bind_conditions
        self._splitter = PeriodSplitter(arguments)

    def make_source(self) -> Source:
        columns = [field.column for field in self._splitter.fields]
        columns += [replace(key, template=f"@.{name}") for name, key in self._keys.items()]
        for name, measure in self._measures.items():
            prefix = measure.resource.base_name or measure.resource.name
            number_type = make_number_type(measure.resource.type.precision)
            columns.append(
                Column(prefix + measure.suffix, f"@.{name}", number_type, prefix + measure.english_suffix)
            )
        source = self._arguments.make_source(columns, self._build_select)
        if self._splitter.fields:
            source.series = BalanceSeries(
                keys=frozenset(f"@.{name}" for name in self._keys),
                periods=frozenset(field.column.template for field in self._splitter.fields),
                opening_balances=self._get_templates(MeasureKind.OPENING_BALANCE),
                closing_balances=self._get_templates(MeasureKind.CLOSING_BALANCE),
            )
        return source

    def _get_templates(self, kind: MeasureKind) -> frozenset[str]:
        return frozenset(f"@.{name}" for name, measure in self._measures.items() if measure.kind is kind)

    def _select_measures(self, used_templates: set[str]) -> dict[str, Measure]:
        """Return the measures that the query uses, or if it uses none, all those without a `side`."""
        used = {name: measure for name, measure in self._measures.items() if f"@.{name}" in used_templates}
        return used or {name: measure for name, measure in self._measures.items() if not measure.side}

    def _build_select(self, used_templates: set[str]) -> str:
        arguments = self._arguments
        start = arguments.bind_interval_bound("start")
        end = arguments.bind_interval_bound("end", is_inclusive=self._table_kind is not TableKind.BALANCE)
        period_fields = self._splitter.select_fields(used_templates)
        method = arguments.get_keyword("method", _COMPLEMENT_METHODS, "REGISTERRECORDSANDPERIODBOUNDARIES")
        if method is None:
            raise arguments.make_error("method")
        measures = self._select_measures(used_templates)
        keys = [name for name in self._keys if f"@.{name}" in used_templates]
        unique_deltas = dict.fromkeys(measure.delta_sql for measure in measures.values())
        delta_names = {sql: f"f{index}" for index, sql in enumerate(unique_deltas)}

        # Each side is computed at its own grouping level, the finest first.
        levels = []
        for is_expanded, level_keys in (
            (True, [*self._keys]),
            (False, [*dict.fromkeys([_ACCOUNT_KEY, *keys])]),
        ):
            sides = {
                name: (delta_names[measure.delta_sql], measure.side)
                for name, measure in measures.items()
                if measure.side and measure.side.is_expanded is is_expanded
            }
            if sides:
                levels.append((level_keys, sides))
        finest_keys = levels[0][0] if levels else keys
        select = self._select_deltas(finest_keys, period_fields, delta_names, start, end)
        for level_keys, sides in levels:
            select = select.group_by(level_keys).add_side_deltas(sides)
        select = select.group_by(keys)

        conditions = [" OR ".join(f"{name} <> 0" for name in measures)]
        if self._table_kind is TableKind.BALANCE_AND_TURNOVERS:
            select = select.add_boundary_rows(self._build_boundaries(period_fields, start, end)).group_by(
                keys
            )
            conditions.append(f"edge > {_BEFORE}")
            if period_fields and method == "REGISTERRECORDS":
                conditions.append("moved > 0")
        columns = []
        for name, measure in measures.items():
            delta = f"side{name}" if measure.side else delta_names[measure.delta_sql]
            columns.append(f"{select.build_measure(delta, measure.kind)} AS {name}")
        # ИТОГИ uses these columns to find the first and the last balance of each key.
        if "@.series" in used_templates:
            columns.append(f"dense_rank() OVER (ORDER BY {', '.join(keys) or 'NULL'}) AS series")
            columns.append(f"row_number() OVER (ORDER BY {', '.join(select.periods)}) AS rowno")
        where = " AND ".join(f"({condition})" for condition in conditions)
        return f"SELECT * FROM (SELECT *, {', '.join(columns)} FROM ({select.sql})) WHERE {where}"

    def _select_deltas(
        self,
        keys: list[str],
        period_fields: list[PeriodField],
        delta_names: dict[str, str],
        start: IntervalBound,
        end: IntervalBound,
    ) -> _DeltaSelect:
        """Return a select with one row for each matching record."""
        conditions = [f"{RECORDS_ALIAS}.active = 1", end.build_end_condition(), *self._bind_conditions()]
        periods = {field.sql_name: self._splitter.build_record_value(field) for field in period_fields}
        deltas = {name: sql for sql, name in delta_names.items()}
        if self._table_kind is TableKind.BALANCE_AND_TURNOVERS:
            is_inside = start.build_start_condition()
            periods = {"edge": is_inside} | {
                name: f"CASE WHEN {is_inside} THEN {sql} END" for name, sql in periods.items()
            }
            deltas["moved"] = "1"
        elif self._table_kind is TableKind.TURNOVERS:
            conditions.append(start.build_start_condition())
        key_columns = {name: self._keys[name].to_expression(RECORDS_ALIAS).collated_text for name in keys}
        columns = ", ".join(f"{sql} AS {name}" for name, sql in (key_columns | periods | deltas).items())
        sql = f"SELECT {columns} FROM {self._records_sql} AS {RECORDS_ALIAS} WHERE {' AND '.join(conditions)}"
        return _DeltaSelect(sql, keys, list(periods), list(deltas))

    def _build_boundaries(
        self, period_fields: list[PeriodField], start: IntervalBound, end: IntervalBound
    ) -> list[tuple[list[str], str]]:
        """For the balance row at each end of the interval, return its period values and its condition."""
        if not period_fields:
            return [([str(_INSIDE)], "1")]
        end_edge = _INSIDE if all(field.unit for field in period_fields) else _AFTER
        return [
            (
                [str(edge), *(self._splitter.build_date_value(field, date_sql) for field in period_fields)],
                f"{date_sql} NOTNULL",
            )
            for edge, date_sql in (
                (_INSIDE, start.build_nearest_second(1)),
                (end_edge, end.build_nearest_second(-1)),
            )
        ]


@dataclass(frozen=True, slots=True)
class _DeltaSelect:
    """A SELECT whose columns are `keys`, then `periods`, then `deltas`."""

    sql: str
    keys: list[str]
    periods: list[str]
    deltas: list[str]

    def group_by(self, keys: list[str]) -> _DeltaSelect:
        """Sum the deltas by `keys` and by period."""
        groups = [*keys, *self.periods]
        columns = ", ".join([*groups, *(f"sum({delta}) AS {delta}" for delta in self.deltas)])
        sql = f"SELECT {columns} FROM ({self.sql})" + (f" GROUP BY {', '.join(groups)}" if groups else "")
        return replace(self, sql=sql, keys=keys)

    def build_measure(self, delta: str, kind: MeasureKind) -> str:
        if kind is MeasureKind.TURNOVER:
            return delta
        window = f"PARTITION BY {', '.join(self.keys) or 'NULL'} ORDER BY {', '.join(self.periods)}"
        closing_balance = f"sum({delta}) OVER ({window})" if self.periods else delta
        return closing_balance if kind is MeasureKind.CLOSING_BALANCE else f"({closing_balance} - {delta})"

    def add_side_deltas(self, sides: dict[str, tuple[str, BalanceSide]]) -> _DeltaSelect:
        """Add the change in each of `sides` as a new delta, which can then be summed like any other."""
        changes = [
            f"{side.build_sql(self.build_measure(delta, MeasureKind.CLOSING_BALANCE), _ACCOUNT_KEY)} - "
            f"{side.build_sql(self.build_measure(delta, MeasureKind.OPENING_BALANCE), _ACCOUNT_KEY)} "
            f"AS side{name}"
            for name, (delta, side) in sides.items()
        ]
        deltas = [*self.deltas, *(f"side{name}" for name in sides)]
        return replace(self, sql=f"SELECT *, {', '.join(changes)} FROM ({self.sql})", deltas=deltas)

    def add_boundary_rows(self, boundaries: list[tuple[list[str], str]]) -> _DeltaSelect:
        """Add a row of zero deltas for each key at each of `boundaries`."""
        zeros = ["0"] * len(self.deltas)
        boundary_rows = "".join(
            f" UNION ALL SELECT {', '.join([*self.keys, *periods, *zeros])} FROM g WHERE {condition}"
            for periods, condition in boundaries
        )
        return replace(self, sql=f"WITH g AS ({self.sql}) SELECT * FROM g{boundary_rows}")
