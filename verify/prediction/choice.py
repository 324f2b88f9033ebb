"""Which approximation gives the mean time to leave a region.

Every method gives a time and the size of each effect that it leaves out, which `effects.py` turns
into an estimate of its error. The methods that apply are tried in order until one is good enough,
and the last resorts only if the answer would carry a caveat. The smallest error wins, and is raised
if another fair answer is further off than both errors explain.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.numeric.passage.reach import require_way_out
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process
from gamenoise.regions import Region
from gamenoise.table import Floats
from gamenoise.verify.prediction.effects import DISAGREEMENT, Estimate
from gamenoise.verify.prediction.methods.closed_form import closed_form
from gamenoise.verify.prediction.methods.extrapolation import extrapolated
from gamenoise.verify.prediction.methods.galerkin import galerkin
from gamenoise.verify.prediction.methods.matching import drift_leads, matched
from gamenoise.verify.prediction.methods.sampling import sampled_linear
from gamenoise.verify.prediction.methods.wkb import wkb_quadrature
from gamenoise.verify.prediction.problem import Problem
from gamenoise.verify.prediction.result import TRUSTED, Prediction

GOOD_ENOUGH = 0.02
MAX_DIMENSION = 300
# Polynomials are affordable in so many coordinates: near the start, and over the whole simplices.
MAX_GALERKIN_NEAR, MAX_GALERKIN_WHOLE = 24, 4
# An answer with a larger error than this casts no doubt on a better one.
_FAIR = 0.2
# An answer says nothing if the error of ln(time) exceeds both this and so many times ln(time).
_HOPELESS_ERROR, _HOPELESS_RATIO = 30, 10


class Method(NamedTuple):
    """Where a method applies it may still give None, as when it does not converge."""

    solve: Callable[[Problem], Estimate | None]
    applies: Callable[[Problem], bool]


def _two_strategies(problem: Problem) -> bool:
    is_population = isinstance(problem.model, Population)
    return is_population and problem.dimension == 1 and problem.linear.smooth


def _diffuses_near_start(problem: Problem) -> bool:
    return problem.edge.radial and problem.linear.smooth


def _diffuses_to_edge(problem: Problem) -> bool:
    return (
        problem.ends_at_edge and problem.dimension <= MAX_GALERKIN_WHOLE and problem.motion.smooth
    )


def _fits_polynomials(problem: Problem) -> bool:
    is_near = _diffuses_near_start(problem) and problem.dimension <= MAX_GALERKIN_NEAR
    return is_near or _diffuses_to_edge(problem)


def _climbs_to_edge(problem: Problem) -> bool:
    return _diffuses_to_edge(problem) and problem.barrier_to_edge > 0


METHODS = (
    Method(wkb_quadrature, _two_strategies),
    Method(closed_form, _diffuses_near_start),
    Method(matched, drift_leads),
    Method(galerkin, _fits_polynomials),
)
LAST_RESORTS = (
    Method(sampled_linear, lambda problem: problem.edge.radial),
    Method(extrapolated, _climbs_to_edge),
)


def predict_escape(model: Process, region: Region, start: Floats) -> Prediction:
    """The best answer for runs from a flat `start`."""
    problem = Problem.of(model, region, start)
    if problem.edge.crossed(problem.edge.centre):
        return Prediction(0.0, "starting outside the region")
    require_way_out(model, problem.edge)
    _require_tractable(problem)
    best = _best_estimate(problem)
    if best is None:
        raise UndefinedError(
            f"Theory gives no time for {region!r} here: the deterministic dynamics do not lead "
            "there from this start, and no approximation covers the way that noise takes. "
            'Use numeric.passage_time, with method="splitting" for a rare escape.'
        )
    if best.error > max(_HOPELESS_ERROR, _HOPELESS_RATIO * best.log_time):
        raise UndefinedError(
            f"Theory gives no time for {region!r} here, not even its logarithm, because "
            f"{best.prediction.main_cause}. Take a smaller region, or use numeric.passage_time."
        )
    return best.prediction


def _best_estimate(problem: Problem) -> Estimate | None:
    answers, error = [], math.inf
    for methods, enough in ((METHODS, GOOD_ENOUGH), (LAST_RESORTS, TRUSTED)):
        for method in methods:
            if error > enough and method.applies(problem) and (found := method.solve(problem)):
                answers.append(found)
                error = min(error, found.error)
    if math.isinf(error):
        return None
    best = min(answers, key=lambda answer: answer.error)
    unexplained = max(
        abs(other.log_time - best.log_time) - other.error - best.error
        for other in answers
        if other is best or other.error < _FAIR
    )
    if unexplained <= 0:
        return best
    return replace(best, sizes={**best.sizes, DISAGREEMENT: unexplained})


def _require_tractable(problem: Problem) -> None:
    if problem.dimension > MAX_DIMENSION:
        raise LimitError(
            f"Escape times are predicted in up to {MAX_DIMENSION} coordinates, not "
            f'{problem.dimension}. Use SlowestMode with method="linear", or numeric.passage_time.'
        )
    if not (problem.motion.velocity(problem.start).any() or problem.linear.noise.any()):
        raise UndefinedError("Nothing moves a run from this start. Start inside the simplex.")
    awaits_one = problem.edge.weights.sum() == len(problem.model.shape)
    if problem.edge.kind == "extinction" and problem.absorbing and awaits_one:
        raise UndefinedError(
            "The one strategy whose extinction is awaited can also take over for good, so the mean "
            "time is infinite. Use Fixation(), or Extinction() of any strategy."
        )
