"""The field's standard games. Parameters keep their names, so `subs` and `critical` reach them."""

from typing import TYPE_CHECKING, Any

from gamenoise.expressions import Value
from gamenoise.forms import BestShot
from gamenoise.game import Game
from gamenoise.graphs import Neighbours
from gamenoise.table import Table

if TYPE_CHECKING:
    import networkx


def hawk_dove(b: Value = 1, c: Value = 2) -> Game:
    """A contest for a prize b in which a fight costs c."""
    payoffs = [["(b - c)/2", "b"], [0, "b/2"]]
    return Game.symmetric(payoffs, ["H", "D"], title="Hawk-Dove").subs(b=b, c=c)


def rock_paper_scissors(win: Value = 1, loss: Value = 1) -> Game:
    """Three strategies, each of which beats one other."""
    payoffs = [[0, "-loss", "win"], ["win", 0, "-loss"], ["-loss", "win", 0]]
    game = Game.symmetric(payoffs, ["R", "P", "S"], title="Rock-paper-scissors")
    return game.subs(win=win, loss=loss)


def prisoners_dilemma(R: Value = 3, S: Value = 0, T: Value = 5, P: Value = 1) -> Game:
    """Reward, sucker's payoff, temptation and punishment."""
    game = Game.symmetric([["R", "S"], ["T", "P"]], ["C", "D"], title="Prisoner's dilemma")
    return game.subs(R=R, S=S, T=T, P=P)


def best_shot(graph: "networkx.Graph[Any]", a: Value = 7, b: Value = 1) -> Game:
    """Contributing pays a if no neighbour contributes; abstaining pays b if one does."""
    form = BestShot(Neighbours.of(graph))
    table = Table.read(["a", "b"], "The payoffs")
    game = Game.of(form, table, ["contribute", "abstain"], form.graph.nodes, "Best shot")
    return game.subs(a=a, b=b)
