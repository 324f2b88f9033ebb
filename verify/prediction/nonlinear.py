"""What the terms beyond the linear ones do to a time from the linear theory.

Along the most likely path to each point of the boundary, the excess of the true Hamiltonian over
the linear one changes the action to first order. That acts as a change of the radius.
"""

import math
from itertools import accumulate

import numpy as np
import scipy.special

from gamenoise.numeric.deterministic.linear.growth import rates
from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import Span
from gamenoise.verify.prediction.problem import Problem
from gamenoise.verify.prediction.result import Prediction, from_logarithm

NONLINEAR = "the dynamics are far from linear in the region"
_PATHS, _FEWEST_NODES = 24, 60
# How many entries of noise matrices may be worked out along all paths.
_WORK = 3e6


def corrected(
    problem: Problem, log_time: float, method: str, errors: dict[str, float]
) -> Prediction:
    """The linear time `exp(log_time)` with that correction, and with all its errors."""
    elasticity = problem.elasticity(log_time)
    with np.errstate(all="ignore"):
        stretch, shares, spread = _stretches(problem, log_time)
        # The action goes as the radius squared, which a long stretch must not turn negative.
        saved = 1 - (1 + abs(stretch)) ** (-2 * np.sign(stretch))
        gain = float(scipy.special.logsumexp(elasticity * saved / 2, b=shares))
        second_order = 2 * elasticity * float(shares @ stretch**2)
    if not math.isfinite(gain + second_order):
        gain, second_order = 0.0, math.inf
    # With more growing modes than the region bounds, the runs that stay are those that stray.
    growing = (rates(problem.linear.eigenvalues, problem.linear.time) > 0).sum()
    sensitivity = 1 / 3 if growing > len(problem.reach) else min(elasticity, 2) / 10
    errors = errors | {
        NONLINEAR: abs(gain) / 2 + second_order,
        "runs come near the edge of the simplex": spread**2 * sensitivity,
    }
    value = from_logarithm(log_time - gain)
    return Prediction(value, f"{method}, corrected to first order for nonlinearity", errors)


def exit_directions(
    covariance: Floats, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Unit vectors near where a Gaussian meets the unit sphere, and ln of the density drawn from.

    The density is relative to the measure under which a standard Gaussian has density 1.
    """
    variances, axes = np.linalg.eigh(covariance)
    precisions = 1 / np.maximum(variances, 1e-12 * variances[-1])
    narrowing = 1 + (precisions - precisions[-1]) / len(precisions)
    drawn = rng.standard_normal((count // 2, len(precisions))) / np.sqrt(narrowing)
    drawn = np.vstack((drawn, -drawn)) / np.tile(np.linalg.norm(drawn, axis=1), 2)[:, np.newaxis]
    density = np.log(narrowing).sum() / 2 - len(narrowing) / 2 * np.log(drawn**2 @ narrowing)
    return drawn @ axes.T, density


def _stretches(problem: Problem, log_time: float) -> tuple[Floats, Floats, float]:
    """How much further each path gets, its share of the exits, and the largest relative spread."""
    spans, reach, discrete = _nodes(problem, log_time), problem.widened, problem.motion.discrete
    # A map's momentum belongs to the step that follows a state.
    last = problem.linear.span(1) if discrete else spans[0]
    final = spans[-1].then(last).spread
    seen = reach @ final @ reach.T
    exits, density = exit_directions(seen, _PATHS, np.random.default_rng(0))
    pulls = exits @ np.linalg.pinv(seen, hermitian=True)
    actions = (pulls * exits).sum(-1)
    momenta = pulls @ reach @ np.array([span.carry for span in reversed(spans)])
    paths = momenta @ last.carry @ np.array([span.spread for span in spans])
    weights = np.full(len(spans), float(spans[1].duration))
    weights[[0, -1]] = (spans[1].duration + discrete) / 2
    stretch = weights @ _excess(problem, paths, momenta) / actions
    shares = scipy.special.softmax(-actions / 2 - density)
    return stretch, shares, problem.motion.relative_spread(problem.start, final)


def _nodes(problem: Problem, log_time: float) -> list[Span]:
    """Equal steps from 0 to the time that the way out takes."""
    linear, size = problem.linear, problem.dimension
    horizon = min(math.exp(min(log_time, 200)), 6 / max(-linear.rate, 1e-100))
    most = np.clip(_WORK / (_PATHS * problem.motion.space.size**2), 4, 1000)
    step = linear.span(horizon / min(max(_FEWEST_NODES, 3 * horizon * linear.pace), most))
    steps = [step] * max(round(horizon / step.duration), 1)
    return list(accumulate(steps, Span.then, initial=Span(0, np.eye(size), np.zeros((size, size)))))


def _excess(problem: Problem, paths: Floats, momenta: Floats) -> Floats:
    linear, space = problem.linear, problem.motion.space
    states = space.normalised(np.maximum(problem.start + paths @ space.embedding.T, 0))
    quadratic = ((paths @ linear.jacobian.T + momenta @ linear.noise / 2) * momenta).sum(-1)
    true = problem.motion.hamiltonian(
        states.reshape(-1, space.size), momenta.reshape(-1, problem.dimension)
    )
    excess: Floats = true.reshape(quadratic.shape) - quadratic
    return excess
