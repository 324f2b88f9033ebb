"""Proofs that a region cannot be left, so that nobody waits for it. They never refuse wrongly."""

import numpy as np

from gamenoise.errors import UndefinedError
from gamenoise.numeric.passage.confinement import Confinement, confinement
from gamenoise.numeric.simulation.families import reinforces_by_payoffs
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, unit
from gamenoise.states import offsets, owners, totals
from gamenoise.table import Floats

# Bounds that come from exponentials are widened by this share, for their rounding.
_SLACK = 1e-9


def require_way_out(model: Process, boundary: Boundary) -> None:
    """Refuse a boundary that no run from its centre can ever cross."""
    if boundary.radial and (farthest := _farthest_vertex(boundary, unit(model))) <= boundary.limit:
        scale = unit(model) * _stretch(boundary)
        raise UndefinedError(
            f"The region holds every state: none is farther from the start than "
            f"{farthest**0.5 / scale:.6g}, and the radius is {boundary.limit**0.5 / scale:.6g}. "
            "Take a smaller radius."
        )
    if isinstance(model, Learning) and reinforces_by_payoffs(model):
        bounds = confinement(model, boundary.centre)
        reason = _too_near(boundary, bounds) if boundary.radial else _too_mixed(boundary, bounds)
        if reason:
            raise UndefinedError(
                f"No run can leave this region: whatever is played, {reason}. Memory loss keeps "
                "learners mixed, and a probability of 0 stays 0. Lower alpha, raise beta, or take "
                "a region that is nearer."
            )


def _stretch(boundary: Boundary) -> float:
    """What the weights multiply a distance by."""
    return 1.0 if boundary.kind == "ball" else float(np.linalg.norm(boundary.weights[0]))


def _farthest_vertex(boundary: Boundary, total: int) -> float:
    """A bound on the squared distance of any state. It is attained for a ball and a slab."""
    shape, centre, weights = boundary.shape, boundary.centre, boundary.weights
    firsts = offsets(shape)[:-1]
    if boundary.kind == "ball":
        # What the squared distance gains, over that of 0, if all play one strategy.
        gained = weights * total * (total - 2 * centre)
        return float(weights @ centre**2 + np.maximum.reduceat(gained, firsts).sum())
    # How far each row's projection moves if a player's whole weight goes to one strategy.
    moves = total * weights - totals(weights * centre, shape)[:, owners(shape)]
    up, down = (np.maximum.reduceat(sign * moves, firsts, axis=1).sum(1) for sign in (1, -1))
    return float((np.maximum(up, down) ** 2).sum())


def _too_near(boundary: Boundary, bounds: Confinement) -> str | None:
    below, above = bounds.lowest - boundary.centre, bounds.highest - boundary.centre
    if boundary.kind == "ball":
        farthest = boundary.weights @ np.maximum(below**2, above**2)
    else:
        weights = _balanced(boundary)
        moves = np.array([weights * below, weights * above])
        farthest = (np.maximum(moves.max(0).sum(1), -moves.min(0).sum(1)) ** 2).sum()
    if farthest * (1 + _SLACK) >= boundary.limit:
        return None
    return f"the distance from the start stays within {farthest**0.5 / _stretch(boundary):.3g}"


def _balanced(boundary: Boundary) -> Floats:
    """Weights that sum to 0 for each player, and measure the same moves."""
    means = totals(boundary.weights, boundary.shape) / boundary.shape
    balanced: Floats = boundary.weights - means[:, owners(boundary.shape)]
    return balanced


def _too_mixed(boundary: Boundary, bounds: Confinement) -> str | None:
    if boundary.kind == "fixation":
        least, who = bounds.impurity.max(), "some player's lesser strategies keep"
    else:
        least, who = bounds.lowest[boundary.weights > 0].min(), "each strategy in question keeps"
    if least * (1 - _SLACK) <= boundary.limit:
        return None
    return f"{who} a probability of at least {least:.3g}, and the threshold is {boundary.limit:g}"
