"""Results in the types that strict JSON holds."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import sympy
from sympy.logic.boolalg import BooleanAtom
from sympy.printing.str import StrPrinter

# How SymPy's constants are written if a symbol has the same name.
_SPELT_OUT = {sympy.I: "sqrt(-1)", sympy.E: "exp(1)", sympy.pi: "acos(-1)"}


def json_data(value: Any, names: Collection[str] = ()) -> Any:
    """Formulas and numbers beyond the range of a float become text, and nan and inf None.

    In that text each of the `names` stands for a symbol, and never for a constant.
    """
    if isinstance(value, np.ndarray | np.generic):
        is_finite = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if is_finite else json_data(value.tolist(), names)
    if isinstance(value, Mapping):
        return {str(key): json_data(item, names) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_data(item, names) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BooleanAtom):
        return bool(value)
    if hasattr(value, "tolist"):
        return json_data(value.tolist(), names)
    if isinstance(value, sympy.Basic):
        return str(StrPrinter.doprint(_Printer(names), value))
    return value if value is None or isinstance(value, int | str) else str(value)


class _Printer(StrPrinter):
    """As `str`, but a constant is spelt out if its name is taken."""

    def __init__(self, names: Collection[str]) -> None:
        StrPrinter.__init__(self)
        self._names = names

    def _print(self, expr: Any, **options: Any) -> Any:
        text = super()._print(expr, **options)
        is_constant = isinstance(expr, sympy.Atom) and expr in _SPELT_OUT
        return _SPELT_OUT[expr] if is_constant and text in self._names else text
