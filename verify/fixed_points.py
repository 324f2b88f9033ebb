"""The fixed point that is meant when none is named."""

import numpy as np

from gamenoise import numeric
from gamenoise.errors import UndefinedError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.states import independent, read_state, split
from gamenoise.table import Floats


def candidates(model: Process, at: Value = None) -> list[numeric.FixedPoint]:
    """The point at a state, or all fixed points, the one furthest from pure play first."""
    if at is not None:
        return [numeric.at(model, _state(at))]
    # Rounded, so that mirror images keep their order on every machine.
    return sorted(
        numeric.fixed_points(model),
        key=lambda point: np.append(point.flat @ point.flat, -point.flat).round(9).tolist(),
    )


def stable_points(model: Process, at: Value = None) -> list[numeric.FixedPoint]:
    """The stable ones among the `candidates`, of which there must be some."""
    points = candidates(model, at)
    stable = [point for point in points if point.stability == "stable"]
    if not stable:
        found = f"{points[0]!r} is not one" if at is not None else "this model has none"
        raise UndefinedError(
            f"A stationary mean, variance or spectrum needs a stable fixed point, and {found}. "
            "Ask for an escape time, or for the threshold at which that changes."
        )
    # Pure points have no fluctuations, so they are meant only if there are no others.
    return [point for point in stable if distance_to_edge(model, point.flat).any()] or stable


def starting_state(model: Process, at: Value = None) -> Floats:
    """The flat state `at`, or the inner fixed point that is furthest from pure play."""
    if at is not None:
        return read_state(_state(at), model.shape, "at")
    for point in candidates(model):
        if point.flat.all():
            return point.flat
    raise UndefinedError("This model has no fixed point inside the simplex. Give a start with at=.")


def distance_to_edge(model: Process, flat: Floats) -> Floats:
    """min(z, 1 - z) for each coordinate, without cancellation."""
    rests = [np.sort(own)[:-1].sum() for own in split(flat, model.shape)]
    distances: Floats = np.minimum(flat, np.repeat(rests, model.shape))
    return distances[independent(model.shape)]


def _state(at: Value) -> Value:
    """A state, or that of a symbolic or numeric point."""
    return getattr(at, "state", at)
