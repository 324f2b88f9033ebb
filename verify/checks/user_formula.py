"""A user's own formula against the simulation."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.verify.checks.checker import Inquiry
from gamenoise.verify.checks.own_theory import first_few
from gamenoise.verify.experiments import spectra
from gamenoise.verify.experiments.schedule import Schedule
from gamenoise.verify.fixed_points import stable_points
from gamenoise.verify.quantities import (
    Covariance,
    Displacement,
    EscapeTime,
    Fluctuation,
    Mean,
    Quantity,
    Spectrum,
    Threshold,
    require_quantity,
)
from gamenoise.verify.reporting.repeat_command import command, formula_source
from gamenoise.verify.reporting.report import Report
from gamenoise.verify.theory.formula import RADIUS, Formula
from gamenoise.verify.theory.linear_noise import LinearNoise


def claim(
    model: Process,
    quantity: Quantity,
    formula: Value,
    at: Value = None,
    seed: int | None = None,
    *,
    ranges: Mapping[str, tuple[Value, Value]] | None = None,
    tolerance: float | None = None,
    budget: float | None = None,
    workers: int | None = None,
) -> Report:
    """Hold a formula for a quantity against the simulated process.

    The formula is text or SymPy in the model's parameter names and state variables, with `omega`
    for a spectrum's frequency and `radius` for a region's. With `ranges`, such as
    `{"alpha": (0.05, 0.5)}`, Hypothesis searches for values at which it fails, and the report's
    `counterexample` holds simple ones. The other arguments are those of `check`.
    """
    inquiry = Inquiry(model, seed, tolerance, budget, workers)
    require_quantity(quantity)
    if isinstance(quantity, Displacement):
        raise InputError("A displacement is a vector, so it takes no formula. Use verify.check.")
    parsed = Formula(formula)

    def held(model: Process) -> Report:
        if isinstance(quantity, Threshold) and quantity.name in model.symbols:
            # Points are followed from some value, and at the threshold itself they are degenerate.
            model = model.subs({quantity.name: 0.9 * parsed(quantity, model, None)})
        return _held(Inquiry(model, inquiry.seed, tolerance, budget, workers), quantity, parsed, at)

    if ranges is None:
        report = held(model)
    else:
        # Hypothesis takes longer to import than many checks take to run.
        from gamenoise.verify.checks.counterexamples import search

        gap = None
        if isinstance(quantity, Fluctuation):
            gap = partial(_largest_gap, quantity, parsed, at, tolerance)
        simulated = isinstance(quantity, Fluctuation | EscapeTime)
        report = search(model, ranges, held, gap, simulated, inquiry.seed)
    options = {"seed": inquiry.seed, "ranges": ranges, "tolerance": tolerance, "budget": budget}
    state = getattr(at, "state", at)
    return replace(
        report,
        command=command("claim", model, quantity, formula_source(formula), at=state, **options),
    )


def _held(inquiry: Inquiry, quantity: Quantity, formula: Formula, at: Value) -> Report:
    inquiry.model.require_values(size=not isinstance(quantity, Threshold))
    if not isinstance(quantity, Fluctuation):
        inquiry.rows += inquiry.other(quantity, at, formula, portable=RADIUS in formula.names)
        return inquiry.report("")
    for point in first_few(inquiry, stable_points(inquiry.model, at)):
        theory = LinearNoise(point, derived=False)
        suspect = _gap(quantity, formula, theory, inquiry.tolerance) > 1
        inquiry.rows += inquiry.fluctuations(theory, [quantity], formula, suspect)
    if len({row.verdict == "disagree" for row in inquiry.rows}) > 1:
        inquiry.notes.append("If the formula is meant for one of the points, name it with at=.")
    return inquiry.report("")


def _largest_gap(
    quantity: Fluctuation, formula: Formula, at: Value, tolerance: float | None, model: Process
) -> float:
    theories = (LinearNoise(point, derived=False) for point in stable_points(model, at))
    return max(_gap(quantity, formula, theory, tolerance) for theory in theories)


def _gap(
    quantity: Fluctuation, formula: Formula, theory: LinearNoise, tolerance: float | None
) -> float:
    """How many tolerances the formula is from the linear theory. It guides, and never judges."""
    point, model = theory.point, theory.point.model
    claimed, expected = formula(quantity, model, point.flat), theory(quantity, model)
    deviations = np.sqrt(abs(theory.covariance.diagonal()[quantity.coordinates(model)]))
    if isinstance(quantity, Spectrum):
        omega = spectra.frequencies(Schedule.at(point.eigenvalues, model.time == "discrete"))
        claimed, expected = claimed(omega), expected(omega)
    if isinstance(quantity, Mean):
        scale = deviations.sum() / np.sqrt(float(model.size))
    else:
        scale = deviations.prod() if isinstance(quantity, Covariance) else expected
    gap = np.max(abs(claimed - expected) / (scale + np.finfo(float).eps ** 2))
    return float(gap) / (tolerance or quantity.tolerance)
