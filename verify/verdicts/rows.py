"""What a study found, as the rows of a report."""

import math

import numpy as np

from gamenoise.verify.quantities import Quantity
from gamenoise.verify.reporting.report import Row
from gamenoise.verify.verdicts.intervals import Errors
from gamenoise.verify.verdicts.study import Finding, Study

# `valid_from` is the N at which the error falls to this.
_GOOD = 0.05


def rows_of(study: Study) -> list[Row]:
    """Carry the study out."""
    return [_row(study, quantity, finding) for quantity, finding in study.findings().items()]


def _row(study: Study, quantity: Quantity, finding: Finding) -> Row:
    home, (verdict, limit) = study.home, finding
    comparison = study.sampler.comparison(home, quantity)
    prediction = estimate = margin = deviation = math.nan
    part = ""
    if comparison:
        width = study.sampler.looks[home].width
        errors = comparison.errors(width)
        worst, unit = errors.worst, comparison.unit
        prediction = float(comparison.prediction[worst]) * unit
        estimate = float(comparison.estimate[worst]) * unit
        margin = float(comparison.stderr[worst]) * width * unit
        deviation, part = float(errors.centre[worst]), comparison.parts[worst]
    measurable = bool(comparison) or not home.runs or home.gave_up
    remarks = [part, home.obstacle, "" if measurable else "not measurable at this N"]
    if verdict != "agree" or limit:
        remarks.append(_history(study, quantity, finding))
    if verdict == "inconclusive" and measurable:
        remarks.append(_way_out(study, quantity))
    return Row(
        quantity=quantity,
        label=quantity.label(home.model),
        prediction=prediction,
        estimate=estimate,
        interval=(estimate - margin, estimate + margin),
        verdict=verdict,
        deviation=deviation,
        tolerance=study.tolerances[quantity],
        size=home.size or None,
        valid_from=_valid_from(study, quantity) if verdict in ("agree", "asymptotic") else None,
        method=home.method,
        limit_deviation=float(limit.centre[limit.worst]) if limit else None,
        part=part,
        obstacle=home.obstacle,
        measurable=measurable,
        note="; ".join(filter(None, remarks)),
    )


def _history(study: Study, quantity: Quantity, finding: Finding) -> str:
    """How the error changes with N."""
    measured = study.measured(quantity)
    is_placed = finding.limit and finding.verdict == "agree"
    if is_placed and study.smaller and (below := study.sampler.errors(study.smaller, quantity)):
        measured.insert(0, (study.smaller, below))
    steps = [
        _percent(errors) + (f" at N = {experiment.size}" if experiment.size else "")
        for experiment, errors in measured
        if not math.isnan(errors.largest)
    ]
    if finding.limit:
        steps.append(f"{_percent(finding.limit)} in the limit, which is linearised, not simulated")
    return f"off by {', '.join(steps)}" if steps else ""


def _percent(errors: Errors) -> str:
    centre, margin = (100 * numbers[errors.worst] for numbers in errors)
    # Adding 0 turns the -0 of a rounded error into +0.
    return f"{round(centre, 6) + 0:+.3g}%" + (f" +- {margin:.2g}%" if margin else "")


def _way_out(study: Study, quantity: Quantity) -> str:
    """What may decide an inconclusive row."""
    home, sampler = study.home, study.sampler
    if not home.runs and math.isfinite(least := sampler.budget_for(home, home.first_runs)):
        return f"a first estimate needs a budget of about {least:.2g}"
    errors, aim = sampler.errors(home, quantity), study.tolerances[quantity] / 2
    if errors and not errors.beyond(0) and errors.margin.max() > aim:
        runs = home.runs * (errors.margin.max() / aim) ** 2
        if (needed := sampler.budget_for(home, runs)) > sampler.budget:
            return f"a larger budget, of about {float(f'{needed:.2g}'):g}, may decide it"
    is_short = any(experiment.work_per_run for experiment in study.ladder)
    return "a larger budget may decide it" if is_short else ""


def _valid_from(study: Study, quantity: Quantity) -> int | None:
    """From the last error that was resolved and its power of N; at most an N shown good."""
    shown, estimated = math.inf, math.inf
    for experiment, errors in study.measured(quantity):
        if experiment.is_limit or experiment.obstacle:
            continue
        if errors.beyond(0):
            error = np.abs(errors.centre * errors.signs(0)).max()
            estimated = experiment.size * (error / _GOOD) ** (1 / experiment.order(quantity))
        if errors.within(_GOOD):
            shown = experiment.size
            break
    if any(experiment.obstacle and estimated <= experiment.size for experiment in study.ladder):
        estimated = math.inf
    # Nothing is known of a smaller N than the first.
    size = min(shown, max(float(f"{estimated:.2g}"), study.home.size))
    return math.ceil(size) if math.isfinite(size) else None
