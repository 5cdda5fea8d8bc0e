"""The metadata model. Each metadata object and each tabular section of a configuration is one `Table`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Final

from assay.bsl.runtime.values import NUMBER_TYPE, BslType, Value
from assay.infobase.metadata.definitions import EMPTY_DEFINITION, Definition
from assay.infobase.metadata.kind_names import ALL_KINDS
lazy from assay.infobase.metadata.project import Project

UUID_TYPE: Final = BslType("УникальныйИдентификатор", "UUID", "Уникальный идентификатор")
VALUE_STORAGE_TYPE: Final = BslType("ХранилищеЗначения", "ValueStorage", "Хранилище значения")
# The tabular sections that the platform defines, by lower-case English name.
_STANDARD_SECTIONS: Final = frozendict(
    extdimensiontypes="видысубконто",
    basecalculationtypes="базовыевидырасчета",
    leadingcalculationtypes="ведущиевидырасчета",
    displacingcalculationtypes="вытесняющиевидырасчета",
)


def _get_spellings(tag: str) -> tuple[str, str, str, str]:
    names = ALL_KINDS[tag]
    return names.russian, names.english, names.russian_plural, names.english_plural


class Kind(Enum):
    """A kind of metadata object. Queries and types use the singular names, and collections the plural."""

    CATALOG = _get_spellings("Catalog")
    DOCUMENT = _get_spellings("Document")
    ENUM = _get_spellings("Enum")
    CONSTANT = _get_spellings("Constant")
    CHARACTERISTICS = _get_spellings("ChartOfCharacteristicTypes")
    ACCOUNTS = _get_spellings("ChartOfAccounts")
    INFORMATION = _get_spellings("InformationRegister")
    ACCUMULATION = _get_spellings("AccumulationRegister")
    ACCOUNTING = _get_spellings("AccountingRegister")
    EXCHANGE_PLAN = _get_spellings("ExchangePlan")
    BUSINESS_PROCESS = _get_spellings("BusinessProcess")
    TASK = _get_spellings("Task")
    CALCULATION_TYPES = _get_spellings("ChartOfCalculationTypes")
    CALCULATION = _get_spellings("CalculationRegister")
    JOURNAL = _get_spellings("DocumentJournal")
    SEQUENCE = _get_spellings("Sequence")
    DATA_PROCESSOR = _get_spellings("DataProcessor")
    REPORT = _get_spellings("Report")
    SECTION = _get_spellings("TabularSection")

    def __init__(self, russian: str, english: str, plural: str, english_plural: str) -> None:
        self.russian = russian
        self.english = english
        self.plural = plural
        self.english_plural = english_plural

    @cached_property
    def has_references(self) -> bool:
        return self in (
            *(Kind.CATALOG, Kind.DOCUMENT, Kind.ENUM, Kind.CHARACTERISTICS, Kind.ACCOUNTS),
            *(Kind.EXCHANGE_PLAN, Kind.BUSINESS_PROCESS, Kind.TASK, Kind.CALCULATION_TYPES),
        )

    @cached_property
    def is_register(self) -> bool:
        return self in (Kind.INFORMATION, Kind.ACCUMULATION, Kind.ACCOUNTING)

    @cached_property
    def is_stored(self) -> bool:
        return self not in (Kind.DATA_PROCESSOR, Kind.REPORT)

    def make_reference_type(self, name: str) -> BslType:
        return BslType(f"{self.russian}Ссылка.{name}", f"{self.english}Ref.{name}", name)


class Periodicity(Enum):
    NONE = "Nonperiodical"
    RECORDER = "RecorderPosition"
    SECOND = "Second"
    DAY = "Day"
    MONTH = "Month"
    QUARTER = "Quarter"
    YEAR = "Year"


class FieldRole(Enum):
    STANDARD = auto()
    ATTRIBUTE = auto()
    DIMENSION = auto()
    RESOURCE = auto()
    # `Субконто…` and `ВидСубконто…`: stored with an accounting record, but not exposed by its main table.
    EXT_DIMENSION = auto()


@dataclass(frozen=True, slots=True)
class FieldType:
    """The types that a field accepts, with their qualifiers. A length of 0 means unlimited."""

    types: tuple[BslType, ...]
    digits: int = 0
    precision: int = 0
    nonnegative: bool = False
    string_length: int = 0
    has_time: bool = True
    has_date: bool = True
    # A shorter string is padded with spaces.
    is_fixed_length: bool = False

    @property
    def is_composite(self) -> bool:
        return len(self.types) != 1

    @property
    def scale(self) -> int | None:
        """The power of ten by which stored numbers are multiplied. None unless the only type is `Число`."""
        return self.precision if self.types == (NUMBER_TYPE,) else None


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    english: str
    # The SQL column name, which never needs quoting. Standard fields have fixed ones, such as `ref`.
    column: str
    type: FieldType
    role: FieldRole = FieldRole.STANDARD
    # For an accounting field with debit and credit variants: "Дт" or "Кт", and the name without that suffix.
    side: str = ""
    base_name: str = ""
    # False for an accounting dimension or resource that need not balance.
    balanced: bool = True
    indexed: bool = False
    definition: Definition = EMPTY_DEFINITION


@dataclass(frozen=True, slots=True)
class Subscription:
    """An event subscription, whose handler is `method` of the common module `module`."""

    name: str
    module: str
    method: str


# Creates a reference from its table and serial number.
type ReferenceFactory = Callable[[Table, int], Value]


@dataclass(eq=False, repr=False)
class Table:
    """A metadata object or tabular section. Only its loader mutates it. Many attributes are kind-specific."""

    kind: Kind
    name: str
    # The key for `Configuration.get_table`. In a project, a tabular section has the id of its parent.
    id: int
    # In column order.
    fields: tuple[Field, ...] = ()
    sections: tuple[Table, ...] = ()
    # The object that a tabular section belongs to.
    parent: Table | None = None
    hierarchical: bool = False
    has_groups: bool = False
    owners: tuple[Table, ...] = ()
    enum_values: tuple[str, ...] = ()
    # The names of the predefined items, in order of serial number from 1.
    predefined: tuple[str, ...] = ()
    # The registers that a document writes to, and the documents that write to a register.
    registers: tuple[Table, ...] = ()
    recorders: tuple[Table, ...] = ()
    periodicity: Periodicity = Periodicity.NONE
    has_balances: bool = False
    correspondence: bool = False
    # An accounting register's chart of accounts, and the chart of characteristic types with its `Субконто`.
    chart: Table | None = None
    ext_dimension_kinds: Table | None = None
    max_ext_dimensions: int = 0
    # For a chart of characteristic types, the types that its characteristics may have.
    value_type: FieldType | None = None
    # The subclass of `Reference` that declares the members of this kind's references.
    reference_class: ReferenceFactory | None = None
    # The documents that a document journal lists.
    journal_documents: tuple[Table, ...] = ()
    definition: Definition = EMPTY_DEFINITION

    def __repr__(self) -> str:
        return self.full_name

    @cached_property
    def full_name(self) -> str:
        """The name used in queries, such as `Справочник.Товары`."""
        return f"{self.parent.full_name if self.parent else self.kind.russian}.{self.name}"

    def localize(self, definition: Definition, key: str = "Synonym") -> str:
        """Return a multilingual property of this table or its field in the default language, or ""."""
        return ""

    @cached_property
    def synonym(self) -> str:
        return self.localize(self.definition) or self.name

    @cached_property
    def is_subordinate(self) -> bool:
        """Whether each record belongs to a recorder."""
        return bool(self.recorders)

    @cached_property
    def sql_name(self) -> str:
        return f"t{self.id}"

    @cached_property
    def reference_type(self) -> BslType:
        return self.kind.make_reference_type(self.name)

    @cached_property
    def index_by_name(self) -> dict[str, int]:
        """Field indexes by lower-case Russian or English name. `Субконто` fields are excluded."""
        return {
            name.lower(): index
            for index, field in enumerate(self.fields)
            for name in (field.name, field.english)
            if name and field.role is not FieldRole.EXT_DIMENSION
        }

    @cached_property
    def index_by_column(self) -> dict[str, int]:
        """Field indexes by SQL column name."""
        return {field.column: index for index, field in enumerate(self.fields)}

    def find_field(self, name: str) -> Field | None:
        index = self.index_by_name.get(name.lower())
        return None if index is None else self.fields[index]

    def get_field_by_column(self, column: str) -> Field:
        return self.fields[self.index_by_column[column]]

    def find_section(self, name: str) -> Table | None:
        key = name.lower()
        if self.kind in (Kind.ACCOUNTS, Kind.CALCULATION_TYPES):
            key = _STANDARD_SECTIONS.get(key, key)
        return next((section for section in self.sections if section.name.lower() == key), None)

    def get_fields(self, role: FieldRole) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.role is role)

    @cached_property
    def dimensions(self) -> tuple[Field, ...]:
        return self.get_fields(FieldRole.DIMENSION)

    @cached_property
    def resources(self) -> tuple[Field, ...]:
        return self.get_fields(FieldRole.RESOURCE)

    @cached_property
    def attributes(self) -> tuple[Field, ...]:
        return self.get_fields(FieldRole.ATTRIBUTE)


class Configuration:
    """The tables of an infobase. `project` is None if they come from `config_spec.yaml`."""

    def __init__(self, tables_by_id: tuple[Table, ...], project: Project | None = None) -> None:
        self.project = project
        self._tables_by_id = tables_by_id
        self._by_name = {
            (table.kind, table.name.lower()): table for table in tables_by_id if not table.parent
        }
        self._by_type = {table.reference_type: table for table in tables_by_id if table.kind.has_references}

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        """All stored tables, including tabular sections. In a project, this reads the file of each one."""
        return self._tables_by_id

    def get_table(self, table_id: int) -> Table:
        return self._tables_by_id[table_id - 1]

    def find_table(self, kind: Kind, name: str) -> Table | None:
        return self._by_name.get((kind, name.lower()))

    def iter_tables(self, kind: Kind) -> Iterator[Table]:
        return (table for table in self._tables_by_id if table.kind is kind)

    def find_subscriptions(self, type_name: str, event: str) -> Sequence[Subscription]:
        """Return the subscriptions to `event` of the type whose English name is `type_name`, in order."""
        return ()

    def find_session_parameter(self, name: str) -> Field | None:
        return None

    def get_referenced_tables(self, types: Iterable[BslType]) -> list[Table]:
        """Return the table of each reference type in `types`."""
        return [self._by_type[bsl_type] for bsl_type in types if bsl_type in self._by_type]


# Keyed by the lower-case singular name, in Russian or English.
KINDS_BY_NAME: Final = frozendict(
    {name.lower(): kind for kind in Kind if kind is not Kind.SECTION for name in (kind.russian, kind.english)}
)
