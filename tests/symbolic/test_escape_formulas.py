from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from gamenoise import GameNoiseError, symbolic


@pytest.mark.parametrize(
    ("w", "dimension", "time"),
    [
        (-30, 1, 1759490504747.883),
        (-10, 1, 6545.765063410786),
        (-3, 1, 11.361925657147212),
        (-1, 1, 1.4452456133883473),
        (-0.1, 1, 0.10342416136647352),
        (0.1, 1, 0.09675368414970509),
        (1, 1, 0.7394416300990793),
        (3, 1, 1.4147469141244107),
        (10, 1, 2.1057151592798644),
        (100, 1, 3.281821034991977),
        (1000, 1, 4.435382464688457),
        (-10, 4, 143.90129800165528),
        (-1, 4, 0.2998101614976793),
        (1, 4, 0.2143600790628054),
        (10, 4, 0.989900187435766),
    ],
)
def test_known_times(w, dimension, time):
    formula = symbolic.mean_escape_time(sympy.sign(w), f"1/{abs(w)}", 1, dimension)
    assert float(formula) == pytest.approx(time, rel=1e-12)


@pytest.mark.parametrize(("w", "time"), [(1e4, 22.34760079), (1e6, 31.55804017)])
def test_where_the_integrand_overflows(w, time):
    assert float(symbolic.mean_escape_time(0.25, 0.25 / w, 1)) == pytest.approx(time, rel=1e-9)


def test_huge_times_keep_all_their_digits():
    rate = -(sympy.Integer(10) ** 30) / 3
    time = symbolic.mean_escape_time(rate, 1, 1).evalf(25)
    with mpmath.workdps(80):
        w = mpmath.mpf(10) ** 30 / 3
        assert abs(time / (mpmath.sqrt(mpmath.pi / w) * mpmath.exp(w) / (2 * w)) - 1) < 1e-23


def test_the_neutral_case_survives_substitution():
    formula = symbolic.mean_escape_time("lambda", "s", "R", 3)
    rate, s, R = sympy.symbols("lambda s R")
    assert formula.subs(rate, 0) == R**2 / (3 * s)


@given(st.fractions("1/10", 20, max_denominator=10), st.sampled_from([1, -1]))
def test_the_integral_equals_the_series(size, sign):
    arguments = sign * size, 0.5, 0.7
    integral = sympy.lambdify([], symbolic.escape_integral(*arguments), "mpmath")()
    assert float(symbolic.mean_escape_time(*arguments)) == pytest.approx(float(integral), rel=1e-12)


@pytest.mark.parametrize("dimension", [1, 3])
def test_any_start_solves_the_backward_equation(dimension):
    x = sympy.Symbol("x")
    time = symbolic.escape_time_from(x, -2, 0.5, 1, dimension)
    pull = -2 * x + (dimension - 1) / (4 * x)
    residual = pull * time.diff(x) + time.diff(x, 2) / 4
    assert float(residual.subs(x, sympy.Rational(2, 5))) == pytest.approx(-1, rel=1e-12)
    assert time.subs(x, 1) == 0


@pytest.mark.parametrize("d", [1, 2, 4, 10, 50])
def test_asymptotes_hold_at_the_ends_of_their_ranges(d):
    near = sympy.Rational(d + 2, 12)
    ends = [("logarithmic", 3 * d + 3), ("exponential", -5 * d - 10)]
    for name, w in [*ends, ("linear", near), ("linear", -near)]:
        asymptote = symbolic.escape_asymptotes(w, 1, 1, d)[name]
        assert asymptote.valid
        exact = symbolic.mean_escape_time(w, 1, 1, d)
        assert float(asymptote.refined / exact) == pytest.approx(1, abs=0.01)


def test_leading_asymptotes_are_eqs_54_and_56():
    growth = symbolic.escape_asymptotes(2, 1, 3)["logarithmic"].leading
    assert sympy.simplify(growth - (sympy.log(72) + sympy.EulerGamma) / 4) == 0
    barrier = symbolic.escape_asymptotes(-2, 1, 3)["exponential"].leading
    assert sympy.simplify(barrier - sympy.sqrt(sympy.pi / 18) * sympy.exp(18) / 4) == 0


@pytest.mark.parametrize("arguments", [(1, 0, 1), (1, 1, -1), (1, 1, 1, 1.5), ("a b", 1, 1)])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(GameNoiseError):
        symbolic.mean_escape_time(*arguments)


def test_evaluation_leaves_the_precision_of_other_threads_alone():
    formulas = [symbolic.mean_escape_time(-k, 1, 1, 3) for k in range(1, 40)]
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(lambda: [formula.evalf(300) for formula in formulas])
        while not job.done():
            seen.add(mpmath.mp.prec)
    assert len(job.result()) == 39
    assert seen <= {53}
