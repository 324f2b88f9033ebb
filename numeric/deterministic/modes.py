"""Parts of the linear process that close on themselves, and the time in which they leave a ball."""

from dataclasses import dataclass

import mpmath
import numpy as np
import scipy.linalg

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.growth import outermost, rates
from gamenoise.numeric.deterministic.simplices import Matrix, Simplices, dense, is_sparse
from gamenoise.processes.process import Time
from gamenoise.table import Floats

# Rates and noises that agree to this share of the largest are equal.
_EQUAL = 1e-7


@dataclass(frozen=True, eq=False)
class Mode:
    """The amplitude `weights @ (x - x*)`, whose rows are orthonormal and lie in the simplices.

    It grows at `rate` (for a map, ln |eigenvalue|), and in unit time each of its `dimension`
    components gains on average the variance `noise / N`.
    """

    weights: Floats
    rate: float
    noise: float

    @property
    def dimension(self) -> int:
        return len(self.weights)

    def escape_time(self, radius: float, size: float) -> float | mpmath.mpf:
        """R^2 / (d s) 2F2(1, 1; 2, d/2 + 1; -rate R^2 / s), with s = noise / N."""
        if self.noise <= 0:
            raise UndefinedError("No noise reaches this mode, so a run never leaves. Start inside.")
        diffusive = mpmath.mpf(radius) ** 2 * size / self.noise
        series = mpmath.hyp2f2(1, 1, 2, self.dimension / 2 + 1, -self.rate * diffusive)
        time = diffusive / self.dimension * mpmath.re(series)
        return float(time) if time < np.finfo(float).max else time

    def __repr__(self) -> str:
        return f"Mode(rate={self.rate:.6g}, noise={self.noise:.6g}, dimension={self.dimension})"


def slowest_mode(jacobian: Matrix, noise: Matrix, space: Simplices, time: Time) -> Mode:
    """The modes of the drift's Jacobian that share the largest rate of growth."""
    find = _sparse_covectors if is_sparse(jacobian) else _dense_covectors
    rate, covectors = find(jacobian, time)
    weights = _within(space, space.padded(covectors))
    reach = weights @ space.embedding
    return Mode(weights, rate, float(np.trace(reach @ noise @ reach.T)) / len(weights))


def isotropic_mode(
    directions: Floats, jacobian: Matrix, noise: Matrix, space: Simplices, time: Time
) -> tuple[Mode, float]:
    """The mode that these rows measure, and the factor by which they stretch its amplitude."""
    weights = _within(space, directions)
    reach = weights @ space.embedding
    moved = reach @ jacobian
    inner = np.linalg.lstsq(reach.T, moved.T)[0].T
    growth = inner + inner.T + (inner.T @ inner if time == "discrete" else 0)
    spread, seen = reach @ noise @ reach.T, directions @ weights.T
    stretch = seen.T @ seen
    size = abs(jacobian).max()
    closed = abs(moved - inner @ reach).max() <= _EQUAL * size
    round_ = _is_scalar(growth, size) and _is_scalar(spread) and _is_scalar(stretch)
    if not (closed and round_):
        raise UndefinedError(
            "The escape time has a closed form only where all directions of the region have one "
            "rate and one noise, and these do not. Use SlowestMode(radius), or verify.predict."
        )
    rate = rates(np.linalg.eigvals(inner), time).max()
    return Mode(weights, float(rate), float(spread[0, 0])), float(np.sqrt(stretch[0, 0]))


def _dense_covectors(jacobian: Floats, time: Time) -> tuple[float, Floats]:
    rate = rates(np.linalg.eigvals(jacobian), time).max()
    floor = rate - _EQUAL * abs(jacobian).max()
    # Schur vectors span the modes even where a repeated eigenvalue lacks eigenvectors.
    _, vectors, count = scipy.linalg.schur(
        jacobian.T, sort=lambda re, im: bool(rates(np.array(complex(re, im)), time) >= floor)
    )
    return float(rate), vectors[:, :count].T


def _sparse_covectors(jacobian: Matrix, time: Time) -> tuple[float, Floats]:
    count = 4
    while 8 * count < jacobian.shape[0]:
        values, vectors = outermost(jacobian.T, time, count)
        growth = rates(values, time)
        tied = growth >= growth.max() - _EQUAL * abs(jacobian).max()
        if 2 * tied.sum() <= count:
            return float(growth.max()), np.vstack((vectors.real.T[tied], vectors.imag.T[tied]))
        count *= 4
    return _dense_covectors(dense(jacobian), time)


def _within(space: Simplices, rows: Floats) -> Floats:
    """An orthonormal basis of what the rows measure within the simplices."""
    basis: Floats = scipy.linalg.orth((rows - space.sums(rows) * space.uniform).T, 1e-9).T
    return basis


def _is_scalar(matrix: Floats, size: float | None = None) -> bool:
    size = abs(matrix).max() if size is None else size
    return bool(abs(matrix - matrix[0, 0] * np.eye(len(matrix))).max() <= _EQUAL * size)
