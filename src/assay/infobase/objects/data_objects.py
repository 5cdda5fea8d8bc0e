"""Objects with attributes and tabular sections: data processors, and those that references point to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.reflection import is_filled
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import Cell, Value
from assay.infobase.metadata.model import Field, Table
from assay.infobase.objects import filling, numbering, properties
from assay.infobase.objects.base import reject_filled_check
from assay.infobase.objects.events import Event, is_flag_set, raise_event
from assay.infobase.objects.record_set_factory import delete_dependent_records
from assay.infobase.objects.rows import Row
from assay.infobase.objects.tabular_sections import TabularSection
from assay.infobase.objects.templates import read_template
from assay.infobase.objects.writable import Describable, Writable, open_write_transaction
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.coercion import get_empty_value
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference, make_reference

_STALE_VERSION_MESSAGE: Final = (
    "Операция не может быть выполнена из-за несоответствия версии или отсутствия записи базы данных "
    "(возможно, запись была изменена или удалена)!"
)
# The columns that describe one stored object. They are not copied, and a failed write restores them.
_IDENTITY_COLUMNS: Final = ("ref", "version", "posted", "code", "number")
_UNCOPIED_COLUMNS: Final = frozenset(
    {*_IDENTITY_COLUMNS, "marked", "date", "predefined", "predefined_name", "this_node"}
    | {"sent_number", "received_number", "started", "completed", "executed"}
)


class AttributeObject(Row, Describable):
    __slots__ = ("module", "sections")

    family = "Объект"
    unsupported_members = "ПолучитьФорму() GetForm()"

    def __init__(self, table: Table, values: list[Value] | None = None) -> None:
        """The caller must call `load_module` next."""
        super().__init__(table, values)
        self.sections = {section_table: TabularSection(section_table) for section_table in table.sections}
        self.module = None

    def get_member(self, key: str, name: str) -> Value:
        if key not in self.table.index_by_name and (section := self.table.find_section(key)):
            return self.sections[section]
        return super().get_member(key, name)

    def get_property_names(self) -> Iterator[str]:
        yield from super().get_property_names()
        yield from (section.name for section in self.sections)

    def is_filled(self) -> bool:
        reject_filled_check()

    @method("ПроверитьЗаполнение", "CheckFilling")
    def check_filling(self) -> bool:
        data_key = self.get_column("ref") if "ref" in self.table.index_by_column else None
        return filling.check_filling(self, [self], self.get_section_rows(), data_key)

    @method("ПолучитьМакет", "GetTemplate")
    def get_template(self, template: Value) -> Value:
        return read_template(self.table, template)

    def get_section_rows(self) -> filling.SectionRows:
        """Return the rows of each tabular section that this object uses."""
        return {table: section.rows for table, section in self.sections.items()}


class ProcessorObject(AttributeObject):
    """A data processor. It is not stored, so an attribute may hold a mutable value."""

    __slots__ = ()

    def __init__(self, table: Table) -> None:
        super().__init__(table, [get_empty_value(field.type) for field in table.fields])


class ReportObject(ProcessorObject):
    __slots__ = ()

    unsupported_members = (
        "КомпоновщикНастроек SettingsComposer СхемаКомпоновкиДанных DataCompositionSchema "
        "СкомпоноватьРезультат() ComposeResult()"
    )


class DataObject(AttributeObject, Writable):
    __slots__ = ("_locked", "_new_reference", "extras", "modified")

    read_only_columns = frozenset({"ref", "version", "folder", "predefined"})
    unsupported_members = "ЗаписьИсторииДанных WriteDataHistory"
    # The column that is numbered automatically, and the event that precedes the numbering.
    number_column: ClassVar[str]
    number_event: ClassVar[Event]

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.modified = False
        self.extras = {}
        self._locked = False
        self._new_reference = make_reference(table)

    @property
    def reference(self) -> Reference:
        target: Reference = self.values[0]
        return target

    def load_state(self, target: Reference) -> bool:
        """Load the fields and tabular sections of `target`. Return False if it is not in the database."""
        infobase = get_infobase()
        if (row := infobase.read_row(target)) is None:
            return False
        self.values = row
        for table, section in self.sections.items():
            section.set_rows(infobase.read_section_rows(table, target))
        self._reset_modified()
        return True

    def prepare_change(self, index: int, name: str) -> None:
        self.modified = True

    def get_presentation(self) -> str:
        presentation: str = self.values[0].format_row(self.values)
        return presentation

    @method("ЭтоНовый", "IsNew")
    def is_new(self) -> bool:
        return not self.reference.is_filled()

    @method("Модифицированность", "Modified")
    def is_modified(self) -> bool:
        return self.modified or any(section.modified for section in self.sections.values())

    @method("Прочитать", "Read")
    def reload_object(self) -> None:
        get_infobase().record_access(AccessKind.READ, [self.table], "Прочитать")
        if not self.load_state(self.reference):
            raise BslError("Объект не найден")

    @method("Записать", "Write")
    def write_object(self) -> None:
        with self.open_write(), self.raise_write_events():
            self.store_rows()

    @method("Удалить", "Delete")
    def delete_object(self) -> None:
        self.require_stored()
        with open_write_transaction(self.table, "Удалить"):
            self.delete_in_transaction()

    @method("УстановитьПометкуУдаления", "SetDeletionMark")
    def set_deletion_mark(self, marked: bool) -> None:
        self.require_stored()
        with self.restore_on_error("marked"):
            self.set_column("marked", marked)
            self.write_object()

    @method("Скопировать", "Copy")
    def copy_object(self) -> Value:
        clone = type(self)(self.table)
        clone.load_module()
        for index, field in enumerate(self.table.fields):
            if field.column not in _UNCOPIED_COLUMNS:
                clone.values[index] = self.values[index]
        for table, section in self.sections.items():
            clone.sections[table].set_rows(row.values for row in section.rows)
        raise_event(clone, Event.COPY, self)
        return clone

    @method("Заполнить", "Fill")
    def fill_object(self, filling_data: Value) -> None:
        filling.fill_object(self, self, filling_data)

    @method("УстановитьСсылкуНового", "SetNewObjectRef")
    def set_new_reference(self, target: Reference) -> None:
        if target.table is not self.table:
            raise messages.ARGUMENT_TYPE(1)
        if not self.is_new():
            raise BslError("Ссылка нового может быть установлена только для нового объекта")
        self._new_reference = target

    @method("ПолучитьСсылкуНового", "GetNewObjectRef")
    def get_new_reference(self) -> Value:
        return self._new_reference

    @method("Заблокировать", "Lock")
    def lock_object(self) -> None:
        self._locked = True

    @method("Разблокировать", "Unlock")
    def unlock_object(self) -> None:
        self._locked = False

    @method("Заблокирован", "IsLocked")
    def is_locked(self) -> bool:
        return self._locked

    def require_stored(self) -> None:
        if self.is_new():
            raise BslError("Элемент не выбран!")

    @contextmanager
    def open_write(self) -> Iterator[None]:
        """Run the block in the transaction of a write. If it fails, a new object is still new."""
        with self.restore_on_error(*_IDENTITY_COLUMNS), open_write_transaction(self.table, "Записать"):
            yield
        self._reset_modified()

    @contextmanager
    def restore_on_error(self, *columns: str) -> Iterator[None]:
        saved = {
            column: self.get_column(column) for column in columns if column in self.table.index_by_column
        }
        try:
            yield
        except BslError:
            for column, value in saved.items():
                self.set_column(column, value)
            raise

    def validate_fields(self) -> None:
        """Hook called between `ПередЗаписью` and storing. It raises `BslError` if the object is invalid."""

    def store_rows(self) -> None:
        infobase, table = get_infobase(), self.table
        infobase.check_transaction()
        target = self._new_reference if self.is_new() else self.reference
        stored = infobase.read_row(target)
        version = stored[table.index_by_column["version"]] if stored else ""
        if version != self.get_column("version"):
            raise BslError("Нарушена уникальность ссылки" if self.is_new() else _STALE_VERSION_MESSAGE)
        self.validate_fields()
        if field := self._find_number_field():
            if properties.has_autonumbering(table) and not is_filled(self.get_column(field.column)):
                self.assign_next_number("", reserve=False)
            if not self.is_loading and table.definition.get_flag("CheckUnique", default=True):
                numbering.check_unique_number(self, field)
        target = target if target.is_filled() else infobase.allocate_reference(table)
        infobase.delete_object(target)
        self.set_column("ref", target)
        self.set_column("version", f"{int(version or 0) + 1:012}")
        infobase.insert_rows(table, [self.values])
        for section_table, section in self.sections.items():
            section.number_rows()
            infobase.insert_rows(section_table, ([target, *row.values[1:]] for row in section.rows))

    def delete_in_transaction(self) -> None:
        self.require_event(Event.BEFORE_DELETE, action="удалить")
        self.delete_dependents()
        get_infobase().delete_object(self.reference)

    def delete_dependents(self) -> None:
        """Delete the data that cannot exist without this object."""
        if not self.is_loading:
            delete_dependent_records(self.reference)

    def assign_next_number(self, prefix: str, *, reserve: bool = True) -> None:
        if (field := self._find_number_field()) is None:
            return
        standard_processing, final_prefix = Cell(True), Cell(prefix)
        raise_event(self, self.number_event, standard_processing, final_prefix)
        if is_flag_set(standard_processing):
            number = numbering.allocate_number(self, field, to_string(final_prefix.value), reserve=reserve)
            self.set_column(field.column, number)
            self.modified = True

    def _find_number_field(self) -> Field | None:
        """Return None if the length of the code or number is 0."""
        index = self.table.index_by_column.get(self.number_column)
        return None if index is None else self.table.fields[index]

    def _reset_modified(self) -> None:
        self.modified = False
        for section in self.sections.values():
            section.modified = False
