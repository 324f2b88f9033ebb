"""What can be predicted and checked.

Coordinates are the independent ones, counted from 0: each player's strategies but the last.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, TypeAlias

from gamenoise.errors import InputError
from gamenoise.limits import whole_number
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Radial, Region


@dataclass(frozen=True)
class Quantity:
    """Something that theory predicts. `tolerance` is the default error allowed, as a fraction."""

    tolerance: ClassVar[float] = 0.03

    def label(self, model: Process) -> str:
        """The quantity in words, with the model's names."""
        return repr(self)


@dataclass(frozen=True)
class Stationary(Quantity):
    """A statistic of coordinate k near a stable point, or its sum over all of them for None."""

    k: int | None = 0

    def __post_init__(self) -> None:
        if self.k is not None:
            object.__setattr__(self, "k", whole_number(self.k, "A coordinate", least=0))

    def coordinates(self, model: Process) -> list[int]:
        """The coordinates that the statistic is summed over."""
        return list(range(model.dimension)) if self.k is None else [_existing(model, self.k)]

    def label(self, model: Process) -> str:
        kind = type(self).__name__.lower()
        return f"summed {kind}" if self.k is None else f"{kind} of {_name(model, self.k)}"


@dataclass(frozen=True)
class Mean(Stationary):
    """The mean probability <z_k>, which is z*_k + mean_shift[k] / N to first order."""


@dataclass(frozen=True)
class Variance(Stationary):
    """The variance of sqrt(N) z_k, which is covariance[k, k]."""


@dataclass(frozen=True)
class Spectrum(Stationary):
    """The power spectrum of sqrt(N) z_k, which integrates to its variance with d omega / 2 pi."""


@dataclass(frozen=True)
class Covariance(Quantity):
    """The covariance of sqrt(N) z_j and sqrt(N) z_k, which is covariance[j, k]."""

    j: int
    k: int

    def __post_init__(self) -> None:
        for field in ("j", "k"):
            index = whole_number(getattr(self, field), "A coordinate", least=0)
            object.__setattr__(self, field, index)

    def coordinates(self, model: Process) -> list[int]:
        return [_existing(model, self.j), _existing(model, self.k)]

    def label(self, model: Process) -> str:
        return f"covariance of {_name(model, self.j)} and {_name(model, self.k)}"


@dataclass(frozen=True)
class Displacement(Quantity):
    """How far each coordinate has moved from the start, on average, after `duration`."""

    duration: float

    def __post_init__(self) -> None:
        if not isinstance(self.duration, Real) or not 0 < self.duration < math.inf:
            raise InputError(f"The duration must be a positive number, not {self.duration!r}.")

    def label(self, model: Process) -> str:
        return f"mean displacement after {self.duration:g} {model.time_unit}"


@dataclass(frozen=True)
class Threshold(Quantity):
    """The value of the parameter `name` at which a fixed point changes stability.

    `time="continuous"` asks for that of the flow where the process is a map.
    """

    tolerance = 1e-6

    name: str
    time: Time | None = None

    def label(self, model: Process) -> str:
        return f"critical {self.name}"


@dataclass(frozen=True)
class FixationProbability(Quantity):
    """The chance that one mutant takes over a population of residents, by index or name."""

    mutant: int | str
    resident: int | str

    def label(self, model: Process) -> str:
        mutant, resident = (
            model.strategies[0][model.strategy_index(s)] for s in (self.mutant, self.resident)
        )
        return f"fixation probability of {mutant} in {resident}"


@dataclass(frozen=True)
class EscapeTime(Quantity):
    """The mean time that runs take to leave a region, in the time unit of the process."""

    tolerance = 0.05

    region: Region

    def __post_init__(self) -> None:
        if not isinstance(self.region, Region):
            raise InputError(f"EscapeTime needs a region such as Ball(0.1), not {self.region!r}.")

    def label(self, model: Process) -> str:
        name = type(self.region).__name__
        if isinstance(self.region, Radial):
            radius = self.region.radius
            name += f"({float(radius):.6g})" if radius.is_number else f"({radius})"
        return f"mean passage time to {name}"


# What is measured at a stable point, all in the same runs.
Fluctuation: TypeAlias = Stationary | Covariance


def require_quantity(quantity: object) -> None:
    kinds = Fluctuation | Displacement | EscapeTime | FixationProbability | Threshold
    if not isinstance(quantity, kinds):
        raise InputError(
            "A quantity is one such as verify.Variance(0) or verify.EscapeTime(Ball(0.1)), "
            f"not {quantity!r}."
        )


def _existing(model: Process, k: int) -> int:
    if k >= model.dimension:
        raise InputError(
            f"The coordinates run from 0 to {model.dimension - 1}, and {k} is not among them. "
            "They count each player's strategies but the last."
        )
    return k


def _name(model: Process, k: int) -> str:
    return str(model.flat_variables[_existing(model, k)])
