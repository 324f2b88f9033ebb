"""A process, a start and a region, with the boundary where a diffusion would have to have it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.special

from gamenoise.numeric.deterministic.linear.point import boundary
from gamenoise.processes.population import JumpProcess, Population
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, Region
from gamenoise.states import nearest_counts
from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import Linear
from gamenoise.verify.prediction.motion import Motion

# A Gaussian random walk passes a level by this many standard deviations of a step, on average.
OVERSHOOT = float(-scipy.special.zeta(0.5) / math.sqrt(2 * math.pi))
COARSE = "single steps are not small beside the region"
# Error estimates take powers of the barrier, which must stay within the range of a float.
_HIGHEST_BARRIER = 1e50


@dataclass(frozen=True, eq=False)
class Problem:
    """`start` is in probabilities, and `edge` in the units of a run, of which `unit` make 1."""

    model: Process
    start: Floats
    edge: Boundary
    unit: float

    @classmethod
    def of(cls, model: Process, region: Region, start: Floats) -> "Problem":
        model.require_values()
        if not isinstance(model, Population):
            return cls(model, start, boundary(model, region, start), 1.0)
        size = int(model.size)
        counts = nearest_counts(start, model.shape, size)
        return cls(model, counts / size, boundary(model, region, counts), float(size))

    @cached_property
    def motion(self) -> Motion:
        return Motion(self.model)

    @cached_property
    def linear(self) -> Linear:
        motion = self.motion
        return Linear(motion.jacobian(self.start), motion.noise(self.start), self.model.time)

    @property
    def dimension(self) -> int:
        return len(self.motion.space.free)

    @property
    def radial(self) -> bool:
        return self.edge.kind in ("ball", "projection")

    @cached_property
    def absorbing(self) -> bool:
        """Whether this is a population in which lost strategies stay lost."""
        return isinstance(self.model, Population) and bool(self.motion.dynamics.invariant.all())

    @cached_property
    def directions(self) -> Floats:
        """Rows over all probabilities. The length of their product with a change is a distance."""
        weights = self.edge.weights
        return np.diag(weights)[weights > 0] if self.edge.kind == "ball" else weights

    @cached_property
    def reach(self) -> Floats:
        """P, for which a change z of the independent coordinates has left when `|P z| > 1`.

        Where a distance takes evenly spaced values, the boundary is halfway between two of them.
        """
        rows = self.directions @ self.motion.space.embedding
        _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
        rows = (lengths[:, np.newaxis] * axes)[lengths > 1e-9 * lengths[0]]
        radius = math.sqrt(self.edge.limit)
        if spacing := self._spacing(rows):
            radius = (math.floor(radius / spacing + 1e-9) + 0.5) * spacing
        reach: Floats = rows * self.unit / max(radius, 0.5 * (self.unit > 1))
        return reach

    @cached_property
    def widened(self) -> Floats:
        """`reach` with the boundary moved out by the mean overshoot of the last step."""
        axes, overshoot = self._overshoot
        widened: Floats = axes / (1 + overshoot[:, np.newaxis])
        return widened

    @property
    def coarseness(self) -> float:
        """The typical overshoot, as a share of the radius."""
        overshoot = self._overshoot[1]
        return float(np.sqrt((overshoot**4).sum() / max((overshoot**2).sum(), 1e-300)))

    def elasticity(self, log_time: float) -> float:
        """About d ln(time) / d ln(radius), which is 2 for plain diffusion."""
        rate = self.linear.rate
        log_spans = log_time + math.log(max(abs(rate), 1e-300))
        if rate < 0:
            return 2 + 2 * min(float(np.logaddexp(0, log_spans)), _HIGHEST_BARRIER)
        return 2 * float(scipy.special.expit(-log_spans - math.log(2)))

    def step_error(self, log_time: float, *, diffusive: bool = True) -> float:
        """What a lattice, skewed steps and, for a diffusion, the overshoot leave uncorrected."""
        elasticity, overshoot = self.elasticity(log_time), self.coarseness
        error = diffusive * overshoot**2 * (0.5 + elasticity**2 / 60)
        if self.motion.discrete:
            draws = self.model.floats("N").min() * self.start[self.start > 0].min()
            error += overshoot / max(draws, 0.5) / 3
        if isinstance(self.model, Population) and not self._spacing(self.reach):
            error += float(np.linalg.norm(self.reach, 2) / self.unit) ** 2 / 4
        whole_steps = diffusive * self.motion.discrete * 0.4 * math.exp(-log_time)
        return elasticity * float(error) + whole_steps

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
        return axes, lengths**2 @ rates / np.maximum(2 * lengths @ rates, 1e-300)

    def _spacing(self, rows: Floats) -> float:
        """The step between the values of one row on the lattice of counts, or 0 if it has none."""
        if not isinstance(self.model, Population) or len(rows) > 1:
            return 0.0
        largest = abs(rows).max()
        for parts in range(1, 13):
            multiples = rows * parts / largest
            if np.allclose(multiples, multiples.round(), rtol=0, atol=1e-7):
                return float(largest / parts)
        return 0.0
