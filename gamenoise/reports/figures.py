"""The figures of a report."""

import io
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gamenoise import numeric, plot, verify
from gamenoise.forms import BestShot, Pairwise
from gamenoise.processes.process import Process
from gamenoise.reports.study import Study
from gamenoise.states import nested, totals
from gamenoise.table import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NAMES = ("dynamics", "noise", "escape")
_DOTS_PER_INCH = 130
_LEAST_NOISE = 1e-12
_MOST_TIMES = 2000
# Graphs and games beyond this many probabilities make neither a readable nor a quick picture.
_MOST_ENTRIES = 2000
# The escape time is drawn at N, N/2, N/4 and N/8.
_SIZES, _SIZE_STEP, _SMALLEST_SIZE = 4, 2, 6
_GOLDEN_ANGLE = 2.4
_RELAXATION_TIMES, _SHORTEST_RUN, _NEUTRAL_RUN, _LONGEST_RUN = 8, 20, 500, 20_000
_RUNS, _LIMIT_IN_MEANS, _MOST_STEPS = 400, 30, 1e6


class Picture(NamedTuple):
    name: str
    caption: str
    pdf: bytes
    png: bytes


def pictures(study: Study) -> Iterator[Picture]:
    if study.check is None or sum(study.model.shape) > _MOST_ENTRIES:
        return
    sample = next(iter(study.check.samples), None)
    yield _dynamics(study, study.check.seed)
    if sample is not None and sample.scatter.std(0).max() > _LEAST_NOISE:
        yield _noise(study.model, sample)
    escapes = [row for row in study.check.rows if isinstance(row.quantity, verify.EscapeTime)]
    if escapes and _is_quick(study.model, escapes[-1]):
        yield _escape(study.model, escapes[-1], study.check.seed)


def _dynamics(study: Study, seed: int) -> Picture:
    model = study.model
    figure, (left, right) = plot.panels(1, 2)
    start, duration = nested(_start(study), model.shape), _duration(study)
    every = math.ceil(duration / _MOST_TIMES)
    run = numeric.simulate(model, start, duration, every=every, seed=seed)
    orbit = numeric.trajectory(model, nested(run.states[0, 0], model.shape), duration, every=every)
    if model.game and isinstance(model.game.form, BestShot | Pairwise):
        plot.network(model, run.states[0, -1], ax=left)
        caption = "Left: the graph at the end of one run."
    else:
        plot.portrait(model, study.points, orbit, run, ax=left)
        caption = "Left: the fixed points in the deterministic dynamics."
    plot.time_series(run, ax=right)
    return _saved(figure, "dynamics", f"{caption} Right: one stochastic run.")


def _noise(model: Process, sample: "verify.Sample") -> Picture:
    model = model if sample.size == model.size else model.subs(N=sample.size)
    figure, axes = plot.panels(1, 2 if sample.spectra else 1)
    plot.histogram(
        model, sample.scatter, sample, entry=int(sample.scatter.var(0).argmax()), ax=axes[0]
    )
    what = "stationary distribution"
    if sample.spectra:
        plot.spectrum(max(sample.spectra, key=lambda curve: curve.prediction.max()), ax=axes[1])
        what += " (left) and power spectrum (right)"
    caption = f"The {what} at N = {sample.size}: simulation with standard errors, and theory."
    return _saved(figure, "noise", caption)


def _escape(model: Process, row: "verify.Row", seed: int) -> Picture:
    assert isinstance(row.quantity, verify.EscapeTime)
    assert row.size is not None
    sizes = [row.size // _SIZE_STEP**k for k in range(_SIZES)]
    limit = math.ceil(_LIMIT_IN_MEANS * row.estimate)
    found = verify.scaling(
        model, row.quantity.region, sizes, row.state, runs=_RUNS, seed=seed, limit=limit
    )
    figure, (ax,) = plot.panels()
    plot.escape_times(found.passages, found.predictions if all(found.predictions) else None, ax=ax)
    return _saved(figure, "escape", f"The {row.label} against N, from {_RUNS} runs each.")


def _is_quick(model: Process, row: "verify.Row") -> bool:
    """Whether there are smaller sizes to compare with, and the runs are short."""
    size = row.size or 0
    steps = row.estimate * sum(model.shape) * (size if model.time == "continuous" else 1)
    return size >= _SMALLEST_SIZE * _SIZE_STEP ** (_SIZES - 1) and 0 < steps <= _MOST_STEPS


def _start(study: Study) -> Floats:
    """A mixed state away from uniform play, where many games rest, and off every symmetry."""
    shape = study.model.shape
    weights = 2 + np.cos(_GOLDEN_ANGLE * np.arange(sum(shape)))
    start: Floats = weights / np.repeat(totals(weights, shape), shape)
    return start


def _duration(study: Study) -> int:
    """A few relaxation times, or a few turns around a centre."""
    rates = [
        abs(point.slowest_mode.rate) for point in study.points[:3] if point.stability != "marginal"
    ]
    slowest = min(rates, default=0.0)
    duration = _RELAXATION_TIMES / slowest if slowest else _NEUTRAL_RUN
    return math.ceil(min(max(duration, _SHORTEST_RUN), _LONGEST_RUN))


def _saved(figure: "Figure", name: str, caption: str) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH)
    # The layout is settled by now, and working it out again would take as long as drawing.
    figure.set_layout_engine("none")
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, pdf.getvalue(), png.getvalue())
