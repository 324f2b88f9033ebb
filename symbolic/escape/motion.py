"""The distance from a fixed point as that of an isotropic linear process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from gamenoise.errors import UndefinedError
from gamenoise.symbolic.algebra import decimals
from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.implicit import Entry
from gamenoise.symbolic.algebra.polynomials import tidy, tidy_matrix
from gamenoise.symbolic.algebra.signs import Signs
from gamenoise.symbolic.algebra.solution import solution
from gamenoise.symbolic.escape.modes import Eigenmode, left_eigenvectors, slowest_modes

_WAY_OUT = "verify.predict(model, verify.EscapeTime(region)) gives a number for any region."
NO_CLOSED_FORM = (
    "Here the slowest rate belongs to more than two directions, with unequal noise or in a chance "
    f"tie, so the escape time has no closed form. {_WAY_OUT}"
)


class Motion(NamedTuple):
    """Each of `dimension` coordinates grows at `rate` and gains the variance `noise` / N.

    Two coordinates of unequal noise count as fewer than two, with the noise of the widest axis.
    """

    rate: sympy.Expr
    noise: sympy.Expr
    dimension: sympy.Expr


@dataclass(frozen=True)
class Linearisation:
    """J and D at a point, and what is known of the signs of their symbols."""

    jacobian: Matrix
    noise: Matrix
    discrete: bool
    signs: Signs

    def closed_motion(self, form: Matrix, dimension: int) -> Motion:
        """That of the distance whose square is z^T form z, if it has one rate and one noise."""
        J, D = self.jacobian, self.noise
        moved = J.T * form * J if self.discrete else (form * J + J.T * form) / 2
        growth, noise = tidy([moved.trace() / form.trace(), (form * D).trace() / dimension])
        faults = {
            "mixes modes with different rates": moved - growth * form,
            "has unequal noise in different directions": form * D * form - noise * form,
        }
        for fault, residual in faults.items():
            if not all(map(vanishes, residual.flat())):
                raise UndefinedError(
                    f"The distance of this region {fault}, so its escape time has no closed form. "
                    f"SlowestMode(radius) has one, and {_WAY_OUT}"
                )
        return Motion(self._rate(growth), noise, sympy.Integer(dimension))

    def slowest_motion(self, eigenvalues: Sequence[sympy.Expr], metric: Matrix) -> Motion:
        """That of the slowest mode's amplitude, where a length squared is z^T metric z."""
        try:
            return self._by_cases(eigenvalues, metric)
        except OverBudgetError:
            parts = [int(self.discrete)], self.jacobian, self.noise, metric
            return Motion(*SlowestMotion.matrix(metric.rows, *parts).flat())

    def _by_cases(self, eigenvalues: Sequence[sympy.Expr], metric: Matrix) -> Motion:
        cases = list(slowest_modes(eigenvalues, self.discrete, self.signs))
        solved = [(m, when) for modes, when in cases if (m := self._motion(modes, metric))]
        if not solved:
            raise UndefinedError(NO_CLOSED_FORM)
        motions, conditions = zip(*solved, strict=True)
        if len(cases) == 1:
            return Motion(*motions[0])
        # Unevaluated, so that equal values do not merge their conditions into long ones.
        parts = (zip(part, conditions, strict=True) for part in zip(*motions, strict=True))
        return Motion(*(sympy.Piecewise(*pieces, evaluate=False) for pieces in parts))

    def _motion(self, modes: list[Eigenmode], metric: Matrix) -> Motion | None:
        """None if the modes have more than two directions, and these differ in noise."""
        gained = self._gained(modes, metric)
        rate, count = self._rate(modes[0].growth(self.discrete)), sympy.Integer(gained.rows)
        noise = tidy([gained.trace() / count])[0]
        # A neutral mode gains squared amplitude at the same pace however the noise is shared.
        if rate == 0 or all(map(vanishes, (gained - noise * Matrix.eye(count)).flat())):
            return Motion(rate, noise, count)
        if count > 2:
            return None
        widening = 1 + self._unevenness(modes, gained)
        return Motion(rate, noise * widening, count / widening)

    def _gained(self, modes: list[Eigenmode], metric: Matrix) -> Matrix:
        """A matrix similar to the noise in coordinates whose length is the modes' amplitude."""
        bases = [left_eigenvectors(self.jacobian, mode) for mode in modes]
        noise = self.noise * Matrix.vstack(*bases).T
        blocks = [
            solution(self._overlap(mode, rows, metric), tidy_matrix(rows * noise))
            for mode, rows in zip(modes, bases, strict=True)
        ]
        return Matrix(Matrix.vstack(*blocks))

    def _overlap(self, mode: Eigenmode, rows: Matrix, metric: Matrix) -> Matrix:
        """In the coordinates u = rows z, the mode's squared amplitude is u^T overlap^-1 u."""
        overlap = rows * solution(metric, rows.T)
        if mode.rotation != 0:
            # The mean with its own quarter turn is a form that the whole rotation preserves.
            turned = tidy_matrix(rows * self.jacobian - mode.real * rows)
            overlap = (overlap + turned * solution(metric, turned.T) / mode.rotation) / 2
        return tidy_matrix(overlap)

    def _unevenness(self, modes: list[Eigenmode], gained: Matrix) -> sympy.Expr:
        """(c1 - c2) / (c1 + c2), where runs spread with the variances c1 and c2 in a plane.

        It is that of the noise, less what a rotation evens out while the mode remembers it.
        """
        first, second = modes[0], modes[-1]
        difference, coupling = (gained[0, 0] - gained[1, 1]) ** 2, 4 * gained[0, 1] * gained[1, 0]
        forgetting = 1 - first.growth(True) if self.discrete else 2 * first.real
        if len(modes) == 1:
            kept = forgetting**2 / (forgetting**2 + 4 * first.rotation)
            square = kept * (difference + coupling)
        else:
            # Of a map's two real modes one may flip, which evens out only their correlation.
            kept = (forgetting / (1 - first.real * second.real)) ** 2 if self.discrete else 1
            square = difference + kept * coupling
        root: sympy.Expr = sympy.sqrt(tidy([square / gained.trace() ** 2])[0])
        return root

    def _rate(self, growth: sympy.Expr) -> sympy.Expr:
        """From a flow's real part, or from a map's squared modulus."""
        growth = tidy([growth])[0]
        if not self.discrete:
            return sympy.S.Zero if vanishes(growth) else growth
        if vanishes(growth):
            raise UndefinedError(f"This map forgets in one step, so it has no rate. {_WAY_OUT}")
        if vanishes(growth - 1):
            return sympy.S.Zero
        rate: sympy.Expr = sympy.log(growth) / 2
        factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(growth)]
        if all(base.is_number or power.is_even for base, power in factors):
            modulus = sympy.Mul(*(base ** (power / 2) for base, power in factors))
            if sign := self.signs.usual(modulus):
                rate = sympy.log(sympy.expand(sign * modulus))
        return rate


class SlowestMotion(Entry):
    """The slowest mode's `Motion`, from 1 for a map or 0, J, D and the metric."""

    letter = "slowest"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        starts = range(1, len(numbers), size**2)
        J, D, metric = (Matrix(size, size, numbers[k : k + size**2]).evalf(DIGITS) for k in starts)
        linear = Linearisation(J, D, bool(numbers[0]), Signs(sympy.true))
        return Matrix(linear._by_cases(decimals.eigenvalues(J), metric))

    @classmethod
    def shape(cls, size: int) -> tuple[int, int]:
        return len(Motion._fields), 1

    def _sympystr(self, printer: Any) -> str:
        return f"slowest_{Motion._fields[int(self.place[0])]}"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        letter = (r"\lambda", "D", "d")[int(self.place[0])]
        return rf"{letter}_{{\mathrm{{slow}}}}" + (f"^{{{exp}}}" if exp else "")
