"""The mean time to leave a region, by whichever approximation suits the case."""

import math

import mpmath

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.numeric.passage.reach import require_way_out
from gamenoise.processes.process import Process
from gamenoise.regions import Region
from gamenoise.table import Floats
from gamenoise.verify.prediction.closed_form import closed_form
from gamenoise.verify.prediction.extrapolation import extrapolated
from gamenoise.verify.prediction.galerkin import galerkin
from gamenoise.verify.prediction.matching import matched
from gamenoise.verify.prediction.one_dimensional import wkb_quadrature
from gamenoise.verify.prediction.problem import Problem
from gamenoise.verify.prediction.result import Prediction
from gamenoise.verify.prediction.sampling import sampled_linear

MAX_DIMENSION = 300
# An answer says nothing if the logarithm of its error exceeds both this and its own.
_HOPELESS = 30

# Each method, and the error of the best answer so far above which it is tried.
_METHODS = (
    (wkb_quadrature, 0.0),
    (closed_form, 0.03),
    (matched, 0.02),
    (galerkin, 0.02),
    (sampled_linear, 0.06),
    (extrapolated, 1.0),
)


def predict_escape(model: Process, region: Region, start: Floats) -> Prediction:
    """The answer with the smallest estimated error, for runs from a flat `start`."""
    problem = Problem.of(model, region, start)
    if problem.edge.crossed(problem.edge.centre):
        return Prediction(0.0, "starting outside the region")
    require_way_out(model, problem.edge)
    _require_tractable(problem)
    best, error = None, math.inf
    for method, threshold in _METHODS:
        found = method(problem) if error > threshold else None
        if found and found.error is not None and found.error < error:
            best, error = found, found.error
    if best is None or error > max(_HOPELESS, mpmath.log(best.value)):
        raise UndefinedError(
            f"Theory gives no time for {region!r} here: the deterministic dynamics do not lead "
            "there from this start, and noise does so too rarely, if ever, for the approximations "
            'to hold. Use numeric.passage_time, with method="splitting" for a rare escape.'
        )
    return best


def _require_tractable(problem: Problem) -> None:
    if problem.dimension > MAX_DIMENSION:
        raise LimitError(
            f"Escape times are predicted in up to {MAX_DIMENSION} coordinates, not "
            f'{problem.dimension}. Use SlowestMode with method="linear", or numeric.passage_time.'
        )
    if not (problem.motion.velocity(problem.start).any() or problem.linear.noise.any()):
        raise UndefinedError("Nothing moves a run from this start. Start inside the simplex.")
    shape, weights = problem.model.shape, problem.edge.weights
    if problem.edge.kind == "extinction" and problem.absorbing and weights.sum() == len(shape):
        raise UndefinedError(
            "The one strategy whose extinction is awaited can also take over for good, so the mean "
            "time is infinite. Use Fixation(), or Extinction() of any strategy."
        )
