"""A passage out of a region, and the like of it nearer to the limit."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise import numeric
from gamenoise.errors import GameNoiseError
from gamenoise.expressions import substitute
from gamenoise.numeric.simulation.families import starting_point
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, Radial, Region
from gamenoise.states import nested
from gamenoise.table import Array, Floats
from gamenoise.verify.experiments.resizing import resized, untied

_SAME_STATE = 1e-6


@dataclass(frozen=True, eq=False)
class Passage:
    """From the flat state `start` out of `region`."""

    model: Process
    region: Region
    start: Floats

    @property
    def state(self) -> Floats | list[Floats]:
        return nested(self.start, self.model.shape)

    @property
    def origin(self) -> Array:
        """The start in the units of a run."""
        return starting_point(self.model, self.state)

    @property
    def boundary(self) -> Boundary:
        return numeric.boundary(self.model, self.region, self.origin)

    @cached_property
    def escape(self) -> "Escape | None":
        """The same passage, if it is an escape by noise from a fixed point."""
        if not isinstance(self.region, Radial):
            return None
        try:
            point = numeric.at(self.model, self.state)
        except GameNoiseError:
            return None
        is_start = abs(point.flat - self.start).max() < _SAME_STATE
        return Escape(point, self.region) if is_start and point.slowest_mode.noise else None

    def rescaled(self, factor: int, slower: int) -> "Passage | None":
        """With `factor` times the N. A map that is escaped from takes `slower` times the steps.

        At a fixed radius the linear theory need not converge, so the radius of an escape shrinks
        and its barrier is kept.
        """
        escape = self.escape
        model = resized(untied(self.model) if escape else self.model, factor)
        if model is None:
            return None
        if escape is None:
            return replace(self, model=model)
        try:
            point = _point_near(_slowed(model, slower), escape.point)
        except GameNoiseError:
            return None
        noise_ratio = point.slowest_mode.noise / escape.point.slowest_mode.noise
        radius = escape.radius * math.sqrt(slower * noise_ratio / factor)
        region = replace(escape.region, radius=float(f"{radius:.9g}"))
        return Passage(point.model, region, point.flat)


@dataclass(frozen=True, eq=False)
class Escape:
    """The scales of an escape from a fixed point, by its slowest mode."""

    point: numeric.FixedPoint
    region: Radial

    @cached_property
    def radius(self) -> float:
        return float(substitute(self.region.radius, self.point.model.values))

    @property
    def barrier(self) -> float:
        """1 + w, where the time to leave a stable point grows as exp(w)."""
        mode, size = self.point.slowest_mode, float(self.point.model.size)
        return 1 + max(0, -mode.rate * self.radius**2 * size / mode.noise)

    @property
    def coarseness(self) -> float:
        """About the relative error in the time that comes from overshooting by a step."""
        return self.barrier * step_length(self.point) / self.radius

    @property
    def is_local(self) -> bool:
        """Whether the region is small enough for a linear drift; the more so, the higher w is."""
        flat = self.point.flat
        return bool(self.barrier * self.radius <= flat[flat > 0].min() / 2)

    @property
    def linear_time(self) -> Any:
        """For ratios at equal barriers, out of which the shape of the noise drops."""
        mode = replace(self.point.slowest_mode, unevenness=0)
        return mode.escape_time(self.radius, float(self.point.model.size))


def step_length(point: numeric.FixedPoint) -> float:
    """How far one event or one step of a map moves the slowest mode."""
    size = float(point.model.size)
    return math.sqrt(point.slowest_mode.noise / size) if point.time == "discrete" else 1 / size


def _slowed(model: Process, factor: int) -> Process:
    """The model whose map moves `factor` times less in a step."""
    if factor == 1:
        return model
    names = ("alpha", "beta") if isinstance(model, Learning) else set(model.parameters) - {"N"}
    share = sympy.Rational(1, factor)
    return model.subs({name: np.array(model.table(name).exact * share).tolist() for name in names})


def _point_near(model: Process, point: numeric.FixedPoint) -> numeric.FixedPoint:
    """Slowing a population down moves its fixed points a little."""
    try:
        return numeric.at(model, point.state)
    except GameNoiseError:
        alike = [
            other for other in numeric.fixed_points(model) if other.stability == point.stability
        ]
        if not alike:
            raise
        return min(alike, key=lambda other: abs(other.flat - point.flat).max())
