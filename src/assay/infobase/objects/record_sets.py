"""The record sets of information and accumulation registers, and their validation on write."""

from datetime import datetime
from typing import Final

from assay.bsl.declare import getter, method, setter
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.reflection import is_filled
from assay.bsl.runtime.conversion import to_boolean, to_string
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Kind, Periodicity, Table
from assay.infobase.metadata.system_enums import EXPENSE, RECEIPT
from assay.infobase.objects import filling
from assay.infobase.objects.filters import Filter
from assay.infobase.objects.numbering import get_period_start
from assay.infobase.objects.row_lists import OwnedRow, RowList
from assay.infobase.objects.writable import Writable, open_write_transaction
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.coercion import is_nonempty_reference
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.references import PointInTime
from assay.infobase.storage.sqlite import get_key_columns

REPLACEMENT_MODE: Final = Enumeration(
    "РежимЗамещения",
    "ReplacementMode",
    *("Замещение Replace", "Добавление Append", "Слияние Merge", "Обновление Update", "Удаление Delete"),
)
BSL_GLOBALS: Final = (REPLACEMENT_MODE,)
REPLACE, APPEND, MERGE, UPDATE, _ = REPLACEMENT_MODE.values


def truncate_period(register: Table, date: datetime) -> datetime:
    return get_period_start(register.periodicity, date)


def make_record_error(register: Table, cause: str, line_number: int) -> BslError:
    return BslError(f"Запись не верна! {cause} ({register.full_name}; Номер строки: {line_number})")


class Record(OwnedRow):
    __slots__ = ()

    family = "Запись"

    @method("МоментВремени", "PointInTime")
    def get_point_in_time(self) -> PointInTime:
        if not self.table.recorders:
            # Only records with a recorder have this method. The base class raises "method not found".
            return self.call_member("моментвремени", "МоментВремени", (), True)  # type: ignore[no-any-return]
        return PointInTime(self.get_column("period"), self.get_column("recorder"))


class RecordSet(RowList, Writable):
    __slots__ = ("_lock_for_update", "_was_read", "extras", "filter", "module", "selected_for_writing")

    family = "НаборЗаписей"
    row_class = Record
    unsupported_members = (
        "ЗаписьИсторииДанных WriteDataHistory РасширенныеРежимыЗамещения ExtendedReplacementModes "
        "Заполнить() Fill() ПолучитьФорму()"
    )

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        columns = ["recorder"] if table.recorders else get_key_columns(table)
        self.filter = Filter([field for field in table.fields if field.column in columns])
        self.selected_for_writing = False
        self.extras = {}
        self.module = None
        self._lock_for_update = self._was_read = False

    def create_row(self) -> OwnedRow:
        row = super().create_row()
        if self.table.recorders:
            row.set_column("active", True)
        return row

    @getter("Отбор", "Filter")
    def get_filter(self) -> Filter:
        return self.filter

    @getter("Записывать", "Write")
    def get_selected(self) -> bool:
        return self.selected_for_writing

    @setter("Записывать", "Write")
    def set_selected(self, selected: bool) -> None:
        self.selected_for_writing = selected

    @getter("БлокироватьДляИзменения", "LockForUpdate")
    def get_lock_for_update(self) -> bool:
        return self._lock_for_update

    @setter("БлокироватьДляИзменения", "LockForUpdate")
    def set_lock_for_update(self, enabled: bool) -> None:
        self._lock_for_update = enabled

    @method("Выбран", "Selected")
    def was_read(self) -> bool:
        return self._was_read

    @method("Модифицированность", "Modified")
    def is_modified(self) -> bool:
        return self.modified

    @method("ПроверитьЗаполнение", "CheckFilling")
    def check_filling(self) -> bool:
        return filling.check_filling(self, self.rows, {})

    @method("УстановитьАктивность", "SetActive")
    def set_active(self, active: bool) -> None:
        self.prepare_change()
        for row in self.rows if self.table.recorders else ():
            row.set_column("active", active)

    @method("Прочитать", "Read")
    def read_records(self) -> None:
        infobase, table = get_infobase(), self.table
        infobase.record_access(AccessKind.READ, [table], "Прочитать")
        clause, parameters = build_equality_filter(table, self._get_filter_values())
        order = ", ".join(["recorder", "line"] if table.recorders else [*get_key_columns(table), "rowid"])
        self.set_rows(infobase.select_rows(table, f"{clause} ORDER BY {order}", parameters))
        self._was_read, self.modified = True, False

    @method("Записать", "Write")
    def write_records(self, mode: Value = True) -> None:
        """`mode` is a `РежимЗамещения` value, or a boolean: true replaces, and false appends."""
        if mode not in REPLACEMENT_MODE.values:
            mode = REPLACE if mode is None or to_boolean(mode) else APPEND
        if mode not in (REPLACE, APPEND) and (
            self.table.recorders or self.table.kind is not Kind.INFORMATION
        ):
            raise Unsupported(f"РежимЗамещения.{mode.name} for a register with a recorder")
        with open_write_transaction(self.table, "Записать"):
            self.write_in_transaction(mode)

    def write_in_transaction(self, mode: Value = REPLACE) -> None:
        if self.table.recorders and not is_nonempty_reference(self._get_filter_values().get("recorder")):
            raise BslError("Ошибка записи! Не установлен отбор по регистратору")
        # The handlers' `Замещение` is a boolean for the two modes that a boolean can select.
        with self.raise_write_events(mode is REPLACE if mode in (REPLACE, APPEND) else mode):
            self._store_records(mode)
        self.modified = False
        if mode is APPEND:
            self.rows.clear()

    def _store_records(self, mode: Value) -> None:
        infobase, table, filter_values = get_infobase(), self.table, self._get_filter_values()
        infobase.check_transaction()
        line_offset = 0
        if mode is REPLACE:
            infobase.delete_rows(table, *build_equality_filter(table, filter_values))
        elif table.recorders:
            line_offset = len(infobase.select_rows(table, *build_equality_filter(table, filter_values)))
        required = [
            field
            for field in table.fields
            if field.column == "period"
            or (field.definition.get_flag("DenyIncompleteValues") and not self.is_loading)
        ]
        for line_number, row in enumerate(self.rows, 1):
            if table.recorders:
                row.set_column("recorder", filter_values["recorder"])
                row.set_column("line", line_offset + line_number)
            for field in required:
                if not is_filled(row.get_column(field.column)):
                    cause = f'Значение поля "{field.name}" не может быть пустым!'
                    raise make_record_error(table, cause, line_number)
            if "period" in table.index_by_column:
                row.set_column("period", truncate_period(table, row.get_column("period")))
            if any(row.get_column(column) != value for column, value in filter_values.items()):
                raise make_record_error(table, "Не соответствует установленному отбору", line_number)
            if mode in (REPLACE, APPEND) or self._delete_matching_record(row, mode):
                infobase.insert_rows(table, [self.prepare_record(row, line_number)])

    def prepare_record(self, row: OwnedRow, line_number: int) -> list[Value]:
        """Return the values to store for `row`, or raise `BslError` if the register rejects it."""
        return row.values

    def _delete_matching_record(self, row: OwnedRow, mode: Value) -> bool:
        """Delete the stored record that has the key of `row`. Return True if `mode` then inserts `row`."""
        key = {column: row.get_column(column) for column in get_key_columns(self.table)}
        key_filter = build_equality_filter(self.table, key)
        existed = bool(get_infobase().select_rows(self.table, *key_filter))
        get_infobase().delete_rows(self.table, *key_filter)
        return mode is MERGE or (mode is UPDATE and existed)

    def _get_filter_values(self) -> dict[str, Value]:
        filter_values = self.filter.get_active_values()
        if "period" in filter_values:
            filter_values["period"] = truncate_period(self.table, filter_values["period"])
        return filter_values


class InformationRecordSet(RecordSet):
    __slots__ = ()

    def prepare_record(self, row: OwnedRow, line_number: int) -> list[Value]:
        table = self.table
        columns = get_key_columns(table)
        if table.periodicity is Periodicity.RECORDER:
            columns.append("recorder")
        key = {column: row.get_column(column) for column in columns}
        if get_infobase().select_rows(table, *build_equality_filter(table, key)):
            key_text = ", ".join(map(to_string, key.values()))
            raise BslError(
                f"Запись с такими ключевыми полями существует! : {table.name}: {key_text} "
                f"({table.full_name}; Номер строки: {line_number})"
            )
        return row.values


class CalculationRecordSet(RecordSet):
    """It is never created, and only lists the names that its module may use."""

    __slots__ = ()

    unsupported_members = "Перерасчеты Recalculations ПолучитьДополнение() GetAddition()"


class AccumulationRecordSet(RecordSet):
    __slots__ = ()

    @method("ДобавитьПриход", "AddReceipt")
    def add_receipt(self) -> Value:
        return self._add_movement(RECEIPT)

    @method("ДобавитьРасход", "AddExpense")
    def add_expense(self) -> Value:
        return self._add_movement(EXPENSE)

    def _add_movement(self, kind: Value) -> Value:
        if not self.table.has_balances:
            raise BslError("Метод применим только для регистра остатков")
        row = self.add_row()
        row.set_column("movement", kind)
        return row
