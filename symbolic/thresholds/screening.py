"""Which candidates for a threshold stay. One goes only on proof that it is not needed."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import SECONDS, Budget, OverBudgetError
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.sampling import sample
from gamenoise.symbolic.algebra.satisfiability import example
from gamenoise.symbolic.algebra.trees import denominators, is_inequality, symbols_in
from gamenoise.symbolic.thresholds.candidates import Candidate, Freed

Values: TypeAlias = dict[sympy.Symbol, sympy.Expr]


def screened(freed: Freed, candidates: Iterable[Candidate]) -> dict[Candidate, Values | None]:
    """Those that stay, the common ones first, with values at which they hold if any are known.

    A candidate that no sample meets stays unless its conditions contradict each other, or hold
    only where one that stays already gives the same value.
    """
    needs = {c: own for c in candidates if sympy.false not in (own := _needs(freed, c))}
    kept: dict[Candidate, Values | None] = {}
    budget = Budget(2 * SECONDS)
    for candidate, own in needs.items():
        if not budget.spent and (values := _ordinary_values(freed, candidate, own)) is not None:
            kept[candidate] = values
    budget = Budget()
    for candidate in [c for c in needs if c not in kept]:
        try:
            budget.check()
            values = _special_values(freed, candidate, needs[candidate], kept)
        except OverBudgetError:
            kept[candidate] = None
        else:
            if values is not None:
                kept[candidate] = values
    return kept


def _special_values(
    freed: Freed, candidate: Candidate, needs: list[Any], kept: Collection[Candidate]
) -> Values | None:
    """Values at which only this candidate gives its value, or None if there are provably none."""
    needs = [*needs, *(sympy.Ne(base, 0) for base in denominators(candidate.value))]
    values = example(needs)
    if values is not None and kept:
        covered = sympy.Or(*(_gives(freed, other) for other in kept))
        values = example([*needs, _gives(freed, candidate), sympy.Not(covered)])
    if values is None:
        return None
    # Z3 cannot tell all roots of a polynomial apart, so its values may belong to another.
    if not all(root.is_number for root in candidate.value.atoms(Root)):
        raise OverBudgetError
    return dict.fromkeys(freed.other_symbols, sympy.S.One) | values


def _ordinary_values(freed: Freed, candidate: Candidate, needs: list[Any]) -> Values | None:
    """A sample about which the candidate holds, if one is found."""
    inequalities = []
    for need in set(needs) - candidate.equations - {sympy.true}:
        options = [c for c in sympy.Or.make_args(need) if is_inequality(c)]
        if not options:
            return None
        inequalities.append(options[0])
    symbols = freed.other_symbols | symbols_in(candidate.value)
    return sample(candidate.equations, inequalities, symbols, freed.point.unknowns)


def _needs(freed: Freed, candidate: Candidate) -> list[Any]:
    """All that must hold for the candidate to be a threshold."""
    value, point = candidate.value, freed.point
    # A sample at which a root is complex fails this.
    real = [sympy.Ge(value**2, 0, evaluate=False)] if value.has(Root) else []
    steady = [c for c in sympy.And.make_args(point.conditions) if not c.has(freed.parameter)]
    return [
        *candidate.conditions,
        *freed.in_range(value),
        *map(_above_zero, freed.other_ranges),
        *steady,
        *real,
    ]


def _above_zero(bound: Any) -> Any:
    """A parameter that is a symbol counts as above 0, as it does for fixed points."""
    return sympy.Gt(*bound.args) if isinstance(bound, sympy.Ge) and bound.rhs == 0 else bound


def _gives(freed: Freed, candidate: Candidate) -> Boolean:
    """That the candidate holds, and the parameter has its value."""
    has_value = sympy.Eq(freed.parameter, candidate.value, evaluate=False)
    return sympy.And(has_value, *candidate.conditions)
