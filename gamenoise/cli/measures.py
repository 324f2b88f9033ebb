"""What `gamenoise sweep` can work out at a point. Workers import these functions by name."""

import inspect
from collections.abc import Callable, Collection
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from gamenoise import numeric, table, verify
from gamenoise.cli.options import given, refuse
from gamenoise.cli.reading import places
from gamenoise.errors import InputError, UndefinedError
from gamenoise.processes.process import Process
from gamenoise.processes.selection import Selection
from gamenoise.regions import Region
from gamenoise.states import read_state

Results = dict[str, Any]


def point(model: Process, start: Any = None) -> Results:
    """The fixed point nearest to the start, with its variances where it is stable."""
    points = numeric.fixed_points(model)
    if not points:
        raise UndefinedError("No isolated fixed point was found.")
    target = read_state(places.or_uniform(start, model), model.shape)
    nearest = min(points, key=lambda candidate: float(np.linalg.norm(candidate.flat - target)))
    variances = np.full(model.dimension, np.nan)
    if nearest.stability == "stable":
        variances = nearest.covariance.diagonal()
    return {
        "state": nearest.flat,
        "stability": nearest.stability,
        "rate": nearest.slowest_mode.rate,
        "variance": variances,
        "fixed_points": len(points),
    }


def check(model: Process, seed: int, start: Any = None, escape: Region | None = None) -> Results:
    quantities = [verify.EscapeTime(escape)] if escape else None
    report = verify.check(model, seed, at=start, quantities=quantities, workers=1)
    deviations = [abs(row.deviation) for row in report.rows]
    return {"verdict": report.verdict, "largest_deviation": max(deviations, default=np.nan)}


def passage_time(
    model: Process,
    seed: int,
    escape: Region,
    start: Any = None,
    method: Any = "simulate",
    runs: int | None = None,
    duration: str | None = None,
) -> Results:
    start = places.or_uniform(start, model)
    result = numeric.passage_time(model, escape, start, method, runs, seed, 1, duration)
    return {"mean": result.mean, "stderr": result.stderr, "censored": result.censored}


def fixation_probability(model: Process) -> Results:
    return {
        f"{mutant} in {resident}": numeric.fixation_probability(model, mutant, resident)
        for mutant, resident in permutations(model.strategies[0], 2)
    }


def stationary(model: Process) -> Results:
    """The mean state; without mutation, that of the rare-mutation limit."""
    is_absorbed = isinstance(model, Selection) and model.mutation == 0
    solve = numeric.rare_mutation_limit if is_absorbed else numeric.stationary_distribution
    return {"mean": np.concatenate(list(solve(model).mean))}


def lyapunov(model: Process, start: Any, duration: str = "10000") -> Results:
    return {"exponents": numeric.lyapunov_exponents(model, start, duration)}


_MEASURES: dict[str, Callable[..., Results]] = {
    function.__name__.replace("_", "-"): function
    for function in (point, check, passage_time, fixation_probability, stationary, lyapunov)
}


def measure(
    quantity: str | None, start: str | None, escape: str | None, **details: Any
) -> "partial[Results]":
    """The function of a model for a quantity, with the options that were typed for it."""
    quantity = quantity or ("passage-time" if escape else "point")
    typed = given(start=places.read_start(start), escape=places.read_region(escape), **details)
    parameters = inspect.signature(_MEASURES[quantity]).parameters
    refuse(typed.keys() - parameters.keys(), f"the quantity {quantity}")
    for name in parameters.keys() - typed.keys() - {"model", "seed"}:
        if parameters[name].default is inspect.Parameter.empty:
            raise InputError(f"The quantity {quantity} needs the option --{name}.")
    return partial(_MEASURES[quantity], **typed)


def require_values(function: "partial[Results]", model: Process, varied: Collection[str]) -> None:
    """Refuse at once a symbol that every point would lack."""
    optional = set(varied)
    if "r" in varied:
        optional.add("alpha")
    if function.func in (point, lyapunov):
        optional.add("N")
    table.require_values({n: s for n, s in model.symbols.items() if n not in optional})
