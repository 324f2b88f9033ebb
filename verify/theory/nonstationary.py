"""The theory's value of the quantities that are not stationary ones, for `check`."""

from itertools import accumulate
from operator import mul
from typing import Any

import mpmath

from gamenoise import numeric, symbolic, verify
from gamenoise.errors import LimitError
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process
from gamenoise.states import independent, nested
from gamenoise.symbolic.populations.fixation import Contest
from gamenoise.table import Floats
from gamenoise.verify.quantities import Displacement, FixationProbability, Quantity, Threshold
from gamenoise.verify.theory.callables import evaluate, generated, is_elementary
from gamenoise.verify.theory.langevin import Lambdified
from gamenoise.verify.theory.linear_noise import is_derived

_MOST_TERMS = 20_000


def predicted(quantity: Quantity, model: Process, flat: Floats | None) -> Any:
    """A number, a point's thresholds, a displacement's vector or an escape time's `Prediction`."""
    if isinstance(quantity, FixationProbability):
        return _fixation_probability(model, quantity)
    assert flat is not None
    start = nested(flat, model.shape)
    if isinstance(quantity, Threshold):
        point = symbolic.derive(model, quantity.time).at(start)
        return point.critical(quantity.name)
    if not isinstance(quantity, Displacement):
        return verify.predict(model, quantity, start)
    duration = quantity.duration
    if is_derived(model):
        orbit = Lambdified(model).trajectory(start, duration, every=duration)
    else:
        orbit = numeric.trajectory(model, start, duration, every=duration)
    return (orbit.states[-1] - flat)[independent(model.shape)]


def _fixation_probability(model: Process, quantity: FixationProbability) -> Any:
    """The derived formula; where that is too long to write out, its sum in floating point."""
    try:
        return evaluate(
            symbolic.fixation_probability(model, quantity.mutant, quantity.resident), {}
        )
    except LimitError:
        if not isinstance(model, JumpProcess) or model.size > _MOST_TERMS:
            raise
        contest = Contest.of(model, quantity.mutant, quantity.resident)
        if not is_elementary(contest.ratio):
            raise
    ratio = generated([contest.ratio], [contest.count.name], "mpmath")
    try:
        ratios = [ratio(mpmath.mpf(count))[0] for count in range(1, int(model.size))]
    except ZeroDivisionError:
        # The mutants cannot get past this count.
        return 0.0
    return 1 / mpmath.fsum(accumulate(ratios, mul, initial=1))
