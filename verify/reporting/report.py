"""What a check found, and what is needed to repeat it."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import gamenoise
from gamenoise.json_data import json_data
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.table import Floats
from gamenoise.verify.quantities import Quantity, Spectrum

if TYPE_CHECKING:
    from gamenoise.symbolic.typesetting.writer import Writer

Verdict: TypeAlias = Literal["agree", "asymptotic", "disagree", "inconclusive"]

# The chance that all intervals of a study hold their true values, at all looks together.
CONFIDENCE = 0.95

_WORST_FIRST: tuple[Verdict, ...] = ("disagree", "inconclusive", "asymptotic", "agree")
_LIBRARIES = ("numpy", "scipy", "sympy", "numba", "mpmath", "hypothesis")


@dataclass(frozen=True)
class Row:
    """One quantity. Numbers are floats, mpmath.mpf beyond their range, or nan if none was found.

    A spectrum is compared in several bands and a displacement in every coordinate; the row shows
    the part that is furthest off, and `part` names it.
    """

    quantity: Quantity
    label: str
    prediction: float
    estimate: float
    interval: tuple[float, float]
    verdict: Verdict
    # (prediction - estimate) in the unit of `tolerance`: the estimate itself, or for a mean the
    # standard deviation, or for a covariance the product of the two standard deviations.
    deviation: float
    tolerance: float
    # The N of the estimate, and the N from which the prediction is good to 5%, if one was found.
    size: int | None = None
    valid_from: int | None = None
    # The fixed point or start, one tuple of probabilities for each player.
    state: tuple[tuple[float, ...], ...] | None = None
    method: str = "simulation"
    # The deviation from the linearised process as N goes to infinity, if the verdict rests on that.
    limit_deviation: float | None = None
    part: str = ""
    # Why the theory cannot hold at this N whatever the estimate is, such as runs that leave.
    obstacle: str = ""
    # False if runs were made and said nothing of the quantity.
    measurable: bool = True
    note: str = ""

    @property
    def needs_note(self) -> bool:
        """Whether the verdict cannot be read off the numbers."""
        return bool(self.note) and (self.verdict != "agree" or self.limit_deviation is not None)

    def to_dict(self) -> dict[str, Any]:
        """The row in types that JSON holds."""
        return {name: json_data(value) for name, value in vars(self).items()}


@dataclass(frozen=True, eq=False, repr=False)
class SpectrumCurve:
    """A measured spectrum, corrected for its window and sampling, and the predicted one."""

    quantity: Spectrum
    label: str
    omega: Floats
    estimate: Floats
    stderr: Floats
    prediction: Floats

    def __repr__(self) -> str:
        return f"<{self.label} at {len(self.omega)} frequencies>"


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Part of the runs at one stable point, for figures.

    `states[time, k]` is one run from the point, and `scatter[draw, k]` holds nearly independent
    stationary states; in both, k runs over all probabilities, as in `flat`. `covariance` is the
    theory's, of sqrt(size) times the independent coordinates.
    """

    flat: Floats
    size: int
    times: Floats
    states: Floats
    scatter: Floats
    covariance: Floats
    spectra: tuple[SpectrumCurve, ...]

    def __repr__(self) -> str:
        return f"<sample of {len(self.times)} times and {len(self.spectra)} spectra>"


def library_versions() -> dict[str, str]:
    """The versions on which a seeded result depends."""
    own = {"gamenoise": gamenoise.__version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}


@dataclass(frozen=True, repr=False)
class Report(Typeset):
    """The rows of a check. `command` is Python that repeats it; `notes` say what was left out."""

    model: Process
    rows: tuple[Row, ...]
    seed: int
    command: str
    notes: tuple[str, ...] = ()
    samples: tuple[Sample, ...] = field(default=(), compare=False)
    # The parameters at which a search over ranges found a claim to fail.
    counterexample: Mapping[str, Any] | None = None
    versions: Mapping[str, str] = field(default_factory=library_versions)

    @property
    def verdict(self) -> Verdict:
        """The worst of the rows' verdicts, and "inconclusive" if there are none."""
        return worst(row.verdict for row in self.rows)

    @property
    def conventions(self) -> tuple[str, ...]:
        """What the numbers mean."""
        return (
            f"Time counts {self.model.time_unit}.",
            "Coordinates are each player's strategies but the last.",
            "Variances, covariances and spectra are those of sqrt(N) (z - z*).",
            "A spectrum integrates to the variance with d omega / 2 pi.",
            f"The intervals at one point and N hold together with {CONFIDENCE:.0%} confidence.",
            "Tolerances are relative; for means and covariances, to the standard deviations.",
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the samples, in types that JSON holds."""
        names = ("notes", "counterexample", "seed", "command", "versions", "conventions")
        rows = [row.to_dict() for row in self.rows]
        rest = {name: json_data(getattr(self, name)) for name in names}
        return {"verdict": self.verdict, "model": str(self.model), "rows": rows} | rest

    def describe(self, out: "Writer") -> None:
        """What `symbolic.latex` and a notebook show."""
        from gamenoise.verify.reporting.typeset import describe_check

        describe_check(out, self)

    def __repr__(self) -> str:
        return f"<report of {len(self.rows)} rows: {self.verdict}>"

    def __str__(self) -> str:
        from gamenoise.verify.reporting.typeset import plain_text

        return plain_text(self)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on several things together. Nothing at all is inconclusive."""
    return min(verdicts, key=_WORST_FIRST.index, default="inconclusive")


def describe_state(state: Iterable[Iterable[float]], most: int = 12) -> str:
    """A state in three digits, cut short after `most` probabilities."""
    text = ", ".join(f"({', '.join(f'{x:.3g}' for x in own)})" for own in state)
    parts = text.split(", ")
    return text if len(parts) <= most else ", ".join([*parts[:most], "..."])
