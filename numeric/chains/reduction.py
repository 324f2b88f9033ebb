"""The one solver: how long a chain stays in each of a set of states before it leaves them."""

import numpy as np
from numpy.typing import NDArray

from gamenoise.limits import require_memory
from gamenoise.numeric.chains import fronts
from gamenoise.numeric.chains.chain import Chain
from gamenoise.numeric.chains.dissection import Tree, dissect, one_block
from gamenoise.numeric.chains.lattice import WAY_OUT
from gamenoise.numeric.chains.wide import Wide
from gamenoise.numeric.compiled.packs import PACK, buffer
from gamenoise.numeric.progress import Progress
from gamenoise.table import Integers

_BYTES_A_NUMBER = 16
# Python gets control back, for Ctrl-C, after about this many updates of an entry.
_SLICE = 5e8
_MEMBERS_A_STATE = 4


class Reduction:
    """The factors of a chain on the states that are `kept`, each of which leads out of them."""

    def __init__(self, chain: Chain, kept: NDArray[np.bool_]) -> None:
        self.chain, self.kept = chain, kept
        states = np.flatnonzero(kept)
        if chain.local:
            self._tree = dissect(chain.counts[states], chain.model.shape)
        else:
            self._tree = one_block(len(states))
        # All other states count as one, the outside, which comes last.
        self._ranks = np.full(len(kept), len(states))
        self._ranks[states[self._tree.order]] = np.arange(len(states))
        steps = self._steps()
        self._layout = _layout(self._tree, steps)
        self._factors = _factors(self._tree, steps, self._layout)

    def occupation(self, inflow: Wide) -> Wide:
        """The mean time in each kept state, for runs that start in each with the weight `inflow`.

        Both arrays have an entry for every state of the chain; the result is 0 outside.
        """
        x = np.zeros((2, len(self._tree.order) + 1))
        x[0, self._ranks], x[1, self._ranks] = inflow.mantissa, inflow.exponent
        fronts.substitute(self._tree, self._layout, self._factors, x)
        return Wide(x[0, self._ranks], x[1, self._ranks])

    def outflow(self, occupation: Wide) -> Wide:
        """What flows from the kept states to each of the others, at this occupation."""
        chain = self.chain
        leaving = np.flatnonzero(self.kept[chain.sources] & ~self.kept[chain.targets])
        flows: Wide = occupation[chain.sources[leaving]] * chain.rates[leaving]
        return flows.sum_by(chain.targets[leaving], len(self.kept))

    def _steps(self) -> fronts.Steps:
        chain, blocks = self.chain, len(self._tree.children)
        used = np.flatnonzero(self.kept[chain.sources])
        sources, targets = self._ranks[chain.sources[used]], self._ranks[chain.targets[used]]
        block_of = np.arange(blocks, dtype=np.min_scalar_type(blocks)).repeat(
            np.diff(self._tree.starts)
        )
        takers = block_of[np.minimum(sources, targets)]
        order = np.argsort(takers, kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(takers, minlength=blocks)))
        return fronts.Steps(sources[order], targets[order], chain.rates[used[order]].pack(), starts)


def _layout(tree: Tree, steps: fronts.Steps) -> fronts.Layout:
    states, blocks = len(tree.order) + 1, len(tree.children)
    room = _MEMBERS_A_STATE * states
    while True:
        starts = (np.zeros(blocks + 1, np.int64) for _ in range(3))
        layout = fronts.Layout(np.empty(room, np.int64), *starts)
        if fronts.lay_out(tree, steps, layout, np.full(states, -1)):
            own, sizes = _sizes(tree, layout)
            layout.factor_starts[1:] = np.cumsum(own * (2 * sizes - own - 1) // 2)
            return layout
        room *= 2


def _sizes(tree: Tree, layout: fronts.Layout) -> tuple[Integers, Integers]:
    """How many states each block has, and how many members."""
    return np.diff(tree.starts), np.diff(layout.member_starts)


def _factors(tree: Tree, steps: fronts.Steps, layout: fronts.Layout) -> fronts.Factors:
    own, sizes = _sizes(tree, layout)
    states, entries = len(tree.order), int(layout.factor_starts[-1])
    front = int(sizes.max() * (sizes.max() + PACK))
    stack = int((layout.stack_starts[:-1] + (sizes - own) ** 2).max())
    numbers = 2 * entries + front + stack + 4 * len(steps.sources)
    require_memory(numbers * _BYTES_A_NUMBER, f"Solving a chain of {states:,} states", WAY_OUT)
    factors = fronts.Factors(*(np.empty((2, count)) for count in (states, entries, entries)))
    places = np.empty(states + 1, np.int64)
    work = fronts.Scratch(buffer(front), buffer(front), np.empty((2, stack)), places)
    effort, first = np.cumsum(own * sizes**2.0), 0
    with Progress("Solving", lambda: effort[first] / effort[-1]) as progress:
        while first < len(own):
            progress.show()
            last = int(np.searchsorted(effort, effort[first] + _SLICE))
            fronts.reduce_blocks(tree, steps, layout, factors, work, first, last)
            first = last
    return factors
