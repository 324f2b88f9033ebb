"""A fixed point, its stability and the fluctuations about it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.errors import GameNoiseError, InputError, UndefinedError
from gamenoise.expressions import Value, exact, read_changes, substitute
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Region
from gamenoise.states import split
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix
from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.algebra.polynomials import tidy_matrix
from gamenoise.symbolic.algebra.trees import leaves, symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.linear.abbreviations import abbreviated, abbreviations
from gamenoise.symbolic.linear.fluctuations import LinearProcess
from gamenoise.symbolic.linear.modes import Modes, Stability
from gamenoise.symbolic.new_symbols import new_symbols
from gamenoise.symbolic.thresholds import Thresholds, critical
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.table import Array

if TYPE_CHECKING:
    from gamenoise.symbolic.theory import Theory

_LONGEST_DESCRIPTION = 240
# Up to this dimension, a refusal works out the memory loss that would make the point stable.
_ADVISED_DIMENSION = 6


class Located:
    """A state that may hold unknowns, which `conditions` bind."""

    flat: tuple[sympy.Expr, ...]
    conditions: Boolean

    if TYPE_CHECKING:

        @property
        def model(self) -> Process: ...

    @property
    def state(self) -> tuple[tuple[sympy.Expr, ...], ...]:
        """One probability vector per player."""
        return tuple(map(tuple, split(column(self.flat), self.model.shape)))

    @property
    def unknowns(self) -> tuple[sympy.Symbol, ...]:
        """The symbols of the state that are not the model's."""
        return tuple(sorted(symbols_in(*self.flat) - set(self.model.symbols.values()), key=str))

    @property
    def description(self) -> str:
        """The state and its conditions in one line."""
        shown = [
            [x.evalf(6) if x.is_number and len(str(x)) > 24 else x for x in vector]
            for vector in self.state
        ]
        text = str(shown) + (f" if {self.conditions}" if self.conditions is not sympy.true else "")
        return text if len(text) <= _LONGEST_DESCRIPTION else text[:_LONGEST_DESCRIPTION] + "..."


@dataclass(frozen=True, repr=False)
class Point(Located, Typeset):
    """A fixed point. Matrices leave out each player's last strategy, in the order of `variables`.

    Fluctuations are Delta = sqrt(N) (z - z*). A stationary formula holds where `stability` does.
    """

    theory: "Theory"
    flat: tuple[sympy.Expr, ...]
    conditions: Boolean = sympy.true

    @property
    def model(self) -> Process:
        return self.theory.model

    @property
    def time(self) -> Time:
        return self.theory.time

    @property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        return self.theory.variables

    @property
    def implicit(self) -> bool:
        """Whether the state is given by equations and not by formulas."""
        return bool(self.unknowns)

    @cached_property
    def drift_jacobian(self) -> Matrix:
        """F: the Jacobian of the change in unit time, which is J - 1 for a map."""
        return self._at_rest(self.theory.dynamics.jacobian(self._array))

    @cached_property
    def jacobian(self) -> Matrix:
        """J, of the map or of the flow."""
        return Matrix(self.drift_jacobian + self._step * sympy.eye(len(self.variables)))

    @property
    def eigenvalues(self) -> list[sympy.Expr]:
        """Those of J, with repeats. Where radicals would be unreadable, each is a `Root`."""
        return [rate + self._step for rate in self.modes.signs.with_safe_roots(self.modes.rates)]

    @property
    def eigenvalue_symbol(self) -> sympy.Symbol:
        """The variable of `characteristic_polynomial`."""
        return next(new_symbols("lambda", self._taken))

    @cached_property
    def characteristic_polynomial(self) -> sympy.Expr:
        """det(lambda - J), in factors."""
        return self.modes.polynomial(self.eigenvalue_symbol - self._step)

    @property
    def stability(self) -> Stability:
        """One of "stable", "unstable" and "marginal"; or the condition for the first."""
        return "unstable" if self._is_pushed_inside else self.modes.stability

    @property
    def may_be_stable(self) -> bool:
        """Whether the stationary quantities exist, at least for some values of the symbols."""
        return not self._is_pushed_inside and self.modes.may_be_stable

    @cached_property
    def noise(self) -> Matrix:
        """D: N times the covariance of the change in unit time."""
        return self._at_rest(self.theory.dynamics.noise(self._array, self._array))

    @property
    def covariance(self) -> Matrix:
        """The stationary <Delta Delta^T>: C = J C J^T + D, or J C + C J^T + D = 0 for a flow."""
        return self._stationary("covariance").covariance

    @cached_property
    def curvature(self) -> list[Matrix]:
        """The H_k of `mean_shift`."""
        return list(map(self._at_rest, self.theory.dynamics.curvature(self._array)))

    @cached_property
    def bias(self) -> Matrix:
        """N times the part of the drift that vanishes as N grows."""
        return self._at_rest(self.theory.dynamics.bias(self._array)[:, None])

    @cached_property
    def mean_shift(self) -> Matrix:
        """m = N (<z> - z*) as N grows, which solves (F m)_k + tr(H_k C) / 2 + bias_k = 0."""
        return self._stationary("mean").mean_shift(self.curvature, self.bias)

    def autocorrelation(self, lag: Value) -> Matrix:
        """<Delta(t + lag) Delta(t)^T> = J^lag C or exp(J lag) C. A symbol stands for a lag >= 0."""
        lag, process = self._read(lag, "The lag"), self._stationary("autocorrelation")
        if self._step and lag.is_number and not lag.is_Integer:
            raise InputError(f"A map's lag must be a whole number of steps, not {lag}.")
        is_negative = lag.could_extract_minus_sign()
        found = process.autocorrelation(-lag).T if is_negative else process.autocorrelation(lag)
        return Matrix(*found.shape, self.modes.signs.with_safe_roots(found.flat()))

    def spectrum(self, omega: Value) -> Matrix:
        """Power and cross spectra G D G^+, with G = (exp(i omega) - J)^-1 or (i omega - J)^-1."""
        return self._stationary("spectrum").spectrum(self._read(omega, "The frequency"))

    @property
    def resonance(self) -> sympy.Expr:
        """The frequency, in radians per unit time, of the least damped mode that rotates, or 0."""
        return self.modes.resonance

    def critical(self, name: str | sympy.Symbol) -> Thresholds:
        """The values of a parameter at which the point, as it moves, changes stability or ends."""
        return critical(self, str(name))

    def escape_time(self, region: Region) -> sympy.Expr:
        """The mean time in which the linear process leaves a region centred on the point."""
        from gamenoise.symbolic.escape.from_point import escape_time

        return escape_time(self, region)

    def subs(self, values: Any = None, /, **named: Value) -> "Point":
        """The same point of the model with values for some symbols, or for the state's unknowns."""
        given = read_changes(values, named)
        unknowns = set(map(str, self.unknowns))
        model = self.model.subs({n: value for n, value in given.items() if n not in unknowns})
        numbers = {name: exact(value, name) for name, value in given.items()}
        state = [[substitute(x, numbers) for x in vector] for vector in self.state]
        return replace(self.theory, model=model).at(state)

    @cached_property
    def abbreviations(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Names that shorten the formulas. No result uses them unless it is `abbreviated`."""
        entries = [*self.drift_jacobian.flat(), *self.noise.flat()]
        return abbreviations(entries, self.model.symbols, self._taken)

    def abbreviated(self, result: Any) -> Any:
        """An expression or a matrix in terms of `abbreviations`."""
        return abbreviated(result, self.abbreviations)

    @cached_property
    def modes(self) -> Modes:
        signs = self.theory.signs.given(self.conditions)
        return Modes(self.drift_jacobian, bool(self._step), len(self.model.shape), signs)

    @cached_property
    def _process(self) -> LinearProcess:
        players = len(self.model.shape)
        return LinearProcess(self.drift_jacobian, self.noise, bool(self._step), players)

    def _at_rest(self, matrix: Array) -> Matrix:
        """A matrix of the expansion, shortened by the equations of an implicit point."""
        if self.implicit:
            matrix = self.theory.dynamics.settled(matrix, self._array)
        found = tidy_matrix(matrix)
        if not leaves(*found.flat()).isdisjoint((sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)):
            raise UndefinedError(
                f"There is no expansion about {self.description}, where the equations have no "
                "finite derivative. Take another point, or use numeric.trajectory."
            )
        return found

    def _stationary(self, quantity: str) -> LinearProcess:
        if not self.may_be_stable:
            verdict = "never stable" if self.stability is sympy.false else self.stability
            raise UndefinedError(
                f"No stationary {quantity}: the fixed point {self.description} is {verdict}. "
                f"{self._way_out()} for an escape time."
            )
        return self._process

    def _way_out(self) -> str:
        is_quick = self.modes.is_numeric and len(self.variables) <= _ADVISED_DIMENSION
        if is_quick and "alpha" in self.model.parameters:
            with suppress(GameNoiseError):
                alpha = self.model.table("alpha").first
                for threshold in self.critical("alpha"):
                    if threshold.value.is_number and threshold.value >= alpha:
                        return f"Raise alpha above {float(threshold.value):.6g}, or ask"
        return "Take a stable point, or ask"

    def _read(self, value: Value, what: str) -> sympy.Expr:
        return substitute(exact(value, what), self.model.symbols)

    @property
    def _is_pushed_inside(self) -> bool:
        """Whether a player who forgets has a strategy out of use, which then grows at once."""
        vectors = zip(self.state, self.theory.dynamics.losses, strict=True)
        return any(loss != 0 and 0 in vector for vector, loss in vectors)

    @property
    def _step(self) -> int:
        return int(self.time == "discrete")

    @cached_property
    def _array(self) -> Array:
        """The state to work with. Among plain numbers, formulas in a `Root` would say nothing."""
        in_decimals = is_implicit(self.flat) and self.model.symbols.keys() <= {"N"}
        return column([x.evalf(DIGITS) if in_decimals else x for x in self.flat])

    @property
    def _taken(self) -> set[str]:
        return {*self.model.names, *map(str, (*self.variables, *self.unknowns))}

    def __reduce__(self) -> tuple[Any, ...]:
        return Point, (self.theory, self.flat, self.conditions)

    def __repr__(self) -> str:
        return f"Point({self.description})"
