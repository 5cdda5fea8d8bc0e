"""The state collected while one statement is lowered: constants, inputs and Python callbacks."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import count

from assay.bsl.runtime.numbers import get_scale
from assay.bsl.runtime.values import STRING_TYPE, Value
from assay.infobase.metadata.model import Configuration, FieldType, Table
from assay.infobase.query.errors import InvalidParametersError, QueryError
from assay.infobase.query.sql.codec import check_year, encode_query_value, make_decoder
from assay.infobase.query.sql.expressions import Column, Relation, ScratchTable, SqlExpr
from assay.infobase.query.sql.scope import Scope
from assay.infobase.query.sql.types import (
    UNKNOWN,
    StaticType,
    compute_magnitude,
    convert_field_type,
    infer_type,
    make_number_type,
)
from assay.infobase.query.syntax.nodes import Name, Parameter, Query
from assay.infobase.storage.encoding import SqlValue


@dataclass(frozen=True, slots=True)
class TableType:
    """The type of a temporary table, or of a parameter that is a table or a list."""

    columns: tuple[Column, ...]
    is_list: bool = False
    # For a list of characteristic types, their codes. They determine which `Субконто` fields exist.
    characteristic_codes: tuple[int, ...] = ()


# All that a plan may depend on in an input. None marks a value that is invalid in a query.
type InputType = StaticType | TableType | None
type SubqueryLowerer = Callable[[LoweringContext, Query, Scope | None], Relation]


def get_parameter_key(name: Name) -> str:
    """Return the input key of a parameter. That of a temporary table is its name in lower case."""
    return f"&{name.key}"


class LoweringContext:
    def __init__(
        self,
        configuration: Configuration,
        input_types: Mapping[str, InputType],
        subquery_lowerer: SubqueryLowerer,
        *,
        fills_temporary_table: bool,
        checks_only: bool = False,
        avoids_overflow: bool,
    ) -> None:
        self.configuration = configuration
        self.input_types = input_types
        self._subquery_lowerer = subquery_lowerer
        self.fills_temporary_table = fills_temporary_table
        # True on the retry after an overflow: a number is then boxed unless it provably fits an integer.
        self.avoids_overflow = avoids_overflow
        # True if the plan will not run, so that missing inputs have unknown types instead of being errors.
        self.checks_only = checks_only
        self.is_english = bool(configuration.project and configuration.project.is_english)
        self.tables_read: dict[Table, None] = {}
        # SQL parameter names, by string constant. Text from the query never appears in the SQL.
        self.string_parameters: dict[str, str] = {}
        # SQL parameter names and scratch tables, by input key.
        self.scalar_parameters: dict[str, str] = {}
        self.scratch_tables: dict[str, ScratchTable] = {}
        # The SQL function `python(index, ...)` calls `callbacks[index]`.
        self.callbacks: list[Callable[..., SqlValue]] = []
        self._callback_indexes: dict[Hashable, int] = {}
        self._alias_numbers = count(1)

    def allocate_alias(self) -> str:
        return f"a{next(self._alias_numbers)}"

    def lower_subquery(self, query: Query, outer: Scope | None = None) -> Relation:
        return self._subquery_lowerer(self, query, outer)

    def lower_constant(self, value: Value) -> SqlExpr:
        if type(value) in (int, Decimal):
            scale = get_scale(value)
            return self.lower_constant_as(value, make_number_type(scale, compute_magnitude(value, scale)))
        if type(value) is datetime:
            check_year(value)
        if type(value) is str and value:
            # `Выгрузить` gives the column of a string constant the length of that string.
            field_type = FieldType((STRING_TYPE,), string_length=len(value))
            return self.lower_constant_as(value, convert_field_type(field_type))
        return self.lower_constant_as(value, infer_type([value]))

    def lower_constant_as(self, value: Value, static_type: StaticType) -> SqlExpr:
        stored = encode_query_value(value, static_type.scale)
        if isinstance(stored, str):
            name = self.string_parameters.setdefault(stored, f"k{len(self.string_parameters)}")
            return SqlExpr(f":{name}", static_type)
        if stored is None:
            return SqlExpr("NULL", static_type)
        # SQLite would read a bare integer in GROUP BY as a column position.
        text = f"x'{stored.hex()}'" if isinstance(stored, bytes) else f"(0 + {stored})"
        return SqlExpr(text, static_type, number=value if type(value) in (int, Decimal) else None)

    def get_parameter_type(self, parameter: Parameter) -> StaticType | TableType:
        """Raise `QueryError` if `parameter` is not set, or if its value is invalid in a query."""
        name, key = parameter.name, get_parameter_key(parameter.name)
        if self.checks_only:
            return UNKNOWN
        if key not in self.input_types:
            raise QueryError(name.offset, "Не задано значение параметра", name.text)
        if (input_type := self.input_types[key]) is None:
            raise InvalidParametersError(name.offset, name.text)
        return input_type

    def lower_scalar_input(self, parameter: Parameter, static_type: StaticType) -> SqlExpr:
        key = get_parameter_key(parameter.name)
        name = self.scalar_parameters.setdefault(key, f"p{len(self.scalar_parameters)}")
        return SqlExpr(f":{name}", static_type)

    def lower_table_input(self, key: str, table_type: TableType) -> Relation:
        column_types = [column.type for column in table_type.columns]
        scratch_table = ScratchTable.from_types(len(self.scratch_tables), column_types)
        return Relation(self.scratch_tables.setdefault(key, scratch_table).name, table_type.columns)

    def lower_python_call(
        self,
        function: Callable[..., Value],
        arguments: Sequence[SqlExpr],
        result_type: StaticType,
        *bound_arguments: Hashable,
        accepts_null: bool = False,
    ) -> SqlExpr:
        """Return SQL that calls `function(*bound_arguments, *arguments)`.

        Unless `accepts_null` is set, a NULL argument makes the result NULL.
        """
        encodings = tuple((argument.type.scale, argument.type.is_point_in_time) for argument in arguments)
        signature = (function, encodings, result_type.scale, bound_arguments)
        index = self._callback_indexes.setdefault(signature, len(self.callbacks))
        if index == len(self.callbacks):
            decoders = [make_decoder(argument.type, self.configuration) for argument in arguments]

            def call_function(*stored_values: SqlValue) -> SqlValue:
                if None in stored_values and not accepts_null:
                    return None
                values = [decoder(stored) for decoder, stored in zip(decoders, stored_values, strict=True)]
                return encode_query_value(function(*bound_arguments, *values), result_type.scale)

            self.callbacks.append(call_function)
        return SqlExpr(f"python({index}, {', '.join(map(str, arguments))})", result_type)
