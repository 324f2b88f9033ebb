"""What `gamenoise derive --json` prints. A result that the model does not have is null."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.reports.derivation import Derivation
from gamenoise.reports.extras import critical_ratios
from gamenoise.symbolic.networks.homogeneous import HomogeneousTheory
from gamenoise.symbolic.point import Point

_OF_A_POINT = ("jacobian", "eigenvalues", "noise", "covariance", "mean_shift", "resonance")
_OF_A_GRAPH = ("variables", "equations", "conditions", "mode_jacobian", "noise")
_OF_A_THRESHOLD = ("value", "kind", "frequency", "conditions", "implicit", "doubtful")


def derivation_data(derivation: Derivation) -> dict[str, Any]:
    data: dict[str, Any] = {"model": repr(derivation.model)}
    if derivation.homogeneous:
        data["homogeneous"] = _homogeneous(derivation.homogeneous)
    if not derivation.needs_points:
        return data
    theory = derivation.theory
    data |= {
        "time": theory.time,
        "variables": theory.variables,
        "equations": theory.equations.right_sides.flat(),
        "points": [_details(derivation, point) for point in derivation.points],
    }
    if derivation.at is not None:
        return data
    found = derivation.fixed_points
    return data | {
        "fixed_points": [_fields(point, "state", "conditions", "stability") for point in found],
        "families": [
            _fields(family, "state", "conditions", "special") for family in found.families
        ],
        "complete": found.complete,
        "complete_if": found.conditions,
    }


def _homogeneous(theory: HomogeneousTheory) -> dict[str, Any]:
    data = _fields(theory, *_OF_A_GRAPH)
    if len(theory.variables) == 1:
        data |= _fields(theory, "critical", "flip")
    ratios = _if_defined(partial(critical_ratios, theory))
    return data | {"critical_ratios": ratios and [_fields(r, "mu", "value", "x") for r in ratios]}


def _details(derivation: Derivation, point: Point) -> dict[str, Any]:
    def thresholds(name: str) -> list[dict[str, Any]]:
        return [_fields(threshold, *_OF_A_THRESHOLD) for threshold in point.critical(name)]

    return _fields(point, "state", "conditions", "stability", *_OF_A_POINT) | {
        "thresholds": {
            n: _if_defined(partial(thresholds, n)) for n in derivation.parameters_at(point)
        },
        "escape_time": _if_defined(partial(point.escape_time, derivation.region)),
    }


def _fields(result: Any, *names: str) -> dict[str, Any]:
    return {name: _if_defined(partial(getattr, result, name)) for name in names}


def _if_defined(result: Callable[[], Any]) -> Any:
    try:
        return result()
    except (UndefinedError, LimitError):
        return None
