"""Builds the metadata model from a validated `config_spec.yaml`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Final

from assay.bsl.runtime.values import BOOLEAN_TYPE, DATE_TYPE, NUMBER_TYPE, STRING_TYPE, BslType
from assay.core.errors import describe_unknown
from assay.infobase.metadata import standard_fields as standard
from assay.infobase.metadata.model import (
    Configuration,
    Field,
    FieldRole,
    FieldType,
    Kind,
    Periodicity,
    ReferenceFactory,
    Table,
)
from assay.infobase.metadata.spec import (
    AccountingFieldSpec,
    AccountingSpec,
    AccountsSpec,
    CatalogSpec,
    ConfigSpec,
    FieldSpec,
    KeyPath,
    ObjectSpec,
    RegisterSpec,
    SpecError,
)

# The section that declares each kind. The order determines the table ids.
_SPEC_KEYS: Final = frozendict(
    {
        Kind.ENUM: "enums",
        Kind.CATALOG: "catalogs",
        Kind.DOCUMENT: "documents",
        Kind.CHARACTERISTICS: "chart_of_characteristic_types",
        Kind.ACCOUNTS: "charts_of_accounts",
        Kind.CONSTANT: "constants",
        Kind.INFORMATION: "information_registers",
        Kind.ACCUMULATION: "accumulation_registers",
        Kind.ACCOUNTING: "accounting_registers",
    }
)
_OWNER_KINDS: Final = (Kind.CATALOG, Kind.CHARACTERISTICS, Kind.ACCOUNTS)
_DEFAULT_DIGITS: Final = 15
_MAX_DIGITS: Final = 38
_DEFAULT_STRING_LENGTH: Final = 100
_DEFAULT_ACCOUNTING_RESOURCES: Final = frozendict({"Сумма": AccountingFieldSpec(length=15, precision=2)})


def build_configuration(
    spec: ConfigSpec, reference_classes: Mapping[Kind, ReferenceFactory]
) -> Configuration:
    """Build the configuration, or raise `SpecError` for anything that 1C's Designer would reject.

    `reference_classes` supplies each table's `reference_class`. It is a parameter because those classes
    belong to the object model, which depends on this package.
    """
    configuration = _ConfigurationBuilder(spec).build_configuration()
    for table in configuration.tables:
        table.reference_class = reference_classes.get(table.kind)
    return configuration


class _ConfigurationBuilder:
    def __init__(self, spec: ConfigSpec) -> None:
        self.spec = spec
        self.tables: list[Table] = []
        self.tables_by_name: dict[tuple[Kind, str], Table] = {}
        for kind, key in _SPEC_KEYS.items():
            for name in getattr(spec, key):
                if (kind, name.lower()) in self.tables_by_name:
                    raise SpecError((key, name), f"'{name}' is declared twice")
                self.tables_by_name[kind, name.lower()] = self.add_table(kind, name)
        types = [NUMBER_TYPE, STRING_TYPE, DATE_TYPE, BOOLEAN_TYPE]
        types += [table.reference_type for table in self.tables if table.kind.has_references]
        self.type_names = [bsl_type.name for bsl_type in types]
        self.types = {
            name.lower(): (bsl_type,) for bsl_type in types for name in (bsl_type.name, bsl_type.english)
        }
        self.unions = self.build_union_types()
        for name, chart_spec in spec.chart_of_characteristic_types.items():
            path = ("chart_of_characteristic_types", name, "value_types")
            value_types = tuple(self.resolve_types(path, chart_spec.value_types))
            self.unions |= {
                f"{prefix}.{name.lower()}": value_types for prefix in ("характеристика", "characteristic")
            }

    def build_configuration(self) -> Configuration:
        self.link_documents()
        for table in list(self.tables):
            path = (_SPEC_KEYS[table.kind], table.name)
            spec = getattr(self.spec, path[0])[table.name]
            if table.kind is Kind.ENUM:
                table.enum_values = self.require_unique(path, spec)
                table.fields = tuple(standard.iter_enum_fields(table))
            elif table.kind is Kind.CONSTANT:
                table.fields = (Field("Значение", "Value", "value", self.build_field_type(path, spec)),)
            elif table.kind.is_register:
                self.define_register(table, path, spec)
            else:
                self.define_object(table, path, spec)
        return Configuration(tuple(self.tables))

    def add_table(self, kind: Kind, name: str, parent: Table | None = None) -> Table:
        self.tables.append(Table(kind, name, len(self.tables) + 1, parent=parent))
        return self.tables[-1]

    def resolve_table(self, path: KeyPath, name: str, *kinds: Kind) -> Table:
        for kind in kinds:
            if table := self.tables_by_name.get((kind, name.lower())):
                return table
        kind_names = " or ".join(kind.russian for kind in kinds)
        known_names = (table.name for table in self.tables if table.kind in kinds)
        raise SpecError(path, describe_unknown(kind_names, name, known_names))

    def build_union_types(self) -> dict[str, tuple[BslType, ...]]:
        """Return the members of each union type, such as `ЛюбаяСсылка`, by its lower-case name."""
        unions: dict[str, tuple[BslType, ...]] = {}
        for table in self.tables:
            if table.kind.has_references:
                for name in (
                    "ЛюбаяСсылка",
                    "AnyRef",
                    f"{table.kind.russian}Ссылка",
                    f"{table.kind.english}Ref",
                ):
                    unions[name.lower()] = (*unions.get(name.lower(), ()), table.reference_type)
        return unions

    def link_documents(self) -> None:
        for name, spec in self.spec.documents.items():
            document = self.tables_by_name[Kind.DOCUMENT, name.lower()]
            for key, kinds in (
                ("registers", (Kind.ACCUMULATION, Kind.INFORMATION)),
                ("accounting_registers", (Kind.ACCOUNTING,)),
            ):
                path = ("documents", name, key)
                for index, register_name in enumerate(self.require_unique(path, getattr(spec, key))):
                    register = self.resolve_table((*path, index), register_name, *kinds)
                    document.registers += (register,)
                    register.recorders += (document,)

    def define_object(self, table: Table, path: KeyPath, spec: ObjectSpec) -> None:
        table.predefined = self.require_unique((*path, "predefined"), getattr(spec, "predefined", ()))
        if isinstance(spec, CatalogSpec):
            table.hierarchical = table.has_groups = spec.hierarchical
            table.owners = tuple(
                self.resolve_table((*path, "owners", index), owner_name, *_OWNER_KINDS)
                for index, owner_name in enumerate(spec.owners)
            )
        elif isinstance(spec, AccountsSpec):
            self.define_chart_of_accounts(table, path, spec)
        elif table.kind is Kind.CHARACTERISTICS:
            types = self.spec.chart_of_characteristic_types[table.name].value_types
            table.value_type = self.build_field_type(path, FieldSpec(type=types), "value_types")
        lengths = getattr(spec, "code_length", 9), getattr(spec, "description_length", 50)
        table.fields = tuple(standard.iter_object_fields(table, *lengths))
        self.add_fields(table, (*path, "attributes"), spec.attributes, FieldRole.ATTRIBUTE)
        for name, section_spec in spec.tabular_sections.items():
            section_path = (*path, "tabular_sections", name)
            self.check_name_unused(table, section_path, name)
            section = self.add_table(Kind.SECTION, name, table)
            section.fields = tuple(standard.iter_section_fields(table))
            self.add_fields(
                section, (*section_path, "attributes"), section_spec.attributes, FieldRole.ATTRIBUTE
            )
            table.sections += (section,)

    def define_chart_of_accounts(self, table: Table, path: KeyPath, spec: AccountsSpec) -> None:
        table.hierarchical = True
        if (spec.ext_dimension_types is None) != (spec.max_ext_dimension_count == 0):
            raise SpecError(path, "ext_dimension_types and max_ext_dimension_count must be set together")
        if spec.ext_dimension_types is not None:
            kinds = self.resolve_table(
                (*path, "ext_dimension_types"), spec.ext_dimension_types, Kind.CHARACTERISTICS
            )
            table.ext_dimension_kinds, table.max_ext_dimensions = kinds, spec.max_ext_dimension_count
            section = self.add_table(Kind.SECTION, "ВидыСубконто", table)
            section.fields = (
                *standard.iter_section_fields(table),
                *standard.iter_ext_dimension_kind_fields(kinds),
            )
            table.sections = (section,)

    def define_register(self, table: Table, path: KeyPath, spec: RegisterSpec | AccountingSpec) -> None:
        subordinate = getattr(spec, "write_mode", "") != "Independent"
        if subordinate and not table.recorders:
            raise SpecError(path, "no document lists this register; add it to a document's list of registers")
        if table.recorders and not subordinate:
            raise SpecError(path, "a document lists this register: set write_mode to RecorderSubordinate")
        table.periodicity = getattr(spec, "periodicity", Periodicity.RECORDER)
        if table.periodicity is Periodicity.RECORDER and not subordinate:
            raise SpecError((*path, "periodicity"), "RecorderPosition needs write_mode: RecorderSubordinate")
        table.has_balances = getattr(spec, "register_type", "") == "Balance"
        resources: Mapping[str, FieldSpec] = spec.resources
        if isinstance(spec, AccountingSpec):
            chart = table.chart = self.resolve_table(
                (*path, "chart_of_accounts"), spec.chart_of_accounts, Kind.ACCOUNTS
            )
            table.ext_dimension_kinds = chart.ext_dimension_kinds
            table.max_ext_dimensions = chart.max_ext_dimensions
            table.correspondence, table.has_balances = spec.correspondence, True
            resources = resources or _DEFAULT_ACCOUNTING_RESOURCES
        table.fields = tuple(standard.iter_register_fields(table))
        self.add_fields(table, (*path, "dimensions"), spec.dimensions, FieldRole.DIMENSION)
        self.add_fields(table, (*path, "resources"), resources, FieldRole.RESOURCE)
        self.add_fields(table, (*path, "attributes"), spec.attributes, FieldRole.ATTRIBUTE)
        table.fields += tuple(standard.iter_ext_dimension_fields(table))
        if table.kind is Kind.INFORMATION:
            return
        if not resources:
            raise SpecError(path, "this register needs at least one resource")
        for resource in table.resources:
            if resource.type.scale is None:
                raise SpecError(
                    (*path, "resources", resource.base_name or resource.name), "must be of type Число"
                )

    def add_fields(
        self, table: Table, path: KeyPath, specs: Mapping[str, FieldSpec], role: FieldRole
    ) -> None:
        for name, spec in specs.items():
            field_type = self.build_field_type((*path, name), spec)
            field = Field(name, "", f"f{len(table.fields)}", field_type, role, indexed=spec.indexed)
            variants = [field]
            if isinstance(spec, AccountingFieldSpec) and not spec.balance:
                variants = list(standard.split_by_side(table, replace(field, balanced=False)))
            for variant in variants:
                self.check_name_unused(table, (*path, name), variant.name)
                table.fields += (variant,)

    def check_name_unused(self, table: Table, path: KeyPath, name: str) -> None:
        used_names = (spelling.lower() for field in table.fields for spelling in (field.name, field.english))
        if name.lower() in used_names or table.find_section(name):
            raise SpecError(path, f"{table.name} already has a field '{name}'")

    def build_field_type(self, path: KeyPath, spec: FieldSpec, key: str = "type") -> FieldType:
        types = tuple(dict.fromkeys(self.resolve_types((*path, key), spec.type)))
        digits = spec.length or _DEFAULT_DIGITS
        if types == (NUMBER_TYPE,) and not spec.precision <= digits <= _MAX_DIGITS:
            raise SpecError(path, f"a number's length must be between its precision and {_MAX_DIGITS}")
        length = _DEFAULT_STRING_LENGTH if spec.length is None else spec.length
        return FieldType(
            types, min(digits, _MAX_DIGITS), spec.precision, spec.nonnegative, length, not spec.date_only
        )

    def resolve_types(self, path: KeyPath, names: list[str]) -> Iterator[BslType]:
        for name in names:
            types = self.types.get(name.lower()) or self.unions.get(name.lower())
            if types is None:
                raise SpecError(path, describe_unknown("type", name, self.type_names))
            yield from types

    @staticmethod
    def require_unique(path: KeyPath, names: Iterable[str]) -> tuple[str, ...]:
        seen: dict[str, str] = {}
        for index, name in enumerate(names):
            if name.lower() in seen:
                raise SpecError((*path, index), f"'{name}' is listed twice")
            seen[name.lower()] = name
        return tuple(seen.values())
