import pickle
from itertools import product

import mpmath
import networkx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.integrate import quad_vec
from scipy.stats import binom

from gamenoise import (
    Ball,
    Evolution,
    ExperienceWeighted,
    Fixation,
    Game,
    Learning,
    Slab,
    SlowestMode,
    WrightFisher,
    games,
    numeric,
)
from gamenoise.errors import InputError, UndefinedError
from gamenoise.numeric.deterministic.equations import models
from gamenoise.states import independent, offsets, owners, split

RNG = np.random.default_rng(0)
HALF, THIRD = [0.5, 0.5], [1 / 3] * 3
GRAPH = networkx.Graph([(0, 1), (1, 2), (0, 2), (2, 3)])
GRAPH.add_node(4)
GAMES = {
    "bimatrix": Game.bimatrix(*RNG.normal(size=(2, 2, 3))),
    "three players": Game.from_arrays(*RNG.normal(size=(3, 2, 3, 2))),
    "group": Game.group(RNG.normal(size=(2, 4))),
    "group of two": Game.group(RNG.normal(size=(2, 2))),
    "group of three strategies": Game.group(
        [{k: RNG.normal() for k in product(range(3), repeat=3) if sum(k) == 2} for _ in range(3)]
    ),
    "pairwise": Game.on_graph(RNG.normal(size=(3, 3)) / 2, GRAPH),
    "best shot": games.best_shot(GRAPH, 1.5, 0.7),
}


def learners(game):
    ramp = np.linspace(0, 1, len(game.shape))
    sizes = [10 * (1 + player % 3) for player in range(len(ramp))]
    return ExperienceWeighted(game, 0.5 + ramp / 4, 0.3 + ramp / 5, sizes, delta=0.2 + 0.8 * ramp)


def updated(model, x, reinforcement):
    alpha, beta = (model.floats(name)[owners(model.shape)] for name in ("alpha", "beta"))
    weights = split(x ** (1 - alpha) * np.exp(beta * reinforcement), model.shape)
    return np.concatenate([own / own.sum() for own in weights])[independent(model.shape)]


def slopes(function, count):
    return np.array([(function(h) - function(-h)) / 2e-6 for h in 1e-6 * np.eye(count)]).T


@pytest.mark.parametrize("name", GAMES)
def test_jacobian_and_noise_are_those_of_the_rules(name):
    model = learners(GAMES[name])
    point = numeric.fixed_points(model)[0]
    x, shape = point.flat, model.shape

    def moved(change):
        parts = np.split(change, np.cumsum(np.array(shape) - 1)[:-1])
        state = x + np.concatenate([[*part, -part.sum()] for part in parts])
        return updated(model, state, model.reinforcement(state))

    assert_allclose(moved(0 * point.coordinates), x[independent(shape)], atol=1e-14)
    assert_allclose(point.jacobian, slopes(moved, len(point.coordinates)), atol=1e-8)

    profiles = np.array(list(product(*map(range, shape)))) + offsets(shape)[:-1]
    rounds = model.reinforcement(np.eye(len(x))[profiles].sum(1))
    spread = np.cov(rounds.T, aweights=x[profiles].prod(1), ddof=0)
    sizes = model.floats("N")[owners(shape)]
    reach = slopes(lambda change: updated(model, x, model.reinforcement(x) + change), len(x))
    noise = reach @ (spread * sizes[0] / np.maximum.outer(sizes, sizes)) @ reach.T
    assert_allclose(point.noise, noise, atol=1e-10)
    assert_allclose(numeric.diffusion(model, np.array([x, x]))[1], noise, atol=1e-10)
    C, J = point.covariance, point.jacobian
    assert_allclose(C, J @ C @ J.T + noise, atol=1e-10)


@pytest.mark.parametrize("name", ["pairwise", "best shot"])
@pytest.mark.parametrize("memory_loss", [0.5, [0.5, 0.5, 0.5, 0, 0.5]])
def test_sparse_matrices_are_the_dense_ones(name, memory_loss, monkeypatch):
    model = learners(GAMES[name]).subs(alpha=memory_loss)
    small = numeric.fixed_points(model)[0]
    wanted = small.jacobian, small.noise, small.stability
    monkeypatch.setattr(models, "MAX_DENSE", 0)
    large = numeric.at(model, small.state)
    assert sparse.issparse(large.jacobian)
    assert_allclose(large.jacobian.toarray(), wanted[0], atol=1e-13)
    assert_allclose(large.noise.toarray(), wanted[1], atol=1e-13)
    assert large.stability == wanted[2]


def test_values_of_the_papers():
    dilemma = numeric.at(Learning(games.prisoners_dilemma(), 0.5, 0.5), [0.227, 0.773])
    found = dilemma.flat[1], dilemma.noise[0, 0], *dilemma.eigenvalues, dilemma.covariance[0, 0]
    wanted = [0.773249355165652, 0.0013475481759940336, 0.5876673949507777, 0.4123326050492223]
    assert_allclose(found, [*wanted, 0.0018410111435979081], rtol=1e-12)
    wanted = [0.005913925595755887, 0.0010766821908818828, 0.0006050826990543507]
    assert_allclose(dilemma.spectrum([0, np.pi / 2, np.pi])[:, 0, 0], wanted, rtol=1e-12)
    cycle = numeric.at(Learning(games.rock_paper_scissors(), 0.01, 0.1), THIRD)
    found = cycle.covariance[0, 0], cycle.resonance, cycle.spectrum(0.058249182986490435)[0, 0]
    assert_allclose(found, [0.0447127207690588, 0.05825222992218664, 5.380514296452996], 1e-12)


def test_asymmetric_game():
    A, B = [[1, -2, 0.5], [0, 1.5, -1]], [[-1, 1, 0.3], [2, -0.5, 0]]
    (point,) = numeric.fixed_points(Learning(Game.bimatrix(A, B), 0.2, 0.15))
    assert_allclose(point.state[1], [0.41198495600391677, 0.2999395593679896, 0.28807548462809374])
    wanted = [0.017857786015066494, -0.0016243953749189694, 0.001130819597095279]
    assert_allclose(point.covariance[0], wanted, rtol=1e-12)


def test_shared_neighbours_correlate_the_noise(fig8_graph):
    point = numeric.at(Learning(games.best_shot(fig8_graph), r=2, beta=0.01), HALF)
    adjacency = networkx.to_numpy_array(fig8_graph)
    assert_allclose(point.noise, 0.01**2 / 16 * (2 ** (adjacency @ adjacency) - 1), atol=1e-18)
    stronger = numeric.at(point.model.subs(beta=0.1), HALF)
    assert np.trace(stronger.covariance) == pytest.approx(0.16121282560091502, rel=1e-12)


@pytest.mark.parametrize(("time", "variance"), [(None, 0.022005), ("continuous", 0.019444)])
def test_spectrum_is_the_transform_of_the_autocorrelation(time, variance):
    point = numeric.at(Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1), THIRD, time)
    assert point.covariance[0, 0] == pytest.approx(variance, abs=1e-6)
    step = 0.05 if time else 1
    lags = np.arange(-600, 600, step)
    summed = np.tensordot(np.exp(-0.07j * lags), point.autocorrelation(lags), 1) * step
    assert_allclose(point.spectrum(0.07), summed, atol=1e-5)
    end = np.inf if time else np.pi
    assert_allclose(
        quad_vec(point.spectrum, -end, end)[0] / (2 * np.pi), point.covariance, atol=1e-8
    )


@pytest.mark.parametrize(
    "model",
    [
        Evolution(games.hawk_dove(1, 3), "fermi", None, 2, 0.05, self_interaction=False),
        Evolution(games.hawk_dove(1, 3), "moran", None, 0.3, 0.05),
        Evolution.from_rates(["A", "B"], {("A", "B"): "A*(A + 3/N)", ("B", "A"): "B*exp(-A)"}),
    ],
)
def test_mean_shift_matches_the_exact_chain(model):
    (point,) = numeric.fixed_points(model)
    mean = numeric.stationary_distribution(model.subs(N=20_000)).mean
    assert 20_000 * (np.ravel(mean)[0] - point.flat[0]) == pytest.approx(point.mean_shift[0], 2e-3)


def test_mean_shift_and_variance_of_generations():
    size, model = 1000, WrightFisher(games.hawk_dove(1, 3), selection=0.3, mutation=0.05)
    (point,) = numeric.fixed_points(model)
    x = np.arange(size + 1) / size
    hawks, doves = x * (0.7 + 0.3 * (1 - 2 * x)), (1 - x) * (0.7 + 0.15 * (1 - x))
    chance = (0.95 * hawks + 0.05 * doves) / (hawks + doves)
    step = binom.pmf(np.arange(size + 1), size, chance[:, np.newaxis])
    weights = np.ones(size + 1) / (size + 1)
    for _ in range(150):
        weights = weights @ step
    away = x - point.flat[0]
    assert size * weights @ away == pytest.approx(point.mean_shift[0], rel=0.01)
    assert size * weights @ away**2 == pytest.approx(point.covariance[0, 0], rel=0.01)


@pytest.mark.parametrize("alpha", [[0.4, 0.3], [0, 0.5]])
def test_mean_shift_of_learners(alpha):
    """Each run is paired with its mirror image in the noise, which cancels the first order."""
    A, B, size = np.array([[1.0, -1], [-2, 1]]), np.array([[-1.0, 0.5], [1, -1.5]]), 4000
    model = Learning(Game.bimatrix(A, B.T), alpha, 0.3, size)
    (point,) = [p for p in numeric.fixed_points(model) if p.stability == "stable"]
    rng, centre = np.random.default_rng(1), point.flat[::2]
    odds, means = np.zeros((2, 500, 2)) + np.log(centre / (1 - centre)), []
    gaps = np.array([A[0] - A[1], B[0] - B[1]])
    for _ in range(1500):
        x = 1 / (1 + np.exp(-odds))
        kicks = rng.normal(size=(500, 2)) * np.array([1, -1])[:, None, None]
        seen = (x + kicks * np.sqrt(x * (1 - x) / size))[..., ::-1]
        odds = (1 - np.array(alpha)) * odds + 0.3 * (seen * gaps[:, 0] + (1 - seen) * gaps[:, 1])
        means.append(x.mean(0))
    shifts = size * (np.mean(means[200:], axis=0) - centre)
    assert (abs(shifts.mean(0) - point.mean_shift) < 4 * shifts.std(0) / 500**0.5).all()
    assert (abs(point.mean_shift) > 8 * shifts.std(0) / 500**0.5).any()


def test_tiny_probabilities_keep_their_digits():
    point = numeric.at(Learning(Game.symmetric([[0, 0], [100, 101]]), 0.5, 0.5), [0, 1])
    assert point.flat[0] == pytest.approx(np.exp(-101), rel=1e-12)
    assert point.covariance[0, 0] == pytest.approx(0.25 * np.exp(-303) / 0.75, rel=1e-10)


@pytest.mark.parametrize(
    ("model", "state", "eigenvalues", "stability"),
    [
        (Evolution(games.hawk_dove(), selection=1), HALF, [-0.25], "stable"),
        (Evolution(games.hawk_dove(), selection=1, populations=2), HALF, [0.25, -0.25], "unstable"),
        (Evolution(Game.symmetric([[-4, -1], [-3, -2]]), selection=1), HALF, [-0.5], "stable"),
        (
            Evolution(games.rock_paper_scissors(), selection=0.5),
            THIRD,
            [0.288675j, -0.288675j],
            "marginal",
        ),
        (Learning(games.hawk_dove(), 0, 1), [[1, 0], [0, 1]], [np.exp(-0.5)] * 2, "stable"),
        (Learning(games.hawk_dove(), 0.025, 0.1), HALF, [1, 0.95], "marginal"),
        (Learning(games.hawk_dove(), 1, 1), HALF, [0.25, -0.25], "stable"),
        (
            Evolution(Game.group([[1, -1, 1], [0, 0, 0]]), "fermi", selection=1),
            [0.501, 0.499],
            [0],
            "marginal",
        ),
        (Evolution(games.hawk_dove(), "fermi", selection=1e4), [1, 0], [1], "unstable"),
    ],
)
def test_stability(model, state, eigenvalues, stability):
    point = numeric.at(model, state)
    assert_allclose(np.sort_complex(point.eigenvalues), np.sort_complex(eigenvalues), atol=1e-6)
    assert_allclose(np.poly(point.jacobian), np.poly(eigenvalues), atol=1e-6)
    assert point.stability == stability


def test_escape_times():
    cycle = Learning(games.rock_paper_scissors(), "1 - sqrt(1 - 1/300)", 0.1, 100)
    assert numeric.at(cycle, THIRD).escape_time(Ball(0.1)) == pytest.approx(225)
    saddle = numeric.at(Learning(games.hawk_dove(), 0, 0.01, 10), HALF)
    rate, noise = np.log(1.0025), 2 * 0.01**2 / 64 / 10
    wanted = 0.1**2 / noise * mpmath.hyp2f2(1, 1, 2, 1.5, -rate * 0.1**2 / noise)
    assert saddle.escape_time(SlowestMode(0.1)) == pytest.approx(wanted)
    assert saddle.escape_time(Slab(0.1 / 2**0.5, [[1, 0], [-1, 0]])) == pytest.approx(wanted)
    well = numeric.at(Evolution(games.hawk_dove(), N=10**6, selection=1), HALF)
    assert mpmath.log(well.escape_time(Ball(0.1, [0]))) == pytest.approx(10**4, rel=1e-3)


def test_slowest_mode_bounds_a_run():
    model = Evolution(games.hawk_dove(), N=101, selection=1, populations=2)
    edge = numeric.boundary(model, SlowestMode(0.1), np.array([51, 50, 51, 50]))
    states = np.array([[56, 45, 46, 55], [57, 44, 45, 56], [90, 11, 90, 11]])
    assert edge.crossed(states).tolist() == [False, True, False]


def test_slowest_mode_of_a_large_graph():
    model = Learning(games.best_shot(networkx.cycle_graph(301), 3, 1), r=2, beta=0.1)
    mode = numeric.at(model, HALF).slowest_mode
    assert (mode.dimension, mode.rate) == (
        2,
        pytest.approx(np.log(0.8 + 0.1 * np.cos(np.pi / 301))),
    )


def test_refusals():
    model = Learning(games.hawk_dove(), 0.01, 0.1, 10)
    saddle = pickle.loads(pickle.dumps(numeric.at(model, HALF)))
    with pytest.raises(InputError, match="not a fixed point"):
        numeric.at(model, [0.55, 0.45])
    with pytest.raises(InputError, match="none for beta"):
        numeric.at(model.free("beta"), HALF)
    with pytest.raises(UndefinedError, match="is unstable"):
        _ = saddle.covariance
    with pytest.raises(UndefinedError, match="one rate"):
        saddle.escape_time(Ball(0.1))
    with pytest.raises(UndefinedError, match="Ball, Slab"):
        saddle.escape_time(Fixation())
    with pytest.raises(InputError, match="whole number"):
        numeric.at(model.subs(alpha=0.5), HALF).autocorrelation(0.5)
