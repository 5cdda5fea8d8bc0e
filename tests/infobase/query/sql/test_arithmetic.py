from decimal import Decimal
from fractions import Fraction
from operator import add, mul, sub
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

OPERATORS = {"+": (add, 1), "-": (sub, 1), "*": (mul, 2)}


class Expression(NamedTuple):
    text: str
    value: Fraction
    precedence: int = 3


def combine_expressions(left, operator, right):
    """Return `left operator right`, with only the parentheses that precedence requires."""
    function, precedence = OPERATORS[operator]
    left_text = left.text if left.precedence >= precedence else f"({left.text})"
    right_text = right.text if right.precedence > precedence else f"({right.text})"
    return Expression(f"{left_text} {operator} {right_text}", function(left.value, right.value), precedence)


NUMBERS = st.decimals(0, 10**17, places=3).map(lambda number: Expression(f"{number:f}", Fraction(number)))
EXPRESSIONS = st.recursive(
    NUMBERS | st.just(Expression("Цена", Fraction("10.5"))) | st.just(Expression("-Цена", Fraction("-10.5"))),
    lambda operands: st.builds(combine_expressions, operands, st.sampled_from(list(OPERATORS)), operands),
    max_leaves=8,
)


@settings(max_examples=150)
@given(EXPRESSIONS)
def test_arithmetic_follows_precedence_and_is_exact(create_shop, expression):
    shop = create_shop()
    with shop.session.activate():
        shop.insert_master_data()
        [(value,)] = shop.fetch_rows(f"ВЫБРАТЬ {expression.text} ИЗ Справочник.Книги ГДЕ Ссылка = &Нос")
    assert isinstance(value, int | Decimal)
    assert Fraction(value) == expression.value
