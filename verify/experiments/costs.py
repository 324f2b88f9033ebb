"""What a simulation costs, counted from the model alone.

A budget in seconds would make a seeded report depend on the machine and its load. The unit here
is about one second of one core.
"""

import math

import numpy as np

from gamenoise.errors import LimitError
from gamenoise.numeric.chains.rates import evaluate
from gamenoise.numeric.simulation.families import engine_for
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process
from gamenoise.table import Array, Floats, Integers

DEFAULT_BUDGET = 20.0
NANOSECOND = 1e-9
# To store one probability and analyse it.
PER_RECORDED = 20 * NANOSECOND


def work_per_time(model: Process, flat: Floats) -> float:
    """The work of one run for one unit of time near a state; inf if it cannot be simulated."""
    if isinstance(model, JumpProcess):
        counts: Array = flat[np.newaxis] * float(model.size)
        rates = evaluate(model, counts).floats()
        events = float(model.size) * rates.sum()
        return float(0.1 + events) * (2 + 0.4 * len(rates)) * NANOSECOND
    try:
        sampling = engine_for(model).nanoseconds or 6 * len(flat)
    except LimitError:
        return math.inf
    return (sampling + 2 * len(flat)) * NANOSECOND


def chain_work(model: Process, counts: Integers) -> float:
    """The work of solving a population's chain on these states."""
    states = len(counts)
    if not isinstance(model, JumpProcess):
        # A generation leads from each state to every point of the lattice.
        lattice = math.prod(math.comb(int(model.size) + n - 1, n - 1) for n in model.shape)
        return (120 * states * float(lattice) + states**3 / 3) * NANOSECOND
    # The states of a cross-section all become joined to each other.
    section = states / float(np.ptp(counts, axis=0).max() + 1) if states else 0
    return (1300 * model.dimension**2 * states + 10 * section**3) * NANOSECOND
