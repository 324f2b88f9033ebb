"""One population with two strategies, from the slowest modes of its exact chain.

The chain ends where the basin does, and is conditioned on staying inside, as runs are. Its
generator is similar to a symmetric tridiagonal matrix, with eigenvalues -r_0 > -r_1 > ... and
eigenvectors v_0, v_1, ... Runs are lost at the rate r_0, and the others are distributed as v_0^2.
Their autocorrelation is the sum over n > 0 of (v_0 . z v_n)^2 exp(-(r_n - r_0) t).
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal

from gamenoise.numeric.chains.rates import evaluate
from gamenoise.numeric.formulas import formulas
from gamenoise.processes.population import JumpProcess
from gamenoise.table import Floats, Integers
from gamenoise.verify.experiments.resizing import resized
from gamenoise.verify.experiments.stationary.base import (
    MOST_LOST,
    MOST_LOST_NEAR_LIMIT,
    NEAREST_EDGE,
    Setting,
    Solved,
    are_gaussian,
    describe_loss,
)
from gamenoise.verify.quantities import Fluctuation, Mean, Quantity, Spectrum

# The counts that are kept reach this many standard deviations, and as many individuals more.
_REACH = 12
_MODES = 24
_WORK_A_STATE = 1e-5


class _Modes(NamedTuple):
    """`vectors[state, mode]` over the `deviations` z - z*, and the `rates` r of their decay."""

    deviations: Floats
    rates: Floats
    vectors: Floats


class BirthDeath(Solved):
    """Its cost grows as sqrt(N), and not at all with the relaxation time."""

    @staticmethod
    def applies(setting: Setting) -> bool:
        model = setting.linearised.point.model
        is_mixed = bool(setting.flat.min() >= NEAREST_EDGE)
        return isinstance(model, JumpProcess) and model.shape == (2,) and is_mixed

    @property
    def method(self) -> str:
        return "exact chain"

    @property
    def work_per_run(self) -> float:
        return _WORK_A_STATE * len(self._counts)

    @property
    def variances(self) -> Floats:
        first, second, *_ = self._moments
        return self.size * (second - first**2)

    @property
    def obstacle(self) -> str:
        return describe_loss(self._lost) if self.runs and self._lost > MOST_LOST else ""

    def value(self, quantity: Fluctuation) -> Any:
        if isinstance(quantity, Mean):
            return self._centre[0] + self._moments[0][0]
        return self._spectrum if isinstance(quantity, Spectrum) else self.variances[0]

    def is_near_limit(self, quantity: Quantity) -> bool:
        is_kept = self._lost <= MOST_LOST_NEAR_LIMIT and len(self._modes.deviations) > 1
        return is_kept and are_gaussian(self._moments)

    def larger(self) -> "BirthDeath | None":
        model = resized(self.model, 4)
        return BirthDeath(model, self.setting) if model else None

    def _spectrum(self, omega: Floats) -> Floats:
        deviations, rates, vectors = self._modes
        weights = self.size * ((vectors[:, 0] * deviations) @ vectors[:, 1:]) ** 2
        decays = rates[1:] - rates[0]
        power: Floats = 2 * decays / (decays**2 + omega[..., np.newaxis] ** 2) @ weights
        return power

    @property
    def _lost(self) -> float:
        """The share of the runs of a simulation that would leave."""
        return -math.expm1(-self._modes.rates[0] * self.setting.schedule.duration)

    @cached_property
    def _moments(self) -> list[Floats]:
        deviations, _, vectors = self._modes
        return [np.array([vectors[:, 0] ** 2 @ deviations**power]) for power in (1, 2, 3, 4)]

    @property
    def _counts(self) -> range:
        """Of the first strategy."""
        deviation = math.sqrt(abs(self.setting.linearised.covariance[0, 0]) * self.size)
        reach = math.ceil(_REACH * (deviation + 1))
        return range(max(self._start - reach, 0), min(self._start + reach, self.size) + 1)

    @property
    def _start(self) -> int:
        """The count nearest to the point at which both strategies are present."""
        return min(max(round(float(self._centre[0]) * self.size), 1), self.size - 1)

    @cached_property
    def _modes(self) -> _Modes:
        counts = np.arange(self._counts.start, self._counts.stop)
        up, down = self._rates(counts)
        basin = _basin(up, down, self._start - int(counts[0]))
        counts, up, down = counts[basin], up[basin], down[basin]
        slowest = (0, min(_MODES, len(counts)) - 1)
        rates, vectors = eigh_tridiagonal(
            up + down, -np.sqrt(up[:-1] * down[1:]), select="i", select_range=slowest
        )
        return _Modes(
            counts / self.size - self._centre[0], rates.astype(float), vectors.astype(float)
        )

    def _rates(self, counts: Integers) -> tuple[Floats, Floats]:
        """Per generation, at which each count rises and falls."""
        assert isinstance(self.model, JumpProcess)
        states = np.column_stack((counts, self.size - counts))
        losers = np.array(formulas(self.model).moves)[:, 0]
        rates = self.size * evaluate(self.model, states).floats() * (states.T[losers] > 0)
        return rates[losers == 1].sum(0), rates[losers == 0].sum(0)


def _basin(up: Floats, down: Floats, start: int) -> slice:
    """The states about the start, as far as a step with no way back or an unstable point."""
    one_way = up[:-1] * down[1:] == 0
    unstable = (up < down)[:-1] & (up >= down)[1:]
    ends = np.flatnonzero(one_way | unstable) + 1
    return slice(ends[ends <= start].max(initial=0), ends[ends > start].min(initial=len(up)))
