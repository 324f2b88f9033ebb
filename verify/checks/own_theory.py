"""The derived theory of a model against its simulation."""

from collections.abc import Sequence

from gamenoise import numeric
from gamenoise.errors import GameNoiseError, InputError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.states import nested, split
from gamenoise.table import Floats
from gamenoise.verify.checks import default_quantities
from gamenoise.verify.checks.checker import Checker
from gamenoise.verify.experiments.stationary.base import NEAREST_EDGE
from gamenoise.verify.fixed_points import candidates, distance_to_edge, stable_points
from gamenoise.verify.quantities import Fluctuation, Quantity, require_quantity
from gamenoise.verify.reporting.repeat_command import command
from gamenoise.verify.reporting.report import Report, Row, describe_state
from gamenoise.verify.theory.linear_noise import MAX_DERIVED, LinearNoise, is_derived, require_small


def check(
    model: Process,
    seed: int | None = None,
    *,
    at: Value = None,
    quantities: Sequence[Quantity] | None = None,
    tolerance: float | None = None,
    budget: float | None = None,
    workers: int | None = None,
) -> Report:
    """Hold the derived theory against the simulated process, in all that applies to the model.

    That is the means, covariances and spectra at stable points, the escape from a mixed point that
    is not stable, and fixation probabilities; failing all of these, a stretch of the orbit. `at`
    picks one point and `quantities` what to check. `tolerance` is a fraction, by default that of
    each quantity. `budget` bounds the work for each point, in units of about a second of one core.
    """
    checker = Checker(model, seed, tolerance, budget, workers)
    model.require_values()
    if quantities is None:
        _check_all(checker, at)
    else:
        _check_given(checker, quantities, at)
    if not is_derived(model):
        checker.notes.append(
            f"With more than {MAX_DERIVED} coordinates the theory is worked out in floats by "
            "numeric, not derived by symbolic."
        )
    options = {"quantities": quantities, "tolerance": tolerance, "budget": budget}
    return checker.report(
        command("check", model, seed=checker.seed, at=getattr(at, "state", at), **options)
    )


def _check_given(checker: Checker, quantities: Sequence[Quantity], at: Value) -> None:
    if not isinstance(quantities, Sequence) or not quantities:
        raise InputError(f"quantities must be a list such as [Variance(0)], not {quantities!r}.")
    for quantity in quantities:
        require_quantity(quantity)
    distinct = list(dict.fromkeys(quantities))
    if stationary := [quantity for quantity in distinct if isinstance(quantity, Fluctuation)]:
        for point in checker.first_few(stable_points(checker.model, at)):
            theory = LinearNoise(point)
            checker.rows += checker.stationary_rows(
                checker.experiment_at(theory, stationary), theory
            )
    for quantity in distinct:
        if not isinstance(quantity, Fluctuation):
            checker.add_row(quantity, at)


def _check_all(checker: Checker, at: Value) -> None:
    model = checker.model
    require_small(model)
    points = candidates(model, at)
    mixed = [p for p in points if distance_to_edge(model, p.flat).max(initial=0) >= NEAREST_EDGE]
    for point in checker.first_few([point for point in mixed if point.stability == "stable"]):
        _check_stable(checker, point)
    for point in mixed:
        if point.stability != "stable" and (escape := default_quantities.escape_choice(point)):
            _check_if_predicted(checker, escape, point.flat)
            break
    for fixation in default_quantities.fixation_choices(model) if at is None else ():
        _check_if_predicted(checker, fixation, None)
    if not checker.rows and (orbit := default_quantities.displacement_choice(model)):
        checker.notes.append("No fixed point has noise to measure, so only the drift was checked.")
        _check_if_predicted(checker, *orbit)
    if not checker.rows:
        checker.notes.append("Nothing in this model has a prediction that can be measured.")


def _check_stable(checker: Checker, point: numeric.FixedPoint) -> None:
    theory, where = LinearNoise(point), describe_state(split(point.flat, point.model.shape))
    choices = default_quantities.stationary_choices(theory)
    trials = [checker.experiment_at(theory, quantities) for quantities in choices]
    feasible = [trial for trial in trials if checker.can_decide(trial)] or trials[-1:]
    # Fewer quantities at the model's own N say more than all of them at a smaller one.
    home = max(feasible, key=lambda trial: trial.size == point.model.size)
    chosen = home.setting.quantities
    if left_out := {type(q).__name__.lower() for q in choices[0] if q not in chosen}:
        checker.notes.append(
            f"At {where} a larger budget would add rows of: {', '.join(sorted(left_out))}."
        )
    rows = checker.stationary_rows(home, theory)
    some_off = any(row.verdict == "asymptotic" for row in rows)
    for row in rows:
        if reason := _reason_to_leave_out(row, some_off):
            checker.notes.append(f"At {where} some rows were left out, because {reason}.")
        else:
            checker.rows.append(row)


def _reason_to_leave_out(row: Row, some_off: bool) -> str:
    """Why an undecided row that nobody asked for should not decide the report, if it should not."""
    if row.verdict != "inconclusive":
        return ""
    if not row.measurable:
        cause = "runs leave the basin too soon" if row.obstacle else "events are too rare"
        return f"{cause} at this N"
    if some_off and row.limit_deviation is not None and abs(row.limit_deviation) <= row.tolerance:
        # It is either "agree" or "asymptotic", and the report's verdict is the same for both.
        return "they are right in the limit and the budget did not decide them at this N"
    return ""


def _check_if_predicted(checker: Checker, quantity: Quantity, flat: Floats | None) -> None:
    model = checker.model
    try:
        at = None if flat is None else nested(flat, model.shape)
        checker.add_row(quantity, at)
    except GameNoiseError as refusal:
        checker.notes.append(f"The {quantity.label(model)} was left out. {refusal}")
