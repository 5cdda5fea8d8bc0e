"""The periodicity argument of a virtual table, which splits its interval into rows."""

from dataclasses import dataclass
from typing import Final

from assay.bsl.runtime.values import UNDEFINED_TYPE
from assay.infobase.query.binding.metadata import make_column
from assay.infobase.query.sql.expressions import Column, SqlExpr
from assay.infobase.query.sql.periods import get_period_start
from assay.infobase.query.sql.types import DATE, make_static_type
from assay.infobase.query.syntax.keywords import PERIOD_UNITS, parse_spellings
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, TableArguments
from assay.infobase.storage.encoding import UNDEFINED

_PERIODICITIES: Final = PERIOD_UNITS | parse_spellings(
    "ПЕРИОД/PERIOD ЗАПИСЬ/RECORD РЕГИСТРАТОР/RECORDER АВТО/AUTO"
)
_RUSSIAN_UNIT_NAMES: Final = frozendict(
    (unit, spelling.capitalize()) for spelling, unit in PERIOD_UNITS.items() if spelling != unit
)


@dataclass(frozen=True, slots=True)
class PeriodField:
    """A field that splits the interval: the start of a `unit` if that is set, else the recorder or line."""

    column: Column
    unit: str | None = None

    @property
    def sql_name(self) -> str:
        return self.column.template.removeprefix("@.")


class PeriodSplitter:
    def __init__(self, arguments: TableArguments) -> None:
        self._arguments = arguments
        self._periodicity = arguments.get_keyword("periodicity", _PERIODICITIES, "PERIOD")
        # The fields that the query can read, from the coarsest to the finest.
        self.fields = self._make_fields()

    def select_fields(self, used_templates: set[str]) -> list[PeriodField]:
        """Return the fields to split by: for `Авто` those in `used_templates`, otherwise all."""
        if self._periodicity is None:
            raise self._arguments.make_error("periodicity")
        if self._periodicity != "AUTO":
            return self.fields
        required = set(used_templates)
        if "@.line" in required:
            required.add("@.recorder")
        if "@.recorder" in required:
            required.add("@.second")
        return [field for field in self.fields if field.column.template in required]

    def build_record_value(self, field: PeriodField) -> str:
        """Return SQL for the value of `field` in a register record."""
        if field.unit:
            return self.build_date_value(field, f"{RECORDS_ALIAS}.period")
        return field.column.to_expression(RECORDS_ALIAS).text

    def build_date_value(self, field: PeriodField, date_sql: str) -> str:
        """Return SQL for the value of `field` in a row that has the date `date_sql` and no recorder."""
        if field.unit is None:
            return str(UNDEFINED if field.sql_name == "recorder" else 0)
        if field.unit == "SECOND":
            return date_sql
        context = self._arguments.context
        return context.lower_python_call(get_period_start, [SqlExpr(date_sql, DATE)], DATE, field.unit).text

    def _make_fields(self) -> list[PeriodField]:
        register, periodicity = self._arguments.register, self._periodicity
        column = make_column(register.get_field_by_column("recorder"))
        recorder_type = make_static_type(*column.type.types, UNDEFINED_TYPE)
        recorder = PeriodField(Column(column.name, column.template, recorder_type, column.english_name))
        line = PeriodField(make_column(register.get_field_by_column("line")))
        if periodicity == "AUTO":
            unit_fields = [
                PeriodField(Column(f"Период{name}", f"@.{unit.lower()}", DATE, f"{unit}Period"), unit)
                for unit, name in reversed(_RUSSIAN_UNIT_NAMES.items())
            ]
            return [*unit_fields, recorder, line]
        if periodicity == "PERIOD":
            return []
        period = Column("Период", "@.period", DATE, "Period")
        if periodicity in PERIOD_UNITS:
            return [PeriodField(period, periodicity)]
        fields = [PeriodField(period, "SECOND"), recorder]
        return fields if periodicity == "RECORDER" else [*fields, line]
