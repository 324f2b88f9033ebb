"""Orbits, fixed points and branches."""

from collections.abc import Iterator
from functools import partial

import networkx
import numpy as np
import pygambit
from egttools.analytical import replicator_equation
from egttools.analytical.utils import find_roots
from scipy.integrate import odeint, solve_ivp
from scipy.optimize import root
from scipy.special import softmax

from benchmarks.harness import Case, Peer
from gamenoise import Evolution, Game, Learning, WrightFisher, games, numeric

CYCLE = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from _orbits(rng)
    yield from _points(rng)
    yield from _branches(rng)
    yield from _long_run(rng)


def _orbits(rng):
    times = np.linspace(0, 100, 101)

    def egttools(start):
        return odeint(lambda x, _: replicator_equation(x, CYCLE / 2), start, 2 * times)

    for count, ratio in ((1, 1), (1000, 30), (10_000, 30)):
        starts = rng.dirichlet(np.ones(3), count)
        some = starts[:100]
        yield Case(
            f"Replicator orbits of rock-paper-scissors: {count}",
            lambda s=starts: numeric.trajectory(
                Evolution(Game.symmetric(CYCLE), selection=0.5), s, 200, every=2
            ),
            [Peer("EGTtools, odeint", lambda s=some: list(map(egttools, s)), len(some) / count)],
            ratio,
        )
    yield from _flows_of_populations(rng)
    # Rules are kept for each number of strategies, so this is one that no other case has.
    crowd = Evolution(Game.symmetric(rng.normal(size=(40, 40))), "fermi", selection=1)
    yield Case(
        "The first call for a population of 40 strategies",
        partial(numeric.velocity, crowd, np.ones(40) / 40),
        repeat=False,
    )
    maps = (3, 1, 20_000), (3, 1000, 500), (100, 1, 5000), (100, 16, 500), (400, 1, 500)
    for size, count, steps in maps:
        A, B = rng.normal(size=(2, size, size))
        starts = rng.dirichlet(np.ones(size), (count, 2))
        yield Case(
            f"Learning map, {size}x{size}: {count} x {steps} updates",
            lambda A=A, B=B, s=starts, n=steps: numeric.trajectory(_learning(A, B), s, n),
            [Peer("NumPy loop", lambda A=A, B=B, s=starts, n=steps: _iterate(A, B, s, n))],
            ratio=2 if count > 1 else 1,
        )
    for size, count in ((10, 1), (10, 1000), (30, 200)):
        A, starts = rng.random((size, size)), rng.dirichlet(np.ones(size), count)
        model = WrightFisher(Game.symmetric(A), selection=0.5, mutation=0.01)
        yield Case(
            f"Wright-Fisher map, {size} strategies: {count} x 1000 generations",
            partial(numeric.trajectory, model, starts, 1000),
            [Peer("NumPy loop", partial(_generations, A, starts, 1000))],
            ratio=2 if count > 1 else 1,
        )


def _flows_of_populations(rng):
    times = np.linspace(0, 100, 101)

    def case(name, model, flow, count):
        starts = rng.dirichlet(np.ones(model.shape[0]), count)
        some = starts[:20]
        return Case(
            f"Orbits of {name}, {model.shape[0]} strategies: {count}",
            partial(numeric.trajectory, model, starts, 100, every=1),
            [Peer("odeint", lambda: [odeint(flow, x, times) for x in some], len(some) / count)],
            ratio=2 if count > 5 else 1,
        )

    for size, count in (
        (3, 200),
        (10, 1),
        (10, 5),
        (10, 200),
        (30, 1),
        (30, 200),
        (100, 1),
        (100, 200),
    ):
        A = rng.normal(size=(size, size))
        model = Evolution(Game.symmetric(A), "fermi", selection=1, mutation=0.01)
        yield case("the Fermi rule with mutation", model, partial(_fermi, A), count)
    for size, count in ((10, 1), (10, 200), (100, 1), (100, 200)):
        A = rng.random((size, size))
        model = Evolution(Game.symmetric(A), "moran", selection=0.5)
        yield case("the Moran rule", model, partial(_moran, A), count)
    for size, count in ((10, 1), (100, 1), (100, 200)):
        A = rng.normal(size=(size, size))
        model = Evolution(Game.symmetric(A), selection=0.1)
        yield case("the local rule", model, partial(_replicator, A / 10), count)
    rates = {(a, b): f"{a}*{b}*exp({a} - {c}) + {a}/100" for a, b, c in ("RPS", "PSR", "SRP")}
    for count in (1, 200):
        yield case("user rates with exp", Evolution.from_rates(list("RPS"), rates), _cyclic, count)


def _fermi(A, x, _):
    p = A @ x
    return 0.99 * x * (np.tanh((p[:, None] - p) / 2) @ x) + 0.01 * ((1 - x) / (len(x) - 1) - x)


def _moran(A, x, _):
    fitness = 0.5 + 0.5 * (A @ x)
    return x * (fitness / (x @ fitness) - 1)


def _replicator(A, x, _):
    p = A @ x
    return x * (p - x @ p)


def _generations(A, x, steps):
    kept = np.empty((steps, *x.shape))
    for step in range(steps):
        weights = x * (0.5 + 0.5 * x @ A.T)
        shares = weights / weights.sum(1, keepdims=True)
        kept[step] = x = 0.99 * shares + 0.01 / (len(A) - 1) * (1 - shares)
    return kept


def _cyclic(x, _):
    leaving = x * x[[1, 2, 0]] * np.exp(x - x[[2, 0, 1]]) + x / 100
    return leaving[[2, 0, 1]] - leaving


def _points(rng):
    A = rng.normal(size=(8, 8))
    yield Case(
        "All rest points, 8 strategies",
        lambda: numeric.fixed_points(Evolution(Game.symmetric(A), "fermi", selection=1)),
        [Peer("EGTtools", lambda: find_roots(lambda x: replicator_equation(x, A), 8, 100))],
        seconds=0.02,
    )
    mutants = Evolution(Game.symmetric(A[:3, :3]), "fermi", selection=1, mutation=0.01)
    yield Case(
        "All fixed points with mutation, 3 strategies", partial(numeric.fixed_points, mutants)
    )
    for size in (2, 10, 30):
        A, B = rng.normal(size=(2, size, size))
        x, y = rng.dirichlet(np.full(size, 0.3), (2, 300))
        starts = 10 * np.hstack((y @ A.T, x @ B))
        yield Case(
            f"All logit equilibria, {size}x{size}, beta/alpha = 10",
            lambda A=A, B=B: numeric.fixed_points(_learning(A, B)),
            [Peer("300 SciPy roots", lambda A=A, B=B, s=starts: newton_points(A, B, 10, s))],
        )
    for size in (3, 100):
        A = rng.normal(size=(size, size))
        A = A - A.mean(0) - A.mean(1, keepdims=True)
        A /= abs(A).max()
        yield Case(
            f"A point and its covariance, {size}x{size}",
            lambda A=A, n=size: numeric.at(_learning(A, -A, 0.05), np.ones(n) / n).covariance,
        )


def _branches(rng):
    shapes = [(2, 2), (3, 3), (10, 10), (30, 30), (100, 100), (2, 2, 2), (3, 3, 3), (2,) * 5]
    for shape in shapes:
        arrays = rng.normal(size=(len(shape), *shape))
        model = Learning(Game.from_arrays(*arrays), alpha=0.01, beta=0.1)
        peer = pygambit.StrategicGame.from_arrays(*arrays)
        for end in (10, 10**6) if shape[0] < 100 else (10,):
            yield Case(
                f"Principal branch, {'x'.join(map(str, shape))}, to beta/alpha = {end:,}",
                partial(numeric.branches, model, "beta", (0, end / 100), principal=True),
                [Peer("pygambit", partial(pygambit.qre.logit_solve_lambda, peer, end))],
                ratio=2 if shape[0] >= 10 else 1,
            )
    A, B = rng.normal(size=(2, 10, 10))
    yield Case(
        "All branches and bifurcations, 10x10",
        lambda: numeric.branches(_learning(A, B), "beta", (0, 0.1)).bifurcations,
    )
    plane = {"alpha": (0, 1), "beta": (0, 1)}
    yield Case(
        "Stability boundary of rock-paper-scissors",
        lambda: numeric.stability_boundary(Learning(games.rock_paper_scissors(2, 1)), plane),
    )
    for nodes in (10_000, 100_000):
        graph = networkx.random_regular_graph(3, nodes, int(rng.integers(2**31)))
        yield Case(
            f"r_c of a cubic graph with {nodes:,} nodes",
            lambda g=graph: numeric.at(
                Learning(games.best_shot(g), r=2, beta=0.01), [0.5, 0.5]
            ).critical("r"),
            seconds=15,
            megabytes=1000,
        )


def _long_run(rng):
    A, B = CYCLE + 0.5 * np.eye(3), (CYCLE - 0.5 * np.eye(3)).T
    start = np.array([[0.5, 0.01, 0.49], [0.5, 0.25, 0.25]])
    model = Learning(Game.bimatrix(A, B), alpha=0, beta=1)
    yield Case(
        "Lyapunov spectrum of a chaotic flow, to t = 1000",
        lambda: numeric.lyapunov_exponents(model, start, 1000, "continuous"),
        [Peer("SciPy with QR", lambda: _benettin(A, B, start, 100), 0.1)],
    )
    A, starts = np.diag(rng.uniform(1, 2, 3)), rng.dirichlet(np.ones(3), (2000, 2))
    yield Case(
        "Basins of a coordination game, 2000 starts",
        lambda: numeric.basins(_learning(A, A), starts),
        [Peer("NumPy loop", lambda: _iterate(A, A, starts, 500))],
    )


def _learning(A, B, alpha=0.01):
    return Learning(Game.bimatrix(A, B), alpha=alpha, beta=0.1)


def _iterate(A, B, starts, steps):
    p, q = np.log(starts).swapaxes(0, 1)
    kept = np.empty((steps, 2, *p.shape))
    for step in range(steps):
        x, y = np.exp(p - p.max(1, keepdims=True)), np.exp(q - q.max(1, keepdims=True))
        kept[step] = x, y = x / x.sum(1, keepdims=True), y / y.sum(1, keepdims=True)
        p, q = 0.99 * p + 0.1 * y @ A.T, 0.99 * q + 0.1 * x @ B
    return kept


def newton_points(A, B, sharpness, starts):
    """The distinct logit equilibria that SciPy reaches from rows of log-weights."""
    matrix = sharpness * np.block([[0 * A, A], [B.T, 0 * A]])
    blocks = np.kron(np.eye(2), np.ones_like(A))

    def residual(u):
        x = softmax(u.reshape(2, -1), axis=1).ravel()
        return matrix @ x - u, matrix @ (np.diag(x) - blocks * np.outer(x, x)) - np.eye(len(u))

    results = (root(residual, start, jac=True) for start in starts)
    return np.unique([r.x.round(4) for r in results if abs(r.fun).max() < 1e-7], axis=0)


def _benettin(A, B, start, duration):
    matrix = np.block([[0 * A, A], [B.T, 0 * A]])
    blocks = np.kron(np.eye(2), np.ones_like(A))

    def rate(_, joined):
        x = softmax(joined[:6].reshape(2, 3), axis=1).ravel()
        slope = matrix @ (np.diag(x) - blocks * np.outer(x, x))
        return np.append(matrix @ x, slope @ joined[6:].reshape(6, 6))

    joined, total = np.append(np.log(start), np.eye(6)), 0
    for _ in range(duration // 5):
        joined = solve_ivp(rate, (0, 5), joined, "DOP853", rtol=1e-10, atol=1e-10).y[:, -1]
        frame, triangle = np.linalg.qr(joined[6:].reshape(6, 6))
        joined[6:], total = frame.ravel(), total + np.log(abs(triangle.diagonal()))
    return total / duration
