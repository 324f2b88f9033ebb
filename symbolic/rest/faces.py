"""A face of the state space, where some strategies are in use, and the equations of rest on it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.states import split
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import powers, replacer, symbols_in
from gamenoise.symbolic.dynamics.base import Dynamics, column, in_use
from gamenoise.symbolic.search.systems import System, shares
from gamenoise.table import Array, Floats


@dataclass(frozen=True)
class Face:
    """Player p uses the strategies `supports[p]`, and plays as player `leaders[p]` does."""

    dynamics: Dynamics
    supports: tuple[tuple[int, ...], ...]
    leaders: tuple[int, ...]

    @classmethod
    def of(cls, dynamics: Dynamics, supports: Sequence[Sequence[int]]) -> "Face":
        return cls(dynamics, tuple(map(tuple, supports)), tuple(range(len(supports))))

    @classmethod
    def interior(cls, dynamics: Dynamics) -> "Face":
        return cls.of(dynamics, [range(count) for count in dynamics.model.shape])

    @classmethod
    def through(cls, dynamics: Dynamics, state: Array) -> "Face":
        """The face of a state. Players who play alike stay alike, if the equations allow."""
        vectors = [tuple(x) for x in split(state, dynamics.model.shape)]
        rounded = [tuple(x.evalf(20) for x in vector) for vector in vectors]
        plain = cls.of(dynamics, [in_use(vector) for vector in vectors])
        tied = cls(dynamics, plain.supports, tuple(map(rounded.index, rounded)))
        residuals = _residuals(dynamics, tied.state)
        agree = (
            len(own) == len(residuals[leader])
            and all(vanishes(a - b) for a, b in zip(own, residuals[leader], strict=True))
            for own, leader in zip(residuals, tied.leaders, strict=True)
        )
        return tied if all(agree) else plain

    @cached_property
    def state(self) -> Array:
        """The general flat state."""
        return self._state([[*own, 1 - sympy.Add(*own)] for own in self._variables])

    @cached_property
    def unknowns(self) -> list[sympy.Symbol]:
        return [x for player in self._leading for x in self._variables[player]]

    @cached_property
    def residuals(self) -> list[sympy.Expr]:
        """What vanishes at a rest point."""
        residuals = _residuals(self.dynamics, self.state)
        return [r for player in self._leading for r in residuals[player] if r != 0]

    @property
    def conditions(self) -> Boolean:
        """That the general state is a rest point inside the face."""
        inside = (x > 0 for x in self.state if not x.is_number)
        return sympy.And(*map(equation, self.residuals), *inside)

    @cached_property
    def system(self) -> System:
        """The equations for numerical work: in log-odds for the players who forget."""
        losses = self.dynamics.losses
        unknowns = [[sympy.Dummy() for _ in own] for own in self._variables]
        vectors = [
            shares([*own, sympy.S.Zero]) if loss != 0 else [*own, 1 - sympy.Add(*own)]
            for own, loss in zip(unknowns, losses, strict=True)
        ]
        state = self._state(vectors)
        gains, residuals = self.dynamics.gains(state), []
        for player in self._leading:
            own = list(gains[player].values())
            if losses[player] != 0:
                own = [
                    u - gain / losses[player] for u, gain in zip(unknowns[player], own, strict=True)
                ]
            residuals += own
        leading = [u for player in self._leading for u in unknowns[player]]
        return System(leading, [r for r in residuals if r != 0], state)

    @property
    def box(self) -> tuple[Floats, Floats]:
        """The range of the unknowns of `system`."""
        forgets = [self.dynamics.losses[p] != 0 for p in self._leading for _ in self._variables[p]]
        return np.where(forgets, -np.inf, 0.0), np.where(forgets, np.inf, 1.0)

    def coordinates(self, state: Array) -> Floats:
        """The unknowns of `system` at a flat state of numbers."""
        vectors, found = split(state, self.dynamics.model.shape), []
        for player in self._leading:
            *own, last = vectors[player][list(self.supports[player])]
            forgets = self.dynamics.losses[player] != 0
            found += [sympy.log(x.evalf() / last.evalf()) if forgets else x for x in own]
        return np.array(found, complex).real

    @cached_property
    def uniform(self) -> Array:
        """The state in which all strategies in use are equally likely."""
        return self._state([[sympy.Rational(1, len(own))] * len(own) for own in self.supports])

    def responses(self) -> Array | None:
        """The one rest point, if each player forgets and depends only on earlier ones."""
        dynamics, state = self.dynamics, self.state
        waiting = {player for player in self._leading if self._variables[player]}
        while waiting and all(dynamics.losses[player] != 0 for player in waiting):
            gains, values = dynamics.gains(state), dict[Any, Any]()
            ready = {p for p in waiting if symbols_in(*gains[p].values()).isdisjoint(self.unknowns)}
            if not ready:
                break
            for player in ready:
                odds = tidy(gain / dynamics.losses[player] for gain in gains[player].values())
                weights = [*map(sympy.exp, odds), sympy.S.One]
                own = [weight / sympy.Add(*weights) for weight in weights]
                values |= dict(zip(self._variables[player], own, strict=False))
            state, waiting = column(tidy(map(replacer(values), state))), waiting - ready
        return None if waiting else state

    @cached_property
    def _variables(self) -> list[list[sympy.Symbol]]:
        pairs = zip(self.dynamics.model.variables, self.supports, strict=True)
        return [[own[s] for s in support[:-1]] for own, support in pairs]

    @property
    def _leading(self) -> list[int]:
        return sorted(set(self.leaders))

    def _state(self, vectors: Sequence[Sequence[Any]]) -> Array:
        """The flat state, from the probabilities of each player's strategies in use."""
        flat = []
        for count, leader in zip(self.dynamics.model.shape, self.leaders, strict=True):
            own = dict(zip(self.supports[leader], vectors[leader], strict=True))
            flat += [sympy.sympify(own.get(strategy, 0)) for strategy in range(count)]
        return column(flat)


def faces(dynamics: Dynamics) -> Iterator[Face]:
    """Those that can hold rest points, the smallest first. Who forgets uses every strategy."""
    shape = dynamics.model.shape
    least = [count if loss != 0 else 1 for count, loss in zip(shape, dynamics.losses, strict=True)]

    def supports(player: int, total: int) -> Iterator[tuple[tuple[int, ...], ...]]:
        """Of this player and the later ones, who use `total` strategies between them."""
        if player == len(shape):
            yield ()
            return
        for size in range(least[player], shape[player] + 1):
            if sum(least[player + 1 :]) <= total - size <= sum(shape[player + 1 :]):
                for own in combinations(range(shape[player]), size):
                    yield from ((own, *others) for others in supports(player + 1, total - size))

    totals = range(sum(least), sum(shape) + 1)
    return (Face.of(dynamics, chosen) for total in totals for chosen in supports(0, total))


def imbalance(dynamics: Dynamics, state: Array) -> list[sympy.Expr]:
    """What keeps a flat state from being a rest point: nothing, if it is one."""
    residuals = tidy(r for own in _residuals(dynamics, state) for r in own)
    return [residual for residual in dict.fromkeys(residuals) if not vanishes(residual)]


def inside(state: Array, shape: tuple[int, ...], signs: Signs) -> Boolean:
    """That every strategy in use has a probability above 0."""
    conditions = []
    for vector in split(state, shape):
        used = list(dict.fromkeys(x for x in vector if x != 0))
        if any(signs.usual(_ratio(a, b)) == -1 for a, b in combinations(used, 2)):
            return sympy.false
        # They add up to 1, so it is enough that they have one sign, which takes no denominator.
        conditions += [signs.positive(_ratio(x, used[0])) for x in used[1:]]
    return sympy.And(*conditions)


def _ratio(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    """Shared factors cancel, and no more: to divide by a sum, SymPy asks much about it."""
    exponents = Counter(dict(powers(top)))
    exponents.subtract(dict(powers(bottom)))
    factors = (sympy.Pow(base, n, evaluate=False) for base, n in exponents.items() if n)
    return sympy.Mul(*factors, evaluate=False)


def _residuals(dynamics: Dynamics, state: Array) -> list[list[sympy.Expr]]:
    vectors = split(state, dynamics.model.shape)
    return [
        [
            gain - loss * sympy.log(x[s] / x[in_use(x)[-1]]) if loss != 0 else gain
            for s, gain in gains.items()
        ]
        for x, gains, loss in zip(vectors, dynamics.gains(state), dynamics.losses, strict=True)
    ]
