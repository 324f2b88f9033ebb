"""The backward equation L T = -1 of the nonlinear diffusion, solved among polynomials.

The residual is made orthogonal to the trial functions under a weight that is close to the time
which runs spend at each point. That makes the error in the time from the start second order.
"""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.table import Array, Floats
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.methods import nodes
from gamenoise.verify.prediction.methods.trial_functions import trial_functions
from gamenoise.verify.prediction.problem import Problem

_METHOD = "a Galerkin solution of the backward Fokker-Planck equation"
# The answer is checked against one with this share of the degree.
_ROUGH_NEAR_START, _ROUGH_OVER_SIMPLICES = 0.8, 0.7
# Two answers whose logarithms are further apart say nothing about the truth, which may be further
# still. Behind a barrier that is this high to the edge, they must be closer.
_WIDEST_GAP, _HIGH_BARRIER, _WIDEST_GAP_BEHIND_IT = 0.5, 3, 0.15
# More functions are no use once truncation has less than this share of the whole error.
_MINOR_SHARE = 1 / 6


class _Resolution(NamedTuple):
    """The most points, functions and degree, and the truncation error at which to stop there."""

    points: int
    functions: int
    degree: int
    enough: float


_RESOLUTIONS = [_Resolution(2048, 100, 20, 0.02), _Resolution(8192, 340, 20, 0.04)]
# Gauss points in a plane are so few that a higher barrier can be resolved there.
_IN_A_PLANE = _Resolution(2048, 703, 36, math.inf)


def galerkin(problem: Problem) -> Estimate | None:
    """For any region that noise crosses about as fast as the drift does."""
    truncation = effects.TRUNCATION if problem.edge.radial else effects.TRUNCATION_AT_FACES
    is_plane = problem.dimension == 2 and not problem.edge.radial
    for resolution in [*_RESOLUTIONS, _IN_A_PLANE] if is_plane else _RESOLUTIONS:
        found = _approximation(problem, resolution, truncation)
        if found:
            unresolved = truncation.weight * found.sizes[truncation]
            if unresolved < max(resolution.enough, _MINOR_SHARE * found.error):
                break
    return found


def _approximation(
    problem: Problem, resolution: _Resolution, truncation: effects.Effect
) -> Estimate | None:
    degree, radial = _degree(problem.dimension, resolution), problem.edge.radial
    if radial:
        z, weights = nodes.around_start(problem, resolution.points)
        if len(z) < resolution.points / 8:
            return None
    else:
        per_axis = min(degree + 4, int(resolution.points ** (1 / problem.dimension)))
        z, weights = nodes.over_simplices(problem, per_axis)
    time, rough = _fine_and_rough(problem, z, weights, degree)
    early = 0.0 if radial or problem.motion.discrete else _last_individual(problem)
    if not (time > early and rough > 0 and _is_credible(problem, time, rough)):
        return None
    log_time = math.log(time)
    sizes = (_effects_near_start if radial else _effects_at_edge)(problem, log_time)
    sizes[truncation] = abs(math.log(time / rough))
    return Estimate(math.log(time - early), _METHOD, sizes)


def _is_credible(problem: Problem, time: float, rough: float) -> bool:
    """Polynomials that do not resolve a barrier give short times, which may happen to agree."""
    gap = abs(math.log(time / rough))
    if problem.edge.radial or problem.barrier_to_edge < _HIGH_BARRIER:
        return gap < _WIDEST_GAP
    is_long = problem.barrier(math.log(time)) > problem.barrier_to_edge / 2
    return is_long and gap < _WIDEST_GAP_BEHIND_IT


def _degree(dimension: int, resolution: _Resolution) -> int:
    """The highest degree that the resolution has room for, which is less in many dimensions."""
    room = resolution.functions * min(1, 6 / dimension)
    fitting = [n for n in range(resolution.degree + 1) if math.comb(n + dimension, n) <= room]
    return max(1, *fitting)


def _fine_and_rough(
    problem: Problem, z: Floats, weights: Floats, degree: int
) -> tuple[float, float]:
    """The time from the start, and the same from fewer functions."""
    # The start is the first point; it has no weight.
    z, weights = np.vstack((0 * z[0], z)), np.append(0, weights)
    trials = [(level, jet[:2].copy()) for level, jet in trial_functions(problem, z, degree)]
    levels, rows = map(np.array, zip(*trials, strict=True))
    values, generated = np.ascontiguousarray(rows.swapaxes(0, 1))
    if problem.edge.radial:
        # These points are quasi-random, so half of them show the error of the integrals too.
        fewer, some = levels <= _ROUGH_NEAR_START, slice(len(z) // 2)
    else:
        fewer, some = levels <= _ROUGH_OVER_SIMPLICES, slice(None)
    rough = _solve(values[fewer, some], generated[fewer, some], weights[some])
    return _solve(values, generated, weights), rough


def _solve(values: Floats, generated: Floats, weights: Floats) -> float:
    """T at the first point, from f and L f as `[function, point]`, in an orthonormal basis."""
    tests = values * weights
    sizes, axes = np.linalg.eigh(tests @ values.T)
    kept = sizes > 1e-13 * sizes[-1]
    basis = axes[:, kept] / np.sqrt(sizes[kept])
    system = basis.T @ (tests @ generated.T) @ basis
    return float(values[:, 0] @ basis @ np.linalg.lstsq(system, -basis.T @ tests.sum(1))[0])


def _effects_near_start(problem: Problem, log_time: float) -> effects.Sizes:
    motion, reach, elasticity = problem.motion, problem.reach, problem.elasticity(log_time)
    sizes = problem.step_effects(log_time)
    if motion.discrete:
        # The overshoot is that of the noise at the start, which differs near the simplex's edge.
        extent: Array = np.linalg.pinv(reach.T @ reach, hermitian=True)
        nearness = min(motion.relative_spread(problem.start, extent), 1)
        sizes[effects.UNEVEN_OVERSHOOT] = elasticity * problem.coarseness * nearness**2
    else:
        # A diffusion has the wrong barriers for jumps. Without a barrier the elasticity is 2.
        sizes[effects.BARRIER_OF_JUMPS] = max(elasticity**3 - 2**3, 0) * problem.coarseness**2
    if problem.linear.rate > 0 and len(reach) < problem.dimension:
        # Runs may grow along a slab, to where the linear process has put no points.
        with np.errstate(all="ignore"):
            covariance = problem.linear.span(math.exp(log_time)).spread
            spread = motion.relative_spread(problem.start, covariance)
        sizes[effects.STRAYING] = np.fmin(spread, 1) ** 2
    return sizes


def _effects_at_edge(problem: Problem, log_time: float) -> effects.Sizes:
    fewest, pace = problem.unit * problem.rarest, problem.motion.pace
    elasticity = problem.elasticity(log_time)
    if problem.motion.discrete:
        return {
            effects.LAST_DRAWS: math.log(problem.unit) / fewest,
            effects.SELECTION_IN_A_GENERATION: elasticity * pace,
        }
    return {effects.LAST_JUMPS: 1 / fewest, effects.SELECTION_IN_A_JUMP: elasticity * pace**2}


def _last_individual(problem: Problem) -> float:
    """How much sooner than a diffusion jumps reach the edge: by half of the last one's lifetime.

    That is averaged over states near the edge, in proportion to how fast the rarest strategy falls.
    """
    motion = problem.motion
    # Fixation happens near the corners, and extinction anywhere on the faces.
    concentration = 0.05 if problem.edge.kind == "fixation" else 0.3
    states = motion.space.random(np.random.default_rng(0), 500, concentration)
    states = motion.space.normalised(states + 1 / problem.unit)
    rarest = np.arange(len(states)), np.where(problem.edge.weights > 0, states, 1).argmin(1)
    rates = motion.rules(states)
    deaths = (rates @ (motion.moves < 0) / states)[rarest]
    births = (rates @ (motion.moves > 0) / states)[rarest]
    # The small share of deaths decides where the rarest strategy never falls.
    weights = np.maximum(deaths - births, 0) + 1e-3 * deaths
    return float(0.5 * weights.sum() / (weights @ deaths))
