"""Populations that are drawn anew in each generation, by one exact multinomial sample each."""

from typing import NamedTuple

from gamenoise.numeric.compiled.elementary import first_entries
from gamenoise.numeric.compiled.packs import PACK, buffer, load, padded, spread, store, where
from gamenoise.numeric.compiled.sampling import Sampler, multinomial, new_sampler
from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.engine import Workspace
from gamenoise.numeric.simulation.lanes import (
    Lanes,
    cell_places,
    deal_seeds,
    lane_kernel,
    new_lanes,
)
from gamenoise.numeric.simulation.populations.engine import PopulationEngine
from gamenoise.numeric.simulation.populations.generated import Generated, call
from gamenoise.numeric.simulation.populations.program import Program
from gamenoise.numeric.simulation.populations.tape import block
from gamenoise.numeric.simulation.stopping import Stop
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
        shape, entries = self.shape, sum(self.shape)
        sampler = new_sampler(len(shape) * width, self.size, max(shape))
        cells = cell_places(shape, sampler.counts, width)
        scratch = buffer(entries * padded(width)), buffer(self.program.tape.room)
        rule = _Rule(self.code.address, len(shape), self.constants, *scratch, sampler, cells)
        return Workspace(lane_kernel(generation), rule, new_lanes(width, entries))


def generation(rule: _Rule, lanes: Lanes, stop: Stop) -> None:
    row, sampler = lanes.places[1], rule.sampler
    call(rule.address, (rule.constants, lanes.values, rule.chances, rule.spare, lanes.width, row))
    for lane in range(0, lanes.width, PACK):
        # Nothing can change if the only strategies with a chance are those that all have.
        moving = spread(0.0)
        for k in range(len(rule.cells)):
            chance = load(rule.chances, k * row + lane)
            moving += where(load(lanes.values, k * row + lane) < sampler.trials[0], chance, 0.0)
        store(lanes.absorbed, lane, where(moving == 0.0, 1, 0))
        store(lanes.clocks, lane, load(lanes.clocks, lane) + where(moving == 0.0, 0.0, 1.0))
    for k in range(len(rule.cells)):
        for lane in range(0, lanes.width, PACK):
            # The next population may lack this strategy, and then its cells must stay empty.
            own = where(first_entries(lanes.width - lane), load(rule.chances, k * row + lane), 0.0)
            store(sampler.weights, rule.cells[k] + lane, own)
    deal_seeds(lanes, sampler.seeds, rule.populations)
    multinomial(sampler)
    for k in range(len(rule.cells)):
        for lane in range(0, lanes.width, PACK):
            store(lanes.values, k * row + lane, load(sampler.counts, rule.cells[k] + lane))
