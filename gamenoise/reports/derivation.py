"""The symbolic side of a report: which results a model gets, in which order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gamenoise import symbolic
from gamenoise.errors import unknown_name
from gamenoise.expressions import Value
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Radial, Region, SlowestMode
from gamenoise.reports import extras
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.rest_points import FixedPoints
from gamenoise.symbolic.theory import Theory
from gamenoise.symbolic.typesetting.blocks import Document
from gamenoise.symbolic.typesetting.descriptions.escapes import describe_region
from gamenoise.symbolic.typesetting.descriptions.models import describe_model, title
from gamenoise.symbolic.typesetting.descriptions.points import describe_surroundings
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.symbolic.unused import unused_symbol

# Larger models get their numbers, but no formulas.
MOST_COORDINATES = 12
MOST_IN_DETAIL = 3


def generalised(model: Process, symbols: Iterable[str] = ()) -> Process:
    """The model with symbols again for its parameters, and for the named payoff symbols.

    A parameter at the end of its range, such as alpha = 0, makes another kind of process and stays.
    """
    for name in dict.fromkeys([*model.parameters, *symbols]):
        parameter = model.parameters.get(name) if name in model.given else None
        is_special = parameter is not None and model.values.get(name) == 0
        if name in model.values and not is_special:
            model = model.free(name)
    return model


@dataclass(frozen=True)
class Derivation:
    """The theory of the point `at`, or of the most mixed few, with thresholds in `critical`."""

    model: Process
    time: Time | None = None
    at: Value = None
    critical: Sequence[str] = ()
    escape: Region | None = None

    def __post_init__(self) -> None:
        self.model.resolve_time(self.time)
        for name in set(self.critical) - set(self.model.names):
            raise unknown_name("parameter", name, self.model.names)

    @cached_property
    def theory(self) -> Theory:
        return symbolic.derive(self.model, self.time)

    @cached_property
    def fixed_points(self) -> FixedPoints:
        return self.theory.fixed_points()

    @cached_property
    def points(self) -> list[Point]:
        """Pure states have no noise, so they get no more than their line in the list."""
        if self.at is not None:
            return [self.theory.at(self.at)]
        mixed = [point for point in self.fixed_points if not set(point.flat) <= {0, 1}]
        mixed.sort(key=lambda point: (point.flat.count(0), point.implicit))
        fullest = [point for point in mixed if point.flat.count(0) == mixed[0].flat.count(0)]
        return fullest[:MOST_IN_DETAIL]

    @property
    def parameters(self) -> Sequence[str]:
        """The parameters whose thresholds are given."""
        usual = (name for name in ("alpha", "r", "mutation") if name in self.model.given)
        return self.critical or [name for name in usual if self.model.values.get(name) != 0]

    @cached_property
    def region(self) -> Radial:
        """The region of the escape formula. Every point has one for its slowest mode."""
        if isinstance(self.escape, Radial):
            return self.escape
        return SlowestMode(unused_symbol("R", self.model))

    @cached_property
    def document(self) -> Document:
        out = Writer()
        with out.section("The model"):
            describe_model(out, self.model)
        self.describe(out)
        return Document(title(self.model), tuple(out.blocks))

    def describe(self, out: Writer) -> None:
        if extras.describe_regular_graph(out, self.model) and self.at is None:
            return
        if self._dimension > MOST_COORDINATES and self.at is None:
            with out.section("Formulas"):
                out.say(
                    f"Formulas are given for up to {MOST_COORDINATES} coordinates, and this model "
                    f"has {self._dimension:,}."
                )
            return
        for point in self.points[:1]:
            out.names.offer({n: m for n, m in point.abbreviations.items() if m.is_Add})
        with out.section("Dynamics"):
            describe(out, self.theory)
            extras.describe_other_forms(out, self.theory)
        if self.at is None:
            with out.section("Fixed points"):
                describe(out, self.fixed_points)
        for number, point in enumerate(self.points, start=1):
            with out.section(
                "Around the fixed point"
                if len(self.points) == 1
                else f"Around fixed point {number}"
            ):
                self._describe_point(out, point)
        extras.describe_fixation(out, self.model)

    @property
    def _dimension(self) -> int:
        return sum(self.model.shape) - len(self.model.shape)

    def _describe_point(self, out: Writer, point: Point) -> None:
        is_just_listed = self.at is None and len(self.fixed_points) == 1
        (describe_surroundings if is_just_listed else describe)(out, point)
        meanings = {n: p.meaning for n, p in self.model.parameters.items() if n in self.model.given}
        for name in self.parameters:
            with out.section(f"Critical {meanings.get(name, name)}"), out.unless_refused():
                describe(out, point.critical(name))
        with out.section("Escape"), out.unless_refused():
            describe_region(out, self.region)
            describe(out, point.escape_time(self.region))
