"""The result of `passage_time`, whatever the method."""

from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray

from gamenoise.magnitudes import Number, few_digits
from gamenoise.processes.process import Process
from gamenoise.table import Floats


@dataclass(frozen=True, eq=False, repr=False)
class PassageTime:
    """The mean time to leave a region, with its standard error: floats, or mpmath numbers.

    A simulation also gives each run's `times`, the flat state in which it ended (`ends`) and
    whether it had `stopped` by then. A run that had not is censored: it enters the mean with
    the time limit, which makes the mean a lower bound.
    """

    model: Process
    method: str
    mean: Any
    stderr: Any
    times: Floats | None = None
    ends: Floats | None = None
    stopped: NDArray[np.bool_] | None = None

    @property
    def censored(self) -> int:
        """The number of runs that had not left by the time limit."""
        return 0 if self.stopped is None else int(np.count_nonzero(~self.stopped))

    @property
    def lower_bound(self) -> bool:
        """Whether the true mean is larger than what `mean` estimates."""
        return self.censored > 0

    def __repr__(self) -> str:
        value, source = _digits(self.mean, 6), self.method
        if self.stderr:
            value += f" +- {_digits(self.stderr, 2)}"
        if self.times is not None:
            source = "1 run" if len(self.times) == 1 else f"{len(self.times)} runs"
        if self.lower_bound:
            value, source = f"at least {value}", f"{source}, {self.censored} censored"
        return f"<mean passage time {value} {self.model.time_unit} ({source})>"


def _digits(number: Number, count: int) -> str:
    rounded = few_digits(number, count)
    return rounded if isinstance(number, mpmath.mpf) else f"{float(rounded):g}"
