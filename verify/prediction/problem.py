"""A process, a start and a region, with the boundary where a diffusion would have to have it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.special

from gamenoise.numeric.deterministic.linear.locating import boundary
from gamenoise.numeric.simulation.families import starting_point
from gamenoise.processes.population import JumpProcess, Population
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, Region, unit
from gamenoise.states import nested
from gamenoise.table import Floats
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.linear import TINY, Linear
from gamenoise.verify.prediction.motion import Motion

# A Gaussian random walk passes a level by this many standard deviations of a step, on average.
OVERSHOOT = float(-scipy.special.zeta(0.5) / math.sqrt(2 * math.pi))
# Error estimates take powers of the barrier, which must stay within the range of a float.
_HIGHEST_BARRIER = 1e50
# A direction whose weights need a larger denominator than this sees no spacing in the lattice.
_LARGEST_DENOMINATOR = 12


@dataclass(frozen=True, eq=False)
class Problem:
    """`start` is in probabilities, and `edge` in the units of a run, of which `unit` make 1."""

    model: Process
    start: Floats
    edge: Boundary
    unit: float

    @classmethod
    def of(cls, model: Process, region: Region, start: Floats) -> "Problem":
        first = starting_point(model, nested(start, model.shape))
        return cls(model, first / unit(model), boundary(model, region, first), float(unit(model)))

    @cached_property
    def motion(self) -> Motion:
        return Motion(self.model)

    @cached_property
    def linear(self) -> Linear:
        motion = self.motion
        return Linear(motion.jacobian(self.start), motion.noise(self.start), self.model.time)

    @property
    def dimension(self) -> int:
        return self.model.dimension

    @property
    def rarest(self) -> float:
        """The smallest probability at the start, of the strategies that are there."""
        return float(self.start[self.start > 0].min())

    @cached_property
    def absorbing(self) -> bool:
        """Whether this is a population in which lost strategies stay lost."""
        return isinstance(self.model, Population) and bool(self.motion.dynamics.invariant.all())

    @property
    def ends_at_edge(self) -> bool:
        """Whether a run ends when the last individual of a strategy is lost for good."""
        return self.absorbing and not self.edge.radial and self.edge.limit == 0

    @cached_property
    def barrier_to_edge(self) -> float:
        """The linear theory's barrier to the nearest face, if the start is near a stable point."""
        if self.linear.rate >= 0:
            return 0.0
        to_rest = np.linalg.lstsq(self.linear.jacobian, self.motion.drift(self.start))[0]
        if abs(to_rest).max() > self.rarest / 2:
            return 0.0
        return 0.5 / self.motion.relative_spread(self.start, self.linear.stationary) ** 2

    @cached_property
    def reach(self) -> Floats:
        """P, for which a change z of the independent coordinates has left when `|P z| > 1`.

        Where a distance takes evenly spaced values, the boundary is halfway between two of them.
        """
        weights = self.edge.weights
        directions = np.diag(weights)[weights > 0] if self.edge.kind == "ball" else weights
        rows = directions @ self.motion.space.embedding
        _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
        rows = (lengths[:, np.newaxis] * axes)[lengths > 1e-9 * lengths[0]]
        radius = math.sqrt(self.edge.limit)
        if spacing := self._spacing(rows):
            radius = (math.floor(radius / spacing + 1e-9) + 0.5) * spacing
        if isinstance(self.model, Population):
            # Any smaller region is left with the first event too.
            radius = max(radius, 0.5)
        reach: Floats = rows * self.unit / radius
        return reach

    @cached_property
    def widened(self) -> Floats:
        """`reach` with the boundary moved out by the mean overshoot of the last step."""
        axes, overshoot = self._overshoot
        widened: Floats = axes / (1 + overshoot[:, np.newaxis])
        return widened

    @property
    def coarseness(self) -> float:
        """The overshoot as a share of the radius, mainly on the noisy axes, where runs leave."""
        squares = self._overshoot[1] ** 2
        return math.sqrt(squares @ squares / max(squares.sum(), TINY))

    def barrier(self, log_time: float) -> float:
        """The exponent of a time that long: about ln(|rate| time) at a stable point, and else 0."""
        if self.linear.rate >= 0:
            return 0.0
        log_relaxations = log_time + math.log(-self.linear.rate)
        return min(float(np.logaddexp(0, log_relaxations)), _HIGHEST_BARRIER)

    def elasticity(self, log_time: float) -> float:
        """About d ln(time) / d ln(radius).

        That is 2 for plain diffusion, more behind a barrier, and 2 / (1 + 2 rate time) otherwise.
        """
        if self.linear.rate <= 0:
            return 2 + 2 * self.barrier(log_time)
        return 2 * float(scipy.special.expit(-log_time - math.log(2 * self.linear.rate)))

    def step_effects(self, log_time: float, *, as_diffusion: bool = True) -> effects.Sizes:
        """What the size of the steps does at a radial boundary, beyond the mean overshoot."""
        elasticity, overshoot = self.elasticity(log_time), self.coarseness
        sizes = {}
        if as_diffusion:
            # Against a steep barrier the drift matters within the last step too.
            sizes[effects.OVERSHOOT_SQUARED] = elasticity * overshoot**2 * (1 + elasticity**2 / 30)
        if as_diffusion and self.motion.discrete:
            sizes[effects.WHOLE_STEPS] = math.exp(-log_time)
        if self.motion.discrete:
            draws = max(self.model.floats("N").min() * self.rarest, 0.5)
            sizes[effects.SKEWED_DRAWS] = elasticity * min(overshoot, 1) / draws
        if isinstance(self.model, Population) and not self._spacing(self.reach):
            one_individual = float(np.linalg.norm(self.reach, 2)) / self.unit
            sizes[effects.LATTICE] = elasticity * one_individual**2
        return sizes

    @cached_property
    def _overshoot(self) -> tuple[Floats, Floats]:
        """The rows of `reach`, turned to the axes of the noise, and the overshoot along each."""
        variances, turn = np.linalg.eigh(self.reach @ self.linear.noise @ self.reach.T)
        axes = turn.T @ self.reach
        if not isinstance(self.model, JumpProcess):
            return axes, OVERSHOOT * np.sqrt(np.maximum(variances, 0))
        # A level falls within a jump in proportion to its length, and on average in its middle.
        lengths = abs(axes @ self.motion.moves[:, self.motion.space.free].T) / self.unit
        rates = self.motion.rules(self.start)
        return axes, lengths**2 @ rates / np.maximum(2 * lengths @ rates, TINY)

    def _spacing(self, rows: Floats) -> float:
        """The step between the values of one row on the lattice of counts, or 0 if it has none."""
        if not isinstance(self.model, Population) or len(rows) > 1:
            return 0.0
        largest = abs(rows).max()
        for parts in range(1, _LARGEST_DENOMINATOR + 1):
            multiples = rows * parts / largest
            if np.allclose(multiples, multiples.round(), rtol=0, atol=1e-7):
                return float(largest / parts)
        return 0.0
