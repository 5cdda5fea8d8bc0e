"""`Справочники`, `Документы` and the other global managers, and the types that a configuration adds."""

from collections.abc import Iterator, Sequence
from typing import Final

from assay.bsl.declare import global_function, method
from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.value_tree import ValueTree
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import TYPE_TYPE, UNDEFINED_TYPE, BslType, Value
from assay.infobase.metadata.kind_names import ALL_KINDS
from assay.infobase.metadata.model import KINDS_BY_NAME, FieldType, Kind
from assay.infobase.metadata.standard_fields import make_reference_type
from assay.infobase.metadata.system_enums import STORED_ENUMS
from assay.infobase.objects import managers
from assay.infobase.objects.accounting_manager import AccountingManager
from assay.infobase.objects.base import PlatformObject, find_configuration_type, make_route_point_type
from assay.infobase.objects.constants import ConstantManager, ConstantSet
from assay.infobase.objects.manager_base import Manager
from assay.infobase.objects.register_managers import (
    AccumulationManager,
    CalculationManager,
    InformationManager,
)
from assay.infobase.objects.value_tables import split_names
from assay.infobase.storage.coercion import get_type_description
from assay.infobase.storage.database import Infobase, get_infobase
from assay.infobase.storage.references import Reference, find_named_reference, make_reference

MANAGER_CLASSES: Final[frozendict[Kind, type[Manager]]] = frozendict(
    {
        Kind.CATALOG: managers.CatalogManager,
        Kind.DOCUMENT: managers.DocumentManager,
        Kind.ENUM: managers.EnumManager,
        Kind.CONSTANT: ConstantManager,
        Kind.CHARACTERISTICS: managers.CharacteristicsManager,
        Kind.ACCOUNTS: managers.AccountsManager,
        Kind.INFORMATION: InformationManager,
        Kind.ACCUMULATION: AccumulationManager,
        Kind.ACCOUNTING: AccountingManager,
        Kind.EXCHANGE_PLAN: managers.ExchangePlanManager,
        Kind.BUSINESS_PROCESS: managers.BusinessProcessManager,
        Kind.TASK: managers.TaskManager,
        Kind.DATA_PROCESSOR: managers.ProcessorManager,
        Kind.REPORT: managers.ProcessorManager,
        Kind.CALCULATION_TYPES: managers.CalculationTypesManager,
        Kind.CALCULATION: CalculationManager,
        Kind.JOURNAL: managers.JournalManager,
        Kind.SEQUENCE: managers.SequenceManager,
    }
)


class KindManager(PlatformObject):
    """The global manager of one kind of metadata object, such as `Справочники`."""

    __slots__ = ("_type", "kind")

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self._type = BslType(f"{kind.plural}Менеджер", f"{kind.english_plural}Manager")

    def declare_in(self, library: Library) -> None:
        library.add_constant(self.kind.plural, self.kind.english_plural, self)
        library.add_type(self._type)

    @property
    def bsl_type(self) -> BslType:
        return self._type

    def __iter__(self) -> Iterator[Value]:
        return map(MANAGER_CLASSES[self.kind], get_infobase().configuration.iter_tables(self.kind))

    def get_member(self, key: str, name: str) -> Value:
        table = get_infobase().configuration.find_table(self.kind, key)
        return super().get_member(key, name) if table is None else MANAGER_CLASSES[self.kind](table)


class ReferenceKindManager(KindManager):
    __slots__ = ()

    @method("ТипВсеСсылки", "AllRefsType")
    def get_all_references_type(self) -> Value:
        return get_type_description(make_reference_type(get_infobase().configuration.iter_tables(self.kind)))


class BusinessProcessesManager(ReferenceKindManager):
    __slots__ = ()

    @method("ТипВсеСсылкиТочекМаршрутаБизнесПроцессов", "RoutePointsAllRefsType")
    def get_route_points_type(self) -> Value:
        tables = get_infobase().configuration.iter_tables(self.kind)
        return get_type_description(FieldType(tuple(make_route_point_type(table) for table in tables)))


class ConstantsManager(KindManager):
    __slots__ = ()

    @method("СоздатьНабор", "CreateSet")
    def create_set(self, names: str = "") -> Value:
        configuration = get_infobase().configuration
        tables = [configuration.find_table(self.kind, name) for name in split_names(names)]
        if None in tables:
            raise messages.ARGUMENT_VALUE(1)
        return ConstantSet(list(filter(None, tables or configuration.iter_tables(self.kind))))


class ExchangePlansManager(ReferenceKindManager):
    """The infobase is not distributed, and does not register changes."""

    __slots__ = ()

    unsupported_members = (
        "ЗарегистрироватьИзменения() RecordChanges() "
        "ИзменениеЗарегистрировано() IsChangeRecorded() ВыбратьИзменения() SelectChanges() "
        "ЗаписатьИзменения() WriteChanges() ПрочитатьИзменения() ReadChanges() СоздатьЗаписьСообщения() "
        "CreateMessageWriter() СоздатьЧтениеСообщения() CreateMessageReader() СоздатьНачальныйОбраз() "
        "CreateInitialImage() УстановитьГлавныйУзел() SetMasterNode()"
    )

    @method("УдалитьРегистрациюИзменений", "DeleteChangeRecords")
    def delete_change_records(self, nodes: Value, data: Value = None) -> None:
        """Do nothing: every way to read the registered changes is unsupported."""

    @method("ГлавныйУзел", "MasterNode")
    def get_master_node(self) -> Value:
        return None


class UnsupportedKindManager(PlatformObject):
    """The global manager of a kind whose objects cannot be used. A program can still pass it around."""

    __slots__ = ("_kind",)

    unsupported_members = (
        "ПолучитьРегламентныеЗадания() GetScheduledJobs() СоздатьРегламентноеЗадание() CreateScheduledJob() "
        "НайтиПредопределенное() FindPredefined() НайтиПоУникальномуИдентификатору() FindByUUID()"
    )

    def __init__(self, kind: str) -> None:
        self._kind = ALL_KINDS[kind]

    def declare_in(self, library: Library) -> None:
        library.add_constant(self._kind.russian_plural, self._kind.english_plural, self)

    @property
    def bsl_type(self) -> BslType:
        return BslType(f"{self._kind.russian_plural}Менеджер", f"{self._kind.english_plural}Manager")

    def __iter__(self) -> Iterator[Value]:
        return (self.get_member(name.lower(), name) for name in self._list_names())

    def get_member(self, key: str, name: str) -> Value:
        if key in map(str.lower, self._list_names()):
            raise Unsupported(f"{self._kind.russian_plural}.{name}")
        return super().get_member(key, name)

    def _list_names(self) -> Sequence[str]:
        project = get_infobase().configuration.project
        return project.list_names(self._kind.english) if project else ()


def _create_kind_manager(kind: Kind) -> KindManager:
    if kind is Kind.CONSTANT:
        return ConstantsManager(kind)
    if kind is Kind.BUSINESS_PROCESS:
        return BusinessProcessesManager(kind)
    if kind is Kind.EXCHANGE_PLAN:
        return ExchangePlansManager(kind)
    return ReferenceKindManager(kind) if kind.has_references else KindManager(kind)


BSL_GLOBALS: Final = (
    *map(_create_kind_manager, MANAGER_CLASSES),
    *map(
        UnsupportedKindManager,
        (
            "FilterCriterion",
            "SettingsStorage",
            "ScheduledJob",
            "ExternalDataSource",
            "WSReference",
            "IntegrationService",
        ),
    ),
)


@global_function("ПредопределенноеЗначение", "PredefinedValue")
def get_predefined_value(path: str) -> Value:
    value: Value = None
    match path.lower().split("."):
        case [kind, name, item] if kind in KINDS_BY_NAME and KINDS_BY_NAME[kind].has_references:
            if table := get_infobase().configuration.find_table(KINDS_BY_NAME[kind], name):
                empty = item in ("пустаяссылка", "emptyref")
                value = make_reference(table) if empty else find_named_reference(table, item)
        case [name, item]:
            for system_enum in STORED_ENUMS.values():
                if name in (system_enum.type.name.lower(), system_enum.type.english.lower()):
                    value = system_enum.find_value(item)
    if value is None:
        raise messages.ARGUMENT_VALUE(1)
    return value


@global_function("ПолучитьПолноеИмяПредопределенногоЗначения", "GetPredefinedValueFullName")
def get_predefined_path(target: Reference) -> str:
    table, project = target.table, get_infobase().configuration.project
    is_english = project is not None and project.is_english
    names = ("EmptyRef" if is_english else "ПустаяСсылка", *(table.enum_values or table.predefined))
    if target.serial >= len(names):
        raise messages.ARGUMENT_VALUE(1)
    return f"{table.kind.english if is_english else table.kind.russian}.{table.name}.{names[target.serial]}"


class ConfigurationTypes:
    """The `RuntimeTypes` that the running session's configuration adds."""

    def find_type(self, key: str) -> BslType | None:
        entry = find_configuration_type(get_infobase().configuration, key) if "." in key else None
        return entry[0] if entry else None

    def create_empty_value(self, bsl_type: BslType) -> Value:
        """Return the default of `Тип`, a tree, a reference or a stored system enumeration, or else None."""
        if bsl_type == TYPE_TYPE:
            return UNDEFINED_TYPE
        if bsl_type.name == "ДеревоЗначений":
            return ValueTree()
        if not isinstance(infobase := get_context().host, Infobase):
            return None
        if tables := infobase.configuration.get_referenced_tables([bsl_type]):
            return make_reference(tables[0])
        return STORED_ENUMS[bsl_type].values[0] if bsl_type in STORED_ENUMS else None

    def create_reference(self, bsl_type: BslType, text: str | None) -> Value:
        infobase = get_infobase()
        for table in infobase.configuration.get_referenced_tables([bsl_type]):
            if not text:
                return make_reference(table)
            if table.kind is not Kind.ENUM:
                return infobase.resolve_uuid(table, Uuid.create_instance(text).number)
            if (value := find_named_reference(table, text)) is None:
                raise messages.ARGUMENT_VALUE(2)
            return value
        return None
