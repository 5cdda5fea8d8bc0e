"""Numbers and periods spelled out in Russian. 1C only."""

from datetime import datetime
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.errors import Unsupported
from assay.bsl.library import periods
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.date_format import format_by_pattern
from assay.bsl.library.locales import ONEC_RUSSIAN, find_locale
from assay.bsl.library.templates import parse_options
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_boolean, to_string
from assay.bsl.runtime.numbers import round_to_scale
from assay.bsl.runtime.values import EMPTY_DATE, Number, Value

NUMERIC_VALUE_TYPE: Final = Enumeration(
    "ВидЧисловогоЗначения", "NumericValueType", "Количественное Cardinal", "Порядковое Ordinal", only=ONEC
)
_CARDINAL: Final = NUMERIC_VALUE_TYPE.get_value("Cardinal")
BSL_GLOBALS: Final = (NUMERIC_VALUE_TYPE,)

_UNITS: Final = (
    ",один,два,три,четыре,пять,шесть,семь,восемь,девять,десять,одиннадцать,двенадцать,тринадцать,"
    "четырнадцать,пятнадцать,шестнадцать,семнадцать,восемнадцать,девятнадцать"
)
_TENS: Final = ",,двадцать,тридцать,сорок,пятьдесят,шестьдесят,семьдесят,восемьдесят,девяносто"
_HUNDREDS: Final = ",сто,двести,триста,четыреста,пятьсот,шестьсот,семьсот,восемьсот,девятьсот"
_GENDERED_UNITS: Final = frozendict({("ж", 1): "одна", ("ж", 2): "две", ("с", 1): "одно"})
_THOUSAND_POWERS: Final = (
    ("тысяча", "тысячи", "тысяч"),
    *((stem, stem + "а", stem + "ов") for stem in ("миллион", "миллиард", "триллион")),
)


def _parse_russian_options(spec: str) -> dict[str, str]:
    options = dict(parse_options(spec))
    if find_locale(options.get("л", options.get("l"))) is not ONEC_RUSSIAN:
        raise Unsupported("numbers and periods in words other than Russian")
    return options


def _get_plural_form(count: int) -> int:
    """Return the index of the plural form for `count`: 0 for «рубль», 1 for «рубля», 2 for «рублей»."""
    if 11 <= count % 100 <= 14:
        return 2
    return 0 if count % 10 == 1 else 1 if 2 <= count % 10 <= 4 else 2


def _spell_integer(number: int, gender: str) -> list[str]:
    if number >= 1000 ** (len(_THOUSAND_POWERS) + 1):
        raise Unsupported("ЧислоПрописью of a quadrillion or more")
    words = [] if number else ["ноль"]
    for power in range(len(_THOUSAND_POWERS), -1, -1):
        if part := number // 1000**power % 1000:
            units = part % 100 if part % 100 < 20 else part % 10
            unit = _GENDERED_UNITS.get((gender if not power else "ж" if power == 1 else "м", units))
            words += _HUNDREDS.split(",")[part // 100], _TENS.split(",")[part % 100 // 10]
            words.append(unit or _UNITS.split(",")[units])
            if power:
                words.append(_THOUSAND_POWERS[power - 1][_get_plural_form(part)])
    return words


@global_function("ЧислоПрописью", "NumberInWords", only=ONEC, cost=len)
def spell_number(number: Number, spec: str = "", unit_spec: str = "") -> str:
    """Spell out `number`.

    `unit_spec` gives the three plural forms and the gender of the integer unit, the same for the fractional
    unit, and the number of fraction digits: `"рубль, рубля, рублей, м, копейка, копейки, копеек, ж, 2"`.
    """
    options = _parse_russian_options(spec)

    def is_enabled(russian: str, english: str, default: bool) -> bool:
        return to_boolean(options.get(russian) or options.get(english) or default)

    parts = [part.strip() for part in unit_spec.split(",")] + [""] * 9
    scale = int(parts[8]) if parts[8].isdecimal() and len(parts[8]) == 1 else 2
    integer_part, _, fraction = f"{round_to_scale(number, scale).copy_abs():f}".partition(".")
    words = ["минус"] * (number < 0) + _spell_integer(int(integer_part), parts[3].lower())
    if is_enabled("нп", "sn", True):
        words.append(parts[_get_plural_form(int(integer_part))])
    if fraction:
        if is_enabled("дп", "fs", False):
            words += _spell_integer(int(fraction), parts[7].lower())
        else:
            words.append(fraction)
        if is_enabled("нд", "fn", True):
            words.append(parts[4 + _get_plural_form(int(fraction))])
    text = " ".join(filter(None, words))
    return text[0].upper() + text[1:]


@global_function("СтрокаСЧислом", "StringWithNumber", only=ONEC, cost=len)
def select_plural_template(template: str, number: Number, kind: Value, spec: str = "") -> str:
    """Select the form of `template` that agrees with `number`.

    `template` lists the plural categories zero, one, two, few, many and other. Russian uses four of them.
    """
    _parse_russian_options(spec)
    forms = template.split(";")
    if len(forms) != 6:
        raise messages.ARGUMENT_VALUE(1)
    is_cardinal = NUMERIC_VALUE_TYPE.check_argument(kind, 3) is _CARDINAL and type(number) is int
    _, one, _, few, many, other = forms
    form = (one, few, many)[_get_plural_form(abs(int(number)))] if is_cardinal else other
    return form.replace("%1", to_string(number))


@global_function("ПредставлениеПериода", "PeriodPresentation", only=ONEC, cost=len)
def format_period(start: datetime, end: datetime, spec: str = "") -> str:
    options = _parse_russian_options(spec)
    financial = to_boolean(options.get("фп") or options.get("fp") or False)

    def format_date(date: datetime, pattern: str) -> str:
        return format_by_pattern(date, pattern, ONEC_RUSSIAN)

    if EMPTY_DATE in (start, end) or start > end:
        raise Unsupported("ПредставлениеПериода of an open or reversed period")
    pattern = "dd.MM.yyyy"
    if start == periods.get_month_start(start) and end == periods.get_month_end(end):
        months = (start.month, end.month)
        if months == (1, 12):
            pattern = "yyyy 'г.'"
        elif financial and start.year == end.year and months in ((1, 6), (1, 9)):
            return f"{'1 полугодие' if end.month == 6 else '9 месяцев'} {end.year} г."
        elif financial and start.month % 3 == 1 and not end.month % 3:
            pattern = "q 'квартал' yyyy 'г.'"
        else:
            pattern = "MMMM yyyy 'г.'"
    return " - ".join(dict.fromkeys((format_date(start, pattern), format_date(end, pattern))))
