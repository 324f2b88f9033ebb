"""Passage times of learning.

The figures are those of Realpe-Gomez et al. The plain loop plays a tenth of the runs, and its
time is scaled up.
"""

from functools import partial

import networkx
import numpy as np

from benchmarks import plain_learning as plain
from benchmarks.harness import Case, Peer
from gamenoise import Ball, Game, Learning, Slab, games, numeric

FIG8_EDGES = "03 04 05 12 15 16 23 28 38 46 47 57 69 79 89"
CRITICAL_R = 1.298077338004317


def cases(rng):
    apart = np.array([1.0, 0, -1, 0]) / 2**0.5
    for N, runs in (1, 10_000), (10, 5000), (1000, 2000):
        model = Learning(games.hawk_dove(), 0, 0.01, N)
        yield pair(f"Fig. 3, N = {N}", model, Slab(0.05, apart.reshape(2, 2)), apart, runs, rng)
    for N, runs in (1, 200_000), (10, 50_000), (100, 5000), (1000, 2000):
        model = Learning(games.rock_paper_scissors(), 0, 0.1, N)
        yield pair(f"Fig. 7, N = {N}", model, Ball(0.1), np.empty(0), runs, rng)
    model = Learning(Game.bimatrix(*rng.normal(size=(2, 10, 10))), 0, 0.01, 10)
    yield pair("Random 10x10, N = 10", model, Ball(0.2), np.empty(0), 2000, rng)

    graph = networkx.empty_graph(10)
    graph.add_edges_from((int(i), int(j)) for i, j in FIG8_EDGES.split())
    for N, runs in (1, 100_000), (10, 20_000), (100, 500):
        model = Learning(games.best_shot(graph), r=CRITICAL_R, beta=0.01, N=N)
        rows, radius = model.game.form.graph, 1e-3**0.5
        settings = 7.0, 1.0, float(model.alpha), 0.01, N, runs // 10, 2**62, rng, radius
        loop = partial(plain.best_shot, rows.starts, rows.indices, *settings)
        yield passage(f"Fig. 8, N = {N}", model, Ball(radius, strategies=[0]), runs, loop)


def pair(name, model, region, direction, runs, rng):
    A, B = model.game.table.floats.copy()
    settings = float(model.alpha), float(model.beta), int(model.N), direction, float(region.radius)
    loop = partial(plain.bimatrix_exit_times, A, B, *settings, runs // 10, rng)
    return passage(name, model, region, runs, loop)


def passage(name, model, region, runs, loop):
    start = np.full(model.shape[0], 1 / model.shape[0])
    run = partial(numeric.passage_time, model, region, start, runs=runs, seed=0, workers=1)
    return Case(f"{name}, {runs:,} runs", run, [Peer("plain Numba", loop, share=0.1)], ratio=3)
