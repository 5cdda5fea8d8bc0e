"""Builds the metadata model from a project. Each attribute of a table is computed when it is first read."""

# A `cached_property` is writable, but mypy rejects it as an override of a dataclass field.
# mypy: disable-error-code="override"

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Final

from assay.infobase.metadata import standard_fields as standard
from assay.infobase.metadata.definitions import EMPTY_DEFINITION, Definition
from assay.infobase.metadata.model import (
    KINDS_BY_NAME,
    Configuration,
    Field,
    FieldRole,
    FieldType,
    Kind,
    Periodicity,
    ReferenceFactory,
    Subscription,
    Table,
)
from assay.infobase.metadata.project import Project
from assay.infobase.metadata.project_types import TypeResolver

# The children that are fields, in column order.
_FIELD_ROLES: Final = frozendict(
    Dimension=FieldRole.DIMENSION,
    Resource=FieldRole.RESOURCE,
    Attribute=FieldRole.ATTRIBUTE,
    AddressingAttribute=FieldRole.ATTRIBUTE,
    AccountingFlag=FieldRole.ATTRIBUTE,
    Column=FieldRole.ATTRIBUTE,
)
_KINDS_WITHOUT_COMMON_ATTRIBUTES: Final = (
    *(Kind.ENUM, Kind.CONSTANT, Kind.SEQUENCE, Kind.SECTION, Kind.DATA_PROCESSOR, Kind.REPORT),
)


class ProjectConfiguration(Configuration):
    project: Project

    def __init__(self, project: Project, reference_classes: Mapping[Kind, ReferenceFactory]) -> None:
        self.project = project
        self._resolver = TypeResolver(project)
        names = (
            (kind, name)
            for kind in Kind
            if kind is not Kind.SECTION
            for name in project.list_names(kind.english)
        )
        super().__init__(
            tuple(
                _ProjectTable(self, kind, name, table_id, reference_classes.get(kind))
                for table_id, (kind, name) in enumerate(names, 1)
            ),
            project,
        )

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        stored = [table for table in self._tables_by_id if table.kind.is_stored]
        return (*stored, *(section for table in stored for section in table.sections))

    def resolve_type(self, owner: Definition, definition: Definition, key: str = "Type") -> FieldType:
        """Return the type in a property of `definition`, which is the object `owner` or a descendant."""
        try:
            return self._resolver.resolve_type(definition, key)
        except LookupError as error:
            cause = f"{definition.kind} '{definition.name}' has the unknown type {error.args[0]}"
            raise self.project.make_error(owner.kind, owner.name, cause) from None

    def resolve_type_names(self, *names: str) -> FieldType:
        return FieldType(self._resolver.resolve_names(names))

    def find_session_parameter(self, name: str) -> Field | None:
        if (definition := self.project.find_object("SessionParameter", name)) is None:
            return None
        return Field(
            definition.name, "", "value", self.resolve_type(definition, definition), definition=definition
        )

    def find_subscriptions(self, type_name: str, event: str) -> Sequence[Subscription]:
        return self._subscriptions.get((type_name, event), ())

    @cached_property
    def _subscriptions(self) -> dict[tuple[str, str], list[Subscription]]:
        subscriptions: dict[tuple[str, str], list[Subscription]] = {}
        for definition in self.project.list_objects("EventSubscription"):
            match definition.get_text("Handler").split("."):
                case [_, module, method]:
                    subscription = Subscription(definition.name, module, method)
                case _:
                    cause = "Handler must have the form CommonModule.Module.Method"
                    raise self.project.make_error(definition.kind, definition.name, cause)
            for source in self.resolve_type(definition, definition, "Source").types:
                subscriptions.setdefault((source.english, definition.get_text("Event")), []).append(
                    subscription
                )
        return subscriptions

    @cached_property
    def recorders_by_register(self) -> dict[Table, list[Table]]:
        recorders: dict[Table, list[Table]] = {}
        for document in self.iter_tables(Kind.DOCUMENT):
            for register in document.registers:
                recorders.setdefault(register, []).append(document)
        return recorders


class _ProjectTable(Table):
    """Replaces the attributes of `Table` with lazy ones, so it does not call the dataclass's constructor."""

    def __init__(
        self,
        configuration: ProjectConfiguration,
        kind: Kind,
        name: str,
        table_id: int,
        reference_class: ReferenceFactory | None = None,
        parent: Table | None = None,
    ) -> None:
        self._configuration = configuration
        self.kind, self.name, self.id = kind, name, table_id
        self.reference_class = reference_class
        self.parent = parent

    @cached_property
    def definition(self) -> Definition:
        if self.parent:
            return self.parent.definition.find_child("TabularSection", self.name) or EMPTY_DEFINITION
        return self._configuration.project.get_object(self.kind.english, self.name)

    def localize(self, definition: Definition, key: str = "Synonym") -> str:
        return self._configuration.project.localize(definition, key)

    @cached_property
    def sql_name(self) -> str:
        return f"t{self.id}_s{self.parent.sections.index(self)}" if self.parent else f"t{self.id}"

    @cached_property
    def hierarchical(self) -> bool:
        return self.kind is Kind.ACCOUNTS or self.definition.get_flag("Hierarchical")

    @cached_property
    def has_groups(self) -> bool:
        return (
            self.definition.get_flag("Hierarchical")
            and self.definition.get_text("HierarchyType") != "HierarchyOfItems"
        )

    @cached_property
    def owners(self) -> tuple[Table, ...]:
        return self._resolve_tables("Owners")

    @cached_property
    def enum_values(self) -> tuple[str, ...]:
        return tuple(child.name for child in self.definition.get_children("EnumValue"))

    @cached_property
    def predefined(self) -> tuple[str, ...]:
        return tuple(child.name for child in self.definition.get_children("PredefinedItem"))

    @cached_property
    def registers(self) -> tuple[Table, ...]:
        return self._resolve_tables("RegisterRecords") if self.kind is Kind.DOCUMENT else ()

    @cached_property
    def recorders(self) -> tuple[Table, ...]:
        if self.kind is Kind.SEQUENCE:
            return self._resolve_tables("Documents")
        if not self.is_subordinate:
            return ()
        return tuple(self._configuration.recorders_by_register.get(self, ()))

    @cached_property
    def is_subordinate(self) -> bool:
        has_records = self.kind.is_register or self.kind in (Kind.CALCULATION, Kind.SEQUENCE)
        return has_records and self.definition.get_text("WriteMode") != "Independent"

    @cached_property
    def journal_documents(self) -> tuple[Table, ...]:
        return self._resolve_tables("RegisteredDocuments")

    @cached_property
    def periodicity(self) -> Periodicity:
        if self.kind in (Kind.ACCUMULATION, Kind.ACCOUNTING, Kind.SEQUENCE):
            return Periodicity.RECORDER
        value = self.definition.get_text("InformationRegisterPeriodicity", Periodicity.NONE.value)
        if value not in Periodicity:
            raise self._make_error(f"unknown InformationRegisterPeriodicity '{value}'")
        return Periodicity(value)

    @cached_property
    def has_balances(self) -> bool:
        return self.kind is Kind.ACCOUNTING or self.definition.get_text("RegisterType") == "Balance"

    @cached_property
    def correspondence(self) -> bool:
        return self.definition.get_flag("Correspondence")

    @cached_property
    def chart(self) -> Table | None:
        if self.kind is not Kind.ACCOUNTING:
            return None
        charts = self._resolve_tables("ChartOfAccounts")
        if [chart.kind for chart in charts] != [Kind.ACCOUNTS]:
            raise self._make_error("ChartOfAccounts must name one chart of accounts")
        return charts[0]

    @cached_property
    def ext_dimension_kinds(self) -> Table | None:
        if self.chart:
            return self.chart.ext_dimension_kinds
        return next(iter(self._resolve_tables("ExtDimensionTypes")), None)

    @cached_property
    def max_ext_dimensions(self) -> int:
        return (self.chart or self).definition.get_number("MaxExtDimensionCount")

    @cached_property
    def value_type(self) -> FieldType | None:
        return self._resolve_type(self.definition) if self.kind is Kind.CHARACTERISTICS else None

    @cached_property
    def sections(self) -> tuple[Table, ...]:
        names = [child.name for child in self.definition.get_children("TabularSection")]
        if self.kind is Kind.ACCOUNTS and self.ext_dimension_kinds:
            names.insert(0, "ВидыСубконто")
        if self.kind is Kind.CALCULATION_TYPES:
            names += ("БазовыеВидыРасчета", "ВедущиеВидыРасчета", "ВытесняющиеВидыРасчета")
        return tuple(
            _ProjectTable(self._configuration, Kind.SECTION, name, self.id, parent=self) for name in names
        )

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        definition = self.definition
        if self.kind is Kind.CONSTANT:
            return (
                Field("Значение", "Value", "value", self._resolve_type(definition), definition=definition),
            )
        fields = [
            replace(
                field,
                definition=definition.find_child("StandardAttribute", field.english) or EMPTY_DEFINITION,
            )
            for field in self._iter_standard_fields()
        ]
        for child, role in self._iter_field_definitions():
            field_type = (
                self._resolve_column_type(child) if child.kind == "Column" else self._resolve_type(child)
            )
            indexed = child.get_text("Indexing", "DontIndex") != "DontIndex"
            field = Field(
                child.name, "", f"f{len(fields)}", field_type, role, indexed=indexed, definition=child
            )
            if (
                role is FieldRole.RESOURCE
                and self.kind in (Kind.ACCUMULATION, Kind.ACCOUNTING)
                and field_type.scale is None
            ):
                raise self._make_error(f"the type of Resource '{child.name}' must be Number")
            if self.chart and role is not FieldRole.ATTRIBUTE and not child.get_flag("Balance"):
                fields += standard.split_by_side(self, replace(field, balanced=False))
            else:
                fields.append(field)
        return (*fields, *(standard.iter_ext_dimension_fields(self) if self.chart else ()))

    def _iter_standard_fields(self) -> Iterator[Field]:
        parent, configuration = self.parent, self._configuration
        if parent:
            yield from standard.iter_section_fields(parent)
            if self.definition is EMPTY_DEFINITION and parent.ext_dimension_kinds:
                yield from standard.iter_ext_dimension_kind_fields(parent.ext_dimension_kinds)
            elif self.definition is EMPTY_DEFINITION:
                yield from standard.iter_calculation_section_fields(
                    configuration.resolve_type_names("ChartOfCalculationTypesRef")
                )
        elif self.kind is Kind.ENUM:
            yield from standard.iter_enum_fields(self)
        elif self.kind is Kind.JOURNAL:
            yield from standard.iter_journal_fields(self)
        elif self.kind is Kind.CALCULATION:
            yield from standard.iter_calculation_fields(self, self._resolve_tables("ChartOfCalculationTypes"))
        elif self.kind.has_references:
            yield from standard.iter_object_fields(self)
            if self.kind is Kind.BUSINESS_PROCESS:
                yield Field(
                    "ВедущаяЗадача", "HeadTask", "head_task", configuration.resolve_type_names("TaskRef")
                )
            if self.kind is Kind.TASK:
                yield Field(
                    "БизнесПроцесс",
                    "BusinessProcess",
                    "business_process",
                    configuration.resolve_type_names("BusinessProcessRef"),
                )
                yield Field(
                    "ТочкаМаршрута",
                    "RoutePoint",
                    "route_point",
                    configuration.resolve_type_names("BusinessProcessRoutePointRef"),
                )
        elif self.kind.is_stored:
            yield from standard.iter_register_fields(self)

    def _iter_field_definitions(self) -> Iterator[tuple[Definition, FieldRole]]:
        for kind, role in _FIELD_ROLES.items():
            yield from ((child, role) for child in self.definition.get_children(kind))
        if self.parent and self.definition is EMPTY_DEFINITION:
            flags = self.parent.definition.get_children("ExtDimensionAccountingFlag")
            yield from ((flag, FieldRole.ATTRIBUTE) for flag in flags)
        if self.kind in _KINDS_WITHOUT_COMMON_ATTRIBUTES:
            return
        for attribute in self._configuration.project.list_objects("CommonAttribute"):
            use = attribute.get_map("Content").get(f"{self.kind.english}.{self.name}", "Auto")
            if (attribute.get_text("AutoUse") if use == "Auto" else use) == "Use":
                yield attribute, FieldRole.ATTRIBUTE

    def _resolve_type(self, definition: Definition) -> FieldType:
        owner = definition if definition.kind == "CommonAttribute" else (self.parent or self).definition
        return self._configuration.resolve_type(owner, definition)

    def _resolve_column_type(self, column: Definition) -> FieldType:
        fields = (standard.find_journal_source(document, column) for document in self.journal_documents)
        return standard.merge_types([field.type for field in fields if field])

    def _resolve_tables(self, key: str) -> tuple[Table, ...]:
        """Return the tables in the property `key`, whose items have the form `Catalog.Name`."""
        tables = []
        for full_name in self.definition.get_list(key):
            kind_name, _, name = full_name.partition(".")
            kind = KINDS_BY_NAME.get(kind_name.lower())
            if (table := kind and self._configuration.find_table(kind, name)) is None or table is self:
                raise self._make_error(f"{key} names an unknown or invalid object: {full_name}")
            tables.append(table)
        return tuple(tables)

    def _make_error(self, cause: str) -> Exception:
        owner = self.parent or self
        return self._configuration.project.make_error(owner.kind.english, owner.name, cause)
