"""Executes a batch of statements."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.values import Value
from assay.infobase.query.errors import (
    IntegerOverflowError,
    QueryError,
    UnknownTableError,
    translate_query_errors,
)
from assay.infobase.query.execution.database import get_database
from assay.infobase.query.execution.hierarchy import HierarchyReader, sort_by_hierarchy
from assay.infobase.query.execution.inputs import Input, encode_parameter
from assay.infobase.query.execution.totals import TotalsTree
from assay.infobase.query.planning.plan import Plan, build_plan
from assay.infobase.query.results.result import QueryResult
from assay.infobase.query.results.temporary_tables import TemporaryTable
from assay.infobase.query.sql.codec import Decoder, decode_rows, make_column_decoders, make_decoder
from assay.infobase.query.sql.context import TableType, get_parameter_key
from assay.infobase.query.sql.expressions import Column, Relation
from assay.infobase.query.sql.types import DATE, INTEGER
from assay.infobase.query.syntax.nodes import Name, Statement
from assay.infobase.query.syntax.parser import parse_batch
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import Infobase, get_infobase
from assay.infobase.storage.encoding import SqlValue

_CHARACTERS_PER_STEP: Final = 8
# An invalid query has no cached plan, so it is parsed or bound again on every attempt.
_STEPS_PER_FAILED_QUERY: Final = 2_000
_STEPS_PER_FAILED_CHARACTER: Final = 100
_ROW_COUNT_COLUMNS: Final = (Column("Количество", "@.c0", INTEGER, "Count"),)


def run_query(text: str, parameters: Mapping[str, Value] | None = None) -> QueryResult:
    """Execute the batch `text` without writing to the access log, and return its last result."""
    parameters_by_key = {name.lower(): value for name, value in (parameters or {}).items()}
    return get_last_result(BatchExecutor(parameters_by_key, {}, logs_access=False).execute_batch(text))


def get_last_result(results: Sequence[QueryResult | None]) -> QueryResult:
    return next((result for result in reversed(results) if result is not None), None) or QueryResult((), [])


class BatchExecutor:
    """The keys of `parameters` and `temporary_tables` are in lower case. Execution modifies the latter."""

    def __init__(
        self,
        parameters: Mapping[str, Value],
        temporary_tables: dict[str, TemporaryTable],
        *,
        logs_access: bool = True,
    ) -> None:
        self._parameters = parameters
        self._temporary_tables = temporary_tables
        self._logs_access = logs_access
        self._base = get_infobase()

    def execute_batch(self, text: str, *, with_intermediate_data: bool = False) -> list[QueryResult | None]:
        """Return the result of each statement, which is None for `УНИЧТОЖИТЬ`.

        A statement that fills a temporary table returns its row count, or `with_intermediate_data` its rows.
        """
        with self._base.log.count_database_steps(), translate_query_errors(text):
            charge_steps(len(text) // _CHARACTERS_PER_STEP)
            try:
                return [
                    self._execute_statement(statement, with_intermediate_data)
                    for statement in parse_batch(text)
                ]
            except QueryError:
                # `charge_steps` could replace the error with a limit, so the next call or loop checks.
                step_count = _STEPS_PER_FAILED_QUERY + len(text) * _STEPS_PER_FAILED_CHARACTER
                get_context().remaining_steps -= step_count
                raise

    def _execute_statement(self, statement: Statement, with_intermediate_data: bool) -> QueryResult | None:
        query, tables = statement.body, self._temporary_tables
        if isinstance(query, Name):
            if tables.pop(query.key, None) is None:
                raise UnknownTableError(query.offset, query.text)
            return None
        inputs = self._encode_inputs(statement)
        input_types = tuple((key, query_input.type) for key, query_input in inputs.items())
        plan = build_plan(self._base.configuration, query, input_types)
        into, appends = query.selects[0].into, query.selects[0].appends
        if into and appends and into.key not in tables:
            raise UnknownTableError(into.offset, into.text)
        if into and not appends and into.key in tables:
            raise QueryError(into.offset, "Временная таблица уже существует", into.text)
        if self._logs_access:
            self._base.record_access(AccessKind.QUERY, plan.tables_read, statement.text)
        for is_retry in (False, True):
            if is_retry:
                plan = build_plan(self._base.configuration, query, input_types, avoids_overflow=True)
            with suppress(IntegerOverflowError):
                execution = _PlanExecution(self._base, plan, inputs)
                if into is None:
                    return execution.build_result()
                table = TemporaryTable(into.text, plan.columns, execution.rows)
                if appends:
                    table = tables[into.key].concatenate_rows(table, into.offset)
                tables[into.key] = table
                if with_intermediate_data:
                    return table.get_data()
                return QueryResult(_ROW_COUNT_COLUMNS, [[len(execution.rows)]])
        raise Unsupported("a register's total of more than 18 digits")

    def _encode_inputs(self, statement: Statement) -> dict[str, Input]:
        inputs = {
            get_parameter_key(name): encode_parameter(self._parameters[name.key])
            for name in statement.parameters
            if name.key in self._parameters
        }
        for key in statement.temporary_tables:
            if table := self._temporary_tables.get(key):
                inputs[key] = Input(TableType(table.columns), rows=table.rows)
        return inputs


class _PlanExecution:
    """The constructor runs the plan's SQL into `rows`. `build_result` adds nested tables and totals."""

    def __init__(self, base: Infobase, plan: Plan, inputs: Mapping[str, Input]) -> None:
        self._base = base
        self._plan = plan
        self._database = get_database(base)
        self._database.callbacks = plan.callbacks
        scalars = {name: inputs[key].value for key, name in plan.scalar_parameters.items()}
        self._sql_parameters = {**plan.string_constants, **scalars}
        for key, table in plan.scratch_tables.items():
            self._database.fill_table(table, inputs[key].rows)
        self.rows = self._database.fetch_rows(plan.sql, self._sql_parameters)
        if plan.hierarchy_column is not None:
            self.rows = sort_by_hierarchy(self.rows, plan.hierarchy_column, HierarchyReader(base))

    def build_result(self) -> QueryResult:
        plan, database, configuration = self._plan, self._database, self._base.configuration
        self._base.log.add_rows(len(self.rows))
        decoders = make_column_decoders(plan.columns, configuration)
        for index, relation in plan.nested_tables.items():
            decoders[index] = self._make_nested_table_decoder(relation)
        decoded_rows = decode_rows(decoders, self.rows)
        if plan.totals is None:
            return QueryResult(plan.columns, decoded_rows)
        tree = TotalsTree(plan.totals, self.rows, decoded_rows, HierarchyReader(self._base))
        database.fill_table(plan.totals.scratch_table, tree.scratch_rows)
        total_rows = database.fetch_rows(plan.totals.sql, self._sql_parameters)
        decoders = [make_decoder(column_type, configuration) for column_type in plan.totals.column_types]
        for record, values in zip(tree.total_records, decode_rows(decoders, total_rows), strict=True):
            record.values = values
        date_decoder = make_decoder(DATE, configuration)
        date_ranges = {
            level: list(map(date_decoder, database.fetch_rows(level.date_range_sql, self._sql_parameters)[0]))
            for level in plan.totals.levels
            if level.period_unit
        }
        return QueryResult.from_totals(plan.columns, plan.totals, tree.root_records, date_ranges)

    def _make_nested_table_decoder(self, relation: Relation) -> Decoder:
        decoders = make_column_decoders(relation.columns, self._base.configuration)

        def fetch_nested_table(owner: SqlValue) -> QueryResult:
            rows = self._database.fetch_rows(relation.sql, {**self._sql_parameters, "owner": owner})
            self._base.log.add_rows(len(rows))
            return QueryResult(relation.columns, decode_rows(decoders, rows))

        return fetch_nested_table
