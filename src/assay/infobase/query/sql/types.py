"""The static types of query expressions.

Values are stored in SQLite as `encoding` describes. A number is a scaled integer where its `max_magnitude`
or a run-time check rules out an overflow into a float. Any other number is boxed.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from assay.bsl.runtime.numbers import EXACT, get_scale
from assay.bsl.runtime.values import (
    BOOLEAN_TYPE,
    DATE_TYPE,
    NULL,
    NULL_TYPE,
    NUMBER_TYPE,
    STRING_TYPE,
    TYPE_TYPE,
    UNDEFINED_TYPE,
    BslType,
    Number,
    Value,
    get_bsl_type,
)
from assay.infobase.metadata.model import FieldType

MAX_INTEGER: Final = 2**63 - 1
POINT_IN_TIME_TYPE: Final = BslType("МоментВремени", "PointInTime", "Момент времени")
# The type of a parameter or an external field when a query is only checked. It satisfies every type rule.
UNKNOWN_TYPE: Final = BslType("?")
# Smaller parameter values share one static type, so that a query in a loop is lowered once.
_MIN_INFERRED_MAGNITUDE: Final = 10**9


@dataclass(frozen=True, slots=True)
class StaticType:
    """The BSL types that an expression can have besides NULL, and their representation in SQLite."""

    types: frozenset[BslType] = frozenset()
    # Set if the value is a scaled integer, whose absolute value is then at most `max_magnitude`.
    scale: int | None = None
    max_magnitude: int = 0
    # The qualifiers of a field or of a cast, which `Выгрузить` copies to the value table's column.
    field_type: FieldType | None = None
    # True for a string of unlimited length, which cannot be compared, grouped or sorted.
    is_unlimited: bool = False
    # A presentation is also unlimited, but 1C can group it by the underlying value.
    is_presentation: bool = False
    # For a `Граница`, whether it includes its value. None for any other value.
    is_inclusive: bool | None = None

    def is_only(self, expected: BslType) -> bool:
        """Return True if every value but NULL has the type `expected`."""
        return self.is_unknown or all(bsl_type == expected for bsl_type in self.types)

    def can_be(self, expected: BslType) -> bool:
        return not self.types or expected in self.types or self.is_unknown

    @property
    def is_unknown(self) -> bool:
        return UNKNOWN_TYPE in self.types

    @property
    def is_groupable(self) -> bool:
        return self.is_presentation or not self.is_unlimited

    @property
    def is_boundary(self) -> bool:
        return self.is_inclusive is not None

    @property
    def is_point_in_time(self) -> bool:
        return POINT_IN_TIME_TYPE in self.types


def make_static_type(*types: BslType) -> StaticType:
    return StaticType(frozenset(types))


ALWAYS_NULL: Final = StaticType()
UNKNOWN: Final = make_static_type(UNKNOWN_TYPE)
BOOLEAN: Final = make_static_type(BOOLEAN_TYPE)
DATE: Final = make_static_type(DATE_TYPE)
STRING: Final = make_static_type(STRING_TYPE)
BOXED_NUMBER: Final = make_static_type(NUMBER_TYPE)
POINT_IN_TIME: Final = make_static_type(POINT_IN_TIME_TYPE)
TYPE: Final = make_static_type(TYPE_TYPE)


def make_number_type(
    scale: int, max_magnitude: int = MAX_INTEGER, field_type: FieldType | None = None
) -> StaticType:
    """Return a scaled integer type, or a boxed one if `max_magnitude` exceeds `MAX_INTEGER`."""
    if max_magnitude > MAX_INTEGER:
        return StaticType(BOXED_NUMBER.types, field_type=field_type)
    return StaticType(BOXED_NUMBER.types, scale, max_magnitude, field_type)


INTEGER: Final = make_number_type(0, 10**12)


def convert_field_type(field_type: FieldType) -> StaticType:
    if field_type.scale is not None:
        return make_number_type(field_type.scale, min(10**field_type.digits, MAX_INTEGER), field_type)
    types = frozenset(field_type.types) | ({UNDEFINED_TYPE} if field_type.is_composite else set())
    is_unlimited = STRING_TYPE in types and not field_type.string_length
    return StaticType(types, field_type=field_type, is_unlimited=is_unlimited)


def infer_type(values: Iterable[Value]) -> StaticType:
    """Return a static type that can represent all of `values`."""
    non_null = [value for value in values if value is not NULL]
    types = frozenset(map(get_bsl_type, non_null)) - {NULL_TYPE}
    if types != BOXED_NUMBER.types:
        return StaticType(types)
    scale = max(0, *map(get_scale, non_null))
    magnitude = max(compute_magnitude(number, scale) for number in non_null)
    return make_number_type(scale, max(_MIN_INFERRED_MAGNITUDE, 1 << magnitude.bit_length()))


def compute_magnitude(number: Number, scale: int) -> int:
    """Return the absolute value of `number` as an integer scaled by `10**scale`."""
    return abs(int(EXACT.scaleb(number, scale)))
