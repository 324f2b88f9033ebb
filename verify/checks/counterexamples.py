"""Where in some ranges of parameters a claim fails, found and simplified by Hypothesis."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Generic, TypeAlias, TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from gamenoise.errors import GameNoiseError, InputError, require_known
from gamenoise.expressions import Value, exact
from gamenoise.processes.process import Process
from gamenoise.table import is_row
from gamenoise.verify.reporting.report import Report

Values: TypeAlias = tuple[Decimal, ...]
Outcome = TypeVar("Outcome")

_QUICK_EXAMPLES, _SIMULATED_EXAMPLES = 60, 6
# A range is cut into at least this many round steps.
_STEPS = 20
# A simulation decides quickly where the formula is this many tolerances off.
_CLEAR_GAPS = (2.0, 1.3)


def search(
    model: Process,
    ranges: Mapping[str, tuple[Value, Value]],
    held: Callable[[Process], Report],
    gap: Callable[[Process], float] | None,
    simulated: bool,
    seed: int,
) -> Report:
    """The report at a simple counterexample, or the rows of all the examples that were `held`.

    Simulations are slow, so a `gap` from the linear theory first points out where to try one.
    The verdict always comes from `held`.
    """
    if not isinstance(ranges, Mapping) or not ranges:
        raise InputError(f'ranges must be a dict such as {{"alpha": (0.1, 0.5)}}, not {ranges!r}.')
    names = [str(name) for name in ranges]
    space = st.tuples(*(_grid(model, str(name), ends) for name, ends in ranges.items()))
    reports = _Trials(model, names, held)

    def fails(values: Values) -> bool:
        report = reports[values]
        return report is not None and report.verdict == "disagree"

    found, notes = None, []
    if gap:
        gaps = _Trials(model, names, gap)
        suspects = (
            _find(space, gaps.exceeds(least), _QUICK_EXAMPLES, seed) for least in _CLEAR_GAPS
        )
        found = next((values for values in suspects if values and fails(values)), None)
        notes.append(f"The formula was held against the linear theory at {gaps.tally()}.")
    examples = _SIMULATED_EXAMPLES if simulated else _QUICK_EXAMPLES
    found = found or _find(space, fails, examples, seed)
    if found and (report := reports[found]):
        example = dict(zip(names, map(float, found), strict=True))
        note = f"The formula fails at {reports.describe(found)}."
        return replace(report, counterexample=example, notes=(note, *report.notes))
    if gap:
        # Hypothesis may have tried no values at which the quantity exists.
        usable = [values for values, outcome in gaps.items() if outcome is not None]
        if usable:
            fails(usable[0])
    return _merged(model, reports, [*notes, f"It was checked at {reports.tally()}."], seed)


class _Trials(dict[Values, Outcome | None], Generic[Outcome]):
    """A function of the model at each set of values, or None where it was refused."""

    def __init__(
        self, model: Process, names: list[str], work: Callable[[Process], Outcome]
    ) -> None:
        self.model, self.names, self.work = model, names, work
        self.refusal: GameNoiseError | None = None

    def __missing__(self, values: Values) -> Outcome | None:
        try:
            self[values] = self.work(self.model.subs(dict(zip(self.names, values, strict=True))))
        except GameNoiseError as refusal:
            self[values], self.refusal = None, refusal
        return self[values]

    def exceeds(self: "_Trials[float]", least: float) -> Callable[[Values], bool]:
        return lambda values: (self[values] or 0) > least

    def describe(self, values: Values) -> str:
        return ", ".join(f"{n} = {float(v):g}" for n, v in zip(self.names, values, strict=True))

    def tally(self) -> str:
        refused = sum(outcome is None for outcome in self.values())
        done = f"{len(self) - refused} sets of values"
        if not refused:
            return done
        return f"{done}; {refused} more were refused, the last with: {self.refusal}".rstrip(".")


def _merged(model: Process, reports: _Trials[Report], notes: list[str], seed: int) -> Report:
    rows = [
        replace(row, label=f"{row.label} at {reports.describe(values)}")
        for values, report in reports.items()
        for row in (report.rows if report else ())
    ]
    if not rows and reports.refusal:
        raise reports.refusal
    return Report(model, tuple(rows), seed, "", tuple(notes))


def _find(
    space: st.SearchStrategy[Values], condition: Callable[[Values], bool], examples: int, seed: int
) -> Values | None:
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    with suppress(NoSuchExample):
        return hypothesis.find(space, condition, settings=settings, random=Random(seed))
    return None


def _grid(model: Process, name: str, ends: Value) -> st.SearchStrategy[Decimal]:
    """Round numbers in a closed range, which shrink to those with the fewest digits."""
    require_known("parameter", [name], model.names)
    pair = [exact(end, f"An end of {name}") for end in ends] if is_row(ends) else []
    if len(pair) != 2 or not all(end.is_number for end in pair) or not pair[0] < pair[1]:
        raise InputError(f"The range of {name} must be two rising numbers, not {ends!r}.")
    low, high = (Decimal(repr(float(end))) for end in pair)
    power = math.floor(math.log10((high - low) / _STEPS))
    if name in model.parameters and model.parameters[name].whole:
        power = max(power, 0)
    step = Decimal(10) ** power
    inner = (k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1))
    numbers = {number.normalize() for number in (low, high, *inner)}
    return st.sampled_from(sorted(numbers, key=lambda x: (len(x.as_tuple().digits), abs(x), x)))
