"""Fixed points of learners that are reached by scaling the intensity of choice."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.curves.flows import FlowCurves
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.solvers.newton import ROUNDING
from gamenoise.table import Floats

# What makes curves from the arguments of `FlowCurves`.
CurveMaker: TypeAlias = Callable[[Varying, float, float, float, float], FlowCurves]


def from_uniform_play(flow: Dynamics, make: CurveMaker = FlowCurves) -> Floats:
    """The point that grows from uniform play as beta rises from 0, or else the nearest to it."""
    forgets = isinstance(flow, Learners) and flow.logit.all()
    if isinstance(flow, Learners) and forgets and not flow.beta.any():
        return np.zeros(len(flow.space.free))
    y = flow.coordinates(flow.space.uniform)
    if abs(flow.drift(y)).max() <= 5 * ROUNDING * flow.scale:
        return y
    if isinstance(flow, Learners) and forgets:
        y = _end(flow, y, 0.0, make)[:-1]
    reached = zeros_from(flow, y[np.newaxis])
    if not len(reached):
        raise UndefinedError(
            "No fixed point was reached from uniform play. Give a state near one to numeric.at."
        )
    return np.array(reached[0])


def partner(flow: Learners, y: Floats) -> Floats:
    """The point that is born together with this one as beta rises, or else this one."""
    end = _end(flow, y, 1.0, FlowCurves)
    return end[:-1] if end[-1] == 1 else y


def _end(flow: Learners, y: Floats, share: float, make: CurveMaker) -> Floats:
    """Where the curve ends that leaves y as beta is scaled, from `share`, between 0 and 1."""
    curves = make(lambda factor: replace(flow, beta=flow.beta * factor), 0, 1, flow.blur, 1.0)
    start = curves.start(y, share)
    nodes = [] if start is None else list(curves.follow(start.turned() if share else start))
    return nodes[-1].place if nodes else np.append(y, share)
