from itertools import product

import networkx
import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from gamenoise import Evolution, ExperienceWeighted, Game, Learning, WrightFisher, games, numeric
from gamenoise.errors import InputError, LimitError
from gamenoise.numeric.deterministic.equations.calculation import OPERATIONS
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.motion.compiled import CompiledStepper
from gamenoise.numeric.deterministic.motion.instructions import Code
from gamenoise.numeric.deterministic.motion.stepper import Stepper
from gamenoise.processes.rules import Rule, no_ceiling

CYCLE = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def test_maps_of_the_papers():
    orbit = numeric.trajectory(Learning(games.rock_paper_scissors(), 0, 0.1), [0.4, 0.3, 0.3], 2000)
    distance = -np.log(27 * orbit.states[[100, 2000], :3].prod(-1))
    assert_allclose(distance, [0.03937513114845327, 2.5782226291626014], rtol=1e-10)
    orbit = numeric.trajectory(
        Learning(games.prisoners_dilemma(), 0.25, 0.5), [0.5, 0.5], 20, every=7
    )
    assert orbit.times.tolist() == [0, 7, 14, 20]
    assert orbit.states[-1, 1] == pytest.approx(0.9000626733366651, rel=1e-13)


@pytest.mark.parametrize(
    ("rule", "mutation", "speed"),
    [
        ("local", 0, lambda p, x: 0.2 * (p - x @ p)),
        ("moran", 0, lambda p, x: 0.2 * (p - x @ p) / (0.8 + 0.2 * x @ p)),
        ("fermi", 0.1, lambda p, x: np.tanh(0.1 * np.subtract.outer(p, p)) @ x),
    ],
)
def test_flows_of_populations(rule, mutation, speed):
    A, starts = CYCLE + np.diag([0.3, 0, 0.5]), [[0.6, 0.3, 0.1], [0.5, 0.5, 0]]
    model = Evolution(Game.symmetric(A), rule, selection=0.2, mutation=mutation)

    def flow(_, x):
        return (1 - mutation) * x * speed(A @ x, x) + mutation * (1 - 3 * x) / 2

    orbits = numeric.trajectory(model, starts, 50, every=10)
    for start, states in zip(starts, orbits.states, strict=True):
        wanted = solve_ivp(flow, (0, 50), start, "DOP853", orbits.times, rtol=1e-12, atol=1e-13)
        assert_allclose(states, wanted.y.T, atol=1e-7)
    assert_allclose(
        numeric.velocity(model, starts), [flow(0, np.array(s)) for s in starts], atol=1e-15
    )


def test_flow_of_learners_with_unequal_numbers_of_strategies():
    A, B = np.random.default_rng(0).normal(size=(2, 2, 3))
    model, start = Learning(Game.bimatrix(A, B), [0.1, 0], [1, 2]), [[0.9, 0.1], [0.2, 0.3, 0.5]]

    def flow(_, z):
        x, y = z[:2], z[2:]
        p, q = A @ y - 0.1 * np.log(x), 2 * x @ B
        return np.append(x * (p - x @ p), y * (q - y @ q))

    wanted = solve_ivp(flow, (0, 5), np.concatenate(start), rtol=1e-11, atol=1e-12).y[:, -1]
    orbits = numeric.trajectory(model, [start, start], 5, "continuous")
    assert_allclose(orbits.states[1, -1], wanted, atol=1e-8)
    assert_allclose(numeric.velocity(model, start, "continuous"), flow(0, np.concatenate(start)))


def test_a_symmetric_orbit_stays_symmetric():
    model = Learning(
        Game.symmetric(np.random.default_rng(0).random((7, 7)) - 3 * np.eye(7)), 0.01, 0.1
    )
    for time in ("discrete", "continuous"):
        end = numeric.trajectory(model, np.ones(7) / 7, 5000, time).states[-1]
        assert_allclose(end[:7], end[7:], atol=1e-12)
        assert numeric.at(model, end[:7], time).stability == "unstable"


def test_a_symmetric_flow_stays_on_its_saddle_from_piece_to_piece():
    model = Learning(Game.symmetric(-np.diag([1, 2, 3])), 0.1, 30)
    end = numeric.trajectory(model, [0.5, 0.3, 0.2], 10, "continuous").states[-1]
    assert (end[:3] == end[3:]).all()
    exponents = numeric.lyapunov_exponents(model, [0.5, 0.3, 0.2], 100, "continuous")
    assert_allclose(exponents, numeric.at(model, end, "continuous").eigenvalues.real, atol=0.01)


def test_generations():
    model = WrightFisher(games.prisoners_dilemma(), selection=0.5)
    assert numeric.trajectory(model, [0.5, 0.5], 1).states[1, 0] == pytest.approx(1.25 / 3.25)


@pytest.mark.parametrize("rule", ["local", "fermi"])
def test_a_strategy_comes_back_from_1e_minus_300(rule):
    model = Evolution(Game.symmetric([[1, 1], [0, 0]]), rule, selection=1)
    rate = 1 if rule == "local" else np.tanh(0.5)
    end = numeric.trajectory(model, [1e-300, 1], 300 * np.log(10) / rate).states[-1]
    assert_allclose(end, [0.5, 0.5], rtol=1e-6)


@pytest.mark.parametrize("mutation", [1e-12, 1e-18, 1e-60])
def test_the_rarest_mutants_take_over_on_time(mutation):
    model = Evolution(Game.symmetric([[1, 1], [0, 0]]), selection=1, mutation=mutation)
    end = numeric.trajectory(model, [0, 1], -np.log(mutation)).states[-1]
    assert_allclose(end, [0.5, 0.5], rtol=1e-6)


def test_the_replicator_flow_is_exact_at_any_selection():
    strong, weak = (
        numeric.trajectory(Evolution(Game.symmetric(CYCLE), selection=w), [0.5, 0.3, 0.2], 10 / w)
        for w in (0.5, 1e-13)
    )
    assert_allclose(weak.states, strong.states, atol=1e-8)


@pytest.mark.parametrize("rule", ["local", "fermi", "moran"])
@pytest.mark.parametrize("mutation", [0, 1e-30])
def test_rates_on_arrays_sum_to_the_transitions_however_rare(rule, mutation):
    matrix = np.random.default_rng(0).permutation(36).reshape(6, 6) / 36
    model = Evolution(Game.symmetric(matrix), rule, selection=0.5, mutation=mutation)
    rare = [sympy.Rational(k, 10**20) for k in range(5)]
    state, change = np.array([*rare, 1 - sum(rare)]), np.zeros(6, object)
    for source, target, rate in model.transitions(state):
        change[[source, target]] += -rate, rate
    wanted = [float(entry.evalf(30)) for entry in change]
    assert_allclose(numeric.velocity(model, state.astype(float)), wanted, rtol=1e-12)


def test_an_epidemic_grows_from_any_seed():
    rates = {("S", "E"): "3*S*I", ("E", "I"): "E", ("I", "R"): "I"}
    model = Evolution.from_rates(list("SEIR"), rates)
    spared = numeric.trajectory(model, [1, 0, 1e-40, 0], 600).states[-1, 0]
    assert spared < 0.5
    assert spared == pytest.approx(np.exp(-3 * (1 - spared)))


def test_a_rate_with_a_threshold_brings_in_an_absent_strategy():
    rates = {("B", "A"): "B*max(0, B - 9/10)", ("A", "C"): "A*C"}
    end = numeric.trajectory(Evolution.from_rates(list("ABC"), rates), [0, 1, 0], 30).states[-1]
    assert_allclose(end, [0.1, 0.9, 0], atol=1e-8)


def test_a_strategy_may_be_written_as_one_less_the_others():
    rates = {("C", "A"): "A*(1 - A - B)", ("B", "C"): "9*B*(1 - A - B)", ("B", "A"): "A*B/9"}
    plain = {move: rate.replace("(1 - A - B)", "C") for move, rate in rates.items()}
    found, wanted = (
        numeric.trajectory(
            Evolution.from_rates(list("ABC"), r), [[0.2, 0.3, 0.5], [0.3, 0.7, 0]], 99
        )
        for r in (rates, plain)
    )
    assert_allclose(found.states, wanted.states, atol=1e-8)
    assert (found.states[1, :, 2] == 0).all()


def _own_switch(x, p, p_i, p_j, w):
    return (2 + sympy.tanh(w * (p_i - p_j))) * sympy.sqrt(1 + p_j) / sympy.log(2 + x.dot(p))


def _models():
    rng = np.random.default_rng(0)
    three, matrix = Game.from_arrays(*rng.random((3, 2, 3, 2))), rng.random((11, 11))
    a = sympy.Symbol("A")
    every_function = {
        ("A", "B"): "A*(abs(exp(B)) + log(1 + B) + sqrt(B) + sin(B) + cos(A) + atan(B) + 2**B)",
        ("B", "C"): "B*(sinh(A) + cosh(C) + tanh(A) + min(A, C) + max(A, C) + abs(A - C))",
        ("C", "A"): sympy.Symbol("C") * abs(sympy.exp(a)) * sympy.tan(a) / (1 + a) ** 2,
    }
    yield Evolution.from_rates(list("ABC"), every_function)
    yield Evolution(Game.symmetric(matrix), "fermi", selection=3, mutation=0.1)
    yield Evolution(Game.symmetric(matrix), "fermi", selection=1e4)
    yield Evolution(Game.symmetric(matrix), "moran", selection=0.5)
    yield Evolution(Game.bimatrix(*rng.random((2, 2, 9))), "moran", None, 0.5, 0.1, populations=2)
    yield Evolution(Game.symmetric(matrix), Rule("own", _own_switch, no_ceiling), selection=0.5)
    yield Evolution(three, "local", selection=0.5, mutation=0.1, populations=3)
    yield Evolution(games.public_goods(5, 3), "fermi", selection=1)
    yield WrightFisher(three, selection=0.5, populations=3)
    yield WrightFisher(Game.symmetric(matrix), selection=0.5, mutation=0.1)
    yield ExperienceWeighted(three, alpha=[0.1, 0, 1], beta=[1, 2, 3], delta=0.3)
    yield Learning(games.best_shot(networkx.path_graph(4)), 0.1, 0.5)
    yield Learning(Game.bimatrix(*rng.normal(size=(2, 70, 60))), 0.1, 0.5)


@pytest.mark.parametrize("model", list(_models()), ids=lambda model: model.name)
def test_compiled_steps_are_those_of_numpy(model):
    # One orbit, and a pack of them with some more, are laid out differently.
    for time, orbits in product({model.time, "continuous"}, (1, 11)):
        dynamics, alike = dynamics_of(model, time), np.zeros(orbits, bool)
        x = dynamics.space.random(np.random.default_rng(0), orbits)
        x[0, 0] = 0
        u = dynamics.lift(dynamics.space.normalised(x))
        steppers = CompiledStepper(dynamics), Stepper(dynamics)
        if time == "discrete":
            found, wanted = (s.iterate(u, np.array([0, 1, 5]), alike)[0] for s in steppers)
        else:
            gone, flat = np.where(np.isinf(u), u, 0), np.where(np.isinf(u), 0, u).ravel()
            found, wanted = (s.rate(gone, alike)(flat, 0) for s in steppers)
        assert_allclose(found, wanted, rtol=1e-12, atol=1e-14)


def test_every_operation_is_compiled():
    assert Code.__members__.keys() == OPERATIONS.keys()


def test_a_long_map_is_the_same_however_often_it_is_kept():
    model, start = Learning(games.rock_paper_scissors(), 0, 0.01), [0.4, 0.3, 0.3]
    all_steps = numeric.trajectory(model, start, 25_003).states
    for every in (7, 12_000):
        kept = numeric.trajectory(model, start, 25_003, every=every)
        assert (kept.states == all_steps[kept.times.astype(int)]).all()


def test_absent_strategies_return_only_when_all_is_forgotten():
    model = Learning(games.hawk_dove(), 0.5, 1)
    assert (numeric.trajectory(model, [1, 0], 9).states[:, 1] == 0).all()
    assert (numeric.trajectory(model, [1, 0], 9, "continuous").states[:, 1] == 0).all()
    end = numeric.trajectory(model.subs(alpha=1), [1, 0], 1).states[-1]
    assert end[0] == pytest.approx(1 / (1 + np.exp(0.5)))


@pytest.mark.parametrize(
    ("tie", "k", "exponent"),
    [(0.5, 1, 0.0616), (0.25, 2, 0.0353), (0.25, 4, 0), (0.5, 5, 0), (0, 1, 0)],
)
def test_chaos_in_rock_paper_scissors(tie, k, exponent):
    game = Game.zero_sum(CYCLE + tie * np.eye(3))
    start = [[0.5, 0.01 * k, 0.5 - 0.01 * k], [0.5, 0.25, 0.25]]
    found = numeric.lyapunov_exponents(Learning(game, 0, 1), start, 4000, "continuous")
    assert exponent / 3 < found[0] < 3 * exponent if exponent else abs(found[0]) < 2e-3
    assert abs(found.sum()) < 4e-3


@pytest.mark.parametrize(
    ("alpha", "time"),
    [(0.05, None), (0.9, None), (0.05, "continuous"), (0, None), (0, "continuous")],
)
def test_exponents_at_an_attractor_are_its_rates(alpha, time):
    model = Learning(Game.bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 3]]), alpha, 0.2)
    start = [[0.9, 0.1], [0.8, 0.2]]
    end = numeric.trajectory(model, start, 3000, time).states[-1]
    values = numeric.at(model, end.reshape(2, 2), time).eigenvalues
    wanted = values.real if time else np.log(abs(values))
    assert_allclose(numeric.lyapunov_exponents(model, start, 3000, time), wanted, atol=2e-4)


def test_basins_meet_at_the_unstable_point():
    model = Evolution(Game.symmetric([[4, 0], [3, 2]]), "fermi", selection=1)
    found = numeric.basins(model, [[0.67, 0.33], [0.66, 0.34], [2 / 3, 1 / 3]], duration=100)
    assert [point.flat[0] for point in found.attractors] == [1, 0]
    assert found.labels.tolist() == [0, 1, -1]
    assert numeric.basins(model, 2000).fractions[0] == pytest.approx(
        1 / 3, abs=4 * (2 / 9 / 2000) ** 0.5
    )


def test_cycling_orbits_have_no_basin():
    assert (
        numeric.basins(Learning(games.rock_paper_scissors(), 0.001, 0.5), 20).labels == -1
    ).all()


def test_best_shot_ends_on_maximal_independent_sets(fig8_graph):
    found = numeric.basins(Learning(games.best_shot(fig8_graph), 0, 0.1), 50)
    assert (found.labels >= 0).all()
    for point in found.attractors:
        chosen = set(np.flatnonzero(point.state[:, 0] == 1).tolist())
        assert networkx.is_dominating_set(fig8_graph, chosen)
        assert not fig8_graph.subgraph(chosen).edges


def test_refusals():
    model = Learning(games.hawk_dove(), 0.1, 0.1)
    with pytest.raises(InputError, match="whole number"):
        numeric.trajectory(model, [0.5, 0.5], 2.5)
    with pytest.raises(InputError, match="finite"):
        numeric.trajectory(model, [0.5, 0.5], np.nan, "continuous")
    with pytest.raises(InputError, match="positive"):
        numeric.trajectory(model, [0.5, 0.5], 0, "continuous")
    with pytest.raises(InputError, match="sum to 1"):
        numeric.trajectory(model, [[[0.5, 0.5]] * 2, [[0.5, 0.6]] * 2], 2)
    with pytest.raises(LimitError, match="every="):
        numeric.trajectory(model, [0.5, 0.5], 1e12)
    weak = Evolution(Game.symmetric(CYCLE), "fermi", selection=1e-13)
    with pytest.raises(LimitError, match="rates cancel"):
        numeric.trajectory(weak, [0.5, 0.3, 0.2], 1e14)
    with pytest.raises(InputError, match="function asin"):
        numeric.velocity(
            Evolution.from_rates(list("AB"), {("A", "B"): sympy.asin(sympy.Symbol("A"))}), [1, 0]
        )
    with pytest.raises(InputError, match="needs a process"):
        numeric.trajectory(model.game, [0.5, 0.5], 1)
