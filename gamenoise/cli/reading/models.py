"""From what was typed to a model."""

from pathlib import Path
from typing import Any

import gamenoise
from gamenoise import games
from gamenoise.cli.options import Request, given, refuse
from gamenoise.cli.reading import lists
from gamenoise.errors import InputError
from gamenoise.game import Game
from gamenoise.processes.process import Process


def read_model(request: Request) -> Process:
    settings = read_settings(request)
    model = _process(request, _game(request, settings))
    for name in settings.keys() & _keywords(request).keys():
        if model.game is None or name not in model.game.table.names:
            raise InputError(f"{name} is given twice, by its own option and by --set. Keep one.")
    return model.subs(settings)


def read_settings(request: Request) -> dict[str, Any]:
    """The values given with --set."""
    settings: dict[str, Any] = {}
    for text in request.settings:
        name, value = lists.assignment(text, "--set")
        if name in settings:
            raise InputError(f"--set gives {name} twice. Keep one value.")
        settings[name] = lists.value(value, name)
    return settings


def _game(request: Request, settings: dict[str, Any]) -> Game:
    """The game. Settings that a catalogue game takes as parameters are used up."""
    text = request.game.strip()
    graph = None
    if request.graph is None:
        refuse(given(graph_header=request.graph_header), "a run without --graph")
    else:
        graph = gamenoise.read_graph(request.graph, header=request.graph_header)
    of_tables = given(comma=request.comma, labels=request.labels, sheet=request.sheet)
    of_matrices = given(strategies=request.strategies)
    if text.startswith("[") and not Path(text).suffix[1:].isalpha():
        refuse(of_tables, "an inline matrix")
        game = _inline_game(request)
    elif Path(text).suffix or len(Path(text).parts) > 1:
        refuse(of_matrices, "a file")
        game = gamenoise.read_game(request.game, kind=request.kind, **of_tables)
    else:
        entry = games.lookup(text)
        refuse(of_tables | of_matrices | given(kind=request.kind), "a game of the catalogue")
        return entry(graph, **{n: settings.pop(n) for n in entry.parameters if n in settings})
    return game if graph is None else Game.on_graph(game, graph)


def _inline_game(request: Request) -> Game:
    """From one matrix, whose entries may be pairs of payoffs as in (3,0)."""
    rows = lists.nested_list(request.game, "The game")
    labels = [s.strip() for s in request.strategies.split(",")] if request.strategies else None
    pairs = [[lists.pair(entry) for entry in row] for row in rows if isinstance(row, list)]
    if not any(map(any, pairs)):
        return (Game.zero_sum if request.kind == "zero-sum" else Game.symmetric)(rows, labels)
    refuse(given(kind=request.kind), "a matrix of pairs")
    first, second = ([[pair[k] for pair in row if pair] for row in pairs] for k in (0, 1))
    if len(pairs) < len(rows) or not all(map(all, pairs)):
        raise InputError("Some entries of the game are pairs and some are not. Make all pairs.")
    return Game.bimatrix(first, second, labels)


def _keywords(request: Request) -> dict[str, Any]:
    typed = given(
        alpha=request.alpha,
        r=request.r,
        beta=request.beta,
        delta=request.delta,
        N=request.size,
        selection=request.selection,
        mutation=request.mutation,
    )
    return {name: lists.value(text, name) for name, text in typed.items()}


def _process(request: Request, game: Game) -> Process:
    keywords = _keywords(request)
    of_learning = {n: v for n, v in keywords.items() if n in ("alpha", "r", "beta", "delta")}
    of_populations = {n: v for n, v in keywords.items() if n in ("selection", "mutation")} | given(
        populations=request.populations, no_self_interaction=request.no_self_interaction or None
    )
    if request.rule is None:
        refuse(of_populations, "learning, which is the process without --rule")
        weighted = "delta" in keywords
        return (gamenoise.ExperienceWeighted if weighted else gamenoise.Learning)(game, **keywords)
    refuse(of_learning, f"evolution by --rule {request.rule}")
    if request.graph and request.populations is None:
        raise InputError(
            "With --rule, each node of the graph holds a whole population, not one individual. "
            f"If that is meant, give --populations {len(game.shape)}."
        )
    natural = 1 if game.is_symmetric else len(game.shape)
    keywords["populations"] = natural if request.populations is None else request.populations
    keywords["self_interaction"] = not request.no_self_interaction
    if request.rule == "wright-fisher":
        return gamenoise.WrightFisher(game, **keywords)
    return gamenoise.Evolution(game, request.rule, **keywords)
