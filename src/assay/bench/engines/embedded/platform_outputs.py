"""Records what the answer produced under load, for a perf.yaml whose `call` returns no text of its own."""

from collections.abc import Iterable, Sequence
from typing import Any, Final

from assay.bench.engines.embedded.notation import from_bsl
from assay.bench.engines.embedded.passed_objects import Container, copy_rows
from assay.bench.engines.protocol import RESULT_OUTPUT
from assay.bench.tasks.task import OTHER_MARKER, TABLE_MARKER
from assay.bsl.library.collections.array import Array
from assay.bsl.runtime.values import Value, get_bsl_type
from assay.infobase.metadata.model import KINDS_BY_NAME, Table
from assay.infobase.objects.row_lists import RowList
from assay.infobase.objects.rows import Row
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.references import Reference

# These columns depend on the order in which a solution adds rows and creates objects.
_ORDER_DEPENDENT_COLUMNS: Final = frozenset({"version", "line", "code", "number"})


class OutputRecorder:
    """Create it just before the first call to the answer. Every method requires an active session."""

    def __init__(self, infobase: Infobase) -> None:
        self._infobase = infobase
        self._original = Infobase(infobase.configuration, infobase.save_image())
        self._results: list[Any] = []
        self._arguments: dict[str, list[Any]] = {}

    def record_call(self, result: Value, arguments: Sequence[Value], filled: Iterable[Container]) -> None:
        """Record `result`, and the containers in `filled`, which the call changed."""
        self._results.append(self.encode_value(result))
        for container in filled:
            name = f"passed {container.table.full_name}"
            self._arguments.setdefault(name, []).append(self._encode_other(container))
        for number, argument in enumerate(arguments, 1):
            # A function may use a passed collection as scratch space, but a procedure's result is in it.
            if (result is None or result is argument) and not isinstance(argument, Row | RowList):
                self._arguments.setdefault(f"argument {number}", []).append(self.encode_value(argument))

    def build_outputs(self) -> dict[str, Any]:
        """Return the results, the changed arguments, and the final rows of each table that changed."""
        outputs: dict[str, Any] = dict(self._arguments)
        if any(result is not None for result in self._results):
            outputs[RESULT_OUTPUT] = self._results
        for table in self._list_written_tables():
            rows = self._infobase.select_rows(table)
            if rows != self._original.select_rows(table):
                outputs[table.full_name] = self._encode_rows(table, rows)
        return outputs

    def close(self) -> None:
        self._original.connection.close()

    def encode_value(self, value: Value) -> Any:
        return from_bsl(value, self._encode_other)

    def _list_written_tables(self) -> list[Table]:
        accesses = self._infobase.log.counts
        names = {
            name for access in accesses if access.operation is AccessKind.WRITE for name in access.tables
        }
        find_table = self._infobase.configuration.find_table
        parts = (name.split(".") for name in sorted(names))
        written = filter(None, (find_table(KINDS_BY_NAME[kind.lower()], name) for kind, name, *_ in parts))
        return list(
            dict.fromkeys(part for table in written for part in (table, *table.sections, *table.registers))
        )

    def _encode_other(self, value: Value) -> Any:
        if isinstance(value, Row | RowList):
            return self._encode_rows(value.table, copy_rows(value))
        if not isinstance(value, Reference):
            return {OTHER_MARKER: get_bsl_type(value).name}
        if value.is_filled() and self._original.read_row(value) is None:
            return {OTHER_MARKER: f"{value.table.full_name}: new"}
        return {
            OTHER_MARKER: f"{value.table.full_name} {value.serial}: {self._original.format_reference(value)}"
        }

    def _encode_rows(self, table: Table, rows: Iterable[Sequence[Value]]) -> dict[str, Any]:
        columns = {
            index: field.name
            for index, field in enumerate(table.fields)
            if field.column not in _ORDER_DEPENDENT_COLUMNS
        }
        encoded_rows = [self.encode_value(Array([row[index] for index in columns])) for row in rows]
        return {TABLE_MARKER: {"columns": list(columns.values()), "rows": encoded_rows}}
