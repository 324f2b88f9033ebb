"""What the verdicts need to know of any way to measure a quantity."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import mpmath
import numpy as np

from gamenoise.magnitudes import float_if_it_fits
from gamenoise.processes.process import Process
from gamenoise.table import Floats
from gamenoise.verify.quantities import Quantity
from gamenoise.verify.verdicts.intervals import Comparison

# The value of a quantity for a model at a flat state. That of a spectrum is a function of the
# frequency, and that of an escape time may be a `Prediction`, which knows its own error.
Predictor: TypeAlias = Callable[[Quantity, Process, Floats | None], Any]

# Ratios are cut off here, so that their squares are floats.
_LARGEST_RATIO = 1e100


@dataclass(frozen=True)
class Effort:
    """The work that one study may take, and the means to do it."""

    budget: float
    rng: np.random.Generator
    workers: int | None


class Experiment(ABC):
    """Measurements of one model that become more precise with more independent runs."""

    # Whether the quantity has nothing to do with N, so that any error is a mistake.
    is_limit = False
    # Whether a prediction that misses the `limit` is doubted even if it fits at this N.
    doubts_accidents = False

    def __init__(self, model: Process) -> None:
        self.model = model
        self.runs = 0
        # Set if a measurement was broken off because it took too much work.
        self.gave_up = False

    @property
    def method(self) -> str:
        return "simulation"

    @property
    def size(self) -> int:
        """N, or 0 where it plays no part."""
        return 0 if self.is_limit else int(self.model.size)

    @property
    def first_runs(self) -> int:
        """Enough for a first standard error."""
        return 64

    @property
    def expected_scatter(self) -> float:
        """The relative standard deviation of one run, if that is known beforehand, or else 0."""
        return 0.0

    @property
    def counted_runs(self) -> int:
        """The runs behind the standard errors."""
        return self.runs

    @property
    @abstractmethod
    def work_per_run(self) -> float:
        """What one more run is expected to cost, in the units of the budget."""

    @abstractmethod
    def add_runs(self, count: int) -> None:
        """Measure `count` more runs."""

    @abstractmethod
    def compare(self, quantity: Quantity) -> Comparison | None:
        """The prediction beside the runs so far, or None if they say nothing about it."""

    @property
    def obstacle(self) -> str:
        """Why the theory cannot hold at this N whatever the estimates are, if there is a reason."""
        return ""

    def is_near_limit(self, quantity: Quantity) -> bool:
        """Whether what a right theory neglects is small here, and falls as a power of N."""
        return True

    def follows(self, earlier: "Experiment", quantity: Quantity) -> bool:
        """Whether the estimates changed since an earlier experiment as they do near the limit."""
        return True

    def order(self, quantity: Quantity) -> float:
        """The power of 1 / N at which the error of a right theory falls."""
        return 1.0

    def limit(self, quantity: Quantity) -> Comparison | None:
        """The prediction beside the truth as N goes to infinity, if that is known without runs."""
        return None

    def larger(self) -> "Experiment | None":
        """The next experiment on the way to the limit in which the theory is exact."""
        return None

    def smaller(self) -> "Experiment | None":
        """The one before this, if it costs less."""
        return None


class Exact(Experiment):
    """An experiment without error, which one look settles."""

    @property
    def first_runs(self) -> int:
        return 1

    @property
    def work_per_run(self) -> float:
        return 0.0

    def add_runs(self, count: int) -> None:
        self.runs += count


def compare_numbers(prediction: Any, estimate: Any, stderr: Any = 0.0) -> Comparison:
    """A relative comparison of two numbers of any size."""
    unit = next((abs(number) for number in (estimate, prediction) if abs(number) > 0), 1.0)
    ratios = (mpmath.mpf(number) / unit for number in (prediction, estimate, stderr))
    scaled = [np.clip([float(ratio)], -_LARGEST_RATIO, _LARGEST_RATIO) for ratio in ratios]
    return Comparison(scaled[0], scaled[1], scaled[2], np.ones(1), unit=float_if_it_fits(unit))
