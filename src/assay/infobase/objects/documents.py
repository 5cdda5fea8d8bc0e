"""Documents: posting, undoing it, and the record sets in `Движения`."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.declare import getter, global_type, method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.values import EMPTY_DATE, Cell, Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects.data_objects import DataObject
from assay.infobase.objects.events import Event, set_privileged_mode
from assay.infobase.objects.named_collection import NamedCollection
from assay.infobase.objects.record_set_factory import create_record_set, delete_records
from assay.infobase.objects.record_sets import RecordSet
from assay.infobase.objects.session_functions import get_real_time_timestamp
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import PointInTime

WRITE_MODE: Final = Enumeration(
    "РежимЗаписиДокумента",
    "DocumentWriteMode",
    "Запись Write",
    "Проведение Posting",
    "ОтменаПроведения UndoPosting",
)
POSTING_MODE: Final = Enumeration(
    "РежимПроведенияДокумента",
    "DocumentPostingMode",
    "Неоперативный Regular",
    "Оперативный RealTime",
)
BSL_GLOBALS: Final = (WRITE_MODE, POSTING_MODE)
WRITE, POST, UNPOST = WRITE_MODE.values
REGULAR, REAL_TIME = POSTING_MODE.values
# The verb in the error for a cancelled write.
_ACTIONS: Final = frozendict({WRITE: "записать", POST: "провести", UNPOST: "сделать непроведенным"})


@global_type("КоллекцияДвижений", "RegisterRecordsCollection", title="Коллекция движений")
class RegisterRecords(NamedCollection):
    __slots__ = ()

    @method("Записать", "Write")
    def write_record_sets(self) -> None:
        for record_set in self.iter_record_sets():
            if record_set.selected_for_writing:
                record_set.write_records()
                record_set.selected_for_writing = False

    def iter_record_sets(self) -> Iterator[RecordSet]:
        return iter(self)


class DatedObject(DataObject):
    """An object that has a date and a number: a document, a business process or a task."""

    __slots__ = ()

    number_column = "number"
    number_event = Event.SET_NEW_NUMBER

    @method("УстановитьНовыйНомер", "SetNewNumber")
    def set_new_number(self, prefix: str = "") -> None:
        self.assign_next_number(prefix)

    def validate_fields(self) -> None:
        if self.get_column("date") == EMPTY_DATE:
            raise BslError('Значение поля "Дата" не может быть пустой датой')


class DocumentObject(DatedObject):
    __slots__ = ("_register_records",)

    unsupported_members = "ПринадлежностьПоследовательностям BelongingToSequences УстановитьВремя() SetTime()"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._register_records: RegisterRecords | None = None

    @getter("Движения", "RegisterRecords")
    def get_register_records(self) -> RegisterRecords:
        if self._register_records is None:
            self._register_records = RegisterRecords(
                (register.name, create_record_set(register)) for register in self.table.registers
            )
            self._bind_register_records()
        return self._register_records

    @method("МоментВремени", "PointInTime")
    def get_point_in_time(self) -> PointInTime:
        return PointInTime(self.get_column("date"), self.reference)

    def load_state(self, target: Value) -> bool:
        is_found = super().load_state(target)
        self._bind_register_records()
        return is_found

    def write_object(self, mode: Value = None, posting: Value = None) -> None:
        mode, posting = WRITE_MODE.check_argument(mode, 1), POSTING_MODE.check_argument(posting, 2)
        if self.table.definition.get_text("RealTimePosting") == "Deny":
            posting = REGULAR
        if mode is POST and posting is REAL_TIME:
            self._set_real_time_date()
        self._validate_mode(mode)
        with self.open_write():
            # The handler may change either mode.
            mode_cell, posting_cell = Cell(mode), Cell(posting)
            self.require_event(Event.BEFORE_WRITE, mode_cell, posting_cell, action=_ACTIONS[mode])
            mode = WRITE_MODE.check_argument(mode_cell.value, 1)
            self._validate_mode(mode)
            if mode is UNPOST:
                self._undo_posting()
            if mode is not WRITE:
                self.set_column("posted", mode is POST)
            with get_infobase().log.exclude_rows():
                self.store_rows()
            self._bind_register_records()
            self.require_event(Event.WRITE, action=_ACTIONS[mode])
            if mode is POST:
                self._post_document(POSTING_MODE.check_argument(posting_cell.value, 2))
            else:
                self._write_register_records()

    def set_deletion_mark(self, marked: bool) -> None:
        self.require_stored()
        with self.restore_on_error("marked"):
            self.set_column("marked", marked)
            self.write_object(
                UNPOST if marked and self.get_column("posted") and not self.is_loading else WRITE
            )

    def delete_dependents(self) -> None:
        self._delete_register_records()
        super().delete_dependents()

    def _validate_mode(self, mode: Value) -> None:
        if mode is not WRITE and self.is_loading:
            raise BslError("Проведение и отмена проведения недоступны в режиме загрузки данных")
        if mode is POST and self.table.definition.get_text("Posting") == "Deny":
            raise BslError("Проведение документа запрещено в конфигурации")
        if mode is POST and self.get_column("marked"):
            raise BslError("Помеченный на удаление документ не может быть проведен!")

    def _set_real_time_date(self) -> None:
        if days := (self.get_column("date").date() - get_context().now.date()).days:
            relation = "больше" if days > 0 else "меньше"
            raise BslError(
                f"Дата оперативно проводимого документа {relation} текущей. Документ не может быть проведен"
            )
        self.set_column("date", get_real_time_timestamp())

    def _post_document(self, posting: Value) -> None:
        with set_privileged_mode(enabled=self.table.definition.get_flag("PostInPrivilegedMode")):
            if self.table.definition.get_text("RegisterRecordsDeletion") == "AutoDelete":
                self._delete_register_records()
            if self.table.definition.get_text("RegisterRecordsWritingOnPost") == "WriteSelected":
                for record_set in self._iter_open_record_sets():
                    record_set.selected_for_writing = False
            self.require_event(Event.POSTING, posting, action=_ACTIONS[POST])
            self._write_register_records()

    def _undo_posting(self) -> None:
        with set_privileged_mode(enabled=self.table.definition.get_flag("UnpostInPrivilegedMode")):
            self.require_event(Event.UNDO_POSTING, action=_ACTIONS[UNPOST])
            if self.table.definition.get_text("RegisterRecordsDeletion") != "AutoDeleteOff":
                self._delete_register_records()
                for record_set in self._iter_open_record_sets():
                    record_set.clear_rows()
                    record_set.modified = record_set.selected_for_writing = False

    def _iter_open_record_sets(self) -> Iterator[RecordSet]:
        return iter(self._register_records or ())

    def _bind_register_records(self) -> None:
        for record_set in () if self.is_new() else self._iter_open_record_sets():
            record_set.filter.by_column["recorder"].set_condition(self.reference)

    def _write_register_records(self) -> None:
        if self._register_records is None:
            return
        if self.table.definition.get_text("RegisterRecordsWritingOnPost") == "WriteModified":
            for record_set in self._iter_open_record_sets():
                record_set.selected_for_writing |= record_set.modified
        self._register_records.write_record_sets()

    def _delete_register_records(self) -> None:
        for register in self.table.registers:
            delete_records(register, {"recorder": self.reference})
