"""References, and the time values built on them: `МоментВремени` and `Граница`."""

from datetime import datetime
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import EMPTY_DATE, BslObject, BslType, Value
from assay.infobase.metadata.model import Table
from assay.infobase.metadata.system_enums import BOUNDARY_TYPE, INCLUDING, SystemValue

# A reference's code is `table.id << SERIAL_BITS | serial`.
SERIAL_BITS: Final = 40
SERIAL_MASK: Final = (1 << SERIAL_BITS) - 1


class Reference(BslObject):
    """Serial number 0 is the empty reference. Enum values are references too, numbered from 1.

    Create instances with `make_reference`, which picks the subclass that declares the kind's BSL members.
    """

    __slots__ = ("code", "table")

    def __init__(self, table: Table, serial: int = 0) -> None:
        self.table = table
        self.code = table.id << SERIAL_BITS | serial

    @property
    def serial(self) -> int:
        return self.code & SERIAL_MASK

    @property
    def bsl_type(self) -> BslType:
        return self.table.reference_type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self.code == other.code

    def __hash__(self) -> int:
        return self.code

    def __repr__(self) -> str:
        return f"{self.table.full_name}#{self.serial}"

    def is_filled(self) -> bool:
        return bool(self.code & SERIAL_MASK)

    def format_row(self, values: list[Value]) -> str | None:
        """Return the presentation of the object whose row is `values`, or None for the standard one."""
        return None


def make_reference(table: Table, serial: int = 0) -> Reference:
    return (table.reference_class or Reference)(table, serial)


def find_named_reference(table: Table, name: str) -> Reference | None:
    """Return the enum value or predefined item called `name`, or None."""
    names = [item_name.lower() for item_name in table.enum_values or table.predefined]
    return make_reference(table, names.index(name.lower()) + 1) if name.lower() in names else None


@global_type("МоментВремени", "PointInTime", title="Момент времени")
class PointInTime(BslObject):
    __slots__ = ("date", "reference")

    def __init__(self, date: datetime, reference: Reference | None = None) -> None:
        self.date = date
        self.reference = reference

    @staticmethod
    @constructor()
    def create_point(date: Value, reference: Reference | None = None) -> PointInTime:
        if type(date) is not datetime:
            raise messages.ARGUMENT_TYPE(1)
        return PointInTime(date, reference)

    @property
    def key(self) -> tuple[datetime, int]:
        """The ordering key. Documents with the same date are ordered by reference."""
        return self.date, self.reference.code if self.reference else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointInTime) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def get_sort_key(self) -> tuple[datetime, int]:
        return self.key

    def get_presentation(self) -> str:
        return f"{to_string(self.date)}; {to_string(self.reference)}"

    @getter("Дата", "Date")
    def get_date(self) -> datetime:
        return self.date

    @getter("Ссылка", "Ref")
    def get_reference(self) -> Value:
        return self.reference

    @method("Сравнить", "Compare")
    def compare_with(self, other: PointInTime) -> int:
        return (self.key > other.key) - (self.key < other.key)


@global_type("Граница", "Boundary")
class Boundary(BslObject):
    """A period bound. `value` should be a date, a point in time or a document reference, but is unchecked."""

    __slots__ = ("kind", "value")

    def __init__(self, value: Value, kind: SystemValue = INCLUDING) -> None:
        self.value = value
        self.kind = kind

    @staticmethod
    @constructor()
    def create_boundary(value: Value = EMPTY_DATE, kind: Value = None) -> Boundary:
        if kind is not None and kind not in BOUNDARY_TYPE.values:
            raise messages.ARGUMENT_TYPE(2)
        return Boundary(value, kind or INCLUDING)

    @property
    def is_inclusive(self) -> bool:
        return self.kind is INCLUDING

    @getter("Значение", "Value")
    def get_value(self) -> Value:
        return self.value

    @getter("ВидГраницы", "BoundaryType")
    def get_kind(self) -> Value:
        return self.kind
