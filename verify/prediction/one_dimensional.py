"""One population with two strategies: the WKB approximation with its prefactor, by quadrature.

With a(n) = ln(T-/T+) and Phi' = a, the scale density is exp(Phi) (a/2) / sinh(a/2) and the speed
density is exp(-Phi) / (N sqrt(T+ T-)). That is the diffusion whose barriers are those of the
chain, which the Fokker-Planck equation's are not. The last step before each end is taken as it is.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.optimize
import scipy.special

from gamenoise.processes.population import JumpProcess, Population
from gamenoise.table import Floats
from gamenoise.verify.prediction.problem import COARSE, OVERSHOOT, Problem
from gamenoise.verify.prediction.result import Prediction, from_logarithm

_GENERATIONS = "a generation changes the population too much for a diffusion"


class _End(NamedTuple):
    """A count at which a run stops, or one at the edge of the simplex that turns it back."""

    place: float
    stops: bool


def wkb_quadrature(problem: Problem) -> Prediction | None:
    """The mean time from any start to any region."""
    if problem.dimension > 1 or not isinstance(problem.model, Population):
        return None
    low, high = _ends(problem)
    start = problem.start[0] * problem.unit
    if (
        not (problem.linear.smooth and low.place <= start <= high.place)
        or high.place - low.place < 2
    ):
        return None
    with np.errstate(all="ignore"):
        counts = _grid(problem, low.place + 1, high.place - 1, start)
        log_time, errors = _integrate(problem, counts, low, high, start)
    if not math.isfinite(log_time):
        return None
    jumps = isinstance(problem.model, JumpProcess)
    method = "WKB with its prefactor and the lattice threshold" if jumps else "a diffusion integral"
    return Prediction(from_logarithm(log_time), method, errors)


def _ends(problem: Problem) -> tuple[_End, _End]:
    size, edge = problem.unit, problem.edge
    if problem.radial:
        exits = [_exit_count(problem, side) for side in (-1, 1)]
    else:
        pairs = zip(edge.weights, (edge.limit, size - edge.limit), (-1, size + 1), strict=True)
        exits = [count if weight else beyond for weight, count, beyond in pairs]
    stays = problem.motion.dynamics.invariant
    return (
        _End(max(exits[0], 0), exits[0] > -1e-6 or bool(stays[0])),
        _End(min(exits[1], size), exits[1] < size + 1e-6 or bool(stays[1])),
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
    even = np.linspace(first, max(first, last), 1001)
    ratios = _log_ratio(problem, even)

    def ratio(count: float) -> float:
        return float(_log_ratio(problem, np.array([count]))[0])

    turns = np.flatnonzero((ratios[:-1] * ratios[1:] <= 0) & (abs(np.diff(ratios)) > 1e-12))
    rests = [scipy.optimize.brentq(ratio, even[k], even[k + 1]) for k in turns[:20]]
    offsets = np.geomspace(0.02, last - first + 1, 500)
    crowds = [
        centre + sign * offsets for centre in (first, last, start, *rests) for sign in (1, -1)
    ]
    return np.unique(np.concatenate([even, [start], *crowds]).clip(first, max(first, last)))


def _integrate(
    problem: Problem, counts: Floats, low: _End, high: _End, start: float
) -> tuple[float, dict[str, float]]:
    up, down = _log_rates(problem, counts)
    ratio, widths = down - up, np.diff(counts)
    middle = _log_ratio(problem, counts[:-1] + widths / 2)
    potential = np.append(0, np.cumsum(widths * (ratio[:-1] + 4 * middle + ratio[1:]) / 6))
    speed = -potential - (up + down) / 2
    scale = _log_cells(potential + ratio / 2 - _log_exprel(ratio), widths)
    outer = potential[[0, -1]] + ratio[[0, -1]] * np.array([-0.5, 0.5])
    below = np.logaddexp.accumulate(np.append(outer[0], scale))
    above = np.logaddexp.accumulate(np.append(scale, outer[1])[::-1])[::-1]
    # An end that turns runs back is infinitely far away in scale.
    below, above = below * low.stops, above * high.stops
    total = np.logaddexp(below[0], above[0]) if low.stops and high.stops else 0.0
    here = min(int(np.searchsorted(counts, start - 1e-9)), len(counts) - 1)
    green = np.minimum(below, below[here]) + np.minimum(above, above[here]) - total + speed
    cells = _log_cells(green, widths)
    parts = [*cells, *(green[[0, -1]] - math.log(2))]
    walls = _log_rates(problem, np.array([low.place, high.place]))
    for end, k, towards, leaving in ((low, 0, down, walls[0]), (high, -1, up, walls[1])):
        if not end.stops:
            parts += [green[k] + towards[k] - leaving[k], *[-leaving[k]] * bool(start == end.place)]
    log_time = float(scipy.special.logsumexp(parts))
    share = np.exp(cells - log_time)
    bending = float(share @ (abs(np.diff(ratio)) / widths))
    errors = {COARSE: bending / 6 + float(np.exp(green[[0, -1]] - log_time).sum()) / 12}
    if not isinstance(problem.model, JumpProcess):
        errors[_GENERATIONS] = _generation_error(problem, log_time, ratio)
    return log_time, errors


def _generation_error(problem: Problem, log_time: float, ratio: Floats) -> float:
    """What is of second order in selection along the way, and the last generation's size."""
    barrier = max(problem.elasticity(log_time) / 2 - 1, 0)
    steepness = float(abs(ratio).max())
    at_edge = steepness / 8 + math.log(problem.unit) / problem.unit / 3
    return barrier * steepness**2 / 100 + (
        problem.step_error(log_time) if problem.radial else at_edge
    )


def _log_cells(log_values: Floats, widths: Floats) -> Floats:
    """ln of the integral over each cell, in which the logarithm is taken to be linear."""
    cells: Floats = log_values[:-1] + np.log(widths) + _log_exprel(np.diff(log_values))
    return cells


def _log_exprel(x: Floats) -> Floats:
    """ln((e^x - 1) / x)."""
    result: Floats = np.maximum(x, 0) + np.log(scipy.special.exprel(-abs(x)))
    return result
