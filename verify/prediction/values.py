"""`predict`: from a quantity to the theory that gives it."""

from typing import Literal, get_args

from gamenoise import numeric
from gamenoise.errors import unknown_name
from gamenoise.expressions import Value
from gamenoise.processes.process import Process, require_process
from gamenoise.states import independent, nested
from gamenoise.verify.experiments.thresholds import no_threshold
from gamenoise.verify.fixed_points import candidates, stable_points, starting_state
from gamenoise.verify.prediction.choice import predict_escape
from gamenoise.verify.prediction.result import Prediction
from gamenoise.verify.quantities import (
    Displacement,
    EscapeTime,
    FixationProbability,
    Fluctuation,
    Quantity,
    Threshold,
    require_quantity,
)
from gamenoise.verify.theory.linear_noise import LinearNoise

Method = Literal["best", "linear"]


def predict(
    model: Process, quantity: Quantity, at: Value = None, method: Method = "best"
) -> Prediction:
    """The best number that theory gives for a quantity, and the method that gave it.

    `at` is the fixed point, or the start of an `EscapeTime` or a `Displacement`; by default the
    most mixed fixed point. An escape time comes with an estimate of its `error`, and with a
    `caveat` where that may reach 10%. `method="linear"` gives the plain formula instead: Eq. 13
    or 46 of Realpe-Gomez et al., without any correction.
    """
    require_process(model, "A prediction")
    require_quantity(quantity)
    if method not in get_args(Method):
        raise unknown_name("method", method, get_args(Method))
    if isinstance(quantity, Fluctuation):
        theory = LinearNoise(stable_points(model, at)[0], derived=False)
        return Prediction(theory(quantity, model), "the linear noise approximation")
    if isinstance(quantity, FixationProbability):
        chance = numeric.fixation_probability(model, quantity.mutant, quantity.resident)
        return Prediction(chance, "the exact fixation probability")
    if isinstance(quantity, Threshold):
        return Prediction(_threshold(model, quantity, at), "following the fixed point")
    start = starting_state(model, at)
    state = nested(start, model.shape)
    if isinstance(quantity, Displacement):
        orbit = numeric.trajectory(model, state, quantity.duration, every=quantity.duration)
        moved = (orbit.states[-1] - start)[independent(model.shape)]
        return Prediction(moved, "the deterministic orbit")
    assert isinstance(quantity, EscapeTime)
    if method == "best":
        return predict_escape(model, quantity.region, start)
    time = numeric.at(model, state).escape_time(quantity.region)
    return Prediction(time, "the plain formula of the linear theory")


def _threshold(model: Process, quantity: Threshold, at: Value) -> float:
    """Of the first point that has any, the threshold nearest to the parameter's present value."""
    name = quantity.name
    # Points are followed over the whole range, so any value will do to find them.
    model = model.subs({name: "1/2"}) if name in model.symbols else model
    for point in candidates(model, at):
        found = numeric.at(model, point.state, quantity.time).critical(name)
        if found:
            present = float(model.value(name))
            values = (float(threshold.value) for threshold in found)
            return min(values, key=lambda value: abs(value - present))
    raise no_threshold(quantity)
