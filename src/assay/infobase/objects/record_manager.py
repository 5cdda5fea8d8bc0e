"""`РегистрСведенийМенеджерЗаписи`: one record of an independent information register."""

from assay.bsl.declare import method
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects.base import reject_filled_check
from assay.infobase.objects.record_set_factory import create_record_set
from assay.infobase.objects.record_sets import APPEND, REPLACE, truncate_period
from assay.infobase.objects.rows import Row, make_empty_row
from assay.infobase.objects.writable import open_write_transaction
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.sqlite import get_key_columns


class RecordManager(Row):
    __slots__ = ("_modified", "_stored_key")

    family = "МенеджерЗаписи"
    unsupported_members = "Заполнить() Fill() ПроверитьЗаполнение() CheckFilling() ПолучитьФорму() GetForm()"

    def __init__(self, table: Table, stored: list[Value] | None = None) -> None:
        super().__init__(table, stored)
        # The key of the record last read or written. Writing under a different key deletes that record.
        self._stored_key = self._get_key() if stored else None
        self._modified = False

    def prepare_change(self, index: int, name: str) -> None:
        self._modified = True

    def is_filled(self) -> bool:
        reject_filled_check()

    @method("Выбран", "Selected")
    def is_selected(self) -> bool:
        return self._stored_key is not None

    @method("Модифицированность", "Modified")
    def is_modified(self) -> bool:
        return self._modified

    @method("Прочитать", "Read")
    def read_record(self) -> None:
        """Read the record with the current key. If there is none, clear every field."""
        infobase, key = get_infobase(), self._get_key()
        infobase.record_access(AccessKind.READ, [self.table], "Прочитать")
        rows = infobase.select_rows(self.table, *build_equality_filter(self.table, key))
        self.values = rows[0] if rows else make_empty_row(self.table)
        self._stored_key, self._modified = key if rows else None, False

    @method("Записать", "Write")
    def write_record(self, replace: bool = True) -> None:
        key = self._get_key()
        records = create_record_set(self.table, key)
        records.set_rows([self.values])
        with open_write_transaction(self.table, "Записать"):
            if self._stored_key is not None:
                create_record_set(self.table, self._stored_key).write_in_transaction()
            records.write_in_transaction(REPLACE if replace else APPEND)
        self._stored_key, self._modified = key, False

    @method("Удалить", "Delete")
    def delete_record(self) -> None:
        with open_write_transaction(self.table, "Удалить"):
            create_record_set(self.table, self._stored_key or self._get_key()).write_in_transaction()
        self._stored_key = None

    def _get_key(self) -> dict[str, Value]:
        key = {column: self.get_column(column) for column in get_key_columns(self.table)}
        if "period" in key:
            key["period"] = truncate_period(self.table, key["period"])
        return key
