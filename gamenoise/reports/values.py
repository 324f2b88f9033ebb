"""The theory in floats, at a model's values."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sympy

from gamenoise import numeric
from gamenoise.states import split
from gamenoise.symbolic.typesetting.descriptions.notation import (
    COVARIANCE,
    JACOBIAN,
    MEAN_SHIFT,
    NOISE,
)
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.table import Floats
from gamenoise.verify.reporting.report import describe_state

_MOST_LISTED = 24
_MOST_IN_DETAIL = 3
# Beyond this many coordinates a matrix is no use on paper.
_MOST_COORDINATES = 8
_MOST_FOLLOWED = 40
# The resonance takes all eigenvalues, which is slow beyond this many probabilities.
_MOST_FOR_RESONANCE = 1000
_DUST = 1e-9


def describe_values(
    out: Writer, points: Sequence["numeric.FixedPoint"], parameters: Iterable[str]
) -> None:
    """All points in a table, the thresholds of the first, and the noise at the stable ones."""
    out.table(
        ["Fixed point", "Stability", "Growth rate", "Frequency"],
        (
            [_state(point), point.stability, *_leading_mode(point)]
            for point in points[:_MOST_LISTED]
        ),
    )
    out.note_cut(_MOST_LISTED, len(points), "points, the most mixed first")
    out.say(
        "The growth rate is that of the least stable mode, and the frequency that of the least "
        "damped rotation, both per unit of time."
    )
    dimension = points[0].model.dimension
    if dimension <= _MOST_FOLLOWED:
        for name in parameters:
            with out.unless_refused():
                _thresholds(out, points[0], name)
    if dimension <= _MOST_COORDINATES:
        stable = [point for point in points if point.stability == "stable" and point.flat.max() < 1]
        for point in stable[:_MOST_IN_DETAIL]:
            _noise(out, point)


def _noise(out: Writer, point: "numeric.FixedPoint") -> None:
    variances = abs(point.covariance.diagonal())
    out.say(f"At {_state(point)}, in the coordinates ", point.variables, ":")
    out.matrix(JACOBIAN, point.jacobian)
    out.matrix(NOISE, point.noise)
    out.matrix(COVARIANCE, _without_dust(point.covariance, np.sqrt(np.outer(variances, variances))))
    out.equations([(MEAN_SHIFT, out.box(_without_dust(point.mean_shift, variances).tolist()))])


def _thresholds(out: Writer, point: "numeric.FixedPoint", name: str) -> None:
    found, parameter = point.critical(name), sympy.Symbol(name)
    if not found:
        out.say(
            "No change of stability was found when the first point was followed in ", parameter, "."
        )
        return
    out.say("The first point, followed in ", parameter, ", has these bifurcations:")
    out.table([parameter, "Kind", "Frequency"], ([b.value, b.kind, b.frequency] for b in found))


def _without_dust(values: Floats, scales: Floats) -> Floats:
    """0 for what is no more than the rounding error of numbers of these sizes."""
    return np.where(abs(values) < _DUST * scales, 0, values)


def _state(point: "numeric.FixedPoint") -> str:
    return describe_state(split(point.flat, point.model.shape))


def _leading_mode(point: "numeric.FixedPoint") -> list[Any]:
    is_small = len(point.flat) <= _MOST_FOR_RESONANCE
    rate = 0 if point.stability == "marginal" else point.slowest_mode.rate
    return [rate, point.resonance if is_small else ""]
