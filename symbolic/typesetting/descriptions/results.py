"""Which description a result gets."""

from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any, Protocol, runtime_checkable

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
from gamenoise.symbolic.typesetting.boxes import EMPTY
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

_FORMULA = sympy.Basic | Number | mpmath.mpf
# The first class that a result belongs to decides.
_DESCRIPTIONS: dict[type, Callable[[Writer, Any], None]] = {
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


@runtime_checkable
class _SelfDescribing(Protocol):
    """A result of a higher layer, such as the report of a check."""

    def describe(self, out: Writer) -> None: ...


def describe(out: Writer, result: Any) -> None:
    for kind, description in _DESCRIPTIONS.items():
        if isinstance(result, kind):
            description(out, result)
            return
    match result:
        case Typeset() if isinstance(result, _SelfDescribing):
            result.describe(out)
        case sympy.MatrixBase() | np.ndarray(ndim=2):
            out.matrix(EMPTY, result)
        case str("stable" | "unstable" | "marginal"):
            out.say(result)
        case str():
            out.statements([exact(result, "A formula")])
        case _ if isinstance(result, _FORMULA):
            out.statements([result])
        case tuple() if result and all(map(_is_vector, result)):
            out.statements([sympy.Tuple(*result)])
        case list() | tuple() | np.ndarray(ndim=1) if all(isinstance(r, _FORMULA) for r in result):
            out.statements(result)
        case list() | tuple():
            for item in result:
                describe(out, item)
        case Mapping():
            for key, item in result.items():
                out.say(key, ":")
                describe(out, item)
        case _:
            raise InputError(
                "Only formulas, games, models, results of gamenoise.symbolic and reports of checks "
                f"can be typeset, not a {type(result).__name__}. "
                "Pass one of its parts, such as a matrix."
            )


def _is_vector(item: Any) -> bool:
    """Whether this is one player's part of a state."""
    return type(item) is tuple and all(isinstance(entry, sympy.Expr) for entry in item)
