"""The fate of one mutant in a population of residents, exactly."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError, UndefinedError
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.processes.process import Process, require_process
from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import Matrix
from gamenoise.symbolic.algebra.solution import solution
from gamenoise.symbolic.new_symbols import new_symbol
from gamenoise.table import Array


class _Limit(NamedTuple):
    """The largest N that is written out: with rational rates, and with symbols or exponentials."""

    rational: int
    general: int


_PROBABILITY_LIMIT, _TIME_LIMIT = _Limit(1000, 200), _Limit(200, 50)
# Where every count can follow every other, a full system must be solved.
_GENERATION_LIMIT = _Limit(40, 6)


@dataclass(frozen=True)
class Contest:
    """One population in which only the mutant and the resident occur."""

    model: Population
    mutant: int
    resident: int

    @classmethod
    def of(cls, model: Process, mutant: int | str, resident: int | str) -> "Contest":
        require_process(model, "The fate of a mutant")
        if not isinstance(model, Population) or len(model.shape) > 1:
            raise UndefinedError(
                "These formulas are for one population, such as Evolution(game, populations=1). "
                "Use numeric.fixation_probability for several, or numeric.passage_time."
            )
        indices = model.strategy_index(mutant), model.strategy_index(resident)
        if indices[0] == indices[1]:
            raise InputError(f"The mutant and the resident must differ, but both are {mutant!r}.")
        return cls(model, *indices)

    @cached_property
    def count(self) -> sympy.Symbol:
        """The number of mutants."""
        return new_symbol("i", self.model)

    @cached_property
    def state(self) -> Array:
        state = np.full(self.model.shape[0], sympy.S.Zero, object)
        state[self.mutant] = self.count / self.model.size
        state[self.resident] = 1 - self.count / self.model.size
        return state

    @cached_property
    def rates(self) -> tuple[sympy.Expr, sympy.Expr]:
        """The rates per generation at which the count rises and falls."""
        if not isinstance(self.model, JumpProcess):
            raise UndefinedError(
                f"This formula needs a population that changes one at a time, not "
                f"{self.model.name}. Give N a value, and use fixation_probability or fixation_time."
            )
        moves = {(source, target): T for source, target, T in self.model.transitions(self.state)}
        up = moves.pop((self.resident, self.mutant), sympy.S.Zero)
        down = moves.pop((self.mutant, self.resident), sympy.S.Zero)
        _require_absent(
            [up.subs(self.count, 0), down.subs(self.count, self.model.size), *moves.values()]
        )
        return self.model.size * up, self.model.size * down

    @cached_property
    def ratio(self) -> sympy.Expr:
        """T- / T+, in lowest terms."""
        up, down = self.rates
        # As powers of one unknown, exp(u) and exp(-u) cancel, as the Fermi rule needs.
        unknowns: dict[sympy.Expr, sympy.Expr] = {}
        powers = {}
        for term in sorted((down / up).atoms(sympy.exp), key=sympy.default_sort_key):
            exponent = sympy.factor(term.args[0])
            sign = -1 if exponent.could_extract_minus_sign() else 1
            powers[term] = unknowns.setdefault(sympy.exp(sign * exponent), sympy.Dummy()) ** sign
        lowest = sympy.factor((down / up).xreplace(powers))
        ratio: sympy.Expr = lowest.xreplace({dummy: term for term, dummy in unknowns.items()})
        return ratio

    def at_counts(self, formula: sympy.Expr, limits: _Limit) -> list[sympy.Expr]:
        """A formula at 1, ..., N - 1 mutants, if N is within the limit for its kind."""
        size = int(self.model.size)
        rational = formula.free_symbols <= {self.count} and not formula.has(sympy.exp)
        limit = limits.rational if rational else limits.general
        if size > limit:
            raise LimitError(
                f"This exact formula is written out up to N = {limit}, not {size}. Use "
                "numeric.fixation_probability or numeric.passage_time, or leave N a symbol."
            )
        return [formula.xreplace({self.count: sympy.Integer(i)}) for i in range(1, size)]


def fixation_probability(model: Process, mutant: int | str, resident: int | str) -> sympy.Expr:
    """The chance that one mutant takes over: 1 / sum over k < N of prod over i <= k of T-/T+.

    It is written out for a given N, and is a Sum while N is a symbol.
    """
    contest = Contest.of(model, mutant, resident)
    if isinstance(model, GenerationProcess) and model.size.is_number:
        return _per_generation(contest, 1)
    probability: sympy.Expr = 1 / _total_weight(contest)
    return probability


def fixation_time(
    model: Process, mutant: int | str, resident: int | str, conditional: bool = False
) -> sympy.Expr:
    """The mean generations until one mutant is lost or has fixed; or, given that it fixes.

    With the weights W_k = prod over i <= k of T-/T+, the count i is occupied for
    (sum of W_k, k >= i) / (N T+ W_i sum of all W_k), and the condition multiplies that by
    the sum of W_k over k < i.
    """
    contest = Contest.of(model, mutant, resident)
    if isinstance(model, GenerationProcess) and model.size.is_number:
        if not conditional:
            return _per_generation(contest, 1, fixing=False)
        conditional_time: sympy.Expr = _per_generation(contest, 2) / _per_generation(contest, 1)
        return conditional_time
    if not model.size.is_number:
        return _time_sum(contest, conditional)
    ratios, ups = (
        contest.at_counts(formula, _TIME_LIMIT) for formula in (contest.ratio, contest.rates[0])
    )
    if 0 in ups or 0 in ratios:
        raise UndefinedError(
            "The formula for the time needs both rates to be positive between 1 and N - 1 mutants. "
            'Lower the selection, or use numeric.passage_time with method="exact".'
        )
    weights = _weights(ratios)
    heads, tails = list(accumulate(weights)), list(accumulate(weights[::-1]))[::-1]
    stays = (
        (heads[i - 1] if conditional else 1) * tails[i] / (up * weights[i])
        for i, up in enumerate(ups, start=1)
    )
    time: sympy.Expr = sympy.Add(*stays) / tails[0]
    return time


def _total_weight(contest: Contest) -> Any:
    """The sum of W_k over k < N."""
    if not contest.model.size.is_number:
        return _weight_sum(contest, sympy.S.Zero, contest.model.size)
    # The ratio would not show a count at which both rates vanish.
    if 0 in contest.at_counts(contest.rates[0], _PROBABILITY_LIMIT):
        return sympy.oo
    ratios = contest.at_counts(contest.ratio, _PROBABILITY_LIMIT)
    if not all(ratio.is_Rational for ratio in ratios):
        return sympy.Add(*_weights(ratios))
    # Horner's rule never adds two long fractions, whose common factors are slow to find.
    return reduce(lambda rest, ratio: 1 + ratio * rest, reversed(ratios), sympy.S.One)


def _weights(ratios: list[sympy.Expr]) -> list[sympy.Expr]:
    """The running products from 1. Exponentials join into one, which SymPy would not do."""

    def extend(weight: sympy.Expr, ratio: sympy.Expr) -> Any:
        if isinstance(ratio, sympy.exp) and (weight == 1 or isinstance(weight, sympy.exp)):
            before = 0 if weight == 1 else weight.args[0]
            return sympy.exp(sympy.expand(before + ratio.args[0]))
        return weight * ratio

    return list(accumulate(ratios, extend, initial=sympy.S.One))


def _weight_sum(contest: Contest, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The sum of W_k over low <= k < high."""
    k = new_symbol("k", contest.model)
    total: sympy.Expr = sympy.Sum(_weight(contest, k), (k, low, high - 1))
    return total


def _weight(contest: Contest, count: sympy.Expr) -> sympy.Expr:
    weight: sympy.Expr = sympy.Product(contest.ratio, (contest.count, 1, count))
    return weight


def _time_sum(contest: Contest, conditional: bool) -> sympy.Expr:
    n, size, zero = new_symbol("n", contest.model), contest.model.size, sympy.S.Zero
    head = _weight_sum(contest, zero, n) if conditional else 1
    up = contest.rates[0].xreplace({contest.count: n})
    stay = head * _weight_sum(contest, n, size) / (up * _weight(contest, n))
    time: sympy.Expr = sympy.Sum(stay, (n, 1, size - 1)) / _weight_sum(contest, zero, size)
    return time


def _per_generation(contest: Contest, power: int, *, fixing: bool = True) -> sympy.Expr:
    """The first entry of (1 - Q)^-power b, where Q holds the steps among 1 to N - 1 mutants.

    b is the chance to fix in one generation, or else 1.
    """
    assert isinstance(contest.model, GenerationProcess)
    size = int(contest.model.size)
    share = sympy.factor(contest.model.offspring(contest.state)[contest.mutant])
    _require_absent([share.subs(contest.count, 0), 1 - share.subs(contest.count, size)])
    rows = [
        [sympy.binomial(size, j) * p**j * (1 - p) ** (size - j) for j in range(1, size + 1)]
        for p in contest.at_counts(share, _GENERATION_LIMIT)
    ]
    steps = Matrix(rows)
    result = steps[:, -1] if fixing else Matrix.ones(size - 1, 1)
    try:
        for _ in range(power):
            result = solution(Matrix.eye(size - 1) - steps[:, :-1], result)
    except OverBudgetError:
        raise LimitError(
            f"At N = {size} this formula would fill pages. Give the symbols values, or use "
            "numeric.fixation_probability or numeric.passage_time."
        ) from None
    first: sympy.Expr = result[0, 0]
    return first


def _require_absent(arrivals: list[sympy.Expr]) -> None:
    if any(rate != 0 and sympy.cancel(rate) not in (0, sympy.nan) for rate in arrivals):
        raise UndefinedError(
            "Fixation needs a process in which a strategy that is absent stays absent. "
            "Take the mutation out, as with model.subs(mutation=0)."
        )
