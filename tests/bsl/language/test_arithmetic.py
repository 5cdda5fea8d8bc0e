"""Compares arithmetic with exact fractions, on the inlined and the generic code paths."""

from fractions import Fraction
from math import trunc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bsl import ONEC, ONESCRIPT, Session, compile_module

dialects = pytest.mark.parametrize("dialect", [ONESCRIPT, ONEC])
amounts = st.integers(-(10**10), 10**10) | st.decimals(-(10**7), 10**7, places=4)
EXPRESSIONS = ("{0} + {1}", "{0} - {1}", "{0} * {1}", "{0} % {1}", "Цел({0} / {1})", "{0} < {1}", "{0} / {1}")


def evaluate_expressions(dialect, left, right):
    """Return the results of `EXPRESSIONS` with untyped parameters, and with statically typed locals."""
    body = "Р = Новый Массив;" + "".join(
        f"Р.Добавить({expression.format('А', 'Б')});" for expression in EXPRESSIONS
    )
    literals = f"А = {left:f}; Б = {right:f};".replace(".000000", "")
    source = f"""
        Функция Общая(А, Б) {body} Возврат Р КонецФункции
        Функция СПараметрами() {literals} Возврат Общая(А, Б) КонецФункции
        Функция СЛитералами() {literals} {body} Возврат Р КонецФункции"""
    module = Session(dialect).load(compile_module(source, dialect))
    return [module.call(name).items for name in ("СПараметрами", "СЛитералами")]


@dialects
@given(left=amounts, right=amounts.filter(bool))
def test_operators_are_exact_and_division_has_27_digits(dialect, left, right):
    a, b = Fraction(left), Fraction(right)
    integer_quotient = trunc(a / b)
    for *exact, quotient in evaluate_expressions(dialect, left, right):
        assert list(map(Fraction, exact)) == [
            a + b,
            a - b,
            a * b,
            a - integer_quotient * b,
            integer_quotient,
            a < b,
        ]
        assert abs(Fraction(quotient) - a / b) <= max(abs(a / b), 1) / 10**27
