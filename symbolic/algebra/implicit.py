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
            return _root(index, coefficients, decimals.BITS)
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
        # A function's own constructor would inspect all the arguments anew for each entry.
        arguments = sympy.Integer(size), *given
        return Matrix(*cls.shape(size), lambda i, j: sympy.Expr.__new__(cls, i, j, *arguments))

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
