"""The dynamics as papers print them for many strategies: with an index, and every probability."""

from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.processes.learning import Learning
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process, Time
from gamenoise.processes.selection import Selection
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
from gamenoise.symbolic.typesetting.descriptions.models import describe_transitions
from gamenoise.symbolic.typesetting.descriptions.notation import (
    ARROW,
    SIZE,
    index_letters,
    is_readable,
    payoff_letter,
    rate_of_change,
    sum_over,
    time_letter,
    transition_letter,
)
from gamenoise.symbolic.typesetting.writer import Writer

_MOST_PLAYERS = 3
_MOST_PAYOFFS = 24


class _Strategy(NamedTuple):
    """The symbols for one strategy of a player, which an index stands for."""

    probability: sympy.Symbol
    payoff: sympy.Symbol


def describe_learners(out: Writer, model: Learning, time: Time) -> None:
    """The map or the flow of Realpe-Gomez et al., Eqs. 4 and 6, and the game's payoffs in them."""
    if time == "discrete":
        out.say("For large ", SIZE, ", one update takes the probabilities to")
    else:
        out.say("For large ", SIZE, " and small steps, the probabilities follow the flow")
    vectors = _probabilities(model)
    rule = _map if time == "discrete" else _flow
    equations = []
    for player, (first, *_) in enumerate(vectors[:_MOST_PLAYERS]):
        own, summed = (
            _Strategy(_indexed(first, index), _payoff(out, model, player, index))
            for index in index_letters(out)
        )
        alpha, beta = model.exact("alpha")[player], model.exact("beta")[player]
        equations.append(rule(out, alpha, beta, own, summed))
    out.equations(equations)
    if out.is_first(("payoffs", id(model))):
        _reinforcements(out, model, vectors)
        _last_probabilities(out, model, vectors)


def describe_jumps(out: Writer, model: JumpProcess) -> None:
    vectors = _probabilities(model)
    out.say("The transition rates are")
    describe_transitions(out, model, model.transitions(np.concatenate(vectors)))
    _last_probabilities(out, model, vectors)
    s, k = index_letters(out)
    gain, loss = (
        Scripts(transition_letter(out), row(out.box(source), ARROW, out.box(target)))
        for source, target in ((k, s), (s, k))
    )
    change = rate_of_change(out.box(_indexed(vectors[0][0], s)), time_letter(out))
    is_alone = isinstance(model, Selection) and not model.self_interaction
    out.explain(
        "As {N} grows, {limit}the frequencies in each population follow the flow",
        N=SIZE,
        limit="these tend to the rates with self-interaction, and with those " if is_alone else "",
    )
    out.equations([(change, _summed(out, bracketed(row(gain, MINUS, loss))))])


def _probabilities(model: Process) -> list[Any]:
    """For each player, an array with a symbol for every strategy: its variables, and one more."""
    names = state_variables(tuple((*own, "spare") for own in model.strategies), model.names)
    return [np.array(own, object) for own in names]


def _last_probabilities(out: Writer, model: Process, vectors: list[Any]) -> None:
    """What the symbols that are not variables stand for."""
    symbols = np.concatenate(vectors[:_MOST_PLAYERS])
    out.names.reserve(symbols)
    pairs = zip(symbols, model.general_state, strict=False)
    out.conditions("with", sympy.And(*(sympy.Eq(x, value) for x, value in pairs if x != value)))


def _reinforcements(out: Writer, model: Learning, vectors: list[Any]) -> None:
    likewise = "The other players do likewise. " if len(vectors) > _MOST_PLAYERS else ""
    payoffs = model.reinforcement(np.concatenate(vectors))[:_MOST_PAYOFFS]
    names = [_payoff(out, model, p, _suffix(x)) for p, own in enumerate(vectors) for x in own]
    if is_readable(payoffs):
        out.say(likewise, "The sums run over a player's strategies. The mean reinforcements are")
        out.equations(zip(names, payoffs, strict=False))
        out.note_cut(_MOST_PAYOFFS, len(names), "reinforcements")
    else:
        out.say(likewise, "The mean reinforcements ", names[0], ", ... follow from the payoffs.")


def _map(out: Writer, alpha: Any, beta: Any, own: _Strategy, summed: _Strategy) -> tuple[Box, Box]:
    top, term = (out.layout(x ** (1 - alpha) * sympy.exp(beta * u)) for x, u in (own, summed))
    return marked(out.box(own.probability), PRIME), Fraction(top, _summed(out, term))


def _flow(out: Writer, alpha: Any, beta: Any, own: _Strategy, summed: _Strategy) -> tuple[Box, Box]:
    def excess(factor: Any, mine: Any, theirs: Any) -> Box:
        mean = _summed(out, out.layout(summed.probability * theirs))
        difference = bracketed(row(out.layout(mine), MINUS, mean))
        return difference if factor == 1 else row(out.layout.factor(factor), TIMES, difference)

    force = excess(beta, own.payoff, summed.payoff)
    if alpha != 0:
        forgetting = excess(alpha, sympy.log(own.probability), sympy.log(summed.probability))
        force = row(force, MINUS, forgetting)
    x = out.box(own.probability)
    return rate_of_change(x, time_letter(out)), row(x, TIMES, Fenced("[", force, "]"))


def _summed(out: Writer, term: Box) -> Box:
    return row(sum_over(out.box(index_letters(out)[1])), term)


def _payoff(out: Writer, model: Process, player: int, index: object) -> sympy.Symbol:
    if len(model.shape) > _MOST_PLAYERS:
        return sympy.Symbol(f"{payoff_letter(out, 0)}_{player + 1}_{index}")
    return sympy.Symbol(f"{payoff_letter(out, player)}_{index}")


def _indexed(probability: sympy.Symbol, index: object) -> sympy.Symbol:
    return sympy.Symbol(f"{probability.name.rpartition('_')[0]}_{index}")


def _suffix(probability: sympy.Symbol) -> str:
    return str(probability.name.rpartition("_")[2])
