"""The BSL members of references. The first field access reads the whole row, which is then cached."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Kind
from assay.infobase.objects import hierarchy
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.metadata_objects import describe_table
from assay.infobase.objects.object_factory import read_object
from assay.infobase.objects.presentation import format_object
from assay.infobase.objects.rows import make_empty_row
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.objects.tabular_sections import TabularSection
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import PointInTime, Reference


class AnyReference(Reference, PlatformObject):
    __slots__ = ()

    @method("Пустая", "IsEmpty")
    def is_empty(self) -> bool:
        return not self.is_filled()

    @method("Метаданные", "Metadata")
    def get_metadata(self) -> Value:
        return describe_table(self.table)

    def get_presentation(self) -> str:
        return get_infobase().format_reference(self)

    def to_xml_text(self) -> str:
        """Return the enum value's name. `ObjectReference` overrides this to return the UUID."""
        return self.table.enum_values[self.serial - 1] if self.is_filled() else ""


class ObjectReference(AnyReference):
    __slots__ = ()

    unsupported_members = "ПолучитьФорму() GetForm()"

    def read_row(self, name: str) -> list[Value]:
        """Return the row, or empty values if the reference is empty or dangling. `name` is for the log."""
        return get_infobase().read_cached_row(self, name) or make_empty_row(self.table)

    def get_property_names(self) -> Iterator[str]:
        return iter((*self.table.index_by_name, *(section.name for section in self.table.sections)))

    def get_member(self, key: str, name: str) -> Value:
        table = self.table
        if (index := table.index_by_name.get(key)) is not None:
            row = self.read_row(table.fields[index].name)
            return row[index] if index else self
        if section := table.find_section(key):
            self.read_row(section.name)
            return TabularSection(section, get_infobase().read_section_rows(section, self), frozen=True)
        if hierarchy.has_implicit_field(table, key):
            return hierarchy.IMPLICIT_FIELDS[key](table)
        return super().get_member(key, name)

    def get_presentation(self) -> str:
        infobase = get_infobase()
        infobase.record_presentation_access(self)
        if get_session_state().modules and (row := infobase.read_row(self)):
            return self.format_row(row)
        return super().get_presentation()

    def format_row(self, values: list[Value]) -> str:
        """Return the presentation of an object of this type, written or not, whose row is `values`."""
        return format_object(self.table, values)

    def to_xml_text(self) -> str:
        return self.get_uuid().get_presentation()

    @method("ПолучитьОбъект", "GetObject")
    def get_object(self) -> Value:
        if not self.is_filled():
            raise BslError("Элемент не выбран!")
        get_infobase().record_access(AccessKind.READ, [self.table], "ПолучитьОбъект")
        return read_object(self)

    @method("Скопировать", "Copy")
    def copy_object(self) -> Value:
        source = self.get_object()
        if source is None:
            raise BslError("Объект не найден")
        return source.copy_object()

    @method("УникальныйИдентификатор", "UUID")
    def get_uuid(self) -> Uuid:
        return Uuid(get_infobase().get_uuid(self))


class ItemReference(ObjectReference, hierarchy.HierarchyNode):
    __slots__ = ()

    def read_column(self, column: str) -> Value:
        return self.read_row(self.table.get_field_by_column(column).name)[self.table.index_by_column[column]]


class DocumentReference(ObjectReference):
    __slots__ = ()

    @method("МоментВремени", "PointInTime")
    def get_point_in_time(self) -> PointInTime:
        return PointInTime(self.read_row("Дата")[self.table.index_by_column["date"]], self)


REFERENCE_CLASSES: Final[frozendict[Kind, type[Reference]]] = frozendict(
    {
        Kind.CATALOG: ItemReference,
        Kind.CHARACTERISTICS: ItemReference,
        Kind.ACCOUNTS: ItemReference,
        Kind.DOCUMENT: DocumentReference,
        Kind.CALCULATION_TYPES: ItemReference,
        Kind.EXCHANGE_PLAN: ObjectReference,
        Kind.BUSINESS_PROCESS: ObjectReference,
        Kind.TASK: ObjectReference,
        Kind.ENUM: AnyReference,
    }
)
