"""What `gamenoise simulate` prints and writes."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gamenoise import numeric, outputs
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting.writer import Writer

FILE = "simulation.csv"
_MOST_TIMES, _MOST_COLUMNS = 11, 12


@dataclass(frozen=True)
class Trajectories:
    ensemble: "numeric.Ensemble"

    def data(self) -> dict[str, Any]:
        ensemble = self.ensemble
        return _about(ensemble.model) | {"times": ensemble.times, "states": ensemble.states}

    def rows(self) -> Iterator[list[Any]]:
        yield ["run", "time", *_columns(self.ensemble.model)]
        times = self.ensemble.times.tolist()
        for run, states in enumerate(self.ensemble.states):
            yield from ([run, time, *x.tolist()] for time, x in zip(times, states, strict=True))

    def describe(self, out: Writer) -> None:
        model, times, states = self.ensemble.model, self.ensemble.times, self.ensemble.states
        shown = np.unique(np.linspace(0, len(times) - 1, _MOST_TIMES).round().astype(int))
        part = states[:, shown, :_MOST_COLUMNS]
        cells = np.char.mod("%.4g", part.mean(0))
        if len(states) > 1:
            cells = np.char.add(cells, np.char.mod(" +- %.2g", part.std(0, ddof=1)))
        runs, _, columns = states.shape
        what = f"Mean and standard deviation over {runs:,} runs" if runs > 1 else "A run"
        out.say(f"{what} of {model.name}. Time counts {model.time_unit}.")
        out.table(
            ["time", *_columns(model)[:_MOST_COLUMNS]],
            ([f"{times[k]:.10g}", *line] for k, line in zip(shown, cells.tolist(), strict=True)),
        )
        out.note_cut(_MOST_COLUMNS, columns, "probabilities")


@dataclass(frozen=True)
class Passage:
    passage: "numeric.PassageTime"

    def data(self) -> dict[str, Any]:
        names = ("method", "mean", "stderr", "censored", "lower_bound", "times", "ends", "stopped")
        return _about(self.passage.model) | {name: getattr(self.passage, name) for name in names}

    def rows(self) -> Iterator[list[Any]]:
        result = self.passage
        if result.times is None or result.ends is None or result.stopped is None:
            yield from (["mean", "stderr"], [result.mean, result.stderr])
            return
        yield ["run", "time", "stopped", *_columns(result.model)]
        runs = zip(result.times.tolist(), result.stopped.tolist(), result.ends, strict=True)
        yield from ([k, time, ended, *x.tolist()] for k, (time, ended, x) in enumerate(runs))

    def describe(self, out: Writer) -> None:
        result = self.passage
        runs = result.times
        source = f"the {result.method} method" if runs is None else f"{len(runs):,} runs"
        bound = "at least " if result.lower_bound else ""
        parts: list[Any] = [f"From {source}, the mean passage time is {bound}", result.mean]
        parts.append(f" {result.model.time_unit}")
        if result.stderr:
            parts += [", with a standard error of ", result.stderr]
        out.say(*parts, ".")
        if result.lower_bound:
            out.say(f"{result.censored:,} runs had not left by the time limit.")


def write_csv(path: Path, result: Trajectories | Passage) -> None:
    with (
        outputs.writing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows(result.rows())


def _about(model: Process) -> dict[str, Any]:
    return {"model": repr(model), "time_unit": model.time_unit, "columns": _columns(model)}


def _columns(model: Process) -> list[str]:
    """Each starts with the player's number, so no label can become a spreadsheet's formula."""
    return [f"{k}:{label}" for k, own in enumerate(model.strategies, start=1) for label in own]
