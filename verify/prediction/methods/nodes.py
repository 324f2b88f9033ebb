"""The points at which the Galerkin method takes its integrals, as changes z from the start."""

import math
from functools import reduce

import numpy as np
import scipy.special
import scipy.stats.qmc

from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import TINY, root
from gamenoise.verify.prediction.problem import Problem

_TIMES = 16
# Rays end so many standard deviations past the bulk of a Gaussian, or past the nearest exit.
_PAST_BULK, _PAST_EXIT = 3.5, 2


def around_start(problem: Problem, count: int) -> tuple[Floats, Floats]:
    """Points within the region, and weights that are close to the time which runs spend there.

    They lie on rays through the linear process's Gaussians at several times.
    """
    size = problem.dimension
    times, means, roots = _gaussians(problem)
    uniform = scipy.stats.qmc.Sobol(size + 2, rng=0).random(count).clip(1e-9, 1 - 1e-9)
    which, along = (uniform[:, 0] * _TIMES).astype(int), uniform[:, 1]
    directions = scipy.special.ndtri(uniform[:, 2:])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    origins, rays = means[which], np.einsum("qij,qj->qi", roots[which], directions)
    inside = np.linalg.norm(origins @ problem.widened.T, axis=1) < 1
    to_exit = _to_unit_sphere(origins @ problem.widened.T, rays @ problem.widened.T)
    longest = max(math.sqrt(size) + _PAST_BULK, to_exit[inside].min(initial=1e9) + _PAST_EXIT)
    # In many dimensions the volume lies far out, and so must the points.
    distance = np.minimum(to_exit, longest) * along ** (1 / math.sqrt(size))
    z = origins + distance[:, np.newaxis] * rays
    kept = inside & (problem.start + z @ problem.motion.space.embedding.T >= 0).all(1)
    density = np.exp(-(distance[kept] ** 2) / 2) * distance[kept] ** size / along[kept]
    return z[kept], density * times[which[kept]]


def over_simplices(problem: Problem, per_axis: int) -> tuple[Floats, Floats]:
    """Gauss points for the Dirichlet(1/2) weight, which crowd at the faces as Chebyshev's do.

    Each strategy in turn takes a share of what its player's earlier ones have left.
    """
    shape = problem.model.shape
    rules = [
        scipy.special.roots_jacobi(per_axis, later / 2 - 1, -1 / 2)
        for strategies in shape
        for later in range(strategies - 1, 0, -1)
    ]
    shares = iter(np.meshgrid(*((1 + points) / 2 for points, _ in rules), indexing="ij"))
    columns = []
    for strategies in shape:
        left = np.ones(per_axis ** len(rules))
        for _ in range(strategies - 1):
            columns.append(left * next(shares).ravel())
            left = left - columns[-1]
    weights = reduce(np.multiply.outer, (weights for _, weights in rules)).ravel()
    return np.column_stack(columns) - problem.start[problem.motion.space.free], weights


def _gaussians(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Times in even ratios, and at each the mean and a root of the covariance."""
    linear = problem.linear
    last = 1.5 if linear.rate > 0 else 3
    times = linear.time_to_fill(problem.widened) * np.geomspace(0.03, last, _TIMES)
    spans = [linear.span(time) for time in times]
    intervals = np.diff([span.duration for span in spans], prepend=0)
    velocities = np.array([span.carry for span in spans]) @ problem.motion.drift(problem.start)
    means = np.cumsum(velocities * intervals[:, np.newaxis], axis=0)
    return times, means, root(np.array([span.spread for span in spans]))


def _to_unit_sphere(origins: Floats, rays: Floats) -> Floats:
    """The positive t with |origin + t ray| = 1, for origins inside."""
    a, b, c = (rays**2).sum(1) + TINY, (rays * origins).sum(1), (origins**2).sum(1) - 1
    lengths: Floats = (np.sqrt(np.maximum(b**2 - a * c, 0)) - b) / a
    return lengths
