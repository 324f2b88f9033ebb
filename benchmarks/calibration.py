"""How often checks pass right formulas and catch wrong ones, on random models of every kind."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from statistics import median
from typing import NamedTuple

import click
import networkx
import numpy as np
import sympy

from gamenoise import (
    Evolution,
    ExperienceWeighted,
    Game,
    Learning,
    WrightFisher,
    games,
    symbolic,
    verify,
)
from gamenoise.processes.process import Process

Generator = np.random.Generator
VERDICTS = ("agree", "asymptotic", "inconclusive", "disagree")
FAULTS = (0.95, 1.05)


def payoffs(rng: Generator, *shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).round(2)


def between(rng: Generator, low: float, high: float) -> float:
    return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")


def two_players(rng: Generator) -> Game:
    return Game.bimatrix(*payoffs(rng, 2, *rng.integers(2, 4, 2)))


def symmetric(rng: Generator) -> Game:
    return Game.symmetric(payoffs(rng, *[rng.integers(2, 4)] * 2))


def group(rng: Generator) -> Game:
    return Game.group(payoffs(rng, 2, rng.integers(3, 6)))


def network(rng: Generator) -> Game:
    nodes = int(rng.integers(3, 7))
    graph = networkx.gnm_random_graph(nodes, rng.integers(nodes - 1, nodes + 2), seed=rng)
    if rng.random() < 0.5:
        return games.best_shot(graph, between(rng, 0.5, 3), between(rng, 0.5, 3))
    return Game.on_graph(payoffs(rng, 2, 2), graph)


def learning(rng: Generator, game: Game, process: type = Learning, **more: float) -> Process:
    alpha = between(rng, 0.02, 0.3)
    beta = round(alpha * between(rng, 0.5, 5), 3)
    return process(game, alpha, beta, int(rng.choice([30, 100, 300, 1000])), **more)


def population(rng: Generator, game: Game, mutates: bool = True) -> dict[str, object]:
    return {
        "game": game,
        "N": int(rng.choice([200, 400, 1000] if mutates else [50, 100, 200])),
        "selection": between(rng, 0.15, 0.45),
        "mutation": between(rng, 0.03, 0.3) if mutates else 0,
        "populations": 1 if game.is_symmetric else len(game.shape),
        "self_interaction": rng.random() < 0.5,
    }


def evolution(rng: Generator, game: Game, mutates: bool = True) -> Process:
    rule = str(rng.choice(["local", "fermi", "moran"]))
    return Evolution(rule=rule, **population(rng, game, mutates))


def user_rates(rng: Generator) -> Process:
    names = ["A", "B", "C"][: rng.integers(2, 4)]
    rates = {
        (j, i): f"{j}*({between(rng, 0.03, 0.3)} + {between(rng, 0.1, 1)}*{rng.choice(names)}**2)"
        for j in names
        for i in names
        if i != j
    }
    return Evolution.from_rates(names, rates, int(rng.choice([200, 400, 1000])))


KINDS: dict[str, Callable[[Generator], Process]] = {
    "two learners": lambda rng: learning(rng, two_players(rng)),
    "many learners": lambda rng: learning(
        rng, group(rng) if rng.random() < 0.5 else Game.from_arrays(*payoffs(rng, 3, 2, 2, 2))
    ),
    "learners on a graph": lambda rng: learning(rng, network(rng)),
    "experience-weighted": lambda rng: learning(
        rng, two_players(rng), ExperienceWeighted, delta=round(rng.random(), 2)
    ),
    "no memory loss": lambda rng: learning(rng, two_players(rng)).subs(alpha=0),
    "one population": lambda rng: evolution(rng, (symmetric, group)[rng.integers(2)](rng)),
    "two populations": lambda rng: evolution(rng, Game.bimatrix(*payoffs(rng, 2, 2, 2))),
    "no mutation": lambda rng: evolution(rng, symmetric(rng), mutates=False),
    "given rates": user_rates,
    "Wright-Fisher": lambda rng: WrightFisher(**population(rng, symmetric(rng))),
}


class Trial(NamedTuple):
    kind: str
    formula: str
    report: verify.Report
    seconds: float


def trials(kind: str, seed: int, clock: Callable[[], float]) -> Iterator[Trial]:
    """The model's own theory, and then one variance and one spectrum of it made 5% wrong."""
    rng = np.random.default_rng(seed)
    model = KINDS[kind](rng)

    def timed(formula: str, function: Callable[..., verify.Report], *arguments: object) -> Trial:
        start = clock()
        report = function(model, *arguments, seed=seed, workers=1)
        return Trial(kind, formula, report, clock() - start)

    yield (right := timed("right", verify.check))
    rows = [row for row in right.report.rows if isinstance(row.quantity, verify.Variance)]
    if rows:
        row = rows[rng.integers(len(rows))]
        k, point = row.quantity.k, symbolic.derive(model).at(row.state)
        spectrum = point.spectrum(sympy.Symbol("omega", real=True))
        for name, quantity, formula in (
            ("variance 5% off", verify.Variance(k), point.covariance[k, k]),
            ("spectrum 5% off", verify.Spectrum(k), spectrum[k, k]),
        ):
            yield timed(name, verify.claim, quantity, rng.choice(FAULTS) * formula, row.state)


def table(results: list[Trial]) -> str:
    groups: dict[str, list[Trial]] = {}
    for trial in results:
        groups.setdefault(trial.formula, []).append(trial)
    for trial in (trial for trial in results if trial.formula == "right"):
        groups.setdefault(f"right: {trial.kind}", []).append(trial)
    lines = [f"| Formula | Checks | {' | '.join(VERDICTS)} | Median time |", "|---" * 7 + "|"]
    for name, members in groups.items():
        counts = Counter(trial.report.verdict for trial in members)
        shares = " | ".join(f"{counts[verdict] / len(members):.1%}" for verdict in VERDICTS)
        seconds = median(trial.seconds for trial in members)
        lines.append(f"| {name} | {len(members)} | {shares} | {seconds:.2f} s |")
    return "\n".join(lines)


@click.command(help=__doc__)
@click.option("--models", default=200, show_default=True, help="How many random models.")
@click.option("--seed", default=0, show_default=True, help="That of the first model.")
@click.option("--cpu", is_flag=True, help="Count processor time, for a busy machine.")
def main(models: int, seed: int, cpu: bool) -> None:
    results = []
    for number, kind in enumerate(islice(cycle(KINDS), seed, seed + models), start=seed):
        for trial in trials(kind, number, time.process_time if cpu else time.perf_counter):
            results.append(trial)
            verdict, right = trial.report.verdict, trial.formula == "right"
            click.echo(
                f"{number} {kind}, {trial.formula}: {verdict}, {trial.seconds:.2f} s", err=True
            )
            if verdict not in (VERDICTS[:2] if right else VERDICTS[3:]):
                click.echo(trial.report, err=True)
    print(table(results))


if __name__ == "__main__":
    main()
