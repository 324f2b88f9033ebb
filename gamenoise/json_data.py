"""Results in the types that strict JSON holds."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy.logic.boolalg import BooleanAtom


def json_data(value: Any) -> Any:
    """Formulas and numbers beyond the range of a float become text, and nan and inf None."""
    if isinstance(value, np.ndarray | np.generic):
        is_finite = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if is_finite else json_data(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_data(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BooleanAtom):
        return bool(value)
    if hasattr(value, "tolist"):
        return json_data(value.tolist())
    return value if value is None or isinstance(value, int | str) else str(value)
