"""Which stable fixed point each start leads to."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from gamenoise.expressions import Value
from gamenoise.limits import require_memory, whole_number
from gamenoise.numeric.defaults import generator
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.linear.point import FixedPoint
from gamenoise.numeric.deterministic.motion.orbits import orbit
from gamenoise.numeric.deterministic.zeros.equilibria import in_order
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.numeric.times import read_span
from gamenoise.processes.process import Process, Time
from gamenoise.solvers.newton import distinct
from gamenoise.states import read_states
from gamenoise.table import Floats, Integers

# An orbit this near a stable point, in every probability, has arrived.
_ARRIVED = 1e-6
# The default duration, in units of the fastest time scale.
_PATIENCE = 3_000


@dataclass(frozen=True, eq=False, repr=False)
class Basins:
    """`starts[i]` leads to `attractors[labels[i]]`.

    The label is -1 where an orbit reached no stable point in `duration`: it cycles, is chaotic,
    lies on a separatrix or needs longer. `ends[i]` is where it was last.
    """

    model: Process
    starts: Floats
    ends: Floats
    labels: Integers
    attractors: tuple[FixedPoint, ...]
    duration: float

    @property
    def fractions(self) -> Floats:
        """The share of the starts that lead to each attractor."""
        counts = np.bincount(self.labels[self.labels >= 0], minlength=len(self.attractors))
        return counts / len(self.labels)

    def __repr__(self) -> str:
        shares = np.array2string(self.fractions, precision=3, separator=", ", threshold=12)
        return (
            f"Basins(fractions {shares}, {(self.labels < 0).sum()} of {len(self.labels)} unsettled)"
        )


def basins(
    model: Process,
    starts: Value = 1000,
    duration: Value = None,
    time: Time | None = None,
    seed: int | None = 0,
) -> Basins:
    """The basins of the stable fixed points, for a stack of states or that many uniform ones."""
    dynamics, flow = dynamics_of(model, time), dynamics_of(model, "continuous")
    space = dynamics.space
    if isinstance(starts, Real):
        count = whole_number(starts, "starts")
        require_memory(200 * count * space.size, "The basins", "Use fewer starts")
        x = space.random(generator(seed), count)
    else:
        x = np.atleast_2d(read_states(starts, model.shape))
    if duration is None:
        total = _default_duration(dynamics)
    else:
        total = float(read_span(model, duration, "duration", dynamics.time == "continuous"))
    u, labels, attractors = dynamics.lift(x), np.full(len(x), -1), list[FixedPoint]()
    # Looks at doubling times, so that an orbit costs at most twice what it needs.
    looks = total / 2.0 ** np.arange(8, -1, -1)
    for stretch in np.diff(np.ceil(looks) if dynamics.time == "discrete" else looks, prepend=0):
        moving = np.flatnonzero(labels < 0)
        if len(moving):
            u[moving] = orbit(dynamics, u[moving], np.array([0, stretch]))[1]
            labels[moving] = _arrivals(
                model, dynamics, flow, dynamics.project(u[moving]), attractors
            )
    found = np.reshape([a.coordinates for a in attractors], (len(attractors), len(space.free)))
    order = in_order(flow, found)
    labels = np.append(np.argsort(order), -1)[labels]
    return Basins(model, x, dynamics.project(u), labels, tuple(attractors[i] for i in order), total)


def _default_duration(dynamics: Dynamics) -> float:
    # Nothing in a map happens in less than a step.
    pace = min(dynamics.pace, 1) if dynamics.time == "discrete" else dynamics.pace
    return float(np.ceil(_PATIENCE / pace))


def _arrivals(
    model: Process, dynamics: Dynamics, flow: Dynamics, x: Floats, attractors: list[FixedPoint]
) -> Integers:
    """The attractor at which each state is, or -1. New ones are added to the list."""
    labels = np.full(len(x), -1)
    for label, point in enumerate(attractors):
        labels[abs(x - point.flat).max(-1) < _ARRIVED] = label
    slow = abs(flow.velocity(x)).max(-1) < 10 * _ARRIVED * flow.pace
    resting = x[slow & (labels < 0)]
    zeros = zeros_from(flow, flow.coordinates(resting[distinct(resting, 100 * _ARRIVED)]))
    for y in zeros[distinct(flow.state(zeros))]:
        point = FixedPoint(model, dynamics.time, y)
        here = (abs(x - flow.state(y)).max(-1) < _ARRIVED) & (labels < 0)
        if here.any() and point.stability == "stable":
            labels[here] = len(attractors)
            attractors.append(point)
    return labels
