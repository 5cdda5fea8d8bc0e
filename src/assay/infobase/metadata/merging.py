"""Completes a definition: fills in the properties that its file omits, and merges an extension into it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Final

from assay.infobase.metadata.definitions import Definition, PropertyValue
from assay.infobase.metadata.property_names import CHARTS, FIELDS, NUMBERED, OBJECTS, REGISTERS

# EDT omits a property that has its default value. A row has kinds and defaults; a bare name is false.
_DEFAULTS: Final = (
    ("Configuration", "ScriptVariant=English"),
    (f"Configuration {OBJECTS} {REGISTERS} Constant Sequence", "DataLockControlMode=Automatic"),
    ("Constant", "FillChecking=DontCheck"),
    (FIELDS, "FillChecking=DontCheck FillFromFillingValue MultiLine PasswordMode"),
    ("Attribute Dimension Resource CommonAttribute AddressingAttribute Column", "Indexing=DontIndex"),
    ("Attribute TabularSection", "Use=ForItem FillChecking=DontCheck"),
    ("Dimension", "Master MainFilter DenyIncompleteValues Balance UseInTotals"),
    ("Resource", "Balance"),
    (f"{CHARTS} ExchangePlan", "CodeLength=0 DescriptionLength=0 DefaultPresentation=AsCode"),
    ("Catalog ChartOfCharacteristicTypes ChartOfCalculationTypes ExchangePlan", "CodeAllowedLength=Fixed"),
    ("Catalog ChartOfCalculationTypes", "CodeType=Number"),
    (CHARTS, "PredefinedDataUpdate=Auto"),
    ("Catalog ChartOfCharacteristicTypes", "Hierarchical FoldersOnTop CheckUnique Autonumbering"),
    ("Catalog", "HierarchyType=HierarchyFoldersAndItems LimitLevelCount LevelCount=0"),
    ("Catalog", "SubordinationUse=ToItems CodeSeries=WholeCatalog"),
    ("ChartOfCharacteristicTypes", "CodeSeries=WholeCharacteristicKind"),
    ("ChartOfAccounts", "MaxExtDimensionCount=0 OrderLength=0 AutoOrderByCode CheckUnique"),
    ("ChartOfAccounts", "CodeSeries=WholeChartOfAccounts"),
    ("ChartOfCalculationTypes", "ActionPeriodUse DependenceOnCalculationTypes=DontUse"),
    (NUMBERED, "NumberType=Number NumberLength=0 NumberAllowedLength=Fixed CheckUnique"),
    ("Document BusinessProcess Task", "Autonumbering"),
    ("Document DocumentNumerator BusinessProcess", "NumberPeriodicity=Nonperiodical"),
    ("Document", "Posting=Allow RealTimePosting=Allow RegisterRecordsDeletion=AutoDeleteOnUnpost"),
    ("Document", "RegisterRecordsWritingOnPost=WriteSelected PostInPrivilegedMode UnpostInPrivilegedMode"),
    ("Task", "DescriptionLength=0 DefaultPresentation=AsNumber"),
    ("ExchangePlan", "DistributedInfoBase"),
    ("InformationRegister", "InformationRegisterPeriodicity=Nonperiodical WriteMode=Independent"),
    ("InformationRegister", "MainFilterOnPeriod EnableTotalsSliceFirst EnableTotalsSliceLast"),
    ("AccumulationRegister", "RegisterType=Balance EnableTotalsSplitting"),
    ("AccountingRegister", "Correspondence EnableTotalsSplitting"),
    ("CalculationRegister", "ActionPeriod BasePeriod"),
    ("CommonModule", "Global Server ServerCall Privileged ExternalConnection ReturnValuesReuse=DontUse"),
    ("CommonModule", "ClientManagedApplication ClientOrdinaryApplication"),
    ("CommonAttribute", "AutoUse=Use DataSeparation=Separate SeparatedDataUse=Independently"),
    ("FunctionalOption", "PrivilegedGetMode"),
    ("ScheduledJob", "Use Predefined"),
    ("Subsystem", "IncludeInCommandInterface"),
    ("CommonTemplate", "TemplateType=SpreadsheetDocument"),
    ("PredefinedItem", "IsFolder OffBalance AccountType=Active"),
)
# The properties of an adopted object that an extension adds to. It only checks the others.
_EXTENSIBLE_PROPERTIES: Final = (
    *("Type", "Source", "Content", "Owners", "RegisterRecords", "BasedOn", "RegisteredDocuments"),
    *("References", "DefaultRoles"),
)


@cache
def _get_defaults(kind: str) -> Mapping[str, str]:
    entries = (entry for kinds, row in _DEFAULTS if kind in kinds.split() for entry in row.split())
    return {key: value or "false" for key, _, value in (entry.partition("=") for entry in entries)}


def complete_definition(definition: Definition, extension_name: str) -> Definition:
    """Add the default properties, and mark the object and its children as added by `extension_name`."""
    return Definition(
        definition.kind,
        definition.name,
        {**_get_defaults(definition.kind), **definition.properties},
        [complete_definition(child, extension_name) for child in definition.children],
        extension_name,
    )


def merge_adopted(base: Definition, adopted: Definition, extension_name: str) -> Definition:
    """Return `base` with the children, types and list items that its `adopted` copy adds."""
    properties = dict(base.properties)
    for key in _EXTENSIBLE_PROPERTIES:
        if key in adopted.properties:
            properties[key] = _merge_property(base, adopted, key)
    children = [
        merge_adopted(child, match, extension_name)
        if (match := adopted.find_child(child.kind, child.name))
        else child
        for child in base.children
    ]
    children += (
        complete_definition(child, extension_name)
        for child in adopted.children
        if not base.find_child(child.kind, child.name)
    )
    return replace(base, properties=properties, children=sorted(children, key=lambda child: child.kind))


def _merge_property(base: Definition, adopted: Definition, key: str) -> PropertyValue:
    if not isinstance(adopted.properties[key], dict):
        return list(dict.fromkeys([*base.get_list(key), *adopted.get_list(key)]))
    merged = {**adopted.get_map(key), **base.get_map(key)}
    if "Types" in merged:
        merged["Types"] = " ".join(dict.fromkeys([*base.get_type_names(key), *adopted.get_type_names(key)]))
    return merged
