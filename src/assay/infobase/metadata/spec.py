"""The schema of `config_spec.yaml`."""

from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, model_validator

from assay.core.loading import StrictModel
from assay.infobase.metadata.model import Periodicity

# The keys and list indexes that lead from the root of a YAML document to a value.
type KeyPath = tuple[str | int, ...]

Name = Annotated[str, StringConstraints(pattern=r"^[^\W\d]\w*$")]
NonEmptyNames = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]


_ENGLISH_NAMES: Final = frozendict(
    {
        "Остатки": "Balance",
        "Обороты": "Turnovers",
        "Независимый": "Independent",
        "ПодчинениеРегистратору": "RecorderSubordinate",
        "Непериодический": "Nonperiodical",
        "ПозицияРегистратора": "RecorderPosition",
        "Секунда": "Second",
        "День": "Day",
        "Месяц": "Month",
        "Квартал": "Quarter",
        "Год": "Year",
    }
)
_SPELLINGS: Final = frozendict(
    {name.lower(): english for russian, english in _ENGLISH_NAMES.items() for name in (russian, english)}
)
# Maps a Designer property value in Russian or English, in any letter case, to its English spelling.
_NormalizeSpelling = BeforeValidator(lambda value: _SPELLINGS.get(str(value).lower(), value))


class SpecModel(StrictModel, BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _drop_null_values(cls, data: Any) -> Any:
        """Treat null as omitted, so that a bare `Склады:` is a catalog with all defaults."""
        if isinstance(data, dict):
            null_keys = [key for key, value in data.items() if value is None and key in cls.model_fields]
            return {key: value for key, value in data.items() if key not in null_keys}
        return {} if data is None else data


class FieldSpec(SpecModel):
    type: NonEmptyNames = ["Число"]
    length: int | None = Field(None, ge=0, le=1024)
    precision: int = Field(0, ge=0, le=18)
    nonnegative: bool = False
    date_only: bool = False
    indexed: bool = False


class AccountingFieldSpec(FieldSpec):
    balance: bool = True


class SectionSpec(SpecModel):
    attributes: dict[Name, FieldSpec] = {}


class ObjectSpec(SectionSpec):
    tabular_sections: dict[Name, SectionSpec] = {}


class CatalogSpec(ObjectSpec):
    hierarchical: bool = False
    owners: list[str] = []
    predefined: list[Name] = []
    code_length: int = Field(9, ge=1, le=50)
    description_length: int = Field(50, ge=1, le=150)


class DocumentSpec(ObjectSpec):
    registers: list[str] = []
    accounting_registers: list[str] = []


class CharacteristicsSpec(ObjectSpec):
    value_types: NonEmptyNames
    predefined: list[Name] = []


class AccountsSpec(ObjectSpec):
    ext_dimension_types: str | None = None
    max_ext_dimension_count: int = Field(0, ge=0, le=50)
    predefined: list[Name] = []
    code_length: int = Field(5, ge=1, le=50)
    description_length: int = Field(80, ge=1, le=150)


class RegisterSpec(SectionSpec):
    dimensions: dict[Name, FieldSpec] = {}
    resources: dict[Name, FieldSpec] = {}


class AccumulationSpec(RegisterSpec):
    register_type: Annotated[Literal["Balance", "Turnovers"], _NormalizeSpelling] = "Balance"


class InformationSpec(RegisterSpec):
    periodicity: Annotated[Periodicity, _NormalizeSpelling] = Periodicity.DAY
    write_mode: Annotated[Literal["Independent", "RecorderSubordinate"], _NormalizeSpelling] = "Independent"


class AccountingSpec(SectionSpec):
    chart_of_accounts: str
    correspondence: bool = True
    dimensions: dict[Name, AccountingFieldSpec] = {}
    resources: dict[Name, AccountingFieldSpec] = {}


class ConfigSpec(SpecModel):
    catalogs: dict[Name, CatalogSpec] = {}
    documents: dict[Name, DocumentSpec] = {}
    enums: dict[Name, list[Name]] = {}
    constants: dict[Name, FieldSpec] = {}
    accumulation_registers: dict[Name, AccumulationSpec] = {}
    information_registers: dict[Name, InformationSpec] = {}
    chart_of_characteristic_types: dict[Name, CharacteristicsSpec] = {}
    charts_of_accounts: dict[Name, AccountsSpec] = {}
    accounting_registers: dict[Name, AccountingSpec] = {}


class SpecError(Exception):
    """A semantic error in a file that matches its schema. `path` locates the invalid value."""

    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path
