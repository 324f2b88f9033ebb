"""How an escape time grows with N: measured, fitted and predicted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import mpmath
import numpy as np
import sympy

from gamenoise import numeric
from gamenoise.errors import InputError, LimitError, UndefinedError, abridged
from gamenoise.expressions import Value
from gamenoise.limits import whole_number
from gamenoise.magnitudes import few_digits
from gamenoise.numeric.defaults import generator
from gamenoise.processes.process import Process, require_process
from gamenoise.regions import Region
from gamenoise.states import nested
from gamenoise.table import Floats
from gamenoise.verify.fixed_points import starting_state
from gamenoise.verify.prediction.result import Prediction
from gamenoise.verify.prediction.values import predict
from gamenoise.verify.quantities import EscapeTime

if TYPE_CHECKING:
    from gamenoise.numeric.passage.methods import Method

Law: TypeAlias = Literal["logarithmic", "power", "exponential"]

_FORMS = {
    "logarithmic": "T = {:.4g} + {:.4g} ln N",
    "power": "ln T = {:.4g} + {:.4g} ln N",
    "exponential": "ln T = {:.4g} + {:.4g} N",
}


class Fit(NamedTuple):
    """A straight line by unweighted least squares: T on ln N, ln T on ln N, or ln T on N.

    `stderr` is what the sampling errors do to the slope. `misfit` is the root mean square of the
    residuals in ln T.
    """

    law: Law
    intercept: float
    slope: float
    stderr: float
    misfit: float

    def __str__(self) -> str:
        return _FORMS[self.law].format(self.intercept, self.slope)


@dataclass(frozen=True, eq=False, repr=False)
class Scaling:
    """One of `passages` and of `predictions` for each of `sizes`; None where theory has none."""

    model: Process
    region: Region
    sizes: tuple[int, ...]
    passages: tuple[numeric.PassageTime, ...]
    predictions: tuple[Prediction | None, ...]

    @property
    def fits(self) -> dict[Law, Fit]:
        """Each law, fitted to the measured times but for those that are only lower bounds."""
        pairs = zip(self.sizes, self.passages, strict=True)
        return _fits([(n, p.mean, p.stderr) for n, p in pairs if not p.lower_bound])

    @property
    def predicted_fits(self) -> dict[Law, Fit]:
        """The same for the predicted times."""
        pairs = zip(self.sizes, self.predictions, strict=True)
        return _fits([(n, prediction.value, 0) for n, prediction in pairs if prediction])

    @property
    def law(self) -> Law:
        """The law that fits the measured times best over this range of N."""
        return _best(self.fits).law

    @property
    def exponent(self) -> float:
        """The slope of ln T on ln N, whichever law fits best."""
        return self.fits["power"].slope

    def __repr__(self) -> str:
        return f"<escape times at N = {abridged(self.sizes, 8)}>"

    def __str__(self) -> str:
        rows = map(_row, self.sizes, self.passages, self.predictions)
        measured = _summary("Measured", lambda: self.fits)
        predicted = _summary("Predicted", lambda: self.predicted_fits)
        return "\n".join([f"{'N':>10}  {'measured':<24}predicted", *rows, measured, predicted])


def scaling(
    model: Process,
    region: Region,
    sizes: Iterable[int],
    at: Value = None,
    method: "Method" = "simulate",
    runs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    limit: Value = None,
) -> Scaling:
    """The time to leave a region at each N, the law that it follows, and the theory beside it.

    `at` is the start, by default the most mixed fixed point. The options after it are those of
    `numeric.passage_time`.
    """
    listed = sizes if isinstance(sizes, Iterable) else [sizes]
    counts = tuple(sorted({whole_number(size, "Each N") for size in listed}))
    if len(counts) < 3:
        raise InputError(f"A law needs three sizes or more, such as [10, 100, 1000], not {counts}.")
    require_process(model, "A scaling study")
    quantity, models = EscapeTime(region), [_at_size(model, size) for size in counts]
    start = nested(starting_state(models[-1], at), model.shape)
    streams = generator(seed).spawn(len(counts))
    passages = tuple(
        numeric.passage_time(sized, region, start, method, runs, stream, workers, limit)
        for sized, stream in zip(models, streams, strict=True)
    )
    predictions = tuple(_predicted(sized, quantity, start) for sized in models)
    return Scaling(model, region, counts, passages, predictions)


def _at_size(model: Process, size: int) -> Process:
    """The model in which the first player has this N, and the others keep their proportions."""
    sizes = model.exact("N")
    if len(set(sizes)) == 1:
        return model.subs(N=size)
    return model.subs(N=[sympy.ceiling(own * size / model.size) for own in sizes])


def _predicted(model: Process, quantity: EscapeTime, start: Value) -> Prediction | None:
    try:
        return predict(model, quantity, start)
    except (UndefinedError, LimitError):
        return None


def _fits(rows: list[tuple[int, Any, Any]]) -> dict[Law, Fit]:
    usable = [(n, mpmath.log(time), error / time) for n, time, error in rows if time > 0]
    if len(usable) < 3:
        raise UndefinedError(f"A law needs times at three sizes or more, not at {len(usable)}.")
    sizes, logs, errors = np.array(usable, float).T
    fits = [
        _line("power", np.log(sizes), logs, errors),
        _line("exponential", sizes, logs, errors),
    ]
    # Times that span more are not logarithmic, and their squares would overflow.
    if np.ptp(logs) < 100 and logs.max() < 300:
        times = np.exp(logs)
        fits.append(_line("logarithmic", np.log(sizes), times, errors * times, times))
    return {fit.law: fit for fit in fits}


def _line(law: Law, x: Floats, y: Floats, errors: Floats, unit: Floats | float = 1.0) -> Fit:
    leverage = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    slope = leverage @ y
    intercept = y.mean() - slope * x.mean()
    misfit = np.sqrt((((intercept + slope * x - y) / unit) ** 2).mean())
    return Fit(law, *map(float, (intercept, slope, np.linalg.norm(leverage * errors), misfit)))


def _best(fits: dict[Law, Fit]) -> Fit:
    return min(fits.values(), key=lambda fit: fit.misfit)


def _row(size: int, passage: numeric.PassageTime, prediction: Prediction | None) -> str:
    measured = f"{few_digits(passage.mean)} +- {few_digits(passage.stderr, 2)}"
    if passage.lower_bound:
        measured = f"> {measured}"
    theory = f"{few_digits(prediction.value):<11} {prediction.caveat or ''}" if prediction else ""
    return f"{size:>10}  {measured:<23} {theory}".rstrip()


def _summary(source: str, fits: Callable[[], dict[Law, Fit]]) -> str:
    try:
        best, power = _best(fits()), fits()["power"]
    except UndefinedError as refusal:
        return f"{source}: {refusal}"
    error = f" +- {power.stderr:.2g}" if power.stderr else ""
    return f"{source}: {best.law}, {best}; exponent {power.slope:.3f}{error}"
