"""Number and date formats of the supported locales in each dialect."""

from typing import Final, NamedTuple

from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.active_dialect import is_onec


class Locale(NamedTuple):
    decimal_separator: str
    group_separator: str
    months: list[str]
    short_months: list[str]
    # The forms used after a day number.
    genitive_months: list[str]
    short_genitive_months: list[str]
    days: list[str]
    short_days: list[str]
    date: str
    long_date: str
    time: str
    short_time: str
    month_and_day: str
    year_and_month: str
    booleans: tuple[str, str] = ("False", "True")


def _split_words(text: str) -> list[str]:
    return text.split()


_MONTHS: Final = _split_words(
    "January February March April May June July August September October November December"
)
_DAYS: Final = _split_words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")

INVARIANT: Final = Locale(
    decimal_separator=".",
    group_separator=",",
    months=_MONTHS,
    short_months=[month[:3] for month in _MONTHS],
    genitive_months=_MONTHS,
    short_genitive_months=[month[:3] for month in _MONTHS],
    days=_DAYS,
    short_days=[day[:3] for day in _DAYS],
    date="MM/dd/yyyy",
    long_date="dddd, dd MMMM yyyy",
    time="HH:mm:ss",
    short_time="HH:mm",
    month_and_day="MMMM dd",
    year_and_month="yyyy MMMM",
)
_AMERICAN: Final = INVARIANT._replace(
    date="M/d/yyyy",
    long_date="dddd, MMMM d, yyyy",
    time="h:mm:ss\u202ftt",
    short_time="h:mm\u202ftt",
    month_and_day="MMMM d",
    year_and_month="MMMM yyyy",
)
_RUSSIAN: Final = Locale(
    decimal_separator=",",
    group_separator="\xa0",
    months=_split_words("январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"),
    short_months=_split_words("янв. февр. март апр. май июнь июль авг. сент. окт. нояб. дек."),
    genitive_months=_split_words(
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"
    ),
    short_genitive_months=_split_words("янв. февр. мар. апр. мая июн. июл. авг. сент. окт. нояб. дек."),
    days=_split_words("понедельник вторник среда четверг пятница суббота воскресенье"),
    short_days=_split_words("пн вт ср чт пт сб вс"),
    date="dd.MM.yyyy",
    long_date="dddd, d MMMM yyyy\u202f'г'.",
    time="HH:mm:ss",
    short_time="HH:mm",
    month_and_day="d MMMM",
    year_and_month="MMMM yyyy\u202f'г'.",
)
ONEC_RUSSIAN: Final = _RUSSIAN._replace(
    months=[month.capitalize() for month in _RUSSIAN.months],
    short_days=[day.capitalize() for day in _RUSSIAN.short_days],
    long_date="d MMMM yyyy\xa0'г'.",
    time="H:mm:ss",
    booleans=("Нет", "Да"),
)
_ONEC_AMERICAN: Final = _AMERICAN._replace(time="h:mm:ss tt", booleans=("No", "Yes"))


def find_locale(code: str | None) -> Locale:
    onec = is_onec()
    if not code:
        return ONEC_RUSSIAN if onec else INVARIANT
    match code.lower().replace("-", "_"):
        case "ru" | "ru_ru":
            return ONEC_RUSSIAN if onec else _RUSSIAN
        case "en" | "en_us":
            return _ONEC_AMERICAN if onec else _AMERICAN
    raise Unsupported(f"the locale {code[:20]}")
