"""Date construction, date components and the current time. The session's time zone is UTC."""

from datetime import datetime, timedelta
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.errors import ErrorKind, Unsupported
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.conversion import to_date, to_int32, to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import EMPTY_DATE, Value

_ABSENT = sentinel("_ABSENT")
STEPS_PER_MILLISECOND: Final = 1_000
_INVALID_ARGUMENT_COUNT: Final = Message(
    ErrorKind.ARGUMENT_COUNT, "Неверное количество параметров", "Недостаточно фактических параметров"
)
_INVALID_DATE: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "{0} parameters describe an un-representable DateTime.",
    ErrorKind.ARGUMENT_VALUE,
)


@global_function("Дата", "Date", intrinsic=True)
def make_date(
    source: Value,
    month: Value = _ABSENT,
    day: Value = _ABSENT,
    hour: Value = 0,
    minute: Value = 0,
    second: Value = 0,
) -> datetime:
    onec = is_onec()
    if month is _ABSENT:
        # OneScript parses the argument's presentation, so it rejects an argument that is already a date.
        return to_date(source if onec else to_string(source))
    if day is _ABSENT:
        raise _INVALID_ARGUMENT_COUNT()
    parts = [to_int32(part) for part in (second, minute, hour, day, month, source)][::-1]
    if onec and not any(parts):
        return EMPTY_DATE
    try:
        date = datetime(parts[0], parts[1], parts[2])
    except ValueError, OverflowError:
        raise messages.NOT_A_DATE() if onec else _INVALID_DATE("Year, Month, and Day") from None
    try:
        return date.replace(hour=parts[3], minute=parts[4], second=parts[5])
    except ValueError, OverflowError:
        raise messages.NOT_A_DATE() if onec else _INVALID_DATE("Hour, Minute, and Second") from None


@global_function("Год", "Year", intrinsic=True)
def get_year(date: datetime) -> int:
    return date.year


@global_function("Месяц", "Month", intrinsic=True)
def get_month(date: datetime) -> int:
    return date.month


@global_function("День", "Day", intrinsic=True)
def get_day(date: datetime) -> int:
    return date.day


@global_function("Час", "Hour", intrinsic=True)
def get_hour(date: datetime) -> int:
    return date.hour


@global_function("Минута", "Minute", intrinsic=True)
def get_minute(date: datetime) -> int:
    return date.minute


@global_function("Секунда", "Second", intrinsic=True)
def get_second(date: datetime) -> int:
    return date.second


@global_function("ДеньНедели", "WeekDay", intrinsic=True, only=ONEC)
@global_function("ДеньНедели", "DayOfWeek", intrinsic=True, only=ONESCRIPT)
def get_day_of_week(date: datetime) -> int:
    return date.isoweekday()


@global_function("ДеньГода", "DayOfYear", intrinsic=True)
def get_day_of_year(date: datetime) -> int:
    return (date - datetime(date.year, 1, 1)).days + 1


@global_function("НеделяГода", "WeekOfYear", intrinsic=True)
def get_week_of_year(date: datetime) -> int:
    """Return the week number. Week 1 contains 1 January, even if it is a partial week."""
    return (get_day_of_year(date) - 1 + datetime(date.year, 1, 1).weekday()) // 7 + 1


@global_function("ТекущаяДата", "CurrentDate", intrinsic=True)
@global_function("ТекущаяДатаСеанса", "CurrentSessionDate", only=ONEC)
@global_function("ТекущаяУниверсальнаяДата", "CurrentUniversalDate")
def get_current_date() -> datetime:
    return get_context().now


@global_function("ТекущаяУниверсальнаяДатаВМиллисекундах", "CurrentUniversalDateInMilliseconds")
def get_current_milliseconds() -> int:
    """Return a time that advances with the step count, so that a program can measure elapsed time."""
    context = get_context()
    return (context.now - EMPTY_DATE) // timedelta(milliseconds=1) + context.steps // STEPS_PER_MILLISECOND


def _require_utc(zone: str | None) -> None:
    if zone and zone.upper().removeprefix("ETC/") not in ("UTC", "GMT"):
        raise Unsupported("time zones other than UTC")


@global_function("МестноеВремя", "ToLocalTime")
@global_function("УниверсальноеВремя", "ToUniversalTime")
def convert_time_zone(date: datetime, zone: str | None = None) -> datetime:
    _require_utc(zone)
    return date


@global_function("СмещениеСтандартногоВремени", "StandardTimeOffset")
@global_function("СмещениеЛетнегоВремени", "DaylightTimeOffset", only=ONEC)
def get_time_zone_offset(zone: str | None = None, date: datetime | None = None) -> int:
    _require_utc(zone)
    return 0


@global_function("ЧасовойПояс", "TimeZone")
@global_function("ЧасовойПоясСеанса", "SessionTimeZone", only=ONEC)
def get_time_zone() -> str:
    return "UTC"
