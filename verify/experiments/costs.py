"""What a simulation costs, counted from the model alone.

A budget in seconds would make a seeded report depend on the machine and its load. The unit here
is about one second of one core.
"""

import math

import numpy as np
import sympy

from gamenoise.errors import LimitError
from gamenoise.numeric.formulas import formulas
from gamenoise.numeric.simulation.families import engine_for
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process
from gamenoise.table import Floats

DEFAULT_BUDGET = 20.0
_NANOSECOND = 1e-9
# To store one probability and analyse it.
PER_RECORDED = 20 * _NANOSECOND


def work_per_time(model: Process, flat: Floats) -> float:
    """The work of one run for one unit of time near a state; inf if it cannot be simulated."""
    if isinstance(model, JumpProcess):
        rates = _rates(model, flat)
        events = float(model.size) * rates.sum()
        return float(0.1 + events) * (2 + 0.4 * len(rates)) * _NANOSECOND
    try:
        sampling = engine_for(model).nanoseconds or 6 * len(flat)
    except LimitError:
        return math.inf
    return (sampling + 2 * len(flat)) * _NANOSECOND


def _rates(model: JumpProcess, flat: Floats) -> Floats:
    rules = formulas(model)
    numbers = map(sympy.Float, (*flat, *model.constants))
    values = dict(zip((*rules.frequencies, *rules.constants), numbers, strict=True))
    return np.array([rate.xreplace(values) for rate in rules.values], float)
