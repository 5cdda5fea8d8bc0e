"""The managers of catalogs, documents, charts and enums."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_number, to_string
from assay.bsl.runtime.values import EMPTY_DATE, NULL, NUMBER_TYPE, Value
from assay.infobase.metadata.model import FieldRole
from assay.infobase.objects import properties
from assay.infobase.objects.items import ItemObject
from assay.infobase.objects.manager_base import Manager
from assay.infobase.objects.numbering import build_period_condition
from assay.infobase.objects.object_factory import OBJECT_CLASSES, create_object
from assay.infobase.objects.selections import ObjectSelection, parse_selection_filter, parse_selection_order
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.coercion import accepts_value
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.encoding import encode_value
from assay.infobase.storage.references import Reference, find_named_reference, make_reference
from assay.infobase.storage.sqlite import COLLATION


class ReferenceManager(Manager):
    __slots__ = ()

    def get_member(self, key: str, name: str) -> Value:
        return find_named_reference(self.table, key) or super().get_member(key, name)

    @method("ПустаяСсылка", "EmptyRef")
    def get_empty_reference(self) -> Value:
        return make_reference(self.table)


class EnumManager(ReferenceManager):
    __slots__ = ()

    def __iter__(self) -> Iterator[Value]:
        return map(self.get_value, range(self.count_values()))

    def __getitem__(self, index: Value) -> Value:
        return self.get_value(index) if type(index) is int else super().__getitem__(index)

    @method("Количество", "Count")
    def count_values(self) -> int:
        return len(self.table.enum_values)

    @method("Получить", "Get")
    def get_value(self, index: int) -> Value:
        if not 0 <= index < self.count_values():
            raise messages.INDEX_OUT_OF_RANGE()
        return make_reference(self.table, index + 1)

    @method("Индекс", "IndexOf")
    def find_value_index(self, value: Reference) -> int:
        return value.serial - 1 if value.table is self.table else -1


class ObjectManager(ReferenceManager):
    __slots__ = ()

    @method("ПолучитьСсылку", "GetRef")
    def get_reference(self, identifier: Uuid | None = None) -> Value:
        if identifier is None:
            return get_infobase().allocate_reference(self.table)
        return get_infobase().resolve_uuid(self.table, identifier.number)

    def find_first(
        self, detail: str, values_by_column: dict[str, Value], condition: str = "", *values: Value
    ) -> Value:
        """Return the first matching reference, or the empty one. `values` are the `condition` parameters."""
        infobase = get_infobase()
        infobase.record_access(AccessKind.METHOD, [self.table], detail)
        clause, parameters = build_equality_filter(self.table, values_by_column)
        rows = infobase.select_rows(
            self.table, f"{clause} {condition} LIMIT 1", [*parameters, *map(encode_value, values)]
        )
        return rows[0][0] if rows else make_reference(self.table)

    def convert_key(self, column: str, value: Value) -> Value:
        """Convert `value` to the type of the code or number in `column`, without truncating it."""
        if column not in self.table.index_by_column:
            raise messages.ARGUMENT_VALUE(1)
        is_numeric = self.table.get_field_by_column(column).type.types == (NUMBER_TYPE,)
        return to_number(value) if is_numeric else to_string(value)

    def find_first_by_attribute(self, name: str, value: Value, scope: dict[str, Value]) -> Value:
        field = self.table.find_field(name)
        if field is None or field.role is not FieldRole.ATTRIBUTE:
            raise messages.ARGUMENT_VALUE(1)
        if value is NULL or not (
            accepts_value(field.type, value) or (value is None and field.type.is_composite)
        ):
            # 1C does not convert the value, so it equals no stored one.
            return self.find_first("НайтиПоРеквизиту", {}, "AND 0")
        return self.find_first("НайтиПоРеквизиту", {field.column: value, **scope})


class DatedManager(ObjectManager):
    """The methods shared by documents, business processes and tasks."""

    __slots__ = ()

    @method("НайтиПоНомеру", "FindByNumber")
    def find_by_number(self, number: Value, date: Value = None) -> Value:
        """If numbers restart each period, search only the period that contains `date`."""
        condition, bounds = build_period_condition(self.table, date) if type(date) is datetime else ("", [])
        return self.find_first(
            "НайтиПоНомеру", {"number": self.convert_key("number", number)}, condition, *bounds
        )

    @method("НайтиПоРеквизиту", "FindByAttribute")
    def find_by_attribute(self, name: str, value: Value) -> Value:
        return self.find_first_by_attribute(name, value, {})

    @method("Выбрать", "Select")
    def select_documents(
        self, start: Value = None, end: Value = None, criteria: Structure | None = None, order: str = ""
    ) -> Value:
        filter_values = parse_selection_filter(self.table, criteria, 3)
        clause, parameters = build_equality_filter(self.table, filter_values)
        for position, (date, operator) in enumerate(((start, ">="), (end, "<=")), 1):
            if date is not None and type(date) is not datetime:
                raise messages.ARGUMENT_TYPE(position)
            if date not in (None, EMPTY_DATE):
                clause += f" AND date {operator} ?"
                parameters.append(encode_value(date))
        clause += f" ORDER BY {parse_selection_order(self.table, order, 4) or 'date'}, ref"
        return ObjectSelection(self.table, get_infobase().select_rows(self.table, clause, parameters))


class DocumentManager(DatedManager):
    __slots__ = ()

    unsupported_members = "ПолучитьФормуНовогоДокумента() GetNewDocumentForm()"

    @method("СоздатьДокумент", "CreateDocument")
    def create_document(self) -> Value:
        return create_object(self.table)


class BusinessProcessManager(DatedManager):
    __slots__ = ()

    unsupported_members = (
        "ТочкиМаршрута RoutePoints ПолучитьКартуМаршрута() GetFlowchart() ПустаяСсылкаНаТочкуМаршрута() "
        "EmptyRoutePointRef()"
    )

    @method("СоздатьБизнесПроцесс", "CreateBusinessProcess")
    def create_business_process(self) -> Value:
        return create_object(self.table)


class TaskManager(DatedManager):
    __slots__ = ()

    unsupported_members = "НайтиПоНаименованию() FindByDescription()"

    @method("СоздатьЗадачу", "CreateTask")
    def create_task(self) -> Value:
        return create_object(self.table)


class ProcessorManager(Manager):
    """The manager of a data processor or a report."""

    __slots__ = ()

    @method("Создать", "Create")
    def create_processor(self) -> Value:
        processor = OBJECT_CLASSES[self.table.kind](self.table)
        processor.load_module()
        return processor


class ItemManager(ObjectManager):
    """The methods shared by catalogs, charts and exchange plans."""

    __slots__ = ()

    unsupported_members = (
        "ПолучитьФормуВыбораГруппы() GetFolderChoiceForm() ПолучитьФормуНовогоЭлемента() GetNewItemForm() "
        "ПолучитьФормуНовойГруппы() GetNewFolderForm() ПолучитьИнициализациюПредопределенныхДанных() "
        "GetPredefinedDataInitialization() УстановитьИнициализациюПредопределенныхДанных() "
        "SetPredefinedDataInitialization() ПолучитьОбновлениеПредопределенныхДанных() "
        "GetPredefinedDataUpdate() УстановитьОбновлениеПредопределенныхДанных() SetPredefinedDataUpdate()"
    )

    @method("НайтиПоНаименованию", "FindByDescription")
    def find_by_description(
        self, text: str, exact: bool = False, parent: Value = None, owner: Value = None
    ) -> Value:
        scope = self._build_scope(parent, owner, 3)
        text = self.convert_key("description", text)
        if exact or not text:
            return self.find_first("НайтиПоНаименованию", {"description": text, **scope})
        condition = f"AND substr(description, 1, {len(text)}) = ? COLLATE {COLLATION}"
        return self.find_first("НайтиПоНаименованию", scope, f"{condition} ORDER BY description, ref", text)

    @method("НайтиПоКоду", "FindByCode")
    def find_by_code(
        self, code: Value, full: bool = False, parent: Value = None, owner: Value = None
    ) -> Value:
        scope = self._build_scope(parent, owner, 3)
        if not (full and self.table.hierarchical):
            return self.find_first("НайтиПоКоду", {"code": self.convert_key("code", code), **scope})
        item = make_reference(self.table)
        for part in to_string(code).split("/"):
            item = self.find_first(
                "НайтиПоКоду", {**scope, "code": self.convert_key("code", part), "parent": item}
            )
            if not item.is_filled():
                break
        return item

    @method("НайтиПоРеквизиту", "FindByAttribute")
    def find_by_attribute(self, name: str, value: Value, parent: Value = None, owner: Value = None) -> Value:
        return self.find_first_by_attribute(name, value, self._build_scope(parent, owner, 3))

    @method("ПолучитьИмяПредопределенного", "GetPredefinedItemName")
    def get_predefined_name(self, item: Reference) -> str:
        names = self.table.predefined
        return names[item.serial - 1] if item.table is self.table and 0 < item.serial <= len(names) else ""

    @method("Выбрать", "Select")
    def select_items(
        self, parent: Value = None, owner: Value = None, criteria: Structure | None = None, order: str = ""
    ) -> Value:
        scope = self._build_scope(parent, owner, 1)
        return ObjectSelection(self.table, self._select_rows(scope, criteria, order))

    @method("ВыбратьИерархически", "SelectHierarchically")
    def select_hierarchically(
        self, parent: Value = None, owner: Value = None, criteria: Structure | None = None, order: str = ""
    ) -> Value:
        scope = self._build_scope(parent, owner, 1)
        root = scope.pop("parent", make_reference(self.table))
        rows = self._select_rows(scope, criteria, order)
        if not self.table.hierarchical:
            return ObjectSelection(self.table, rows)
        children = defaultdict(list)
        for row in reversed(rows):
            children[row[self.table.index_by_column["parent"]]].append(row)
        rows, levels, pending = [], [], [(row, 0) for row in children[root]]
        while pending:
            row, level = pending.pop()
            rows.append(row)
            levels.append(level)
            pending += [(child, level + 1) for child in children[row[0]]]
        return ObjectSelection(self.table, rows, levels)

    def _select_rows(
        self, scope: dict[str, Value], criteria: Structure | None, order: str
    ) -> list[list[Value]]:
        table = self.table
        clause, parameters = build_equality_filter(table, scope | parse_selection_filter(table, criteria, 3))
        default = next((field.column for field in properties.list_presentation_fields(table)), "ref")
        ordering = parse_selection_order(table, order, 4) or default
        if table.has_groups:
            ordering = f"folder DESC, {ordering}"
        return get_infobase().select_rows(table, f"{clause} ORDER BY {ordering}, ref", parameters)

    def _build_scope(self, parent: Value, owner: Value, position: int) -> dict[str, Value]:
        """Return the `parent` and `owner` conditions. Either is ignored if the table has no such field."""
        scope = {}
        for argument_position, (column, value) in enumerate((("parent", parent), ("owner", owner)), position):
            if value is not None and column in self.table.index_by_column:
                if not accepts_value(self.table.get_field_by_column(column).type, value):
                    raise messages.ARGUMENT_TYPE(argument_position)
                scope[column] = value
        return scope


class CatalogManager(ItemManager):
    __slots__ = ()

    @method("СоздатьЭлемент", "CreateItem")
    def create_item(self) -> Value:
        return create_object(self.table)

    @method("СоздатьГруппу", "CreateFolder")
    def create_group(self) -> Value:
        if not self.table.has_groups:
            raise BslError("Справочник не поддерживает группы")
        group = ItemObject(self.table)
        group.convert_to_group()
        group.load_module()
        return group


class ChartManager(ItemManager):
    """A chart's methods have no owner parameter, so later parameters are one position earlier."""

    __slots__ = ()

    def select_items(self, parent: Value = None, criteria: Structure | None = None, order: str = "") -> Value:  # type: ignore[override]
        return super().select_items(parent, None, criteria, order)

    def select_hierarchically(  # type: ignore[override]
        self, parent: Value = None, criteria: Structure | None = None, order: str = ""
    ) -> Value:
        return super().select_hierarchically(parent, None, criteria, order)

    def find_by_code(self, code: Value, parent: Value = None) -> Value:  # type: ignore[override]
        return super().find_by_code(code, False, parent)


class CharacteristicsManager(ChartManager, CatalogManager):
    __slots__ = ()


class AccountsManager(ChartManager):
    __slots__ = ()

    @method("СоздатьСчет", "CreateAccount")
    def create_account(self) -> Value:
        return create_object(self.table)


class ExchangePlanManager(ItemManager):
    __slots__ = ()

    def select_items(self, criteria: Structure | None = None, order: str = "") -> Value:  # type: ignore[override]
        return super().select_items(None, None, criteria, order)

    @method("СоздатьУзел", "CreateNode")
    def create_node(self) -> Value:
        return create_object(self.table)

    @method("ЭтотУзел", "ThisNode")
    def find_this_node(self) -> Value:
        return self.find_first("ЭтотУзел", {"this_node": True})


class CalculationTypesManager(ChartManager):
    __slots__ = ()

    @method("СоздатьВидРасчета", "CreateCalculationType")
    def create_calculation_type(self) -> Value:
        return create_object(self.table)


class JournalManager(Manager):
    __slots__ = ()

    unsupported_members = "Выбрать() Select()"


class SequenceManager(Manager):
    __slots__ = ()

    unsupported_members = (
        "Восстановить() Restore() ПолучитьГраницу() GetBound() ПолучитьГраницы() GetBounds() Принадлежит() "
        "BelongsTo() Проверить() Validate() УстановитьГраницу() SetBound() СоздатьНаборЗаписей() "
        "CreateRecordSet()"
    )
