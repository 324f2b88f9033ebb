"""Dynamics laid out in arrays, as the `kernels` take them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from gamenoise.numeric.compiled.packs import PACK, buffer, padded
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.payoffs import Polynomial
from gamenoise.numeric.deterministic.equations.populations import Populations
from gamenoise.numeric.deterministic.equations.rules import Rules
from gamenoise.numeric.deterministic.motion.kernels import (
    INSTRUCTION,
    KERNELS,
    OUTCOME,
    Code,
    Players,
    Reinforcement,
    Reproduction,
)
from gamenoise.numeric.deterministic.motion.stepper import Rate, Stepper
from gamenoise.states import offsets
from gamenoise.table import Array, Floats, Integers

# A call of a kernel cannot be interrupted, so it makes at most this many steps of each orbit.
_MOST_STEPS = 10_000
# Orbits of a flow that are followed together share the cost of a call, but also the shortest step.
_BATCH_ENTRIES = 100
_ENTRY_POINTS: dict[Any, Callable[..., None]] = {}


class CompiledStepper(Stepper):
    """The same steps for learners or populations whose payoffs are a `polynomial`."""

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self.batch = max(1, _BATCH_ENTRIES // dynamics.space.size)
        if isinstance(dynamics, Learners):
            self._system: tuple[Players, Any] = _of_learners(dynamics)
        else:
            assert isinstance(dynamics, Populations)
            self._system = _of_populations(dynamics)

    def rate(self, gone: Floats, alike: Array) -> Rate:
        players, rule = self._system
        out, gone = np.empty(gone.size), gone.flatten()
        rates = _entry_point(KERNELS[type(rule)].rates, out, out, gone, alike, players, rule)

        def rate(flat: Floats, _: float) -> Floats:
            rates(flat, out, gone, alike, players, rule)
            return out

        return rate

    def iterate(self, u: Floats, counts: Integers, alike: Array) -> tuple[Floats, Floats]:
        players, rule = self._system
        ends, states = np.array(u, order="C"), np.empty((len(counts), *u.shape))
        for rows, steps in _pieces(counts):
            KERNELS[type(rule)].steps(ends, steps, states[rows], alike, players, rule)
        return states, ends


def _pieces(counts: Integers) -> Iterator[tuple[slice, Integers]]:
    """Some of the counts at a time, or a long one in several parts, with their positions."""
    together = max(1, _MOST_STEPS // max(1, counts.max()))
    for first in range(0, len(counts), together):
        rows = slice(first, first + together)
        for done in range(0, max(1, counts[first]), _MOST_STEPS):
            yield rows, np.minimum(counts[rows] - done, _MOST_STEPS)


def _entry_point(kernel: Any, *example: Any) -> Callable[..., None]:
    """The kernel without Numba's choice by the arguments' types, which takes longer than a step."""
    if kernel not in _ENTRY_POINTS:
        _ENTRY_POINTS[kernel] = kernel.compile(tuple(map(numba.typeof, example)))
    return _ENTRY_POINTS[kernel]


def _of_learners(learners: Learners) -> tuple[Players, Reinforcement]:
    size, beta, forgone = learners.space.size, learners.beta, learners.forgone
    retained = (learners.time == "discrete") - learners.alpha
    if learners.gain is None:
        payoffs = learners.payoffs.polynomial
        rule = Reinforcement(beta * forgone, beta * (1 - forgone), retained)
    else:
        payoffs = Polynomial.linear(learners.gain)
        rule = Reinforcement(np.ones(size), np.zeros(size), retained)
    return _players(learners, payoffs, np.zeros(2 * size)), rule


def _of_populations(populations: Populations) -> tuple[Players, Reproduction]:
    size, rules = populations.space.size, populations.rules
    instructions, outcomes, memory = _layout(rules, size)
    if populations.payoffs is None:
        payoffs = Polynomial.linear(np.zeros((0, size)))
    else:
        payoffs = populations.payoffs.polynomial
    players = _players(populations, payoffs, memory)
    players.memory[2 * size :][: len(rules.constants)] = populations.constants
    discrete = populations.time == "discrete"
    return players, Reproduction(instructions, outcomes, bool(rules.blocks), discrete)


def _players(dynamics: Dynamics, payoffs: Polynomial, known: Floats) -> Players:
    """The memory starts as `known`, and has room for one more state at its end."""
    space = dynamics.space
    memory = buffer(len(known) + space.size)
    memory[: len(known)] = known
    powers = np.array(payoffs.powers, np.int64, order="C")
    weights = np.array(payoffs.weights, float, order="C")
    paying = weights != 0
    spans = np.stack((paying.argmax(1), space.size - paying[:, ::-1].argmax(1)), axis=1)
    starts = np.array(offsets(space.shape), np.int64)
    return Players(starts, dynamics.logarithmic, powers, weights, spans, memory)


class _Place(NamedTuple):
    """Where in memory a matrix is, with `stride` entries from one row to the next."""

    start: int
    rows: int = 1
    columns: int = 1
    stride: int = 1

    @property
    def matrix(self) -> tuple[int, ...]:
        """The fields of a `MATRIX`."""
        stride, step = self.stride if self.rows > 1 else 0, 1 if self.columns > 1 else 0
        return self.start, self.rows, self.columns, stride, step


@lru_cache(maxsize=64)
def _layout(rules: Rules, size: int) -> tuple[Any, Any, Floats]:
    """The instructions, the outcomes, and the memory: state, payoffs, constants, numbers, steps."""
    calculation = rules.calculation
    places = {slot: _Place(*window) for slot, window in enumerate(rules.windows)}
    numbers = [0.0] * (2 * size)
    for slot, number in enumerate(calculation.numbers):
        is_constant = 0 <= slot - len(rules.windows) < len(rules.constants)
        if is_constant or number is not None:
            places[slot] = _Place(len(numbers))
            numbers.append(0.0 if is_constant else number)
    # Whole packs are read and written, so each row of a result is padded.
    end, instructions = padded(len(numbers) + PACK), []
    for operation, operands, slot in calculation.steps:
        a, b = places[operands[0]], places[operands[-1]]
        rows, columns = max(a.rows, b.rows), max(a.columns, b.columns)
        places[slot] = result = _Place(end, rows, columns, padded(columns))
        end += rows * result.stride
        instructions.append((Code[operation], result.matrix, a.matrix, b.matrix))
    blocks = rules.blocks or [(range(1), range(k, k + 1)) for k in range(size)]
    outcomes = []
    for (sources, targets), slot in zip(blocks, calculation.results, strict=True):
        start, _, _, stride, step = places[slot].matrix
        values = start, len(sources), len(targets), stride, step
        outcomes.append((sources.start, targets.start, values))
    memory = np.pad(numbers, (0, end - len(numbers)))
    return np.array(instructions, INSTRUCTION), np.array(outcomes, OUTCOME), memory
