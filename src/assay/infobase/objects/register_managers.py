"""The managers of registers. Their totals and slices are queries on the virtual tables."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import EMPTY_DATE, BslObject, Value
from assay.infobase.metadata.model import Field, FieldType, Periodicity
from assay.infobase.metadata.system_enums import SystemValue
from assay.infobase.objects.manager_base import Manager
from assay.infobase.objects.record_keys import RecordKey
from assay.infobase.objects.record_manager import RecordManager
from assay.infobase.objects.record_set_factory import create_record_set
from assay.infobase.objects.record_sets import truncate_period
from assay.infobase.objects.rows import Row, make_empty_row
from assay.infobase.objects.selections import RecordSelection, parse_selection_filter, parse_selection_order
from assay.infobase.objects.value_tables import build_value_table, split_names
from assay.infobase.query import run_query
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.encoding import encode_value
from assay.infobase.storage.references import Boundary, PointInTime, Reference
from assay.infobase.storage.sqlite import get_key_columns

_MAX_DIGITS: Final = 38
_ENGLISH_SUFFIXES: Final = frozendict(
    {
        "Приход": "Receipt",
        "Расход": "Expense",
        "Оборот": "Turnover",
        "Остаток": "Balance",
        "ОборотДт": "TurnoverDr",
        "ОборотКт": "TurnoverCr",
        "ОстатокДт": "BalanceDr",
        "ОстатокКт": "BalanceCr",
    }
)


def parse_period_bound(value: Value, position: int) -> Value:
    """Validate the start or end of a period. Return None if it is unbounded."""
    if value is None or value == EMPTY_DATE:
        return None
    if not isinstance(value, datetime | PointInTime | Boundary):
        raise messages.ARGUMENT_TYPE(position)
    return value


def resolve_fields(names: Value, fields: Sequence[Field], position: int) -> list[Field]:
    """Return the `fields` in the comma-separated `names`, or all of them if `names` is empty."""
    if names is not None and type(names) is not str:
        raise messages.ARGUMENT_VALUE(position)
    return [resolve_field(name, fields, position) for name in split_names(names or "")] or list(fields)


def resolve_field(name: str, fields: Iterable[Field], position: int) -> Field:
    for field in fields:
        if name.lower() in (field.name.lower(), field.english.lower()):
            return field
    raise messages.ARGUMENT_VALUE(position)


def make_total_column(resource: Field, suffix: str, *, column_suffix: str | None = None) -> tuple[str, Field]:
    """Return the name of a virtual table's field, and the result column for it.

    The column has the maximum number of digits, because a sum can have more than `resource` allows.
    """
    column_suffix = suffix if column_suffix is None else column_suffix
    english = (resource.english or resource.name) + _ENGLISH_SUFFIXES.get(column_suffix, column_suffix)
    column_type = FieldType(resource.type.types, _MAX_DIGITS, resource.type.precision)
    column = replace(resource, name=resource.name + column_suffix, english=english, type=column_type)
    return resource.name + suffix, column


class RegisterManager(Manager):
    __slots__ = ()

    unsupported_members = (
        "АгрегатыЗаполнены() AggregatesIsFilled() ОбновитьАгрегаты() UpdateAggregates() ОчиститьАгрегаты() "
        "ClearAggregates() ПолучитьАгрегаты() GetAggregates() ПолучитьРежимАгрегатов() GetAggregatesMode() "
        "УстановитьРежимАгрегатов() SetAggregatesMode() ПолучитьИспользованиеАгрегатов() "
        "GetAggregatesUsing() "
        "УстановитьИспользованиеАгрегатов() SetAggregatesUsing() ОпределитьОптимальныеАгрегаты() "
        "DetermineOptimalAggregates() ПерестроитьИспользованиеАгрегатов() RebuildAggregatesUsing() "
        "ПолучитьИспользованиеИтогов() GetTotalsUsing() УстановитьИспользованиеИтогов() SetTotalsUsing() "
        "ПолучитьИспользованиеТекущихИтогов() GetPresentTotalsUsing() УстановитьИспользованиеТекущихИтогов() "
        "SetPresentTotalsUsing() ПолучитьМаксимальныйПериодРассчитанныхИтогов() GetMaxTotalsPeriod() "
        "УстановитьМаксимальныйПериодРассчитанныхИтогов() SetMaxTotalsPeriod() "
        "ПолучитьМинимальныйПериодРассчитанныхИтогов() GetMinTotalsPeriod() "
        "УстановитьМинимальныйПериодРассчитанныхИтогов() SetMinTotalsPeriod() "
        "УстановитьМинимальныйИМаксимальныйПериодыРассчитанныхИтогов() SetMinAndMaxTotalsPeriods() "
        "ПолучитьПериодРассчитанныхИтогов() GetTotalsPeriod() УстановитьПериодРассчитанныхИтогов() "
        "SetTotalsPeriod() ПолучитьРежимРазделенияИтогов() GetTotalsSplittingMode() "
        "УстановитьРежимРазделенияИтогов() SetTotalsSplittingMode()"
    )

    @method("СоздатьНаборЗаписей", "CreateRecordSet")
    def create_record_set(self) -> Value:
        return create_record_set(self.table)

    @method("ПустойКлюч", "EmptyKey")
    def get_empty_key(self) -> Value:
        return RecordKey(self.table)

    @method("СоздатьКлючЗаписи", "CreateRecordKey")
    def create_record_key(self, key_values: Structure) -> Value:
        record = Row(self.table)
        for name, value in key_values.get_pairs():
            if self.table.find_field(name):
                record.set_member(name.lower(), name, value)
        return RecordKey(self.table, record.values)

    @method("ВыбратьПоРегистратору", "SelectByRecorder")
    def select_by_recorder(self, recorder: Reference) -> Value:
        if recorder.table not in self.table.recorders:
            raise messages.ARGUMENT_VALUE(1)
        rows = get_infobase().select_rows(self.table, "WHERE recorder = ? ORDER BY line", [recorder.code])
        return RecordSelection(self.table, rows)

    @method("Выбрать", "Select")
    def select_records(
        self, start: Value = None, end: Value = None, criteria: Value = None, order: str = ""
    ) -> Value:
        table, filter_position = self.table, 3
        if "period" not in table.index_by_column:
            start, end, criteria, order, filter_position = None, None, start, to_string(end), 1
        if not isinstance(criteria, Structure | None):
            raise messages.ARGUMENT_TYPE(filter_position)
        # The first dimension and the period are always indexed.
        indexed = [*table.dimensions[:1], *(field for field in table.fields if field.column == "period")]
        clause, parameters = build_equality_filter(
            table, parse_selection_filter(table, criteria, filter_position, indexed)
        )
        for position, (bound, operator) in enumerate(((start, ">"), (end, "<")), 1):
            if (bound := parse_period_bound(bound, position)) is None:
                continue
            point, inclusive = (bound.value, bound.is_inclusive) if type(bound) is Boundary else (bound, True)
            key = [point.date, point.reference] if isinstance(point, PointInTime) else [point, None]
            key = key if table.recorders and key[1] is not None else key[:1]
            columns, placeholders = ", ".join(["period", "recorder"][: len(key)]), ", ".join("?" * len(key))
            clause += f" AND ({columns}) {operator}{'=' * inclusive} ({placeholders})"
            parameters += map(encode_value, key)
        default_order = [name for name in ("period", "recorder", "line") if name in table.index_by_column]
        ordering = [
            parse_selection_order(table, order, filter_position + 1, indexed),
            *default_order,
            *get_key_columns(table),
            "rowid",
        ]
        clause += f" ORDER BY {', '.join(filter(None, ordering))}"
        return RecordSelection(table, get_infobase().select_rows(table, clause, parameters))

    def build_condition(
        self,
        criteria: Structure | None,
        fields: Collection[Field],
        position: int,
        parameters: dict[str, Value],
    ) -> str:
        """Return `criteria` as a query condition, and add its values to `parameters`."""
        conditions = []
        for name, value in criteria.get_pairs() if criteria else ():
            if isinstance(value, BslObject) and not isinstance(value, Reference | SystemValue):
                raise Unsupported("a collection as a value in the filter of a register's manager")
            conditions.append(f"{resolve_field(name, fields, position).name} = &П{len(parameters)}")
            parameters[f"П{len(parameters)}"] = value
        return " И ".join(conditions)

    def query_virtual_table(
        self,
        virtual_table: str,
        arguments: Sequence[str],
        parameters: Mapping[str, Value],
        keys: Sequence[Field],
        totals: Sequence[tuple[str, Field]] = (),
    ) -> ValueTable:
        get_infobase().record_access(AccessKind.METHOD, [self.table], virtual_table)
        names = [f"Т.{field.name}" for field in keys]
        selected = ", ".join([*names, *(f"Т.{name}" for name, _ in totals)])
        text = f"ВЫБРАТЬ {selected} ИЗ {self.table.full_name}.{virtual_table}({', '.join(arguments)}) КАК Т"
        rows = run_query(text, dict(parameters)).rows
        return build_value_table([*keys, *(column for _, column in totals)], rows)


class TotalsManager(RegisterManager):
    """Totals are computed from the records on every read, so recalculating them only logs an access."""

    __slots__ = ()

    @method("ПересчитатьИтоги", "RecalcTotals")
    @method("ПересчитатьТекущиеИтоги", "RecalcPresentTotals")
    def recalculate_totals(self) -> None:
        get_infobase().record_access(AccessKind.WRITE, [self.table], "ПересчитатьИтоги")

    @method("ПересчитатьИтогиЗаПериод", "RecalcTotalsForPeriod")
    def recalculate_period(self, start: datetime | None = None, end: datetime | None = None) -> None:
        self.recalculate_totals()


class AccumulationManager(TotalsManager):
    __slots__ = ()

    @method("Остатки", "Balance")
    def get_balance(
        self,
        end: Value = None,
        criteria: Structure | None = None,
        dimension_names: Value = None,
        resource_names: Value = None,
    ) -> ValueTable:
        table = self.table
        if not table.has_balances:
            raise BslError("Метод применим только для регистра остатков")
        parameters = {"Конец": parse_period_bound(end, 1)}
        condition = self.build_condition(criteria, table.dimensions, 2, parameters)
        dimensions = resolve_fields(dimension_names, table.dimensions, 3)
        totals = [
            make_total_column(resource, "Остаток", column_suffix="")
            for resource in resolve_fields(resource_names, table.resources, 4)
        ]
        return self.query_virtual_table("Остатки", ["&Конец", condition], parameters, dimensions, totals)

    @method("Обороты", "Turnovers")
    def get_turnovers(
        self,
        start: Value = None,
        end: Value = None,
        criteria: Structure | None = None,
        dimension_names: Value = None,
        resource_names: Value = None,
    ) -> ValueTable:
        table = self.table
        parameters = {"Начало": parse_period_bound(start, 1), "Конец": parse_period_bound(end, 2)}
        condition = self.build_condition(criteria, table.dimensions, 3, parameters)
        dimensions = resolve_fields(dimension_names, table.dimensions, 4)
        resources = resolve_fields(resource_names, table.resources, 5)
        if table.has_balances:
            totals = [
                make_total_column(resource, suffix)
                for resource in resources
                for suffix in ("Приход", "Расход")
            ]
        else:
            totals = [make_total_column(resource, "Оборот", column_suffix="") for resource in resources]
        return self.query_virtual_table(
            "Обороты", ["&Начало", "&Конец", "", condition], parameters, dimensions, totals
        )


class InformationManager(RegisterManager):
    __slots__ = ()

    unsupported_members = (
        "ПолучитьФормуРедактированияЗаписи() GetRecordEditingForm() ПересчитатьИтоги() RecalcTotals()"
    )

    @method("СоздатьМенеджерЗаписи", "CreateRecordManager")
    def create_record_manager(self) -> Value:
        if self.table.recorders:
            raise BslError("Использование менеджера записи для данного регистра недопустимо")
        return RecordManager(self.table)

    @method("СрезПоследних", "SliceLast")
    def get_last_slice(self, end: Value = None, criteria: Structure | None = None) -> ValueTable:
        return self._query_slice("СрезПоследних", end, criteria)

    @method("СрезПервых", "SliceFirst")
    def get_first_slice(self, start: Value = None, criteria: Structure | None = None) -> ValueTable:
        return self._query_slice("СрезПервых", start, criteria)

    @method("ПолучитьПоследнее", "GetLast")
    def get_last(self, end: Value = None, criteria: Structure | None = None) -> Value:
        rows = [row.values() for row in self.get_last_slice(end, criteria).items]
        return self._extract_resources(max(rows, key=lambda row: row[0], default=None))

    @method("ПолучитьПервое", "GetFirst")
    def get_first(self, start: Value = None, criteria: Structure | None = None) -> Value:
        rows = [row.values() for row in self.get_first_slice(start, criteria).items]
        return self._extract_resources(min(rows, key=lambda row: row[0], default=None))

    @method("Получить", "Get")
    def get_resources(self, period: Value = None, criteria: Structure | None = None) -> Value:
        """Return the resources at exactly `period`. A nonperiodic register takes the filter as argument 1."""
        table, position = self.table, 1
        key: dict[str, Value] = {}
        if table.periodicity is not Periodicity.NONE:
            if type(period) is not datetime:
                raise messages.ARGUMENT_TYPE(1)
            key, position = {"period": truncate_period(table, period)}, 2
        elif isinstance(period, Structure | None):
            criteria = period
        else:
            raise messages.ARGUMENT_TYPE(1)
        key |= {
            resolve_field(name, table.dimensions, position).column: value
            for name, value in (criteria.get_pairs() if criteria else ())
        }
        if len(key) < len(get_key_columns(table)):
            raise messages.ARGUMENT_VALUE(position)
        get_infobase().record_access(AccessKind.METHOD, [table], "Получить")
        if table.recorders:
            key["active"] = True
        rows = get_infobase().select_rows(table, *build_equality_filter(table, key))
        return self._extract_resources(rows[-1] if rows else None)

    def _query_slice(self, name: str, bound: Value, criteria: Structure | None) -> ValueTable:
        table = self.table
        if table.periodicity is Periodicity.NONE:
            raise BslError("Метод применим только для периодического регистра сведений")
        parameters = {"Граница": parse_period_bound(bound, 1)}
        condition = self.build_condition(criteria, (*table.dimensions, *table.attributes), 2, parameters)
        return self.query_virtual_table(name, ["&Граница", condition], parameters, table.fields)

    def _extract_resources(self, row: Sequence[Value] | None) -> Value:
        """Return the resources of `row` as a structure. They are empty if `row` is None."""
        row = row or make_empty_row(self.table)
        return Structure(
            (field.name, row[self.table.index_by_column[field.column]]) for field in self.table.resources
        )


class CalculationManager(Manager):
    __slots__ = ()

    unsupported_members = (
        "СоздатьНаборЗаписей() CreateRecordSet() Выбрать() Select() ВыбратьПоРегистратору() "
        "SelectByRecorder() ПолучитьБазу() GetBase() ПолучитьДанныеГрафика() GetScheduleData() "
        "Перерасчеты Recalculations СоздатьКлючЗаписи() CreateRecordKey() ПустойКлюч() EmptyKey()"
    )
