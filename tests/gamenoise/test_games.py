import networkx
import numpy as np
import pytest

from gamenoise import Evolution, GameNoiseError, Learning, games

SIZES = ("size", "threshold")


@pytest.mark.parametrize("entry", games.catalogue(), ids=lambda entry: entry.name)
def test_every_parameter_can_be_a_symbol_in_any_process(entry):
    graph = networkx.path_graph(3) if entry.needs_graph else None
    names = {name for name in entry.parameters if name not in SIZES}
    assert names.isdisjoint({*Learning.parameters, *Evolution.parameters, "delta"})
    general = entry(graph, **{name: name for name in names})
    assert general.symbols.keys() == names
    assert general.subs({name: entry.parameters[name] for name in names}) == entry(graph)
    assert entry.summary


def test_lookup():
    assert games.lookup("Prisoner's Dilemma")(T=4) == games.prisoners_dilemma(T=4)
    assert games.lookup("snowdrift")(networkx.cycle_graph(5)).shape == (2,) * 5
    with pytest.raises(GameNoiseError, match="Did you mean 'hawk-dove'"):
        games.lookup("hawk-dov")
    with pytest.raises(GameNoiseError, match="Did you mean 'win'"):
        games.lookup("shapley")(wins=2)
    with pytest.raises(GameNoiseError, match="graph"):
        games.lookup("best-shot")()


def test_the_advantage_of_defecting_among_loners_has_its_closed_form():
    size, factor, z = 5, 3, 0.4
    payoffs = Evolution(games.optional_public_goods(), "fermi").payoffs(np.array([0.25, 0.35, z]))
    advantage = 1 + (factor - 1) * z ** (size - 1) - factor / size * (1 - z**size) / (1 - z)
    assert payoffs[1] - payoffs[0] == pytest.approx(advantage)
    assert payoffs[2] == pytest.approx(1)


def test_threshold_games_count_the_player_itself():
    assert games.threshold_public_goods(3, 2).table.exact.tolist() == [[-1, 4, 4], [0, 0, 5]]
    assert games.group_stag_hunt(3, 2, F=3).table.exact.tolist() == [[-1, 1, 2], [0, 0, 2]]
    assert games.volunteers_dilemma(3).table.exact.tolist() == [[3, 3, 3], [0, 4, 4]]


@pytest.mark.parametrize("values", [{"size": 1}, {"size": "d"}, {"size": 1000}])
def test_group_sizes_are_checked(values):
    with pytest.raises(GameNoiseError, match=r"whole number|smaller group"):
        games.optional_public_goods(**values)
