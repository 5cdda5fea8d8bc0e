"""`Формат`: formatting of numbers, dates and booleans."""

import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.date_format import format_by_locale, format_by_pattern
from assay.bsl.library.locales import find_locale
from assay.bsl.library.templates import parse_options
from assay.bsl.runtime.context import charge_string
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.numbers import EXACT, MAX_DIGITS, fit_number, get_scale, round_to_scale
from assay.bsl.runtime.values import EMPTY_DATE, Number, Value

_RUSSIAN_OPTION_NAMES: Final = frozendict(
    {
        "l": "л",
        "bf": "бл",
        "bt": "би",
        "nd": "чц",
        "nfd": "чдц",
        "ns": "чс",
        "nds": "чрд",
        "ngs": "чрг",
        "nz": "чн",
        "ng": "чг",
        "nlz": "чвн",
        "nn": "чо",
        "nf": "чф",
        "de": "дп",
        "df": "дф",
        "dlf": "длф",
    }
)
_NEGATIVE_TEMPLATES: Final = frozendict({"0": "({})", "2": "- {}", "3": "{}-", "4": "{} -"})

type Options = Mapping[str, str]


@global_function("Формат", "Format", intrinsic=True, only=ONEC)
def format_with_optional_spec(value: Value, spec: str = "") -> str:
    return format_value(value, spec)


@global_function("Формат", "Format", intrinsic=True)
def format_value(value: Value, spec: str) -> str:
    text = _apply_format(value, spec)
    charge_string(len(text))
    return text


def _apply_format(value: Value, spec: str) -> str:
    options = {_RUSSIAN_OPTION_NAMES.get(name, name): option for name, option in parse_options(spec).items()}
    value_class = type(value)
    if value_class is int or value_class is Decimal:
        return _format_number(value, options)
    if value_class is datetime:
        return _format_date(value, options)
    if value_class is bool:
        text = options.get("би" if value else "бл")
        return find_locale(options.get("л") if is_onec() else None).booleans[value] if text is None else text
    return to_string(value)


def _format_date(date: datetime, options: Options) -> str:
    locale = find_locale(options.get("л"))
    if date == EMPTY_DATE:
        return options.get("дп", "")
    if "дф" in options and (is_onec() or "длф" not in options):
        return format_by_pattern(date, options["дф"], locale)
    return format_by_locale(date, options.get("длф", ""), locale)


def _parse_digit_count(option: str) -> int:
    return max(-MAX_DIGITS, min(int(option), MAX_DIGITS)) if re.fullmatch(r"[-+]?[0-9]{1,9}", option) else 0


def _format_number(number: Number, options: Options) -> str:
    onec = is_onec()
    locale = find_locale(options.get("л"))
    zero_text = options.get("чн")
    # In 1C an empty `ЧН` means that zero is formatted like any other number.
    if not number and (zero_text != "" or not onec):
        return "" if zero_text is None else zero_text or "0"
    if onec and "чс" in options:
        number = fit_number(EXACT.scaleb(number, -_parse_digit_count(options["чс"])))
    integer_part, fraction = _split_digits(number, options)
    is_zero = not (integer_part + fraction).strip("0")
    if is_zero and not onec:
        return "" if zero_text is None else zero_text or "0"
    group_separator = options.get("чрг", "")[:1] or locale.group_separator
    text = _group_digits(integer_part, options.get("чг"), group_separator)
    if fraction:
        text += (options.get("чрд", "")[:1] or locale.decimal_separator) + fraction
    if number < 0 and not is_zero:
        text = _NEGATIVE_TEMPLATES.get(options.get("чо", ""), "-{}").format(text)
    return re.sub("[ЧN]", lambda _: text, options["чф"], count=1) if onec and options.get("чф") else text


def _split_digits(number: Number, options: Options) -> tuple[str, str]:
    """Return the integer digits and the fraction digits. A number that exceeds `ЧЦ` becomes all nines."""
    total_digits = max(_parse_digit_count(options.get("чц", "")), 0)
    has_precision = "чц" in options or "чдц" in options
    scale = max(_parse_digit_count(options.get("чдц", "")), 0) if has_precision else get_scale(number)
    if total_digits:
        scale = min(scale, total_digits)
    integer_part, _, fraction = f"{round_to_scale(number, scale).copy_abs():f}".partition(".")
    if total_digits:
        integer_digits = total_digits - scale
        if len(integer_part.lstrip("0")) > integer_digits:
            return "9" * integer_digits, "9" * scale
        integer_part = integer_part.zfill(integer_digits) if "чвн" in options else integer_part
        return integer_part if integer_digits else "", fraction
    return integer_part, fraction


def _group_digits(digits: str, grouping: str | None, separator: str) -> str:
    """Insert `separator` between groups of digits.

    `grouping` is the `ЧГ` option: the size of the least significant group, then the size of the others. With
    a single size, only the least significant group is separated.
    """
    sizes = [3, 3] if grouping is None else [int(size) for size in re.findall("[0-9]{1,9}", grouping)[:2]]
    if not sizes or not sizes[0]:
        return digits
    primary_size = sizes[0]
    secondary_size = (sizes[1] or primary_size) if len(sizes) > 1 else len(digits)
    head, groups = digits[:-primary_size], [digits[-primary_size:]]
    groups += (head[max(end - secondary_size, 0) : end] for end in range(len(head), 0, -secondary_size or -1))
    return separator.join(reversed(groups))
