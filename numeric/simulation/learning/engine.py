"""The simulator of every `Learning` model."""

import math

import numpy as np

from gamenoise.errors import InputError, LimitError
from gamenoise.numeric.simulation.engine import Engine, Workspace
from gamenoise.numeric.simulation.families import reinforces_by_payoffs
from gamenoise.numeric.simulation.lanes import lane_kernel, lanes_over
from gamenoise.numeric.simulation.learning.batches import LARGEST_TABLE, Batches
from gamenoise.numeric.simulation.learning.best_shot import BestShotBits
from gamenoise.numeric.simulation.learning.compositions import Compositions
from gamenoise.numeric.simulation.learning.learners import Learners
from gamenoise.numeric.simulation.learning.neighbours import NeighbourCounts
from gamenoise.numeric.simulation.learning.pair import Pair
from gamenoise.numeric.simulation.learning.profiles import Profiles
from gamenoise.numeric.simulation.learning.rounds import Rounds
from gamenoise.numeric.simulation.packs import PACK, rows
from gamenoise.processes.learning import Learning
from gamenoise.states import offsets, owners
from gamenoise.table import Array, Floats

# The sampler's rounding errors grow as the root of N, and are below 1e-9 up to here.
LARGEST_BATCH = 10**12
# An update cannot be interrupted, so it may take a few seconds at most.
MOST_CYCLES = 2e10
_CYCLES_A_NANOSECOND = 4
_FIRST_CYCLES = 1e5
_LARGEST_VALUATION = 1e250

_WAYS = Pair, Profiles, NeighbourCounts, BestShotBits, Compositions, Rounds
# Lanes are added while their cells stay in the fastest caches and an update stays short. A whole
# pack of them is kept while that takes little memory.
_PROMPT_CYCLES = 1e8
_CACHED_CELLS, _MOST_LANES, _AFFORDABLE_CELLS = 1536, 128, 2**20


class LearningEngine(Engine):
    """The internal state is all probabilities, followed by all valuations."""

    def __init__(self, model: Learning, *ways: type[Batches]) -> None:
        """Batches are sampled in the cheapest of the given ways, or of all."""
        self.model = model
        ways = ways or (_WAYS if reinforces_by_payoffs(model) else (Profiles,))
        options = [way(model) for way in ways]
        preferred = next((way for way in options if way.preferred), None)
        self.batches = preferred or min(options, key=lambda way: way.cost)
        self._cycles = self.batches.cost
        self._check_limits()
        self.nanoseconds = self._cycles / (PACK * _CYCLES_A_NANOSECOND)
        self.width = _best_width(self.batches.cells, self._cycles)
        shape = model.shape
        self._owners = owners(shape)
        self._strategies = np.arange(len(self._owners)) - offsets(shape)[self._owners]
        batch = model.floats("N")
        forgone = np.full(len(shape), model.forgone_weight.floats)
        retention, gain = 1 - model.floats("alpha"), model.floats("beta") / batch
        self._settings = np.array([shape, retention, gain, batch, forgone])

    def internal(self, point: Array) -> Floats:
        with np.errstate(divide="ignore"):
            return np.concatenate((point, np.log(point)))

    def first_steps(self, runs: int) -> int:
        packs = 1 + min(runs, self.width) // PACK
        return math.ceil(_FIRST_CYCLES / (self._cycles * packs))

    def workspace(self, width: int) -> Workspace:
        players, strategies = self.batches.players, self.batches.strategies
        cells = players * width
        matrices = rows(3 * strategies, cells)
        settings = rows(len(self._settings), cells)
        settings[0] = strategies
        settings[:, :cells] = np.repeat(self._settings, width, axis=1)
        learners = Learners(players, cells, *matrices.reshape(3, strategies, -1), *settings)
        places = self._strategies * matrices.shape[1] + self._owners * width
        places = np.concatenate((places, places + learners.probabilities.size))
        lanes = lanes_over(width, matrices.reshape(-1), places)
        return Workspace(lane_kernel(self.batches.step), self.batches.rule(learners, width), lanes)

    def _check_limits(self) -> None:
        batch = self.batches.ends[-1]
        if batch > LARGEST_BATCH:
            raise LimitError(
                f"A simulated batch may have {LARGEST_BATCH:.0e} rounds, not {batch:.3g}. "
                "Use numeric.trajectory for the limit of large batches."
            )
        if self._cycles == math.inf:
            raise LimitError(
                f"A rule with a reinforcement of its own may have {LARGEST_TABLE:,} "
                "profiles times strategies, and this game has more. Take fewer players."
            )
        if self._cycles > MOST_CYCLES:
            raise LimitError(
                f"The {self.batches.players} players of this game have to be sampled round by "
                f"round, which allows N up to about {batch * MOST_CYCLES / self._cycles:.1g}, "
                f"not {batch:.3g}. Use numeric.at for the noise of large batches."
            )
        payoff = float(abs(self.model.game.table.floats).max())
        if payoff * max(1.0, float(self.model.floats("beta").max())) > _LARGEST_VALUATION:
            raise InputError(
                f"Payoffs, and their products with beta, must be below {_LARGEST_VALUATION:g}, "
                f"but one payoff is {payoff:g}. Rescale the payoffs or beta."
            )


def _best_width(cells: int, cycles: float) -> int:
    if cells * PACK > _AFFORDABLE_CELLS:
        return 1
    packs = min(_CACHED_CELLS // (cells * PACK), int(_PROMPT_CYCLES / cycles))
    return min(max(packs, 1) * PACK, _MOST_LANES)
