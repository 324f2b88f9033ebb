"""All fixed points of a theory, gathered from the faces of its state space."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.listing import Listing, listed
from gamenoise.processes.process import Process
from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.satisfiability import is_impossible
from gamenoise.symbolic.algebra.trees import replacer
from gamenoise.symbolic.dynamics.base import in_use
from gamenoise.symbolic.point import Located, Point
from gamenoise.symbolic.rest.faces import Face, faces
from gamenoise.symbolic.rest.solutions import Rest, Solutions, solve_face
from gamenoise.symbolic.typesetting.notebook import Typeset

if TYPE_CHECKING:
    from gamenoise.symbolic.theory import Theory

# After this much processor time no further face is searched but the interior.
SEARCH_SECONDS = 4.0


@dataclass(frozen=True, repr=False)
class Family(Located, Typeset):
    """A continuum of fixed points: `state`, wherever its `unknowns` meet the `conditions`.

    A `special` family exists only at special values of the model's symbols.
    """

    model: Process
    flat: tuple[sympy.Expr, ...]
    conditions: Boolean
    special: bool = False

    def __repr__(self) -> str:
        return f"Family({self.description})"


@dataclass(frozen=True, repr=False)
class FixedPoints(Typeset, Listing[Point]):
    """Isolated points and pure states, those with the most strategies in use first.

    `complete` says that, where the symbols meet `conditions`, every fixed point is listed
    explicitly here or lies in one of the `families`.
    """

    points: tuple[Point, ...]
    families: list[Family]
    complete: bool
    conditions: Boolean

    @property
    def _items(self) -> tuple[Point, ...]:
        return self.points

    def __repr__(self) -> str:
        usual = [family for family in self.families if not family.special]
        counts = f"{len(self)} {'point' if len(self) == 1 else 'points'}"
        if usual:
            counts += f", {len(usual)} {'family' if len(usual) == 1 else 'families'}"
        if special := len(self.families) - len(usual):
            counts += f", {special} special {'family' if special == 1 else 'families'}"
        verdict = "complete" if self.complete else "not known to be complete"
        return listed(f"FixedPoints({counts}; {verdict})", [*self.points, *usual])


def fixed_points(theory: "Theory") -> FixedPoints:
    """Solve on every face, and leave out what lies on the edge of a family."""
    results = list(_searched(theory))
    families = [rest for found in results for rest in found.families if _is_inhabited(rest)]
    families = [
        f for f in families if not any(g is not f and _holds(theory, g, f) for g in families)
    ]
    points = [
        rest
        for found in results
        for rest in found.points
        if len(in_use(rest.state)) == len(theory.model.shape)
        or not any(_holds(theory, family, rest) for family in families)
    ]
    points.sort(key=lambda rest: -len(in_use(rest.state)))
    special = [rest for found in results for rest in found.special]
    return FixedPoints(
        tuple(Point(theory, tuple(state), conditions) for state, conditions in points),
        [
            Family(theory.model, tuple(state), conditions, is_special)
            for rests, is_special in ((families, False), (special, True))
            for state, conditions in rests
        ],
        all(found.complete for found in results),
        sympy.And(*(proviso for found in results for proviso in found.provisos)),
    )


def _searched(theory: "Theory") -> Iterator[Solutions]:
    interior, budget = Face.interior(theory.dynamics), Budget(SEARCH_SECONDS)
    yield solve_face(interior, theory.signs)
    for face in faces(theory.dynamics):
        if face == interior:
            continue
        if budget.spent:
            yield Solutions(complete=False)
            return
        yield solve_face(face, theory.signs)


def _holds(theory: "Theory", family: Rest, other: Rest) -> bool:
    """Whether a state lies in a family or on its edge. A family's unknowns are coordinates."""
    if not set(in_use(other.state)) <= set(in_use(family.state)):
        return False
    at = replacer(dict(zip(theory.variables, other.state[theory.dynamics.kept], strict=True)))
    equations = [c.lhs - c.rhs for c in sympy.And.make_args(family.conditions) if c.is_Equality]
    gaps = [
        *(at(own) - x for own, x in zip(family.state, other.state, strict=True)),
        *map(at, equations),
    ]
    return all(map(vanishes, gaps))


def _is_inhabited(family: Rest) -> bool:
    """False if it is proved that the family misses the inside of its face."""
    inside = (sympy.Gt(x, 0, evaluate=False) for x in family.state if x != 0)
    return not is_impossible([family.conditions, *inside])
