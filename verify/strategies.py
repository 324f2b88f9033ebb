"""Hypothesis strategies for games, graphs, models and stable points. All shrink to simple ones."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, TypeAlias

import networkx
import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from gamenoise import numeric
from gamenoise.game import Game
from gamenoise.games import best_shot
from gamenoise.processes.evolution import Evolution
from gamenoise.processes.experience_weighted import ExperienceWeighted
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.processes.rules import RULES
from gamenoise.processes.user_rates import UserRates
from gamenoise.processes.wright_fisher import WrightFisher
from gamenoise.table import Floats

Games: TypeAlias = st.SearchStrategy[Game]

_PAYOFFS = st.integers(-4, 4)
_SIZES = st.sampled_from([100, 200, 400, 1000])


def symmetric_games(max_strategies: int = 3, payoffs: st.SearchStrategy[Any] = _PAYOFFS) -> Games:
    """Of two players. Payoffs are small whole numbers unless others are given."""
    counts = st.integers(2, max_strategies)
    return counts.flatmap(lambda n: _arrays((n, n), payoffs)).map(Game.symmetric)


@st.composite
def normal_games(
    draw: st.DrawFn,
    players: int = 2,
    max_strategies: int = 3,
    payoffs: st.SearchStrategy[Any] = _PAYOFFS,
) -> Game:
    """With a payoff array of its own for each player."""
    shape = [draw(st.integers(2, max_strategies)) for _ in range(players)]
    return Game.from_arrays(*draw(_arrays((players, *shape), payoffs)))


def group_games(max_players: int = 4, payoffs: st.SearchStrategy[Any] = _PAYOFFS) -> Games:
    """Of two strategies and three players or more."""
    return st.integers(3, max_players).flatmap(lambda d: _arrays((2, d), payoffs)).map(Game.group)


@st.composite
def graphs(draw: st.DrawFn, max_nodes: int = 5) -> "networkx.Graph[int]":
    """With at least one edge, and perhaps with isolated nodes."""
    nodes = draw(st.integers(2, max_nodes))
    pairs = [(i, j) for j in range(nodes) for i in range(j)]
    graph: networkx.Graph[int] = networkx.empty_graph(nodes)
    graph.add_edges_from(draw(st.lists(st.sampled_from(pairs), min_size=1, unique=True)))
    return graph


def network_games(max_nodes: int = 5, payoffs: st.SearchStrategy[Any] = _PAYOFFS) -> Games:
    """Best shot, or a game of two strategies against each neighbour."""
    prizes = st.integers(1, 7)
    return st.one_of(
        st.builds(best_shot, graphs(max_nodes), prizes, prizes),
        st.builds(Game.on_graph, _arrays((2, 2), payoffs), graphs(max_nodes)),
    )


def games() -> Games:
    """Small games of every form."""
    return st.one_of(
        symmetric_games(), normal_games(), normal_games(3, 2), group_games(), network_games()
    )


@st.composite
def learning_models(draw: st.DrawFn, games: Games | None = None) -> Learning:
    """`Learning` or `ExperienceWeighted` with memory loss, and a value for every parameter."""
    game = draw(_any_games() if games is None else games)
    alpha, beta = draw(_tenths(1, 5)), draw(_tenths(1, 10)) / _spread(game)
    if draw(st.booleans()):
        return ExperienceWeighted(game, alpha, beta, draw(_SIZES), delta=draw(_tenths(0, 9)))
    return Learning(game, alpha, beta, draw(_SIZES))


@st.composite
def population_models(draw: st.DrawFn, games: Games | None = None) -> Evolution | WrightFisher:
    """`Evolution` by any rule, or `WrightFisher`, with mutation and rates that stay positive."""
    game = draw(symmetric_games() | normal_games() | group_games() if games is None else games)
    settings: dict[str, Any] = {
        "N": draw(_SIZES),
        "selection": draw(_tenths(1, 9)) / (2 * _spread(game)),
        "mutation": draw(_tenths(1, 4)) / 2,
        "populations": 1 if game.is_symmetric else len(game.shape),
        "self_interaction": not draw(st.booleans()),
    }
    rule = draw(st.sampled_from([*RULES, None]))
    return Evolution(game, rule, **settings) if rule else WrightFisher(game, **settings)


@st.composite
def rate_models(draw: st.DrawFn, max_strategies: int = 3) -> UserRates:
    """`Evolution.from_rates`, with spontaneous changes and changes on meeting."""
    names = [f"s{number}" for number in range(draw(st.integers(2, max_strategies)))]
    rates = {}
    for source, target in permutations(names, 2):
        alone, meeting = draw(_tenths(1, 5)), draw(_tenths(0, 10))
        partner = draw(st.sampled_from(names))
        rates[source, target] = f"{source}*({alone} + {meeting}*{partner})"
    return Evolution.from_rates(names, rates, draw(_SIZES))


def models() -> st.SearchStrategy[Process]:
    """Small models of every process, with a value for every parameter."""
    return st.one_of(learning_models(), population_models(), rate_models())


@st.composite
def stable_points(
    draw: st.DrawFn, models: st.SearchStrategy[Process] | None = None, margin: float = 0.01
) -> numeric.FixedPoint:
    """Stable points, with their `.model`, at which no probability is below `margin`."""
    model = draw(_any_models() if models is None else models)
    points = numeric.fixed_points(model)
    stable = [p for p in points if p.stability == "stable" and p.flat.min() >= margin]
    assume(stable)
    return draw(st.sampled_from(stable))


@st.composite
def states(draw: st.DrawFn, model: Process) -> list[Floats]:
    """One probability vector for each player, inside the simplex."""
    weights = [np.array(draw(_arrays((n,), st.integers(1, 9)))) for n in model.shape]
    return [own / own.sum() for own in weights]


# The arguments of some strategies above have the names of these two.
_any_games, _any_models = games, models


def _arrays(shape: Sequence[int], entries: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    for length in reversed(shape):
        entries = st.lists(entries, min_size=length, max_size=length)
    return entries


def _tenths(least: int, most: int) -> st.SearchStrategy[Fraction]:
    return st.integers(least, most).map(lambda count: Fraction(count, 10))


def _spread(game: Game) -> int:
    """A whole number above every entry of the payoff table."""
    return int(abs(game.table.floats).max()) + 1
