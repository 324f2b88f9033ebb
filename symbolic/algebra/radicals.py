"""The roots of a polynomial: by square roots where these are enough, else as `Root`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from flint import fmpq
from mpmath.libmp.libmpf import prec_to_dps
from sympy.ntheory import multiplicity

from gamenoise.symbolic.algebra.decimals import rational
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.polynomials import Poly, Ring
from gamenoise.symbolic.algebra.trees import powers

_SMALL_PRIMES = tuple(sympy.primerange(100))


class ComplexSqrt(sympy.Function):
    """A square root that `lambdify` takes among complex numbers. NumPy's own gives NaN below 0.

    It prints as `sqrt`, and becomes one for a number or under `doit`, `expand` and `simplify`.
    """

    @classmethod
    def eval(cls, radicand: Any) -> Any:
        return sympy.sqrt(radicand) if radicand.is_number else None

    _imp_ = staticmethod(np.emath.sqrt)

    def doit(self, **hints: Any) -> Any:
        return sympy.sqrt(self.args[0].doit(**hints))

    def fdiff(self, argindex: int = 1) -> Any:
        return 1 / (2 * self)

    def _eval_expand_basic(self, **hints: Any) -> Any:
        return self._plain

    def _eval_power(self, exponent: Any) -> Any:
        return self._plain**exponent if exponent.is_even else None

    def _eval_evalf(self, prec: int) -> Any:
        return self.func(sympy.N(self.args[0], prec_to_dps(prec)))

    def _eval_nseries(self, x: Any, n: Any, logx: Any, cdir: Any = 0) -> Any:
        return self._plain._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Any, logx: Any, cdir: Any) -> Any:
        return self._plain._eval_as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_rewrite_as_tractable(self, radicand: Any, **hints: Any) -> Any:
        return sympy.sqrt(radicand)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return new if old == self._plain else sympy.Function._eval_subs(self, old, new)

    def as_real_imag(self, deep: bool = True, **hints: Any) -> Any:
        return self._plain.as_real_imag(deep, **hints)

    def _printed(self, printer: Any) -> Any:
        return printer._print(self._plain)

    _sympystr = _pretty = _mpmathcode = _ccode = _fcode = _mcode = _octave = _julia = _printed
    _mathml_content = _mathml_presentation = _sympyrepr = _printed

    def _pythoncode(self, printer: Any) -> str:
        return f"(({printer._print(self.args[0])})**0.5)"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return f"{printer._print(self._plain)}^{{{exp}}}" if exp else str(self._printed(printer))

    @property
    def _plain(self) -> Any:
        return sympy.sqrt(self.args[0])


def with_plain_roots(formula: Any) -> Any:
    """The formula with SymPy's own root for each `ComplexSqrt`."""
    return formula.replace(ComplexSqrt, sympy.sqrt) if formula.has(ComplexSqrt) else formula


def roots(ring: Ring, coefficients: Sequence[Poly]) -> list[sympy.Expr]:
    """All roots of an irreducible polynomial, whose constant term comes first."""
    centre, unit, deviations = scaled_roots(ring, coefficients)
    return [centre + unit * deviation for deviation in deviations]


def scaled_roots(ring: Ring, coefficients: Sequence[Poly]) -> tuple[Any, Any, list[Any]]:
    """The roots as a centre, a unit and deviations, which are often plain numbers."""
    centre, unit, reduced = _simplest_form(ring, coefficients)
    degree = len(reduced) - 1
    deviations: list[sympy.Expr]
    if degree == 1:
        deviations = [sympy.S.Zero]
    elif degree == 2:
        deviations = _plus_and_minus([ring.expression(-reduced[0])])
    elif degree == 4 and not any(reduced[1::2]):
        deviations = _plus_and_minus(roots(ring, reduced[::2]))
    else:
        expressions = [ring.expression(c) for c in reduced]
        deviations = [Root(k, *expressions) for k in range(degree)]
    return centre, unit, deviations


def monic(ring: Ring, coefficients: Sequence[Poly], variable: sympy.Expr) -> sympy.Expr:
    """The polynomial over its leading coefficient, in powers of the distance from its centre."""
    centre, unit, reduced = _simplest_form(ring, coefficients)
    terms = (
        ring.expression(c, reduced[-1]) * unit ** (len(reduced) - 1 - k) * (variable - centre) ** k
        for k, c in enumerate(reduced)
    )
    return sympy.Add(*terms)


def square_root(square: sympy.Expr) -> Any:
    """One of the two roots of a product, with squares and the sign taken out of the radical."""
    number, rest = square.as_coeff_Mul()
    outside = sympy.Mul(*(base ** (power // 2) for base, power in powers(rest)))
    inside = sympy.Mul(*(base ** (power % 2) for base, power in powers(rest)))
    if inside == 1 or inside.is_positive:
        return sympy.sqrt(number) * outside * sympy.sqrt(inside)
    return outside * sympy.sqrt(number * inside)


def real_and_imaginary(number: sympy.Expr) -> tuple[Any, Any]:
    """The parts of a number, in radicals where SymPy would use the cosine of half an angle."""
    parts: Any = number.as_real_imag()
    if not any(part.has(sympy.cos, sympy.sin) for part in parts):
        return parts[0], parts[1]
    real, imaginary = sympy.expand(number**2).as_real_imag()
    size = sympy.sqrt(sympy.expand(real**2 + imaginary**2))
    along, across = (sympy.sign(part.evalf()) for part in parts)
    return along * sympy.sqrt((size + real) / 2), across * sympy.sqrt((size - real) / 2)


def radicands(*expressions: sympy.Expr) -> list[Any]:
    """What stands under a root and holds a symbol."""
    found = {p for e in expressions for p in e.atoms(sympy.Pow) if not p.exp.is_Integer}
    return sorted({p.base for p in found if not p.base.is_number}, key=sympy.default_sort_key)


def _plus_and_minus(squares: list[sympy.Expr]) -> list[sympy.Expr]:
    return [sign * square_root(square) for square in squares for sign in (1, -1)]


def _simplest_form(ring: Ring, coefficients: Sequence[Poly]) -> tuple[Any, Any, list[Poly]]:
    """The polynomial in y, where z = centre + unit y, if that is solvable or shorter."""
    degree, leading = len(coefficients) - 1, coefficients[-1]
    centred = _centred(ring, coefficients)
    scale = _scale(ring, centred)
    reduced = [c / ring.power(scale, degree - k) for k, c in enumerate(centred)]
    is_solvable = degree <= 2 or (degree == 4 and not reduced[1])
    is_shorter = max(degree + 1, sum(map(len, reduced))) < sum(map(len, coefficients))
    if not is_solvable and not is_shorter and scale.is_constant():
        return sympy.S.Zero, sympy.S.One, list(coefficients)
    unit = _shared_number(reduced)
    reduced = [c / unit ** (degree - k) for k, c in enumerate(reduced)]
    centre = ring.expression(-coefficients[-2], leading * degree)
    return centre, ring.expression(scale * unit, leading * degree), reduced


def _shared_number(monic: list[Poly]) -> fmpq:
    """The largest fraction of small primes whose removal from the roots leaves whole numbers."""
    degree, unit = len(monic) - 1, fmpq(1)
    terms = [(n, degree - k) for k, c in enumerate(monic[:-1]) for n in c.coeffs()]
    shared = math.gcd(*(int(n.p) for n, _ in terms)) * math.lcm(*(int(n.q) for n, _ in terms))
    for prime in (prime for prime in _SMALL_PRIMES if terms and shared % prime == 0):
        order = (multiplicity(prime, rational(n)) // k for n, k in terms)
        unit *= fmpq(prime) ** int(min(order))
    return unit


def _centred(ring: Ring, coefficients: Sequence[Poly]) -> list[Poly]:
    """The monic polynomial in y = n c_n z + c_(n-1), which has no term of degree n - 1."""
    *lower, leading = coefficients
    degree = len(lower)
    monic = [
        ring.product(c, ring.power(leading, degree - 1 - k)) * degree ** (degree - k)
        for k, c in enumerate(lower)
    ] + [ring.one]
    shifts = [ring.power(-lower[-1], k) for k in range(degree + 1)]
    return [
        sum(
            (ring.product(monic[k], shifts[k - j]) * math.comb(k, j) for k in range(j, degree + 1)),
            ring.zero,
        )
        for j in range(degree + 1)
    ]


def _scale(ring: Ring, monic: list[Poly]) -> Poly:
    """The largest polynomial that divides every root."""
    degree = len(monic) - 1
    scale = ring.zero
    for k, coefficient in enumerate(monic[:-1]):
        if coefficient:
            parts = (ring.power(f, n // (degree - k)) for f, n in ring.factors(coefficient))
            scale = scale.gcd(ring.product(ring.one, *parts))
    return scale or ring.one
