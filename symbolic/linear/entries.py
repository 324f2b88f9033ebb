"""The results of the linear theory in implicit form, for when no formula is within the budget.

Most take `discrete`, which is 1 for a map and 0 for a flow, and then the entries of the drift F.
"""

from typing import Any

import sympy

from gamenoise.symbolic.algebra import decimals
from gamenoise.symbolic.algebra.decimals import Matrix
from gamenoise.symbolic.algebra.implicit import Entry


class Eigenvalue(Entry):
    """An eigenvalue of a matrix, by falling real part."""

    letter, latex, is_column = "lambda", r"\lambda", True
    meaning = "the eigenvalues of the linear drift, by falling real part"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        return Matrix(decimals.eigenvalues(Matrix(size, size, numbers)))


class Scalar(Entry):
    """A number that belongs to the whole matrix."""

    @classmethod
    def shape(cls, size: int) -> tuple[int, int]:
        return 1, 1

    def _sympystr(self, printer: Any) -> str:
        return self.letter

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return f"{{{self.latex}}}^{{{exp}}}" if exp else str(self.latex)


class Growth(Scalar):
    """The largest ln |lambda| of a map or Re lambda of a flow."""

    letter, latex = "growth", r"\gamma_{\max}"
    meaning = "the growth rate of the least stable mode"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, *drift = numbers
        rates = decimals.eigenvalues(Matrix(size, size, drift))
        radius = max(abs(1 + rate) for rate in rates)
        return Matrix([sympy.log(radius) if discrete else sympy.re(rates[0])])


class Resonance(Scalar):
    """The frequency of the least damped mode that rotates, or 0."""

    letter, latex = "omega_0", r"\omega_{0}"
    meaning = "the frequency of the least damped rotation"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, *drift = numbers
        rates = decimals.eigenvalues(Matrix(size, size, drift))
        rotating = [rate for rate in rates if sympy.im(rate) > 0]
        if discrete and rotating:
            real, imaginary = max((1 + rate for rate in rotating), key=abs).as_real_imag()
            return Matrix([sympy.atan2(imaginary, real).evalf(decimals.DIGITS)])
        return Matrix([sympy.im(rotating[0]) if rotating else 0])


class Window(Entry):
    """The ends of the range of a in which F - a is stable.

    Row 0 has the lower end and row 1 the upper. Column 1 has |Im| of the eigenvalue that decides.
    """

    letter = "W"
    meaning = "the ends of the stable range of damping, and the imaginary parts there"

    @classmethod
    def shape(cls, size: int) -> tuple[int, int]:
        return 2, 2

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, *drift = numbers
        rates = decimals.eigenvalues(Matrix(size, size, drift))
        parts = [(sympy.re(rate), abs(sympy.im(rate))) for rate in rates]
        if not discrete:
            return Matrix([parts[0], (sympy.oo, 0)])
        if any(turn > 1 for _, turn in parts):
            return Matrix([(1, 0), (0, 0)])
        chords = [(1 + real, sympy.sqrt(1 - turn**2), turn) for real, turn in parts]
        lower = max((middle - half, turn) for middle, half, turn in chords)
        upper = min((middle + half, turn) for middle, half, turn in chords)
        return Matrix([lower, upper])


class Covariance(Entry):
    """The solution of the Lyapunov equation, from `discrete`, F and D."""

    letter = "C"
    meaning = "the solution of the Lyapunov equation for the Jacobian and the noise"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, *matrices = numbers
        drift, noise = _squares(size, matrices)
        return decimals.covariance(drift, noise, bool(discrete))


class Spectrum(Entry):
    """G D G^+, from `discrete`, omega, F and D."""

    letter = "P"
    meaning = "the spectral matrix of the linear process"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, omega, *matrices = numbers
        drift, noise = _squares(size, matrices)
        return decimals.spectrum(drift, noise, omega, bool(discrete))


class Autocorrelation(Entry):
    """J^lag C or exp(J lag) C, from `discrete`, the lag, F and D."""

    letter = "K"
    meaning = "the covariance, carried over the lag by the linear drift"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        discrete, lag, *matrices = numbers
        drift, noise = _squares(size, matrices)
        covariance = decimals.covariance(drift, noise, bool(discrete))
        return decimals.propagated(drift, covariance, lag, bool(discrete))


class Solution(Entry):
    """The m of F m = b, from b and F."""

    letter, is_column = "m", True
    meaning = "the solution of a linear system, such as that for the shift of the mean"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        return decimals.solve(Matrix(size, size, numbers[size:]), Matrix(numbers[:size]))


def _squares(size: int, numbers: list[Any]) -> list[Matrix]:
    return [Matrix(size, size, numbers[k : k + size**2]) for k in range(0, len(numbers), size**2)]
