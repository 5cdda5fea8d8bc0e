"""The scalar functions that have a fixed signature and a Python implementation."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import partial
from typing import Final

from assay.bsl.runtime.context import charge_string
from assay.bsl.runtime.numbers import fit_number, round_to_scale
from assay.bsl.runtime.values import DATE_TYPE, NUMBER_TYPE, STRING_TYPE, BslType, Number, Value
from assay.infobase.query.errors import make_execution_error
from assay.infobase.query.sql.periods import get_date_part
from assay.infobase.query.sql.types import BOXED_NUMBER, INTEGER, STRING, StaticType
from assay.infobase.query.syntax.keywords import DATE_PART_FUNCTIONS

MAX_PRECISION: Final = 38
_INEXACT: Final = Context(prec=28, Emax=MAX_PRECISION, Emin=-MAX_PRECISION)


@dataclass(frozen=True, slots=True)
class ScalarFunction:
    implementation: Callable[..., Value]
    parameter_types: tuple[BslType, ...]
    result_type: StaticType
    optional_count: int = 0


def _get_substring(text: str, start: Number, length: Number) -> str:
    return text[max(int(start) - 1, 0) : max(int(start) - 1 + int(length), 0)]


def _get_prefix(text: str, length: Number) -> str:
    return _get_substring(text, 1, length)


def _get_suffix(text: str, length: Number) -> str:
    return text[max(len(text) - int(length), 0) :]


def _find_substring(text: str, substring: str) -> int:
    return text.lower().find(substring.lower()) + 1


def _replace_substring(text: str, old: str, new: str) -> str:
    if not old:
        return text
    parts = re.split(re.escape(old), text, flags=re.IGNORECASE)
    charge_string(len(text) + (len(parts) - 1) * len(new))
    return new.join(parts)


def _round_number(number: Number, scale: Number = 0) -> Number:
    return fit_number(round_to_scale(number, max(-MAX_PRECISION, min(int(scale), MAX_PRECISION))))


def _wrap_math_function(function: Callable[..., Decimal | float], arity: int = 1) -> ScalarFunction:
    def call_function(*numbers: Number) -> Number:
        try:
            result = Decimal(str(function(*numbers)))
            if result.is_finite():
                return fit_number(result)
        except ArithmeticError, ValueError:
            pass
        raise make_execution_error("Недопустимое значение аргумента функции")

    return ScalarFunction(call_function, (NUMBER_TYPE,) * arity, BOXED_NUMBER)


SCALAR_FUNCTIONS: Final = frozendict(
    {
        name: ScalarFunction(partial(get_date_part, name), (DATE_TYPE,), INTEGER)
        for name in DATE_PART_FUNCTIONS.values()
    },
    SUBSTRING=ScalarFunction(_get_substring, (STRING_TYPE, NUMBER_TYPE, NUMBER_TYPE), STRING),
    STRINGLENGTH=ScalarFunction(len, (STRING_TYPE,), INTEGER),
    TRIML=ScalarFunction(str.lstrip, (STRING_TYPE,), STRING),
    TRIMR=ScalarFunction(str.rstrip, (STRING_TYPE,), STRING),
    TRIMALL=ScalarFunction(str.strip, (STRING_TYPE,), STRING),
    UPPER=ScalarFunction(str.upper, (STRING_TYPE,), STRING),
    LOWER=ScalarFunction(str.lower, (STRING_TYPE,), STRING),
    LEFT=ScalarFunction(_get_prefix, (STRING_TYPE, NUMBER_TYPE), STRING),
    RIGHT=ScalarFunction(_get_suffix, (STRING_TYPE, NUMBER_TYPE), STRING),
    STRFIND=ScalarFunction(_find_substring, (STRING_TYPE, STRING_TYPE), INTEGER),
    STRREPLACE=ScalarFunction(_replace_substring, (STRING_TYPE, STRING_TYPE, STRING_TYPE), STRING),
    ROUND=ScalarFunction(_round_number, (NUMBER_TYPE, NUMBER_TYPE), BOXED_NUMBER, optional_count=1),
    INT=ScalarFunction(int, (NUMBER_TYPE,), BOXED_NUMBER),
    SQRT=_wrap_math_function(_INEXACT.sqrt),
    EXP=_wrap_math_function(_INEXACT.exp),
    LOG=_wrap_math_function(_INEXACT.ln),
    LOG10=_wrap_math_function(_INEXACT.log10),
    POW=_wrap_math_function(_INEXACT.power, arity=2),
    SIN=_wrap_math_function(math.sin),
    COS=_wrap_math_function(math.cos),
    TAN=_wrap_math_function(math.tan),
    ASIN=_wrap_math_function(math.asin),
    ACOS=_wrap_math_function(math.acos),
    ATAN=_wrap_math_function(math.atan),
)
