"""Runs SQL on an infobase's connection, charging it to the session's step budget."""

import sqlite3
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.context import charge_elements, charge_steps, get_context
from assay.bsl.runtime.numbers import EXACT
from assay.bsl.runtime.values import Number
from assay.infobase.query.errors import IntegerOverflowError
from assay.infobase.query.sql.codec import StoredRow
from assay.infobase.query.sql.expressions import ScratchTable
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.encoding import SqlValue, box_number, unbox_number

# One step takes about as long as two SQLite instructions, and a callback into Python as twenty steps.
_INSTRUCTIONS_PER_PROGRESS_CALL: Final = 1_000
_STEPS_PER_PROGRESS_CALL: Final = _INSTRUCTIONS_PER_PROGRESS_CALL // 2
_STEPS_PER_CALLBACK: Final = 20
_ROWS_PER_FETCH: Final = 4_096


class _ExactSum:
    """The SQLite aggregate that sums boxed numbers."""

    def __init__(self) -> None:
        self._total: Number | None = None

    def step(self, boxed: bytes | None) -> None:
        if boxed is not None:
            get_context().remaining_steps -= _STEPS_PER_CALLBACK
            self._total = EXACT.add(self._total or 0, unbox_number(boxed))

    def finalize(self) -> bytes | None:
        return None if self._total is None else box_number(self._total)


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # The callbacks of the plan being executed.
        self.callbacks: Sequence[Callable[..., SqlValue]] = ()
        # Above 1 while a presentation handler runs a query inside another query.
        self._statement_depth = 0
        # The scratch tables that the outermost statement reads.
        self._filled_tables: set[str] = set()
        # Saved because SQLite replaces a callback's exception with a generic error.
        self._callback_error: Exception | None = None
        # The garbage collector cannot see SQLite's references, so a strong one would leak every infobase.
        proxy = weakref.proxy(self)
        connection.create_function("python", -1, partial(Database._run_callback, proxy), deterministic=True)
        connection.create_function("overflow", 0, partial(Database._raise_overflow, proxy))
        connection.create_aggregate("exact_sum", 1, _ExactSum)  # type: ignore[arg-type]

    def fill_table(self, table: ScratchTable, rows: Sequence[StoredRow]) -> None:
        """Create `table` if it does not exist, and replace its contents with `rows`."""
        if not self._statement_depth:
            self._filled_tables.add(table.name)
        elif table.name in self._filled_tables:
            raise Unsupported("a table or list parameter in a query of a presentation handler")
        charge_steps(len(rows))
        self._connection.execute(f"CREATE TABLE IF NOT EXISTS {table.name} ({table.column_definitions})")
        self._connection.execute(f"DELETE FROM {table.name}")
        placeholders = ", ".join("?" * table.column_count)
        self._connection.executemany(f"INSERT INTO {table.name} VALUES ({placeholders})", rows)

    def fetch_rows(self, sql: str, parameters: Mapping[str, SqlValue]) -> list[StoredRow]:
        session = get_context()

        def charge_progress() -> bool:
            """Return True to interrupt the statement, once the step budget is exhausted."""
            session.remaining_steps -= _STEPS_PER_PROGRESS_CALL
            return session.remaining_steps < 0

        if not self._statement_depth:
            self._connection.set_progress_handler(charge_progress, _INSTRUCTIONS_PER_PROGRESS_CALL)
        self._statement_depth += 1
        try:
            cursor = self._connection.execute(sql, parameters)
            rows: list[StoredRow] = []
            while chunk := cursor.fetchmany(_ROWS_PER_FETCH):
                rows += chunk
                charge_elements(len(chunk) * len(chunk[0]), len(rows))
            return rows
        except sqlite3.Error as error:
            # Raises `LimitExceeded` if `charge_progress` interrupted the statement.
            charge_steps(0)
            if str(error) == "integer overflow":
                raise IntegerOverflowError from None
            raise self._callback_error or Unsupported(f"a query that SQLite cannot run ({error})") from None
        finally:
            # Its traceback refers to the infobase, and would keep the entry in `_databases` alive.
            self._callback_error = None
            self._statement_depth -= 1
            if not self._statement_depth:
                self._connection.set_progress_handler(None, 0)
                self._filled_tables.clear()

    def _raise_overflow(self) -> None:
        self._callback_error = IntegerOverflowError()
        raise self._callback_error

    def _run_callback(self, index: int, *arguments: SqlValue) -> SqlValue:
        callbacks = self.callbacks
        try:
            charge_steps(_STEPS_PER_CALLBACK)
            return callbacks[index](*arguments)
        except Exception as error:
            self._callback_error = error
            raise
        finally:
            # A presentation handler may have run another query.
            self.callbacks = callbacks


_databases: Final = weakref.WeakKeyDictionary[Infobase, Database]()


def get_database(base: Infobase) -> Database:
    """Return the `Database` of `base`, registering the SQL functions on its connection on first use."""
    return _databases.get(base) or _databases.setdefault(base, Database(base.connection))
