"""Stochastic trajectories."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import Value, exact
from gamenoise.limits import whole_number
from gamenoise.numeric.defaults import Seed
from gamenoise.numeric.simulation.families import as_probabilities, engine_for, starting_point
from gamenoise.numeric.simulation.runs import copies, new_runs, require_room
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.processes.process import Process
from gamenoise.table import Floats

# Up to here a float counts whole updates exactly.
LONGEST_TIME = 2**53
# This keeps the terms of a fraction within the range of a float.
_LARGEST_DENOMINATOR = 10**100
# A float such as 1 / 3 falls just short of what it stands for, which must not add an interval.
_ALMOST_ONE = 1 - Fraction(1, 10**14)


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """`states[run, time, k]` at `times`, with k over all players' probabilities."""

    model: Process
    times: Floats
    states: Floats

    def __repr__(self) -> str:
        runs, times, size = self.states.shape
        return (
            f"<{runs} run{'s' * (runs > 1)} of {self.model.name}: {size} probabilities "
            f"at {times} times from 0 to {self.times[-1]:g} {self.model.time_unit}>"
        )


def simulate(
    model: Process,
    start: Value,
    duration: Value,
    runs: int = 1,
    every: Value = 1,
    seed: Seed = None,
    workers: int | None = None,
) -> Ensemble:
    """Play the exact process, and keep the states at the times 0, every, 2 every, ..., duration.

    The last interval is shorter if `every` does not divide the duration. A seed gives the same
    run k whatever `runs` and `workers` are. All cores work by default.
    """
    point = starting_point(model, start)
    runs = whole_number(runs, "runs")
    duration, every = read_time(model, duration, "duration"), read_time(model, every, "every")
    if every == 0:
        raise InputError("every must be positive, not 0. Use every=duration to keep only the ends.")
    intervals = math.ceil(duration / every * (1 if every.denominator == 1 else _ALMOST_ONE))
    require_room(runs, (intervals + 1.0) * (len(point) + 1 / runs))
    times = np.arange(intervals + 1.0) * every.numerator / every.denominator
    times[-1] = duration
    engine = engine_for(model)
    ensemble = new_runs(copies(engine.internal(point), runs), seed, times, len(point))
    frames = finish(engine, ensemble, workers=workers).frames
    return Ensemble(model, times, as_probabilities(model, frames))


def read_time(model: Process, value: Value, name: str) -> Fraction:
    """A length of the model's time, which is a whole number if that time is discrete."""
    number, whole = exact(value, name), model.time == "discrete"
    if number.is_number and (number.is_Integer or not whole) and 0 <= float(number) <= LONGEST_TIME:
        if isinstance(number, sympy.Rational):
            return Fraction(number.p, number.q).limit_denominator(_LARGEST_DENOMINATOR)
        return Fraction(float(number)).limit_denominator(_LARGEST_DENOMINATOR)
    raise InputError(
        f"{name} must be a {'whole ' * whole}number of {model.time_unit} from 0 to "
        f"{LONGEST_TIME:.0e}, not {value!r}."
    )
