"""The Gaussian of the runs, carried along the orbit of the start for as long as it holds."""

import math
from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.special
import scipy.stats.qmc

from gamenoise.numeric.deterministic.linear.growth import rates
from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import TINY, root
from gamenoise.verify.prediction.methods.stepper import Stepper
from gamenoise.verify.prediction.problem import Problem

_SEEDS = 128
# So many steps of the orbit are linearised at once.
_CHUNK = 32
# The linear noise holds up to this spread relative to each probability and to the boundary.
_RELATIVE_SPREAD, _CLEARANCE = 0.14, 2.5
# Below this a probability no longer carries noise that matters.
_NEGLIGIBLE = 1e-5


class Cloud(NamedTuple):
    """The Gaussian of the runs at a time."""

    time: float
    state: Floats
    covariance: Floats


def last_clouds(problem: Problem, stepper: Stepper) -> tuple[Cloud, Cloud] | None:
    """The last Gaussian that holds, and another from which the same time should follow.

    The other is the last with half the spread, or else the next. None if the Gaussian comes to
    rest at a stable point, or holds for longer than the budget.
    """
    motion = problem.motion
    cloud = early = Cloud(0.0, problem.start, np.zeros((problem.dimension,) * 2))
    u = motion.dynamics.lift(problem.start)
    # A step of the covariance costs several steps of the orbit.
    for _ in range(0, stepper.budget // (2 + problem.dimension // 8), _CHUNK):
        states = [cloud.state]
        for _ in range(_CHUNK):
            u = stepper.advance(u)
            states.append(motion.dynamics.project(u))
        for state, carry, spread in zip(states[1:], *stepper.spans(np.array(states)), strict=True):
            covariance = carry @ cloud.covariance @ carry.T + spread
            following = Cloud(cloud.time + stepper.duration, state, covariance)
            strain = _strain(problem, following)
            if not strain <= 1:
                return cloud, (following if early.time == cloud.time == 0 else early)
            cloud = following
            if strain <= 0.5:
                early = cloud
        resting = abs(cloud.state - states[0]).max() < 1e-6 * cloud.state.min()
        if resting and not _future_noise(problem, cloud.state)[1]:
            return None
    return None


def seeds(problem: Problem, cloud: Cloud) -> tuple[Floats, float]:
    """Quadrature points of the cloud, and the growth rate if it rests at an unstable point."""
    motion, space = problem.motion, problem.motion.space
    future, growth = _future_noise(problem, cloud.state)
    covariance = cloud.covariance + future
    if np.linalg.norm(motion.drift(cloud.state)) > growth * np.sqrt(np.trace(covariance)):
        covariance, growth = cloud.covariance, 0.0
    uniform = scipy.stats.qmc.Sobol(problem.dimension, rng=0).random(_SEEDS)
    # The widest axis decides most, so it takes the midpoints of equal shares.
    uniform[:, 0] = (np.floor(uniform[:, 0] * _SEEDS) + 0.5) / _SEEDS
    normal = scipy.special.ndtri(uniform.clip(1e-4, 1 - 1e-4))
    offsets = normal[:, ::-1] @ root(covariance).T @ space.embedding.T
    # The Gaussian's tail must not take a strategy away.
    return space.normalised(np.maximum(cloud.state + offsets, cloud.state / 20)), growth


def _strain(problem: Problem, cloud: Cloud) -> float:
    """How near the Gaussian is to the end of its validity, which is at 1."""
    faded = (cloud.state < _NEGLIGIBLE) & (cloud.state < problem.start)
    if faded.any() or problem.edge.crossed(cloud.state * problem.unit):
        return math.inf
    strain = problem.motion.relative_spread(cloud.state, cloud.covariance) / _RELATIVE_SPREAD
    if not problem.edge.radial:
        return strain
    reach = problem.reach
    room = 1 - np.linalg.norm(reach @ (cloud.state - problem.start)[problem.motion.space.free])
    spread = np.sqrt(((reach @ cloud.covariance) * reach).sum())
    return max(strain, float(_CLEARANCE * spread / max(room, TINY)))


def _future_noise(problem: Problem, state: Floats) -> tuple[Floats, float]:
    """The noise that unstable modes have yet to get, as if it were there now; their top rate."""
    motion = problem.motion
    values, vectors = scipy.linalg.eig(motion.jacobian(state))
    growth = rates(values, problem.model.time)
    # A mode that grows far slower than the fastest has no time to gather its noise.
    growing = growth > max(growth.max() / 4, 1e-8 * abs(values).max())
    if not growing.any():
        return np.zeros(vectors.shape), 0.0
    left, right, values = np.linalg.pinv(vectors)[growing], vectors[:, growing], values[growing]
    # The Lyapunov equation of the reversed process, which is diagonal in the modes.
    pairs = np.add.outer(values, values.conj())
    if motion.discrete:
        pairs = pairs + np.outer(values, values.conj())
    modal = left @ motion.noise(state) @ left.conj().T / pairs
    return (right @ modal @ right.conj().T).real, float(growth.max())
