"""The values over which a parameter is varied."""

import math

import numpy as np

from gamenoise.errors import InputError, UndefinedError
from gamenoise.expressions import Value, exact
from gamenoise.numeric.deterministic.curves.continuation import Curves
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.processes.process import Process

# An end at which the fixed points degenerate is approached to within this share of the range.
_MARGIN = 1e-7
# There memory loss should be this share of the drift: above rounding, and below any threshold.
_BLURS = (1e-9, 1e-6)


def read_range(model: Process, name: str, span: Value) -> tuple[float, float]:
    """Two numbers in rising order, both of which the parameter may take."""
    span = span.tolist() if isinstance(span, np.ndarray) else span
    if not isinstance(span, list | tuple) or len(span) != 2:
        raise InputError(f"The range of {name} must be a pair (low, high), not {span!r}.")
    ends = [exact(end, f"An end of the range of {name}") for end in span]
    if not all(end.is_number and math.isfinite(end) for end in ends) or ends[0] >= ends[1]:
        raise InputError(f"The range of {name} needs two numbers with low < high, not {span!r}.")
    for end in span:
        model.subs({name: end})
    return float(ends[0]), float(ends[1])


def curves_over(flows: Varying, low: float, high: float, unit: float, stride: float) -> Curves:
    """The curves in a range, less any end at which memory loss or all motion vanishes."""
    inner = flows(low + 0.37 * (high - low))
    if not len(inner.space.free):
        raise UndefinedError("Nothing can change, since no player has a second strategy.")
    ends = [_usable(flows, inner, *pair, unit) for pair in ((low, high), (high, low))]
    return Curves(flows, ends[0], ends[1], unit, stride)


def _usable(flows: Varying, inner: Dynamics, end: float, other: float, unit: float) -> float:
    """The end itself, or else a value just beside it."""
    if not _degenerates(flows(end), inner):
        return end
    widest = _MARGIN * (other - end)
    margin = widest * min(1, unit / abs(other - end))
    if blur := flows(end + margin).blur:
        factor = np.clip(blur, *_BLURS) / blur
        margin = math.copysign(min(abs(margin * factor), abs(widest)), widest)
    return end + margin


def _degenerates(end: Dynamics, inner: Dynamics) -> bool:
    if isinstance(end, Learners):
        return bool((end.alpha[end.logit] == 0).any() or (end.beta[~end.logit] == 0).any())
    still = abs(end.velocity(end.space.generic)).max() <= 1e-15 * end.scale
    return bool(still or (end.invariant != inner.invariant).any())
