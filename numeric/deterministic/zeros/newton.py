"""Newton's method for the drift, dense or sparse."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import MatrixRankWarning, gmres, spsolve

from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.simplices import Matrix, is_sparse
from gamenoise.solvers.newton import ROUNDING, newton, shortest_solution
from gamenoise.table import Array, Floats

# The factors of a random graph fill in, so larger systems than this are solved by iteration.
_MAX_FACTORED = 2_000
_ROUGH = 1e-9


def solve(matrix: Matrix, right: Floats) -> Floats:
    """matrix^-1 right, for stacks too. Singular dense systems get the shortest best solution."""
    solution: Array
    if not is_sparse(matrix):
        try:
            solution = np.linalg.solve(matrix, right[..., np.newaxis])[..., 0]
        except np.linalg.LinAlgError:
            solution = shortest_solution(matrix, right, ROUNDING * abs(matrix).max())[0]
    elif len(right) > _MAX_FACTORED:
        solution = gmres(matrix, right, rtol=1e-9, restart=40, maxiter=10)[0]
    else:
        with warnings.catch_warnings(action="ignore", category=MatrixRankWarning):
            solution = spsolve(matrix.tocsc(), right)
    return solution.astype(np.float64, copy=False)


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
        return shortest_solution(jacobians, drift, 10 * ROUNDING * flow.scale)[0]

    return newton(flow.drift, step, starts, flow.scale)


def zeros_from(flow: Dynamics, starts: Floats) -> Floats:
    """The fixed points in the simplices that are reached from rows of coordinates, with repeats."""
    y, found = newton_on(flow, starts)
    # A multiple zero on a face is found roughly; a zero that mutation has pushed out is no point.
    slack = np.where(flow.invariant, _ROUGH, 5 * ROUNDING)
    inside: Floats = y[found][(flow.state(y[found]) > -slack).all(-1)]
    return inside
