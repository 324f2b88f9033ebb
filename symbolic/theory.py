"""The theory of a model: its equations in the limit of large N, and the way to its fixed points."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError, UndefinedError, abridged
from gamenoise.expressions import Value, substitute
from gamenoise.forms import Group
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import GenerationProcess, JumpProcess, Transition
from gamenoise.processes.process import Process, Time, require_process
from gamenoise.states import read_exact_state
from gamenoise.symbolic.algebra.decimals import Matrix
from gamenoise.symbolic.algebra.polynomials import tidy, tidy_matrix
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import symbols_in
from gamenoise.symbolic.dynamics.base import Dynamics, column
from gamenoise.symbolic.dynamics.learning import LearningDynamics
from gamenoise.symbolic.dynamics.populations import GenerationDynamics, JumpDynamics
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.rest.faces import Face, imbalance, inside
from gamenoise.symbolic.rest.points import FixedPoints, fixed_points
from gamenoise.symbolic.rest.solutions import NEARBY, recognised, refined
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.table import Array

if TYPE_CHECKING:
    from gamenoise.symbolic.populations.master_equation import FokkerPlanck, MasterEquation

MAX_DIMENSION = 60
# Of the others' actions that one payoff depends on.
MAX_PROFILES = 2_200

_FAMILIES: dict[type[Any], Any] = {
    Learning: LearningDynamics,
    JumpProcess: JumpDynamics,
    GenerationProcess: GenerationDynamics,
}


class Equations(Typeset, tuple[sympy.Eq, ...]):
    """One equation per variable: its next value (`xprime`) or its rate of change (`xdot`)."""

    variables: tuple[sympy.Symbol, ...]
    time: Time

    @property
    def right_sides(self) -> Matrix:
        return Matrix([own.rhs for own in self])

    def __repr__(self) -> str:
        return "\n".join(f"{own.lhs} = {own.rhs}" for own in self)


@dataclass(frozen=True, repr=False)
class Theory(Typeset):
    """What `derive` returns. Everything is worked out when it is first asked for."""

    model: Process
    time: Time

    @cached_property
    def dynamics(self) -> Dynamics:
        family = next(own for kind, own in _FAMILIES.items() if isinstance(self.model, kind))
        dynamics: Dynamics = family(self.model, self.time)
        return dynamics

    @cached_property
    def signs(self) -> Signs:
        """What the ranges of the parameters imply."""
        return Signs(self.model.assumptions)

    @property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        """Each player's probabilities but the last."""
        return self.dynamics.variables

    @cached_property
    def equations(self) -> Equations:
        """The map or the flow that the process follows as N grows."""
        dynamics = self.dynamics
        right_sides = dynamics.image[dynamics.kept] if dynamics.discrete else dynamics.velocity
        parts = (x.name.partition("_") for x in self.variables)
        mark = "prime" if dynamics.discrete else "dot"
        left_sides = (sympy.Symbol(stem + mark + bar + label) for stem, bar, label in parts)
        pairs = zip(left_sides, right_sides, strict=True)
        equations = Equations(sympy.Eq(left, right, evaluate=False) for left, right in pairs)
        equations.variables, equations.time = self.variables, self.time
        return equations

    @cached_property
    def noise(self) -> Matrix:
        """N times the covariance of the change in unit time, at any state."""
        dynamics, state = self.dynamics, self.model.general_state
        return tidy_matrix(dynamics.noise(state, dynamics.image if dynamics.discrete else state))

    @cached_property
    def transitions(self) -> list[Transition]:
        """The rates T of a jump process, in the variables."""
        if not isinstance(self.model, JumpProcess):
            raise UndefinedError(
                f"Only a jump process has transition rates, and {self.model.name} is not one. "
                "See theory.equations and theory.noise."
            )
        moves = self.model.transitions(self.model.general_state)
        rates = tidy(move.rate for move in moves)
        return [move._replace(rate=rate) for move, rate in zip(moves, rates, strict=True)]

    @cached_property
    def master_equation(self) -> "MasterEquation":
        """The equation for the probability of each state of a jump process."""
        from gamenoise.symbolic.populations.master_equation import master_equation

        return master_equation(self.model)

    @cached_property
    def fokker_planck(self) -> "FokkerPlanck":
        """The master equation to first order in 1 / N."""
        from gamenoise.symbolic.populations.master_equation import fokker_planck

        return fokker_planck(self.model)

    def fixed_points(self) -> FixedPoints:
        """All fixed points; with memory loss, the interior ones."""
        return self._fixed_points

    def at(self, state: Value = None) -> Point:
        """The fixed point at a state, or the general interior one.

        Decimals stand for the fixed point that they give to three places. Where symbols decide
        whether the state rests, the point's `conditions` say how.
        """
        if state is None:
            interior = Face.interior(self.dynamics)
            return Point(self, tuple(interior.state), interior.conditions)
        given = read_exact_state(state, self.model.shape)
        flat = column(tidy(substitute(x, self.model.symbols) for x in given))
        residuals = imbalance(self.dynamics, flat)
        if residuals and all(x.is_Rational for x in flat):
            flat = self._nearby(flat)
            residuals = [] if flat[0].is_Float else imbalance(self.dynamics, flat)
        point = Point(self, tuple(flat))
        if point.unknowns:
            bounds = sympy.And(*(x > 0 for x in flat if not x.is_number))
            return Point(self, point.flat, sympy.And(bounds, *map(equation, residuals)))
        bounds = inside(flat, self.model.shape, self.signs)
        conditions = sympy.And(bounds, *map(self.signs.zero, residuals))
        if conditions is sympy.false or self._forgets_at_once(point):
            sizes = abridged((r.evalf(3) if r.is_number else r for r in residuals), 4)
            raise InputError(
                f"{point.description} is not a fixed point inside the simplex: its equations leave "
                f"{sizes}. Take one of theory.fixed_points(), or theory.at() for the general one."
            )
        return Point(self, point.flat, conditions)

    def _nearby(self, state: Array) -> Array:
        """The fixed point that a state of rounded numbers stands for, or else the state."""
        face = Face.through(self.dynamics, state)
        if not symbols_in(*face.residuals) - set(face.unknowns) and face.unknowns:
            for solution in face.system.newton(face.coordinates(state)[np.newaxis]):
                found = refined(face, solution)
                if max(abs(found - state)) <= NEARBY and min(found) >= 0:
                    return found
        exact = recognised(face, state, NEARBY)
        return state if exact is None else exact

    def _forgets_at_once(self, point: Point) -> bool:
        """At alpha = 1 the map leaves the boundary in one step."""
        pairs = zip(point.state, self.dynamics.losses, strict=True)
        return self.dynamics.discrete and any(loss == 1 and 0 in vector for vector, loss in pairs)

    @cached_property
    def _fixed_points(self) -> FixedPoints:
        return fixed_points(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Theory, (self.model, self.time)

    def __repr__(self) -> str:
        kind = "map" if self.time == "discrete" else "flow"
        return f"Theory(the {kind} of {self.model.name}, in {abridged(self.variables)})"


def derive(model: Process, time: Time | None = None) -> Theory:
    """The theory of a model, in the process's own time. `time="continuous"` asks for the flow."""
    dimension = require_process(model, "derive").dimension
    if not 0 < dimension <= MAX_DIMENSION:
        raise LimitError(
            f"Algebra takes from 1 to {MAX_DIMENSION} independent probabilities, and this model "
            f"has {dimension}. Use numeric.fixed_points, or symbolic.homogeneous for a graph."
        )
    form = model.game.form if model.game and len(model.shape) > 1 else None
    if isinstance(form, Group) and form.strategies ** (form.size - 1) > MAX_PROFILES:
        raise LimitError(
            f"Algebra takes {MAX_PROFILES:,} profiles of a player's co-players, and a group of "
            f"{form.size} has more. Use numeric.fixed_points, or one population."
        )
    return Theory(model, model.resolve_time(time))
