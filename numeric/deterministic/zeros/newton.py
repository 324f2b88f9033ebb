"""Newton's method on a stack of starts, dense or sparse."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import MatrixRankWarning, gmres, spsolve

from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.simplices import Matrix, is_sparse
from gamenoise.table import Array, Floats

# A drift below this share of its terms is zero.
TOLERANCE = 1e-12
_ROUNDING = 2e-16
_ITERATIONS, _HALVINGS = 60, 6
# The factors of a random graph fill in, so larger systems than this are solved by iteration.
_MAX_FACTORED = 2_000


def solve(matrix: Matrix, right: Floats) -> Floats:
    """matrix^-1 right, for stacks too. Singular dense systems get the shortest best solution."""
    solution: Array
    if not is_sparse(matrix):
        try:
            solution = np.linalg.solve(matrix, right[..., np.newaxis])[..., 0]
        except np.linalg.LinAlgError:
            solution = shortest_solution(matrix, right, _ROUNDING * abs(matrix).max())[0]
    elif len(right) > _MAX_FACTORED:
        solution = gmres(matrix, right, rtol=1e-9, restart=40, maxiter=10)[0]
    else:
        with warnings.catch_warnings(action="ignore", category=MatrixRankWarning):
            solution = spsolve(matrix.tocsc(), right)
    return solution.astype(np.float64, copy=False)


def shortest_solution(
    matrices: Floats, right: Array, zero: float
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The least-squares solutions, the right singular vectors, and which of these are null."""
    left, sizes, axes = np.linalg.svd(np.where(np.isfinite(matrices), matrices, 0))
    null = sizes <= zero
    along = np.einsum("...ik,...i->...k", left, right) / np.where(null, np.inf, sizes)
    return np.einsum("...k,...kj->...j", along, axes), axes, null


def newton(
    function: Callable[[Floats], Floats],
    step: Callable[[Floats, Floats], Floats],
    starts: Floats,
    scale: float,
) -> tuple[Floats, NDArray[np.bool_]]:
    """Where damped steps lead from each row of `starts`, and whether `function` is zero there.

    `step(y, function(y))` is what to take from y. Steps go on until rounding stops them, so that
    multiple roots are found as well as floats allow.
    """
    y = starts.copy()
    with np.errstate(all="ignore"):
        values = function(y)
        errors = np.linalg.norm(values, axis=-1)
        active = np.flatnonzero(errors > _ROUNDING * scale)
        for _ in range(_ITERATIONS):
            if not len(active):
                break
            steps, stuck = step(y[active], values[active]), active
            for _ in range(_HALVINGS):
                trial = y[stuck] - steps
                reached = function(trial)
                error = np.linalg.norm(reached, axis=-1)
                better = error < errors[stuck]
                moved = stuck[better]
                y[moved], values[moved], errors[moved] = (
                    trial[better],
                    reached[better],
                    error[better],
                )
                stuck, steps = stuck[~better], steps[~better] / 3
                if not (errors[stuck] > TOLERANCE * scale).any():
                    break
            active = active[~np.isin(active, stuck) & (errors[active] > _ROUNDING * scale)]
    # Large log-odds are rounded coarsely, and so are the probabilities that come from them.
    allowed = scale * (TOLERANCE + 10 * _ROUNDING * abs(y).max(-1, initial=0))
    return y, abs(values).max(-1, initial=0) <= allowed


def newton_on(flow: Dynamics, starts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """`newton` for the drift, from rows of coordinates."""

    def step(y: Floats, drift: Floats) -> Floats:
        if flow.space.large:
            pairs = zip(flow.state(y), drift, strict=True)
            return np.array([solve(flow.jacobian(x), row) for x, row in pairs])
        jacobians = flow.jacobian(flow.state(y))
        if flow.logit.all():
            return solve(jacobians, drift)
        # Without memory loss there may be families, along which a step should not wander.
        return shortest_solution(jacobians, drift, 10 * _ROUNDING * flow.scale)[0]

    return newton(flow.drift, step, starts, flow.scale)


def zeros_from(flow: Dynamics, starts: Floats) -> Floats:
    """The fixed points in the simplices that are reached from rows of coordinates, with repeats."""
    y, found = newton_on(flow, starts)
    # A multiple zero on a face is found roughly; a zero that mutation has pushed out is no point.
    slack = np.where(flow.invariant, 1e-9, 1e-15)
    inside: Floats = y[found][(flow.state(y[found]) > -slack).all(-1)]
    return inside


def distinct(states: Floats, tolerance: float = 1e-6) -> list[int]:
    """The first of each group of rows that agree to within the tolerance."""
    kept, left = [], np.arange(len(states))
    while len(left):
        kept.append(int(left[0]))
        left = left[abs(states[left] - states[left[0]]).max(-1) > tolerance]
    return kept
