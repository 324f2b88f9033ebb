"""The escape time from a fixed point, in the linear noise approximation."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import sympy
from sympy.printing.precedence import PRECEDENCE

from gamenoise.errors import UndefinedError
from gamenoise.expressions import substitute
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Ball, Radial, Region, Slab, SlowestMode
from gamenoise.symbolic.escape_formulas import Asymptote, escape_asymptotes, mean_escape_time
from gamenoise.symbolic.escape_modes import (
    Mode,
    left_eigenvectors,
    sign,
    slowest_modes,
    vanishes,
)


class LinearisedPoint(Protocol):
    """What an escape time needs of a fixed point."""

    @property
    def model(self) -> Process: ...
    @property
    def time(self) -> Time: ...
    @property
    def jacobian(self) -> Any: ...
    @property
    def noise(self) -> Any: ...
    @property
    def eigenvalues(self) -> Sequence[sympy.Expr]: ...


class EscapeFormula(sympy.Expr):
    """`mean_escape_time(rate, noise / size, radius, dimension)`, which remembers its parts.

    It evaluates, prints and lambdifies as its `formula`, and `subs` keeps the parts.
    """

    is_commutative = True
    precedence = PRECEDENCE["Mul"]

    @property
    def rate(self) -> Any:
        """The growth rate of the distance: for a map, the logarithm of the eigenvalue's modulus."""
        return self.args[0]

    @property
    def noise(self) -> Any:
        """N times the variance that each coordinate gains in unit time."""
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
    def formula(self) -> sympy.Expr:
        return mean_escape_time(self.rate, self.noise / self.size, self.radius, self.dimension)

    @property
    def asymptotes(self) -> dict[str, Asymptote]:
        """The limiting forms, by the names that `scaling` uses."""
        return escape_asymptotes(self.rate, self.noise / self.size, self.radius, self.dimension)

    @property
    def scaling(self) -> str | dict[str, Any]:
        """ "logarithmic", "linear" or "exponential" in N; while open, the condition for each."""
        rate = self.rate
        if rate.is_number:
            return "linear" if vanishes(rate) else "logarithmic" if rate > 0 else "exponential"
        return {"logarithmic": rate > 0, "linear": sympy.Eq(rate, 0), "exponential": rate < 0}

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


class _Motion(NamedTuple):
    """How a distance moves: as that of an isotropic linear process with these constants."""

    rate: sympy.Expr
    noise: sympy.Expr
    dimension: sympy.Expr


def escape_time(point: LinearisedPoint, region: Region) -> EscapeFormula:
    """The mean time to leave a region around the point, by Eq. 46 of Realpe-Gomez et al.

    A `Ball` or `Slab` has this form if its distance grows at one rate with the same noise in
    every direction. `SlowestMode` always has it: exactly for a single real mode, and for a
    rotating or repeated one with the noise averaged over directions. An elliptic orbit counts as
    having left when its long axis has.
    """
    if not isinstance(region, Radial):
        raise UndefinedError(
            f"The linear theory gives escape times from a Ball, a Slab or SlowestMode, not "
            f"{region!r}. Use verify.predict(model, verify.EscapeTime(region)) for a number."
        )
    slowest = isinstance(region, SlowestMode)
    rate, noise, dimension = _slowest_motion(point) if slowest else _closed_motion(point, region)
    if noise.is_zero:
        raise UndefinedError(
            f"No noise acts along {region!r} at this point, so a run never leaves. "
            "Start from a point inside the simplex."
        )
    radius = substitute(region.radius, point.model.values)
    return EscapeFormula(rate, noise, radius, dimension, point.model.size)


def _closed_motion(point: LinearisedPoint, region: Radial) -> _Motion:
    jacobian, noise = sympy.Matrix(point.jacobian), sympy.Matrix(point.noise)
    form, dimension = _distance_form(point.model, region)
    discrete = point.time == "discrete"
    moved = jacobian.T * form * jacobian if discrete else (form * jacobian + jacobian.T * form) / 2
    growth, variance = moved.trace() / form.trace(), (form * noise).trace() / dimension
    faults = {
        "mixes modes with different rates": moved - growth * form,
        "has unequal noise in different directions": form * noise * form - variance * form,
    }
    for fault, residual in faults.items():
        if not all(map(vanishes, residual)):
            raise UndefinedError(
                f"The distance of this {type(region).__name__} {fault}, so its escape time has no "
                f"closed form. SlowestMode({region.radius}) has one, and "
                "verify.predict(model, verify.EscapeTime(region)) gives a number for any region."
            )
    return _Motion(_rate(point, growth), sympy.factor(variance), sympy.Integer(dimension))


def _distance_form(model: Process, region: Radial) -> tuple[sympy.Matrix, int]:
    """G, for which the squared distance is z^T G z in the independent coordinates; its rank."""
    embedding = _embedding(model)
    if isinstance(region, Slab):
        row = sympy.Matrix([[substitute(w, model.values) for w in region.weights(model)]])
        return (row * embedding).T * (row * embedding) / row.dot(row), 1
    assert isinstance(region, Ball)
    counted = embedding[np.flatnonzero(region.weights(model)).tolist(), :]
    return counted.T * counted, counted.rank()


def _embedding(model: Process) -> sympy.Matrix:
    """From changes of the independent coordinates to those of all probabilities."""
    variables = [x for own in model.variables for x in own]
    return sympy.Matrix(sympy.Matrix(model.general_state).jacobian(variables))


def _slowest_motion(point: LinearisedPoint) -> _Motion:
    cases = [
        (_mode_motion(point, modes), condition)
        for modes, condition in slowest_modes(point.model, _eigenvalues(point), point.time)
    ]
    parts = zip(*(motion for motion, _ in cases), strict=True)
    conditions = [condition for _, condition in cases]
    return _Motion(*(sympy.Piecewise(*zip(part, conditions, strict=True)) for part in parts))


def _eigenvalues(point: LinearisedPoint) -> list[sympy.Expr]:
    return list(point.eigenvalues)


def _mode_motion(point: LinearisedPoint, modes: list[Mode]) -> _Motion:
    jacobian, embedding = sympy.Matrix(point.jacobian), _embedding(point.model)
    rows = sympy.Matrix.vstack(*(left_eigenvectors(jacobian, mode) for mode in modes))
    # In the coordinates u = rows z, the squared amplitude is u^T overlap^-1 u.
    dual = (embedding.T * embedding).inv() * rows.T
    overlap = _tidy(rows * dual)
    form = _tidy(overlap.adjugate() / overlap.det(method="berkowitz"))
    (real, rotation), dimension = modes[0], rows.rows
    if len(modes) == 1 and rotation != 0:
        turn = _tidy(rows * jacobian * dual * form - real * sympy.eye(dimension))
        conserved = form + turn.T * form * turn / rotation
        # The eigenvalues of this form, relative to the amplitude, have equal sum and product.
        total = sympy.factor(2 * (overlap * conserved).trace() / dimension)
        form = conserved * 2 / (total - sympy.sqrt(sympy.factor(total**2 - 4 * total)))
    variance = (form * _tidy(rows * sympy.Matrix(point.noise) * rows.T)).trace() / dimension
    rate = _rate(point, modes[0].growth(point.time))
    return _Motion(rate, sympy.factor(variance), sympy.Integer(dimension))


def _rate(point: LinearisedPoint, growth: sympy.Expr) -> sympy.Expr:
    """The rate from a flow's real part or a map's squared modulus."""
    growth = sympy.factor(growth)
    if point.time == "continuous":
        return growth
    if growth.is_zero:
        raise UndefinedError(
            "This map forgets a deviation in one step, so it has no rate. "
            "Use verify.predict(model, verify.EscapeTime(region)) for a number."
        )
    modulus = sympy.powdenest(sympy.sqrt(growth), force=True)
    direction = sign(point.model, modulus)
    halved = modulus.atoms(sympy.Pow) - growth.atoms(sympy.Pow)
    if direction is None or any(not power.exp.is_Integer for power in halved):
        return sympy.log(growth) / 2
    return sympy.log(sympy.expand(direction * modulus))


def _tidy(matrix: sympy.Matrix) -> sympy.Matrix:
    return sympy.Matrix(matrix.applyfunc(sympy.cancel))
