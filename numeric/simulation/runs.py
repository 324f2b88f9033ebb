"""An ensemble of runs: all that is needed to take each of them further."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.limits import require_memory
from gamenoise.numeric.compiled.streams import Words, new_streams
from gamenoise.numeric.defaults import Seed
from gamenoise.table import Floats, Integers

# How a run ended: past the stop, in a state that nothing leaves, or at the last of the marks.
RUNNING, STOPPED, ABSORBED, TIMED_OUT = range(4)


class Runs(NamedTuple):
    """Arrays with one row a run, which engines update in place.

    `states` are an engine's internal states, `clocks` the elapsed times and `gauges` the stop's
    gauge where the run ended. At each of the times `marks` a run copies the start of its state
    to `frames[run, mark]`; `marked` counts these, and at the last mark the run ends.
    Of a STOPPED run only the flat state is up to date, not what else the engine remembers.
    While its clock is 0 a run is at its row of `starts`, or at the only one.
    """

    starts: Floats
    states: Floats
    clocks: Floats
    gauges: Floats
    outcomes: Integers
    streams: Words
    marks: Floats
    marked: Integers
    frames: Floats


def new_runs(
    states: Floats,
    seed: Seed,
    marks: Floats | float = math.inf,
    recorded: int = 0,
    copies: int = 1,
) -> Runs:
    """A run from each row of `states`, or `copies` from one state, recording the first entries.

    A single mark is a time limit.
    """
    marks, states = np.array(marks, float, ndmin=1), np.array(states, float, order="C", ndmin=2)
    count = len(states) * copies
    require_room(count, states.shape[1] + len(marks) * recorded)
    return Runs(
        starts=states,
        states=np.empty((count, states.shape[1])),
        clocks=np.zeros(count),
        gauges=np.zeros(count),
        outcomes=np.zeros(count, np.int64),  # all RUNNING
        streams=new_streams(seed, count),
        marks=marks,
        marked=np.zeros(count, np.int64),
        frames=np.empty((count, len(marks), recorded)),
    )


def require_room(count: int, numbers: float) -> None:
    """Refuse `count` runs that keep so many numbers each, if they would not fit in memory."""
    many = float(min(count, 1e300))
    require_memory(
        8 * many * (numbers + len(Runs._fields)),
        f"Keeping {numbers:.6g} numbers for each of {many:.6g} runs",
        "Ask for fewer runs, or record less often with every=",
    )
