"""Stochastic trajectories."""

from dataclasses import dataclass

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import Value, exact
from gamenoise.limits import whole_number
from gamenoise.numeric.simulation.families import as_probabilities, engine_for, starting_point
from gamenoise.numeric.simulation.runs import copies, new_runs, require_room
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.numeric.simulation.streams import Seed
from gamenoise.processes.process import Process
from gamenoise.table import Floats

# Up to here a float counts whole updates exactly.
LONGEST_TIME = 2**53
# A float such as 1 / 3 falls just short of what it stands for, which must not add an interval.
_ALMOST_ONE = 1 - sympy.Rational(1, 10**14)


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
    intervals = int(sympy.ceiling(duration / every * (1 if every.is_integer else _ALMOST_ONE)))
    require_room(runs, (intervals + 1.0) * (len(point) + 1 / runs))
    numerator, denominator = map(float, every.as_numer_denom())
    times = np.append(np.arange(intervals) * numerator / denominator, float(duration))
    engine = engine_for(model)
    ensemble = new_runs(copies(engine.internal(point), runs), seed, times, len(point))
    frames = finish(engine, ensemble, workers=workers).frames
    return Ensemble(model, times, as_probabilities(model, frames))


def read_time(model: Process, value: Value, name: str) -> sympy.Expr:
    """A length of the model's time, which is a whole number if that time is discrete."""
    time = exact(value, name)
    whole = model.time == "discrete"
    if not (time.is_number and 0 <= time <= LONGEST_TIME and (time.is_integer or not whole)):
        raise InputError(
            f"{name} must be a {'whole ' * whole}number of {model.time_unit} from 0 to "
            f"{LONGEST_TIME:.0e}, not {value!r}."
        )
    return time
