"""A fixed point in floats, with its linear noise."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.linalg
import sympy
from numpy.typing import ArrayLike

from gamenoise.errors import InputError, LimitError, UndefinedError, abridged
from gamenoise.limits import require_memory
from gamenoise.magnitudes import Number
from gamenoise.numeric.deterministic.curves.thresholds import thresholds
from gamenoise.numeric.deterministic.equations.derivatives import mean_curvature
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import Matrix, Simplices, dense
from gamenoise.numeric.deterministic.linear import growth, modes
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Radial, Region, SlowestMode, unit
from gamenoise.solvers.bifurcations import Crossing, Kind
from gamenoise.states import nested
from gamenoise.table import Array, Floats


@dataclass(frozen=True, eq=False, repr=False)
class FixedPoint:
    """A fixed point of the map or flow, and the fluctuations sqrt(N) (z - z*) around it.

    Matrices use each player's strategies but the last. On a large graph `jacobian` and `noise`
    are sparse, and `stability`, `slowest_mode` and `critical` build nothing dense.
    """

    model: Process
    time: Time
    coordinates: Floats

    @cached_property
    def dynamics(self) -> Dynamics:
        return dynamics_of(self.model, self.time)

    @cached_property
    def flat(self) -> Floats:
        """All players' probabilities, end to end."""
        state = self.dynamics.state(self.coordinates)
        # The last probability is 1 less the others, and so is not 0 exactly where it should be.
        absent = ~self.dynamics.logit & (state < 1e-14 * self.dynamics.invariant)
        return self.dynamics.space.normalised(np.where(absent, 0, state))

    @property
    def state(self) -> Floats | list[Floats]:
        """One probability vector per player."""
        return nested(self.flat, self.model.shape)

    @property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        """The names of the rows of the matrices."""
        return tuple(self.model.flat_variables)

    @cached_property
    def jacobian(self) -> Matrix:
        """The Jacobian of the map or of the flow."""
        change = _in_range(self.dynamics.state_jacobian(self.flat))
        kept = np.full(len(self.coordinates), float(self.time == "discrete"))
        return change + self.dynamics.space.diagonal(kept)

    @cached_property
    def eigenvalues(self) -> Array:
        """All eigenvalues of the Jacobian, the one that grows fastest first."""
        values = np.linalg.eigvals(_in_range(self._restoring))
        order = np.lexsort((-values.imag, -growth.rates(values, self.time)))
        eigenvalues: Array = values[order] + (self.time == "discrete")
        return eigenvalues

    @cached_property
    def stability(self) -> growth.Stability:
        """Whether the linear terms make the point "stable", "unstable" or "marginal"."""
        return growth.stability(self.dynamics, self.coordinates)

    @cached_property
    def noise(self) -> Matrix:
        """D: N times the covariance that the state gains in unit time."""
        return self.dynamics.diffusion(self.flat)

    @cached_property
    def covariance(self) -> Floats:
        """The stationary C = J C J^T + D of a map, or J C + C J^T + D = 0 of a flow."""
        return self._in_probabilities(self._spread)

    @cached_property
    def mean_shift(self) -> Floats:
        """N (<z> - z*): the fluctuations meet the curvature of the drift."""
        dynamics, y, spread = self.dynamics, self.coordinates, self._spread
        push = mean_curvature(dynamics.drift, y, spread) + dynamics.bias(self.flat)
        bent = mean_curvature(dynamics.state, y, spread)[dynamics.space.free]
        shift: Floats = bent - self._tangent @ np.linalg.solve(self._restoring, push)
        return shift

    def autocorrelation(self, lag: ArrayLike) -> Floats:
        """<Delta(t + lag) Delta(t)^T>, of shape `lag.shape + (d, d)`."""
        spread, lags = self._spread, self._grid(lag, "lag")
        if self.time == "continuous":
            carried = scipy.linalg.expm(abs(lags) * self._restoring)
        elif (lags % 1 != 0).any():
            raise InputError(f"A map's lag is a whole number of steps, not {abridged(lags.flat)}.")
        else:
            step = np.eye(len(spread)) + self._restoring
            powers = [np.linalg.matrix_power(step, int(abs(n))) for n in lags.flat]
            carried = np.reshape(powers, lags.shape[:-2] + spread.shape)
        forward = self._in_probabilities(carried @ spread)
        return np.where(lags >= 0, forward, forward.swapaxes(-1, -2))

    def spectrum(self, omega: ArrayLike) -> Array:
        """G D G^+, of shape `omega.shape + (d, d)`; its integral with d omega / 2 pi is C.

        G is (e^(i omega) - J)^-1 for a map, and (i omega - J)^-1 for a flow.
        """
        self._require_stable("spectrum")
        phase = 1j * self._grid(omega, "omega")
        turn = np.expm1(phase) if self.time == "discrete" else phase
        gain = np.linalg.inv(turn * np.eye(len(self.coordinates)) - self._restoring)
        return self._in_probabilities(gain @ dense(self._forcing) @ gain.conj().swapaxes(-1, -2))

    @property
    def resonance(self) -> float:
        """The frequency, in radians per unit time, of the least damped mode that rotates, or 0."""
        values = self.eigenvalues
        rotating = values[values.imag > 1e-7 * self.dynamics.scale]
        turns = np.angle(rotating) if self.time == "discrete" else rotating.imag
        return float(turns[0]) if len(turns) else 0.0

    @cached_property
    def slowest_mode(self) -> modes.Mode:
        """The mode that decays slowest or grows fastest: its `rate`, `noise` and `dimension`."""
        return modes.slowest_mode(*self._linear_process)

    def escape_time(self, region: Region) -> Number:
        """The mean time in which the linear process leaves a region centred on the point.

        This is Eq. 46 of Realpe-Gomez et al. in any dimension. It needs one rate and one noise in
        all directions of the region, or a `SlowestMode`, whose two directions may differ in noise.
        """
        if not isinstance(region, Radial):
            raise UndefinedError(
                f"The linear process gives the time to leave a Ball, Slab or SlowestMode, not "
                f"{region!r}. Use verify.predict or numeric.passage_time."
            )
        self.model.require_values()
        size = float(self.model.size)
        radius = math.sqrt(region.squared_limit(self.model)) / unit(self.model)
        if isinstance(region, SlowestMode):
            return self.slowest_mode.escape_time(radius, size)
        edge = region.boundary(self.model, self.flat)
        if edge.kind == "ball":
            self._require_dense(8)
            directions = np.diag(edge.weights)
        else:
            directions = edge.weights / np.linalg.norm(edge.weights)
        return modes.isotropic_mode(directions, *self._linear_process).escape_time(radius, size)

    def critical(self, name: str) -> "list[Bifurcation]":
        """The values of a parameter at which the point, which moves with it, changes stability."""
        found = thresholds(self.model, self.time, self.flat, self.coordinates, str(name))
        return [Bifurcation.of(crossing, self.model, str(name), self.time) for crossing in found]

    def __repr__(self) -> str:
        return f"FixedPoint({written(self.flat, self.model)}, {self.stability})"

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedPoint, (self.model, self.time, self.coordinates)

    # Stationary quantities are worked out in the dynamics' own coordinates, in which a
    # probability of 1e-100 is as well scaled as any other.

    @cached_property
    def _restoring(self) -> Floats:
        self._require_dense(8)
        return dense(self.dynamics.jacobian(self.flat))

    @cached_property
    def _forcing(self) -> Matrix:
        return self.dynamics.noise(self.flat)

    @cached_property
    def _tangent(self) -> Matrix:
        return self.dynamics.tangent(self.flat)[self.dynamics.space.free]

    @cached_property
    def _spread(self) -> Floats:
        self._require_stable("covariance")
        drift, forcing = self._restoring, dense(self._forcing)
        if self.time == "discrete":
            # The bilinear transform, written in J - I so that a small drift keeps its digits.
            half = np.linalg.inv(np.eye(len(drift)) + drift / 2)
            drift, forcing = half @ drift, half @ forcing @ half.T
        spread: Array = scipy.linalg.solve_continuous_lyapunov(drift, -forcing)
        symmetric: Floats = (spread + spread.T) / 2
        return symmetric

    @property
    def _linear_process(self) -> tuple[Matrix, Matrix, Simplices, Time]:
        if not len(self.coordinates):
            raise UndefinedError("Nothing can move, since no player has a second strategy.")
        return self.dynamics.state_jacobian(self.flat), self.noise, self.dynamics.space, self.time

    def _in_probabilities(self, matrices: Array) -> Array:
        tangent = dense(self._tangent)
        changed: Array = tangent @ matrices @ tangent.T
        return changed

    def _grid(self, values: ArrayLike, name: str) -> Floats:
        grid = np.asarray(values)
        if grid.dtype.kind not in "iuf" or not np.isfinite(grid).all():
            raise InputError(f"{name} must be a finite number or an array of them, not {values!r}.")
        self._require_dense(8 * grid.size)
        return grid.astype(float)[..., np.newaxis, np.newaxis]

    def _require_dense(self, copies: int) -> None:
        size = len(self.coordinates)
        what = f"Dense algebra in {size:,} coordinates"
        require_memory(8 * copies * size**2, what, "Ask for less, such as the slowest mode")

    def _require_stable(self, quantity: str) -> None:
        if self.stability != "stable":
            raise UndefinedError(
                f"No stationary {quantity}: the fixed point {written(self.flat, self.model)} is "
                f"{self.stability}. point.critical(name) gives the values at which that changes; "
                "or ask for an escape time."
            )


@dataclass(frozen=True, eq=False, repr=False)
class Bifurcation:
    """At `name = value` a mode of `point` with this `frequency` starts or ceases to grow.

    `changes_stability` is false if other modes grow on both sides.
    """

    name: str
    value: float
    kind: Kind
    frequency: float
    changes_stability: bool
    point: FixedPoint

    @classmethod
    def of(cls, crossing: Crossing, model: Process, name: str, time: Time) -> "Bifurcation":
        value = float(crossing.place[-1])
        point = FixedPoint(model.subs({name: value}), time, crossing.place[:-1])
        return cls(
            name, value, crossing.kind, crossing.frequency, crossing.changes_stability, point
        )

    @property
    def state(self) -> Floats | list[Floats]:
        return self.point.state

    def __repr__(self) -> str:
        turning = f", frequency {self.frequency:.6g}" if self.frequency else ""
        return f"Bifurcation({self.kind} at {self.name} = {self.value:.9g}{turning})"


def written(flat: Floats, model: Process) -> str:
    """A state in a few digits, for a message."""
    vectors = nested(flat, model.shape)[:5]
    return abridged((f"({abridged((f'{p:.6g}' for p in v), 8)})" for v in vectors), 4)


def _in_range(jacobian: Matrix) -> Matrix:
    if jacobian.size and abs(jacobian).max() > 1e300:
        raise LimitError(
            "An absent strategy would grow by a factor above 1e300 in one update. "
            'Use time="continuous", whose eigenvalue is the logarithm of that factor.'
        )
    return jacobian
