"""Parts of the linear process that close on themselves, and the time in which they leave a ball."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import scipy.linalg

from gamenoise import hypergeometric
from gamenoise.errors import UndefinedError
from gamenoise.magnitudes import FLOAT_BITS, Number, float_if_it_fits, working_precision
from gamenoise.numeric.deterministic.equations.simplices import Matrix, Simplices, dense, is_sparse
from gamenoise.numeric.deterministic.linear.growth import NEGLIGIBLE, outermost, rates
from gamenoise.processes.process import Time
from gamenoise.table import Array, Floats

# Rates and noises that agree to this share of the largest are equal.
_EQUAL = 1e-7
_ROUNDING = 1e-15
# Rounding splits an eigenvalue that lacks eigenvectors by up to this share of the largest.
_WIDEST_SPLIT = 1e-3


@dataclass(frozen=True, eq=False)
class Mode:
    """The amplitude `norm(weights @ (x - x*))`, where the rows of `weights` lie in the simplices.

    It grows at `rate` (for a map, `ln abs(eigenvalue)`), and in unit time each of its `dimension`
    components gains on average the variance `noise / N`. Runs spread with 1 + `unevenness` times
    the mean variance along their widest axis; for one or two components that fixes the shape.
    """

    weights: Floats
    rate: float
    noise: float
    unevenness: float = 0.0

    @property
    def dimension(self) -> int:
        return len(self.weights)

    def escape_time(self, radius: float, size: float) -> Number:
        """The formula of `symbolic.escape.formulas`, with the noise of the widest axis."""
        if self.noise <= 0:
            raise UndefinedError(
                "No noise reaches this mode, so in the linear theory a run never leaves. "
                "Start inside the simplex, or take a Ball and verify.predict."
            )
        if self.unevenness and self.dimension > 2:
            raise UndefinedError(
                f"The slowest mode has {self.dimension} directions with unequal noise, so its "
                "escape time has no closed form. Use verify.predict for a number."
            )
        noise, d = self.noise * (1 + self.unevenness), self.dimension / (1 + self.unevenness)
        with working_precision(FLOAT_BITS) as context:
            diffusive = context.mpf(radius) ** 2 * size / noise
            w = self.rate * diffusive
            time = diffusive / d * hypergeometric.series(context, [1, 1], [2, d / 2 + 1], -w).real
            if self.unevenness and w < 0:
                whole, part = (context.hyp1f1(0.5, 1, z) for z in (w, (2 - d) * w))
                time *= whole ** (2 - d) / part
            return float_if_it_fits(time)

    def __repr__(self) -> str:
        return f"Mode(rate={self.rate:.6g}, noise={self.noise:.6g}, dimension={self.dimension})"


class _Eigenspace(NamedTuple):
    """An eigenvalue, and rows that span its left eigenvectors."""

    value: complex
    rows: Array


def slowest_mode(jacobian: Matrix, noise: Matrix, space: Simplices, time: Time) -> Mode:
    """The modes of the drift's Jacobian that share the largest rate of growth."""
    spaces = (_sparse_eigenspaces if is_sparse(jacobian) else _dense_eigenspaces)(jacobian, time)
    weights = np.vstack([_amplitude(eigenspace, space) for eigenspace in spaces])
    rate = rates(np.array([eigenspace.value for eigenspace in spaces]), time).max()
    reach = weights @ space.embedding
    mean_noise = _mean_noise(reach, noise)
    # A neutral mode gains squared amplitude at the same pace however the noise is shared.
    is_neutral = abs(rate) <= _EQUAL * abs(jacobian).max()
    if len(reach) == 1 or is_neutral or not mean_noise:
        return Mode(weights, float(rate), mean_noise)
    return Mode(weights, float(rate), mean_noise, _unevenness(reach, jacobian, noise, time))


def isotropic_mode(
    directions: Floats, jacobian: Matrix, noise: Matrix, space: Simplices, time: Time
) -> Mode:
    """The mode whose amplitude is the length of `directions @ (x - x*)`."""
    lengths, axes = _principal_axes(space, directions)
    weights = lengths[:, np.newaxis] * axes
    reach = weights @ space.embedding
    moved = reach @ jacobian
    inner = np.linalg.lstsq(reach.T, moved.T)[0].T
    growth = inner + inner.T + (inner.T @ inner if time == "discrete" else 0)
    spread, size = reach @ noise @ reach.T, abs(jacobian).max()
    closed = abs(moved - inner @ reach).max() <= _EQUAL * size * lengths[0]
    if not (closed and _is_scalar(growth, size) and _is_scalar(spread, abs(spread).max())):
        raise UndefinedError(
            "The escape time has a closed form only where all directions of the region have one "
            "rate and one noise, and these do not. Use SlowestMode(radius), or verify.predict."
        )
    rate = rates(np.linalg.eigvals(inner), time).max()
    return Mode(weights, float(rate), _mean_noise(reach, noise))


def _unevenness(reach: Floats, jacobian: Matrix, noise: Matrix, time: Time) -> float:
    """From the mode's own Lyapunov equation, in which a fast rotation evens out the noise."""
    inner = np.linalg.lstsq(reach.T, (reach @ jacobian).T)[0].T
    gained = reach @ noise @ reach.T
    if time == "discrete":
        spread = scipy.linalg.solve_discrete_lyapunov(np.eye(len(inner)) + inner, gained)
    else:
        spread = scipy.linalg.solve_continuous_lyapunov(inner, gained)
    variances = abs(np.linalg.eigvalsh(spread))
    excess = float(variances.max() / variances.mean()) - 1
    return excess if excess > _EQUAL else 0.0


def _mean_noise(reach: Floats, noise: Matrix) -> float:
    """The mean variance along the rows, or 0 if it is only the rounding of other directions'."""
    variance = float(np.trace(reach @ noise @ reach.T)) / len(reach)
    return variance if variance > _ROUNDING * abs(noise).max() * abs(reach).max() ** 2 else 0.0


def _dense_eigenspaces(jacobian: Floats, time: Time) -> list[_Eigenspace]:
    values, left, right = cast(tuple[Array, Array, Array], scipy.linalg.eig(jacobian, left=True))
    size, overlap = abs(jacobian).max(), abs((left.conj() * right).sum(0))
    doubts = size * (_EQUAL + NEGLIGIBLE / np.maximum(overlap, NEGLIGIBLE / _WIDEST_SPLIT))
    spaces = []
    for value, members in _fastest(values, doubts, time, size):
        rows = left.conj().T[members]
        if len(rows) > 1:
            # Only true eigenvectors move on their own, and there may be fewer than repeats.
            _, sizes, axes = np.linalg.svd(jacobian.T - value * np.eye(len(values)))
            rows = axes.conj()[sizes <= max(sizes[-1], 10 * _EQUAL * size)][-len(rows) :]
        spaces.append(_Eigenspace(value, rows))
    return spaces


def _sparse_eigenspaces(jacobian: Matrix, time: Time) -> list[_Eigenspace]:
    count, size = 4, abs(jacobian).max()
    while 8 * count < jacobian.shape[0]:
        values, vectors = outermost(jacobian.T, time, count)
        tied = list(_fastest(values, np.full(len(values), _EQUAL * size), time, size))
        if 2 * sum(members.sum() * (1 + bool(value.imag)) for value, members in tied) <= count:
            return [_Eigenspace(value, vectors.T[members]) for value, members in tied]
        count *= 4
    return _dense_eigenspaces(dense(jacobian), time)


def _fastest(
    values: Array, doubts: Floats, time: Time, size: float
) -> Iterator[tuple[complex, Array]]:
    """Each distinct eigenvalue of the highest rate, one of a pair, and which values repeat it."""
    same = abs(values[:, np.newaxis] - values) <= np.minimum.outer(doubts, doubts)
    means = same @ values / same.sum(1)
    means = np.where(abs(means.imag) <= _EQUAL * size / 2, means.real, means)
    growth = rates(means, time)
    waiting = (growth >= growth.max() - _EQUAL * size) & (means.imag >= 0)
    while waiting.any():
        first = waiting.argmax()
        yield complex(means[first]), same[first]
        waiting &= ~same[first]


def _amplitude(eigenspace: _Eigenspace, space: Simplices) -> Floats:
    """Real rows whose sum of squares is that of `abs(w @ change)` over orthonormal eigenvectors.

    A rotation changes only the phase of each `w @ change`, however elliptic its orbits are.
    """
    rows = space.padded(eigenspace.rows)
    if not eigenspace.value.imag:
        return _principal_axes(space, np.vstack((rows.real, rows.imag)))[1][: len(rows)]
    axes = np.sqrt(2) * _principal_axes(space, rows)[1]
    # The phase is free, and this one gives each real row the length 1.
    axes = axes * np.exp(0.5j * (np.pi / 2 - np.angle((axes * axes).sum(1, keepdims=True))))
    return np.vstack((axes.real, axes.imag))


def _principal_axes(space: Simplices, rows: Array) -> tuple[Floats, Array]:
    """The lengths and the orthonormal axes of what the rows measure within the simplices."""
    _, lengths, axes = np.linalg.svd(rows - space.sums(rows) * space.uniform, full_matrices=False)
    kept = lengths > 1e-9 * lengths[0]
    return lengths[kept], axes[kept]


def _is_scalar(matrix: Floats, size: float) -> bool:
    return bool(abs(matrix - matrix[0, 0] * np.eye(len(matrix))).max() <= _EQUAL * size)
