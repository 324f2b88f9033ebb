import mpmath
import numpy as np
import pytest
import sympy

from gamenoise import Evolution, GameNoiseError, Learning, games, numeric, symbolic, verify
from gamenoise.verify.theory.formula import spectrum_function

x, y = sympy.symbols("x y")


def test_constant_entries_broadcast():
    values = verify.lambdify(sympy.Matrix([[1, x], [0, x * y]]), [x, "y"])([1, 2, 3], 10)
    np.testing.assert_array_equal(values, [[[1, k], [0, 10 * k]] for k in (1, 2, 3)])


def test_names_are_not_code():
    odd = [sympy.Symbol(name) for name in ("lambda", "exp", "1/0")]
    assert verify.lambdify(sympy.exp(odd[0]) * odd[1] + odd[2], odd)(0, 2, 3) == 5


def test_an_escape_time_beyond_a_float():
    near, far = verify.lambdify(sympy.hyper([1, 1], [2, sympy.S(3) / 2], -x), [x])([0, -800])
    assert near == 1
    assert abs(far / mpmath.mpf("1.07e343") - 1) < 0.005


def test_a_stray_symbol_is_named():
    with pytest.raises(GameNoiseError, match="none for y"):
        verify.lambdify(x + y, [x])


def test_a_spectrum_that_cancels_in_floats_keeps_its_digits():
    gap = sympy.Rational(10001, 10000) - sympy.cos(sympy.Symbol("omega"))
    omega = np.array([0, 0.01, 3])
    found = spectrum_function(1 / sympy.expand(gap**5), {})(omega)
    np.testing.assert_allclose(found, (1.0001 - np.cos(omega)) ** -5, rtol=1e-9)


@pytest.mark.parametrize("time", ["discrete", "continuous"])
def test_derived_orbits_are_the_numeric_ones(time):
    model = Learning(games.rock_paper_scissors(2, 1), 0.02, 0.2)
    start = [[0.6, 0.3, 0.1], [0.2, 0.2, 0.6]]
    derived = verify.Lambdified(model, time).trajectory(start, 50, every=7)
    expected = numeric.trajectory(model, start, 50, time, every=7)
    np.testing.assert_array_equal(derived.times, expected.times)
    np.testing.assert_allclose(derived.states, expected.states, atol=1e-8)


@pytest.mark.parametrize(
    "model",
    [Learning(games.hawk_dove(), 0.1, 0.2, 500), Evolution(games.hawk_dove(), "local", 2000, 1)],
    ids=["map", "flow"],
)
def test_the_langevin_equation_follows_the_process_far_from_rest(model):
    runs = 4000
    derived = verify.Lambdified(model).simulate([0.9, 0.1], 6, runs, 6, seed=0).states[:, -1, 0]
    played = numeric.simulate(model, [0.9, 0.1], 6, runs, 6, seed=1).states[:, -1, 0]
    assert derived.mean() == pytest.approx(played.mean(), abs=5 * played.std() * (2 / runs) ** 0.5)
    assert derived.var() == pytest.approx(played.var(), rel=4 * (4 / runs) ** 0.5)


def test_the_langevin_equation_stays_on_the_simplex():
    model = Evolution(games.rock_paper_scissors(), "fermi", 5, 1)
    states = verify.Lambdified(model).simulate([0.1, 0.1, 0.8], 3, 20, seed=0).states
    assert states.min() > -1e-12
    np.testing.assert_allclose(states.sum(-1), 1)


def test_a_derived_escape_time_lambdifies():
    time = symbolic.mean_escape_time(x, 1, 1)
    assert verify.lambdify(time, [x])(0.5) == pytest.approx(float(time.subs(x, 0.5)))
