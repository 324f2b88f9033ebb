"""Runs side by side. A lane whose run has ended takes the next one that is waiting."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined, kernel, spliced
from gamenoise.numeric.compiled.elementary import entries
from gamenoise.numeric.compiled.packs import (
    PACK,
    buffer,
    flags,
    load,
    lowest_flag,
    padded,
    prefetch,
    rows,
    store,
)
from gamenoise.numeric.compiled.streams import STRIDE, Words, scrambled
from gamenoise.numeric.simulation.runs import ABSORBED, RUNNING, STOPPED, TIMED_OUT, Runs
from gamenoise.numeric.simulation.stopping import Stop, gauge
from gamenoise.states import Shape
from gamenoise.table import Floats, Integers

IDLE = -1


class Lanes(NamedTuple):
    """`width` runs in progress. Entry k of a lane's state is `values[places[k] + lane]`.

    The other arrays have one entry a lane, and room for a whole last pack.
    """

    width: int
    values: Floats
    places: Integers
    clocks: Floats
    until: Floats
    absorbed: Integers
    streams: Words
    gauges: Floats
    runs: Integers


# step(rule, lanes, stop) takes every lane one update or event further. It adds to `clocks` but
# never passes `until`, draws from the lane's `streams` alone, and sets `absorbed` to 1 where
# nothing can happen any more. It may take several events if none but the last meets the stop.
# Lanes whose `runs` are IDLE hold zeros or an old state, and may be stepped or left.
Step: TypeAlias = Callable[[Any, Lanes, Stop], None]
# (rule, lanes, stop, runs, waiting, steps) -> how many of the waiting runs were begun.
Kernel: TypeAlias = Callable[[Any, Lanes, Stop, Runs, Integers, int], int]


def new_lanes(width: int, size: int) -> Lanes:
    """Lanes for states of `size` entries, each entry in a row of whole packs."""
    return lanes_over(width, buffer(size * padded(width)), np.arange(size) * padded(width))


def lanes_over(width: int, values: Floats, places: Integers) -> Lanes:
    """Lanes for states that are laid out as an engine likes."""
    floats = rows(6, width)
    words = floats[3:].view(np.int64)
    words[2] = IDLE
    return Lanes(
        width=width,
        values=values,
        places=places,
        clocks=floats[0],
        until=floats[1],
        gauges=floats[2],
        absorbed=words[0],
        streams=words[1].view(np.uint64),
        runs=words[2],
    )


def cell_places(shape: Shape, matrix: Floats, width: int) -> Integers:
    """Where each entry of a flat state begins in a matrix that is indexed [strategy, cell].

    Player p of a lane is the cell `p * width + lane`, so packs are full for many runs of a small
    game and for one run of a large one alike. A pack of one player's lanes may reach into the next
    player's cells, so such packs are only ever stored in the order of the players.
    """
    most, stride = matrix.shape
    player, strategy = (np.arange(most) < np.array(shape)[:, np.newaxis]).nonzero()
    places: Integers = strategy * stride + player * width
    return places


@inlined
def deal_seeds(lanes: Lanes, seeds: Words, players: int) -> None:
    """A fresh word from each lane's stream for each of its first `players` cells."""
    if lanes.width == 1:
        for player in range(0, players, PACK):
            store(seeds, player, scrambled((entries() + (player + 1)) * STRIDE + lanes.streams[0]))
    else:
        for player in range(players):
            offset = np.uint64(player + 1) * STRIDE
            for lane in range(0, lanes.width, PACK):
                counter = load(lanes.streams, lane) + offset
                store(seeds, player * lanes.width + lane, scrambled(counter))
    for lane in range(0, lanes.width, PACK):
        store(lanes.streams, lane, load(lanes.streams, lane) + np.uint64(players) * STRIDE)


@cache
def lane_kernel(step: Step) -> Kernel:
    """The compiled loop around a step, whose name must be its own.

    It returns after `steps` steps, or when half of the lanes are idle, with all states back in
    `runs`. So it does not matter to a run how the work is cut into calls.
    """

    # The step is a global of a copy of the loop. In a closure it would enter the key of Numba's
    # cache, with an identifier that is new in every process.
    advance = FunctionType(_advance.__code__, globals() | {"_step": spliced(step)}, "advance")
    return kernel(advance, step.__name__)


def _step(rule: Any, lanes: Lanes, stop: Stop) -> None:
    """Stands for the step, which `lane_kernel` puts in its place."""


def _advance(rule: Any, lanes: Lanes, stop: Stop, runs: Runs, waiting: Integers, steps: int) -> int:
    begun = busy = lanes.width
    for lane in range(lanes.width):
        _begin(lanes, lane, runs, waiting[lane])
    while True:
        for first in range(0, lanes.width, PACK):
            renewed = True
            # A run that takes over a lane may have to stop or record before its first step.
            while renewed:
                due, renewed = _due(lanes, first, stop), False
                while due:
                    lane, due = first + lowest_flag(due), due & (due - 1)
                    if _attend(lanes, lane, stop, runs):
                        _put_back(lanes, lane, stop, runs)
                        if begun < len(waiting):
                            _begin(lanes, lane, runs, waiting[begun])
                            begun, renewed = begun + 1, True
                        else:
                            busy -= 1
        if steps <= 0 or 2 * busy <= lanes.width:
            break
        _step(rule, lanes, stop)
        steps -= 1
    for lane in range(lanes.width):
        if lanes.runs[lane] != IDLE:
            _put_back(lanes, lane, stop, runs)
    return begun


@inlined
def _due(lanes: Lanes, first: int, stop: Stop) -> int:
    """One bit for each lane of a pack that has to stop or record."""
    level = gauge(stop, lanes.values, lanes.places, first)
    store(lanes.gauges, first, level)
    stopped = (level > stop.high) | (load(lanes.absorbed, first) != 0)
    marked = load(lanes.clocks, first) >= load(lanes.until, first)
    due: int = flags((stopped | marked) & (load(lanes.runs, first) != IDLE))
    return due


@inlined
def _attend(lanes: Lanes, lane: int, stop: Stop, runs: Runs) -> bool:
    """Record the marks that a lane has reached, and say whether its run has ended."""
    run, absorbed = lanes.runs[lane], lanes.absorbed[lane] != 0
    mark = runs.marked[run]
    while mark < len(runs.marks) and (absorbed or runs.marks[mark] <= lanes.clocks[lane]):
        for k in range(runs.frames.shape[2]):
            runs.frames[run, mark, k] = lanes.values[_place(lanes, k, lane)]
        mark += 1
    runs.marked[run] = mark
    if lanes.gauges[lane] > stop.high:
        runs.outcomes[run] = STOPPED
    elif absorbed:
        runs.outcomes[run] = ABSORBED
    elif mark == len(runs.marks):
        runs.outcomes[run] = TIMED_OUT
    else:
        lanes.until[lane] = runs.marks[mark]
    return bool(runs.outcomes[run] != RUNNING)


@inlined
def _begin(lanes: Lanes, lane: int, runs: Runs, run: int) -> None:
    state = runs.states[run] if runs.clocks[run] else runs.starts[min(run, len(runs.starts) - 1)]
    for k in range(len(state)):
        lanes.values[_place(lanes, k, lane)] = state[k]
    # Short runs end in no order, and would each wait for the memory that takes their last state.
    for k in range(0, len(state), PACK):
        prefetch(runs.states[run], k)
    lanes.runs[lane], lanes.absorbed[lane] = run, 0
    lanes.clocks[lane], lanes.until[lane] = runs.clocks[run], runs.marks[runs.marked[run]]
    lanes.streams[lane] = runs.streams[run]


@inlined
def _put_back(lanes: Lanes, lane: int, stop: Stop, runs: Runs) -> None:
    run = lanes.runs[lane]
    state = runs.states[run]
    for k in range(len(stop.centre) if runs.outcomes[run] == STOPPED else len(state)):
        state[k] = lanes.values[_place(lanes, k, lane)]
    runs.clocks[run], runs.gauges[run] = lanes.clocks[lane], lanes.gauges[lane]
    runs.streams[run], lanes.runs[lane] = lanes.streams[lane], IDLE


@inlined
def _place(lanes: Lanes, k: int, lane: int) -> np.uint64:
    # An unsigned index spares Numba's test for a negative one.
    return np.uint64(lanes.places[k] + lane)
