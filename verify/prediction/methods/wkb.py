"""One population with two strategies: the WKB approximation with its prefactor, by quadrature.

With a(n) = ln(T-/T+) and Phi' = a, the scale density is exp(Phi) (a/2) / sinh(a/2) and the speed
density is exp(-Phi) / (N sqrt(T+ T-)). That is the diffusion whose barriers are those of the
chain, which the Fokker-Planck equation's are not. The last step before each end is taken as it is.
Every density is kept as its logarithm.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.optimize
import scipy.special

from gamenoise.processes.population import JumpProcess
from gamenoise.table import Floats
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.problem import OVERSHOOT, Problem

# The grid has so many even points, and so many more on each side of a place that matters.
_EVEN, _CROWD = 1001, 500
_MOST_REST_POINTS = 20
# Counts that differ by less are equal.
_ROUNDING = 1e-6


class _End(NamedTuple):
    """A count at which a run stops, or one at the edge of the simplex that turns it back."""

    place: float
    stops: bool


def wkb_quadrature(problem: Problem) -> Estimate | None:
    """The mean time from any start to any region: the integral of the time spent at each count."""
    low, high = _ends(problem)
    start = problem.start[0] * problem.unit
    if not low.place <= start <= high.place or high.place - low.place < 2:
        return None
    with np.errstate(all="ignore"):
        counts = _grid(problem, low.place + 1, high.place - 1, start)
        stays = _log_stays(problem, counts, low, high, start)
        cells, outermost = _log_cells(stays, np.diff(counts)), stays[[0, -1]]
        walls = _log_times_at_walls(problem, (low, high), outermost, start)
        # A sum over counts is the integral and half of its first and last terms.
        log_time = float(scipy.special.logsumexp([*cells, *(outermost - math.log(2)), *walls]))
        if not math.isfinite(log_time):
            return None
        ratio = _log_ratio(problem, counts)
        sizes = {
            effects.BENDING: np.exp(cells - log_time) @ abs(np.diff(ratio) / np.diff(counts)),
            effects.LAST_COUNTS: np.exp(outermost - log_time).sum(),
        }
    if isinstance(problem.model, JumpProcess):
        return Estimate(log_time, "WKB with its prefactor and the lattice threshold", sizes)
    sizes |= _generation_effects(problem, log_time, steepness=float(abs(ratio).max()))
    return Estimate(log_time, "a diffusion integral", sizes)


def _ends(problem: Problem) -> tuple[_End, _End]:
    size, edge = problem.unit, problem.edge
    if edge.radial:
        low, high = _exit_count(problem, -1), _exit_count(problem, 1)
    else:
        low = edge.limit if edge.weights[0] else -1
        high = size - edge.limit if edge.weights[1] else size + 1
    stays_lost = problem.motion.dynamics.invariant
    return (
        _End(max(low, 0), low > -_ROUNDING or bool(stays_lost[0])),
        _End(min(high, size), high < size + _ROUNDING or bool(stays_lost[1])),
    )


def _exit_count(problem: Problem, side: int) -> float:
    """The count at which runs that leave a radial region on this side land, on average."""
    share = problem.start[0] + side / abs(problem.reach.item())
    if isinstance(problem.model, JumpProcess):
        return float(share * problem.unit + side / 2)
    inside = min(max(share, 0), 1)
    deviation = math.sqrt(problem.motion.noise(np.array([inside, 1 - inside])).item())
    return float((share + side * OVERSHOOT * deviation) * problem.unit)


def _log_rates(problem: Problem, counts: Floats) -> tuple[Floats, Floats]:
    """ln(N T+) and ln(N T-); for generations, those of the chain with the same diffusion."""
    motion, size = problem.motion, problem.unit
    x = np.stack((counts, size - counts), axis=-1) / size
    if isinstance(problem.model, JumpProcess):
        rates = size * motion.rules(x)
        return np.log(rates @ (motion.moves[:, 0] > 0)), np.log(rates @ (motion.moves[:, 0] < 0))
    # To first order in selection, these terms account for whole generations and skewed draws.
    drift, growth = size * motion.smooth_drift(x)[:, 0], 1 + motion.jacobian(x)[:, 0, 0]
    variance = size**2 * motion.noise(x)[:, 0, 0] / growth - drift * (x[:, 1] - x[:, 0]) / 6
    ratio = -2 * drift / variance
    up = np.log(variance / 2) - _log_exprel(ratio)
    return up, up + ratio


def _log_ratio(problem: Problem, counts: Floats) -> Floats:
    up, down = _log_rates(problem, counts)
    return down - up


def _grid(problem: Problem, first: float, last: float, start: float) -> Floats:
    """Counts that crowd around the ends, the start and the rest points, whatever N is."""
    even = np.linspace(first, last, _EVEN)
    ratios = _log_ratio(problem, even)

    def ratio(count: float) -> float:
        return float(_log_ratio(problem, np.array([count]))[0])

    turns = np.flatnonzero((ratios[:-1] * ratios[1:] <= 0) & (abs(np.diff(ratios)) > 1e-12))
    rests = [scipy.optimize.brentq(ratio, even[k], even[k + 1]) for k in turns[:_MOST_REST_POINTS]]
    offsets = np.geomspace(0.02, last - first + 1, _CROWD)
    crowds = np.add.outer([first, last, start, *rests], np.append(offsets, -offsets))
    return np.unique(np.concatenate([even, [start], crowds.ravel()]).clip(first, last))


def _log_stays(problem: Problem, counts: Floats, low: _End, high: _End, start: float) -> Floats:
    """Green's function: the mean time that a run spends at each count."""
    up, down = _log_rates(problem, counts)
    ratio, widths = down - up, np.diff(counts)
    middle = _log_ratio(problem, counts[:-1] + widths / 2)
    potential = np.append(0, np.cumsum(widths * (ratio[:-1] + 4 * middle + ratio[1:]) / 6))
    speed = -potential - (up + down) / 2
    scale = _log_cells(potential + ratio / 2 - _log_exprel(ratio), widths)
    # Each count's distance in scale from the ends. One that turns runs back is infinitely far
    # away, and that distance cancels.
    below = above = np.zeros(len(counts))
    if low.stops:
        below = np.logaddexp.accumulate(np.append(potential[0] - ratio[0] / 2, scale))
    if high.stops:
        above = np.logaddexp.accumulate(np.append(potential[-1] + ratio[-1] / 2, scale[::-1]))[::-1]
    whole = np.logaddexp(below[0], above[0]) if low.stops and high.stops else 0.0
    here = min(int(np.searchsorted(counts, start - 1e-9)), len(counts) - 1)
    stays: Floats = np.minimum(below, below[here]) + np.minimum(above, above[here]) - whole + speed
    return stays


def _log_times_at_walls(
    problem: Problem, ends: tuple[_End, _End], beside: Floats, start: float
) -> list[float]:
    """The time at each end that turns runs back, from the time at the count `beside` it."""
    low, high = ends
    up, down = _log_rates(problem, np.array([low.place, low.place + 1, high.place - 1, high.place]))
    times = []
    for end, arriving, leaving in (
        (low, beside[0] + down[1], up[0]),
        (high, beside[1] + up[2], down[3]),
    ):
        if not end.stops:
            visits = np.logaddexp(arriving, 0) if start == end.place else arriving
            times.append(visits - leaving)
    return times


def _generation_effects(problem: Problem, log_time: float, steepness: float) -> effects.Sizes:
    """What is of second order in selection along the way, and the last generation's size."""
    sizes = {effects.SELECTION_ON_BARRIER: problem.barrier(log_time) * steepness**2}
    if problem.edge.radial:
        return sizes | problem.step_effects(log_time)
    sizes[effects.STEEPEST_SELECTION] = steepness
    sizes[effects.LAST_GENERATION] = math.log(problem.unit) / problem.unit
    return sizes


def _log_cells(log_values: Floats, widths: Floats) -> Floats:
    """ln of the integral over each cell, in which the logarithm is taken to be linear."""
    cells: Floats = log_values[:-1] + np.log(widths) + _log_exprel(np.diff(log_values))
    return cells


def _log_exprel(x: Floats) -> Floats:
    """ln((e^x - 1) / x)."""
    result: Floats = np.maximum(x, 0) + np.log(scipy.special.exprel(-abs(x)))
    return result
