"""What the terms beyond the linear ones do to a time from the linear theory.

Along the most likely path to each point of the boundary, the excess of the true Hamiltonian over
the linear one changes the action to first order. That acts as a change of the radius.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import scipy.special

from gamenoise.numeric.deterministic.linear.growth import rates
from gamenoise.processes.learning import Learning
from gamenoise.table import Floats
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.linear import Span
from gamenoise.verify.prediction.methods.exits import exit_directions
from gamenoise.verify.prediction.problem import Problem

_PATHS = 24
# The way out of a stable point takes about so many relaxation times, however long the wait.
_ASCENT = 6
_LONGEST_LOG_TIME = 200
# Up to this barrier runs leave by all ways, and not along the likeliest.
_LOW_BARRIER = 2
# The points on a path: the usual number, and those in the time scale of the fastest mode.
_USUAL_NODES, _NODES_PER_TURN = 60, 3
# How many entries of noise matrices may be worked out along all paths.
_WORK = 3e6


class _Paths(NamedTuple):
    """How much further each path gets, its share of the exits, and the covariance at the end."""

    stretches: Floats
    shares: Floats
    covariance: Floats


def corrected(problem: Problem, linear: Estimate) -> Estimate:
    """The linear theory's estimate with that correction, and with what the correction leaves."""
    elasticity = problem.elasticity(linear.log_time)
    with np.errstate(all="ignore"):
        stretches, shares, covariance = _likeliest_paths(problem, linear.log_time)
        # The action goes as the radius squared, which a long stretch must not turn negative.
        saved = 1 - (1 + abs(stretches)) ** (-2 * np.sign(stretches))
        gain = float(scipy.special.logsumexp(elasticity * saved / 2, b=shares))
        second_order = elasticity * float(shares @ stretches**2)
        spread = problem.motion.relative_spread(problem.start, covariance)
    if not math.isfinite(gain + second_order):
        gain, second_order = 0.0, math.inf
    sizes = {**linear.sizes, effects.FIRST_ORDER: abs(gain), effects.SECOND_ORDER: second_order}
    # The way over a high barrier may bend, even where its first-order correction cancels.
    barrier = problem.barrier(linear.log_time)
    sizes[effects.BENT_PATHS] = min(barrier * spread**2, 1) * max(barrier - _LOW_BARRIER, 0)
    # With more growing modes than the region bounds, the runs that stay are those that stray.
    if (rates(problem.linear.eigenvalues, problem.linear.time) > 0).sum() > len(problem.reach):
        sizes[effects.UNBOUNDED_GROWTH] = spread**2
    else:
        is_bounded = len(problem.reach) == problem.dimension
        effect = effects.SPREAD if is_bounded else effects.UNBOUNDED_SPREAD
        sizes[effect] = spread**2 * min(elasticity, 2)
    if isinstance(problem.model, Learning):
        # Their Hamiltonian takes a batch as Gaussian, which needs a small action in each round.
        rounds = problem.model.floats("N").min()
        per_round = barrier * min(2 * abs(problem.linear.rate), 1) / rounds
        sizes[effects.RARE_BATCHES] = barrier * min(per_round, 1)
    method = f"{linear.method}, corrected to first order for nonlinearity"
    return Estimate(linear.log_time - gain, method, sizes)


def _likeliest_paths(problem: Problem, log_time: float) -> _Paths:
    spans, reach = _nodes(problem, log_time), problem.widened
    # A map's momentum belongs to the step that follows a state. A flow has no such last step.
    last = problem.linear.span(1) if problem.motion.discrete else spans[0]
    final = spans[-1].then(last).spread
    seen = reach @ final @ reach.T
    exits, log_density = exit_directions(seen, _PATHS, np.random.default_rng(0))
    pulls = exits @ np.linalg.pinv(seen, hermitian=True)
    twice_actions = (pulls * exits).sum(-1)
    momenta = pulls @ reach @ np.array([span.carry for span in reversed(spans)])
    paths = momenta @ last.carry @ np.array([span.spread for span in spans])
    # The trapezoid rule, which for a map becomes the sum over its steps.
    weights = np.full(len(spans), spans[1].duration)
    weights[[0, -1]] = (spans[1].duration + last.duration) / 2
    stretches = weights @ _excess(problem, paths, momenta) / twice_actions
    return _Paths(stretches, scipy.special.softmax(-twice_actions / 2 - log_density), final)


def _nodes(problem: Problem, log_time: float) -> list[Span]:
    """Equal steps from 0 to the time that the way out takes."""
    linear, size = problem.linear, problem.dimension
    horizon = math.exp(min(log_time, _LONGEST_LOG_TIME))
    if linear.rate < 0:
        horizon = min(horizon, _ASCENT / -linear.rate)
    wanted = max(_USUAL_NODES, _NODES_PER_TURN * horizon * linear.pace)
    affordable = np.clip(_WORK / (_PATHS * problem.motion.space.size**2), 4, 1000)
    step = linear.span(horizon / min(wanted, affordable))
    steps = [step] * max(round(horizon / step.duration), 1)
    nothing = Span(0.0, np.eye(size), np.zeros((size, size)))
    return list(accumulate(steps, Span.then, initial=nothing))


def _excess(problem: Problem, paths: Floats, momenta: Floats) -> Floats:
    """The true Hamiltonian less the linear one, for `paths[node, path]`."""
    linear, space = problem.linear, problem.motion.space
    states = space.normalised(np.maximum(problem.start + paths @ space.embedding.T, 0))
    quadratic = ((paths @ linear.jacobian.T + momenta @ linear.noise / 2) * momenta).sum(-1)
    true = problem.motion.hamiltonian(
        states.reshape(-1, space.size), momenta.reshape(-1, problem.dimension)
    )
    excess: Floats = true.reshape(quadratic.shape) - quadratic
    return excess
