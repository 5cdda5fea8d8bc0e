"""Date formatting with patterns such as `дд.ММ.гггг`."""

import re
from datetime import datetime
from typing import Final

from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.locales import INVARIANT, Locale

_DOTNET_TO_LATIN: Final = str.maketrans("дМгкчЧмср", "dMyqhHmsf")
_ONEC_TO_LATIN: Final = str.maketrans("дМгкчЧмсв", "dMyqhHmst")
_DOTNET_TOKEN: Final = r"""([dMyhHmstfFzgK])\1*|'([^']*)'|"([^"]*)"|\\(.)|(['"\\])"""
_ONEC_TOKEN: Final = r"""([dMyqhHmstдМгкчЧмсв])\1*|'([^']*)'?|"([^"]*)"?"""
_INVALID_PATTERN: Final = errors.define_dotnet_error(
    "FormatException", "Input string was not in a correct format.", ErrorKind.ARGUMENT_VALUE
)


def format_by_pattern(date: datetime, pattern: str, locale: Locale) -> str:
    """Format `date` with the value of the `ДФ` option.

    OneScript transliterates Russian pattern letters, even inside quotes, and passes the result to .NET.
    """
    if not pattern:
        return format_by_locale(date, "", locale)
    if is_onec():
        return _expand_pattern(date, pattern, locale)
    pattern = pattern.translate(_DOTNET_TO_LATIN).replace("вв", "tt").replace("/", "\\/").replace("%", "\\%")
    if len(pattern) > 1:
        return _expand_pattern(date, pattern, locale)
    return _format_by_standard_specifier(date, pattern, locale)


def format_by_locale(date: datetime, code: str, locale: Locale) -> str:
    """Format `date` with the locale's pattern for `code`, the value of the `ДЛФ` option."""
    code = code.upper()
    code = code.translate(str.maketrans("ДВ", "DT")) if not code.strip("ДВ") else code
    patterns = {
        "D": locale.date,
        "DD": locale.long_date,
        "T": locale.time,
        "DDT": f"{locale.long_date} {locale.time}",
    }
    if is_onec():
        patterns["DDD"] = locale.long_date
    return _expand_pattern(date, patterns.get(code, f"{locale.date} {locale.time}"), locale)


def _format_by_standard_specifier(date: datetime, letter: str, locale: Locale) -> str:
    """Format `date` with a one-letter standard format specifier of .NET."""
    patterns = {
        "d": locale.date,
        "D": locale.long_date,
        "f": f"{locale.long_date} {locale.short_time}",
        "FU": f"{locale.long_date} {locale.time}",
        "g": f"{locale.date} {locale.short_time}",
        "G": f"{locale.date} {locale.time}",
        "mM": locale.month_and_day,
        "oO": "yyyy-MM-ddTHH:mm:ss.fffffff",
        "rR": "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
        "s": "yyyy-MM-ddTHH:mm:ss",
        "t": locale.short_time,
        "T": locale.time,
        "u": "yyyy-MM-dd HH:mm:ssZ",
        "yY": locale.year_and_month,
    }
    for letters, pattern in patterns.items():
        if letter in letters:
            return _expand_pattern(date, pattern, INVARIANT if letter in "rR" else locale)
    raise _INVALID_PATTERN()


def _expand_pattern(date: datetime, pattern: str, locale: Locale) -> str:
    onec = is_onec()
    token = re.compile(_ONEC_TOKEN if onec else _DOTNET_TOKEN, re.DOTALL)
    has_day = any(match[0] in ("d", "dd", "д", "дд") for match in token.finditer(pattern))

    def expand_token(match: re.Match[str]) -> str:
        if match[1]:
            return _format_field(date, match[1].translate(_ONEC_TO_LATIN), len(match[0]), locale, has_day)
        if match.lastindex == 5:
            raise _INVALID_PATTERN()
        return match[match.lastindex or 0]

    return token.sub(expand_token, pattern)


def _format_field(date: datetime, letter: str, width: int, locale: Locale, has_day: bool) -> str:
    onec = is_onec()
    if letter == "d" and width > 2:
        return (locale.short_days if width == 3 else locale.days)[date.weekday()]
    if letter == "M" and width == 3:
        return (locale.short_genitive_months if has_day else locale.short_months)[date.month - 1]
    if letter == "M" and width > 3:
        return (locale.genitive_months if has_day else locale.months)[date.month - 1]
    if letter == "y":
        return str(date.year % 100 if width <= 2 else date.year).zfill(width)
    if letter in "fF":
        if width > 7:
            raise _INVALID_PATTERN()
        digits = f"{date.microsecond:06}0"[:width]
        return digits if letter == "f" else digits.rstrip("0")
    if letter == "t":
        return ("AM" if date.hour < 12 else "PM")[: 2 if onec else width]
    if letter in "zgK":
        return {"z": ("+0", "+00", "+00:00")[min(width, 3) - 1], "g": "A.D.", "K": ""}[letter]
    if letter == "q":
        return str((date.month + 2) // 3)
    numbers = {"d": date.day, "M": date.month, "H": date.hour, "m": date.minute, "s": date.second}
    return str(numbers.get(letter, date.hour % 12 or 12)).zfill(min(width, 2))
