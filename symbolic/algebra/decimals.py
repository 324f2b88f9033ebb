"""Linear algebra on numbers that have no short exact form, at high precision and of any size."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy
from flint import acb, acb_mat, arb, arb_mat, ctx, fmpq, fmpq_poly

from gamenoise.errors import InputError, UndefinedError
from gamenoise.symbolic.algebra.trees import leaves

DIGITS = 30
# What rounding may leave of a 0 among decimals of ordinary size.
ROUNDING = 10.0 ** (5 - DIGITS)
BITS = 256
_NEGLIGIBLE = 1e-50
_DOUBLINGS = 200
_PRECISION_LOCK = threading.RLock()

Matrix = sympy.ImmutableMatrix


def is_rounded(*expressions: sympy.Basic) -> bool:
    """Whether any number in the expressions is a decimal."""
    return any(leaf.is_Float for leaf in leaves(*expressions))


def fraction(number: sympy.Expr) -> fmpq:
    """A real number as a fraction: itself, or one that is right to twice DIGITS."""
    exact: Any = number
    if not number.is_Rational:
        exact = sympy.Rational(number if number.is_Float else number.evalf(2 * DIGITS))
    return fmpq(exact.p, exact.q)


def rational(number: fmpq) -> Any:
    """FLINT's fraction as SymPy's."""
    return sympy.Rational(int(number.p), int(number.q))


def polynomial_roots(coefficients: Sequence[sympy.Expr], bits: int = BITS) -> list[sympy.Expr]:
    """The roots with repeats, the real ones first and rising. The constant term comes first."""
    with _precision(bits + 10):
        found: Any = fmpq_poly([fraction(c) for c in coefficients]).complex_roots()
        digits = DIGITS if bits == BITS else bits * 3 // 10 + 3
        # A part whose interval holds 0 is 0: rounding must not push a root off an axis.
        parts = [[arb(0) if p.contains(0) else p for p in (z.real, z.imag)] for z, _ in found]
        roots = [_decimal(acb(*pair), digits) for pair in parts]
    repeated = [root for root, (_, count) in zip(roots, found, strict=True) for _ in range(count)]
    return sorted(repeated, key=lambda z: (abs(sympy.im(z)), sympy.re(z), -sympy.im(z)))


def eigenvalues(matrix: Matrix) -> list[sympy.Expr]:
    """By falling real part."""
    with _precision(BITS):
        balls = _balls(matrix)
        floor = _largest(balls) * 10.0 ** (2 - DIGITS)
        found = acb_mat(balls).eig(algorithm="approx")
        parts = [
            [p.mid() if abs(p.mid()) > floor else arb(0) for p in (z.real, z.imag)] for z in found
        ]
        parts.sort(key=lambda pair: (-float(pair[0]), -float(pair[1])))
        return [_decimal(acb(*pair)) for pair in parts]


def solve(matrix: Matrix, right: Matrix) -> Matrix:
    """The x of matrix x = right."""
    with _precision(BITS):
        return _decimals(_inverse(_balls(matrix)) * _balls(right))


def covariance(drift: Matrix, noise: Matrix, discrete: bool) -> Matrix:
    """The sum over k of A^k D (A^k)^T, by doubling. Cayley's transform turns a flow into a map."""
    with _precision(BITS):
        step, total, identity = _balls(drift), _balls(noise), _balls(sympy.eye(drift.rows))
        if discrete:
            step += identity
        else:
            rate = _largest(step)
            inverse = _inverse(identity * rate - step)
            total = inverse * total * inverse.transpose() * (2 * rate)
            step = inverse * (identity * rate + step)
        for _ in range(_DOUBLINGS):
            total, step = (total + step * total * step.transpose()).mid(), (step * step).mid()
            if _largest(step) < _NEGLIGIBLE:
                return _decimals((total + total.transpose()) / 2)
    raise UndefinedError(
        "No stationary covariance: the fixed point is not stable at these values. "
        "Choose values that meet point.stability."
    )


def spectrum(drift: Matrix, noise: Matrix, omega: sympy.Expr, discrete: bool) -> Matrix:
    """G D G^+, with G = (exp(i omega) - 1 - F)^-1 for a map and (i omega - F)^-1 for a flow."""
    with _precision(BITS):
        turn = acb(0, _ball(omega))
        shift = acb_mat(_balls(sympy.eye(drift.rows))) * (turn.expm1() if discrete else turn)
        response = _inverse(shift - acb_mat(_balls(drift)))
        power = response * acb_mat(_balls(noise)) * response.conjugate().transpose()
        for k in range(drift.rows):
            power[k, k] = power[k, k].real
        return _decimals(power)


def propagated(drift: Matrix, matrix: Matrix, lag: sympy.Expr, discrete: bool) -> Matrix:
    """(1 + F)^lag M for a map, and exp(F lag) M for a flow."""
    if lag < 0 or (discrete and float(lag) % 1):
        raise InputError(
            f"A symbolic lag stands for one that is at least 0, and whole for a map, not {lag}. "
            "Pass the number itself to point.autocorrelation."
        )
    with _precision(BITS):
        if discrete:
            return _decimals(_balls(drift + sympy.eye(drift.rows)) ** int(lag) * _balls(matrix))
        return _decimals((_balls(drift) * _ball(lag)).exp() * _balls(matrix))


@contextmanager
def _precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads take turns."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def _inverse(matrix: Any) -> Any:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise UndefinedError(
            "The fixed point is not stable at these values. Choose ones that meet point.stability."
        ) from None


def _largest(matrix: arb_mat) -> arb:
    return max(abs(entry.mid()) for entry in matrix.entries())


def _ball(number: Any) -> arb:
    if number.is_Rational:
        return arb(fraction(number)).mid()
    negative, mantissa, exponent, _ = sympy.Float(number.evalf(2 * DIGITS), 2 * DIGITS)._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), exponent))


def _balls(matrix: Any) -> arb_mat:
    return arb_mat(matrix.rows, matrix.cols, [_ball(entry) for entry in matrix.flat()])


def _decimal(ball: Any, digits: int = DIGITS) -> sympy.Expr:
    pairs = (map(int, part.mid().man_exp()) for part in (ball.real, ball.imag))
    real, imaginary = (sympy.Float(m, digits) * sympy.Float(2, digits) ** e for m, e in pairs)
    number: sympy.Expr = real + sympy.I * imaginary if imaginary else real
    return number


def _decimals(matrix: Any) -> Matrix:
    return Matrix(matrix.nrows(), matrix.ncols(), [_decimal(entry) for entry in matrix.entries()])
