"""Files, sweeps and plots."""

import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import egttools.plotting
import networkx
import numpy as np
import pandas as pd
import pygambit
from matplotlib import pyplot

from benchmarks.harness import Case, Peer
from gamenoise import (
    Evolution,
    Game,
    Learning,
    figures,
    games,
    numeric,
    plot,
    read_game,
    read_graph,
    write_game,
)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from gambit_files(rng, folder)
        yield from tables(rng, folder)
        yield from graphs(rng, folder)
        yield from sweeps(rng, folder)
        yield Case("All 13 figures", partial(all_figures, folder), seconds=180, repeat=False)
    yield from plots(rng)


def gambit_files(rng: np.random.Generator, folder: Path) -> Iterator[Case]:
    def theirs(path: Path) -> object:
        return pygambit.read_nfg(str(path)).to_arrays()

    for name, payoffs in {
        "3x3": rng.integers(-9, 10, (2, 3, 3)),
        "100x100 of 16 digits": rng.normal(size=(2, 100, 100)),
        "10x10x10 of fractions": np.char.add(
            rng.integers(99, size=(3, 10, 10, 10)).astype(str), "/7"
        ),
    }.items():
        game = Game.from_arrays(*payoffs.tolist())
        path = write_game(game, folder / f"{name}.nfg")
        peer = Peer("pygambit", partial(theirs, path))
        yield Case(f"Read .nfg, {name}", partial(read_game, path), [peer], ratio=2)
    arrays, path = rng.normal(size=(2, 100, 100)), folder / "written.nfg"
    yield Case(
        "Write two arrays as .nfg, 100x100",
        lambda: write_game(Game.bimatrix(*arrays), path),
        [Peer("pygambit", lambda: pygambit.StrategicGame.from_arrays(*arrays).to_nfg())],
    )
    path = write_game(Game.bimatrix(*rng.integers(99, size=(2, 1000, 1000))), folder / "large.nfg")
    yield Case("Read .nfg, 1000x1000", partial(read_game, path), seconds=2)


def tables(rng: np.random.Generator, folder: Path) -> Iterator[Case]:
    def frame(cells: np.ndarray) -> pd.DataFrame:
        labels = [f"s{n}" for n in range(len(cells))]
        return pd.DataFrame(cells, labels, labels)

    def decimals(size: int) -> pd.DataFrame:
        return frame(rng.normal(size=(size, size)).round(4))

    def theirs(read: Callable[..., pd.DataFrame], path: Path, **options: object) -> Game:
        table = read(path, index_col=0, **options)
        return Game.symmetric(table, table.index)

    def their_pairs(path: Path) -> Game:
        table = pd.read_csv(path, index_col=0)
        pairs = table.stack().str.split(",", expand=True).to_numpy(float)
        return Game.bimatrix(*pairs.T.reshape(2, *table.shape), table.index)

    def text_case(name: str, table: pd.DataFrame, comma: str | None = None, **style: str) -> Case:
        path = folder / "table.csv"
        table.to_csv(path, **style)
        style.pop("lineterminator", None)
        peer = Peer("pandas", partial(theirs, pd.read_csv, path, **style))
        return Case(f"Read .csv, {name}", partial(read_game, path, comma=comma), [peer])

    for size in (3, 100, 1000):
        yield text_case(f"{size}x{size}", decimals(size))
    yield text_case("1000x1000 of 16 digits", frame(rng.normal(size=(1000, 1000))))
    yield text_case(
        "1000x1000 with semicolons, decimal commas and CRLF",
        decimals(1000),
        comma="decimal",
        sep=";",
        decimal=",",
        lineterminator="\r\n",
    )
    np.savetxt(path := folder / "saved.txt", rng.normal(size=(300, 300)))
    peers = [
        Peer("pandas", lambda p=path: Game.symmetric(pd.read_csv(p, sep=" ", header=None))),
        Peer("NumPy", lambda p=path: Game.symmetric(np.loadtxt(p))),
    ]
    yield Case("Read .txt, 300x300 of 19 digits, from NumPy", partial(read_game, path), peers)
    path = folder / "pairs.csv"
    (decimals(300).astype(str) + "," + decimals(300).astype(str)).to_csv(path)
    peer = Peer("pandas", partial(their_pairs, path))
    yield Case("Read .csv, 300x300 of pairs", partial(read_game, path), [peer])
    for size in (3, 100):
        decimals(size).to_excel(path := folder / f"{size}.xlsx")
        peers = [
            Peer(f"pandas with {engine}", partial(theirs, pd.read_excel, path, engine=engine))
            for engine in ("openpyxl", "calamine")
        ]
        yield Case(f"Read .xlsx, {size}x{size}", partial(read_game, path), peers)


def graphs(rng: np.random.Generator, folder: Path) -> Iterator[Case]:
    for nodes in (10_000, 100_000):
        graph = networkx.barabasi_albert_graph(nodes, 2, seed=int(rng.integers(2**31)))
        path = folder / f"{nodes}.edges"
        networkx.write_edgelist(graph, path, data=False)
        peer = Peer("NetworkX", partial(networkx.read_edgelist, path, nodetype=int))
        yield Case(f"Read an edge list, {nodes:,} nodes", partial(read_graph, path), [peer])
    path = folder / "named.edges"
    path.write_text("".join(f"n{i} n{j} {rng.random():.3}\n" for i, j in graph.edges))
    peer = Peer("NetworkX", partial(networkx.read_edgelist, path, data=False))
    yield Case("Read an edge list with weights, 100,000 names", partial(read_graph, path), [peer])
    path = folder / "graph.graphml"
    networkx.write_graphml(graph.subgraph(range(10_000)), path)
    peer = Peer("NetworkX", partial(networkx.read_graphml, path, int))
    yield Case("Read GraphML, 10,000 nodes", partial(read_graph, path), [peer])


def sweeps(rng: np.random.Generator, folder: Path) -> Iterator[Case]:
    model = Learning(games.hawk_dove(), beta=0.1, N=10)

    def variance(model: Learning) -> float:
        return numeric.at(model, [0.5, 0.5]).covariance[0, 0]

    def saved(grid: dict[str, np.ndarray]) -> None:
        numeric.sweep(variance, model, grid, workers=1, checkpoint=folder / "points")
        (folder / "points").unlink()

    def loop(alphas: np.ndarray) -> list[float]:
        return [variance(model.subs(alpha=alpha)) for alpha in alphas]

    # A sweep on one core does all that a bare loop does, so the loop is a bound and not a peer.
    for points in (1000, 10_000):
        grid = {"alpha": rng.uniform(0.03, 0.9, points)}
        run = partial(numeric.sweep, lambda _: 0.0, model, grid, workers=1)
        yield Case(f"Overhead of a sweep: {points:,} points that do nothing", run)
    grid = {"alpha": rng.uniform(0.03, 0.9, 1000)}
    run = partial(numeric.sweep, variance, model, grid, workers=1)
    yield Case("Sweep of 1,000 variances on one core", run)
    yield Case(
        "1,000 variances in a bare loop, a sweep's lower bound", partial(loop, grid["alpha"])
    )
    yield Case("Sweep of 1,000 variances with a checkpoint", partial(saved, grid), seconds=5)


def all_figures(folder: Path) -> None:
    result = figures.reproduce(folder / "figures")
    assert result.verdict in ("agree", "asymptotic"), result


def plots(rng: np.random.Generator) -> Iterator[Case]:
    pyplot.switch_backend("agg")
    payoffs = rng.normal(size=(3, 3))
    model = Evolution(Game.symmetric(payoffs), "fermi", N=100, selection=1, mutation=0.01)

    def drawn(draw: partial) -> None:
        figure, (ax,) = plot.panels()
        draw(ax=ax)
        figure.savefig(io.BytesIO(), format="png")

    def ours(ax: object) -> None:
        plot.portrait(model, numeric.fixed_points(model), ax=ax)

    def theirs(ax: object) -> None:
        simplex, *_ = egttools.plotting.plot_replicator_dynamics_in_simplex(payoffs, ax=ax)
        simplex.draw_triangle().draw_gradients()

    peer = Peer("EGTtools", partial(drawn, theirs))
    yield Case("Portrait on the simplex, as PNG", partial(drawn, ours), [peer], ratio=2)
    runs = numeric.simulate(model, [1 / 3] * 3, 100_000, seed=rng)
    series = partial(plot.time_series, runs)
    yield Case("Time series of 100,000 steps, as PNG", partial(drawn, series), seconds=3)
    density = partial(plot.distribution, numeric.stationary_distribution(model))
    yield Case("Distribution over 5,151 states, as PNG", partial(drawn, density), seconds=1)
