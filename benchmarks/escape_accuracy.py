"""How far `verify.predict` is from `numeric.passage_time` on random games.

Run `python -m benchmarks.escape_accuracy`. Cases whose true time is too long to find are left out.
"""

from collections import Counter

import click
import numpy as np

from gamenoise import (
    Ball,
    Evolution,
    Extinction,
    Fixation,
    Game,
    GameNoiseError,
    Learning,
    Slab,
    SlowestMode,
    WrightFisher,
    numeric,
    verify,
)

OUTCOMES = (
    "Within 10%",
    "Within 10%, with a caveat",
    "Further off, with a caveat",
    "Further off, no caveat",
    "Refused",
)
FAMILIES = ("learning", "jumps", "Wright-Fisher")


def random_game(rng, pooled):
    """A game of 2 to 4 strategies with a rest point inside the simplex."""
    size = rng.choice([2, 2, 3, 3, 4] if pooled else [2, 2, 3])
    matrices = rng.uniform(-1, 1, (2, size, size)) - pooled * rng.choice([0, 0.7]) * np.eye(size)
    first, second = (matrices - matrices @ rng.dirichlet([6] * size, 2)[..., None]).round(2)
    return Game.symmetric(first) if pooled else Game.bimatrix(first, second.T)


def random_model(rng, family, absorbing):
    pooled = family != "learning" and rng.random() < 0.5
    game, size = random_game(rng, pooled), int(10 ** rng.uniform(1, 3))
    if family == "learning":
        ratio = 0 if absorbing else rng.choice([0, 0.03, 0.1, 0.3])
        return Learning(game, r=ratio, beta=rng.choice([0.02, 0.05, 0.1, 0.3, 1]), N=size)
    rest = 0 if absorbing else rng.choice([0, 0, 0.01]), 1 if pooled else 2
    if family == "Wright-Fisher":
        return WrightFisher(game, 2 * size, rng.choice([0.03, 0.1, 0.3]), *rest)
    rule = str(rng.choice(["local", "fermi", "moran"]))
    selection = 1 if rule == "fermi" else 0.25
    return Evolution(game, rule, 2 * size, selection, *rest, rng.random() < 0.7)


def random_case(rng, family):
    kind = (Ball, Ball, Slab, SlowestMode, Fixation, Extinction)[rng.integers(6)]
    absorbing = kind in (Fixation, Extinction)
    model = random_model(rng, family, absorbing)
    shape = len(model.shape), model.shape[0]
    radius, direction = rng.choice([0.05, 0.1, 0.15]), rng.integers(-1, 2, shape)
    direction[:, 0] += 3
    region = kind() if absorbing else Slab(radius, direction) if kind is Slab else kind(radius)
    inner = [point.state for point in numeric.fixed_points(model) if point.flat.all()]
    at_rest = inner and (kind is SlowestMode or rng.random() < 0.8)
    return model, region, inner[0] if at_rest else rng.dirichlet([12] * shape[1], shape[0])


def true_time(model, region, start, rng):
    size, jumps = int(model.size), model.time == "continuous"
    states = size ** (sum(model.shape) - len(model.shape))
    if not isinstance(model, Learning) and states < (60_000 if jumps else 700):
        return numeric.passage_time(model, region, start, "exact").mean
    limit = 300_000 // size if jumps else 30_000
    for runs in (16, 2000):
        passage = numeric.passage_time(model, region, start, runs=runs, seed=rng, limit=limit)
        if passage.censored > runs / 2000:
            return None
    return passage.mean


def outcome(rng, family):
    try:
        model, region, start = random_case(rng, family)
        truth = true_time(model, region, start, rng)
    except GameNoiseError:
        return None
    if not truth:
        return None
    try:
        prediction = verify.predict(model, verify.EscapeTime(region), start)
    except GameNoiseError:
        return OUTCOMES[4]
    if abs(prediction.value / truth - 1) <= 0.1:
        return OUTCOMES[1 if prediction.caveat else 0]
    return OUTCOMES[2 if prediction.caveat else 3]


@click.command(help=__doc__)
@click.option("--cases", default=100, help="How many to draw for each family of process.")
@click.option("--seed", default=0)
def main(cases: int, seed: int) -> None:
    print(f"| Process | {' | '.join(OUTCOMES)} |\n{'|---' * 6}|")
    for family, rng in zip(FAMILIES, np.random.default_rng(seed).spawn(3), strict=True):
        counts = Counter(outcome(stream, family) for stream in rng.spawn(cases))
        print(f"| {family} | {' | '.join(str(counts[name]) for name in OUTCOMES)} |", flush=True)


if __name__ == "__main__":
    main()
