"""Checks of theory against simulation.

The plain loop only plays the 150,000 relaxation times that such a verdict rests on, with no theory
and no statistics. It plays a fiftieth of them, and its time is scaled up.
"""

from functools import partial
from itertools import count

import networkx
import numpy as np
import sympy

from benchmarks import plain_learning as plain
from benchmarks.harness import Case, Peer
from gamenoise import (
    Evolution,
    Game,
    Learning,
    SlowestMode,
    WrightFisher,
    games,
    numeric,
    symbolic,
    verify,
)

RELAXATIONS, SHARE = 150_000, 0.02


def cases(rng):
    main = Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1, 100)
    yield checked("Rock-paper-scissors, the main job", main, [plain_loop(main, rng)], seconds=1.5)
    for size in 2, 3, 10, 30:
        game = Game.bimatrix(*rng.uniform(-1, 1, (2, size, size)))
        model = Learning(game, 0.1, 0.15, 100)
        yield checked(f"Random {size}x{size}, 16 digits", model, [plain_loop(model, rng)])
    yield checked("Followed from N = 1", main.subs(N=1), seconds=2)
    yield checked("Escape at alpha = 0", main.subs(alpha=0), seconds=2)
    yield checked("Nearly pure", Learning(games.prisoners_dilemma(), 0.01, 0.1, 100), seconds=2)
    for nodes in 100, 1000:
        graph = networkx.random_regular_graph(3, nodes, seed=rng)
        model = Learning(games.best_shot(graph), r=3, beta=0.1, N=100)
        yield checked(f"Best shot on {nodes} nodes", model)
    hawk_dove = games.hawk_dove()
    yield checked("One population, N = 1000", Evolution(hawk_dove, "fermi", 1000, 1, 0.1))
    yield checked("Wright-Fisher, N = 1000", WrightFisher(hawk_dove, 1000, 0.3, 0.05), seconds=2)

    model, variance = Learning(hawk_dove, 0.1, 0.1, 100), verify.Variance(0)
    flow = "alpha*beta^2/(128*(alpha^2 - beta^2/16))"
    claim = partial(verify.claim, model, variance, flow, seed=0, workers=1)
    yield Case("A claim that is 5% off", claim, seconds=2)
    yield Case(
        "A search of two ranges", partial(claim, ranges={"alpha": (0.05, 0.5), "beta": (0.01, 0.1)})
    )
    escape = verify.EscapeTime(SlowestMode(0.01))
    formula = symbolic.derive(model).at([0.5, 0.5]).escape_time(escape.region)
    yield Case(
        "A claimed escape time", partial(verify.claim, model, escape, formula, seed=0, workers=1)
    )

    theory, states = symbolic.derive(main), rng.uniform(0, 0.5, (100_000, 4))
    by_sympy = sympy.lambdify(theory.variables, list(theory.equations.right_sides))
    derived = verify.Lambdified(main)
    peers = [Peer("sympy.lambdify", partial(by_sympy, *states.T))]
    yield Case("The derived map at 100,000 states", partial(derived.right_side, states), peers)
    yield Case(
        "1000 Langevin runs of 100 updates", partial(derived.simulate, [1 / 3] * 3, 100, 1000)
    )


def checked(name, model, peers=(), seconds=None):
    # A slightly different model for each call, so that no derivation is remembered.
    strength = "beta" if isinstance(model, Learning) else "selection"
    models = (model.subs({strength: model.values[strength] * (1 - k / 1000)}) for k in count())

    def run():
        verify.assert_agrees(verify.check(next(models), seed=0, workers=1), asymptotic=True)

    return Case(name, run, peers, ratio=2, seconds=seconds)


def plain_loop(model, rng):
    relaxation = -1 / np.log(abs(numeric.fixed_points(model)[0].eigenvalues[0]))
    A, B = model.game.table.floats.copy()
    settings = float(model.alpha), float(model.beta), int(model.N)
    steps = int(RELAXATIONS * SHARE * relaxation)
    return Peer(
        "plain Numba", partial(plain.bimatrix_in_numba, A, B, *settings, 1, steps, rng), SHARE
    )
