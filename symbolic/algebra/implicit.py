"""Results that have no readable closed form. They print short, and become numbers under `subs`."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import sympy

from gamenoise.symbolic.algebra import decimals
from gamenoise.symbolic.algebra.decimals import Matrix


class Implicit(sympy.Function):
    """A quantity that is defined by an equation in its arguments."""

    def _eval_is_commutative(self) -> bool:
        return True


def is_implicit(result: Any) -> bool:
    """Whether an expression, a matrix or a list holds a quantity without a closed form."""
    if isinstance(result, sympy.Basic):
        return bool(result.has(Implicit))
    return isinstance(result, list | tuple) and any(map(is_implicit, result))


class Root(Implicit):
    """`Root(k, c0, c1, ...)`: root k of c0 + c1 z + ..., the real ones first and rising."""

    @classmethod
    def eval(cls, index: Any, *coefficients: Any) -> Any:
        if all(c.is_number for c in coefficients) and not all(c.is_Rational for c in coefficients):
            return _root(index, coefficients, 256)
        return None

    @property
    def polynomial(self) -> sympy.Expr:
        z = sympy.Dummy("z") if "z" in map(str, self.free_symbols) else sympy.Symbol("z")
        return sympy.Add(*(c * z**power for power, c in enumerate(self.args[1:])))

    @staticmethod
    def _imp_(index: int, *coefficients: Any) -> Any:
        """What `lambdify` calls."""
        *lower, leading = np.broadcast_arrays(*coefficients)
        companion = np.zeros((*leading.shape, len(lower), len(lower))) + np.eye(len(lower), k=-1)
        companion[..., -1] = np.nan_to_num(-np.stack(lower, -1) / leading[..., np.newaxis])
        roots = np.linalg.eigvals(companion)
        order = np.lexsort((-roots.imag, roots.real, abs(roots.imag)))
        return np.take_along_axis(roots, order, -1)[..., index]

    def _eval_evalf(self, prec: int) -> Any:
        return _root(self.args[0], self.args[1:], prec) if self.is_number else None

    def _eval_is_real(self) -> bool | None:
        return bool(self.evalf().is_real) if self.is_number else None

    def _sympystr(self, printer: Any) -> str:
        return f"Root({printer._print(self.polynomial)}, {self.args[0]})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        index, polynomial = int(str(self.args[0])), printer._print(self.polynomial)
        return rf"\operatorname{{root}}_{{{index + 1}}}\left({polynomial}\right){power}"


@lru_cache(maxsize=256)
def _roots(coefficients: tuple[Any, ...], bits: int) -> list[sympy.Expr]:
    return decimals.polynomial_roots(coefficients, bits)


def _root(index: Any, coefficients: tuple[Any, ...], bits: int) -> Any:
    roots = _roots(coefficients, bits)
    # A root goes to infinity where the leading coefficient vanishes.
    return roots[index] if index < len(roots) else sympy.zoo


class Entry(Implicit):
    """An entry of a matrix. The arguments are its place, the dimension, and what `solved` takes."""

    letter: ClassVar[str]
    # What a reader is told that the letter stands for.
    meaning: ClassVar[str]
    latex: ClassVar[str | None] = None
    is_column: ClassVar[bool] = False

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        """The whole matrix, from numbers."""
        raise NotImplementedError

    @classmethod
    def matrix(cls, size: int, *parts: Iterable[Any]) -> Matrix:
        """All entries: as decimals if the parts hold no symbols."""
        given = [sympy.sympify(entry, strict=True) for part in parts for entry in part]
        if all(entry.is_number for entry in given):
            return cls.solved(size, *given)
        return Matrix(*cls.shape(size), lambda i, j: cls(i, j, size, *given, evaluate=False))

    @classmethod
    def shape(cls, size: int) -> tuple[int, int]:
        return size, 1 if cls.is_column else size

    @classmethod
    def eval(cls, row: Any, column: Any, size: Any, *given: Any) -> Any:
        if all(entry.is_number for entry in given):
            return _solved(cls, int(size), given)[row, column]
        return None

    @classmethod
    def _imp_(cls, *arguments: Any) -> Any:
        """What `lambdify` calls."""
        # np.vectorize takes at most 64 arguments.
        arrays = np.broadcast_arrays(*arguments)
        cases = zip(*(array.ravel().tolist() for array in arrays), strict=True)
        found = np.reshape([complex(cls(*case)) for case in cases], arrays[0].shape)
        return np.real_if_close(found, tol=1e-300)[()]

    @property
    def place(self) -> tuple[Any, ...]:
        return self.args[: 1 if self.is_column else 2]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.letter}{list(self.place)}"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        subscript = ",".join(str(index + 1) for index in self.place)
        return f"{self.latex or self.letter}_{{{subscript}}}" + (f"^{{{exp}}}" if exp else "")


@lru_cache(maxsize=16)
def _solved(kind: type[Entry], size: int, numbers: tuple[Any, ...]) -> Matrix:
    return kind.solved(size, *numbers)


def _squares(size: int, numbers: tuple[Any, ...]) -> list[Matrix]:
    return [Matrix(size, size, numbers[k : k + size**2]) for k in range(0, len(numbers), size**2)]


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
    """The largest ln |lambda| of a map or Re lambda of a flow, from 1 or 0 for these, and F."""

    letter, latex = "growth", r"\gamma_{\max}"
    meaning = "the growth rate of the least stable mode"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        rates = decimals.eigenvalues(Matrix(size, size, numbers[1:]))
        radius = max(abs(1 + rate) for rate in rates)
        return Matrix([sympy.log(radius) if numbers[0] else sympy.re(rates[0])])


class Resonance(Scalar):
    """The frequency of the least damped mode that rotates, from 1 for a map or 0, and F."""

    letter, latex = "omega_0", r"\omega_{0}"
    meaning = "the frequency of the least damped rotation"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        rates = decimals.eigenvalues(Matrix(size, size, numbers[1:]))
        rotating = [rate for rate in rates if sympy.im(rate) > 0]
        if numbers[0] and rotating:
            real, imaginary = max((1 + rate for rate in rotating), key=abs).as_real_imag()
            return Matrix([sympy.atan2(imaginary, real).evalf(decimals.DIGITS)])
        return Matrix([sympy.im(rotating[0]) if rotating else 0])


class Window(Entry):
    """The ends of the range of a in which G - a is stable, from 1 for a map or 0, and G.

    Row 0 has the lower end and row 1 the upper. Column 1 has |Im| of the eigenvalue that decides.
    """

    letter = "W"
    meaning = "the ends of the stable range of damping, and the imaginary parts there"

    @classmethod
    def shape(cls, size: int) -> tuple[int, int]:
        return 2, 2

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        rates = decimals.eigenvalues(Matrix(size, size, numbers[1:]))
        parts = [(sympy.re(rate), abs(sympy.im(rate))) for rate in rates]
        if not numbers[0]:
            return Matrix([parts[0], (sympy.oo, 0)])
        if any(turn > 1 for _, turn in parts):
            return Matrix([(1, 0), (0, 0)])
        chords = [(1 + real, sympy.sqrt(1 - turn**2), turn) for real, turn in parts]
        lower = max((middle - half, turn) for middle, half, turn in chords)
        upper = min((middle + half, turn) for middle, half, turn in chords)
        return Matrix([lower, upper])


class Covariance(Entry):
    """The solution of the Lyapunov equation, from 1 for a map or 0 for a flow, F and D."""

    letter = "C"
    meaning = "the solution of the Lyapunov equation for the Jacobian and the noise"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        drift, noise = _squares(size, numbers[1:])
        return decimals.covariance(drift, noise, bool(numbers[0]))


class Spectrum(Entry):
    """G D G^+, from 1 for a map or 0 for a flow, omega, F and D."""

    letter = "P"
    meaning = "the spectral matrix of the linear process"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        drift, noise = _squares(size, numbers[2:])
        return decimals.spectrum(drift, noise, numbers[1], bool(numbers[0]))


class Propagator(Entry):
    """J^lag or exp(J lag), from 1 for a map or 0 for a flow, the lag and F."""

    letter, latex = "Phi", r"\Phi"
    meaning = "the propagator of the linear drift over the lag"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        return decimals.propagator(Matrix(size, size, numbers[2:]), numbers[1], bool(numbers[0]))


class Solution(Entry):
    """The m of F m = b, from b and F."""

    letter, is_column = "m", True
    meaning = "the solution of a linear system, such as that for the shift of the mean"

    @staticmethod
    def solved(size: int, *numbers: Any) -> Matrix:
        return decimals.solve(Matrix(size, size, numbers[size:]), Matrix(numbers[:size]))
