"""Which description a result gets."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Number
from typing import Any

import mpmath
import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import exact
from gamenoise.game import Game
from gamenoise.processes.process import Process
from gamenoise.symbolic.escape.formulas import Asymptote
from gamenoise.symbolic.escape.from_point import EscapeFormula
from gamenoise.symbolic.networks.homogeneous import HomogeneousTheory
from gamenoise.symbolic.networks.thresholds import CriticalRatio
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.populations.fixation_series import WeakSelection
from gamenoise.symbolic.populations.master_equation import FokkerPlanck, MasterEquation
from gamenoise.symbolic.rest.points import Family, FixedPoints
from gamenoise.symbolic.theory import Equations, Theory
from gamenoise.symbolic.thresholds.bifurcations import Threshold
from gamenoise.symbolic.thresholds.freeing import Thresholds
from gamenoise.symbolic.typesetting.descriptions import (
    dynamics,
    escapes,
    networks,
    points,
    populations,
    thresholds,
)
from gamenoise.symbolic.typesetting.descriptions.games import describe_game
from gamenoise.symbolic.typesetting.descriptions.models import describe_model
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.symbolic.typesetting.writer import Writer

_FORMULA = (sympy.Basic, Number, mpmath.mpf)
_STABILITIES = ("stable", "unstable", "marginal")


def describe(out: Writer, result: Any) -> None:
    """The nearest of the result's classes that has a description decides."""
    kind = next((kind for kind in type(result).__mro__ if kind in _DESCRIPTIONS), None)
    if kind is not None:
        _DESCRIPTIONS[kind](out, result)
    elif isinstance(result, _FORMULA):
        _formula(out, result)
    elif isinstance(result, Mapping):
        _mapping(out, result)
    else:
        _self_describing(out, result)


def _self_describing(out: Writer, result: Any) -> None:
    """A result of a higher layer, such as the report of a check, brings its own description."""
    if not (isinstance(result, Typeset) and hasattr(result, "describe")):
        raise InputError(
            "Only formulas, games, models, results of gamenoise.symbolic and reports of checks "
            f"can be typeset, not a {type(result).__name__}. "
            "Pass one of its parts, such as a matrix."
        )
    result.describe(out)


def _formula(out: Writer, formula: Any) -> None:
    out.statements([formula])


def _text(out: Writer, text: str) -> None:
    if text in _STABILITIES:
        out.say(text)
    else:
        _formula(out, exact(text, "A formula"))


def _array(out: Writer, array: Any) -> None:
    if array.ndim == 2:
        out.bare_matrix(array)
    else:
        describe(out, list(array) if array.ndim else array.item())


def _sequence(out: Writer, items: list[Any] | tuple[Any, ...]) -> None:
    if isinstance(items, tuple) and items and all(map(_is_vector, items)):
        _formula(out, sympy.Tuple(*items))
    elif all(isinstance(item, _FORMULA) and not _is_matrix(item) for item in items):
        out.statements(items)
    else:
        _reserve_all(out, items)
        for item in items:
            _next_result(out, item)


def _mapping(out: Writer, items: Mapping[Any, Any]) -> None:
    _reserve_all(out, items.values())
    for key, item in items.items():
        out.say(key, ":")
        _next_result(out, item)


def _reserve_all(out: Writer, items: Iterable[Any]) -> None:
    """An early result must not take for a letter of its own what a later one has as a symbol."""
    for item in items:
        model = item if isinstance(item, Process) else getattr(item, "model", None)
        out.names.reserve(model.names if model else getattr(item, "free_symbols", ()))


def _next_result(out: Writer, result: Any) -> None:
    out.abbreviations.offer({})
    describe(out, result)


def _is_matrix(item: Any) -> bool:
    return isinstance(item, sympy.MatrixBase)


def _is_vector(item: Any) -> bool:
    """Whether this is one player's part of a state."""
    return type(item) is tuple and all(isinstance(entry, sympy.Expr) for entry in item)


_DESCRIPTIONS: dict[type, Callable[[Writer, Any], None]] = {
    str: _text,
    sympy.MatrixBase: Writer.bare_matrix,
    np.ndarray: _array,
    list: _sequence,
    tuple: _sequence,
    Game: describe_game,
    Process: describe_model,
    Theory: dynamics.describe_theory,
    Equations: dynamics.describe_equations,
    FixedPoints: dynamics.describe_fixed_points,
    Family: dynamics.describe_family,
    Point: points.describe_point,
    Thresholds: thresholds.describe_thresholds,
    Threshold: thresholds.describe_threshold,
    EscapeFormula: escapes.describe_escape,
    Asymptote: escapes.describe_asymptote,
    MasterEquation: populations.describe_master_equation,
    FokkerPlanck: populations.describe_fokker_planck,
    WeakSelection: populations.describe_weak_selection,
    HomogeneousTheory: networks.describe_network,
    CriticalRatio: networks.describe_critical_ratio,
}
