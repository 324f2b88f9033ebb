"""Simulating learning.

Each name ends with the runs and the updates. A slow baseline plays fewer updates, and its time
is scaled up.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial

import networkx
import numpy as np

from benchmarks import plain_learning as plain
from benchmarks.harness import Case, Peer
from gamenoise import ExperienceWeighted, Game, Learning, games, numeric

ALPHA, BETA = 0.05, 0.1
ENSEMBLE = 1024
SHARE = 0.1
FIRST_SIMULATION = (
    "from gamenoise import Learning, games, numeric;"
    "numeric.simulate(Learning(games.hawk_dove(), 0.05, 0.1, 100), [0.5, 0.5], 100)"
)


def cases(rng):
    yield from ensembles(rng)
    yield from awkward_pairs(rng)
    yield from many_players(rng)
    yield from networks(rng)
    yield from growth(rng)
    yield from start_up()


def simulation(
    name, model, runs, steps, baselines=(), ratio=2, workers=1, every=None, share=SHARE, **limits
):
    """Each baseline is a name and a function of the runs, the steps and a generator."""
    shape, fewer = model.shape, max(1, round(steps * share))
    start = np.full(shape[0], 1 / shape[0])
    run = partial(numeric.simulate, model, start, steps, runs, every or steps, 0, workers)
    rng = np.random.default_rng(0)
    peers = [Peer(n, partial(play, runs, fewer, rng), fewer / steps) for n, play in baselines]
    return Case(f"{name}, {runs:,} x {steps:,}", run, peers, ratio, **limits)


def pair_baselines(A, B, N, runs, alpha=ALPHA, beta=BETA):
    ways = {"plain Numba": plain.bimatrix_in_numba}
    if runs > 10:
        ways["NumPy"] = plain.two_by_two_in_numpy if len(A) == 2 else plain.bimatrix_in_numpy
    return [(name, partial(way, A, B, alpha, beta, N)) for name, way in ways.items()]


def pair(rng, size, N, runs, steps, ratio=2, share=SHARE):
    A, B = rng.normal(size=(2, size, size))
    model = Learning(Game.bimatrix(A, B), ALPHA, BETA, N)
    baselines = pair_baselines(A, B, N, runs)
    return simulation(
        f"{size}x{size}, N = {N:,}", model, runs, steps, baselines, ratio, share=share
    )


def ensembles(rng):
    for size, steps, ratio in (2, 2000, 4), (3, 600, 3), (10, 200, 3):
        for N in 1, 10, 100, 10_000, 100_000:
            yield pair(rng, size, N, ENSEMBLE, steps, ratio)
    yield pair(rng, 2, 10**9, ENSEMBLE, 2000)
    for N in 1, 1000:
        yield pair(rng, 100, N, 256, 50)


def awkward_pairs(rng):
    for size, N, runs in (2, 1, 1), (2, 100, 1), (3, 100, 1), (10, 10_000, 1), (2, 100, 4):
        yield pair(rng, size, N, runs, 600_000 // size // runs, ratio=1 if N > 100 else 2)
    yield pair(rng, 2, 1000, 1, 300_000, ratio=1)
    # The fixed cost of a call shows in short runs, so the baseline plays them in full.
    for N, steps in (100, 1000), (1000, 1000), (100_000, 1000), (100, 10_000):
        yield pair(rng, 2, N, 1, steps, ratio=1, share=1)
    A, B = rng.normal(size=(2, 3, 3))
    game, baselines = Game.bimatrix(A, B), pair_baselines(A, B, 100, ENSEMBLE)
    model = Learning(game, [0.05, 0.08], [0.1, 0.2], [100, 30])
    yield simulation("3x3, per-player parameters", model, ENSEMBLE, 600, baselines)
    model = Learning(game, ALPHA, BETA, 100)
    yield simulation("3x3, every state kept", model, ENSEMBLE, 600, baselines, every=1)
    A, B = A + np.c_[[9, 0, 0]], B + np.r_[9, 0, 0]
    model = Learning(Game.bimatrix(A, B), ALPHA, 1, 100)
    baselines = pair_baselines(A, B, 100, ENSEMBLE, beta=1.0)
    yield simulation("3x3, probabilities near 0 and 1", model, ENSEMBLE, 600, baselines)

    def afresh():
        model = Learning(Game.bimatrix(*rng.normal(size=(2, 3, 3))), rng.random(), BETA, 100)
        return numeric.simulate(model, np.full(3, 1 / 3), 100, 100, 100, workers=1)

    peer = partial(plain.bimatrix_in_numpy, *rng.normal(size=(2, 3, 3)), ALPHA, BETA, 100, 100, 100)
    yield Case(
        "3x3, a new model each call, 100 x 100", afresh, [Peer("NumPy", partial(peer, rng))], 2
    )


def many_players(rng):
    for players, size, N, delta, steps in (
        (3, 2, 1, 1, 1000),
        (3, 3, 100, 1, 100),
        (3, 10, 10, 1, 200),
        (2, 3, 10, 0.5, 500),
    ):
        arrays = rng.normal(size=(players, *[size] * players))
        model = ExperienceWeighted(Game.from_arrays(*arrays), ALPHA, BETA, N, delta=delta)
        way = partial(
            plain.normal_form, arrays.reshape(players, -1), size, ALPHA, BETA, 1.0 * delta, N
        )
        name = f"{players} players, {size} strategies, delta = {delta}, N = {N}"
        yield simulation(name, model, 256, steps, [("plain Numba", way)])
    for size, N, steps in (5, 100, 200), (30, 10, 200), (30, 100_000, 10):
        table = rng.normal(size=(2, size))
        way = [("plain Numba", partial(plain.group, table, ALPHA, BETA, N))]
        model = Learning(Game.group(table), ALPHA, BETA, N)
        yield simulation(f"Group of {size}, N = {N:,}", model, 16 if N > 100 else 256, steps, way)


def networks(rng):
    seed = int(rng.integers(2**31))
    cubic = networkx.random_regular_graph(3, 1000, seed)
    irregular = networkx.barabasi_albert_graph(1000, 2, seed)
    for name, graph, N, runs, steps, ratio in (
        ("cubic", cubic, 100, 16, 100, 5),
        ("cubic", cubic, 100, 1, 1000, 5),
        ("cubic", cubic, 1, 16, 500, 2),
        ("cubic", cubic, 1, 1, 5000, 2),
        ("scale-free", irregular, 10, 16, 200, 2),
    ):
        model = Learning(games.best_shot(graph), ALPHA, 0.01, N)
        rows = model.game.form.graph
        way = partial(plain.best_shot, rows.starts, rows.indices, 7.0, 1.0, ALPHA, 0.01, N)
        name = f"Best shot, {name}, 1,000 nodes, N = {N}"
        yield simulation(name, model, runs, steps, [("plain Numba", way)], ratio)
    A = rng.normal(size=(3, 3))
    for N, runs in (1, 16), (100, 16), (100, 1):
        model = Learning(Game.on_graph(A, irregular), ALPHA, 0.01, N)
        rows = model.game.form.graph
        way = [
            ("plain Numba", partial(plain.pairwise, rows.starts, rows.indices, A, ALPHA, 0.01, N))
        ]
        name = f"3x3 on edges, scale-free, 1,000 nodes, N = {N}"
        yield simulation(name, model, runs, 1600 // runs, way)


def growth(rng):
    """Equal work at three sizes, two durations in equal memory, and a second thread."""
    for nodes in 10**4, 10**5, 10**6:
        ends = rng.integers(nodes, size=(nodes * 3 // 2, 2))
        graph = networkx.empty_graph(nodes)
        graph.add_edges_from(ends[ends[:, 0] != ends[:, 1]].tolist())
        model = Learning(games.best_shot(graph), ALPHA, 0.01, 100)
        name = f"Best shot, random, {nodes:,} nodes, N = 100"
        yield simulation(name, model, 1, 2 * 10**7 // nodes, megabytes=nodes / 2000)
    model = Learning(Game.bimatrix(*rng.normal(size=(2, 3, 3))), ALPHA, BETA, 100)
    for steps in 1000, 10_000:
        alone = simulation("3x3, N = 100, one thread", model, ENSEMBLE, steps, megabytes=1)
        yield alone
    both = simulation("3x3, N = 100, two threads", model, ENSEMBLE, steps, workers=2)
    yield Case(both.name, both.run, [Peer("one thread", alone.run)], 1.8)


def start_up():
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", FIRST_SIMULATION]
        run = partial(
            subprocess.run, command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True
        )
        yield Case("First simulation, cold", run, seconds=10, repeat=False)
        yield Case("First simulation, cached", run, seconds=1.5, repeat=False)
