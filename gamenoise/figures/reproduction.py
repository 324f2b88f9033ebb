"""Running the scripts, saving their figures and gathering their verdicts."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gamenoise.errors import require_known
from gamenoise.limits import whole_number
from gamenoise.magnitudes import few_digits
from gamenoise.outputs import Location, require_writable, write, writing

if TYPE_CHECKING:
    from gamenoise.verify import Report, Row
    from gamenoise.verify.reporting.report import Verdict

# The script of each figure: "fixation" is Realpe-Gomez et al., and "noise" is Galla.
FIGURES = {
    "fixation-1": "hawk_dove_flow",
    "fixation-2": "learning_fixation",
    "fixation-3": "learning_escape",
    "fixation-4": "two_populations",
    "fixation-5": "one_population",
    "fixation-6": "memory_loss",
    "fixation-7": "cyclic_escape",
    "fixation-8": "network_escape",
    "fixation-9": "network_fixation",
    "noise-1": "dilemma_dynamics",
    "noise-2": "dilemma_fluctuations",
    "noise-3": "cyclic_drift",
    "noise-4": "cyclic_resonance",
}
_FORMATS = ("png", "pdf")
_HEADER = ("Figure", "Model", "Quantity", "Theory", "Measured", "Interval", "Verdict")


@dataclass(frozen=True, repr=False)
class Reproduction:
    """The reports of each figure, and the files that were written. `str` gives the table."""

    reports: Mapping[str, "list[Report]"]
    paths: tuple[Path, ...] = ()

    @property
    def verdict(self) -> "Verdict":
        """The worst of all."""
        from gamenoise.verify.reporting.report import worst

        return worst(report.verdict for reports in self.reports.values() for report in reports)

    def __str__(self) -> str:
        rows = [
            (name, _setting(report), *_cells(row))
            for name, reports in self.reports.items()
            for report in reports
            for row in report.rows
        ]
        widths = [max(map(len, column)) for column in zip(_HEADER, *rows, strict=True)]
        lines = [_HEADER, tuple("-" * width for width in widths), *rows]
        return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)

    def __repr__(self) -> str:
        return f"<reproduction of {', '.join(self.reports)}: {self.verdict}>"


def reproduce(
    out: Location, names: str | Iterable[str] | None = None, seed: int | None = 0
) -> Reproduction:
    """Draw the named figures, or all, into `out` as PNG and PDF, with the table verdicts.md."""
    chosen = [names] if isinstance(names, str) else list(dict.fromkeys(names or FIGURES))
    require_known("figure", chosen, FIGURES)
    seed = whole_number(seed or 0, "The seed", least=0)
    files = {name: [Path(out, f"{name}.{suffix}") for suffix in _FORMATS] for name in chosen}
    paths = (*(path for own in files.values() for path in own), Path(out, "verdicts.md"))
    require_writable(*paths)
    reports = {}
    for name in chosen:
        figure, reports[name] = importlib.import_module(f"{__package__}.{FIGURES[name]}").draw(seed)
        for path in files[name]:
            with writing(path) as draft:
                figure.savefig(draft, dpi=150)
    result = Reproduction(reports, paths)
    write(paths[-1], f"{result}\n\nSeed {seed}.\n")
    return result


def _setting(report: "Report") -> str:
    model = report.model
    shown = [name for name in model.parameters if name in model.values and name != "mutation"]
    return ", ".join(f"{name} = {float(model.values[name]):.5g}" for name in shown)


def _cells(row: "Row") -> tuple[str, ...]:
    numbers = (row.prediction, row.estimate, *row.interval)
    prediction, estimate, low, high = (few_digits(number, 4) for number in numbers)
    return row.label, prediction, estimate, f"{low} to {high}", row.verdict
