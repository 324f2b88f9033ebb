"""A process: its rule, its parameters and the meaning of its variables."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

import sympy

from gamenoise.errors import abridged
from gamenoise.game import Game
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import GenerationProcess, JumpProcess, Transition
from gamenoise.processes.process import Process
from gamenoise.processes.selection import Selection
from gamenoise.states import owners
from gamenoise.symbolic.typesetting.boxes import (
    ELLIPSIS,
    PLUS,
    TIMES,
    Atom,
    Box,
    Scripts,
    applied,
    bracketed,
    digits,
    label,
    row,
)
from gamenoise.symbolic.typesetting.descriptions.games import called, describe_game
from gamenoise.symbolic.typesetting.descriptions.notation import ARROW, SIZE
from gamenoise.symbolic.typesetting.rounding import decimal
from gamenoise.symbolic.typesetting.writer import Writer

MOST_LISTED = 12


def title(subject: Game | Process) -> str:
    if isinstance(subject, Game):
        return subject.title
    if subject.game is not None and subject.game.title:
        return f"{subject.game.title}: {subject.name}"
    return subject.name[0].upper() + subject.name[1:]


def describe_model(out: Writer, model: Process, values: Process | None = None) -> None:
    """The model, with the parameters of `values` if its symbols have been given some there."""
    out.introduce(model, tabled=True)
    out.is_first(id(model))
    if model.game is not None:
        describe_game(out, model.game)
    describe_process(out, model)
    describe_parameters(out, values or model, model.game.symbols if model.game else model.names)
    describe_variables(out, model)


def recall_model(out: Writer, model: Process) -> None:
    """What a result needs said about its model, unless the text has said it already."""
    out.introduce(model)
    if out.is_first(id(model)):
        describe_variables(out, model)
        out.conditions("The formulas assume", model.assumptions)


def describe_process(out: Writer, model: Process) -> None:
    opening = f"The process is {model.name}. "
    if isinstance(model, Learning):
        _learning(out, model, opening)
        return
    populations = len(model.shape)
    size = "One population has " if populations == 1 else f"Each of {populations} populations has "
    alone = isinstance(model, Selection) and not model.self_interaction
    members = f" individuals{', none of whom plays against itself' * alone}. "
    if isinstance(model, JumpProcess):
        rate = row(SIZE, TIMES, transition_letter(out))
        change = ["One of them changes its strategy at the rate ", rate, " per generation."]
        out.say(opening, size, SIZE, members, *change)
    elif isinstance(model, GenerationProcess):
        out.say(opening, size, SIZE, members, "Each generation is drawn anew from the one before.")


def describe_transitions(out: Writer, model: Process, transitions: Sequence[Transition]) -> None:
    labels = [text for own in model.strategies for text in own]
    population = owners(model.shape)
    letter = transition_letter(out)

    def named(source: int, target: int) -> Box:
        place = [digits(population[source] + 1), label(": ")] * (len(model.shape) > 1)
        return Scripts(letter, row(*place, label(labels[source]), ARROW, label(labels[target])))

    out.equations((named(j, i), rate) for j, i, rate in transitions[:MOST_LISTED])
    if len(transitions) > MOST_LISTED:
        out.say(f"These are the first {MOST_LISTED} of {len(transitions)} rates.")


def transition_letter(out: Writer) -> Box:
    return out.letter("T", "W")


def payoff_letter(out: Writer, player: int) -> sympy.Symbol:
    return out.names.letter("UVW"[player], "FGH"[player])


def describe_parameters(out: Writer, model: Process, shown: Collection[str]) -> None:
    """The keywords, and the values of those other symbols that the reader has been `shown`."""
    rows: list[list[Any]] = []
    for name, parameter in model.parameters.items():
        if name in model.given:
            symbol, table = sympy.Symbol(name), model.table(name)
            values = [out.layout.compact(decimal(v)) for v in table.exact.flat[:MOST_LISTED]]
            value: Box
            if table.shape:
                value = bracketed(*values, *[ELLIPSIS] * (table.shape[0] > MOST_LISTED))
            elif name in table.symbols:
                value = _range(out.box(symbol), parameter.low, parameter.high)
            else:
                value = values[0]
            rows.append([symbol, parameter.meaning, value])
    keywords = {name for name in model.parameters if name in model.given}
    rows += [
        [
            sympy.Symbol(name),
            "in the payoffs" if model.game else "in the rates",
            out.layout.compact(decimal(value)),
        ]
        for name, value in model.values.items()
        if name in shown and name not in keywords
    ]
    out.table(["Parameter", "Meaning", "Value"], rows)


def describe_variables(out: Writer, model: Process) -> None:
    is_learning = isinstance(model, Learning)
    share, owner = ("probability", "player") if is_learning else ("frequency", "population")
    numbered = (f"population {number}" for number in count(1))
    names = map(called, model.game.players) if isinstance(model, Learning) else numbered
    parts: list[Any] = []
    for who, variables, labels in zip(names, model.variables[:3], model.strategies, strict=False):
        if variables:
            shown = variables if len(variables) <= 6 else (variables[0], ELLIPSIS, variables[-1])
            whose = f" for {who}" * (len(model.shape) > 1)
            listed = [part for variable in shown for part in (", ", variable)][1:]
            verb = f"is the {share}" if len(variables) == 1 else f"are the {share[:-1]}ies"
            kind = ("strategy " if len(variables) == 1 else "strategies ") * labels[0].isdigit()
            parts += ["; ", *listed, f" {verb} of {kind}{abridged(labels[:-1], 8)}{whose}"]
    further = f", and likewise for the other {owner}s" * (len(model.shape) > 3)
    out.say(
        "Here ",
        *parts[1:],
        f"{further}. The last strategy takes the rest. Time counts {model.time_unit}.",
    )


def _learning(out: Writer, model: Learning, opening: str) -> None:
    alpha, beta, r = sympy.symbols("alpha beta r")
    strategy = out.letter("s", "k")
    value = Scripts(out.letter("q", "Q"), strategy)
    mean = Scripts(out.box(payoff_letter(out, 0)), strategy)
    weight = applied("exp", row(out.box(beta), TIMES, value))
    kept = row(out.layout.factor(1 - alpha), TIMES, value)
    update = row(value, Atom("relation", "←"), kept, PLUS, mean)
    ratio = [", where ", sympy.Eq(alpha, r * beta)] * ("r" in model.given)
    share = "" if model.counts_forgone_in_full else ", times the weight if it was not played"
    out.say(
        *(opening, "A player chooses strategy ", strategy, " with a probability proportional to "),
        *(weight, ". After each batch of ", SIZE, " rounds, ", update, *ratio),
        *(". The reinforcement ", mean, " is the batch's mean of what the strategy would have "),
        f"paid in a round{share}.",
    )


def _range(symbol: Box, low: int, high: int | None) -> Box:
    at_most = Atom("relation", "≤")
    if high is None:
        return row(symbol, Atom("relation", "≥"), digits(low))
    return row(digits(low), at_most, symbol, at_most, digits(high))
