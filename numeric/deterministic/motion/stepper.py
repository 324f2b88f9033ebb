"""The steps of a stack of orbits, taken by NumPy."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.table import Array, Floats, Integers

# du/dt of a stack, laid end to end, as a function of that and of the time.
Rate: TypeAlias = Callable[[Floats, float], Floats]


class Stepper:
    """In the orbits that `alike` marks, every player moves exactly as the first does."""

    # So many orbits of a flow are best followed together.
    batch = 10_000

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics

    def rate(self, gone: Floats, alike: Array) -> Rate:
        """That of a flow, in which `gone` is -inf for absent strategies and 0 for the others."""
        advance, project, whole = self._advance(alike), self.dynamics.project, not gone.any()

        def rate(flat: Floats, _: float) -> Floats:
            u = flat.reshape(gone.shape)
            return advance(u, project(u if whole else u + gone)).ravel()

        return rate

    def iterate(self, u: Floats, counts: Integers, alike: Array) -> tuple[Floats, Floats]:
        """The states of a map after each further count of steps, and the last u."""
        advance, project = self._advance(alike), self.dynamics.project
        states, x = np.empty((len(counts), *u.shape)), project(u)
        for kept, count in enumerate(counts.tolist()):
            for _ in range(count):
                u = advance(u, x)
                x = project(u)
            states[kept] = x
        return states, u

    def _advance(self, alike: Array) -> Callable[[Floats, Floats], Floats]:
        dynamics = self.dynamics
        if not alike.any():
            return dynamics.advance
        return lambda u, x: dynamics.space.mirrored(dynamics.advance(u, x), alike)
