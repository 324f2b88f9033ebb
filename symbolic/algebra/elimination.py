"""Systems of polynomial equations, solved by splitting them into triangular ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import roots
from gamenoise.symbolic.algebra.trees import replacer, symbols_in

# Equations in the order of elimination, each with the index of the unknown that it determines.
Chain = tuple[tuple[int, Poly], ...]


@dataclass(frozen=True)
class Component:
    """Real solutions. Unknowns without a value are bound by `equations` only, if at all."""

    values: dict[Any, sympy.Expr] = field(default_factory=dict)
    equations: tuple[sympy.Expr, ...] = ()
    # What must not be negative for the values to be real.
    radicands: tuple[sympy.Expr, ...] = ()


class Elimination:
    """Solves for the first `count` generators of a ring, for generic values of the others.

    `assumed` collects the polynomials in those others that were taken not to vanish.
    """

    def __init__(self, ring: Ring, count: int) -> None:
        self.ring, self.count = ring, count
        self.assumed: list[Poly] = []

    def components(self, equations: Sequence[Poly], nonzero: Sequence[Poly]) -> list[Component]:
        """The solutions, but for those that lie within a factor of one of `nonzero`."""
        excluded = [factor for poly in nonzero for factor in self._factors(poly)]
        chains = self._chains(list(equations), [], excluded, ())
        return [component for chain in chains for component in self._solved(chain)]

    def _holds_unknown(self, poly: Poly) -> bool:
        return any(degree > 0 for degree in poly.degrees()[: self.count])

    def _factors(self, poly: Poly) -> list[Poly]:
        """The factors that hold an unknown."""
        factors = [factor for factor, _ in self.ring.factors(poly)]
        self.assumed += [f for f in factors if not self._holds_unknown(f) and f not in self.assumed]
        return [factor for factor in factors if self._holds_unknown(factor)]

    def _chains(
        self, fresh: list[Poly], irreducible: list[Poly], nonzero: list[Poly], chain: Chain
    ) -> Iterator[Chain]:
        fresh = [poly for poly in fresh if poly]
        if fresh:
            factors = [factor for factor in self._factors(fresh[0]) if factor not in nonzero]
            for k, factor in enumerate(factors):
                grown = irreducible if factor in irreducible else [*irreducible, factor]
                yield from self._chains(fresh[1:], grown, nonzero + factors[:k], chain)
        elif irreducible:
            yield from self._eliminated(irreducible, nonzero, chain)
        elif all(self._reduced(poly, chain) for poly in nonzero):
            yield chain

    def _eliminated(
        self, equations: list[Poly], nonzero: list[Poly], chain: Chain
    ) -> Iterator[Chain]:
        """Divide by the simplest equation; and, apart, let its leading coefficient vanish."""
        index, pivot, leading = self._simplest(equations)
        others = [poly for poly in equations if poly is not pivot]
        doubtful = [factor for factor in self._factors(leading) if factor not in nonzero]
        untouched = [poly for poly in others if poly.degrees()[index] <= 0]
        rests = [self.ring.remainder(p, pivot, index) for p in others if p.degrees()[index] > 0]
        if any(rest.degrees()[index] > 0 for rest in rests):
            yield from self._chains(rests, [*untouched, pivot], nonzero + doubtful, chain)
        else:
            yield from self._chains(rests, untouched, nonzero + doubtful, (*chain, (index, pivot)))
        if doubtful:
            tail = pivot - leading * self.ring.context.gen(index) ** pivot.degrees()[index]
            yield from self._chains([leading, tail], others, nonzero, chain)

    def _simplest(self, equations: list[Poly]) -> tuple[int, Poly, Poly]:
        degrees = [poly.degrees()[: self.count] for poly in equations]
        lowest = min(degree for own in degrees for degree in own if degree > 0)
        options = [
            (index, poly, self.ring.coefficients(poly, index)[-1])
            for poly, own in zip(equations, degrees, strict=True)
            for index in reversed(range(self.count))
            if own[index] == lowest
        ]
        return min(options, key=lambda o: (self._holds_unknown(o[2]), o[2].total_degree()))

    def _reduced(self, poly: Poly, chain: Chain) -> Poly:
        for index, divisor in chain:
            poly = self.ring.remainder(poly, divisor, index)
        return poly

    def _solved(self, chain: Chain) -> list[Component]:
        found = [Component()]
        for index, poly in reversed(chain):
            found = [grown for known in found for grown in self._extended(known, index, poly)]
        return found

    def _extended(self, known: Component, index: int, poly: Poly) -> list[Component]:
        """The ways to add one equation's unknown to the values of those that it depends on."""
        unknown, at = self.ring.generators[index], replacer(known.values)
        coefficients = [at(self.ring.expanded(c)) for c in self.ring.coefficients(poly, index)]
        if vanishes(coefficients[-1]):
            return []
        if len(coefficients) == 2:
            value = -coefficients[0] / coefficients[1]
            return [replace(known, values={**known.values, unknown: value})]
        symbols = symbols_in(*coefficients)
        if symbols & set(self.ring.generators[: self.count]) or (symbols and len(coefficients) > 3):
            return [replace(known, equations=(*known.equations, at(self.ring.expanded(poly))))]
        ring = Ring(coefficients, budget=self.ring.budget)
        values = roots(ring, ring.cleared(coefficients)[0])
        if symbols:
            constant, linear, square = coefficients
            radicands = (*known.radicands, *tidy([linear**2 - 4 * constant * square]))
            known = replace(known, radicands=radicands)
        else:
            values = [value for value in values if value.evalf().is_real]
        return [replace(known, values={**known.values, unknown: value}) for value in values]
