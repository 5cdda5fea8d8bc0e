"""The qualifiers of a type description: constraints on numbers, strings, dates and binary data."""

from datetime import datetime
from typing import Final

from assay.bsl.declare import constructor, getter, global_type
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_string
from assay.bsl.runtime.numbers import EXACT, MAX_DIGITS, fit_number, get_scale, round_to_scale
from assay.bsl.runtime.values import EMPTY_DATE, BslObject, Number, Value

ALLOWED_SIGN: Final = Enumeration("ДопустимыйЗнак", "AllowedSign", "Любой Any", "Неотрицательный Nonnegative")
_NONNEGATIVE: Final = ALLOWED_SIGN.get_value("Nonnegative")
ALLOWED_LENGTH: Final = Enumeration(
    "ДопустимаяДлина", "AllowedLength", "Переменная Variable", "Фиксированная Fixed"
)
_FIXED_LENGTH: Final = ALLOWED_LENGTH.get_value("Fixed")
DATE_FRACTIONS: Final = Enumeration(
    "ЧастиДаты", "DateFractions", "Дата Date", "ДатаВремя DateTime", "Время Time"
)
BSL_GLOBALS: Final = (ALLOWED_SIGN, ALLOWED_LENGTH, DATE_FRACTIONS)


def clamp_to_precision(value: Number, digits: int, fraction: int) -> Number:
    """Round `value` to `fraction` decimal places. If it exceeds `digits` digits, saturate it to all nines."""
    if get_scale(value) > fraction:
        value = fit_number(round_to_scale(value, fraction))
    if value and EXACT.logb(value) >= digits - fraction:
        max_value = fit_number(EXACT.scaleb(10 ** min(digits, MAX_DIGITS) - 1, -fraction))
        return max_value if value > 0 else fit_number(EXACT.minus(max_value))
    return value


class _Qualifiers(BslObject):
    """Two qualifiers are equal if their classes and settings are equal."""

    __slots__: tuple[str, ...] = ()

    def _get_settings(self) -> tuple[Value, ...]:
        return type(self), *(getattr(self, name) for name in self.__slots__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Qualifiers) and self._get_settings() == other._get_settings()

    def __hash__(self) -> int:
        return hash(self._get_settings())


@global_type("КвалификаторыЧисла", "NumberQualifiers", title="Квалификаторы числа")
class NumberQualifiers(_Qualifiers):
    """`digits` of 0 means unlimited precision."""

    __slots__ = ("digits", "fraction", "nonnegative")

    def __init__(self, digits: int = 0, fraction: int = 0, nonnegative: bool = False) -> None:
        self.digits = digits
        self.fraction = fraction
        self.nonnegative = nonnegative

    @staticmethod
    @constructor()
    def create_instance(
        digits: int | None = 0, fraction: int | None = 0, sign: Value = None
    ) -> NumberQualifiers:
        for position, size in enumerate((digits, fraction), 1):
            if size and not 0 <= size <= MAX_DIGITS:
                raise messages.ARGUMENT_VALUE(position)
        nonnegative = ALLOWED_SIGN.check_argument(sign, 3) is _NONNEGATIVE
        return NumberQualifiers(digits or 0, fraction or 0, nonnegative)

    def adjust_value(self, value: Number) -> Number:
        if self.nonnegative and value < 0:
            return 0
        return clamp_to_precision(value, self.digits, self.fraction) if self.digits else value

    @getter("Разрядность", "Digits")
    def get_digits(self) -> int:
        return self.digits

    @getter("РазрядностьДробнойЧасти", "FractionDigits")
    def get_fraction(self) -> int:
        return self.fraction

    @getter("ДопустимыйЗнак", "AllowedSign")
    def get_sign(self) -> Value:
        return ALLOWED_SIGN.values[self.nonnegative]


class _LengthQualifiers(_Qualifiers):
    """`length` of 0 means unlimited length."""

    __slots__ = ("fixed", "length")

    def __init__(self, length: int = 0, fixed: bool = False) -> None:
        self.length = length
        self.fixed = fixed

    def _get_settings(self) -> tuple[Value, ...]:
        return type(self), self.length, self.fixed

    @getter("Длина", "Length")
    def get_length(self) -> int:
        return self.length

    @getter("ДопустимаяДлина", "AllowedLength")
    def get_allowed_length(self) -> Value:
        return ALLOWED_LENGTH.values[self.fixed]


def _is_fixed(allowed_length: Value) -> bool:
    return ALLOWED_LENGTH.check_argument(allowed_length, 2) is _FIXED_LENGTH


@global_type("КвалификаторыСтроки", "StringQualifiers", title="Квалификаторы строки")
class StringQualifiers(_LengthQualifiers):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(length: int | None = 0, allowed_length: Value = None) -> StringQualifiers:
        return StringQualifiers(length or 0, _is_fixed(allowed_length))

    def adjust_value(self, value: str) -> str:
        if self.length <= 0:
            return value
        if self.fixed:
            charge_string(self.length)
            value = value.ljust(self.length)
        return value[: self.length]


@global_type("КвалификаторыДвоичныхДанных", "BinaryDataQualifiers", title="Квалификаторы двоичных данных")
class BinaryQualifiers(_LengthQualifiers):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(length: int | None = 0, allowed_length: Value = None) -> BinaryQualifiers:
        return BinaryQualifiers(length or 0, _is_fixed(allowed_length))


@global_type("КвалификаторыДаты", "DateQualifiers", title="Квалификаторы даты")
class DateQualifiers(_Qualifiers):
    __slots__ = ("has_date", "has_time")

    def __init__(self, has_date: bool = True, has_time: bool = True) -> None:
        self.has_date = has_date
        self.has_time = has_time

    @staticmethod
    @constructor()
    def create_instance(fractions: Value = None) -> DateQualifiers:
        date, date_and_time, time = DATE_FRACTIONS.values
        selected = DATE_FRACTIONS.check_argument(fractions, 1, date_and_time)
        return DateQualifiers(selected is not time, selected is not date)

    def adjust_value(self, value: datetime) -> datetime:
        if not self.has_time:
            return datetime(value.year, value.month, value.day)
        return value if self.has_date else datetime.combine(EMPTY_DATE, value.time())

    @getter("ЧастиДаты", "DateFractions")
    def get_fractions(self) -> Value:
        return DATE_FRACTIONS.values[self.has_time + (not self.has_date)]
