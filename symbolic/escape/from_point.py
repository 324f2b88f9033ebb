"""The escape time from a fixed point, in the linear noise approximation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy.printing.precedence import PRECEDENCE

from gamenoise.errors import UndefinedError
from gamenoise.expressions import substitute
from gamenoise.processes.process import Process
from gamenoise.regions import Ball, Radial, Region, Slab, SlowestMode
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.radicals import with_plain_roots
from gamenoise.symbolic.escape.formulas import (
    Asymptote,
    limiting_forms,
    series_form,
    unevenness_factor,
)
from gamenoise.symbolic.escape.motion import NO_CLOSED_FORM, Linearisation

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point


class EscapeFormula(sympy.Expr):
    """`mean_escape_time(rate, noise / size, radius, dimension)`, which remembers its parts.

    It evaluates, prints and lambdifies as its `formula`, and `subs` keeps the parts. Where
    two directions differ in noise, the dimension is a fraction and the time has a `correction`.
    """

    is_commutative = True
    precedence = PRECEDENCE["Mul"]

    def __new__(cls, *parts: Any) -> "EscapeFormula":
        # A Piecewise is nan at the values for which it has no case.
        if parts[0] is sympy.nan:
            raise UndefinedError(NO_CLOSED_FORM)
        formula: EscapeFormula = super().__new__(cls, *parts)
        return formula

    @property
    def rate(self) -> Any:
        """The growth rate of the distance: for a map, the logarithm of the eigenvalue's modulus."""
        return self.args[0]

    @property
    def noise(self) -> Any:
        """N times the variance that each coordinate gains in unit time, or the widest axis."""
        return self.args[1]

    @property
    def radius(self) -> Any:
        return self.args[2]

    @property
    def dimension(self) -> Any:
        return self.args[3]

    @property
    def size(self) -> Any:
        return self.args[4]

    @property
    def correction(self) -> sympy.Expr:
        """The factor for unequal noise in two directions, and else 1."""
        w = self.rate * self.radius**2 * self.size / self.noise
        return unevenness_factor(w, self.dimension)

    @property
    def formula(self) -> sympy.Expr:
        time: sympy.Expr = series_form(*self._process) * self.correction
        return time

    @property
    def asymptotes(self) -> dict[str, Asymptote]:
        """The limiting forms, by the names that `scaling` uses."""
        forms = limiting_forms(*self._process)
        if high := forms.get("exponential"):
            times = high.leading * self.correction, high.refined * self.correction
            forms["exponential"] = Asymptote(*times, high.valid)
        return forms

    @property
    def scaling(self) -> str | dict[str, Any]:
        """The growth with N: logarithmic, linear or exponential; or the condition for each."""
        rate = self.rate
        if rate.is_number:
            return "linear" if vanishes(rate) else "logarithmic" if rate > 0 else "exponential"
        return {"logarithmic": rate > 0, "linear": sympy.Eq(rate, 0), "exponential": rate < 0}

    @property
    def _process(self) -> tuple[Any, Any, Any, Any]:
        return self.rate, self.noise / self.size, self.radius, self.dimension

    def doit(self, **hints: Any) -> Any:
        return self.formula

    def _eval_evalf(self, prec: int) -> Any:
        return self.formula._evalf(prec)

    def _eval_derivative(self, symbol: sympy.Symbol) -> Any:
        return self.formula.diff(symbol)

    def _eval_simplify(self, **options: Any) -> Any:
        return self.formula.simplify(**options)

    def _print_formula(self, printer: Any, *_: Any) -> Any:
        return printer._print(self.formula)

    _sympystr = _latex = _pretty = _pythoncode = _mpmathcode = _lambdacode = _print_formula


def escape_time(point: "Point", region: Region) -> EscapeFormula:
    """The mean time to leave a region around the point, by Eq. 46 of Realpe-Gomez et al.

    A `Ball` or `Slab` has this form if its distance grows at one rate with the same noise in
    every direction. `SlowestMode` has one rate, and its two directions may differ in noise: the
    formula then has the exact barrier, and is within about 10% of the linear process's time.
    """
    if not isinstance(region, Radial):
        raise UndefinedError(
            f"The linear theory gives escape times from a Ball, a Slab or SlowestMode, not "
            f"{region!r}. Use verify.predict(model, verify.EscapeTime(region)) for a number."
        )
    linear = Linearisation(point.jacobian, point.noise, point.time == "discrete", point.modes.signs)
    embedding = Matrix(Matrix(point.model.general_state).jacobian(point.variables))
    if isinstance(region, SlowestMode):
        eigenvalues = list(map(with_plain_roots, point.eigenvalues))
        rate, noise, dimension = linear.slowest_motion(eigenvalues, embedding.T * embedding)
    else:
        rate, noise, dimension = linear.closed_motion(*_distance(point.model, region, embedding))
    if noise.is_zero or _is_rounding(noise, point.noise):
        raise UndefinedError(
            f"No noise acts along {region!r} at this point, so a run never leaves. "
            "Start from a point inside the simplex."
        )
    radius = substitute(region.radius, point.model.values)
    return EscapeFormula(rate, noise, radius, dimension, point.model.size)


def _is_rounding(part: sympy.Expr, whole: Matrix) -> bool:
    """Whether a decimal is no more than the error in the last digits of a matrix."""
    if not part.is_Float or whole.free_symbols:
        return False
    return bool(part < max(map(abs, whole.flat())) * 10.0 ** (5 - DIGITS))


def _distance(model: Process, region: Radial, embedding: Matrix) -> tuple[Matrix, int]:
    """G, for which the squared distance is z^T G z in the independent coordinates; its rank."""
    if isinstance(region, Slab):
        row = Matrix([[substitute(weight, model.values) for weight in region.weights(model)]])
        return (row * embedding).T * (row * embedding) / row.dot(row), 1
    assert isinstance(region, Ball)
    counted = embedding[np.flatnonzero(region.weights(model)).tolist(), :]
    return counted.T * counted, int(np.linalg.matrix_rank(np.array(counted, float)))
