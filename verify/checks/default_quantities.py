"""What `check` looks at when it is not told."""

import math
from itertools import combinations, permutations

import numpy as np

from gamenoise import numeric
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process
from gamenoise.regions import SlowestMode
from gamenoise.states import totals
from gamenoise.table import Floats
from gamenoise.verify.experiments.passage_times.passage import step_length
from gamenoise.verify.experiments.stationary.base import NEAREST_EDGE, NEGLIGIBLE
from gamenoise.verify.fixed_points import distance_to_edge
from gamenoise.verify.quantities import (
    Covariance,
    Displacement,
    EscapeTime,
    FixationProbability,
    Fluctuation,
    Mean,
    Spectrum,
    Variance,
)
from gamenoise.verify.theory.linear_noise import LinearNoise

# Of each kind of row at one point.
MOST_ROWS = 6
# A spectrum takes a matrix inverse at each of a thousand frequencies.
_MOST_FOR_SPECTRA = 40
# The radius of an escape, in steps of the process.
_ESCAPE_STEPS = 40
# About how far an orbit is followed.
_DISPLACEMENT = 0.1
# Cosines of these frequencies give the uniform state and two that have no symmetry.
_START_FREQUENCIES = (0, 2.4, 3.9)


def stationary_choices(theory: LinearNoise) -> list[list[Fluctuation]]:
    """Sets of quantities, from the fullest to the cheapest."""
    model, variances = theory.point.model, theory.covariance.diagonal()
    edge = distance_to_edge(model, theory.point.flat)
    alive = np.flatnonzero(edge >= NEAREST_EDGE)
    ranked = alive[np.argsort(-_rounded(variances[alive]), kind="stable")]
    moving = [int(k) for k in ranked if variances[k] > NEGLIGIBLE * edge[k] ** 2]
    means: list[Fluctuation] = [Mean(int(k)) for k in sorted(ranked[:MOST_ROWS])]
    ks: list[int | None] = [*sorted(moving[:MOST_ROWS])]
    only_sums: list[list[Fluctuation]] = []
    if len(moving) > MOST_ROWS:
        ks.append(None)
        only_sums.append([Mean(None), Variance(None)])
    moments = [*means, *map(Variance, ks), *_strongest_pairs(theory.covariance, moving)]
    spectra = [Spectrum(k) for k in ks if model.dimension <= _MOST_FOR_SPECTRA]
    return [moments + spectra, moments, *only_sums]


def fixation_choices(model: Process) -> list[FixationProbability]:
    """Pairs of strategies, if the model is one population in which nothing new arises."""
    if not isinstance(model, Population) or len(model.shape) > 1:
        return []
    pure_states = np.eye(model.shape[0])[:, np.newaxis]
    if numeric.diffusion(model, pure_states).any():
        return []
    pairs = sorted(permutations(range(model.shape[0]), 2), key=max)
    return [FixationProbability(*pair) for pair in pairs[:MOST_ROWS]]


def escape_choice(point: numeric.FixedPoint) -> EscapeTime | None:
    """From a region that is many steps wide and still far from the edge, if noise leads out."""
    if not point.flat.all() or point.slowest_mode.noise <= NEGLIGIBLE * point.flat.min() ** 2:
        return None
    radius = min(_ESCAPE_STEPS * step_length(point), point.flat.min() / 4)
    return EscapeTime(SlowestMode(float(f"{radius:.2g}")))


def displacement_choice(model: Process) -> tuple[Displacement, Floats] | None:
    """A short orbit from whichever of a few mixed states moves fastest, if any moves."""
    weights = 2 + np.cos(np.outer(_START_FREQUENCIES, np.arange(sum(model.shape))))
    starts = weights / np.repeat(totals(weights, model.shape), model.shape, axis=-1)
    speeds = _rounded(abs(numeric.velocity(model, starts)).max(-1))
    if speeds.max() < NEGLIGIBLE:
        return None
    duration = float(f"{_DISPLACEMENT / speeds.max():.1g}")
    whole = math.ceil(duration) if model.time == "discrete" else duration
    return Displacement(whole), starts[np.argmax(speeds)]


def _strongest_pairs(covariance: Floats, moving: list[int]) -> list[Covariance]:
    among = sorted(moving[: 10 * MOST_ROWS])
    deviations = np.sqrt(abs(covariance.diagonal()))
    ranked = sorted(
        combinations(among, 2),
        key=lambda pair: -round(abs(covariance[pair]) / deviations[list(pair)].prod(), 6),
    )
    return [Covariance(*pair) for pair in sorted(ranked[:MOST_ROWS])]


def _rounded(values: Floats) -> Floats:
    """So that rounding errors do not decide between equals."""
    return values.astype(np.float32).astype(float)
