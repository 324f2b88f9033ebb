"""The simulator of every `Learning` model."""

import math

import numpy as np

from gamenoise.errors import InputError, LimitError
from gamenoise.numeric.compiled.packs import PACK, rows
from gamenoise.numeric.compiled.sampling import MOST_TRIALS
from gamenoise.numeric.simulation.engine import Engine, Workspace
from gamenoise.numeric.simulation.families import reinforces_by_payoffs
from gamenoise.numeric.simulation.lanes import cell_places, lane_kernel, lanes_over
from gamenoise.numeric.simulation.learning.batches import LARGEST_TABLE, Batches
from gamenoise.numeric.simulation.learning.best_shot import BestShotBits
from gamenoise.numeric.simulation.learning.compositions import Compositions
from gamenoise.numeric.simulation.learning.learners import STRATEGIES, Learners
from gamenoise.numeric.simulation.learning.neighbours import NeighbourCounts
from gamenoise.numeric.simulation.learning.pair import Pair
from gamenoise.numeric.simulation.learning.profiles import Profiles
from gamenoise.numeric.simulation.learning.rounds import Rounds
from gamenoise.processes.learning import Learning
from gamenoise.table import Array, Floats

# An update cannot be interrupted, so it may take a few seconds at most.
MOST_CYCLES = 2e10
_CYCLES_A_NANOSECOND = 4
_FIRST_CYCLES = 2e6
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
        preferred = (way for way in (way(model) for way in ways) if way.preferred)
        self.batches = next(preferred, None) or min(
            (way(model) for way in ways), key=lambda way: way.cost
        )
        self._cycles = self.batches.cost
        self._check_limits()
        self.nanoseconds = self._cycles / (PACK * _CYCLES_A_NANOSECOND)
        self.width = _best_width(self.batches.cells, self._cycles)

    def internal(self, point: Array) -> Floats:
        with np.errstate(divide="ignore"):
            return np.concatenate((point, np.log(point)))

    def first_steps(self, runs: int) -> int:
        packs = 1 + min(runs, self.width) // PACK
        return math.ceil(_FIRST_CYCLES / (self._cycles * packs))

    def workspace(self, width: int) -> Workspace:
        players, strategies = self.batches.players, self.batches.strategies
        cells = players * width
        # The probabilities, valuations and rewards. The first two are the lanes' states.
        matrices = rows(3 * strategies, cells).reshape(3, strategies, -1)
        settings, differ = self._settings(width)
        learners = Learners(players, cells, matrices[0], matrices[1], matrices[2], settings, differ)
        places = cell_places(self.model.shape, learners.probabilities, width)
        places = np.concatenate((places, places + learners.probabilities.size))
        lanes = lanes_over(width, matrices.ravel(), places)
        return Workspace(lane_kernel(self.batches.step), self.batches.rule(learners, width), lanes)

    def _settings(self, width: int) -> tuple[Floats, bool]:
        """The `settings` of `Learners`, and whether the players differ in them."""
        model, most = self.model, self.batches.strategies
        alpha, beta, batch = (model.table(name).floats[()] for name in ("alpha", "beta", "N"))
        strategies = most if model.shape.count(most) == len(model.shape) else np.array(model.shape)
        values = strategies, 1 - alpha, beta / batch, batch, model.forgone_weight.floats[()]
        if not any(isinstance(value, np.ndarray) for value in values):
            return np.array(values).repeat(PACK).reshape(-1, PACK), False
        cells = len(model.shape) * width
        settings = rows(len(values), cells)
        settings[STRATEGIES] = most
        settings[:, :cells] = np.repeat(np.broadcast_arrays(*values), width, axis=1)
        return settings, True

    def _check_limits(self) -> None:
        batch = self.batches.ends[-1]
        if batch > MOST_TRIALS:
            raise LimitError(
                f"A simulated batch may have {MOST_TRIALS:.0e} rounds, not {batch:.3g}. "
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
        if payoff * max(1.0, float(self.model.table("beta").floats.max())) > _LARGEST_VALUATION:
            raise InputError(
                f"Payoffs, and their products with beta, must be below {_LARGEST_VALUATION:g}, "
                f"but one payoff is {payoff:g}. Rescale the payoffs or beta."
            )


def _best_width(cells: int, cycles: float) -> int:
    if cells * PACK > _AFFORDABLE_CELLS:
        return 1
    packs = min(_CACHED_CELLS // (cells * PACK), int(_PROMPT_CYCLES / cycles))
    return min(max(packs, 1) * PACK, _MOST_LANES)
