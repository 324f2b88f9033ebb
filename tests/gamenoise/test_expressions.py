from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from gamenoise import GameNoiseError
from gamenoise.expressions import exact, substitute

a, b = sympy.symbols("a b")


@pytest.mark.parametrize(
    "tenth",
    [0.1, "0.1", ".1", "1e-1", " 1/10 ", Fraction(1, 10), Decimal("0.1"), np.float32(0.1)],
)
def test_decimals_are_exact(tenth):
    assert exact(tenth) == sympy.Rational(1, 10)


def test_floats_inside_expressions_are_exact():
    assert exact(0.1 * a) == a / 10
    assert exact(sympy.Float(1 / 3) * a) == exact(1 / 3) * a


@pytest.mark.parametrize("name", ["S", "N", "E", "I", "pi", "beta", "gamma", "lambda", "é", "_0"])
def test_every_name_is_a_plain_symbol(name):
    assert exact(f"{name}*{name} + 1") == sympy.Symbol(name) ** 2 + 1


def test_arithmetic_as_people_type_it():
    assert exact("\N{MINUS SIGN}a^2 + 2*b/4") == -(a**2) + b / 2
    assert exact("exp(a) / sqrt(4)") == sympy.exp(a) / 2


@pytest.mark.parametrize(
    "bad",
    [
        *("", "2a", "a b", "a.b", "a[0]", "1,5", "a//2", "__import__('os')", "f(a)", "exp(1, 2)"),
        *("9**9**9**9", "exp(exp(exp(9)))", "1e999999999", "(a+b)**100000", "2**(a+10**30)"),
        *("((a+1)**99+1)**99", "exp(10**9*log(2))", "exp(a + 10**9*log(2))", "(" * 999 + "1"),
        *("1/0", "0/0", "sqrt(-1)", "log(0)", "(-8)**(1/3)", "-" * 5000 + "1"),
        *(float("nan"), float("inf"), 1j, None, True, sympy.I, sympy.oo),
    ],
    ids=lambda bad: str(bad)[:20],
)
def test_what_is_not_quick_real_arithmetic_is_refused(bad):
    with pytest.raises(GameNoiseError):
        exact(bad)


def test_substitution_has_the_same_limits():
    with pytest.raises(GameNoiseError, match="power"):
        substitute(exact("a**a**a**a"), {"a": sympy.Integer(9)})
    with pytest.raises(GameNoiseError, match="a = 0"):
        substitute(1 / a, {"a": sympy.Integer(0)})


@given(st.lists(st.sampled_from([*"ab019.+-*/^(), e", "exp(", "log(", "max("])).map("".join))
def test_any_text_gives_an_expression_or_a_refusal(text):
    try:
        result = exact(text)
    except GameNoiseError:
        return
    assert isinstance(result, sympy.Expr)


def test_typeset_powers_and_fractions_are_numbers():
    assert exact("2²³ + ½") == exact("2^23 + 1/2")
    assert exact("x⁴ * 10⁻¹") == exact("x^4 / 10")


@pytest.mark.parametrize(
    ("text", "same"), [("abs(-3*a*exp(b))", "3*exp(b)*abs(a)"), ("abs(2^b)", "2^b"), ("abs(-2)", 2)]
)
def test_absolute_values_take_symbols_for_real(text, same):
    assert exact(text) == exact(same)
    assert not exact(text).has(sympy.re)
