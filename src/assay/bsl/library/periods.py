"""The boundaries of calendar periods, and month arithmetic."""

from datetime import datetime, timedelta
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime.conversion import to_int32
from assay.bsl.runtime.values import EMPTY_DATE, Value

_NOT_A_DATE: Final = "Преобразование значения к типу Дата не может быть выполнено"
_UNREPRESENTABLE: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "The added or subtracted value results in an un-representable DateTime. (Parameter '{0}')",
    ErrorKind.OVERFLOW,
    _NOT_A_DATE,
)
_TOO_MANY_MONTHS: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Months value must be between +/-120000. (Parameter 'months')",
    ErrorKind.OVERFLOW,
    _NOT_A_DATE,
)


def count_days_in_month(year: int, month: int) -> int:
    return 31 if month == 12 else (datetime(year, month + 1, 1) - datetime(year, month, 1)).days


@global_function("НачалоГода", "BegOfYear", intrinsic=True)
def get_year_start(date: datetime) -> datetime:
    return datetime(date.year, 1, 1)


@global_function("НачалоКвартала", "BegOfQuarter", intrinsic=True)
def get_quarter_start(date: datetime) -> datetime:
    return datetime(date.year, date.month - (date.month - 1) % 3, 1)


@global_function("НачалоМесяца", "BegOfMonth", intrinsic=True)
def get_month_start(date: datetime) -> datetime:
    return datetime(date.year, date.month, 1)


@global_function("НачалоНедели", "BegOfWeek", intrinsic=True)
def get_week_start(date: datetime) -> datetime:
    return get_day_start(date) - timedelta(date.weekday())


@global_function("НачалоДня", "BegOfDay", intrinsic=True)
def get_day_start(date: datetime) -> datetime:
    return datetime(date.year, date.month, date.day)


@global_function("НачалоЧаса", "BegOfHour", intrinsic=True)
def get_hour_start(date: datetime) -> datetime:
    return datetime(date.year, date.month, date.day, date.hour)


@global_function("НачалоМинуты", "BegOfMinute", intrinsic=True)
def get_minute_start(date: datetime) -> datetime:
    return date.replace(second=0, microsecond=0)


@global_function("КонецГода", "EndOfYear", intrinsic=True)
def get_year_end(date: datetime) -> datetime:
    return datetime(date.year, 12, 31, 23, 59, 59)


@global_function("КонецКвартала", "EndOfQuarter", intrinsic=True)
def get_quarter_end(date: datetime) -> datetime:
    return get_month_end(datetime(date.year, get_quarter_start(date).month + 2, 1))


@global_function("КонецМесяца", "EndOfMonth", intrinsic=True)
def get_month_end(date: datetime) -> datetime:
    return datetime(date.year, date.month, count_days_in_month(date.year, date.month), 23, 59, 59)


@global_function("КонецНедели", "EndOfWeek", intrinsic=True)
def get_week_end(date: datetime) -> datetime:
    try:
        return get_day_end(date) + timedelta(6 - date.weekday())
    except OverflowError:
        raise _UNREPRESENTABLE("value") from None


@global_function("КонецДня", "EndOfDay", intrinsic=True)
def get_day_end(date: datetime) -> datetime:
    return datetime(date.year, date.month, date.day, 23, 59, 59)


@global_function("КонецЧаса", "EndOfHour", intrinsic=True)
def get_hour_end(date: datetime) -> datetime:
    return date.replace(minute=59, second=59, microsecond=0)


@global_function("КонецМинуты", "EndOfMinute", intrinsic=True)
def get_minute_end(date: datetime) -> datetime:
    return date.replace(second=59, microsecond=0)


@global_function("ДобавитьМесяц", "AddMonth", intrinsic=True)
def add_months(date: datetime, months: Value) -> datetime:
    """Add `months` to `date`, clamping the day to the length of the resulting month."""
    count = to_int32(months)
    if abs(count) > 120_000:
        raise _TOO_MANY_MONTHS()
    year, month = divmod(date.year * 12 + date.month - 1 + count, 12)
    if year < 1 and is_onec():
        return EMPTY_DATE
    if not 1 <= year <= 9999:
        raise _UNREPRESENTABLE("months")
    return date.replace(year, month + 1, min(date.day, count_days_in_month(year, month + 1)))
