"""Past the budget, results are implicit, short, and still turn into numbers."""

import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import networkx
import numpy as np
import pytest
import sympy
from scipy.linalg import solve_discrete_lyapunov

from gamenoise import Game, GameNoiseError, Learning, games, symbolic
from gamenoise.symbolic.algebra import budget, decimals
from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.linear.entries import Covariance
from gamenoise.symbolic.linear.modes import Modes

GENERAL = Game.symmetric([[f"a{i}{j}" for j in range(3)] for i in range(3)])


def test_a_general_game_has_a_short_covariance_that_evaluates_in_a_thread():
    point = symbolic.derive(Learning(GENERAL)).at()
    with ThreadPoolExecutor(1) as pool:
        covariance = pool.submit(lambda: point.covariance).result()
    assert is_implicit(covariance)
    assert len(str(covariance)) < 300
    assert "Lyapunov equation" in symbolic.latex(covariance)
    symbols = sorted(covariance.free_symbols, key=str)
    numbers = np.random.default_rng(0).uniform(0.2, 0.4, len(symbols))
    values = dict(zip(symbols, map(sympy.Float, numbers), strict=True))
    J, D = (np.array(matrix.xreplace(values), float) for matrix in (point.jacobian, point.noise))
    expected = solve_discrete_lyapunov(J, D)
    assert np.array(covariance.xreplace(values), float) == pytest.approx(expected)
    assert sympy.lambdify(symbols, covariance[0, 1])(*numbers) == pytest.approx(expected[0, 1])


def test_eigenvalues_without_radicals_stay_short():
    game = Game.symmetric([[0, "a", "b", 1], ["a", 1, 0, "b"], [1, "b", "a", 0], ["b", 0, 1, "a"]])
    game = Game.bimatrix(
        game.payoffs[0], np.array([[1, 2, 0, 4], [2, 0, 4, 1], [0, 4, 1, 2], [4, 1, 2, 0]])
    )
    point, values = symbolic.derive(Learning(game)).at([0.25] * 4), {"a": 2, "b": -3}
    values |= {"alpha": 0.1, "beta": 0.3}
    assert max(len(str(value)) for value in point.eigenvalues) < 1000
    expected = np.poly(np.array(point.jacobian.subs(values), float))
    assert np.poly([complex(value.subs(values)) for value in point.eigenvalues]) == pytest.approx(
        expected
    )
    polynomial = point.characteristic_polynomial.subs(values).as_poly(point.eigenvalue_symbol)
    assert np.array(polynomial.all_coeffs(), float) == pytest.approx(expected)


def test_every_result_is_the_same_without_any_room_for_algebra(monkeypatch):
    game = Game.bimatrix([[1, -2], [0, "a"]], [[-1, 1], [2, 0]])
    values = {"a": 1.5, "alpha": 0.3, "beta": 0.2, "x": 0.4, "y": 0.3, "omega": 0.5}

    def results():
        point = symbolic.derive(Learning(game)).at()
        found = [*point.covariance, *point.mean_shift, *point.spectrum("omega"), point.resonance]
        numbers = [complex(entry.subs(values)) for entry in found + point.eigenvalues]
        return numbers, point.stability.subs(values), point

    numbers, stable, point = results()
    assert not is_implicit(point.covariance)
    monkeypatch.setattr(budget, "READABLE_TERMS", 1)
    implicit_numbers, implicit_stable, point = results()
    assert is_implicit(point.covariance)
    assert is_implicit(point.eigenvalues)
    assert implicit_numbers == pytest.approx(numbers)
    assert stable is implicit_stable is sympy.true
    assert {t.kind for t in point.critical("alpha") if t.implicit} == {
        "fold",
        "flip",
        "neimark-sacker",
    }


@pytest.mark.parametrize(
    "game", [games.best_shot(networkx.path_graph(100)), Game.group([list(range(30))] * 2)]
)
def test_a_model_too_large_for_algebra_is_refused(game):
    with pytest.raises(GameNoiseError, match=r"numeric\.fixed_points"):
        symbolic.derive(Learning(game))


@pytest.mark.parametrize("time", ["discrete", "continuous"])
@pytest.mark.parametrize("a", [-2, 1, 3])
def test_a_critical_memory_loss_without_a_formula_still_evaluates(monkeypatch, time, a):
    game = Game.symmetric([[2, "a", 1], [1, 2, "a"], ["a", 1, 2]])
    point, values = symbolic.derive(Learning(game), time).at(["1/3"] * 3), {"a": a, "beta": 0.25}
    monkeypatch.setattr(Modes, "margins", None)
    (threshold,) = (t for t in point.critical("alpha") if t.conditions.subs(values))
    assert is_implicit(threshold.value)
    assert (threshold.kind == "branch point") == (a == 1)
    values["alpha"] = threshold.value.subs(values)
    rates = np.linalg.eigvals(np.array(point.jacobian.subs(values), float)).astype(complex)
    leading = max(np.log(rates) if time == "discrete" else rates, key=np.real)
    assert leading.real == pytest.approx(0, abs=1e-12)
    assert abs(leading.imag) == pytest.approx(float(threshold.frequency.subs(values)), abs=1e-7)


def test_a_large_implicit_result_is_lambdified_over_arrays():
    a, rates = sympy.Symbol("a"), np.array([1.0, 2.0])
    variance = Covariance.matrix(6, [0], -a * sympy.eye(6), sympy.eye(6))[0, 0]
    assert sympy.lambdify(a, variance)(rates) == pytest.approx(1 / (2 * rates))


def test_threads_keep_their_own_precision():
    def root(digits):
        return decimals.polynomial_roots([sympy.Integer(c) for c in (-2, 0, 1)], 4 * digits)[1]

    wanted, interval = [10, 300] * 200, sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            roots = list(pool.map(root, wanted))
    finally:
        sys.setswitchinterval(interval)
    assert all(abs(z**2 - 2) < 10.0**-digits for z, digits in zip(roots, wanted, strict=True))
    assert flint.ctx.prec == 53
