"""The SQLite connection, schema and collation. Each `Table` is one SQL table, with a column per field."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Final
from weakref import WeakMethod

from assay.bsl.runtime.collation import get_collation_key
from assay.bsl.runtime.values import STRING_TYPE
from assay.infobase.metadata.model import Configuration, Field, Kind, Table
from assay.infobase.metadata.standard_fields import find_journal_source
from assay.infobase.storage.encoding import SqlValue, box_number, encode_type, unscale_number

COLLATION: Final = "onec"
_TABLE_NAME: Final = re.compile(r"\bt(\d+)(?:_s(\d+))?\b")

type SqlParameters = Sequence[SqlValue] | Mapping[str, SqlValue]


class Connection(sqlite3.Connection):
    """Creates the tables that a statement needs, and retries it. A rollback may drop them again."""

    # A weak reference, because the infobase that creates the tables owns the connection.
    create_tables: WeakMethod[Callable[[str], bool]] | None = None

    def execute(self, sql: str, parameters: SqlParameters = (), /) -> sqlite3.Cursor:  # type: ignore[override]
        try:
            return super().execute(sql, parameters)
        except sqlite3.OperationalError as error:
            self._recover_from(error, sql)
        return super().execute(sql, parameters)

    def executemany(self, sql: str, rows: Iterable[SqlParameters], /) -> sqlite3.Cursor:  # type: ignore[override]
        try:
            return super().executemany(sql, rows)
        except sqlite3.OperationalError as error:
            self._recover_from(error, sql)
        return super().executemany(sql, rows)

    def _recover_from(self, error: sqlite3.OperationalError, sql: str) -> None:
        create_tables = self.create_tables and self.create_tables()
        if not (str(error).startswith("no such table") and create_tables and create_tables(sql)):
            raise error

    def has_table(self, table: Table) -> bool:
        return bool(self.execute(f"PRAGMA table_info({table.sql_name})").fetchall())


def open_connection(image: bytes | None = None) -> Connection:
    """Open a private in-memory database: empty, or a copy of `image` from `Connection.serialize()`."""
    connection = sqlite3.connect(":memory:", isolation_level=None, factory=Connection)
    connection.create_collation(COLLATION, _compare_strings)
    connection.create_function("box_scaled", 2, _box_scaled_number, deterministic=True)
    connection.execute("PRAGMA temp_store = MEMORY")
    if image is not None:
        connection.deserialize(image)
    return connection


def find_tables(configuration: Configuration, sql: str) -> list[Table]:
    """Return the tables that `sql` names."""
    tables = []
    for table_id, section_index in dict.fromkeys(_TABLE_NAME.findall(sql)):
        table = configuration.get_table(int(table_id))
        tables.append(table.sections[int(section_index)] if section_index else table)
    return tables


def generate_ddl(table: Table) -> Iterator[str]:
    if table.kind is Kind.JOURNAL and table.journal_documents:
        selects = (_build_journal_select(table, document) for document in table.journal_documents)
        yield f"CREATE VIEW {table.sql_name} AS {' UNION ALL '.join(selects)}"
        return
    columns = ", ".join(_define_column(table, field) for field in table.fields)
    yield f"CREATE TABLE {table.sql_name} ({columns})"
    for number, key_columns in enumerate(_iter_indexes(table)):
        yield f"CREATE INDEX {table.sql_name}_{number} ON {table.sql_name} ({', '.join(key_columns)})"


def _build_journal_select(journal: Table, document: Table) -> str:
    columns = []
    for field in journal.fields:
        is_column = field.definition.kind == "Column"
        source = (
            find_journal_source(document, field.definition) if is_column else document.find_field(field.name)
        )
        sql = source.column if source else "NULL"
        if field.column == "type":
            sql = f"x'{encode_type(document.reference_type).hex()}'"
        elif source and source.type.scale is not None and source.type.scale != field.type.scale:
            if field.type.scale is None:
                sql = f"box_scaled({sql}, {source.type.scale})"
            else:
                sql = f"{sql} * {10 ** (field.type.scale - source.type.scale)}"
        columns.append(f"{sql} COLLATE {COLLATION} AS {field.column}")
    return f"SELECT {', '.join(columns)} FROM {document.sql_name}"


def get_key_columns(register: Table) -> list[str]:
    """Return the dimension and period columns. In an information register they form the unique key."""
    key = [field.column for field in register.dimensions]
    return [*key, "period"] if "period" in register.index_by_column else key


@lru_cache(maxsize=65_536)
def get_string_key(text: str) -> tuple[str, str]:
    """Return the collation key of `text`, which ignores case and trailing spaces."""
    return get_collation_key(text.rstrip(" "))[:2]


def _box_scaled_number(stored: int | None, scale: int) -> bytes | None:
    return None if stored is None else box_number(unscale_number(stored, scale))


def _compare_strings(left: str, right: str) -> int:
    left_key, right_key = get_string_key(left), get_string_key(right)
    return (left_key > right_key) - (left_key < right_key)


def _define_column(table: Table, field: Field) -> str:
    if field.column == "ref" and table.kind.has_references:
        return "ref INTEGER PRIMARY KEY"
    # A column that can hold strings has no declared type, so that SQLite does not convert "007" to 7.
    return f"{field.column} " + (f"COLLATE {COLLATION}" if STRING_TYPE in field.type.types else "INTEGER")


def _iter_indexes(table: Table) -> Iterator[list[str]]:
    if table.kind is Kind.SECTION:
        yield ["ref", "line"]
    if table.recorders:
        yield ["recorder", "line"]
    if table.kind.is_register and (key := get_key_columns(table)):
        yield key
        yield from ([field.column] for field in table.dimensions[1:])
    yield from ([field.column] for field in table.fields if field.indexed)
