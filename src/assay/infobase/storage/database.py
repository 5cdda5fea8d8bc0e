"""A running infobase: row access, the object cache, reference allocation and transactions."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Final
from weakref import WeakMethod

from assay.bsl.errors import BslError
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.numbers import get_scale
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Configuration, Field, Kind, Table
from assay.infobase.storage import sqlite
from assay.infobase.storage.access_log import AccessKind, AccessLog
from assay.infobase.storage.encoding import SqlValue, decode_value, encode_string, encode_value
from assay.infobase.storage.initial_rows import iter_initial_rows
from assay.infobase.storage.references import SERIAL_BITS, SERIAL_MASK, Reference, make_reference

# Steps charged per access, so that an endless loop of accesses ends in about the same time as any other.
ACCESS_COST: Final = 200


class Infobase:
    """The host object of a server session. Only the methods that call `record_access` write to `log`."""

    def __init__(self, configuration: Configuration, image: bytes | None = None) -> None:
        """Copy the serialized database `image`, or start empty. A table is created on first use."""
        self.configuration = configuration
        self.connection = sqlite.open_connection(image)
        self.log = AccessLog()
        # Opaque in this layer: `objects.session_state.get_session_state` returns it with its type.
        self.session_state: object = None
        # As in 1C, only the outermost transaction commits, and any failure inside makes it rollback-only.
        self.transaction_depth = 0
        self._rollback_only = False
        # These model 1C's object cache, and are keyed by reference code.
        self._row_cache: dict[int, list[Value] | None] = {}
        self._presentation_cache: set[int] = set()
        self._last_serials: dict[Table, int] = {}
        # References created from UUIDs that the program supplied. Any other reference's UUID is its code.
        self._references_by_uuid: dict[tuple[Table, int], Reference] = {}
        self._uuids_by_reference: dict[Reference, int] = {}
        self.connection.create_tables = WeakMethod(self._create_missing_tables)

    def _create_missing_tables(self, sql: str) -> bool:
        """Create the tables in `sql` that do not exist yet. Return False if there are none."""
        tables = sqlite.find_tables(self.configuration, sql)
        tables = [*(document for table in tables for document in table.journal_documents), *tables]
        missing = [table for table in dict.fromkeys(tables) if not self.connection.has_table(table)]
        for table in missing:
            self.create_table(table)
        return bool(missing)

    def create_table(self, table: Table) -> None:
        rows = list(iter_initial_rows(self.configuration, table))
        for statement in sqlite.generate_ddl(table):
            self.connection.execute(statement)
        if rows:
            self.insert_rows(table, rows)

    def save_image(self) -> bytes | None:
        """Return the serialized database, or None if no table has been created."""
        (page_count,) = self.connection.execute("PRAGMA page_count").fetchone()
        return self.connection.serialize() if page_count else None

    def restore_image(self, image: bytes) -> None:
        self.connection.deserialize(image)
        self._clear_caches()

    def insert_rows(self, table: Table, rows: Iterable[Sequence[Value]]) -> None:
        """Insert `rows`. Each must have one value per field, already coerced to the field's type."""
        scales = [field.type.scale for field in table.fields]
        self.connection.executemany(
            f"INSERT INTO {table.sql_name} VALUES ({', '.join('?' * len(scales))})",
            (list(map(encode_value, row, scales, strict=False)) for row in rows),
        )

    def select_rows(
        self, table: Table, clause: str = "", parameters: Sequence[SqlValue] = ()
    ) -> list[list[Value]]:
        """Return complete, decoded rows. `clause` is the SQL that follows the table name."""
        scales = [field.type.scale for field in table.fields]
        rows = self.connection.execute(f"SELECT * FROM {table.sql_name} {clause}", parameters).fetchall()
        charge_steps(len(rows) * len(scales))
        self.log.add_rows(len(rows))
        return [
            [
                decode_value(stored, scale, self.configuration)
                for stored, scale in zip(row, scales, strict=True)
            ]
            for row in rows
        ]

    def delete_rows(self, table: Table, clause: str = "", parameters: Sequence[SqlValue] = ()) -> None:
        self.connection.execute(f"DELETE FROM {table.sql_name} {clause}", parameters)

    def find_max_string(self, table: Table, field: Field, prefix: str) -> str:
        """Return the greatest value of `field` that starts with `prefix`, or "" if there is none."""
        column = field.column
        row = self.connection.execute(
            f"SELECT {column} FROM {table.sql_name} WHERE substr({column}, 1, ?) = ? ORDER BY 1 DESC LIMIT 1",
            (len(prefix), encode_string(prefix)),
        ).fetchone()
        return row[0] if row else ""

    def check_transaction(self) -> None:
        """Raise `BslError` if the current transaction can only be rolled back."""
        if self._rollback_only:
            raise BslError("В данной транзакции уже происходили ошибки!")

    def record_access(self, operation: AccessKind, tables: Iterable[Table], detail: str = "") -> None:
        """Charge and log one access. Call this before each request that 1C would send to its database."""
        self.check_transaction()
        charge_steps(ACCESS_COST)
        self.log.add_access(operation, tables, detail)

    def read_row(self, target: Reference) -> list[Value] | None:
        """Return the row of `target`, or None if the reference is empty or dangling."""
        rows = self.select_rows(target.table, "WHERE ref = ?", [target.code]) if target.is_filled() else None
        return rows[0] if rows else None

    def read_cached_row(self, target: Reference, detail: str) -> list[Value] | None:
        """Like `read_row`, but cached; a cache miss is logged. The caller must not modify the row."""
        if target.code not in self._row_cache and target.is_filled():
            self.record_access(AccessKind.DOT, [target.table], detail)
            self._row_cache[target.code] = self.read_row(target)
        return self._row_cache.get(target.code)

    def read_section_rows(self, section: Table, owner: Reference) -> list[list[Value]]:
        return self.select_rows(section, "WHERE ref = ? ORDER BY line", [owner.code])

    def delete_object(self, target: Reference) -> None:
        for table in (target.table, *target.table.sections):
            self.delete_rows(table, "WHERE ref = ?", [target.code])
        self._row_cache.pop(target.code, None)
        self._presentation_cache.discard(target.code)

    def allocate_reference(self, table: Table) -> Reference:
        (max_code,) = self.connection.execute(f"SELECT max(ref) FROM {table.sql_name}").fetchone()
        serial = max(self._last_serials.get(table, 0), (max_code or 0) & SERIAL_MASK) + 1
        self._last_serials[table] = serial
        return make_reference(table, serial)

    def get_uuid(self, target: Reference) -> int:
        return self._uuids_by_reference.get(target, target.code) if target.is_filled() else 0

    def resolve_uuid(self, table: Table, uuid: int) -> Reference:
        if uuid == 0 or uuid >> SERIAL_BITS == table.id:
            return make_reference(table, uuid & SERIAL_MASK)
        if (table, uuid) not in self._references_by_uuid:
            target = self._references_by_uuid[table, uuid] = self.allocate_reference(table)
            self._uuids_by_reference[target] = uuid
        return self._references_by_uuid[table, uuid]

    def record_presentation_access(self, target: Reference) -> None:
        """Log the read of the presentation of `target`, unless the presentation or the row is cached."""
        if (
            target.is_filled()
            and target.code not in self._row_cache
            and target.code not in self._presentation_cache
        ):
            self.record_access(AccessKind.DOT, [target.table], "Представление")
            self._presentation_cache.add(target.code)

    def format_reference(self, target: Reference) -> str:
        """Return the presentation of `target`, without logging an access."""
        table = target.table
        if not target.is_filled():
            return ""
        if table.kind is Kind.ENUM:
            name = table.enum_values[target.serial - 1]
            definition = table.definition.find_child("EnumValue", name)
            return (table.localize(definition) if definition else "") or name
        if (row := self.read_row(target)) is None:
            return f"<Объект не найден> ({table.id}:{target.serial:032x})"
        custom = target.format_row(row)
        return self.format_row(table, row) if custom is None else custom

    @staticmethod
    def format_row(table: Table, values: Sequence[Value]) -> str:
        row = dict(zip(table.index_by_column, values, strict=True))
        default = "AsCode" if table.kind is Kind.ACCOUNTS else "AsDescription"
        presentation = table.definition.get_text("DefaultPresentation", default)
        if table.kind in (Kind.DOCUMENT, Kind.BUSINESS_PROCESS) or presentation == "AsNumber":
            title = table.localize(table.definition, "ObjectPresentation") or table.synonym
            date, number = row["date"], row.get("number", "")
            return f"{title} {number} от {date:%d.%m}.{date.year:04} {date.hour}:{date:%M:%S}"
        return str(row.get("code" if presentation == "AsCode" else "description", ""))

    def begin_transaction(self) -> None:
        if not self.transaction_depth:
            self.connection.execute("SAVEPOINT program")
        self.transaction_depth += 1

    def end_transaction(self, *, commit: bool) -> None:
        if not self.transaction_depth:
            raise BslError("Транзакция не активна")
        self.transaction_depth -= 1
        self._rollback_only |= not commit
        if not self.transaction_depth:
            if self._rollback_only:
                self._roll_back("program")
            self.connection.execute("RELEASE program")
            self._rollback_only = False

    def _roll_back(self, savepoint: str) -> None:
        self.connection.execute(f"ROLLBACK TO {savepoint}")
        self._clear_caches()

    def _clear_caches(self) -> None:
        self._row_cache.clear()
        self._presentation_cache.clear()


def get_infobase() -> Infobase:
    """Return the infobase of the running session."""
    host = get_context().host
    assert isinstance(host, Infobase)
    return host


def build_equality_filter(table: Table, values_by_column: Mapping[str, Value]) -> tuple[str, list[SqlValue]]:
    """Return a `WHERE` clause that requires each column to equal its value, and the clause's parameters."""
    conditions, parameters = ["WHERE 1"], []
    for column, value in values_by_column.items():
        scale = table.get_field_by_column(column).type.scale
        if scale is not None and not _fits_scale(value, scale):
            # The column cannot store this value, so no row matches.
            conditions.append("0")
        else:
            conditions.append(f"{column} = ?")
            parameters.append(encode_value(value, scale))
    return " AND ".join(conditions), parameters


def _fits_scale(value: Value, scale: int) -> bool:
    return type(value) in (int, Decimal) and get_scale(value) <= scale
