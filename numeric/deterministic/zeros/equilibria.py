"""All the fixed points of a model."""

from dataclasses import dataclass

import numpy as np

from gamenoise.listing import Listing, listed
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.populations import Populations
from gamenoise.numeric.deterministic.linear.point import FixedPoint
from gamenoise.numeric.deterministic.zeros.rest_points import rest_points
from gamenoise.numeric.deterministic.zeros.search import search
from gamenoise.numeric.deterministic.zeros.solutions import Family, Solutions
from gamenoise.processes.process import Process, Time
from gamenoise.table import Floats, Integers


@dataclass(frozen=True, repr=False)
class FixedPoints(Listing[FixedPoint]):
    """Isolated points and pure states, those with most strategies first, and `families`.

    `complete` is true only if it is proven that there are no others. `index_sum` adds up the
    signs of det(-J) of the flow where that points inward. If it is not 1 a point is missing;
    if it is 1, pairs of points may still be.
    """

    points: tuple[FixedPoint, ...]
    families: tuple[Family, ...]
    complete: bool
    index_sum: int | None

    @property
    def _items(self) -> tuple[FixedPoint, ...]:
        return self.points

    def __repr__(self) -> str:
        status = "complete" if self.complete else "not proven complete"
        heading = f"Fixed points: {len(self)}, families: {len(self.families)} ({status})"
        return listed(heading, [*self.points, *self.families])


def fixed_points(model: Process, time: Time | None = None) -> FixedPoints:
    """The fixed points of the map or flow; of players with memory loss, the interior ones.

    Imitation is solved support by support. Elsewhere the list is proven complete if memory loss
    makes the point unique, or by interval arithmetic in up to five coordinates. Failing that it
    comes from a search, and `complete` is false.
    """
    flow, time = dynamics_of(model, "continuous"), model.resolve_time(time)
    found = solutions(flow, model.imitative)
    order = in_order(flow, found.points)
    points = tuple(FixedPoint(model, time, y) for y in found.points[order])
    return FixedPoints(points, tuple(found.families), found.complete, found.index_sum)


def in_order(flow: Dynamics, points: Floats) -> Integers:
    """The order in which rows of coordinates are listed."""
    x = flow.state(points).round(11)
    return np.lexsort((*-x.T[::-1], ((x == 0) & ~flow.logit).sum(-1)))


def solutions(flow: Dynamics, imitative: bool, quick: bool = False) -> Solutions:
    """The fixed points of a flow, by the method that its structure allows."""
    if not len(flow.space.free):
        return Solutions(np.empty((1, 0)), complete=True)
    if imitative and isinstance(flow, Learners):
        return rest_points(flow.payoffs, flow.beta != 0)
    if imitative and isinstance(flow, Populations) and flow.payoffs:
        return rest_points(flow.payoffs, np.ones(flow.space.size, bool))
    return search(flow, quick)
