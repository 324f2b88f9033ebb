"""Where a run stops. Regions are centred on the start and are left strictly."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import sympy
from numpy.typing import NDArray

from gamenoise.errors import InputError, UndefinedError
from gamenoise.expressions import Value, exact, substitute, symbols_of
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process
from gamenoise.states import Shape, offsets, owners, read_vectors, totals
from gamenoise.table import Array, Floats, is_row, require_values

DEFAULT_THRESHOLD = sympy.Rational(1, 100_000)
# Whole-number directions up to this size keep the arithmetic on a lattice exact in floats.
_LARGEST_WHOLE_WEIGHT = 10_000


@dataclass(frozen=True)
class Boundary:
    """A region in the units of a run: probabilities for learners, counts for populations.

    A point z has left when, for the kind
    `ball`: sum(weights (z - centre)^2) > limit, where the weights are 0 or 1;
    `projection`: sum((weights @ (z - centre))^2) > limit, where the weights are a matrix;
    `fixation`: in every player's vector, all entries but the largest sum to at most limit;
    `extinction`: some entry whose weight is 1 is at most limit.
    For counts, everything is a whole number wherever a tie is possible.
    """

    kind: Literal["ball", "projection", "fixation", "extinction"]
    shape: Shape
    centre: Floats
    weights: Floats
    limit: float

    @property
    def radial(self) -> bool:
        """Whether it bounds a distance from the centre."""
        return self.kind in ("ball", "projection")

    def crossed(self, points: Array) -> NDArray[np.bool_]:
        """Which of these flat points have left."""
        left: Value
        match self.kind:
            case "ball":
                left = (points - self.centre) ** 2 @ self.weights > self.limit
            case "projection":
                left = (((points - self.centre) @ self.weights.T) ** 2).sum(-1) > self.limit
            case "fixation":
                largest = np.maximum.reduceat(points, offsets(self.shape)[:-1], axis=-1)
                # Summed without the largest, so that a threshold of 1e-30 means what it says.
                top = points == largest[..., owners(self.shape)]
                ties = (totals(top.astype(int), self.shape) - 1) * largest
                left = np.all(totals(points * ~top, self.shape) + ties <= self.limit, axis=-1)
            case "extinction":
                left = (points[..., self.weights > 0] <= self.limit).any(-1)
        return np.asarray(left)


class Region(ABC):
    """A rule that ends a run."""

    @abstractmethod
    def boundary(self, model: Process, start: Array) -> Boundary:
        """The rule for runs from a flat `start`, in probabilities or counts as the model has it."""


@dataclass(frozen=True)
class Radial(Region):
    """A region that bounds some distance from the start by `radius`, which may be a symbol."""

    radius: Value

    def __post_init__(self) -> None:
        radius = exact(self.radius, "The radius")
        if radius.is_positive is False:
            raise InputError(f"The radius must be positive, not {self.radius}.")
        object.__setattr__(self, "radius", radius)

    def squared_limit(self, model: Process, stretch: sympy.Expr | None = None) -> float:
        """radius^2 in the units of a run; given weights that are whole, floored on a lattice."""
        radius = substitute(self.radius, model.values)
        require_values(symbols_of([radius]))
        limit = (radius * unit(model)) ** 2
        if stretch is None:
            return float(limit)
        limit *= stretch
        return float(sympy.floor(limit) if isinstance(model, Population) else limit)


@dataclass(frozen=True)
class Ball(Radial):
    """The Euclidean distance in all probabilities, or in those of the given strategies."""

    strategies: Sequence[int | str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "strategies", _frozen(self.strategies))

    def weights(self, model: Process) -> Floats:
        """1 for each entry of a flat state that counts, and 0 for the rest."""
        return _chosen(model, self.strategies)

    def boundary(self, model: Process, start: Array) -> Boundary:
        limit = self.squared_limit(model, sympy.S.One)
        return Boundary("ball", model.shape, start.astype(float), self.weights(model), limit)


@dataclass(frozen=True)
class Slab(Radial):
    """The distance along a direction, which is given like a state and scaled to length one."""

    direction: Value

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "direction", _frozen(self.direction))

    def weights(self, model: Process) -> Array:
        """The direction as flat SymPy expressions, not yet scaled."""
        weights = read_vectors(self.direction, model.shape, "The direction").exact
        firsts = weights[offsets(model.shape)[:-1]]
        if (weights == np.repeat(firsts, model.shape)).all():
            raise InputError(
                "No state can move along a direction that is constant for each player, because "
                "probabilities sum to 1. Give one such as [[1, 0], [-1, 0]]."
            )
        return weights

    def boundary(self, model: Process, start: Array) -> Boundary:
        weights = self.weights(model)
        require_values(symbols_of(weights))
        weights = weights / max(abs(weights))
        whole = all(weight.is_Rational for weight in weights)
        scale = math.lcm(*(weight.q for weight in weights)) if whole else 0
        if 0 < scale <= _LARGEST_WHOLE_WEIGHT:
            row = (weights * scale).astype(float)
            limit = self.squared_limit(model, sympy.Integer(int(row @ row)))
        else:
            row = weights.astype(float)
            limit = self.squared_limit(model) * (row @ row)
        return Boundary("projection", model.shape, start.astype(float), row[np.newaxis], limit)


@dataclass(frozen=True)
class SlowestMode(Radial):
    """The amplitude of the mode that decays slowest, or grows fastest, at the starting point.

    Its square is the sum of `abs(w @ change)**2` over an orthonormal basis w of the complex left
    eigenvectors of each eigenvalue with that rate. A rotation, even an elliptic one, leaves this
    unchanged. Lengths are taken within the simplices, in all probabilities, as for a `Ball`.
    """

    def boundary(self, model: Process, start: Array) -> Boundary:
        raise UndefinedError(
            "The slowest mode comes from the Jacobian. Use numeric.boundary(model, region, start)."
        )


@dataclass(frozen=True)
class Absorbing(Region):
    """A region that ends near the edge of the simplex.

    Learners never reach the edge, so for them the threshold is 1e-5 unless one is given;
    for populations it is 0.
    """

    threshold: Value = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            threshold = exact(self.threshold, "The threshold")
            if not (threshold.is_number and 0 <= threshold < sympy.S.Half):
                raise InputError(f"The threshold must be in [0, 1/2), not {self.threshold}.")
            object.__setattr__(self, "threshold", threshold)

    def limit(self, model: Process) -> float:
        """The threshold in the units of a run."""
        if isinstance(model, Population):
            return float(sympy.floor((self.threshold or 0) * unit(model)))
        if self.threshold == 0:
            raise InputError("Learners never become exactly pure. Give a threshold such as 1e-5.")
        return float(self.threshold or DEFAULT_THRESHOLD)


@dataclass(frozen=True)
class Fixation(Absorbing):
    """Ends when every player or population is pure, to within the threshold."""

    def boundary(self, model: Process, start: Array) -> Boundary:
        everything = np.ones(len(start))
        return Boundary("fixation", model.shape, start.astype(float), everything, self.limit(model))


@dataclass(frozen=True)
class Extinction(Absorbing):
    """Ends as soon as any strategy is lost, or any of the given ones."""

    strategies: Sequence[int | str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "strategies", _frozen(self.strategies))

    def boundary(self, model: Process, start: Array) -> Boundary:
        weights = _chosen(model, self.strategies)
        return Boundary("extinction", model.shape, start.astype(float), weights, self.limit(model))


def unit(model: Process) -> int:
    """What a probability of 1 is in the units of a run: N individuals, or 1 for learners."""
    if not isinstance(model, Population):
        return 1
    require_values(model.table("N").symbols)
    return int(model.size)


def _chosen(model: Process, strategies: Sequence[int | str] | None) -> Floats:
    if strategies is None:
        return np.ones(sum(model.shape))
    if not isinstance(strategies, tuple) or not strategies:
        raise InputError(f"strategies must be a list such as [0], not {strategies!r}.")
    weights = np.zeros(sum(model.shape))
    for player, start in enumerate(offsets(model.shape)[:-1]):
        weights[[start + model.strategy_index(s, player) for s in strategies]] = 1
    return weights


def _frozen(value: Value) -> Value:
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_frozen, value)) if is_row(value) else value
