"""The derived theory of a model against its simulation."""

from collections.abc import Sequence

from gamenoise import numeric
from gamenoise.errors import GameNoiseError, InputError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.states import nested, split
from gamenoise.table import Floats
from gamenoise.verify.checks import default_quantities
from gamenoise.verify.checks.checker import Inquiry
from gamenoise.verify.experiments.fluctuations import LEFT, NEAREST_EDGE
from gamenoise.verify.fixed_points import candidates, distance_to_edge, stable_points
from gamenoise.verify.quantities import Fluctuation, Quantity, require_quantity
from gamenoise.verify.reporting.repeat_command import command
from gamenoise.verify.reporting.report import Report, describe_state
from gamenoise.verify.theory.linear_noise import MAX_DERIVED, LinearNoise, is_derived, require_small
from gamenoise.verify.theory.nonstationary import predicted
from gamenoise.verify.verdicts.study import UNSEEN

MOST_POINTS = 3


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
    inquiry = Inquiry(model, seed, tolerance, budget, workers)
    model.require_values()
    if quantities is None:
        _check_all(inquiry, at)
    else:
        _check_given(inquiry, quantities, at)
    if not is_derived(model):
        inquiry.notes.append(
            f"With more than {MAX_DERIVED} coordinates the theory is worked out in floats by "
            "numeric, not derived by symbolic."
        )
    options = {"quantities": quantities, "tolerance": tolerance, "budget": budget}
    return inquiry.report(
        command("check", model, seed=inquiry.seed, at=getattr(at, "state", at), **options)
    )


def _check_given(inquiry: Inquiry, quantities: Sequence[Quantity], at: Value) -> None:
    if not isinstance(quantities, Sequence) or not quantities:
        raise InputError(f"quantities must be a list such as [Variance(0)], not {quantities!r}.")
    for quantity in quantities:
        require_quantity(quantity)
    distinct = list(dict.fromkeys(quantities))
    if stationary := [quantity for quantity in distinct if isinstance(quantity, Fluctuation)]:
        for point in first_few(inquiry, stable_points(inquiry.model, at)):
            theory = LinearNoise(point)
            inquiry.rows += inquiry.fluctuations(theory, stationary, theory)
    for quantity in distinct:
        if not isinstance(quantity, Fluctuation):
            inquiry.rows += inquiry.other(quantity, at, predicted, portable=True)


def _check_all(inquiry: Inquiry, at: Value) -> None:
    model = inquiry.model
    require_small(model)
    points = candidates(model, at)
    mixed = [p for p in points if distance_to_edge(model, p.flat).max(initial=0) >= NEAREST_EDGE]
    for point in first_few(inquiry, [point for point in mixed if point.stability == "stable"]):
        _check_stable(inquiry, point)
    for point in mixed:
        if point.stability != "stable" and (escape := default_quantities.escape_choice(point)):
            _check_if_predicted(inquiry, escape, point.flat)
            break
    for fixation in default_quantities.fixation_choices(model) if at is None else ():
        _check_if_predicted(inquiry, fixation, None)
    if not inquiry.rows and (orbit := default_quantities.displacement_choice(model)):
        inquiry.notes.append("No fixed point has noise to measure, so only the drift was checked.")
        _check_if_predicted(inquiry, *orbit)
    if not inquiry.rows:
        inquiry.notes.append("Nothing in this model has a prediction that can be measured.")


def first_few(inquiry: Inquiry, points: list[numeric.FixedPoint]) -> list[numeric.FixedPoint]:
    if len(points) > MOST_POINTS:
        inquiry.notes.append(
            f"Of {len(points)} stable points the {MOST_POINTS} most mixed were checked. "
            "Choose another with at=."
        )
    return points[:MOST_POINTS]


def _check_stable(inquiry: Inquiry, point: numeric.FixedPoint) -> None:
    theory, where = LinearNoise(point), describe_state(split(point.flat, point.model.shape))
    choices = default_quantities.stationary_choices(theory)
    trials = [inquiry.affordable(theory, quantities, theory) for quantities in choices]
    feasible = [trial for trial in trials if inquiry.can_decide(trial)] or trials[-1:]
    # Fewer quantities at the model's own N say more than all of them at a smaller one.
    chosen = max(feasible, key=lambda trial: trial.size == point.model.size).setting.quantities
    if left_out := {type(q).__name__.lower() for q in choices[0] if q not in chosen}:
        inquiry.notes.append(
            f"At {where} a larger budget would add rows of: {', '.join(sorted(left_out))}."
        )
    for row in inquiry.fluctuations(theory, chosen, theory):
        if not (row.verdict == "inconclusive" and UNSEEN in row.note):
            inquiry.rows.append(row)
        else:
            cause = "runs leave the basin too soon" if LEFT in row.note else "events are too rare"
            inquiry.notes.append(f"At {where} some rows were left out, because {cause} at this N.")


def _check_if_predicted(inquiry: Inquiry, quantity: Quantity, flat: Floats | None) -> None:
    model = inquiry.model
    try:
        at = None if flat is None else nested(flat, model.shape)
        inquiry.rows += inquiry.other(quantity, at, predicted, portable=True)
    except GameNoiseError as refusal:
        inquiry.notes.append(f"The {quantity.label(model)} was left out. {refusal}")
