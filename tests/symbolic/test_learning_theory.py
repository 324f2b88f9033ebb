"""The theory of learning, against the papers, differentiation and enumeration."""

import itertools
import pickle

import mpmath
import networkx
import numpy as np
import pytest
import sympy
from sympy.abc import alpha, beta, omega

from gamenoise import ExperienceWeighted, Game, GameNoiseError, Learning, games, symbolic

CYCLE = Game.symmetric([[0, "-l", "w"], ["w", 0, "-l"], ["-l", "w", 0]])
CENTRE = ["1/3"] * 3
TWO_BY_THREE = Game.bimatrix([[1, -2, 0.5], [0, 1.5, -1]], [[-1, 1, 0.3], [2, -0.5, 0]])
UNEVEN = {
    "two by three": Learning(TWO_BY_THREE, alpha=[0.2, 0.3], beta=[0.15, 0.1], N=[4, 2]),
    "experience": ExperienceWeighted(TWO_BY_THREE, alpha=0.3, beta=0.2, delta=[0.4, 0], N=[2, 5]),
    "group": Learning(Game.group([[0, 1, 4, 2], [1, 2, 0, 1]]), alpha=0.3, beta=0.2, N=1),
    "graph": Learning(games.best_shot(networkx.lollipop_graph(3, 1), 2, 1), 0.4, 0.2, N=1),
}


def floats(matrix):
    return np.array(matrix, complex).real


def at(point, expression):
    kept = [x for vector in point.state for x in vector[:-1]]
    return expression.subs(dict(zip(point.variables, kept, strict=True)))


def test_hawk_dove_has_the_eigenvalues_and_noise_of_the_paper():
    centre = symbolic.derive(Learning(games.hawk_dove())).fixed_points()[0]
    assert set(centre.eigenvalues) == {1 - alpha + beta / 4, 1 - alpha - beta / 4}
    assert centre.noise == sympy.eye(2) * beta**2 / 64
    assert centre.stability.subs({"alpha": 0.03, "beta": 0.1})
    assert not centre.stability.subs({"alpha": 0.02, "beta": 0.1})


def test_rock_paper_scissors_has_the_linear_theory_of_the_paper():
    points = symbolic.derive(Learning(games.rock_paper_scissors())).fixed_points()
    (centre,) = points
    turn, values = sympy.I * beta / sympy.sqrt(3), {"alpha": 0.01, "beta": 0.1}
    assert points.complete
    assert centre.eigenvalues == [1 - alpha + turn, 1 - alpha - turn] * 2
    power = centre.spectrum(omega)[0, 0].subs(values)
    found = [
        centre.covariance[0, 0].subs(values),
        centre.resonance.subs(values),
        power.subs(omega, 0.058249182986490435),
        power.subs(omega, 0),
    ]
    expected = [0.0447127207690588, 0.05825222992218664, 5.380514296452996, 0.21574973031283712]
    assert floats(found) == pytest.approx(expected, rel=1e-11)


def test_the_map_and_the_flow_have_their_own_variances():
    values = {"w": 2, "l": 1, "alpha": 0.05, "beta": 0.1}
    variances = [
        symbolic.derive(Learning(CYCLE), time).at(CENTRE).covariance[0, 0].subs(values)
        for time in ("discrete", "continuous")
    ]
    assert floats(variances) == pytest.approx([0.02200, 0.01944], abs=5e-6)


def test_the_general_two_by_two_flow_has_a_short_variance():
    game = Game.symmetric([["R", "S"], ["T", "P"]])
    point = symbolic.derive(Learning(game), "continuous").at(["x", "1 - x"])
    D, g = point.abbreviations
    variance = point.abbreviated(point.covariance[0, 0])
    expected = alpha * beta**2 * D**2 * g**3 / (2 * (alpha**2 - beta**2 * D**2 * g**2))
    assert sympy.cancel(variance - expected) == 0
    assert variance.subs(point.abbreviations) == point.covariance[0, 0]


def test_the_prisoners_dilemma_has_the_linear_theory_of_the_paper():
    points = symbolic.derive(Learning(games.prisoners_dilemma(), 0.5, 0.5)).fixed_points()
    (point,) = points
    spectrum = [point.spectrum(w)[0, 0] for w in (0, sympy.pi / 2, sympy.pi)]
    found = [point.state[0][1], point.noise[0, 0], *point.eigenvalues, point.covariance[0, 0]]
    expected = [0.773249355165652, 0.0013475481759940336, 0.5876673949507777, 0.4123326050492223]
    expected += [0.0018410111435979081, 0.005913925595755887, 0.0010766821908818828]
    assert points.complete
    assert floats(found + spectrum) == pytest.approx([*expected, 0.0006050826990543507], rel=1e-13)


def test_an_asymmetric_game_has_its_known_variance_and_cross_spectrum():
    (point,) = symbolic.derive(Learning(TWO_BY_THREE, alpha=0.2, beta=0.15)).fixed_points()
    assert floats(point.state[1]) == pytest.approx([0.411984956004, 0.299939559368, 0.288075484628])
    assert float(point.covariance[1, 1]) == pytest.approx(0.01597959060824371, rel=1e-11)
    J, D = floats(point.jacobian), floats(point.noise)
    G = np.linalg.inv(np.exp(0.3j) * np.eye(3) - J)
    for spectrum in (point.spectrum(0.3), point.spectrum(omega).subs(omega, 0.3)):
        assert np.array(spectrum, complex) == pytest.approx(G @ D @ G.conj().T)


@pytest.mark.parametrize("time", ["discrete", "continuous"])
@pytest.mark.parametrize("name", UNEVEN)
def test_the_jacobian_is_the_derivative_of_the_equations(name, time):
    theory = symbolic.derive(UNEVEN[name], time)
    point = theory.fixed_points()[0]
    slopes = at(point, theory.equations.right_sides.jacobian(theory.variables))
    assert floats(point.jacobian) == pytest.approx(floats(slopes), abs=1e-14)


@pytest.mark.parametrize("time", ["discrete", "continuous"])
def test_the_jacobian_is_the_derivative_on_the_boundary_too(time):
    theory = symbolic.derive(Learning(TWO_BY_THREE, alpha=0, beta=0.3), time)
    slopes = theory.equations.right_sides.jacobian(theory.variables)
    for point in theory.fixed_points():
        assert floats(point.jacobian) == pytest.approx(floats(at(point, slopes)), abs=1e-14)


@pytest.mark.parametrize("name", UNEVEN)
def test_the_noise_is_that_of_all_profiles_of_a_round(name):
    model = UNEVEN[name]
    point = symbolic.derive(model).fixed_points()[0]
    vectors, moves, chances = [floats(vector) for vector in point.state], [], []
    for profile in itertools.product(*map(range, model.shape)):
        pure = np.concatenate([np.eye(n)[s] for n, s in zip(model.shape, profile, strict=True)])
        rewards = np.split(model.reinforcement(pure), np.cumsum(model.shape)[:-1])
        own = zip(model.floats("beta"), vectors, rewards, strict=True)
        moves.append(np.concatenate([(b * x * (u - x @ u))[:-1] for b, x, u in own]))
        chances.append(np.prod([x[s] for x, s in zip(vectors, profile, strict=True)]))
    sizes = np.repeat(model.floats("N"), np.array(model.shape) - 1)
    expected = np.cov(moves, rowvar=False, aweights=chances, ddof=0)
    assert floats(point.noise) == pytest.approx(
        expected * sizes[0] / np.maximum.outer(sizes, sizes)
    )


def test_the_mean_shift_is_the_second_order_of_the_map():
    """Without memory, x' = logistic(beta V(the other's batch)), and the mean is a finite sum."""
    from scipy.special import expit
    from scipy.stats import binom

    size, (point,) = 2000, symbolic.derive(Learning(games.prisoners_dilemma(), 1, 1)).fixed_points()
    states = expit(-1 - np.arange(size + 1) / size)
    chances = np.full(size + 1, 1 / (size + 1))
    step = binom.pmf(np.arange(size + 1), size, states[:, np.newaxis])
    for _ in range(30):
        chances = chances @ step
    shift = size * (chances @ states - float(point.flat[0]))
    assert float(point.mean_shift[0]) == pytest.approx(shift, rel=2e-3)


def test_shared_neighbours_correlate_the_noise(fig8_graph):
    point = symbolic.derive(Learning(games.best_shot(fig8_graph), r=2)).at([0.5, 0.5])
    adjacency = networkx.to_numpy_array(fig8_graph, dtype=int)
    assert point.noise == sympy.Matrix(2 ** (adjacency @ adjacency) - 1) * beta**2 / 16
    assert float(point.subs(beta=0.1).covariance.trace()) == pytest.approx(0.16121282560091502)


def test_a_hub_costs_no_more_than_its_edges():
    point = symbolic.derive(Learning(games.best_shot(networkx.star_graph(25)), 0.5, 0.1)).at()
    assert point.noise[0, 0].free_symbols == set(point.variables)


@pytest.mark.parametrize("time", ["discrete", "continuous"])
@pytest.mark.parametrize("game", [CYCLE, TWO_BY_THREE, games.hawk_dove()])
def test_the_autocorrelation_is_the_propagated_covariance(game, time):
    from scipy.linalg import expm

    values = {"w": 2, "l": 1} if game.symbols else {}
    point = symbolic.derive(Learning(game, 0.2, 0.15), time).fixed_points()[0]
    J, C = floats(point.jacobian.subs(values)), floats(point.covariance.subs(values))
    for lag in (2, 7):
        expected = (np.linalg.matrix_power(J, lag) if time == "discrete" else expm(J * lag)) @ C
        assert floats(point.autocorrelation(-lag).subs(values)) == pytest.approx(expected.T)
    assert floats(point.autocorrelation("t").subs(values | {"t": 7})) == pytest.approx(expected)


def test_an_unstable_point_has_no_covariance():
    centre = symbolic.derive(Learning(games.hawk_dove(), 0.01, 0.1)).at([0.5, 0.5])
    with pytest.raises(GameNoiseError, match=r"unstable.*alpha above 0\.025"):
        centre.covariance  # noqa: B018


def test_results_survive_pickling():
    theory = symbolic.derive(Learning(games.hawk_dove()))
    points = theory.fixed_points()
    for result in (theory, theory.equations, points, points[0], points[0].critical("alpha")):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize(
    ("game", "state"),
    [
        (Game.symmetric([np.roll([0, 2, -1, 2, -1], k) for k in range(5)]), ["1/5"] * 5),
        (Game.zero_sum([[2, -1], [-1, 1]]), None),
    ],
)
def test_eigenvalues_that_always_rotate_are_lambdified_for_floats(game, state):
    point = symbolic.derive(Learning(game)).at(state)
    symbols = sorted(point.jacobian.free_symbols, key=str)
    function = sympy.lambdify(symbols, [point.eigenvalues, point.jacobian])
    eigenvalues, jacobian = function(*[0.3] * len(symbols))
    assert np.poly(eigenvalues) == pytest.approx(np.poly(jacobian))


@pytest.mark.parametrize("time", ["discrete", "continuous"])
def test_formulas_that_rotate_for_some_values_are_lambdified_for_floats(time):
    game = Game.bimatrix([["a", 0], [0, "a"]], [["b + c", 0], [0, "b + c"]])
    point = symbolic.derive(Learning(game, 0.3, 0.2), time).at([0.5, 0.5])
    first, second = (value.subs("c", 1) for value in point.eigenvalues)
    a, b, c, t = sympy.symbols("a b c t")
    payoffs = np.array([-2.0, 3.0])
    found = np.transpose(sympy.lambdify([a, b], [first, second])(payoffs, 0.5))
    correlation = sympy.lambdify([a, b, c, t], point.autocorrelation(t))
    for payoff, eigenvalues in zip(payoffs, found, strict=True):
        numbers = point.subs(a=payoff, b=0.5, c=1)
        assert np.poly(eigenvalues) == pytest.approx(np.poly(floats(numbers.jacobian)))
        assert correlation(payoff, 0.5, 1.0, 5) == pytest.approx(floats(numbers.autocorrelation(5)))


def test_such_an_eigenvalue_behaves_as_a_plain_formula():
    game = Game.bimatrix([["a", 0], [0, "a"]], [["b", 0], [0, "b"]])
    value = symbolic.derive(Learning(game), "continuous").at([0.5, 0.5]).eigenvalues[0]
    a, b = sympy.symbols("a b")
    plain = -alpha + beta * sympy.sqrt(a * b) / 2
    assert sympy.simplify(value - plain) == sympy.simplify(value.diff(a) - plain.diff(a)) == 0
    assert sympy.solve(value, a) == sympy.solve(plain, a)
    assert symbolic.latex(value) == symbolic.latex(plain)
    assert sympy.sympify(str(value), {"beta": beta}) == plain
    assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize("loss", [1, 3, 4, 20])
def test_the_mean_shift_does_not_depend_on_where_a_rare_strategy_stands(loss):
    """The third strategy has a probability near exp(-10 loss)."""
    payoffs = np.array([[0.05, 0.2, 1], [0.1, 0.1, 0], [-loss, -loss - 0.1, 0.1 - loss]])

    def shift(order):
        game = Game.symmetric(payoffs[np.ix_(order, order)])
        point = symbolic.derive(Learning(game, alpha=0.05, beta=0.5)).fixed_points()[0]
        return float(point.mean_shift[order.index(0)])

    assert shift([0, 1, 2]) == pytest.approx(shift([2, 0, 1]), rel=1e-10, abs=0)


def test_an_eigenvalue_that_may_rotate_has_limits_series_and_all_digits():
    game = Game.bimatrix([["a", 0], [0, "a"]], [[1, 0], [0, 1]])
    point = symbolic.derive(Learning(game, 0, 2), "continuous").at([0.5, 0.5])
    a, root = sympy.Symbol("a"), point.eigenvalues[0]
    assert sympy.limit(root, a, 0) == 0
    assert sympy.series(sympy.sin(root), a, 0, 1).removeO() == sympy.sqrt(a)
    assert root.subs(sympy.sqrt(a), 3) == 3
    with mpmath.workdps(40):
        assert sympy.lambdify(a, root, "mpmath")(2) == mpmath.sqrt(2)
