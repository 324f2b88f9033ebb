"""Dynamics laid out in arrays, as the `kernels` take them."""

from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np

from gamenoise.numeric.compiled.packs import PACK, buffer, padded, rows
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.payoffs import Polynomial
from gamenoise.numeric.deterministic.equations.populations import Populations
from gamenoise.numeric.deterministic.motion.kernels import (
    KERNELS,
    ROWS,
    TOGETHER,
    Players,
    Reinforcement,
    Reproduction,
)
from gamenoise.numeric.deterministic.motion.layout import layout_of
from gamenoise.numeric.deterministic.motion.stepper import Rate, Stepper
from gamenoise.states import offsets
from gamenoise.table import Array, Floats, Integers

# A call of a kernel cannot be interrupted, so it makes about this many steps of packs at most,
# though enough of each for the loading of the pack not to matter.
_MOST_STEPS, _LEAST_STEPS = 10_000, 100
# Orbits of a flow that are followed together share the cost of a call, but also the shortest step.
# A batch has about so many pairs of strategies in all, and at least a pack of orbits.
_BATCH_PAIRS = 3000
_ENTRY_POINTS: dict[Any, Callable[..., None]] = {}


class CompiledStepper(Stepper):
    """The same steps for learners or populations whose payoffs are a `polynomial`."""

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self.batch = padded(max(1, _BATCH_PAIRS // dynamics.space.size**2))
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
        ends, states = np.array(u, order="C"), np.empty((len(u), len(counts), u.shape[1]))
        most = max(_MOST_STEPS * PACK // padded(len(u)), _LEAST_STEPS)
        for kept, steps in _pieces(counts, most):
            KERNELS[type(rule)].steps(ends, steps, states, kept, alike, players, rule)
        return states.swapaxes(0, 1), ends


def _pieces(counts: Integers, most: int) -> Iterator[tuple[int, Integers]]:
    """Some of the counts at a time, or a long one in several parts, with their first position."""
    together = max(1, most // max(1, int(counts.max())))
    for first in range(0, len(counts), together):
        for done in range(0, max(1, counts[first]), most):
            yield first, np.minimum(counts[first : first + together] - done, most)


def _entry_point(kernel: Any, *example: Any) -> Callable[..., None]:
    """The kernel without Numba's choice by the arguments' types, which takes longer than a step."""
    if kernel not in _ENTRY_POINTS:
        _ENTRY_POINTS[kernel] = kernel.compile(tuple(map(numba.typeof, example)))
    return _ENTRY_POINTS[kernel]


def _of_learners(learners: Learners) -> tuple[Players, Reinforcement]:
    beta, forgone = learners.beta, learners.forgone
    gaps = learners.payoffs.gaps if learners.in_full else None
    payoffs = learners.payoffs.polynomial if gaps is None else Polynomial.linear(gaps.T)
    retained = (learners.time == "discrete") - learners.alpha
    rule = Reinforcement(beta * forgone, beta * (1 - forgone), retained)
    return _players(learners, payoffs), rule


def _of_populations(populations: Populations) -> tuple[Players, Reproduction]:
    size, rules = populations.space.size, populations.rules
    instructions, results, known, arrays, first = layout_of(rules, size)
    memory, constants = buffer(len(known)), populations.constants.repeat(PACK)
    memory[: len(known)] = known
    memory[first:][: len(constants)] = constants
    if populations.payoffs is None:
        payoffs = Polynomial.linear(np.zeros((0, size)))
    else:
        payoffs = populations.payoffs.polynomial
    jumps, discrete = bool(rules.blocks), populations.time == "discrete"
    rule = Reproduction(instructions, results, memory, arrays, jumps, discrete)
    return _players(populations, payoffs), rule


def _players(dynamics: Dynamics, payoffs: Polynomial) -> Players:
    space, (terms, size) = dynamics.space, payoffs.weights.shape
    groups = -(-terms // TOGETHER)
    weights = rows(groups * TOGETHER, size)
    weights[:terms, :size] = payoffs.weights
    paying = (weights != 0).reshape(groups, TOGETHER, weights.shape[1]).any(1)[:, :size]
    spans = np.stack((paying.argmax(1), size - paying[:, ::-1].argmax(1)), axis=1)
    powers = np.array(payoffs.powers, np.int64, order="C")
    memory = rows(len(ROWS), PACK * max(size, len(weights)))
    return Players(offsets(space.shape), dynamics.logarithmic, powers, weights, spans, memory)
