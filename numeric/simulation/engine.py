"""What a family of processes provides in order to be simulated."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from gamenoise.numeric.simulation.lanes import Kernel, Lanes
from gamenoise.table import Array, Floats


class Workspace(NamedTuple):
    """One thread's means to advance runs. `rule` holds the step's parameters and scratch arrays."""

    kernel: Kernel
    rule: Any
    lanes: Lanes


class Engine(ABC):
    """The simulator of one model.

    An internal state is a vector of floats. It begins with the flat state in the units of a
    `Boundary` (probabilities or counts), and goes on with whatever else a run must remember.
    """

    # The most lanes that are worth having side by side.
    width: int = 128
    # Roughly what a unit of time takes for one run, if that is more than its state suggests.
    nanoseconds: float = 0.0

    def internal(self, point: Array) -> Floats:
        """The internal state of a run that starts at a flat point, in the units of a `Boundary`."""
        return point.astype(float)

    def first_steps(self, runs: int) -> int:
        """How many steps of so many runs surely take only a moment. Later ones are timed."""
        return 1

    @abstractmethod
    def workspace(self, width: int) -> Workspace:
        """Fresh arrays for `width` lanes, which may be any number from 1 to `self.width`."""
