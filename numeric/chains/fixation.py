"""The chance that one mutant's descendants take over."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from gamenoise.errors import InputError, UndefinedError, abridged
from gamenoise.magnitudes import Number
from gamenoise.numeric.chains.lattice import face, require_states
from gamenoise.numeric.chains.rates import evaluate
from gamenoise.numeric.chains.wide import Wide
from gamenoise.numeric.formulas import formulas
from gamenoise.processes.population import JumpProcess, Population, require_population
from gamenoise.processes.process import Process
from gamenoise.processes.selection import Selection
from gamenoise.states import offsets, require_countable
from gamenoise.table import Integers, is_row

Strategies: TypeAlias = int | str | Sequence[int | str]
# One strategy for each population.
Profile: TypeAlias = tuple[int, ...]

_ONE = Wide.of(1.0)


def fixation_probability(model: Process, mutant: Strategies, resident: Strategies) -> Number:
    """The chance that one `mutant` among N - 1 of the `resident` strategy takes over.

    Strategies are given by index or name, and all others are absent. With several populations
    give one for each, or one for all: a mutant enters every population in which the two differ,
    and must take over all of these. The result is an mpmath number if it is below 1e-308.
    """
    model = require_population(model, "A fixation probability")
    model.require_values()
    mutants, residents = _profile(model, mutant), _profile(model, resident)
    if mutants == residents:
        raise InputError(f"The mutant must differ from the resident, but both are {mutant!r}.")
    return next(takeovers(model, mutants, residents)).number()


def takeovers(model: Population, mutants: Profile, residents: Profile) -> Iterator[Wide]:
    """The fixation probability of the mutants among the residents, and then that of the reverse."""
    one_of_many = len(model.shape) == 1 and model.shape[0] > 2
    if one_of_many and isinstance(model, Selection) and model.mutation == 0:
        # The formulas of two strategies serve every pair of every game.
        model = model.among(mutants + residents)
        mutants, residents = (int(mutants > residents),), (int(residents > mutants),)
    gaining, losing = (offsets(model.shape)[:-1] + profile for profile in (mutants, residents))
    if isinstance(model, JumpProcess) and np.count_nonzero(gaining != losing) == 1:
        return _on_a_line(model, gaining, losing)
    return _on_a_face(model, gaining, losing)


def _profile(model: Population, strategies: Strategies) -> Profile:
    populations = len(model.shape)
    chosen: Any = strategies if is_row(strategies) else [strategies] * populations
    if len(chosen) != populations:
        raise InputError(
            f"Give one strategy, or one for each of the {populations} populations, "
            f"not {abridged(chosen)}."
        )
    return tuple(model.strategy_index(s, player) for player, s in enumerate(chosen))


def _on_a_line(model: Population, gaining: Integers, losing: Integers) -> Iterator[Wide]:
    size, changing = int(model.size), gaining != losing
    up, down = gaining[changing].item(), losing[changing].item()
    require_countable(size)
    require_states(size + 1, dimensions=1, extent=size + 1)
    counts = np.zeros((sum(model.shape), size + 1), np.int64)
    counts[losing], counts[up] = size, np.arange(size + 1)
    counts[down] -= counts[up]
    rates = evaluate(model, counts.T)
    moves = formulas(model).moves
    for move, rate in zip(moves, rates.mantissa, strict=True):
        # A move along the line must stop at its ends, and any other must never happen.
        forbidden = rate[::size] if set(move) == {up, down} else rate
        if forbidden.any():
            raise _not_final()
    births, deaths = (
        rates[moves.index(move), 1:-1] if move in moves else Wide.of(np.zeros(size - 1))
        for move in ((down, up), (up, down))
    )
    yield _gamblers_ruin(births, deaths)
    yield _gamblers_ruin(deaths[::-1], births[::-1])


def _gamblers_ruin(births: Wide, deaths: Wide) -> Wide:
    """1 / (1 + sum_k prod_{j <= k} deaths_j / births_j)."""
    if not births.mantissa.all():
        return Wide.of(0.0)
    # A count from which nobody dies is never undercut, and later ones do not matter.
    end = None if deaths.mantissa.all() else deaths.mantissa.argmin()
    ratios: Wide = deaths[:end] / births[:end]
    chance: Wide = _ONE / (_ONE + ratios.cumprod().sum())
    return chance


def _on_a_face(model: Population, gaining: Integers, losing: Integers) -> Iterator[Wide]:
    # Imported here, because the line needs neither SciPy nor a compiler.
    from gamenoise.numeric.chains.chain import chain_from
    from gamenoise.numeric.chains.reduction import Reduction

    size = int(model.size)
    states = face(model.shape, size, np.union1d(gaining, losing))
    chain = chain_from(model, states)
    mutant, resident = (np.bincount(p, minlength=sum(model.shape)) for p in (gaining, losing))
    ends = [chain.number(size * pure) for pure in (mutant, resident)]
    strays = np.delete(chain.counts, np.union1d(gaining, losing), axis=1).sum(1)
    if strays[chain.targets].any() or np.isin(ends, chain.sources).any():
        raise _not_final()
    passing = chain.closed_classes() < 0
    reduction = Reduction(chain, passing) if passing.any() else None
    for old, new in (resident, mutant), (mutant, resident):
        start = chain.only(chain.number(size * old + new - old))
        flows = reduction.outflow(reduction.occupation(start)) if reduction else start
        yield flows[chain.number(size * new)]


def _not_final() -> UndefinedError:
    return UndefinedError(
        "Fixation needs a process in which lost strategies stay lost, and in this one they come "
        "back. Take the mutation out, as with model.subs(mutation=0), or ask "
        'numeric.passage_time(model, Fixation(), start, method="exact") for the first pure state.'
    )
