"""What `gamenoise simulate` prints and writes."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import Path
from typing import Any

import numpy as np

from gamenoise import numeric, outputs
from gamenoise.limits import require_memory
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting.writer import Writer

FILE = "simulation.csv"
_ROWS_AT_ONCE = 1000
_MOST_TIMES, _MOST_COLUMNS = 11, 12
# For a Python float, its text, and the copies of that on the way out.
_BYTES_PER_JSON_NUMBER = 120


@dataclass(frozen=True)
class Trajectories:
    ensemble: "numeric.Ensemble"

    def data(self) -> dict[str, Any]:
        ensemble, size = self.ensemble, self.ensemble.states.size
        what, way_out = f"JSON of {size:,} numbers", "Write a table with --out, raise --every"
        require_memory(_BYTES_PER_JSON_NUMBER * size, what, way_out)
        return _about(ensemble.model) | {"times": ensemble.times, "states": ensemble.states}

    @property
    def header(self) -> list[str]:
        return ["run", "time", *_columns(self.ensemble.model)]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        times = self.ensemble.times
        for run, states in enumerate(self.ensemble.states):
            for start in range(0, len(times), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                yield from zip(repeat(run), times[part].tolist(), *states[part].T.tolist())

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

    @property
    def header(self) -> list[str]:
        if self.passage.times is None:
            return ["mean", "stderr"]
        return ["run", "time", "stopped", *_columns(self.passage.model)]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        result = self.passage
        if result.times is None or result.ends is None or result.stopped is None:
            yield result.mean, result.stderr
        else:
            ends = result.ends.T.tolist()
            yield from zip(count(), result.times.tolist(), result.stopped.tolist(), *ends)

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
        csv.writer(file).writerow(result.header)
        # Numbers need no quoting, and looking for it would take a third of the time.
        line = ",".join("%s" for _ in result.header) + csv.excel.lineterminator
        file.writelines(line % row for row in result.rows())


def _about(model: Process) -> dict[str, Any]:
    return {"model": repr(model), "time_unit": model.time_unit, "columns": _columns(model)}


def _columns(model: Process) -> list[str]:
    """Each starts with the player's number, so no label can become a spreadsheet's formula."""
    return [f"{k}:{label}" for k, own in enumerate(model.strategies, start=1) for label in own]
