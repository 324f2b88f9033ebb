"""Decisions of the algebra that no choice of trial values may sway."""

import pytest
import sympy
from sympy import Abs, Max, Rational, exp, log, sqrt
from sympy.abc import a, b

from gamenoise import Evolution, symbolic
from gamenoise.symbolic.algebra import satisfiability
from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.polynomials import Ring, tidy
from gamenoise.symbolic.algebra.satisfiability import example


@pytest.mark.parametrize(
    "expression",
    [
        (a + b) ** 2 - a**2 - 2 * a * b - b**2,
        (sqrt(a) + 1) ** 2 - a - 2 * sqrt(a) - 1,
        Max(a, b) - (a + b + Abs(a - b)) / 2,
        sqrt(5 + 2 * sqrt(6)) - sqrt(2) - sqrt(3),
        a * (log(6) - log(2) - log(3)),
        log(exp(a) / (1 + exp(a))) + log(1 + exp(-a)),
    ],
)
def test_an_identity_vanishes(expression):
    assert vanishes(expression)


@pytest.mark.parametrize(
    "expression",
    [
        7_919_009 * a - 1_000_003,
        Abs(a) - a,
        Max(a, 5) - 5,
        sqrt(a**2 + 2 * a + 1) - a - 1,
        1 / (1 + exp(-1000)) - 1,
        log(1 + exp(-1000)),
        a * sqrt(1 + exp(-5000)) - a,
        sympy.floor(a),
        sympy.tanh(200) - 1,
        sqrt(1 + Rational(1, 10**200)) - 1,
    ],
)
def test_what_is_small_or_zero_somewhere_does_not_vanish(expression):
    assert not vanishes(expression)


def test_an_example_meets_the_conditions_and_a_contradiction_has_none():
    assert example([sympy.Eq(sqrt(a) / b, 3), b > 1, sympy.Eq(b**2, 4)]) == {a: 36, b: 2}
    assert example([1 / sqrt(a) > 1, a**3 > 1]) is None
    assert example([exp(a * b) < 1, a > 0, log(b) > 0, b > 0]) is None


def test_a_state_that_rests_only_where_a_rate_is_cut_off_says_so():
    rates = {("A", "B"): "A*(1 + max(k - 1, 0))", ("B", "A"): "B"}
    centre = symbolic.derive(Evolution.from_rates(["A", "B"], rates)).at([0.5, 0.5])
    assert [bool(centre.conditions.subs("k", k)) for k in (0.5, 2)] == [True, False]


@pytest.mark.parametrize(("sign", "verdict"), [("+", "unstable"), ("-", "stable")])
def test_a_very_slow_mode_is_not_marginal(sign, verdict):
    rates = {("B", "A"): "B", ("A", "C"): f"A*C*(1 {sign} exp(-200))", ("C", "A"): "A*C"}
    corner = symbolic.derive(Evolution.from_rates(["A", "B", "C"], rates)).at([1, 0, 0])
    assert corner.stability == verdict


def test_a_proof_ends_when_its_processor_time_is_spent(monkeypatch):
    monkeypatch.setattr(satisfiability, "SECONDS", 0.02)
    monkeypatch.setattr(satisfiability, "PROOF_STEPS", 10**9)
    x = sympy.symbols("x:6")
    sums = [sum((k + 2) * v**n * x[k - 1] for k, v in enumerate(x)) for n in range(2, 8)]
    with pytest.raises(OverBudgetError):
        example([sympy.Eq(total, n) for n, total in enumerate(sums, 1)])
    assert example([a**2 < 0, b > 0]) is None


@pytest.mark.parametrize(
    "product", [(1 + a * b) * (b + 2), -2 * a * b**2 / 3 - 4, b * (a - b), (a + b**2) * (a - 3)]
)
def test_a_polynomial_that_is_linear_in_one_symbol_is_factored(product):
    ring = Ring([expanded := product.expand()])
    factors = [ring.expanded(factor) for factor, _ in ring.factors(ring.quotient(expanded)[0])]
    assert set(factors) == {factor for factor, _ in sympy.factor_list(product)[1]}


def test_an_exponent_that_cancels_to_minus_one_gives_a_number():
    assert tidy([sympy.E * exp(1 / (a + 1) + a / (a + 1) - 2)]) == [1]
