"""Times that the drift decides, once noise has chosen among its orbits.

The linear noise approximation is carried along the orbit of the start for as long as it holds.
Its Gaussian then seeds deterministic orbits, whose mean time is taken by quadrature. Near an
unstable point that gives c1 + ln N / (2 rate), with c1 from the nonlinear dynamics.
"""

import math

import numpy as np

from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.linear.growth import stability
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.processes.population import Population
from gamenoise.solvers.newton import distinct
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.methods.clouds import Cloud, last_clouds, seeds
from gamenoise.verify.prediction.methods.descent import Descent, mean_durations
from gamenoise.verify.prediction.methods.stepper import Stepper
from gamenoise.verify.prediction.problem import Problem

_METHOD = "matching the linear noise to the deterministic orbits"
# About how far a run travels on its way to the edge of the simplex.
_WAY_TO_EDGE = 0.3
# An orbit that took fewer steps than the first is followed again in as many as the second.
_TOO_FEW_STEPS, _ENOUGH_STEPS = 40, 50


def drift_leads(problem: Problem) -> bool:
    """Whether drift or instability carries a run out before noise alone has filled the region."""
    motion, linear = problem.motion, problem.linear
    drift = motion.drift(problem.start)
    if problem.edge.radial:
        filling = linear.time_to_fill(problem.reach)
        radii = filling * np.linalg.norm(problem.reach @ drift)
        doubles = linear.rate * filling >= math.log(2)
        # Where the spread settles, a small push shows that the start is not the point of rest.
        return bool(doubles or radii >= (0.1 if linear.settles(filling) else 0.5))
    if not problem.absorbing:
        # Mutation keeps a population's orbits off the edge.
        return not isinstance(problem.model, Population) or problem.edge.limit > 0
    # A start on the lattice is at rest if it is within about one individual of a rest point.
    resting = problem.unit * abs(drift).max() <= linear.pace
    return problem.unit * (linear.rate if resting else motion.pace) >= 1


def matched(problem: Problem) -> Estimate | None:
    """For any start and region, where the deterministic dynamics lead out."""
    stepper = Stepper.of(problem.motion, math.inf)
    with np.errstate(all="ignore"):
        found = _estimate(problem, stepper)
        if found is None or stepper.iterates:
            return found
        time = math.exp(found.log_time)
        if time >= _TOO_FEW_STEPS * stepper.duration:
            return found
        return _estimate(problem, Stepper.of(problem.motion, time / _ENOUGH_STEPS))


def _estimate(problem: Problem, stepper: Stepper) -> Estimate | None:
    clouds = last_clouds(problem, stepper)
    if clouds is None:
        return None
    cloud, other = clouds
    (states, growth), (other_states, _) = seeds(problem, cloud), seeds(problem, other)
    descent = mean_durations(problem, stepper, np.array([states, other_states]))
    if descent is None:
        return None
    time, other_time = np.add([cloud.time, other.time], descent.durations)
    if not time > 0:
        return None
    sizes = {
        effects.MATCHING_POINT: abs(time - other_time) / time,
        effects.SLOW_ORBITS: descent.unfinished / time,
        effects.REVIVAL: descent.revived,
        **_later_noise(problem, cloud, growth, descent),
    }
    if isinstance(problem.model, Population) and not problem.edge.radial:
        fewest = min(problem.unit * problem.rarest, problem.edge.limit or math.inf)
        sizes[effects.FEW_INDIVIDUALS] = 1 / fewest
    if _has_trap(problem):
        sizes[effects.TRAP] = 1
    return Estimate(math.log(time), _METHOD, sizes)


def _later_noise(problem: Problem, cloud: Cloud, growth: float, descent: Descent) -> effects.Sizes:
    """The noise that the orbits go without, if they start from a point of this rate of growth."""
    noise, duration = problem.motion.noise(cloud.state), descent.durations[0]
    if problem.edge.radial:
        delay = np.trace(problem.reach @ noise @ problem.reach.T) * descent.slowness
    else:
        delay = np.trace(noise) * ((growth * _WAY_TO_EDGE) ** -2 if growth else descent.slowness)
    exposure = min(duration, 1 / growth) if growth else duration
    wandering = problem.motion.relative_spread(cloud.state, noise * exposure) ** 2
    time = cloud.time + duration
    return {
        effects.NOISE_ON_THE_WAY: delay / time,
        effects.WANDERING: wandering * duration / time,
        # Where neighbouring orbits take very different times, it matters that runs change orbit.
        effects.UNEQUAL_FATES: math.sqrt(wandering) * descent.variance / time**2,
    }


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
