"""How fast small deviations from a fixed point grow."""

from typing import Literal, TypeAlias, cast

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, eigs, eigsh

from gamenoise.errors import LimitError
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.simplices import Matrix, is_sparse
from gamenoise.processes.process import Time
from gamenoise.table import Array, Floats

Stability: TypeAlias = Literal["stable", "unstable", "marginal"]

# Rates below this share of the drift's terms cannot be told from zero.
NEGLIGIBLE = 1e-13
# Rounding splits a defective eigenvalue by about the root of the machine's precision.
_WORST_SPLIT = 1e-7


def rates(eigenvalues: Array, time: Time) -> Floats:
    """The growth per unit time of modes with these eigenvalues of the drift's Jacobian."""
    growth: Floats = eigenvalues.real
    if time == "discrete":
        # ln |1 + eigenvalue|, without losing a small eigenvalue to the 1.
        with np.errstate(divide="ignore", over="ignore"):
            excess = np.maximum(2 * growth + abs(eigenvalues) ** 2, -1)
            growth = np.where(abs(excess) < 0.5, np.log1p(excess) / 2, np.log(abs(1 + eigenvalues)))
    return growth


class Leading:
    """Finds the modes of a sparse Jacobian that grow fastest, each time starting from the last."""

    def __init__(self) -> None:
        self._vectors: dict[str, Floats] = {}

    def __call__(self, dynamics: Dynamics, x: Floats) -> Array:
        """The eigenvalues that decide stability: all, unless the Jacobian is sparse."""
        matrix = dynamics.jacobian(x)
        if not is_sparse(matrix):
            return np.linalg.eigvals(matrix)
        diagonal = matrix.diagonal()
        links = matrix - sparse.diags_array(diagonal)
        products = links * links.T
        if not (dynamics.reversible and (products.data >= 0).all()):
            return outermost(matrix, dynamics.time, count=2)[0]
        if not products.count_nonzero():
            return np.asarray(diagonal)
        # A diagonal similarity makes the matrix symmetric, and Lanczos's method applies.
        links = links.sign() * products.sqrt()
        may_flip = dynamics.time == "discrete" and (diagonal - abs(links).sum(1)).min() <= -2
        symmetric = links + sparse.diags_array(diagonal)
        lowest = [self._end(symmetric, "SA")] if may_flip else []
        return np.array([self._end(symmetric, "LA"), *lowest])

    def mode(self, matrix: Matrix) -> Floats:
        """The null vector of a matrix that is similar to the last one, as a row."""
        size = matrix.shape[0]
        start = self._vectors.get("LA", np.random.default_rng(0).standard_normal(size))
        shifted = matrix + 2 * abs(matrix).sum(1).max() * sparse.eye_array(size)
        vectors: Floats = eigs(shifted, 1, which="LR", v0=start, tol=1e-8)[1].real.T
        return vectors

    def _end(self, matrix: Matrix, end: Literal["LA", "SA"]) -> float:
        # The tolerance is relative to the eigenvalue, which is 0 at a threshold unless shifted.
        size = matrix.shape[0]
        shift = abs(matrix).sum(1).max() * (1 if end == "LA" else -1)
        shifted = (matrix + shift * sparse.eye_array(size)).tocsr()
        if end not in self._vectors:
            self._vectors[end] = np.random.default_rng(0).standard_normal(size)
        vector = self._vectors[end]
        values, vectors = eigsh(shifted, 1, which=end, v0=vector, ncv=20, tol=1e-8)
        self._vectors[end] = vectors[:, 0]
        return float(values[0] - shift)


def outermost(matrix: Matrix, time: Time, count: int) -> tuple[Array, Array]:
    """The `count` eigenvalues of a sparse Jacobian that grow fastest, and their vectors."""
    size = matrix.shape[0]
    shift = 1 if time == "discrete" else 2 * abs(matrix).sum(1).max()
    start = np.random.default_rng(0).standard_normal(size)
    which: Literal["LM", "LR"] = "LM" if time == "discrete" else "LR"
    shifted, width = matrix + shift * sparse.eye_array(size), min(size, 2 * count + 40)
    try:
        values, vectors = eigs(shifted, count, which=which, v0=start, ncv=width, maxiter=2000)
    except ArpackNoConvergence:
        raise LimitError(
            "The leading eigenvalues of this graph lie too close together for the sparse solver. "
            "Use point.eigenvalues, or a smaller graph."
        ) from None
    return values - shift, vectors


def stability(dynamics: Dynamics, y: Floats) -> Stability:
    """The verdict of the linear terms; "marginal" where rounding could turn it."""
    x = dynamics.state(y)
    if dynamics.space.large:
        growth = rates(Leading()(dynamics, x), dynamics.time)
        return _verdict(growth, 1e3 * NEGLIGIBLE * dynamics.scale)
    matrix = dynamics.jacobian(x)
    values, left, right = cast(tuple[Array, Array, Array], scipy.linalg.eig(matrix, left=True))
    overlap = abs((left.conj() * right).sum(0))
    errors = dynamics.scale * NEGLIGIBLE / np.maximum(overlap, NEGLIGIBLE / _WORST_SPLIT)
    verdict = _verdict(rates(values, dynamics.time), errors)
    if verdict != "marginal" and len(values):
        # A multiple root is known to few digits, and its eigenvalue no better than it is.
        weakest = abs(values).argmin()
        doubt = min(1e-2 * NEGLIGIBLE * dynamics.scale / max(abs(values[weakest]), 1e-300), 1e-4)
        for moved in dynamics.state(y + np.outer([-doubt, doubt], right[:, weakest].real)):
            nearby = np.linalg.eigvals(dynamics.jacobian(moved)) if doubt > 1e-10 else values
            if _verdict(rates(nearby, dynamics.time), 0.0) != verdict:
                return "marginal"
    return verdict


def _verdict(growth: Floats, errors: Floats | float) -> Stability:
    if (growth > errors).any():
        return "unstable"
    return "stable" if (growth < -errors).all() else "marginal"
