"""A user's own formula against the simulation."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.verify.checks.checker import Checker
from gamenoise.verify.experiments.stationary.base import Linearised, Setting
from gamenoise.verify.fixed_points import stable_points
from gamenoise.verify.quantities import (
    Displacement,
    EscapeTime,
    Fluctuation,
    Quantity,
    Threshold,
    require_quantity,
)
from gamenoise.verify.reporting.repeat_command import command, formula_source
from gamenoise.verify.reporting.report import Report
from gamenoise.verify.theory.formula import Formula
from gamenoise.verify.theory.linear_noise import LinearNoise

# Points are followed from this share of a claimed threshold. At the threshold they are degenerate.
_BESIDE = 0.9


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
    # This refuses bad options at once, and draws the one seed of all examples.
    seed = Checker(model, seed, tolerance, budget, workers).seed
    require_quantity(quantity)
    if isinstance(quantity, Displacement):
        raise InputError("A displacement is a vector, so it takes no formula. Use verify.check.")
    parsed = Formula(formula)

    def held(model: Process) -> Report:
        if isinstance(quantity, Threshold) and quantity.name in model.symbols:
            model = model.subs({quantity.name: _BESIDE * parsed(quantity, model, None)})
        return _held(Checker(model, seed, tolerance, budget, workers), quantity, parsed, at)

    if ranges is None:
        report = held(model)
    else:
        # Hypothesis takes longer to import than many checks take to run.
        from gamenoise.verify.checks.counterexamples import search

        gap = None
        if isinstance(quantity, Fluctuation):
            gap = partial(_largest_gap, quantity, parsed, at, tolerance)
        simulated = isinstance(quantity, Fluctuation | EscapeTime)
        report = search(model, ranges, held, gap, simulated, seed)
    options = {"seed": seed, "ranges": ranges, "tolerance": tolerance, "budget": budget}
    state = getattr(at, "state", at)
    return replace(
        report,
        command=command("claim", model, quantity, formula_source(formula), at=state, **options),
    )


def _held(checker: Checker, quantity: Quantity, formula: Formula, at: Value) -> Report:
    checker.model.require_values(size=not isinstance(quantity, Threshold))
    if not isinstance(quantity, Fluctuation):
        checker.add_row(quantity, at, formula)
        return checker.report("")
    for point in checker.first_few(stable_points(checker.model, at)):
        theory = LinearNoise(point, derived=False)
        home = checker.experiment_at(theory, [quantity], formula)
        checker.rows += checker.stationary_rows(home, theory)
    if len({row.verdict == "disagree" for row in checker.rows}) > 1:
        checker.notes.append("If the formula is meant for one of the points, name it with at=.")
    return checker.report("")


def _largest_gap(
    quantity: Fluctuation, formula: Formula, at: Value, tolerance: float | None, model: Process
) -> float:
    """How many tolerances the formula is from the linear theory, which shows where to simulate."""
    theories = (LinearNoise(point, derived=False) for point in stable_points(model, at))
    experiments = (Linearised(model, Setting(theory, [quantity], formula)) for theory in theories)
    gap = max(experiment.compare(quantity).errors(0).largest for experiment in experiments)
    return gap / (tolerance or quantity.tolerance)
