"""The dynamics as papers print them for many strategies: with an index, and every probability."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from gamenoise.processes.learning import Learning
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process, Time
from gamenoise.processes.variables import state_variables
from gamenoise.symbolic.typesetting.boxes import (
    MINUS,
    PRIME,
    TIMES,
    Box,
    Fenced,
    Fraction,
    Scripts,
    bracketed,
    marked,
    row,
)
from gamenoise.symbolic.typesetting.descriptions.models import (
    describe_transitions,
    payoff_letter,
    transition_letter,
)
from gamenoise.symbolic.typesetting.descriptions.notation import (
    ARROW,
    SIZE,
    is_readable,
    rate_of_change,
    sum_over,
    time_letter,
)
from gamenoise.symbolic.typesetting.writer import Writer

_MOST_PLAYERS = 3
_MOST_PAYOFFS = 24


def describe_learners(out: Writer, model: Learning, time: Time) -> None:
    """The map or the flow of Realpe-Gomez et al., Eqs. 4 and 6, and the game's payoffs in them."""
    if time == "discrete":
        out.say("For large ", SIZE, ", one update takes the probabilities to")
    else:
        out.say("For large ", SIZE, " and small steps, the probabilities follow the flow")
    vectors = probabilities(model)
    rule = _map if time == "discrete" else _flow
    out.equations(rule(out, *terms) for terms in _generic_terms(out, model, vectors))
    if not out.is_first(("payoffs", id(model))):
        return
    likewise = "The other players do likewise. " * (len(vectors) > _MOST_PLAYERS)
    payoffs = model.reinforcement(np.concatenate(vectors))[:_MOST_PAYOFFS]
    names = [_payoff(out, model, p, _suffix(x)) for p, own in enumerate(vectors) for x in own]
    if is_readable(payoffs):
        first = f"first {_MOST_PAYOFFS} " * (len(names) > _MOST_PAYOFFS)
        out.say(
            f"{likewise}The sums run over a player's strategies. The {first}mean reinforcements are"
        )
        out.equations(zip(names, payoffs, strict=False))
    else:
        out.say(f"{likewise}The mean reinforcements ", names[0], ", ... follow from the payoffs.")
    _describe_rest(out, model, vectors)


def describe_jumps(out: Writer, model: JumpProcess) -> None:
    vectors = probabilities(model)
    out.say("The transition rates are")
    describe_transitions(out, model, model.transitions(np.concatenate(vectors)))
    _describe_rest(out, model, vectors)
    s, k = (out.names.letter(*choices) for choices in ("sk", "kj"))
    gain, loss = (
        Scripts(transition_letter(out), row(out.box(source), ARROW, out.box(target)))
        for source, target in ((k, s), (s, k))
    )
    change = rate_of_change(out.box(_indexed(vectors[0][0], s)), time_letter(out))
    out.say("As ", SIZE, " grows, the frequencies in each population follow the flow")
    out.equations([(change, row(sum_over(out.box(k)), bracketed(row(gain, MINUS, loss))))])


def probabilities(model: Process) -> list[Any]:
    """For each player, an array with a symbol for every strategy: its variables, and one more."""
    names = state_variables(tuple((*own, "spare") for own in model.strategies), model.names)
    return [np.array(own, object) for own in names]


def _describe_rest(out: Writer, model: Process, vectors: list[Any]) -> None:
    """What the symbols that are not variables stand for."""
    symbols = np.concatenate(vectors[:_MOST_PLAYERS])
    out.names.reserve(symbols)
    pairs = zip(symbols, model.general_state, strict=False)
    out.conditions("with", sympy.And(*(sympy.Eq(x, value) for x, value in pairs if x != value)))


def _generic_terms(out: Writer, model: Learning, vectors: list[Any]) -> Iterator[tuple[Any, ...]]:
    """For each player alpha, beta, and (probability, payoff) of strategy s and of strategy k."""
    indices = [out.names.letter(*choices) for choices in ("sk", "kj")]
    for player, own in enumerate(vectors[:_MOST_PLAYERS]):
        pairs = ((_indexed(own[0], i), _payoff(out, model, player, i)) for i in indices)
        yield model.exact("alpha")[player], model.exact("beta")[player], *pairs


def _map(out: Writer, alpha: Any, beta: Any, own: Any, other: Any) -> tuple[Box, Box]:
    top, term = (out.layout(x ** (1 - alpha) * sympy.exp(beta * u)) for x, u in (own, other))
    return marked(out.box(own[0]), PRIME), Fraction(top, row(sum_over(out.letter(*"kj")), term))


def _flow(out: Writer, alpha: Any, beta: Any, own: Any, other: Any) -> tuple[Box, Box]:
    def excess(factor: Any, mine: Any, theirs: Any) -> Box:
        mean = row(sum_over(out.letter(*"kj")), out.layout(other[0] * theirs))
        scale = [out.layout.factor(factor), TIMES] * (factor != 1)
        return row(*scale, bracketed(row(out.layout(mine), MINUS, mean)))

    forgetting = [MINUS, excess(alpha, sympy.log(own[0]), sympy.log(other[0]))] * (alpha != 0)
    force = Fenced("[", row(excess(beta, own[1], other[1]), *forgetting), "]")
    return rate_of_change(out.box(own[0]), time_letter(out)), row(out.box(own[0]), TIMES, force)


def _payoff(out: Writer, model: Process, player: int, index: object) -> sympy.Symbol:
    if len(model.shape) > _MOST_PLAYERS:
        return sympy.Symbol(f"{payoff_letter(out, 0)}_{player + 1}_{index}")
    return sympy.Symbol(f"{payoff_letter(out, player)}_{index}")


def _indexed(probability: sympy.Symbol, index: object) -> sympy.Symbol:
    return sympy.Symbol(f"{probability.name.rpartition('_')[0]}_{index}")


def _suffix(probability: sympy.Symbol) -> str:
    return str(probability.name.rpartition("_")[2])
