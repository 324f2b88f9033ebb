"""The backward equation L T = -1 of the nonlinear diffusion, solved among polynomials.

The residual is made orthogonal to the trial functions under a weight that is close to the time
which runs spend at each point. That makes the error in the time from the start second order.
"""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np
import scipy.special
import scipy.stats.qmc

from gamenoise.numeric.deterministic.linear.modes import slowest_mode
from gamenoise.table import Array, Floats
from gamenoise.verify.prediction import jets
from gamenoise.verify.prediction.linear import SMALL_STEP, root
from gamenoise.verify.prediction.problem import COARSE, Problem
from gamenoise.verify.prediction.result import Prediction

MAX_DIMENSION, MAX_SIMPLEX_DIMENSION = 24, 4
_TIMES, _DEGREE, _INVARIANT_DEGREE = 16, 20, 5
# The numbers of points and of functions. The second pair is tried unless the first has converged.
_RESOLUTIONS, _CONVERGED = ((2048, 100), (8192, 340)), 0.005
_TRUNCATED = "the polynomials have not converged"


def galerkin(problem: Problem) -> Prediction | None:
    """For any region that noise crosses about as fast as the drift does."""
    found = None
    for points, functions in _RESOLUTIONS if _applies(problem) else ():
        found = _approximation(problem, points, functions)
        if found and found.errors[_TRUNCATED] < max(_CONVERGED, found.errors[COARSE] / 5):
            break
    return found


def _approximation(problem: Problem, points: int, functions: int) -> Prediction | None:
    z, weights = (_around_start if problem.radial else _over_simplices)(problem, points)
    if len(z) < points / 8:
        return None
    # The start is the first point; it has no weight.
    z, weights = np.vstack((0 * z[0], z)), np.append(0, weights)
    trials = [(level, jet[:2].copy()) for level, jet in _trials(problem, z, functions)]
    levels, rows = map(np.array, zip(*trials, strict=True))
    values, generated = np.ascontiguousarray(rows.swapaxes(0, 1))
    time = _solve(values, generated, weights)
    # A rougher answer comes from fewer functions on half of the points.
    fewer, half = levels <= (0.8 if problem.radial else 0.7), len(z) // 2
    rough = _solve(values[fewer, :half], generated[fewer, :half], weights[:half])
    early = _last_individual(problem)
    # Two answers that are far apart say nothing about the truth, which may be further still.
    if not (time > early and 0.6 < rough / time < 1 / 0.6):
        return None
    errors = {
        # Thin layers at the edge of the simplex make the convergence slow.
        _TRUNCATED: (1.5 if problem.radial else 2.5) * abs(math.log(time / rough)),
        COARSE: _step_error(problem, math.log(time)),
    }
    method = "a Galerkin solution of the backward Fokker-Planck equation"
    return Prediction(time - early, method, errors)


def _applies(problem: Problem) -> bool:
    if problem.radial:
        return problem.dimension <= MAX_DIMENSION and problem.linear.smooth
    to_edge = problem.absorbing and problem.edge.limit == 0
    if not to_edge or problem.dimension > MAX_SIMPLEX_DIMENSION:
        return False
    return not problem.motion.discrete or problem.motion.pace <= SMALL_STEP


def _step_error(problem: Problem, log_time: float) -> float:
    elasticity = problem.elasticity(log_time)
    if problem.radial:
        # A diffusion has the wrong barriers for jumps.
        barrier = max(elasticity**3 - 8, 0) * problem.coarseness**2 / 6
        barrier *= not problem.motion.discrete
        # The overshoot is that of the noise at the start, which differs near the simplex's edge.
        extent: Array = np.linalg.pinv(problem.reach.T @ problem.reach, hermitian=True)
        nearness = min(problem.motion.relative_spread(problem.start, extent), 1)
        uneven = elasticity * problem.coarseness * nearness**2 / 3 * problem.motion.discrete
        return problem.step_error(log_time) + barrier + uneven
    fewest = problem.unit * problem.start[problem.start > 0].min()
    blur = math.log(problem.unit) / 2 if problem.motion.discrete else 0.5
    selection = problem.motion.pace * (problem.motion.discrete + problem.motion.pace / 3)
    return float(0.7 * blur / fewest + selection * elasticity / 8)


def _last_individual(problem: Problem) -> float:
    """How much sooner than a diffusion jumps reach the edge: by half of the last one's lifetime.

    That is averaged over states near the edge, in proportion to how fast the rarest strategy falls.
    """
    if problem.radial or problem.motion.discrete:
        return 0.0
    motion, near_corners = problem.motion, problem.edge.kind == "fixation"
    states = motion.space.random(np.random.default_rng(0), 500, 0.05 if near_corners else 0.3)
    states = motion.space.normalised(states + 1 / problem.unit)
    rarest = np.arange(len(states)), np.where(problem.edge.weights > 0, states, 1).argmin(1)
    rates = motion.rules(states)
    deaths, births = ((rates @ (s * motion.moves > 0) / states)[rarest] for s in (-1, 1))
    weights = np.maximum(deaths - births, 0) + 1e-3 * deaths
    return float(0.5 * weights.sum() / (weights @ deaths))


def _solve(values: Floats, generated: Floats, weights: Floats) -> float:
    tests = values * weights
    sizes, axes = np.linalg.eigh(tests @ values.T)
    kept = sizes > 1e-13 * sizes[-1]
    basis = axes[:, kept] / np.sqrt(sizes[kept])
    system = basis.T @ (tests @ generated.T) @ basis
    return float(values[:, 0] @ basis @ np.linalg.lstsq(system, -basis.T @ tests.sum(1))[0])


def _trials(problem: Problem, z: Floats, functions: int) -> Iterator[tuple[float, jets.Jet]]:
    """Trial functions that vanish where runs stop, each with its degree as a share of the most."""
    motion, linear, size = problem.motion, problem.linear, problem.dimension
    x = problem.start + z @ motion.space.embedding.T
    back = linear.half_back if problem.radial else np.eye(size)
    position = jets.coordinates(z, motion.smooth_drift(x), back @ root(motion.noise(x)))
    factor = _vanishing(problem, position)
    spread, axes = np.linalg.eigh(z.T @ z)
    features = np.tensordot(axes.T[spread > 1e-14 * spread[-1]], position, 1)
    room = functions * min(1, 6 / size)
    degree = max(n for n in range(1, _DEGREE + 1) if n == 1 or math.comb(n + size, n) <= room)
    yield from ((n / degree, jet) for n, jet in jets.polynomials(factor, list(features), degree))
    if problem.radial:
        further = jets.polynomials(factor, _invariants(problem, position), _INVARIANT_DEGREE)
        yield from ((n / _INVARIANT_DEGREE, jet) for n, jet in further if n)


def _vanishing(problem: Problem, position: Floats) -> jets.Jet:
    space, factors = problem.motion.space, []
    shares = np.tensordot(space.embedding, position, 1)
    shares[:, 0] += problem.start[:, np.newaxis]
    if problem.edge.kind == "extinction":
        return reduce(jets.product, shares[problem.edge.weights > 0])
    if problem.radial:
        seen = np.tensordot(problem.widened, position, 1)
        factors.append(jets.shifted(-jets.dot(seen, seen), 1))
    if problem.absorbing:
        factors.append(jets.shifted(-jets.dot(shares, shares), len(space.shape)))
    return reduce(jets.product, factors)


def _invariants(problem: Problem, position: Floats) -> list[jets.Jet]:
    """The squared distance, its drift, and the amplitude of the slowest mode on its own scale."""
    linear, space, reach = problem.linear, problem.motion.space, problem.widened
    mode = slowest_mode(linear.jacobian, linear.noise, space, linear.time)
    seen, moved, slow = (
        np.tensordot(rows, position, 1)
        for rows in (reach, reach @ linear.jacobian, mode.weights @ space.embedding)
    )
    amplitude = jets.dot(slow, slow)
    if mode.rate > 0 and mode.noise > 0:
        amplitude = jets.log1p(amplitude * mode.rate / (2 * mode.noise))
    features = jets.dot(seen, seen), jets.dot(seen, moved), amplitude
    return [feature for feature in features if np.ptp(feature[0]) > 0]


def _around_start(problem: Problem, points: int) -> tuple[Floats, Floats]:
    """Points on rays through the linear process's Gaussians at several times, with weights."""
    linear, reach, size = problem.linear, problem.widened, problem.dimension
    filling = linear.time_to_fill(reach)
    times = filling * np.geomspace(0.03, 1.5 if linear.rate > 0 else 3, _TIMES)
    spans = [linear.span(time) for time in times]
    durations = np.array([span.duration for span in spans])
    push = problem.motion.drift(problem.start)
    moved = np.cumsum([s.carry @ push for s in spans] * np.diff(durations, prepend=0)[:, None], 0)
    uniform = _sobol(size + 2, points)
    which = (uniform[:, 0] * _TIMES).astype(int)
    rays = scipy.special.ndtri(uniform[:, 2:])
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    rays = np.einsum("qij,qj->qi", root(np.array([span.spread for span in spans]))[which], rays)
    origin, along = moved[which] @ reach.T, rays @ reach.T
    a, b, c = (along**2).sum(1) + 1e-300, (along * origin).sum(1), (origin**2).sum(1) - 1
    to_exit = (np.sqrt(np.maximum(b**2 - a * c, 0)) - b) / a
    usable = c < 0
    length = np.minimum(to_exit, max(math.sqrt(size) + 3.5, to_exit[usable].min(initial=1e9) + 2))
    distance = length * uniform[:, 1] ** (1 / math.sqrt(size))
    z = moved[which] + distance[:, np.newaxis] * rays
    usable &= (problem.start + z @ problem.motion.space.embedding.T >= 0).all(1)
    distance, length = distance[usable], length[usable]
    density = np.exp(-(distance**2) / 2) * distance**size / uniform[usable, 1]
    return z[usable], density * times[which[usable]]


def _over_simplices(problem: Problem, points: int) -> tuple[Floats, Floats]:
    """Points that crowd towards the faces, as those of Chebyshev polynomials do."""
    space = problem.motion.space
    x = space.normalised(scipy.special.ndtri(0.5 + _sobol(space.size, points) / 2) ** 2)
    return (x - problem.start)[:, space.free], np.ones(len(x))


def _sobol(dimension: int, points: int) -> Floats:
    return scipy.stats.qmc.Sobol(dimension, rng=0).random(points).clip(1e-9, 1 - 1e-9)
