"""`Метаданные`: exposes the metadata model to BSL programs. `project_metadata` does so for a project."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Final

from assay.bsl.declare import global_function, global_property, method
from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import BslType, Value
from assay.infobase.metadata.model import KINDS_BY_NAME, Configuration, Field, FieldRole, Kind, Table
from assay.infobase.objects.base import find_configuration_type
from assay.infobase.objects.metadata_types import (
    PROPERTY_ENUMS,
    EnumeratedProperties,
    MetadataCollection,
    MetadataObject,
)
from assay.infobase.storage.coercion import get_type_description
from assay.infobase.storage.database import get_infobase
lazy from assay.infobase.objects.project_metadata import describe_project

# The kinds that `config_spec.yaml` cannot declare. These have a global manager; `_ABSENT_COMMON` do not.
ABSENT_KINDS: Final = (
    *("Обработки/DataProcessors", "Отчеты/Reports", "ПланыОбмена/ExchangePlans", "Задачи/Tasks"),
    *("ПланыВидовРасчета/ChartsOfCalculationTypes", "РегистрыРасчета/CalculationRegisters"),
    *("БизнесПроцессы/BusinessProcesses", "ЖурналыДокументов/DocumentJournals"),
    *("Последовательности/Sequences", "КритерииОтбора/FilterCriteria", "ПараметрыСеанса/SessionParameters"),
)
_ABSENT_COMMON: Final = (
    *("ОбщиеРеквизиты/CommonAttributes", "ОбщиеМакеты/CommonTemplates", "ОбщиеФормы/CommonForms"),
    *("Подсистемы/Subsystems", "Роли/Roles", "ОпределяемыеТипы/DefinedTypes"),
    *("ФункциональныеОпции/FunctionalOptions", "ОбщиеМодули/CommonModules"),
)
_ROLE_NAMES: Final = {
    FieldRole.ATTRIBUTE: "Реквизит",
    FieldRole.DIMENSION: "Измерение",
    FieldRole.RESOURCE: "Ресурс",
}


class ConfigurationMetadata(MetadataObject):
    __slots__ = ()

    @method("НайтиПоТипу", "FindByType")
    def find_by_type(self, bsl_type: BslType) -> Value:
        entry = find_configuration_type(get_infobase().configuration, bsl_type.name.lower())
        return entry and describe_table(entry[1])

    @method("НайтиПоПолномуИмени", "FindByFullName")
    def find_by_full_name(self, full_name: str) -> Value:
        kind, name, *inner = f"{full_name}.".lower().split(".")
        table = (
            get_infobase().configuration.find_table(KINDS_BY_NAME[kind], name)
            if kind in KINDS_BY_NAME
            else None
        )
        if table is not None and any(inner):
            raise Unsupported("НайтиПоПолномуИмени for a subordinate object")
        return table and describe_table(table)


@global_property("Метаданные", "Metadata")
def get_root_metadata() -> Value:
    configuration = get_infobase().configuration
    return (
        describe_project(configuration) if configuration.project else _describe_configuration(configuration)
    )


@global_function("ТекущийЯзык", "CurrentLanguage")
def get_current_language() -> Value:
    if get_infobase().configuration.project is None:
        raise Unsupported("ТекущийЯзык without a project")
    return describe_project(get_infobase().configuration).get_member("defaultlanguage", "DefaultLanguage")


@cache
def _describe_configuration(configuration: Configuration) -> MetadataObject:
    def make_factory(kind: Kind) -> Callable[[], Value]:
        return lambda: _describe_tables(configuration.iter_tables(kind))

    kinds = (
        (f"{kind.plural}/{kind.english_plural}", make_factory(kind)) for kind in set(KINDS_BY_NAME.values())
    )
    absent = ((names, lambda: _describe_tables(())) for names in (*ABSENT_KINDS, *_ABSENT_COMMON))
    properties = [*kinds, *absent, ("СвойстваОбъектов/ObjectProperties", EnumeratedProperties)]
    return ConfigurationMetadata("Конфигурация", "Конфигурация.Конфигурация", None, properties)


@cache
def describe_table(table: Table) -> MetadataObject:
    configuration = get_infobase().configuration
    if configuration.project:
        return describe_project(configuration).describe_table(table)
    parent = table.parent and describe_table(table.parent)
    full_name = f"{parent.full_name}.ТабличнаяЧасть.{table.name}" if parent else table.full_name
    return MetadataObject(table.name, full_name, parent or get_root_metadata(), _iter_properties(table))


def _iter_properties(table: Table) -> Iterator[tuple[str, Callable[[], Value]]]:
    kind = table.kind
    if kind is Kind.CONSTANT or table.value_type:
        yield "Тип/Type", lambda: get_type_description(table.value_type or table.fields[0].type)
    if kind is Kind.ENUM:
        yield "ЗначенияПеречисления/EnumValues", lambda: _describe_enum_values(table)
    if kind in (Kind.CONSTANT, Kind.ENUM):
        return
    yield "Реквизиты/Attributes", lambda: _describe_fields(table, table.attributes)
    yield (
        "СтандартныеРеквизиты/StandardAttributes",
        lambda: _describe_fields(table, table.get_fields(FieldRole.STANDARD)),
    )
    if kind.is_register:
        yield "Измерения/Dimensions", lambda: _describe_fields(table, table.dimensions)
        yield "Ресурсы/Resources", lambda: _describe_fields(table, table.resources)
    if kind is Kind.ACCUMULATION:
        yield (
            "ВидРегистра/RegisterType",
            lambda: PROPERTY_ENUMS["ВидРегистраНакопления"].values[table.has_balances],
        )
    if kind is Kind.INFORMATION:
        periodicities = PROPERTY_ENUMS["ПериодичностьРегистраСведений"]
        modes = PROPERTY_ENUMS["РежимЗаписиРегистра"]
        names = "ПериодичностьРегистраСведений/InformationRegisterPeriodicity"
        yield names, lambda: periodicities[table.periodicity.value]
        yield "РежимЗаписи/WriteMode", lambda: modes.values[bool(table.recorders)]
    if kind.has_references:
        declared = [section for section in table.sections if "kind" not in section.index_by_column]
        yield "ТабличныеЧасти/TabularSections", lambda: _describe_tables(declared)
    if kind is Kind.DOCUMENT:
        yield "Движения/RegisterRecords", lambda: _describe_tables(table.registers)
        yield "Проведение/Posting", lambda: PROPERTY_ENUMS["Проведение"].values[0]
        yield "ДлинаНомера/NumberLength", lambda: table.get_field_by_column("number").type.string_length
    if "code" in table.index_by_column:
        yield "ДлинаКода/CodeLength", lambda: table.get_field_by_column("code").type.string_length
        yield (
            "ДлинаНаименования/DescriptionLength",
            lambda: table.get_field_by_column("description").type.string_length,
        )
    if kind in (Kind.CATALOG, Kind.CHARACTERISTICS):
        yield "Иерархический/Hierarchical", lambda: table.hierarchical
    if kind is Kind.CATALOG:
        yield "ВидИерархии/HierarchyType", lambda: PROPERTY_ENUMS["ВидИерархии"].values[0]
        yield "Владельцы/Owners", lambda: _describe_tables(table.owners)
    if kind is Kind.ACCOUNTS:
        kinds = table.ext_dimension_kinds
        yield "МаксКоличествоСубконто/MaxExtDimensionCount", lambda: table.max_ext_dimensions
        yield "ВидыСубконто/ExtDimensionTypes", lambda: kinds and describe_table(kinds)
    if chart := table.chart:
        yield "ПланСчетов/ChartOfAccounts", lambda: describe_table(chart)
        yield "Корреспонденция/Correspondence", lambda: table.correspondence


def _describe_tables(tables: Iterable[Table]) -> MetadataCollection:
    return MetadataCollection((table.name, describe_table(table)) for table in tables)


def _describe_enum_values(table: Table) -> MetadataCollection:
    return MetadataCollection(
        (name, MetadataObject(name, f"{table.full_name}.ЗначениеПеречисления.{name}", describe_table(table)))
        for name in table.enum_values
    )


def _describe_fields(table: Table, fields: Iterable[Field]) -> MetadataCollection:
    owner = describe_table(table)

    def describe_field(field: Field) -> tuple[str, MetadataObject]:
        name = field.base_name or field.name
        full_name = f"{owner.full_name}.{_ROLE_NAMES.get(field.role, 'СтандартныйРеквизит')}.{name}"
        return name, MetadataObject(
            name, full_name, owner, [("Тип/Type", lambda: get_type_description(field.type))]
        )

    return MetadataCollection(map(describe_field, fields))
