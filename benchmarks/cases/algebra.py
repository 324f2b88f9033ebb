"""Algebra: from a new model to its fixed points, stability, threshold, covariance and spectrum."""

import signal
from contextlib import suppress
from functools import partial

import networkx
import numpy as np
import sympy
from sympy.core.cache import clear_cache

from benchmarks.harness import Case, Peer
from gamenoise import Evolution, Game, Learning, games, symbolic

# Plain SymPy is stopped after this long, so a ratio against a stopped run is a lower bound.
CAP_SECONDS = 5
# The lead over plain SymPy wherever that needs more than a second.
SLOW_RATIO = 100

TWO_BY_TWO = Game.symmetric([["R", "S"], ["T", "P"]])
BIMATRIX = Game.bimatrix([["a", "b"], ["c", "d"]], [["e", "f"], ["g", "h"]])
CYCLE = games.rock_paper_scissors("w", "l")
FOUR_CYCLE = Game.symmetric([np.roll(np.array([0, "a", 0, "-b"], object), k) for k in range(4)])
GENERAL = Game.symmetric([[f"a{i}{j}" for j in range(3)] for i in range(3)])
REPEATED = Game.symmetric(
    [
        ["m*R", "m*S", "m*R"],
        ["m*T", "m*P", "T + (m - 1)*P"],
        ["m*R - c", "S + (m - 1)*P - c", "m*R - c"],
    ],
    ["ALLC", "ALLD", "TFT"],
)


def everything(model, parameter, state=None):
    clear_cache()
    theory = symbolic.derive(model)
    points = theory.fixed_points()
    point = points[0] if state is None else theory.at(state)
    results = [theory.equations, point.jacobian, point.eigenvalues, point.noise, point.resonance]
    if point.may_be_stable:
        results += [point.covariance, point.mean_shift]
        results += [point.spectrum("omega"), point.autocorrelation("t")]
    return results, point.critical(parameter)


def derived(model, state, quantity):
    clear_cache()
    return quantity(symbolic.derive(model).at(state))


def rest_points(model):
    clear_cache()
    return symbolic.derive(model).fixed_points()


def plain_jacobian(theory, state):
    """The equations are given; SymPy differentiates them and puts in the point."""
    point = dict(zip(theory.variables, sympy.sympify(state[:-1] * 2), strict=False))
    return sympy.simplify(theory.equations.right_sides.jacobian(theory.variables).subs(point))


def plain_eigenvalues(theory, state):
    return [sympy.simplify(value) for value in plain_jacobian(theory, state).eigenvals()]


def plain_covariance(jacobian, noise):
    size = jacobian.rows
    unknown = sympy.Matrix(size, size, lambda i, j: sympy.Symbol(f"C{min(i, j)}_{max(i, j)}"))
    equations = set(jacobian * unknown * jacobian.T + noise - unknown)
    return [sympy.factor(v) for v in sympy.solve(equations, unknown.free_symbols).values()]


def plain_spectrum(jacobian, noise):
    turn, identity = sympy.exp(sympy.I * sympy.Symbol("omega")), sympy.eye(jacobian.rows)
    forth, back = ((identity * z - jacobian).inv() for z in (turn, 1 / turn))
    return sympy.simplify((forth * noise * back.T)[0, 0])


def plain_rest_points(theory):
    return sympy.solve(list(theory.equations.right_sides), theory.variables, dict=True)


class Stopped(BaseException):
    """Not an Exception, so that SymPy cannot swallow it."""


def stop(*_):
    raise Stopped


def plain(job, *arguments):
    def run():
        clear_cache()
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
        with suppress(Stopped):
            job(*arguments)
        signal.setitimer(signal.ITIMER_PROF, 0)

    return [Peer(f"SymPy, stopped at {CAP_SECONDS} s", run, repeat=False)]


def single_results():
    """One result each, beside SymPy, which is handed the equations or the matrices."""
    cycle, four, third, quarter = Learning(CYCLE), Learning(FOUR_CYCLE), ["1/3"] * 3, ["1/4"] * 4
    for name, model, state in (
        ("rock-paper-scissors", cycle, third),
        ("cyclic 4x4", four, quarter),
    ):
        run = partial(derived, model, state, lambda point: point.eigenvalues)
        yield Case(
            f"Eigenvalues, {name}", run, plain(plain_eigenvalues, symbolic.derive(model), state), 2
        )
    for name, model, state, ratio in (
        ("Hawk-Dove", Learning(games.hawk_dove()), [0.5, 0.5], 2),
        ("general 2x2", Learning(TWO_BY_TWO), ["x", "1 - x"], SLOW_RATIO),
        ("rock-paper-scissors", cycle, third, SLOW_RATIO),
    ):
        point = symbolic.derive(model).at(state)
        matrices = point.jacobian, point.noise
        run = partial(derived, model, state, lambda point: point.covariance)
        yield Case(f"Covariance, {name}", run, plain(plain_covariance, *matrices), ratio)
        run = partial(derived, model, state, lambda point: point.spectrum("omega"))
        yield Case(f"Spectrum, {name}", run, plain(plain_spectrum, *matrices), ratio)
    for name, model, ratio in (
        ("rock-paper-scissors", Evolution(CYCLE), 2),
        ("ALLC, ALLD and TFT", Evolution(REPEATED), SLOW_RATIO),
        ("general 3x3", Evolution(GENERAL), SLOW_RATIO),
    ):
        peer = plain(plain_rest_points, symbolic.derive(model))
        yield Case(f"Rest points, {name}", partial(rest_points, model), peer, ratio)


def cases(rng):
    yield from single_results()
    graph = networkx.gnp_random_graph(6, 0.5, seed=int(rng.integers(1000)))
    small, large = (Game.bimatrix(*rng.normal(size=(2, n, n))) for n in (3, 10))
    for name, model, parameter, seconds in (
        ("general 2x2", Learning(TWO_BY_TWO), "alpha", 2),
        ("2x2 in eight symbols", Learning(BIMATRIX), "alpha", 2),
        ("rock-paper-scissors with w and l", Learning(CYCLE), "alpha", 2),
        ("cyclic 4x4 with two symbols", Learning(FOUR_CYCLE), "alpha", 2),
        ("ALLC, ALLD and TFT, learning", Learning(REPEATED), "alpha", 5),
        ("ALLC, ALLD and TFT, evolution", Evolution(REPEATED), "c", 5),
        ("general 3x3, learning", Learning(GENERAL), "alpha", 5),
        ("general 3x3, evolution", Evolution(GENERAL), "a00", 5),
        ("Fermi rule with mutation", Evolution(CYCLE, "fermi", mutation="u"), "u", 5),
        ("best shot on 6 nodes", Learning(games.best_shot(graph), r=5, beta=0.1), "r", 5),
        ("3x3 in 16-digit floats", Learning(small, alpha=0.2, beta=0.1), "alpha", 2),
        ("10x10 in 16-digit floats", Learning(large, alpha=0.5, beta=0.1), "alpha", 5),
    ):
        # Tracing memory slows SymPy tenfold, so the long cases run once.
        run = partial(everything, model, parameter)
        yield Case(f"Everything, {name}", run, seconds=seconds, repeat=seconds < CAP_SECONDS)
    model = Evolution(Game.symmetric(rng.normal(size=(8, 8))), "fermi")
    yield Case(
        "Exact rest points, 8 strategies", partial(rest_points, model), seconds=5, repeat=False
    )
