"""The platform's built-in enumerations, such as `ВидДвиженияНакопления`."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.runtime import messages
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import BslObject, BslType, Value

# A value's `code` is `FIRST_CODE` plus its index in `SYSTEM_VALUES`.
FIRST_CODE: Final = 16
SYSTEM_VALUES: Final[list[SystemValue]] = []


class SystemValue(BslObject):
    """A member of a `SystemEnum`, stored in the database as `code`. Members are singletons."""

    __slots__ = ("_type", "code", "english", "name")

    def __init__(self, bsl_type: BslType, name: str, english: str) -> None:
        self._type = bsl_type
        self.name = name
        self.english = english
        self.code = FIRST_CODE + len(SYSTEM_VALUES)
        SYSTEM_VALUES.append(self)

    @property
    def bsl_type(self) -> BslType:
        return self._type

    def get_presentation(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{self._type.name}.{self.name}"


class SystemEnum(BslObject):
    """A storable system enumeration. `values` is a space-separated list of `Русское/English` names."""

    __slots__ = ("type", "values")

    def __init__(self, name: str, english: str, values: str) -> None:
        self.type = BslType(name, english)
        self.values = tuple(SystemValue(self.type, *names.split("/")) for names in values.split())

    def declare_in(self, library: Library) -> None:
        library.add_type(self.type)
        library.add_constant(self.type.name, self.type.english, self)

    @property
    def bsl_type(self) -> BslType:
        return BslType(f"Перечисление{self.type.name}")

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values)

    def find_value(self, name: str) -> SystemValue | None:
        key = name.lower()
        return next(
            (value for value in self.values if key in (value.name.lower(), value.english.lower())), None
        )

    def get_member(self, key: str, name: str) -> Value:
        if (value := self.find_value(key)) is None:
            raise messages.UNKNOWN_PROPERTY(name)
        return value


ACCUMULATION_RECORD_TYPE: Final = SystemEnum(
    "ВидДвиженияНакопления", "AccumulationRecordType", "Приход/Receipt Расход/Expense"
)
ACCOUNTING_RECORD_TYPE: Final = SystemEnum(
    "ВидДвиженияБухгалтерии", "AccountingRecordType", "Дебет/Debit Кредит/Credit"
)
ACCOUNT_TYPE: Final = SystemEnum(
    "ВидСчета", "AccountType", "Активный/Active Пассивный/Passive АктивноПассивный/ActivePassive"
)
BOUNDARY_TYPE: Final = SystemEnum("ВидГраницы", "BoundaryType", "Включая/Including Исключая/Excluding")
BSL_GLOBALS: Final = (ACCUMULATION_RECORD_TYPE, ACCOUNTING_RECORD_TYPE, ACCOUNT_TYPE, BOUNDARY_TYPE)

RECEIPT, EXPENSE = ACCUMULATION_RECORD_TYPE.values
DEBIT, CREDIT = ACCOUNTING_RECORD_TYPE.values
ACTIVE, PASSIVE, ACTIVE_PASSIVE = ACCOUNT_TYPE.values
INCLUDING, EXCLUDING = BOUNDARY_TYPE.values

# The enumerations that fields can store and `ЗНАЧЕНИЕ()` can name, by type.
STORED_ENUMS: Final = frozendict(
    {enum.type: enum for enum in (ACCUMULATION_RECORD_TYPE, ACCOUNTING_RECORD_TYPE, ACCOUNT_TYPE)}
)
