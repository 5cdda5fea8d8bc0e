"""Builds the XML dump of a task's configuration for `/LoadConfigFromFiles`.

Properties that are omitted take their default values.
"""

from collections.abc import Iterator, Sequence
from typing import Final
from xml.etree.ElementTree import Element

from assay.bench.engines.onec.fixtures import read_rows
from assay.bench.engines.onec.modules import CLOCK_MODULE, SERVER_MODULE, Modules
from assay.bench.engines.onec.xml_elements import (
    Content,
    derive_uuid,
    make_element,
    make_elements,
    make_object_references,
    make_type_elements,
    render_document,
)
from assay.bench.engines.protocol import CANDIDATE_MODULE, TESTS_MODULE
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field, FieldRole, Kind, Periodicity, Table
from assay.infobase.template import InfobaseTemplate

_LANGUAGE: Final = "Русский"
_COMPATIBILITY: Final = "Version8_3_27"
_OBJECT_TYPES: Final = "Object Ref Selection List Manager"
_REGISTER_TYPES: Final = "Record Manager Selection List RecordSet RecordKey"
# The types that the platform generates for each kind of object. The keys are in the order in which a
# configuration lists its objects.
_GENERATED_TYPES: Final = frozendict(
    {
        "Language": "",
        "CommonModule": "",
        "Constant": "Manager ValueManager ValueKey",
        "Catalog": _OBJECT_TYPES,
        "Document": _OBJECT_TYPES,
        "Enum": "Ref Manager List",
        "DataProcessor": "Object Manager",
        "InformationRegister": f"{_REGISTER_TYPES} RecordManager",
        "AccumulationRegister": _REGISTER_TYPES,
        "ChartOfCharacteristicTypes": "Object Ref Selection List Characteristic Manager",
        "ChartOfAccounts": f"{_OBJECT_TYPES} ExtDimensionTypes ExtDimensionTypesRow",
        "AccountingRegister": "Record ExtDimensions RecordSet RecordKey Selection List Manager",
    }
)
# The platform's class ids for the internal objects that every configuration contains.
_CONTAINED_CLASS_IDS: Final = (
    "9cd510cd-abfc-11d4-9434-004095e12fc7",
    "9fcd25a0-4822-11d4-9414-008048da11f9",
    "e3687481-0a87-462c-a166-9f34594f9bba",
    "9de14907-ec23-4a07-96f0-85521cb6b53b",
    "51f2d5d8-ea4d-4064-8892-82951750031e",
    "e68182ea-4237-4383-967f-90c1e3370bc7",
    "fb282519-d103-4dd3-bc12-cb271d631dfc",
)
_PREDEFINED_TYPES: Final = frozendict(
    {
        Kind.CATALOG: "CatalogPredefinedItems",
        Kind.CHARACTERISTICS: "PlanOfCharacteristicKindPredefinedItems",
        Kind.ACCOUNTS: "ChartOfAccountsPredefinedItems",
    }
)
_ROLES: Final = (FieldRole.RESOURCE, FieldRole.ATTRIBUTE, FieldRole.DIMENSION)
_ACCOUNTING_ROLES: Final = (FieldRole.DIMENSION, FieldRole.RESOURCE, FieldRole.ATTRIBUTE)

Properties = dict[str, Content]


def build_metadata_files(template: InfobaseTemplate) -> dict[str, str]:
    """Return the XML files, keyed by relative path. They do not depend on the answer."""
    tables = [table for table in template.configuration.tables if not table.parent]
    objects = {
        f"Languages/{_LANGUAGE}": _build_object("Language", _LANGUAGE, {"LanguageCode": "ru"}),
        **{
            f"CommonModules/{name}": _build_common_module(name)
            for name in (CANDIDATE_MODULE, SERVER_MODULE, CLOCK_MODULE)
        },
        f"DataProcessors/{TESTS_MODULE}": _build_object("DataProcessor", TESTS_MODULE, {}, []),
        **{_get_dump_path(table): _build_table(table) for table in tables},
    }
    objects["Configuration"] = _build_configuration(list(objects.values()))
    files = {
        f"{path}.xml": render_document("MetaDataObject", "http://v8.1c.ru/8.3/MDClasses", [node])
        for path, node in objects.items()
    }
    with read_rows(template.configuration, template.empty_image) as rows:
        for table in tables:
            if table.predefined:
                items = [_build_predefined_item(table, row) for row in rows[table]]
                files[f"{_get_dump_path(table)}/Ext/Predefined.xml"] = render_document(
                    "PredefinedData",
                    "http://v8.1c.ru/8.3/xcf/predef",
                    items,
                    {"xsi:type": _PREDEFINED_TYPES[table.kind]},
                )
    return files


def build_module_files(modules: Modules) -> dict[str, str]:
    return {
        **{f"CommonModules/{name}/Ext/Module.bsl": text for name, text in modules.common.items()},
        f"DataProcessors/{TESTS_MODULE}/Ext/ObjectModule.bsl": modules.tests,
        "Ext/ManagedApplicationModule.bsl": modules.client,
    }


def _get_dump_path(table: Table) -> str:
    return f"{table.kind.english_plural}/{table.name}"


def _get_metadata_name(table: Table) -> str:
    return f"{table.kind.english}.{table.name}"


def _build_node(
    tag: str,
    owner: str,
    name: str,
    properties: Properties,
    children: list[Element] | None = None,
    internal: Sequence[Element] = (),
) -> Element:
    parts = make_elements(InternalInfo=list(internal)) if internal else []
    parts += make_elements(Properties=make_elements(Name=name, **properties))
    parts += [] if children is None else make_elements(ChildObjects=children)
    return make_element(tag, parts, {"uuid": derive_uuid(owner, tag, name)})


def _build_generated_types(tag: str, categories: str, name: str) -> Iterator[Element]:
    for category in categories.split():
        type_name = f"{'' if category == 'Characteristic' else tag}{category}.{name}"
        ids = make_elements(
            "xr:", TypeId=derive_uuid(type_name, "type"), ValueId=derive_uuid(type_name, "value")
        )
        yield make_element("xr:GeneratedType", ids, {"name": type_name, "category": category})


def _build_object(
    tag: str, name: str, properties: Properties, children: list[Element] | None = None
) -> Element:
    return _build_node(
        tag, "", name, properties, children, list(_build_generated_types(tag, _GENERATED_TYPES[tag], name))
    )


def _build_configuration(objects: list[Element]) -> Element:
    properties: Properties = {
        "ConfigurationExtensionCompatibilityMode": _COMPATIBILITY,
        "DefaultRunMode": "ManagedApplication",
        "UsePurposes": [
            make_element("v8:Value", "PlatformApplication", {"xsi:type": "app:ApplicationUsePurpose"})
        ],
        "ScriptVariant": "Russian",
        "DefaultLanguage": f"Language.{_LANGUAGE}",
        "DataLockControlMode": "Managed",
        "ObjectAutonumerationMode": "NotAutoFree",
        "ModalityUseMode": "Use",
        "SynchronousPlatformExtensionAndAddInCallUseMode": "Use",
        "CompatibilityMode": _COMPATIBILITY,
    }
    children = [
        make_element(tag, node.findtext("Properties/Name", ""))
        for tag in _GENERATED_TYPES
        for node in objects
        if node.tag == tag
    ]
    contained_objects = [
        make_element(
            "xr:ContainedObject", make_elements("xr:", ClassId=class_id, ObjectId=derive_uuid(class_id))
        )
        for class_id in _CONTAINED_CLASS_IDS
    ]
    return _build_node("Configuration", "", "Конфигурация", properties, children, contained_objects)


def _build_common_module(name: str) -> Element:
    properties: Properties = {
        "Global": False,
        "ClientManagedApplication": False,
        "Server": True,
        "ExternalConnection": False,
        "ClientOrdinaryApplication": False,
        "ServerCall": name == SERVER_MODULE,
        "Privileged": False,
        "ReturnValuesReuse": "DontUse",
    }
    return _build_object("CommonModule", name, properties)


def _build_table(table: Table) -> Element:
    tag, owner = table.kind.english, _get_metadata_name(table)
    if table.kind is Kind.CONSTANT:
        return _build_object(tag, table.name, {"Type": make_type_elements(table.fields[0].type)})
    if table.kind is Kind.ENUM:
        return _build_object(
            tag, table.name, {}, [_build_node("EnumValue", owner, name, {}) for name in table.enum_values]
        )
    children = _build_fields(table)
    for section in table.sections:
        if "kind" not in section.index_by_column:
            types = _build_generated_types(
                tag, "TabularSection TabularSectionRow", f"{table.name}.{section.name}"
            )
            children.append(
                _build_node("TabularSection", owner, section.name, {}, _build_fields(section), list(types))
            )
    properties = (
        _build_register_properties(table) if table.kind.is_register else _build_object_properties(table)
    )
    return _build_object(tag, table.name, properties | {"DataLockControlMode": "Managed"}, children)


def _build_object_properties(table: Table) -> Properties:
    if table.kind is Kind.DOCUMENT:
        return {
            "NumberType": "String",
            "NumberLength": table.get_field_by_column("number").type.string_length,
            "NumberAllowedLength": "Variable",
            "NumberPeriodicity": "Nonperiodical",
            "CheckUnique": True,
            "Autonumbering": True,
            "Posting": "Allow",
            "RealTimePosting": "Allow",
            "RegisterRecordsDeletion": "AutoDeleteOnUnpost",
            "RegisterRecordsWritingOnPost": "WriteSelected",
            "RegisterRecords": make_object_references(list(map(_get_metadata_name, table.registers))),
        }
    code_length, description_length = (
        table.get_field_by_column(name).type.string_length for name in ("code", "description")
    )
    if table.kind is Kind.ACCOUNTS:
        return {
            "ExtDimensionTypes": _get_metadata_name(table.ext_dimension_kinds)
            if table.ext_dimension_kinds
            else "",
            "MaxExtDimensionCount": table.max_ext_dimensions,
            "CodeLength": code_length,
            "DescriptionLength": description_length,
            "CheckUnique": True,
            "DefaultPresentation": "AsCode",
            "AutoOrderByCode": False,
            "OrderLength": table.get_field_by_column("position").type.string_length,
        }
    numbering: Properties = {
        "CheckUnique": True,
        "Autonumbering": True,
        "DefaultPresentation": "AsDescription",
    }
    if table.value_type is not None:
        return {
            "Type": make_type_elements(table.value_type),
            "Hierarchical": False,
            "CodeLength": code_length,
            "CodeAllowedLength": "Variable",
            "DescriptionLength": description_length,
            **numbering,
        }
    return {
        "Hierarchical": table.hierarchical,
        "HierarchyType": "HierarchyFoldersAndItems",
        "LimitLevelCount": False,
        "Owners": make_object_references(list(map(_get_metadata_name, table.owners))),
        "SubordinationUse": "ToItems",
        "CodeLength": code_length,
        "DescriptionLength": description_length,
        "CodeType": "String",
        "CodeAllowedLength": "Variable",
        **numbering,
    }


def _build_register_properties(table: Table) -> Properties:
    if table.chart is not None:
        return {"ChartOfAccounts": _get_metadata_name(table.chart), "Correspondence": table.correspondence}
    if table.kind is Kind.ACCUMULATION:
        return {"RegisterType": "Balance" if table.has_balances else "Turnovers"}
    return {
        "InformationRegisterPeriodicity": table.periodicity.value,
        "WriteMode": "RecorderSubordinate" if table.recorders else "Independent",
        "MainFilterOnPeriod": not table.recorders and table.periodicity is not Periodicity.NONE,
    }


def _build_fields(table: Table) -> list[Element]:
    # A field with a debit and a credit column is declared only once.
    return [
        _build_node(
            role.name.title(),
            table.full_name,
            field.base_name or field.name,
            _build_field_properties(table, field),
        )
        for role in (_ACCOUNTING_ROLES if table.kind is Kind.ACCOUNTING else _ROLES)
        for field in table.get_fields(role)
        if field.side != "Кт"
    ]


def _build_field_properties(table: Table, field: Field) -> Properties:
    properties: Properties = {"Type": make_type_elements(field.type)}
    if table.kind is Kind.ACCOUNTING and field.role is not FieldRole.ATTRIBUTE:
        properties["Balance"] = field.balanced
    if table.kind is Kind.INFORMATION or field.role is not FieldRole.RESOURCE:
        properties["Indexing"] = "Index" if field.indexed else "DontIndex"
    return properties


def _build_predefined_item(table: Table, row: Sequence[Value]) -> Element:
    name, code = (row[table.index_by_column[column]] for column in ("predefined_name", "code"))
    parts = make_elements(
        Name=name, Code=code, Description=name[: table.get_field_by_column("description").type.string_length]
    )
    if table.kind is Kind.ACCOUNTS:
        kind = row[table.index_by_column["account_type"]]
        parts += make_elements(AccountType=kind.english, OffBalance=False, Order=code)
    else:
        parts += make_elements(Type=make_type_elements(table.value_type)) if table.value_type else []
        parts += make_elements(IsFolder=False)
    return make_element("Item", parts, {"id": derive_uuid(table.full_name, "predefined", name)})
