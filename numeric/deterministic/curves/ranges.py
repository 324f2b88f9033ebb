"""The values over which a parameter is varied."""

import math

import numpy as np
import sympy

from gamenoise.errors import InputError, UndefinedError
from gamenoise.expressions import Value
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.solvers.newton import ROUNDING
from gamenoise.table import Table, is_row

# A parameter without a bound is followed up to this many times its value, or this far from 0.
_REACH = 1e4
# An end at which the fixed points degenerate is approached to within this share of the range.
_MARGIN = 1e-7
# There memory loss should be this share of the drift: above rounding, and below any threshold.
_BLURS = (1e-9, 1e-6)


def read_range(model: Process, name: str, span: Value) -> tuple[float, float]:
    """Two numbers in rising order, both of which the parameter may take."""
    if not is_row(span) or len(span) != 2:
        raise InputError(f"The range of {name} must be a pair (low, high), not {span!r}.")
    ends = Table.read(span, f"The range of {name}")
    if ends.shape != (2,) or ends.symbols or ends.floats[0] >= ends.floats[1]:
        raise InputError(f"The range of {name} needs two numbers with low < high, not {span!r}.")
    for end in span:
        model.subs({name: end})
    low, high = ends.floats.tolist()
    if inside := [pole for pole in _poles(model, name) if low < pole < high]:
        raise InputError(
            f"The model divides by 0 at {name} = {inside[0]:.6g}, so no branch passes there. "
            "Take the ranges on either side one at a time."
        )
    return low, high


def natural_range(model: Process, name: str, value: float) -> tuple[float, float]:
    """All that the bounds of the keywords which hold a free parameter allow, around its value."""
    reach = _REACH * max(1, abs(value))
    low, high, symbol = -reach, reach, model.symbols[name]
    keywords = {*model.given, "alpha"} if isinstance(model, Learning) else {*model.given}
    for keyword in keywords & model.parameters.keys():
        bounds = model.parameters[keyword]
        ends = bounds.low, math.inf if bounds.high is None else bounds.high
        for entry in set(model.table(keyword).exact.flat):
            slope = entry.diff(symbol)
            if slope.is_number and slope != 0:
                level = float(entry.subs(symbol, 0))
                least, most = sorted((end - level) / float(slope) for end in ends)
                low, high = max(low, least), min(high, most)
    for pole in _poles(model, name):
        near = pole + (value - pole) / _REACH
        low, high = (max(low, near), high) if pole < value else (low, min(high, near))
    return low, high


def inner_value(low: float, high: float) -> float:
    """One that is unlikely to be special."""
    return low + (high - low) / math.e


def usable_range(flows: Varying, low: float, high: float, unit: float) -> tuple[float, float]:
    """The range, less any end at which memory loss or all motion vanishes."""
    inner = flows(inner_value(low, high))
    if not len(inner.space.free):
        raise UndefinedError("Nothing can change, since no player has a second strategy.")
    return (
        _beside(flows, low, high, unit) if _degenerates(flows(low), inner) else low,
        _beside(flows, high, low, unit) if _degenerates(flows(high), inner) else high,
    )


def _poles(model: Process, name: str) -> list[float]:
    """The values of a free parameter at which a denominator that is polynomial in it vanishes."""
    symbol = model.symbols[name]
    entries = {e for table in model.tables if name in table.symbols for e in table.exact.flat}
    powers = {power for entry in entries - {symbol} for power in entry.atoms(sympy.Pow)}
    denominators = {p.base for p in powers if p.exp.is_negative and p.free_symbols == {symbol}}
    return [
        float(root)
        for denominator in denominators
        if denominator.is_polynomial(symbol)
        for root in sympy.Poly(denominator, symbol, domain=sympy.RR).real_roots()
    ]


def _beside(flows: Varying, end: float, other: float, unit: float) -> float:
    widest = _MARGIN * (other - end)
    margin = widest * min(1, unit / abs(other - end))
    if blur := flows(end + margin).blur:
        factor = float(np.clip(blur, *_BLURS)) / blur
        margin = math.copysign(min(abs(margin * factor), abs(widest)), widest)
    return end + margin


def _degenerates(end: Dynamics, inner: Dynamics) -> bool:
    if isinstance(end, Learners):
        # Those who forget need their alpha, and the others their beta.
        return 0 in np.where(end.logit, end.alpha, end.beta).tolist()
    still = abs(end.velocity(end.space.generic)).max() <= 5 * ROUNDING * end.scale
    return bool(still or (end.invariant != inner.invariant).any())
