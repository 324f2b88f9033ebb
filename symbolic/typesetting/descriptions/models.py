"""A process: its rule, its parameters and the meaning of its variables."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count, islice
from typing import Any

import sympy

from gamenoise.errors import abridged
from gamenoise.game import Game
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import JumpProcess, Transition
from gamenoise.processes.process import Process
from gamenoise.processes.selection import Selection
from gamenoise.states import owners
from gamenoise.symbolic.typesetting.boxes import (
    ELLIPSIS,
    PLUS,
    TIMES,
    Box,
    Scripts,
    applied,
    bracketed,
    digits,
    label,
    relation,
    row,
)
from gamenoise.symbolic.typesetting.descriptions.games import called, describe_game
from gamenoise.symbolic.typesetting.descriptions.notation import (
    ARROW,
    SIZE,
    index_letters,
    payoff_letter,
    transition_letter,
)
from gamenoise.symbolic.typesetting.rewriting.rounding import as_typed
from gamenoise.symbolic.typesetting.writer import Writer

MOST_LISTED = 12
_MOST_OWNERS, _MOST_VARIABLES, _MOST_LABELS = 3, 6, 8


def title(subject: Game | Process) -> str:
    if isinstance(subject, Game):
        return subject.title
    if subject.game is not None and subject.game.title:
        return f"{subject.game.title}: {subject.name}"
    return subject.name[0].upper() + subject.name[1:]


def describe_model(out: Writer, model: Process, values: Process | None = None) -> None:
    """The model, with the parameters of `values` if its symbols have been given some there."""
    out.introduce(model, tabled=True)
    out.is_first(id(model))  # so that its results do not recall it
    if model.game is not None:
        describe_game(out, model.game)
    _process(out, model)
    _parameters(out, values or model, model.game.symbols if model.game else model.names)
    _variables(out, model)


def recall_model(out: Writer, model: Process) -> None:
    """What a result needs said about its model, unless the text has said it already."""
    out.introduce(model)
    if out.is_first(id(model)):
        _variables(out, model)
        out.conditions("The formulas assume", model.assumptions)


def describe_transitions(out: Writer, model: Process, transitions: Sequence[Transition]) -> None:
    labels = [text for own in model.strategies for text in own]
    population = owners(model.shape)
    letter = transition_letter(out)

    def named(source: int, target: int) -> Box:
        change = row(label(labels[source]), ARROW, label(labels[target]))
        if len(model.shape) > 1:
            change = row(label(f"{population[source] + 1}: "), change)
        return Scripts(letter, change)

    out.equations((named(j, i), rate) for j, i, rate in transitions[:MOST_LISTED])
    out.note_cut(MOST_LISTED, len(transitions), "rates")


def _process(out: Writer, model: Process) -> None:
    if isinstance(model, Learning):
        _learning(out, model)
        return
    populations = len(model.shape)
    is_alone = isinstance(model, Selection) and not model.self_interaction
    if isinstance(model, JumpProcess):
        step = "One of them changes its strategy at the rate {rate} per generation."
    else:
        step = "Each generation is drawn anew from the one before."
    out.explain(
        "The process is {name}. {each} has {N} individuals{alone}. " + step,
        name=model.name,
        each="One population" if populations == 1 else f"Each of {populations} populations",
        N=SIZE,
        alone=", none of whom plays against itself" if is_alone else "",
        rate=row(SIZE, TIMES, transition_letter(out)),
    )


def _learning(out: Writer, model: Learning) -> None:
    alpha, beta, r = sympy.symbols("alpha beta r")
    strategy = out.box(index_letters(out)[0])
    value = Scripts(out.letter("q", "Q"), strategy)
    mean = Scripts(out.box(payoff_letter(out, 0)), strategy)
    kept = row(out.layout.factor(1 - alpha), TIMES, value)
    update = row(value, relation("←"), kept, PLUS, mean)
    if "r" in model.given:
        update = row(update, label(", where "), out.box(sympy.Eq(alpha, r * beta)))
    out.explain(
        "The process is {name}. A player chooses strategy {s} with a probability proportional to "
        "{weight}. After each batch of {N} rounds, {update}. The reinforcement {mean} is the "
        "batch's mean of what the strategy would have paid in a round{share}.",
        name=model.name,
        s=strategy,
        weight=applied("exp", row(out.box(beta), TIMES, value)),
        N=SIZE,
        update=update,
        mean=mean,
        share="" if model.counts_forgone_in_full else ", times the weight if it was not played",
    )


def _parameters(out: Writer, model: Process, shown: Collection[str]) -> None:
    """The keywords, and the values of those other symbols that the reader has been `shown`."""
    keywords = {name: own for name, own in model.parameters.items() if name in model.given}
    rows = [
        (sympy.Symbol(name), parameter.meaning, _keyword_value(out, model, name))
        for name, parameter in keywords.items()
    ]
    place = "in the payoffs" if model.game else "in the rates"
    rows += [
        (sympy.Symbol(name), place, out.layout.compact(as_typed(value)))
        for name, value in model.values.items()
        if name in shown and name not in keywords
    ]
    out.table(["Parameter", "Meaning", "Value"], rows)


def _keyword_value(out: Writer, model: Process, name: str) -> Box:
    """One value, one for each player, or the range of a keyword that is still a symbol."""
    table, parameter = model.table(name), model.parameters[name]
    values = [out.layout.compact(as_typed(value)) for value in table.exact.flat[:MOST_LISTED]]
    if table.shape:
        return bracketed(*values, ELLIPSIS) if table.shape[0] > MOST_LISTED else bracketed(*values)
    if name in table.symbols:
        return _range(out.box(sympy.Symbol(name)), parameter.low, parameter.high)
    return values[0]


def _variables(out: Writer, model: Process) -> None:
    names: Iterable[str]
    if isinstance(model, Learning):
        share, group, names = "probability", "players", map(called, model.game.players)
    else:
        share, group, names = "frequency", "populations", (f"population {k}" for k in count(1))
    parts: list[Any] = []
    first_few = islice(names, _MOST_OWNERS)
    for who, variables, labels in zip(first_few, model.variables, model.strategies, strict=False):
        if variables:
            parts += ["; " if parts else "Here ", *_meaning(variables, labels, share)]
            parts.append(f" for {who}" if len(model.shape) > 1 else "")
    if len(model.shape) > _MOST_OWNERS:
        parts.append(f", and likewise for the other {group}")
    out.say(*parts, f". The last strategy takes the rest. Time counts {model.time_unit}.")


def _meaning(variables: Sequence[sympy.Symbol], labels: Sequence[str], share: str) -> list[Any]:
    """The words: x_R, x_P are the probabilities of R, P."""
    first = variables[0]
    others: Sequence[Any] = variables[1:]
    if len(variables) > _MOST_VARIABLES:
        others = [ELLIPSIS, variables[-1]]
    listed = [first, *(part for variable in others for part in (", ", variable))]
    verb, kind = (
        (f"are the {share[:-1]}ies", "strategies") if others else (f"is the {share}", "strategy")
    )
    of = f"of {kind}" if labels[0].isdigit() else "of"
    return [*listed, f" {verb} {of} {abridged(labels[:-1], _MOST_LABELS)}"]


def _range(symbol: Box, low: int, high: int | None) -> Box:
    at_most = relation("≤")
    if high is None:
        return row(symbol, relation("≥"), digits(low))
    return row(digits(low), at_most, symbol, at_most, digits(high))
