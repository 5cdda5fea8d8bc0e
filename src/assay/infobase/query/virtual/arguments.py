"""The arguments of a virtual table.

1C validates them after the fields that the query reads, so errors are raised when the table's SQL is built.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from assay.bsl.runtime.values import DATE_TYPE, EMPTY_DATE, UNDEFINED_TYPE
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.query.binding.binder import Binder
from assay.infobase.query.binding.metadata import get_referenced_tables
from assay.infobase.query.errors import InvalidParametersError, QueryError
from assay.infobase.query.sql.codec import split_point_in_time
from assay.infobase.query.sql.context import LoweringContext, TableType
from assay.infobase.query.sql.expressions import Column, SqlExpr
from assay.infobase.query.sql.scope import Scope, Source
from assay.infobase.query.sql.types import POINT_IN_TIME_TYPE, UNKNOWN_TYPE, StaticType
from assay.infobase.query.syntax.nodes import Node, OrderItem, Parameter, Path, get_row_items, match_keyword
from assay.infobase.storage.encoding import DATE_ORIGIN, UNDEFINED

# The SQL alias of the register's records in a virtual table.
RECORDS_ALIAS: Final = "m"
# Greater than any encoded date.
_UNBOUNDED_END: Final = 2**62


@dataclass(frozen=True, slots=True)
class IntervalBound:
    """The start or end of an interval. `date_sql` evaluates to NULL if that side is unbounded."""

    date_sql: str
    recorder_sql: str | None
    is_inclusive: bool

    def build_start_condition(self) -> str:
        """Return the condition on a record, with this bound as the start of the interval."""
        return self._build_comparison(">", 0)

    def build_end_condition(self) -> str:
        """Return the condition on a record, with this bound as the end of the interval."""
        return self._build_comparison("<", _UNBOUNDED_END)

    def build_nearest_second(self, step: int) -> str:
        """Return SQL for the nearest second inside the interval. `step` is 1 at its start, -1 at its end."""
        return self.date_sql if self.is_inclusive or self.recorder_sql else f"({self.date_sql} + {step})"

    def _build_comparison(self, operator: str, unbounded_date: int) -> str:
        operator += "=" * self.is_inclusive
        date_sql = f"coalesce({self.date_sql}, {unbounded_date})"
        if self.recorder_sql is None:
            return f"{RECORDS_ALIAS}.period {operator} {date_sql}"
        return (
            f"({RECORDS_ALIAS}.period, {RECORDS_ALIAS}.recorder) {operator} ({date_sql}, {self.recorder_sql})"
        )


class TableArguments:
    """Binds a virtual table's positional arguments by the parameter names that its builder declares."""

    def __init__(
        self, context: LoweringContext, register: Table, table_path: Path, arguments: Sequence[Node | None]
    ) -> None:
        self.context = context
        self.register = register
        self._table_path = table_path
        self._arguments = arguments
        self._parameters: list[str] = []

    def declare_parameters(self, *names: str) -> None:
        """Set the parameter names. Those ending in `kinds` are dropped if the register has no `Субконто`."""
        has_kinds = self.register.max_ext_dimensions > 0
        self._parameters = [name for name in names if has_kinds or not name.endswith("kinds")]

    def make_source(self, columns: Sequence[Column], build_select: Callable[[set[str]], str]) -> Source:
        def build_sql(used_templates: set[str]) -> str:
            if len(self._arguments) > len(self._parameters):
                raise InvalidParametersError(self._table_path.offset, self._table_path.text)
            return f"({build_select(used_templates)})"

        return Source(self.context.allocate_alias(), columns, build_sql)

    def make_binder(self, columns: Sequence[Column] = ()) -> Binder:
        return Binder(self.context, Scope([Source(RECORDS_ALIAS, columns)]), "ГДЕ")

    def make_error(self, parameter: str) -> QueryError:
        offset = (self.get_argument(parameter) or self._table_path).offset
        return InvalidParametersError(offset, self._describe_parameter(parameter))

    def get_argument(self, parameter: str) -> Node | None:
        """Return None if the argument is omitted, or if the table has no such `parameter`."""
        if parameter not in self._parameters:
            return None
        index = self._parameters.index(parameter)
        return self._arguments[index] if index < len(self._arguments) else None

    def get_keyword(self, parameter: str, keywords: Mapping[str, str], default: str) -> str | None:
        """Return `default` if the argument is omitted, and None if it is not one of `keywords`."""
        node = self.get_argument(parameter)
        if isinstance(node, Parameter) and self.context.checks_only:
            # The program replaces the parameter with a keyword. `Авто` has the fields of every periodicity.
            return keywords.get("AUTO", default)
        return default if node is None else match_keyword(node, keywords)

    def bind_condition(self, parameter: str, columns: Sequence[Column]) -> str:
        node = self.get_argument(parameter)
        if isinstance(node, OrderItem):
            raise self.make_error(parameter)
        if node is None:
            return "1"
        return self.make_binder(columns).bind_condition(node, self._describe_parameter(parameter)).text

    def bind_scalar(self, parameter: str) -> SqlExpr | None:
        """Bind an argument that cannot depend on the register's records."""
        node = self.get_argument(parameter)
        if isinstance(node, Parameter):
            if isinstance(parameter_type := self.context.get_parameter_type(node), StaticType):
                return self.context.lower_scalar_input(node, parameter_type)
            raise self.make_error(parameter)
        try:
            return self.make_binder().bind_expression(node) if node else None
        except QueryError:
            raise self.make_error(parameter) from None

    def bind_interval_bound(self, parameter: str, *, is_inclusive: bool = True) -> IntervalBound:
        """Bind a date, `МоментВремени` or `Граница`. A `Граница` overrides `is_inclusive`."""
        value = self.bind_scalar(parameter) or self.context.lower_constant(EMPTY_DATE)
        types = value.type.types - {UNDEFINED_TYPE, UNKNOWN_TYPE}
        date_sql, recorder_sql = value.text, None
        if types == {POINT_IN_TIME_TYPE}:
            date_sql, recorder_sql = split_point_in_time(value)
        elif value.type.is_boundary and (tables := get_referenced_tables(self.context, value)):
            if tables[0].kind is not Kind.DOCUMENT:
                raise self.make_error(parameter)
            date_sql, recorder_sql = (
                f"(SELECT date FROM {tables[0].sql_name} WHERE ref = {value})",
                value.text,
            )
        elif types - {DATE_TYPE}:
            raise self.make_error(parameter)
        return IntervalBound(
            f"nullif(nullif({date_sql}, {DATE_ORIGIN}), {UNDEFINED})",
            recorder_sql if self.register.recorders else None,
            is_inclusive if value.type.is_inclusive is None else value.type.is_inclusive,
        )

    def bind_ext_dimension_kinds(self, parameter: str) -> list[str] | None:
        """Return the SQL for each requested kind of `Субконто`, or None if the argument is invalid."""
        node, kinds_table = self.get_argument(parameter), self.register.ext_dimension_kinds
        if node is None or kinds_table is None:
            return []
        if isinstance(node, Parameter) and isinstance(
            table_type := self.context.get_parameter_type(node), TableType
        ):
            is_valid = table_type.is_list and table_type.columns[0].type.is_only(kinds_table.reference_type)
            return list(map(str, table_type.characteristic_codes)) if is_valid else None
        try:
            kinds = list(map(self.make_binder().bind_expression, get_row_items(node)))
        except QueryError:
            return None
        if any(kind.type.is_unknown for kind in kinds):
            return []
        kinds = [kind for kind in kinds if not kind.type.is_only(UNDEFINED_TYPE)]
        is_valid = all(kind.type.is_only(kinds_table.reference_type) for kind in kinds)
        return [kind.text for kind in kinds] if is_valid else None

    def _describe_parameter(self, parameter: str) -> str:
        return f"{self._table_path.text}, {self._parameters.index(parameter)}"
