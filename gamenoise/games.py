"""The field's standard games. Parameters keep their names, so `subs` and `critical` reach them.

A parameter may be a number or a symbol, except for the sizes of groups and thresholds.
"""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError, require_known, unknown_name
from gamenoise.expressions import Value, exact
from gamenoise.forms import BestShot
from gamenoise.game import Game
from gamenoise.graphs import Neighbours
from gamenoise.states import compositions
from gamenoise.table import Table

if TYPE_CHECKING:
    import networkx

MAX_GROUP_PAYOFFS = 40_000
_B, _C, _F, _SIGMA = sympy.symbols("b c F sigma")

Builder = TypeVar("Builder", bound=Callable[..., Game])


@dataclass(frozen=True)
class Entry:
    """A game of the catalogue. Call it with values for any of its `parameters`."""

    name: str
    build: Callable[..., Game]

    @property
    def summary(self) -> str:
        return (self.build.__doc__ or "").partition("\n")[0]

    @property
    def parameters(self) -> dict[str, Value]:
        """The default of each parameter."""
        found = inspect.signature(self.build).parameters
        return {name: found[name].default for name in found if name != "graph"}

    @property
    def needs_graph(self) -> bool:
        return "graph" in inspect.signature(self.build).parameters

    def __call__(self, graph: "networkx.Graph[Any] | None" = None, **values: Value) -> Game:
        """The game, played along the edges of `graph` if there is one."""
        require_known(f"parameter of {self.name}", values, self.parameters)
        if not self.needs_graph:
            game = self.build(**values)
            return game if graph is None else Game.on_graph(game, graph)
        if graph is None:
            raise InputError(f"{self.name} is played on a graph. Give one, as with --graph FILE.")
        return self.build(graph, **values)


_ENTRIES: dict[str, Entry] = {}


def catalogue() -> list[Entry]:
    """Every game here, with its name on the command line, its summary and its parameters."""
    return list(_ENTRIES.values())


def lookup(name: str) -> Entry:
    """The entry of a name such as "hawk-dove", in any case and with any punctuation."""
    key = re.sub(r"[\W_]", "", str(name)).lower()
    for entry in catalogue():
        if entry.name.replace("-", "") == key:
            return entry
    raise unknown_name("game in the catalogue", name, _ENTRIES)


def _listed(build: Builder) -> Builder:
    name = build.__name__.replace("_", "-")
    _ENTRIES[name] = Entry(name, build)
    return build


@_listed
def hawk_dove(b: Value = 1, c: Value = 2) -> Game:
    """A contest for a prize b in which a fight costs c."""
    payoffs = [["(b - c)/2", "b"], [0, "b/2"]]
    return Game.symmetric(payoffs, ["H", "D"], title="Hawk-Dove").subs(b=b, c=c)


@_listed
def prisoners_dilemma(R: Value = 3, S: Value = 0, T: Value = 5, P: Value = 1) -> Game:
    """Reward, sucker's payoff, temptation and punishment."""
    game = Game.symmetric([["R", "S"], ["T", "P"]], ["C", "D"], title="Prisoner's dilemma")
    return game.subs(R=R, S=S, T=T, P=P)


@_listed
def donation(b: Value = 3, c: Value = 1) -> Game:
    """A cooperator pays c to give the other player b."""
    game = Game.symmetric([["b - c", "-c"], ["b", 0]], ["C", "D"], title="Donation game")
    return game.subs(b=b, c=c)


@_listed
def snowdrift(b: Value = 3, c: Value = 2) -> Game:
    """Both gain b if anybody works, and those who work share the cost c."""
    game = Game.symmetric([["b - c/2", "b - c"], ["b", 0]], ["C", "D"], title="Snowdrift")
    return game.subs(b=b, c=c)


@_listed
def stag_hunt(R: Value = 4, S: Value = 0, T: Value = 3, P: Value = 2) -> Game:
    """The stag pays R if both hunt it and S if not; the hare pays T alone and P in company."""
    game = Game.symmetric([["R", "S"], ["T", "P"]], ["Stag", "Hare"], title="Stag hunt")
    return game.subs(R=R, S=S, T=T, P=P)


@_listed
def coordination(a: Value = 2, b: Value = 1) -> Game:
    """Agreeing on the first strategy pays a, on the second b, and disagreeing nothing."""
    return Game.symmetric([["a", 0], [0, "b"]], ["A", "B"], title="Coordination").subs(a=a, b=b)


@_listed
def matching_pennies(stake: Value = 1) -> Game:
    """The first player wins the stake if the coins match, and the second if they differ."""
    payoffs = [["stake", "-stake"], ["-stake", "stake"]]
    return Game.zero_sum(payoffs, ["H", "T"], title="Matching pennies").subs(stake=stake)


@_listed
def battle_of_the_sexes(a: Value = 3, b: Value = 2) -> Game:
    """Meeting pays a at one's own favourite and b at the other's; missing each other nothing."""
    first, second = [["a", 0], [0, "b"]], [["b", 0], [0, "a"]]
    return Game.bimatrix(first, second, ["A", "B"], title="Battle of the sexes").subs(a=a, b=b)


@_listed
def rock_paper_scissors(win: Value = 1, loss: Value = 1) -> Game:
    """Three strategies, each of which beats one other."""
    payoffs = [[0, "-loss", "win"], ["win", 0, "-loss"], ["-loss", "win", 0]]
    game = Game.symmetric(payoffs, ["R", "P", "S"], title="Rock-paper-scissors")
    return game.subs(win=win, loss=loss)


@_listed
def shapley(win: Value = 1) -> Game:
    """A cycle of three in which the winner gains and the loser loses nothing."""
    payoffs = [[0, 0, "win"], ["win", 0, 0], [0, "win", 0]]
    return Game.symmetric(payoffs, ["R", "P", "S"], title="Shapley's game").subs(win=win)


@_listed
def allc_alld_tft(
    R: Value = 3, S: Value = 0.1, T: Value = 5, P: Value = 1, m: Value = 10, c: Value = 0.8
) -> Game:
    """Mean payoffs over m rounds of the prisoner's dilemma, with a cost c for tit for tat."""
    payoffs = [
        ["R", "S", "R"],
        ["T", "P", "(T + P*(m - 1))/m"],
        ["R - c/m", "(S + P*(m - 1) - c)/m", "R - c/m"],
    ]
    game = Game.symmetric(payoffs, ["ALLC", "ALLD", "TFT"], title="Repeated prisoner's dilemma")
    return game.subs(R=R, S=S, T=T, P=P, m=m, c=c)


@_listed
def public_goods(size: int = 5, F: Value = 3, c: Value = 1) -> Game:
    """Each cooperator puts c into a pot, which is multiplied by F and shared by the group."""
    members = _group_size(size)

    def payoff(own: int, cooperators: int, _: int) -> Value:
        return _F * _C * cooperators / members - _C * int(own == 0)

    return _group_game(payoff, members, "CD", "Public goods").subs(F=F, c=c)


@_listed
def optional_public_goods(size: int = 5, F: Value = 3, c: Value = 1, sigma: Value = 1) -> Game:
    """Public goods with loners, who stay out and earn sigma, as does a sole participant."""

    def payoff(own: int, cooperators: int, defectors: int, _: int) -> Value:
        if own == 2 or cooperators + defectors == 1:
            return _SIGMA
        return _F * _C * cooperators / (cooperators + defectors) - _C * int(own == 0)

    game = _group_game(payoff, _group_size(size), "CDL", "Optional public goods")
    return game.subs(F=F, c=c, sigma=sigma)


@_listed
def threshold_public_goods(size: int = 6, threshold: int = 3, b: Value = 5, c: Value = 1) -> Game:
    """Everybody gains b if at least `threshold` members of the group each pay c."""
    members = _group_size(size)
    needed = _count(threshold, "threshold", 1, members)

    def payoff(own: int, cooperators: int, _: int) -> Value:
        return _B * int(cooperators >= needed) - _C * int(own == 0)

    return _group_game(payoff, members, "CD", "Threshold public goods").subs(b=b, c=c)


@_listed
def group_stag_hunt(size: int = 10, threshold: int = 5, F: Value = 8, c: Value = 1) -> Game:
    """Public goods whose pot is lost unless there are at least `threshold` cooperators."""
    members = _group_size(size)
    needed = _count(threshold, "threshold", 1, members)

    def payoff(own: int, cooperators: int, _: int) -> Value:
        return _F * _C * cooperators * int(cooperators >= needed) / members - _C * int(own == 0)

    return _group_game(payoff, members, "CD", "Group stag hunt").subs(F=F, c=c)


@_listed
def volunteers_dilemma(size: int = 4, b: Value = 4, c: Value = 1) -> Game:
    """Everybody gains b if at least one member of the group volunteers, at a cost c."""
    return replace(threshold_public_goods(size, 1, b, c), title="Volunteer's dilemma")


@_listed
def best_shot(graph: "networkx.Graph[Any]", a: Value = 7, b: Value = 1) -> Game:
    """Contributing pays a if no neighbour contributes; abstaining pays b if one does."""
    form = BestShot(Neighbours.of(graph))
    table = Table.read(["a", "b"], "The payoffs")
    game = Game.of(form, table, ["contribute", "abstain"], form.graph.nodes, "Best shot")
    return game.subs(a=a, b=b)


def _group_game(payoff: Callable[..., Value], size: int, labels: str, title: str) -> Game:
    """The game that pays `payoff(own strategy, *the whole group's count of each strategy)`."""
    entries = len(labels) * math.comb(size + len(labels) - 2, len(labels) - 1)
    if entries > MAX_GROUP_PAYOFFS:
        raise LimitError(
            f"A game of the catalogue may have {MAX_GROUP_PAYOFFS:,} payoffs, and a group of "
            f"{size} needs {entries:,}. Choose a smaller group."
        )
    others = compositions(size - 1, len(labels))
    rows = []
    for own, oneself in enumerate(np.eye(len(labels), dtype=int)):
        counts = zip(others.tolist(), (others + oneself).tolist(), strict=True)
        rows.append({tuple(key): payoff(own, *group) for key, group in counts})
    return Game.group(rows, list(labels), title)


def _group_size(size: Value) -> int:
    return _count(size, "size", 2, MAX_GROUP_PAYOFFS)


def _count(value: Value, name: str, least: int, most: int) -> int:
    number = exact(value, name)
    if not (number.is_Integer and least <= number <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value}.")
    return int(number)
