"""Mean escape times of dz = rate z dt + sqrt(variance) dW from the ball `|z| <= radius`.

Equation numbers are those of Realpe-Gomez et al., and w = rate radius^2 / variance.
"""

from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise import hypergeometric
from gamenoise.errors import InputError
from gamenoise.expressions import Value, exact
from gamenoise.magnitudes import working_precision

_GUARD_BITS = 20


class hyper(sympy.hyper):
    """SymPy's function, accurate also where it grows like the exponential of a huge argument.

    SymPy's printers find a function by its class name, so the name has to stay.
    """

    @classmethod
    def eval(cls, ap: Any, bq: Any, z: Any) -> Any:
        return sympy.S.One if z.is_zero else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, sympy.hyper) and self.args == other.args

    __hash__ = sympy.hyper.__hash__

    def _eval_evalf(self, prec: int) -> Any:
        if not all(part.is_number for part in (*self.ap, *self.bq, self.argument)):
            return None
        with working_precision(prec + _GUARD_BITS) as context:
            # exp(z) loses as many bits as z has before its point.
            lost = max(context.mag(self.argument._to_mpmath(_GUARD_BITS)), 0)
            z = self.argument._to_mpmath(context.prec + lost)
            upper, lower = ([a._to_mpmath(context.prec) for a in row] for row in (self.ap, self.bq))
            return sympy.Expr._from_mpmath(hypergeometric.series(context, upper, lower, z), prec)


_hyper: Any = hyper


class Asymptote(NamedTuple):
    """A limiting form, the same with its next order, and where that one is good to 1%."""

    leading: sympy.Expr
    refined: sympy.Expr
    valid: Boolean


def mean_escape_time(
    rate: Value, variance: Value, radius: Value, dimension: Value = 1
) -> sympy.Expr:
    """The time from the centre: radius^2 / (d variance) 2F2(1, 1; 2, d/2 + 1; -w).

    This is Eq. 46 for d = 1. In d dimensions `variance` is that of each coordinate, and a
    rotation may be added to the drift. It holds for any sign of the rate; rate = 0 gives the
    neutral time radius^2 / (d variance).
    """
    return series_form(*_read(rate, variance, radius, dimension))


def series_form(
    rate: sympy.Expr, variance: sympy.Expr, radius: sympy.Expr, dimension: sympy.Expr
) -> sympy.Expr:
    """`mean_escape_time` of arguments that have been read."""
    series = _hyper([1, 1], [2, dimension / 2 + 1], -rate * radius**2 / variance)
    time: sympy.Expr = radius**2 / (dimension * variance) * series
    return time


def unevenness_factor(w: sympy.Expr, dimension: sympy.Expr) -> sympy.Expr:
    """What multiplies `series_form` for two directions of unequal noise, where 1 < dimension < 2.

    It is M(w)^p / M(p w), with p = 2 - dimension and M(w) = 1F1(1/2; 1; w) = e^(w/2) I0(w/2), at a
    stable point, and 1 elsewhere. A high barrier is crossed along the widest axis alone, and the
    factor restores the power of w that belongs to one dimension.
    """
    if dimension.is_integer:
        return sympy.S.One
    stable_w = sympy.Min(w, 0, evaluate=w.is_number)
    power = sympy.Max(2 - dimension, 0, evaluate=dimension.is_number)
    whole, part = (_hyper([sympy.S.Half], [1], z) for z in (stable_w, power * stable_w))
    factor: sympy.Expr = whole**power / part
    return factor


def escape_time_from(
    start: Value, rate: Value, variance: Value, radius: Value, dimension: Value = 1
) -> sympy.Expr:
    """The time from a distance `start` off the centre: Eq. 44, with its integrals done."""
    start, radius = exact(start, "The start"), exact(radius, "The radius")
    if (abs(start) - radius).is_positive:
        raise InputError(f"The start must be within the radius {radius}, not at {start}.")
    whole = mean_escape_time(rate, variance, radius, dimension)
    if start.is_zero:
        return whole
    # A path from the centre to the radius passes through the distance of the start.
    distance = abs(start) if start.is_number else start
    time: sympy.Expr = whole - mean_escape_time(rate, variance, distance, dimension)
    return time


def escape_integral(rate: Value, variance: Value, radius: Value) -> sympy.Expr:
    """Eq. 13: 2 times the integral over 0 < u < w of exp(-u) sinh(u - u^2/w) / (rate u).

    It is written in s = u / w, which serves both signs of the rate. It equals
    `mean_escape_time`, which is the quicker to evaluate.
    """
    rate, variance, radius, _ = _read(rate, variance, radius, 1)
    if rate.is_zero:
        return mean_escape_time(rate, variance, radius)
    w, s = rate * radius**2 / variance, sympy.Dummy("s", positive=True)
    integrand = sympy.exp(-w * s) * sympy.sinh(w * s * (1 - s)) / s
    time: sympy.Expr = 2 / rate * sympy.Integral(integrand, (s, 0, 1))
    return time


def escape_asymptotes(
    rate: Value, variance: Value, radius: Value, dimension: Value = 1
) -> dict[str, Asymptote]:
    """The limits of `mean_escape_time`, by their scaling in N where variance ~ 1 / N.

    - "logarithmic", w >> 1: `(ln w - psi(d/2) + (d - 2) / (2 w)) / (2 rate)`; Eq. 54 for d = 1.
    - "linear", w near 0: `radius^2 / (d variance) (1 - w / (d + 2))`.
    - "exponential", w << -1: `Gamma(d/2) e^-w (-w)^(-d/2) (1 - d / (2 w)) / (-2 rate)`; Eq. 56.

    At rate = 0 there is only the linear one.
    """
    return limiting_forms(*_read(rate, variance, radius, dimension))


def limiting_forms(
    rate: sympy.Expr, variance: sympy.Expr, radius: sympy.Expr, d: sympy.Expr
) -> dict[str, Asymptote]:
    """`escape_asymptotes` of arguments that have been read."""
    w, neutral = rate * radius**2 / variance, radius**2 / (d * variance)
    linear = Asymptote(neutral, neutral * (1 - w / (d + 2)), abs(w) <= (d + 2) / 12)
    if rate.is_zero:
        return {"linear": linear}
    growth = (sympy.log(w) - sympy.digamma(d / 2)) / (2 * rate)
    barrier = sympy.gamma(d / 2) * sympy.exp(-w) * (-w) ** (-d / 2) / (-2 * rate)
    return {
        "logarithmic": Asymptote(growth, growth + (d - 2) / (4 * rate * w), w >= 3 * d + 3),
        "linear": linear,
        "exponential": Asymptote(barrier, barrier * (1 - d / (2 * w)), w <= -5 * d - 10),
    }


def _read(
    rate: Value, variance: Value, radius: Value, dimension: Value
) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr, sympy.Expr]:
    """The four arguments as exact expressions, within their ranges."""
    variance, radius = exact(variance, "The variance"), exact(radius, "The radius")
    dimension = exact(dimension, "The dimension")
    for name, value in (("variance", variance), ("radius", radius)):
        if value.is_positive is False:
            raise InputError(f"The {name} must be positive, not {value}.")
    if dimension.is_number and not (dimension.is_Integer and dimension > 0):
        raise InputError(f"The dimension must be a whole number of at least 1, not {dimension}.")
    return exact(rate, "The rate"), variance, radius, dimension
