"""The theory of populations, against the paper, known results and exact chains."""

import numpy as np
import pytest
import sympy
from scipy.stats import binom
from sympy.abc import x, y

from gamenoise import Evolution, Game, GameNoiseError, WrightFisher, games, symbolic

QUARTER = sympy.Rational(1, 4)
GROUP = Game.group([[2, 3, 1, 0], [0, 1, 2, 3]])


def test_two_populations_have_the_equations_of_the_paper():
    theory = symbolic.derive(Evolution(games.hawk_dove(), selection=1, populations=2))
    flow = sympy.Matrix([x * (1 - x) * (1 - 2 * y), y * (1 - y) * (1 - 2 * x)]) / 2
    assert (theory.equations.right_sides - flow).expand().is_zero_matrix
    assert (theory.transitions[0].rate - x * (1 - x) * (3 - 2 * y) / 4).expand() == 0
    centre, *corners = theory.fixed_points()
    assert centre.jacobian == sympy.Matrix([[0, -QUARTER], [-QUARTER, 0]])
    assert centre.noise == sympy.eye(2) / 4
    assert [p.stability for p in corners] == ["unstable", "stable", "stable", "unstable"]
    assert corners[1].covariance.is_zero_matrix


def test_one_population_has_the_equations_of_the_paper():
    centre = symbolic.derive(Evolution(games.hawk_dove(), selection=1)).at([0.5, 0.5])
    assert (centre.eigenvalues, centre.noise[0], centre.stability) == (
        [-QUARTER],
        QUARTER,
        "stable",
    )


def test_no_eigenvalue_comes_from_off_the_simplex():
    model = Evolution(Game.symmetric([[-4, -1], [-3, -2]]), selection=1)
    assert symbolic.derive(model).at([0.5, 0.5]).eigenvalues == [sympy.Rational(-1, 2)]


@pytest.mark.parametrize(
    ("rule", "w", "drift"), [("moran", "1/2", "-3/26"), ("local", 0.1, "-3/80")]
)
def test_each_rule_has_its_own_flow(rule, w, drift):
    equations = symbolic.derive(Evolution(games.prisoners_dilemma(), rule, selection=w)).equations
    assert equations[0].rhs.subs(x, sympy.S.Half) == sympy.Rational(drift)


def test_a_centre_is_marginal():
    a, b, c = sympy.symbols("a b c", positive=True)
    game = Game.symmetric([[0, c, -b], [-c, 0, a], [b, -a, 0]])
    centre = symbolic.derive(Evolution(game, selection=1)).fixed_points()[0]
    assert centre.flat == (a / (a + b + c), b / (a + b + c), c / (a + b + c))
    assert centre.stability == "marginal"
    assert sympy.cancel(centre.resonance**2 - a * b * c / (a + b + c)) == 0
    with pytest.raises(GameNoiseError, match="marginal"):
        centre.spectrum(1)


def test_optional_public_goods_cycle_about_one_point():
    def payoffs(cooperators, loners):
        if loners == 4:
            return 1, 1, 1
        share = sympy.Rational(3, 5 - loners)
        return share * (cooperators + 1) - 1, share * cooperators, 1

    counts = [(c, 4 - c - n, n) for n in range(5) for c in range(5 - n)]
    game = Game.group([{k: payoffs(k[0], k[2])[s] for k in counts} for s in range(3)])
    points = symbolic.derive(Evolution(game, selection=0.1)).fixed_points()
    assert points.complete
    assert len(points) == 4
    assert np.array(points[0].flat, float) == pytest.approx([0.26933011838] * 2 + [0.46133976324])
    assert points[0].stability == "marginal"
    assert float(points[0].resonance) == pytest.approx(0.03421468905630648, rel=1e-12)


def stationary_moments(model, size):
    """From the exact chain of two strategies: the mean and N times the variance."""
    shares, state = np.arange(size + 1) / size, model.general_state
    if isinstance(model, WrightFisher):
        chance = sympy.lambdify(x, model.offspring(state)[0])(shares)
        step = binom.pmf(np.arange(size + 1), size, chance[:, np.newaxis])
        weights = np.ones(size + 1)
        for _ in range(600):
            weights = weights @ step
    else:
        up, down = (sympy.lambdify(x, move.rate)(shares) for move in model.transitions(state))
        logarithms = np.cumsum([0, *np.log(up[:-1] / down[1:])])
        weights = np.exp(logarithms - logarithms.max())
    mean = np.average(shares, weights=weights)
    return mean, size * np.average((shares - mean) ** 2, weights=weights)


@pytest.mark.parametrize(
    "model",
    [
        Evolution(GROUP, "local", selection=0.25, mutation=0.1, self_interaction=False),
        Evolution(GROUP, "fermi", selection=1, mutation=0.02, self_interaction=False),
        Evolution(games.hawk_dove(1, 3), "moran", selection=0.3, mutation=0.05),
        WrightFisher(GROUP, selection=0.5, mutation=0.05, self_interaction=False),
    ],
    ids=lambda model: model.name,
)
def test_variance_and_mean_shift_are_those_of_the_exact_chain(model):
    size = 800 if isinstance(model, WrightFisher) else 20_000
    (point,) = symbolic.derive(model).fixed_points()
    mean, variance = stationary_moments(model.subs(N=size), size)
    assert float(point.covariance[0]) == pytest.approx(variance, rel=10 / size)
    assert float(point.mean_shift[0]) == pytest.approx(
        size * (mean - float(point.flat[0])), rel=40 / size
    )


def test_given_rates_may_depend_on_the_size():
    model = Evolution.from_rates(["A", "B"], {("B", "A"): "B*(1 + k/N)", ("A", "B"): "A"})
    (point,) = symbolic.derive(model).fixed_points()
    assert point.mean_shift[0] == sympy.Symbol("k") / 4
    assert point.covariance[0] == QUARTER


def test_the_general_point_of_the_fermi_rule_has_no_exponentials():
    game = Game.bimatrix([["a", 1, 0], [2, 0, "b"]], [[0, 1, "c"], [3, 0, 1]])
    fermi, local = (
        symbolic.derive(Evolution(game, rule, populations=2)).at() for rule in ("fermi", "local")
    )
    assert not fermi.jacobian.has(sympy.exp)
    # Where payoffs are equal, the two rules have the slopes 1/4 and 1/2.
    assert (2 * fermi.jacobian - local.jacobian)[0, 1:].expand().is_zero_matrix
