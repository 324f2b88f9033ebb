"""Escape times, fixation and networks by theory.

A prediction is set beside the simulation that would reach its accuracy of about 1%.
"""

from functools import partial

import networkx
import numpy as np
import sympy

from benchmarks.harness import Case, Peer
from gamenoise import (
    Ball,
    Evolution,
    Extinction,
    Fixation,
    Game,
    Learning,
    Slab,
    SlowestMode,
    WrightFisher,
    games,
    numeric,
    symbolic,
    verify,
)

RUNS = 10_000


def cases(rng):
    yield from formulas(rng)
    yield from predictions(rng)


def formulas(rng):
    w = sympy.Rational(int(rng.integers(20, 40)))
    integral = Peer("SymPy on Eq. 13", lambda: symbolic.escape_integral(w, 1, 1).evalf())
    yield Case("Escape formula", lambda: symbolic.mean_escape_time(w, 1, 1).evalf(), [integral], 2)
    huge = symbolic.mean_escape_time(-(10**12) / w, 1, 1)
    yield Case("Escape formula, w = -1e10, 100 digits", partial(huge.evalf, 100), seconds=0.1)
    cycle, thirds = Learning(games.rock_paper_scissors("w", "l")), [["1/3"] * 3] * 2
    yield Case(
        "Slowest mode in five symbols",
        lambda: symbolic.derive(cycle).at(thirds).escape_time(SlowestMode("R")),
        seconds=2,
    )
    game = Game.symmetric(rng.integers(1, 9, (2, 2)))
    for size in 100, 1000:
        moran = Evolution(game, "moran", size, 0.5)
        run = partial(symbolic.fixation_probability, moran, 0, 1)
        yield Case(f"Exact fixation probability, N = {size}", run, seconds=2)
    general = Evolution(Game.symmetric([["a", "b"], ["c", "d"]]), "moran", self_interaction=False)
    run = partial(symbolic.weak_selection, general, 0, 1, 2)
    yield Case("Weak selection to second order, in N and four payoffs", run, seconds=2)
    for nodes in 1000, 10_000:
        model = Learning(games.best_shot(networkx.random_regular_graph(3, nodes, seed=rng), 1, 10))
        yield Case(
            f"Homogeneous r_c on {nodes} nodes",
            lambda model=model: symbolic.homogeneous(model).critical_ratios(),
            seconds=2,
        )


def predictions(rng):
    hawk_dove, halves = games.hawk_dove(), [0.5, 0.5]
    learners, across = Learning(hawk_dove, 0, 0.01, 100), [[1, 0], [-1, 0]]
    yield predicted("Fig. 2", learners, Fixation(), [0.1, 0.9])
    yield predicted("Fig. 3", learners, Slab(0.05, across), halves)
    two = Evolution(hawk_dove, "local", 1000, 1, populations=2)
    yield predicted("Fig. 4", two, Slab(0.1, across), halves)
    for size in 400, 10**9:
        one = Evolution(hawk_dove, "local", size, 1)
        yield predicted(f"Fig. 5, N = {size:g}", one, Ball(0.3, [0]), halves, share=None)
    cycle = Learning(games.rock_paper_scissors(), 0.003, 0.1, 300)
    yield predicted("Fig. 7", cycle, Ball(0.1), [1 / 3] * 3)
    for nodes in 10, 100:
        graph = networkx.random_regular_graph(3, nodes, seed=rng)
        model = Learning(games.best_shot(graph), r=1.2, beta=0.01, N=100)
        yield predicted(f"Best shot, {nodes} nodes", model, Ball(0.01 * nodes**0.5, [0]), halves)
    for size in 3, 30:
        model = Learning(Game.bimatrix(*rng.uniform(-1, 1, (2, size, size))), 0.05, 0.1, 100)
        point = numeric.fixed_points(model)[0]
        # Four deviations of the widest mode further out: about as rare in any dimension.
        variances = np.linalg.eigvalsh(point.covariance) / 100
        region = Ball(round((variances.sum() + 16 * variances[-1]) ** 0.5, 5))
        yield predicted(f"Random {size}x{size}, stable", model, region, point.state, share=None)
    generations = WrightFisher(games.rock_paper_scissors(), 1000, 0.05)
    yield predicted("Wright-Fisher extinction", generations, Extinction(), [1 / 3] * 3)


def predicted(name, model, region, start, share=0.02):
    runs = int(RUNS * (share or 0))
    simulation = partial(numeric.passage_time, model, region, start, runs=runs, workers=1)
    peers = [Peer(f"{RUNS:,} simulated runs", simulation, share)] if share else []
    run = partial(verify.predict, model, verify.EscapeTime(region), start)
    return Case(f"Predicted time: {name}", run, peers, seconds=2)
