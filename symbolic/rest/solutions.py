"""The rest points inside one face: exactly where algebra reaches, else in decimals or implicit."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS, ROUNDING
from gamenoise.symbolic.algebra.elimination import Component, Elimination
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.matrices import echelon
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.satisfiability import is_impossible
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import replacer, symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face, imbalance, inside
from gamenoise.symbolic.rest.uniqueness import is_monotone
from gamenoise.symbolic.search.isolation import solutions
from gamenoise.table import Array, Floats

_SMALL_DENOMINATOR = 200
# How far a state may be from the fixed point that it stands for: three right decimals.
NEARBY = 5e-4
_PROVEN_FLOOR, _UNPROVEN_FLOOR = 10.0 ** (3 - DIGITS), 1e-9


class Rest(NamedTuple):
    """A flat state, which may hold unknowns, and the conditions under which it rests."""

    state: Array
    conditions: Boolean = sympy.true


@dataclass
class Solutions:
    """What was found on one face."""

    points: list[Rest] = field(default_factory=list)
    families: list[Rest] = field(default_factory=list)
    # Families that exist at special values of the symbols only.
    special: list[Rest] = field(default_factory=list)
    complete: bool = True
    # Where the symbols break one of these, there may be further points.
    provisos: list[Boolean] = field(default_factory=list)


def solve_face(face: Face, signs: Signs) -> Solutions:
    """The rest points at which just the face's strategies are in use."""
    forgets = any(face.dynamics.losses != 0)
    if forgets and (state := face.responses()) is not None:
        return Solutions([Rest(state)])
    is_unique = forgets and is_monotone(face)
    if is_unique and not imbalance(face.dynamics, face.uniform):
        return Solutions([Rest(face.uniform)])
    if symbols_in(*face.residuals) - set(face.unknowns):
        found = _algebraic(face, signs)
    elif len(face.residuals) == len(face.unknowns) > 2 and not face.dynamics.model.imitative:
        # With mutation and many unknowns, elimination seldom finishes, and intervals usually do.
        found = _numerical(face, is_unique)
        if found is None or not found.complete:
            found = _algebraic(face, signs) or found
    else:
        found = _algebraic(face, signs) or _numerical(face, is_unique)
    return found or _unsolved(face, is_unique)


def _unsolved(face: Face, is_unique: bool) -> Solutions:
    """What can be said without solving: uniform play if it rests, and else the general point."""
    if not imbalance(face.dynamics, face.uniform):
        return Solutions([Rest(face.uniform)], complete=False)
    if len(face.residuals) > len(face.unknowns) and is_impossible([face.conditions]):
        return Solutions()
    return Solutions([Rest(face.state, face.conditions)], complete=is_unique)


def recognised(face: Face, state: Array, tolerance: float) -> Array | None:
    """The state in small fractions, if these are within the tolerance and at rest."""
    # As an exact fraction, a decimal such as 1e-1000000000 would fill the memory.
    fractions = column(
        [sympy.Rational(float(x)).limit_denominator(_SMALL_DENOMINATOR) for x in state]
    )
    pairs = zip(fractions, state, strict=True)
    if any(abs(f - x) > tolerance or (f == 0) != (x == 0) for f, x in pairs):
        return None
    values = dict(zip(face.state, fractions, strict=True))
    exact = column(list(map(replacer({x: values[x] for x in face.unknowns}), face.state)))
    return None if imbalance(face.dynamics, exact) or any(exact != fractions) else exact


def refined(face: Face, solution: Floats) -> Array:
    """The state at a solution of the face's system: in decimals, or exactly if it is a fraction."""
    decimals, settled = face.system.polished(solution)
    exact = recognised(face, column(decimals), ROUNDING if settled else NEARBY)
    return column(decimals) if exact is None else exact


def _algebraic(face: Face, signs: Signs) -> Solutions | None:
    """None if that is past the budget."""
    with suppress(OverBudgetError):
        return _eliminated(face, signs)
    return None


def _eliminated(face: Face, signs: Signs) -> Solutions | None:
    """None unless the equations are polynomial, apart from factors that never vanish."""
    count, ring = len(face.unknowns), Ring([*face.residuals, *face.state], face.unknowns)
    equations = [ring.quotient(residual)[0] for residual in face.residuals]
    used = [g for k, g in enumerate(ring.generators) if any(p.degrees()[k] > 0 for p in equations)]
    if any(part.args and part.has(*face.unknowns) for part in used):
        never = any(signs.zero(residual) is sympy.false for residual in tidy(face.residuals))
        return Solutions() if never else None
    nonzero = [ring.quotient(x)[0] for x in face.state if not x.is_number]
    nonzero += [ring.quotient(residual)[1] for residual in face.residuals]
    elimination, found = Elimination(ring, count), Solutions()
    for component in elimination.components(equations, nonzero):
        _add(found, face, component, ring, signs)
    if count > 1 and not face.dynamics.model.imitative:
        found.points = _without_eliminants(face, found.points)
    # The elimination knows no relations among numbers such as sqrt(2), and may divide by 0.
    assumed = map(ring.expanded, elimination.assumed)
    if any(not part.is_Symbol for part in used) and any(map(vanishes, assumed)):
        return None
    if symbols_in(*used) - set(face.unknowns):
        _add_special_values(found, face, elimination, equations, signs)
    return found


def _without_eliminants(face: Face, points: list[Rest]) -> list[Rest]:
    """The roots of one long polynomial say less than the equations that it came from.

    The general point stands for them, and nothing does beside a point that never moves.
    """
    explicit = [rest for rest in points if symbols_in(*rest.state).isdisjoint(face.unknowns)]
    if len(explicit) == len(points) or any(not symbols_in(*rest.state) for rest in explicit):
        return explicit
    return [*explicit, Rest(face.state, face.conditions)]


def _add(found: Solutions, face: Face, component: Component, ring: Ring, signs: Signs) -> None:
    state = column(tidy(map(replacer(component.values), face.state), ring))
    if any(vanishes(x) for x, general in zip(state, face.state, strict=True) if general != 0):
        return
    free = [x for x in face.unknowns if x not in component.values]
    equations = [equation(e) for e in tidy(component.equations)]
    needs = [*map(signs.nonnegative, component.radicands), *equations]
    if len(free) > len(equations):
        _append(found.families, state, signs.conjunction([*needs, *map(signs.nonnegative, state)]))
    elif free:
        if _append(found.points, state, sympy.And(*needs, *(x > 0 for x in state if x != 0))):
            found.complete = False
    else:
        bounds = inside(state, face.dynamics.model.shape, signs)
        _append(found.points, state, sympy.And(*needs, bounds))


def _append(rests: list[Rest], state: Array, conditions: Boolean) -> bool:
    """Add it unless it never exists or is there already, and say whether it was added."""
    is_new = conditions is not sympy.false and not any(all(state == rest.state) for rest in rests)
    if is_new:
        rests.append(Rest(state, conditions))
    return is_new


def _add_special_values(
    found: Solutions, face: Face, elimination: Elimination, equations: list[Poly], signs: Signs
) -> None:
    """What the elimination passed over, by taking the symbols to be generic."""
    ring, count = elimination.ring, elimination.count
    if not count:
        conditions = signs.all_zero(map(ring.expression, equations))
        if conditions not in (sympy.true, sympy.false):
            found.points.append(Rest(face.state, conditions))
        return
    is_linear = _is_linear(equations, count)
    rows = [ring.grouped(poly, count) for poly in equations if poly]
    if is_linear and count > 1:
        required = _degeneracy(ring, rows, count)
    else:
        required = [coefficient for row in rows for coefficient in row.values()]
    conditions = signs.all_zero(map(ring.expression, required))
    if conditions not in (sympy.true, sympy.false):
        closed = map(signs.nonnegative, face.state)
        found.special.append(Rest(face.state, sympy.And(conditions, *closed)))
    if not is_linear:
        found.provisos += [~signs.zero(ring.expression(poly)) for poly in elimination.assumed]


def _degeneracy(ring: Ring, rows: list[dict[Any, Poly]], count: int) -> list[Poly]:
    """What must vanish for a linear system to have solutions that the generic ones miss."""
    monomials = [tuple(int(k == j) for k in range(count)) for j in range(count + 1)]
    matrix = [[row.get(monomial, ring.zero) for monomial in monomials] for row in rows]
    reduced, pivots = echelon(ring, matrix, count)
    equations = [
        sum((c * x for c, x in zip(row, ring.context.gens()[:count], strict=False)), row[-1])
        for row in matrix
    ]
    obstacles = [row[-1] for row in reduced[len(pivots) :] if row[-1]]
    return equations + (obstacles or pivots[-1:] or [ring.one])


def _is_linear(equations: list[Poly], count: int) -> bool:
    return all(sum(exponents[:count]) <= 1 for poly in equations for exponents in poly.monoms())


def _numerical(face: Face, is_unique: bool) -> Solutions | None:
    """None if there are fewer equations than unknowns, or if the search fails."""
    if len(face.system.residuals) < len(face.unknowns):
        return None
    found, complete = [], True
    if is_unique:
        found = list(face.system.newton(np.zeros((1, len(face.unknowns)))))
    if not found:
        found, complete = solutions(face.system, *face.box)
    # A probability below the floor is a rounded 0, unless memory loss keeps it above.
    floor = _PROVEN_FLOOR if complete else _UNPROVEN_FLOOR
    if all(face.dynamics.losses != 0):
        floor = 0
    states = {tuple(refined(face, solution)) for solution in found}
    points = [
        Rest(column(state))
        for state in sorted(states, key=lambda state: (state[0].is_Float, state))
        if all(x > floor for x, general in zip(state, face.state, strict=True) if general != 0)
    ]
    return Solutions(points, complete=complete or is_unique) if points or complete else None
