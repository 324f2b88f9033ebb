"""Times that the drift decides, once noise has chosen among its orbits.

The linear noise approximation is carried along the orbit of the start for as long as it holds.
Its Gaussian then seeds deterministic orbits, whose mean time is taken by quadrature. Near an
unstable point that gives c1 + ln N / (2 rate), with c1 from the nonlinear dynamics.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.special
import scipy.stats.qmc

from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.linear.growth import rates, stability
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.processes.population import Population
from gamenoise.solvers.newton import distinct
from gamenoise.table import Floats
from gamenoise.verify.prediction.descent import Stepper, mean_durations
from gamenoise.verify.prediction.linear import root
from gamenoise.verify.prediction.problem import Problem
from gamenoise.verify.prediction.result import Prediction

_SEEDS, _CHUNK = 128, 32
# The linear noise holds up to this spread relative to each probability and to the boundary.
_RELATIVE_SPREAD, _CLEARANCE = 0.14, 2.5
# Below this a probability no longer carries noise that matters.
_NEGLIGIBLE = 1e-5
# About how far a run travels on its way to the edge of the simplex.
_WAY_TO_EDGE = 0.3


class _Cloud(NamedTuple):
    """The Gaussian of the runs at a time."""

    time: float
    state: Floats
    covariance: Floats


def matched(problem: Problem) -> Prediction | None:
    """For any start and region, where the deterministic dynamics lead out."""
    unreached = isinstance(problem.model, Population) and not (problem.radial or problem.absorbing)
    if unreached and problem.edge.limit == 0:
        return None
    if _noise_leads(problem):
        return None
    stepper = Stepper.of(problem.motion, math.inf)
    with np.errstate(all="ignore"):
        found = _estimate(problem, stepper)
        if found and not stepper.iterates and found.value < 40 * stepper.duration:
            found = _estimate(problem, Stepper.of(problem.motion, found.value / 50))
    return found


def _noise_leads(problem: Problem) -> bool:
    """Whether noise fills the region before drift or instability can carry a run out."""
    if not problem.radial:
        # A start on the lattice is at rest if it is within about one individual of a rest point.
        resting = (
            problem.unit * abs(problem.motion.drift(problem.start)).max() <= problem.linear.pace
        )
        speed = problem.linear.rate if resting else problem.motion.pace
        return problem.absorbing and problem.unit * speed < 1
    filling = problem.linear.time_to_fill(problem.reach)
    pushed = filling * np.linalg.norm(problem.reach @ problem.motion.drift(problem.start))
    stable = problem.linear.rate * filling <= -2
    return bool(pushed < (0.1 if stable else 0.5) and problem.linear.rate * filling < 0.7)


def _estimate(problem: Problem, stepper: Stepper) -> Prediction | None:
    clouds = _last_clouds(problem, stepper)
    if clouds is None:
        return None
    seeds, growths = zip(*(_seeds(problem, cloud) for cloud in clouds), strict=True)
    descent = mean_durations(problem, stepper, np.array(seeds))
    if descent is None:
        return None
    early, late = (cloud.time + d for cloud, d in zip(clouds, descent.durations, strict=True))
    noise = problem.motion.noise(clouds[1].state)
    if problem.radial:
        blur = np.trace(problem.reach @ noise @ problem.reach.T) * descent.slowness / late
    else:
        slowness = (growths[1] * _WAY_TO_EDGE) ** -2 if growths[1] else descent.slowness
        blur = np.trace(noise) * slowness / late
    exposure = min(descent.durations[1], 1 / growths[1] if growths[1] else math.inf)
    wandering = problem.motion.relative_spread(clouds[1].state, noise * exposure) ** 2
    errors = {
        "noise still matters after the runs have spread": (
            abs(late - early) / late + blur / 3 + wandering / 15 * descent.durations[1] / late
        ),
        "some orbits take very long to leave": descent.unfinished / late,
        "the orbits bring back strategies that runs have lost": descent.revived / 2,
    }
    if isinstance(problem.model, Population) and not problem.radial:
        fewest = problem.unit * problem.start[problem.start > 0].min()
        near = min(fewest, problem.edge.limit or math.inf)
        errors["a strategy starts or stops with few individuals"] = 0.5 / near
    if _has_trap(problem):
        errors["the few runs that stray to a stable point stay very long"] = 0.5
    return Prediction(float(late), "matching the linear noise to the deterministic orbits", errors)


def _has_trap(problem: Problem) -> bool:
    """Whether a short search finds a stable point at which runs do not stop."""
    flow, space = dynamics_of(problem.model, "continuous"), problem.motion.space
    drawn = space.random(np.random.default_rng(0), 100 // space.size)
    points = zeros_from(flow, flow.coordinates(np.vstack((problem.start, drawn))))
    for y in points[distinct(flow.state(points))]:
        x = flow.state(y).round(9)
        absorbed = problem.absorbing and np.count_nonzero(x) == len(space.shape)
        stops = absorbed or problem.edge.crossed(x * problem.unit)
        if not stops and stability(problem.motion.dynamics, y) == "stable":
            return True
    return False


def _last_clouds(problem: Problem, stepper: Stepper) -> tuple[_Cloud, _Cloud] | None:
    """The last Gaussians with half the spread that the approximation allows, and with all of it."""
    motion = problem.motion
    cloud = early = _Cloud(0.0, problem.start, np.zeros((problem.dimension,) * 2))
    u = motion.dynamics.lift(problem.start)
    for _ in range(0, stepper.budget // (2 + problem.dimension // 8), _CHUNK):
        states = [cloud.state]
        for _ in range(_CHUNK):
            u = stepper.advance(u)
            states.append(motion.dynamics.project(u))
        before = cloud
        for state, carry, spread in zip(states[1:], *stepper.spans(np.array(states)), strict=True):
            covariance = carry @ cloud.covariance @ carry.T + spread
            following = _Cloud(cloud.time + stepper.duration, state, covariance)
            strain = _strain(problem, following)
            if not strain <= 1:
                return early, cloud
            cloud, early = following, following if strain <= 0.5 else early
        resting = abs(cloud.state - before.state).max() < 1e-6 * cloud.state.min()
        if resting and not _future_noise(problem, cloud.state)[1]:
            return None
    return None


def _strain(problem: Problem, cloud: _Cloud) -> float:
    """How near the Gaussian is to the end of its validity, which is at 1."""
    strain = problem.motion.relative_spread(cloud.state, cloud.covariance) / _RELATIVE_SPREAD
    faded = (cloud.state < _NEGLIGIBLE) & (cloud.state < problem.start)
    if faded.any() or problem.edge.crossed(cloud.state * problem.unit):
        return math.inf
    if not problem.radial:
        return strain
    reach = problem.reach
    room = 1 - np.linalg.norm(reach @ (cloud.state - problem.start)[problem.motion.space.free])
    spread = np.sqrt(((reach @ cloud.covariance) * reach).sum())
    return max(strain, float(_CLEARANCE * spread / max(room, 1e-300)))


def _seeds(problem: Problem, cloud: _Cloud) -> tuple[Floats, float]:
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
    return space.normalised(np.maximum(cloud.state + offsets, cloud.state / 20)), growth


def _future_noise(problem: Problem, state: Floats) -> tuple[Floats, float]:
    """The noise that unstable modes have yet to get, as if it were there now; their top rate."""
    motion, time = problem.motion, problem.model.time
    values, vectors = scipy.linalg.eig(motion.jacobian(state))
    growth = rates(values, time)
    growing = growth > max(growth.max() / 4, 1e-8 * abs(values).max())
    if not growing.any():
        return np.zeros(vectors.shape), 0.0
    left, values = np.linalg.pinv(vectors)[growing], values[growing]
    sums = np.add.outer(values, values.conj()) + motion.discrete * np.outer(values, values.conj())
    modal = left @ motion.noise(state) @ left.conj().T / sums
    return (vectors[:, growing] @ modal @ vectors[:, growing].conj().T).real, float(growth.max())
