"""The functions among which the Galerkin method solves. All vanish where runs stop."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from gamenoise.numeric.deterministic.linear.modes import slowest_mode
from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import root
from gamenoise.verify.prediction.methods import jets
from gamenoise.verify.prediction.problem import Problem

_INVARIANT_DEGREE = 5


def trial_functions(problem: Problem, z: Floats, degree: int) -> Iterator[tuple[float, jets.Jet]]:
    """Each function at the points z, with its degree as a share of the highest of its kind."""
    motion = problem.motion
    x = problem.start + z @ motion.space.embedding.T
    kicks = root(motion.noise(x))
    if problem.edge.radial:
        kicks = problem.linear.half_back @ kicks
    position = jets.coordinates(z, motion.smooth_drift(x), kicks)
    factor = _vanishing(problem, position)
    spread, axes = np.linalg.eigh(z.T @ z)
    along_axes = np.tensordot(axes.T[spread > 1e-14 * spread[-1]], position, 1)
    for n, jet in jets.polynomials(factor, list(along_axes), degree):
        yield n / degree, jet
    if problem.edge.radial:
        # In many coordinates the degree above is low, and these few carry the solution.
        for n, jet in jets.polynomials(factor, _invariants(problem, position), _INVARIANT_DEGREE):
            if n > 0:
                yield n / _INVARIANT_DEGREE, jet


def _vanishing(problem: Problem, position: Floats) -> jets.Jet:
    """A function that is 0 on the boundary, and at the corners if these hold a run for good."""
    space, factors = problem.motion.space, []
    shares = np.tensordot(space.embedding, position, 1)
    shares[:, 0] += problem.start[:, np.newaxis]
    if problem.edge.kind == "extinction":
        return reduce(jets.product, shares[problem.edge.weights > 0])
    if problem.edge.radial:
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
