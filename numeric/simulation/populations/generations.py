"""Populations that are drawn anew in each generation, by one exact multinomial sample each."""

from typing import NamedTuple

import numpy as np

from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.compiling import inlined
from gamenoise.numeric.simulation.engine import Workspace
from gamenoise.numeric.simulation.lanes import Lanes, lane_kernel, new_lanes
from gamenoise.numeric.simulation.packs import PACK, buffer, load, padded, spread, store, where
from gamenoise.numeric.simulation.populations.engine import PopulationEngine
from gamenoise.numeric.simulation.populations.generated import Generated, call
from gamenoise.numeric.simulation.populations.program import Program
from gamenoise.numeric.simulation.populations.tape import block
from gamenoise.numeric.simulation.sampling import Sampler, multinomial, new_sampler
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.numeric.simulation.streams import STRIDE, scrambled
from gamenoise.states import offsets, owners
from gamenoise.table import Floats, Integers

_TEMPLATE = """
def generated(k, counts, chances, spare, width, row):
    for lane in range(0, width, {PACK}):
{body}
"""


class _Rule(NamedTuple):
    """Entry k of a lane's state is at `cells[k] + lane` in the sampler's weights and counts."""

    address: int
    populations: int
    constants: Floats
    chances: Floats
    spare: Floats
    sampler: Sampler
    cells: Integers


class GenerationEngine(PopulationEngine):
    @staticmethod
    def generate(rules: Formulas, program: Program) -> Generated:
        stores = [
            f"store(chances, {s} * row + lane, larger({program.tape.result(number)}, 0.0))"
            for s, number in enumerate(program.results)
        ]
        source = _TEMPLATE.format(PACK=PACK, body=block(program.tape.code() + stores, 2))
        return Generated(source, arrays=4, numbers=2)

    def workspace(self, width: int) -> Workspace:
        shape, owner, row = self.shape, owners(self.shape), padded(width)
        sampler = new_sampler(np.full(len(shape) * row, self.size), max(shape))
        strategy = np.arange(len(owner)) - offsets(shape)[owner]
        cells = strategy * sampler.counts.shape[1] + owner * row
        scratch = buffer(len(owner) * row), buffer(self.program.tape.room)
        rule = _Rule(self.code.address, len(shape), self.constants, *scratch, sampler, cells)
        return Workspace(lane_kernel(generation), rule, new_lanes(width, len(owner)))


@inlined
def generation(rule: _Rule, lanes: Lanes, stop: Stop) -> None:
    row, sampler = lanes.places[1], rule.sampler
    call(rule.address, (rule.constants, lanes.values, rule.chances, rule.spare, lanes.width, row))
    for lane in range(0, lanes.width, PACK):
        counter = load(lanes.streams, lane)
        for population in range(rule.populations):
            counter += STRIDE
            store(sampler.seeds, population * row + lane, scrambled(counter))
        store(lanes.streams, lane, counter)
        # Nothing can change if the only strategies with a chance are those that all have.
        moving = spread(0.0)
        for k in range(len(rule.cells)):
            chance = load(rule.chances, k * row + lane)
            store(sampler.weights, rule.cells[k] + lane, chance)
            moving += where(load(lanes.values, k * row + lane) < sampler.trials[0], chance, 0.0)
        store(lanes.absorbed, lane, where(moving == 0.0, 1, 0))
        store(lanes.clocks, lane, load(lanes.clocks, lane) + where(moving == 0.0, 0.0, 1.0))
    multinomial(sampler)
    for k in range(len(rule.cells)):
        for lane in range(0, lanes.width, PACK):
            store(lanes.values, k * row + lane, load(sampler.counts, rule.cells[k] + lane))
