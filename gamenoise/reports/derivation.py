"""The symbolic side of a report: which results a model gets, in which order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy

from gamenoise import symbolic
from gamenoise.errors import InputError, UndefinedError, require_known
from gamenoise.expressions import Value
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Radial, Region, SlowestMode
from gamenoise.reports import extras
from gamenoise.symbolic.networks.homogeneous import HomogeneousTheory
from gamenoise.symbolic.new_symbols import new_symbol
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.rest.points import FixedPoints
from gamenoise.symbolic.theory import Theory
from gamenoise.symbolic.typesetting.blocks import Document
from gamenoise.symbolic.typesetting.descriptions.escapes import describe_region
from gamenoise.symbolic.typesetting.descriptions.models import describe_model, title
from gamenoise.symbolic.typesetting.descriptions.points import describe_surroundings
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.writer import Writer

# In a report, larger models get their numbers but no formulas.
_MOST_COORDINATES = 12
_MOST_IN_DETAIL = 3
_MOST_UNKNOWNS = 2
_USUAL_PARAMETERS = ("alpha", "r", "mutation")


@dataclass(frozen=True)
class Derivation:
    """The theory of the point `at`, or of the most mixed few, with thresholds in `critical`.

    `valued` is the model with values for its symbols, if the formulas are for a report on that.
    """

    model: Process
    time: Time | None = None
    at: Value = None
    critical: Sequence[str] = ()
    escape: Region | None = None
    valued: Process | None = None

    @classmethod
    def behind(
        cls,
        valued: Process,
        symbols: Iterable[str] = (),
        critical: Sequence[str] = (),
        escape: Region | None = None,
    ) -> "Derivation":
        """That of the model with symbols again for its parameters, and for the named `symbols`.

        A parameter at 0, such as alpha or mutation, makes another kind of process and stays.
        """
        model = valued
        for name in dict.fromkeys([*valued.parameters, *symbols]):
            is_switched_off = name in model.given and model.values.get(name) == 0
            if name in model.values and not is_switched_off:
                model = model.free(name)
        return cls(model, critical=critical, escape=escape, valued=valued)

    def __post_init__(self) -> None:
        self.model.resolve_time(self.time)
        require_known("parameter", self.critical, self.model.names)
        if self.model.dimension == 0:
            raise InputError(
                "Nothing changes if every player has one strategy. Give a larger game."
            )

    @cached_property
    def theory(self) -> Theory:
        return symbolic.derive(self.model, self.time)

    @cached_property
    def homogeneous(self) -> HomogeneousTheory | None:
        """The theory of players who are alike, which learners on a regular graph have."""
        try:
            return symbolic.homogeneous(self.model)
        except UndefinedError:
            return None

    @property
    def needs_points(self) -> bool:
        """False if `homogeneous`, whose thresholds are in r, answers all that was asked."""
        is_asked = isinstance(self.escape, Radial) or set(self.critical) - {"alpha", "r"}
        return self.homogeneous is None or self.at is not None or bool(is_asked)

    @cached_property
    def fixed_points(self) -> FixedPoints:
        return self.theory.fixed_points()

    @cached_property
    def points(self) -> list[Point]:
        """Pure states have no noise, so they get no more than their line in the list."""
        if self.at is not None:
            return [self.theory.at(self.at)]
        mixed = [p for p in self.fixed_points if not set(p.flat) <= {0, 1} and self._exists(p)]
        fewest_absent = min((point.flat.count(0) for point in mixed), default=0)
        fullest = [point for point in mixed if point.flat.count(0) == fewest_absent]
        return sorted(fullest, key=lambda point: point.implicit)[:_MOST_IN_DETAIL]

    @property
    def parameters(self) -> dict[str, str]:
        """The parameters whose thresholds are given, and what they are called."""
        model = self.model
        usual = [
            name
            for name in _USUAL_PARAMETERS
            if name in model.given and not model.given[name].shape and model.values.get(name) != 0
        ]
        meanings = {n: p.meaning for n, p in model.parameters.items() if n in model.given}
        return {name: meanings.get(name, name) for name in self.critical or usual}

    def parameters_at(self, point: Point) -> dict[str, str]:
        """Unless they were asked for, none at a general point whose equations would fill pages."""
        return self.parameters if self.critical or len(point.unknowns) <= _MOST_UNKNOWNS else {}

    @cached_property
    def region(self) -> Radial:
        """The region of the escape formula. Every point has one for its slowest mode."""
        if isinstance(self.escape, Radial):
            return self.escape
        return SlowestMode(new_symbol("R", self.model))

    @cached_property
    def document(self) -> Document:
        out = Writer()
        self.describe(out)
        return Document(title(self.model), tuple(out.blocks))

    def describe(self, out: Writer) -> None:
        with out.section("The model"):
            describe_model(out, self.model, self.valued)
        if self.homogeneous:
            extras.describe_regular_graph(out, self.homogeneous)
        if not self.needs_points:
            return
        if self.valued is None:
            self._describe_theory(out)
        elif self.model.dimension > _MOST_COORDINATES:
            out.say(
                f"A report has formulas for up to {_MOST_COORDINATES} coordinates, and this model "
                f"has {self.model.dimension:,}."
            )
        else:
            with out.unless_refused():
                self._describe_theory(out)

    def _exists(self, point: Point) -> bool:
        """False if the point's conditions fail at the values."""
        values = self.valued.values if self.valued else {}
        given = {symbol: values[n] for n, symbol in self.model.symbols.items() if n in values}
        try:
            return point.conditions.xreplace(given) is not sympy.false
        except TypeError:  # a root is not real there
            return False

    def _describe_theory(self, out: Writer) -> None:
        if self.points:
            # The sums of payoffs that the point names shorten the equations too.
            named = self.points[0].abbreviations
            out.abbreviations.offer({name: part for name, part in named.items() if part.is_Add})
        with out.section("Dynamics"):
            describe(out, self.theory)
            if self.theory.time == "discrete":
                describe(out, symbolic.derive(self.model, "continuous"))
        if self.at is None:
            with out.section("Fixed points"):
                describe(out, self.fixed_points)
        for number, point in enumerate(self.points, start=1):
            which = "the fixed point" if len(self.points) == 1 else f"fixed point {number}"
            with out.section(f"Around {which}"):
                self._describe_point(out, point)
        extras.describe_fixation(out, self.model)

    def _describe_point(self, out: Writer, point: Point) -> None:
        is_just_listed = self.at is None and len(self.fixed_points) == 1
        if is_just_listed:
            describe_surroundings(out, point)
        else:
            describe(out, point)
        for name, meaning in self.parameters_at(point).items():
            with out.section(f"Critical {meaning}"), out.unless_refused():
                describe(out, point.critical(name))
        with out.section("Escape"), out.unless_refused():
            describe_region(out, self.region)
            describe(out, point.escape_time(self.region))
