"""The exact jump process, with real waiting times."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.errors import InputError
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import larger, log_ratio
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    buffer,
    flags,
    largest,
    load,
    negated,
    padded,
    spread,
    store,
    to_words,
    where,
)
from gamenoise.numeric.compiled.streams import STRIDE, uniform
from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.engine import Workspace
from gamenoise.numeric.simulation.lanes import IDLE, Lanes, lane_kernel, new_lanes
from gamenoise.numeric.simulation.populations.engine import PopulationEngine
from gamenoise.numeric.simulation.populations.generated import Generated, call
from gamenoise.numeric.simulation.populations.jump_source import (
    LOWEST,
    TOTAL,
    USED,
    WAITS,
    jump_source,
)
from gamenoise.numeric.simulation.populations.program import Program
from gamenoise.numeric.simulation.stopping import BALL, NOWHERE, PROJECTION, Stop
from gamenoise.table import Floats

# An event takes two words of its run's stream.
_LEAP = np.uint64(2 * int(STRIDE) % 2**64)
_NEXT_EVENTS = np.arange(PACK, dtype=np.uint64) * _LEAP
# A rate below this is negative by more than rounding.
_NEGATIVE = -1e-9
_BAD_RATE = (
    "Rates must be finite and at least 0, but a run came to a state where one is not, or where "
    "a part of one is past 1e308. Change the rate or its parameters."
)


class _Rule(NamedTuple):
    address: int
    size: float
    constants: Floats
    tallies: Floats
    draws: Floats
    spare: Floats


class JumpEngine(PopulationEngine):
    width = 64

    @staticmethod
    def generate(rules: Formulas, program: Program) -> Generated:
        return Generated(jump_source(rules, program), arrays=7, numbers=5)

    def workspace(self, width: int) -> Workspace:
        scratch = buffer(3 * padded(width)), buffer(2 * WAITS), buffer(self.program.tape.room)
        rule = _Rule(self.code.address, self.size, self.constants, *scratch)
        return Workspace(lane_kernel(jump), rule, new_lanes(width, sum(self.shape)))


def jump(rule: _Rule, lanes: Lanes, stop: Stop) -> None:
    """A burst of events. A lane that reaches its mark sits out the rest, and draws nothing."""
    row = lanes.places[1]
    spacing = 1 if lanes.width == 1 else row
    room = (WAITS - PACK) // spacing
    events = max(1, int(min(_worthwhile(rule, lanes), _safe(rule, lanes, stop), room)))
    _draw_ahead(rule, lanes, events, spacing)
    for lane in range(0, lanes.width, PACK):
        busy = load(lanes.runs, lane) != IDLE
        store(lanes.until, lane, where(busy, load(lanes.until, lane), 0.0))
        store(rule.tallies, LOWEST * row + lane, spread(0.0))
        store(rule.tallies, USED * row + lane, spread(0.0))
    rounds, burst = (1, events) if lanes.width <= PACK else (events, 1)
    arrays = rule.constants, lanes.values, lanes.clocks, lanes.until, rule.tallies, rule.draws
    call(rule.address, (*arrays, rule.spare, lanes.width, row, spacing, rounds, burst))
    for lane in range(0, lanes.width, PACK):
        total = load(rule.tallies, TOTAL * row + lane)
        usable = (total < math.inf) & (load(rule.tallies, LOWEST * row + lane) > _NEGATIVE)
        if flags(negated(usable) & (load(lanes.runs, lane) != IDLE)):
            raise InputError(_BAD_RATE)
        used = to_words(load(rule.tallies, USED * row + lane))
        store(lanes.streams, lane, load(lanes.streams, lane) + used * _LEAP)
        store(lanes.absorbed, lane, where(total == 0.0, 1, 0))


@inlined
def _draw_ahead(rule: _Rule, lanes: Lanes, events: int, spacing: int) -> None:
    """A uniform draw and a waiting time for each lane's next events, `spacing` apart."""
    if lanes.width == 1:
        for event in range(0, events, PACK):
            counter = lanes.streams[0] + np.uint64(event) * _LEAP
            _draw(rule, event, load(_NEXT_EVENTS, 0) + counter)
    else:
        for event in range(events):
            for lane in range(0, lanes.width, PACK):
                counters = load(lanes.streams, lane) + np.uint64(event) * _LEAP
                _draw(rule, event * spacing + lane, counters)
    for place in range(WAITS, WAITS + events * spacing, PACK):
        store(rule.draws, place, log_ratio(spread(1.0), load(rule.draws, place)) * (1 / rule.size))


@inlined
def _draw(rule: _Rule, place: int, counter: Pack) -> None:
    store(rule.draws, place, uniform(counter + STRIDE))
    store(rule.draws, place + WAITS, uniform(counter + _LEAP))


@inlined
def _worthwhile(rule: _Rule, lanes: Lanes) -> float:
    """A length of burst that leaves few lanes waiting at their marks, going by the first pack."""
    sample, expected = min(lanes.width, PACK), 0.0
    for lane in range(sample):
        total = rule.tallies[TOTAL * lanes.places[1] + lane]
        if lanes.runs[lane] != IDLE and total > 0:
            expected += (lanes.until[lane] - lanes.clocks[lane]) * total * rule.size
    return 2 + expected / sample / math.sqrt(lanes.width)


@inlined
def _safe(rule: _Rule, lanes: Lanes, stop: Stop) -> float:
    """A number of events, each of one individual, that cannot take any lane past the stop."""
    if stop.kind == NOWHERE:
        return math.inf
    highest = spread(-math.inf)
    for lane in range(0, lanes.width, PACK):
        busy = load(lanes.runs, lane) != IDLE
        highest = larger(highest, where(busy, load(lanes.gauges, lane), -math.inf))
    level: float = largest(highest)
    if stop.kind == BALL:
        return (math.sqrt(stop.high) - math.sqrt(level)) / math.sqrt(2)
    if stop.kind == PROJECTION:
        squares = 0.0
        for weight in stop.weights.flat:
            squares += weight * weight
        return (math.sqrt(stop.high) - math.sqrt(level)) / math.sqrt(2 * squares)
    return stop.high - level
