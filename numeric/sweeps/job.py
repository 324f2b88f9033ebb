"""The work at one point, in a form that can travel to another process or machine."""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from numbers import Complex, Integral
from typing import Any, TypeAlias

import cloudpickle
import mpmath
import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.magnitudes import float_if_it_fits
from gamenoise.numeric.defaults import defaults
from gamenoise.numeric.sweeps.grid import Point
from gamenoise.processes.process import Process

Function: TypeAlias = Callable[..., Any]
# Named results, as nested lists of Python and mpmath numbers or text; or the text of an error.
Outcome: TypeAlias = dict[str, Any] | str


@dataclass(frozen=True)
class Job:
    """`keywords` are the function's own parameters that it gets from the grid, and `seed`.

    `threads` is a point's share of the cores, which simulations take unless told otherwise.
    """

    function: Function
    model: Process
    keywords: frozenset[str]
    seed: int
    threads: int

    def __call__(self, point: Point) -> Outcome:
        try:
            seed = self._seed_at(point)
            offered = {"seed": seed, **point.values}
            keywords = {name: value for name, value in offered.items() if name in self.keywords}
            model = self.model.subs({n: v for n, v in point.values.items() if n in self._names})
            with defaults(seed, self.threads):
                result = self.function(model, **keywords)
            named = result if isinstance(result, Mapping) else {"value": result}
            return {str(name): _plain(value) for name, value in named.items()}
        except Exception as error:
            return describe(error)

    @functools.cached_property
    def pickled(self) -> bytes:
        """By value where need be, so that lambdas and functions of a notebook travel too."""
        content: bytes = cloudpickle.dumps([getattr(self, field.name) for field in fields(self)])
        return content

    def __reduce__(self) -> tuple[Callable[[bytes], "Job"], tuple[bytes]]:
        return _unpickled, (self.pickled,)

    @functools.cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.model.names)

    def _seed_at(self, point: Point) -> int:
        digest = hashlib.sha256(f"{self.seed} {point.key}".encode()).digest()
        return int.from_bytes(digest[:8]) >> 1


def own_parameters(function: Function) -> frozenset[str]:
    """The names of the function's parameters after the model, but for those bound already."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        raise InputError(
            f"A sweep needs a function of the model, such as lambda model: ..., not {function!r}."
        ) from None
    named = (p.name for p in parameters[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return frozenset(named).difference(getattr(function, "keywords", ()))


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


@functools.lru_cache(maxsize=1)
def _unpickled(content: bytes) -> Job:
    return Job(*pickle.loads(content))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuU":
        return value.tolist()
    if hasattr(value, "tolist") and not isinstance(value, np.longdouble):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool | float | complex | str):
        return value
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, sympy.Basic) and not value.is_number:
        return str(value)
    if isinstance(value, Complex | sympy.Expr):
        return _number(value)
    raise InputError(
        f"The function must return numbers, text, arrays of these or a dict of them, not a "
        f"{type(value).__name__}. Return the attributes that you need, as in {{'mean': time.mean}}."
    )


def _number(value: Any) -> Any:
    """A float if one holds the value to its full precision, and else an mpmath number."""
    number = mpmath.mpmathify(value.evalf(17) if isinstance(value, sympy.Expr) else value)
    if number.imag:
        return complex(number)
    return float_if_it_fits(number.real)
