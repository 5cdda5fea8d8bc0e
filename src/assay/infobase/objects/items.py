"""The objects of catalogs, charts and exchange plans."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.runtime.values import NULL, Value
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.metadata.system_enums import ACTIVE_PASSIVE
from assay.infobase.objects import hierarchy, properties
from assay.infobase.objects.data_objects import DataObject
from assay.infobase.objects.events import Event
from assay.infobase.objects.filling import SectionRows
from assay.infobase.storage.coercion import get_empty_value, is_nonempty_reference
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference

_INVALID_OWNER_MESSAGE: Final = 'Значение поля "Владелец" не заполнено или заполнено неверно'


class CodedObject(DataObject):
    __slots__ = ()

    number_column = "code"
    number_event = Event.SET_NEW_CODE

    @method("УстановитьНовыйКод", "SetNewCode")
    def set_new_code(self, prefix: str = "") -> None:
        self.assign_next_number(prefix)

    def set_deletion_mark(self, marked: bool, with_subordinates: bool = True) -> None:
        super().set_deletion_mark(marked)
        for item in self._iter_subordinates() if with_subordinates else ():
            item.set_deletion_mark(marked)

    def delete_dependents(self) -> None:
        for item in () if self.is_loading else self._iter_subordinates():
            item.delete_in_transaction()
        super().delete_dependents()

    def _iter_subordinates(self) -> Iterator[DataObject]:
        """Yield the items whose owner or parent is this object."""
        infobase = get_infobase()
        catalogs = infobase.configuration.iter_tables(Kind.CATALOG)
        links = [(table, "owner") for table in catalogs if self.table in table.owners]
        if self.table.hierarchical:
            links.append((self.table, "parent"))
        for table, column in links:
            for row in infobase.select_rows(table, f"WHERE {column} = ?", [self.reference.code]):
                item = ItemObject(table)
                item.load_module()
                if item.load_state(row[0]):
                    yield item


class NodeObject(CodedObject):
    """A node of an exchange plan."""

    __slots__ = ()

    def validate_fields(self) -> None:
        if not self.is_loading and not self.get_column("code").strip():
            raise BslError('Значение поля "Код" не заполнено')
        stored = get_infobase().read_row(self.reference)
        if self.get_column("this_node") != bool(stored and stored[self.table.index_by_column["this_node"]]):
            raise Unsupported("a change of ЭтотУзел")

    def delete_in_transaction(self) -> None:
        if self.get_column("this_node"):
            raise BslError("Нельзя удалить предопределенный узел плана обмена")
        super().delete_in_transaction()


class ItemObject(CodedObject, hierarchy.HierarchyNode):
    """An item of a catalog or a chart."""

    __slots__ = ()

    unsupported_members = "ПолучитьПорядокКода() GetCodeOrder()"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        if table.kind is Kind.ACCOUNTS:
            self.set_column("account_type", ACTIVE_PASSIVE)
        if table.has_groups:
            self._clear_unused_attributes()

    @property
    def is_group(self) -> bool:
        return self.table.has_groups and self.get_column("folder")

    def convert_to_group(self) -> None:
        self.set_column("folder", True)
        self._clear_unused_attributes()

    def read_column(self, column: str) -> Value:
        return self.get_column(column)

    def get_member(self, key: str, name: str) -> Value:
        if hierarchy.has_implicit_field(self.table, key):
            return hierarchy.IMPLICIT_FIELDS[key](self.table)
        return super().get_member(key, name)

    def prepare_change(self, index: int, name: str) -> None:
        if self.table.has_groups and not properties.is_used(self.table.fields[index], is_group=self.is_group):
            target = "группы" if self.is_group else "элемента"
            raise BslError(f"Ошибка установки значения свойства '{name}': Реквизит недоступен для {target}")
        self.modified = True

    def get_section_rows(self) -> SectionRows:
        return {
            table: rows
            for table, rows in super().get_section_rows().items()
            if not self.table.has_groups or properties.is_used(table, is_group=self.is_group)
        }

    def validate_fields(self) -> None:
        table = self.table
        if table.owners and not self.is_loading:
            self._validate_owner(self.get_column("owner"))
        if table.kind is Kind.ACCOUNTS:
            kind_count = sum(
                len(section.rows)
                for section_table, section in self.sections.items()
                if "kind" in section_table.index_by_column
            )
            if kind_count > table.max_ext_dimensions:
                raise BslError("Превышено максимальное количество субконто")
        if table.hierarchical:
            self._validate_parent(self.get_column("parent"))
        # A predefined item is identified by its reference, which a write cannot change.
        name = (
            table.predefined[serial - 1]
            if 0 < (serial := self._get_serial()) <= len(table.predefined)
            else ""
        )
        if (new_name := self.get_column("predefined_name")).lower() != name.lower():
            raise Unsupported(f"a change of ИмяПредопределенныхДанных from {name!r} to {new_name!r}")

    def _get_serial(self) -> int:
        target: Reference = self.get_new_reference() if self.is_new() else self.reference
        return target.serial

    def _validate_owner(self, owner: Value) -> None:
        if not is_nonempty_reference(owner):
            raise BslError(_INVALID_OWNER_MESSAGE)
        use = self.table.definition.get_text("SubordinationUse", "ToFoldersAndItems")
        if use != "ToFoldersAndItems" and owner.table.has_groups and (row := get_infobase().read_row(owner)):
            is_group = row[owner.table.index_by_column["folder"]]
            if is_group != (use == "ToFolders"):
                raise BslError(_INVALID_OWNER_MESSAGE)

    def _validate_parent(self, parent: Reference) -> None:
        table, ancestors = self.table, set[Reference]()
        while row := get_infobase().read_row(parent):
            if parent == self.reference or parent in ancestors:
                raise BslError("Зацикливание уровней!")
            if table.has_groups and not row[table.index_by_column["folder"]]:
                raise BslError("Родитель не является группой")
            ancestors.add(parent)
            parent = row[table.index_by_column["parent"]]
        # The last level is reserved for items.
        level_count = len(ancestors) + 1 + self.is_group
        max_level_count = properties.get_max_level_count(table)
        if max_level_count and level_count > max_level_count and not self.is_loading:
            raise BslError("Превышение допустимого количества уровней!")

    def _clear_unused_attributes(self) -> None:
        """Set the attributes that only groups or only items have to NULL, and the others to empty values."""
        for field in self.table.attributes:
            if not properties.is_used(field, is_group=self.is_group):
                self.set_column(field.column, NULL)
            elif self.get_column(field.column) is NULL:
                self.set_column(field.column, get_empty_value(field.type))
