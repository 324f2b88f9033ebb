"""Every way of sampling a batch, against the moments that enumerating all profiles gives."""

import itertools

import networkx
import numpy as np
import pytest

from gamenoise import ExperienceWeighted, Game, Learning, games
from gamenoise.numeric.simulation.learning.best_shot import FEW_ROUNDS, BestShotBits
from gamenoise.numeric.simulation.learning.compositions import Compositions
from gamenoise.numeric.simulation.learning.engine import LearningEngine
from gamenoise.numeric.simulation.learning.neighbours import NeighbourCounts
from gamenoise.numeric.simulation.learning.pair import Pair
from gamenoise.numeric.simulation.learning.profiles import Profiles
from gamenoise.numeric.simulation.learning.rounds import Rounds
from gamenoise.numeric.simulation.runs import new_runs
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.states import compositions, offsets, owners

RUNS = 20_000
RNG = np.random.default_rng(0)

# A triangle with a tail, and an isolated node.
GRAPH = networkx.empty_graph(5)
GRAPH.add_edges_from([(0, 1), (1, 2), (0, 2), (2, 4)])

BIMATRIX = Game.bimatrix(*RNG.normal(size=(2, 2, 5)))
THREE = Game.from_arrays(*RNG.normal(size=(3, 3, 2, 4)))
GROUP = Game.group(RNG.normal(size=(2, 5)))
LONERS = Game.group([{tuple(k): RNG.normal() for k in compositions(3, 3)} for _ in range(3)])
PAIRWISE = Game.on_graph(RNG.normal(size=(3, 3)), GRAPH)
BEST_SHOT = games.best_shot(GRAPH, a=2, b=3)

# The way, the game, the batch sizes that the players take in turn, and whether delta is 1.
CASES = [
    (Pair, BIMATRIX, [3, 7], True),
    (Pair, BIMATRIX, [1, 10**9], True),
    (Profiles, BIMATRIX, [1000], False),
    (Profiles, THREE, [2, 500, 30], False),
    (Profiles, BEST_SHOT, [10**9], True),
    (NeighbourCounts, PAIRWISE, [1, 4], True),
    (NeighbourCounts, PAIRWISE, [10**6, 300], True),
    (BestShotBits, BEST_SHOT, [FEW_ROUNDS, 1], False),
    (BestShotBits, BEST_SHOT, [FEW_ROUNDS + 1], True),
    (BestShotBits, BEST_SHOT, [63, 64, 65, 130, 200], False),
    (Compositions, GROUP, [10**9], True),
    (Compositions, LONERS, [5, 900], False),
    (Compositions, LONERS, [3], True),
    (Rounds, THREE, [2, 5], False),
    (Rounds, GROUP, [4], True),
    (Rounds, LONERS, [1, 3], False),
    (Rounds, PAIRWISE, [3, 2], False),
]
NAMES = [f"{way.__name__}-{type(game.form).__name__}-{N}" for way, game, N, _ in CASES]


def build(game, N, in_full):
    rng, players = np.random.default_rng(1), len(game.shape)
    alpha, beta, delta = rng.uniform(0.1, 0.9, (3, players))
    settings = {"alpha": alpha, "beta": beta, "N": np.resize(N, players)}
    model = (
        Learning(game, **settings) if in_full else ExperienceWeighted(game, delta=delta, **settings)
    )
    return model, np.concatenate([rng.dirichlet([3] * n) for n in game.shape])


def played(way, model, start, runs, updates):
    engine = LearningEngine(model, way)
    states = np.tile(engine.internal(start), (runs, 1))
    return finish(engine, new_runs(states, 0, updates), workers=1).states[:, : len(start)]


def one_round(model, start):
    """The chance of every profile, and the reinforcements in it, from the payoff arrays."""
    shape, arrays = model.shape, [array.astype(float) for array in model.game.payoffs]
    delta = np.broadcast_to(model.forgone_weight.floats, len(shape))
    profiles = list(itertools.product(*map(range, shape)))
    reinforcements = [
        [
            arrays[p][(*actions[:p], s, *actions[p + 1 :])] * (1 if s == actions[p] else delta[p])
            for p in range(len(shape))
            for s in range(shape[p])
        ]
        for actions in profiles
    ]
    return start[profiles + offsets(shape)[:-1]].prod(1), np.array(reinforcements)


@pytest.mark.parametrize(("way", "game", "N", "in_full"), CASES, ids=NAMES)
def test_one_update_has_the_exact_mean_and_covariance(way, game, N, in_full):
    model, start = build(game, N, in_full)
    owner = owners(model.shape)
    alpha, beta, batch = (model.floats(name)[owner] for name in ("alpha", "beta", "N"))
    firsts = offsets(model.shape)[owner]
    chances, reinforcements = one_round(model, start)
    gains = reinforcements - reinforcements[:, firsts]
    mean = chances @ gains
    covariance = ((gains - mean).T * chances) @ (gains - mean) / np.maximum.outer(batch, batch)

    change = np.log(played(way, model, start, RUNS, 1)) - (1 - alpha) * np.log(start)
    noise = (change - change[:, firsts]) / beta - mean
    assert np.all(abs(noise.mean(0)) <= 4.5 * noise.std(0) / RUNS**0.5 + 1e-13)
    second, fourth = noise.T @ noise / RUNS, noise.T**2 @ noise**2 / RUNS
    stderr = np.sqrt(abs(fourth - second**2) / RUNS)
    assert np.all(abs(second - covariance) <= 4.5 * stderr + 1e-13)


@pytest.mark.parametrize(("way", "game", "N", "in_full"), CASES, ids=NAMES)
def test_a_run_does_not_depend_on_the_runs_beside_it(way, game, N, in_full):
    model, start = build(game, N, in_full)
    many = played(way, model, start, 300, 20)
    for runs in 1, 3, 8, 13:
        np.testing.assert_array_equal(played(way, model, start, runs, 20), many[:runs])
