"""Stochastic trajectories."""

from dataclasses import dataclass

from gamenoise.expressions import Value
from gamenoise.limits import whole_number
from gamenoise.numeric.defaults import Seed
from gamenoise.numeric.simulation.families import as_probabilities, engine_for, starting_point
from gamenoise.numeric.simulation.runs import new_runs
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.numeric.times import read_span, read_time, record_times
from gamenoise.processes.process import Process
from gamenoise.table import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """`states[run, time, k]` at `times`, with k over all players' probabilities."""

    model: Process
    times: Floats
    states: Floats

    def __repr__(self) -> str:
        runs, times, size = self.states.shape
        return (
            f"<{runs} {'run' if runs == 1 else 'runs'} of {self.model.name}: {size} probabilities "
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
    duration, every = read_time(model, duration, "duration"), read_span(model, every, "every")
    times = record_times(duration, every, 8 * runs * len(point))
    engine = engine_for(model)
    ensemble = new_runs(engine.internal(point), seed, times, len(point), copies=runs)
    frames = finish(engine, ensemble, workers=workers).frames
    return Ensemble(model, times, as_probabilities(model, frames))
