"""Date arithmetic. A `unit` is the English spelling of one of `PERIOD_UNITS`."""

from calendar import monthrange
from datetime import datetime, timedelta
from typing import Final

from assay.bsl.runtime.numbers import round_to_scale
from assay.bsl.runtime.values import EMPTY_DATE, Number
from assay.infobase.query.errors import make_execution_error

_SECONDS_PER_DAY: Final = 86_400
_SECONDS_PER_UNIT: Final = frozendict(
    SECOND=1,
    MINUTE=60,
    HOUR=3600,
    DAY=_SECONDS_PER_DAY,
    WEEK=7 * _SECONDS_PER_DAY,
    TENDAYS=10 * _SECONDS_PER_DAY,
)
_MONTHS_PER_UNIT: Final = frozendict(MONTH=1, QUARTER=3, HALFYEAR=6, YEAR=12)
# A month's last ten-day period starts on this day, and lasts until the end of the month.
_LAST_TEN_DAYS_START: Final = 21


def get_period_start(unit: str, date: datetime) -> datetime:
    if unit in _MONTHS_PER_UNIT:
        return datetime(date.year, date.month - (date.month - 1) % _MONTHS_PER_UNIT[unit], 1)
    if unit == "TENDAYS":
        return datetime(date.year, date.month, min(date.day - (date.day - 1) % 10, _LAST_TEN_DAYS_START))
    # `EMPTY_DATE` is midnight on a Monday, so this also aligns weeks.
    return date - (date - EMPTY_DATE) % timedelta(0, _SECONDS_PER_UNIT[unit])


def get_period_end(unit: str, date: datetime) -> datetime:
    start = get_period_start(unit, date)
    if unit == "TENDAYS" and start.day == _LAST_TEN_DAYS_START:
        return get_period_end("MONTH", date)
    return add_periods(unit, start, 1) - timedelta(0, 1)


def add_periods(unit: str, date: datetime, amount: Number) -> datetime:
    """Add `amount` units to `date`. A fractional `amount` is truncated or rounded, depending on `unit`."""
    count = int(amount if unit in ("TENDAYS", "QUARTER", "HALFYEAR", "YEAR") else round_to_scale(amount, 0))
    try:
        if unit in _SECONDS_PER_UNIT:
            return date + timedelta(0, count * _SECONDS_PER_UNIT[unit])
        year, month = divmod(date.year * 12 + date.month - 1 + count * _MONTHS_PER_UNIT[unit], 12)
        return date.replace(year, month + 1, min(date.day, monthrange(year, month + 1)[1]))
    except OverflowError, ValueError:
        raise make_execution_error("Переполнение значения типа Дата") from None


def count_periods(unit: str, start: datetime, end: datetime) -> int:
    """Return the number of `unit` boundaries between `start` and `end`."""
    start, end = get_period_start(unit, start), get_period_start(unit, end)
    if unit in _MONTHS_PER_UNIT:
        return ((end.year - start.year) * 12 + end.month - start.month) // _MONTHS_PER_UNIT[unit]
    return (end - start) // timedelta(0, _SECONDS_PER_UNIT[unit])


def get_date_part(part: str, date: datetime) -> int:
    match part:
        case "QUARTER":
            return (date.month + 2) // 3
        case "DAYOFYEAR":
            return date.timetuple().tm_yday
        case "WEEK":
            return count_periods("WEEK", get_period_start("YEAR", date), date) + 1
        case "WEEKDAY":
            return date.isoweekday()
    return int(getattr(date, part.lower()))
