"""The deterministic map and flow of learning, and their noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gamenoise.forms import BestShot, Pairwise
from gamenoise.numeric.deterministic.equations.calculation import LARGEST_EXPONENT
from gamenoise.numeric.deterministic.equations.derivatives import mean_curvature
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.round_noise import round_covariance
from gamenoise.numeric.deterministic.equations.simplices import (
    Matrix,
    dense,
    scale_rows,
    transposed,
)
from gamenoise.table import Array, Floats

# From so many entries of a state, it pays to skip the zeros in two players' matrix.
_LARGE_GAME = 120


@dataclass(frozen=True, eq=False)
class Learners(Dynamics):
    """u = ln x changes by beta R(x) - alpha u in a step or in unit time; R is the reinforcement.

    The parameters have one value for each entry of a state. `share` is N_1 / N of its player.
    `forgetful` marks the players with memory loss, and stays as it is while alpha is varied.
    """

    payoffs: Payoffs
    alpha: Array
    beta: Array
    forgone: Array
    share: Floats
    forgetful: NDArray[np.bool_]

    @cached_property
    def scale(self) -> float:
        return float(abs(self.alpha).max() + abs(self.beta).max() * self.payoffs.scale)

    @property
    def blur(self) -> float:
        return float(self.alpha.min()) / (self.scale or 1)

    @property
    def logit(self) -> NDArray[np.bool_]:
        return self.forgetful

    @property
    def invariant(self) -> NDArray[np.bool_]:
        return self.alpha != 1 if self.time == "discrete" else np.ones(self.space.size, bool)

    @property
    def reversible(self) -> bool:
        form = self.payoffs.form
        return isinstance(form, BestShot) or (isinstance(form, Pairwise) and form.strategies == 2)

    @cached_property
    def in_full(self) -> bool:
        """Whether forgone payoffs count in full, so that R is the payoff."""
        return bool((self.forgone == 1).all())

    def push(self, x: Array) -> Array:
        """beta R(x), but for a term that is common to a player's strategies."""
        if self._halves is not None and x.dtype != object:
            rows, (first, second) = self.space.shape[0], self._halves
            return np.concatenate((x[..., rows:] @ first, x[..., :rows] @ second), axis=-1)
        if self.gain is not None:
            linear: Array = x.dot(self.gain)
            return linear
        push: Array = self.beta * (self.forgone + (1 - self.forgone) * x) * self.payoffs(x)
        return push

    def response(self, x: Floats) -> Matrix:
        """The derivative of `push`."""
        if self.gain is not None:
            return self.gain.T
        if self.in_full:
            return scale_rows(self.beta, self.payoffs.derivative(x))
        weight = self.beta * (self.forgone + (1 - self.forgone) * x)
        own = self.space.diagonal(self.beta * (1 - self.forgone) * self.payoffs(x))
        return scale_rows(weight, self.payoffs.derivative(x)) + own

    def balance(self, y: Array, x: Array) -> Array:
        space = self.space
        odds: Array = space.relative(self.push(x)) - self.alpha[space.free] * y
        if self._all_forget:
            return odds
        return np.where(self.logit[space.free], odds, (x * self._growth(x))[..., space.free])

    def jacobian(self, x: Floats) -> Matrix:
        space = self.space
        change = self.response(x)
        odds = space.embedding.T @ change
        if self._all_forget and not space.large:
            means = odds @ (x[..., np.newaxis] * space.membership)
            slopes = means.repeat(np.subtract(space.shape, 1), axis=-1)
            np.subtract(odds[..., space.free], slopes, out=slopes)
            slopes *= x[..., np.newaxis, space.free]
            np.einsum("...ii->...i", slopes)[...] -= self.alpha[space.free]
            return slopes
        if not self._all_forget:
            inside = self.logit[space.free]
            plain = self._replication(x, change)[..., space.free, :]
            odds = scale_rows(1.0 * inside, odds) + scale_rows(1.0 - inside, plain)
        return odds @ self.tangent(x) - space.diagonal(self.alpha[space.free])

    def state_jacobian(self, x: Floats) -> Matrix:
        space = self.space
        rows = self._replication(x, self.response(x))[space.free]
        return rows @ space.embedding - space.diagonal(self.alpha[space.free])

    def noise(self, x: Floats) -> Matrix:
        space, inside = self.space, self.logit[self.space.free]
        reach = scale_rows(1.0 * inside, space.embedding.T)
        reach = reach + scale_rows(1.0 - inside, space.covariance(x)[space.free])
        return reach @ self._push_covariance(x) @ reach.T

    def diffusion(self, x: Floats) -> Matrix:
        after = x + self.velocity(x) if self.time == "discrete" else x
        reach = self.space.covariance(after)[..., self.space.free, :]
        return reach @ self._push_covariance(x) @ transposed(reach)

    def bias(self, x: Floats) -> Floats:
        # Noise has mean zero in log-odds, and so not in probabilities.
        if self._all_forget:
            return np.zeros(len(self.space.free))
        spread = dense(self._push_covariance(x))
        bent = mean_curvature(lambda u: self.space.normalised(x * np.exp(u)), 0 * x, spread)
        return (bent * ~self.logit)[self.space.free]

    def velocity(self, x: Floats) -> Floats:
        u = self.lift(x)
        if self.time == "discrete":
            return self.project(self.advance(u, x)) - x
        rates = self.advance(np.where(x > 0, u, 0), x)
        moving: Floats = x * (rates - self.space.sums(x * rates))
        return moving

    def lift(self, x: Floats) -> Floats:
        # Learners who forget all at once multiply u by 0, so for them it has to be finite.
        absent = np.where(self.invariant, -np.inf, -1e100)
        return np.log(x, out=absent * np.ones_like(x), where=x > 0)

    def project(self, u: Floats) -> Floats:
        return self.space.softmax(u)

    def advance(self, u: Floats, x: Floats) -> Floats:
        # Taking away the mean keeps u small, however large the payoffs and the time are.
        advanced = self.push(x)
        advanced -= self.space.sums(x * advanced)
        if self._retained is not None:
            advanced += self._retained * u
        return advanced

    @cached_property
    def _all_forget(self) -> bool:
        return bool(self.forgetful.all())

    @cached_property
    def gain(self) -> Array | None:
        """G if the push is x @ G, which is the path that has to be fast."""
        gaps = self.payoffs.gaps
        return gaps.T * self.beta if gaps is not None and self.in_full else None

    @cached_property
    def _halves(self) -> tuple[Array, Array] | None:
        """The two blocks of the `gain` of a large game of two players that are not 0."""
        if self.gain is None or len(self.space.shape) != 2 or self.space.size < _LARGE_GAME:
            return None
        rows = self.space.shape[0]
        return self.gain[rows:, :rows].copy(), self.gain[:rows, rows:].copy()

    @cached_property
    def _retained(self) -> Floats | None:
        """The factor on u, as one number if that will do; None if it is 0."""
        factors = (self.time == "discrete") - self.alpha
        if not factors.any():
            return None
        return factors[0] if np.ptp(factors) == 0 else factors

    def _growth(self, x: Array) -> Array:
        """Each probability's relative change, for players without memory loss; else 0."""
        push = self.push(x) * ~self.logit
        lead: Array = push - self.space.sums(x * push)
        if self.time == "continuous":
            return lead
        # Beyond this a strategy would take over in one step from any frequency that a float holds.
        gain = np.expm1(np.minimum(lead, LARGEST_EXPONENT))
        mean = self.space.sums(x * gain)
        relative: Array = (gain - mean) / (1 + mean)
        return relative

    def _replication(self, x: Floats, response: Matrix) -> Matrix:
        """The derivative of x times its growth, for changes within the simplices."""
        space, growth = self.space, self._growth(x)
        after = x * (1 + growth) if self.time == "discrete" else x
        selection = space.diagonal(growth) - space.outer(after, growth)
        return selection + space.covariance(after) @ response

    def _push_covariance(self, x: Floats) -> Matrix:
        beta = self.space.diagonal(self.beta)
        return beta @ round_covariance(self.payoffs, self.forgone, self.share, x) @ beta
