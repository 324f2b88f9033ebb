"""The solvers against rational arithmetic, on chains built state by state from the rules."""

import math
from itertools import product

import flint
import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from gamenoise import Ball, Evolution, Extinction, Fixation, Game, Slab, WrightFisher, numeric
from gamenoise.numeric.chains.lattice import inside
from gamenoise.states import compositions, split

# The three-strategy and two-population lattices are large enough to be dissected.
SIZES = {(2,): (2, 20), (3,): (3, 12), (4,): (4, 6), (2, 2): (2, 8), (2, 3): (2, 4)}


@st.composite
def models(draw, mutation):
    shape = draw(st.sampled_from(list(SIZES)))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    A, B = rng.integers(0, 6, (2, shape[0], shape[-1]))
    game = Game.symmetric(A) if len(shape) == 1 else Game.bimatrix(A, B)
    rule = draw(st.sampled_from(["local", "moran", "generations"]))
    low, high = SIZES[shape]
    settings = {
        "N": low if rule == "generations" else high - draw(st.integers(0, high - low)),
        "selection": "1/11",
        "mutation": draw(mutation),
        "populations": len(shape),
        "self_interaction": draw(st.booleans()),
    }
    if rule == "generations":
        return WrightFisher(game, **settings | {"N": low + 1})
    return Evolution(game, rule, **settings)


def all_counts(model):
    parts = (compositions(int(model.N), n).tolist() for n in model.shape)
    return [tuple(n for part in state for n in part) for state in product(*parts)]


def steps_from(model, counts):
    state = np.array([sympy.Integer(n) / model.N for n in counts])
    if isinstance(model, WrightFisher):
        chances = model.offspring(state)
        for target in all_counts(model):
            ways = math.factorial(model.N) ** len(model.shape)
            terms = (p**n / math.factorial(n) for p, n in zip(chances, target, strict=True))
            yield target, ways * math.prod(terms)
        return
    for source, target, rate in model.transitions(state):
        unit = np.eye(len(counts), dtype=int)
        yield tuple((counts + unit[target] - unit[source]).tolist()), rate * model.N


def generator(model, rows, columns):
    """The rates from `rows` to `columns`, with minus the total on the diagonal."""
    matrix = flint.fmpq_mat(len(rows), len(columns))
    place = {counts: k for k, counts in enumerate(columns)}
    for i, counts in enumerate(rows):
        for target, rate in steps_from(model, counts):
            for state, sign in (target, 1), (counts, -1):
                if state in place:
                    matrix[i, place[state]] += sign * flint.fmpq(rate.p, rate.q)
    return matrix


def floats(entries):
    return np.array([float(entry) for entry in entries])


@given(models(mutation=st.sampled_from(["1/10", "1e-30"])))
def test_stationary_distribution(model):
    counts = all_counts(model)
    balance = generator(model, counts, counts).transpose()
    for k in range(len(counts)):
        balance[0, k] = 1
    exact = balance.solve(flint.fmpq_mat([[int(k == 0)] for k in range(len(counts))]))
    result = numeric.stationary_distribution(model)
    assert result.counts.tolist() == [list(row) for row in counts]
    logarithms = [math.log(int(p.p)) - math.log(int(p.q)) for p in exact.entries()]
    assert result.log_probabilities == pytest.approx(logarithms, abs=1e-10)


@given(
    models(mutation=st.sampled_from([0, "1/10"])),
    st.sampled_from([Fixation(), Extinction(), Ball(0.4), Ball(0.3, strategies=[1])]),
)
def test_passage_times_and_exits(model, region):
    size = int(model.N)
    start = np.concatenate([np.bincount(np.arange(size) % n, minlength=n) for n in model.shape])
    boundary = region.boundary(model, start)
    assume(not boundary.crossed(start))
    frozen = [c for c in all_counts(model) if model.mutation == 0 and set(c) <= {0, size}]
    stops = [c for c in all_counts(model) if boundary.crossed(np.array(c)) or c in frozen]
    within = [c for c in all_counts(model) if c not in stops]
    backward = -generator(model, within, within).transpose()
    occupation = backward.solve(flint.fmpq_mat([[int(c == tuple(start))] for c in within]))
    leaving = generator(model, within, stops).transpose()
    chances = floats((leaving * occupation).entries())
    shares = floats((leaving * backward.solve(occupation)).entries())

    result = numeric.passage_time(model, region, split(start / size, model.shape), method="exact")
    assert result.mean == pytest.approx(floats(occupation.entries()).sum(), rel=1e-12)
    taken = np.flatnonzero(chances)
    assert result.exits.counts.tolist() == [list(stops[k]) for k in taken]
    assert result.exits.probabilities == pytest.approx(chances[taken], rel=1e-12, abs=0)
    last = split(result.exits.states[-1], model.shape)
    assert result.conditional_mean(last) == pytest.approx((shares[taken] / chances[taken])[-1])


@given(models(mutation=st.just(0)), st.data())
def test_fixation_probability(model, data):
    mutant, resident = (
        [data.draw(st.integers(0, n - 1)) for n in model.shape] for _ in ("mutant", "resident")
    )
    assume(mutant != resident)
    new, old = (
        np.concatenate([np.eye(n, dtype=int)[s] for n, s in zip(model.shape, pure, strict=True)])
        for pure in (mutant, resident)
    )
    size = int(model.N)
    mixed = [c for c in all_counts(model) if not set(c) <= {0, size} and c @ (new + old == 0) == 0]
    winning = generator(model, mixed, [tuple(size * new)])
    exact = (-generator(model, mixed, mixed)).solve(winning)
    expected = float(exact[mixed.index(tuple(size * old + new - old)), 0])
    assert numeric.fixation_probability(model, mutant, resident) == pytest.approx(expected, 1e-12)


@given(models(mutation=st.just("1e-40")))
def test_the_rare_mutation_limit_is_the_limit(model):
    limit, full = numeric.rare_mutation_limit(model), numeric.stationary_distribution(model)
    pure = [full.probability(split(state, model.shape)) for state in limit.states]
    assert limit.probabilities == pytest.approx(pure, rel=1e-11, abs=0)


@given(models(mutation=st.just(0)), st.floats(0.05, 1.5), st.integers(0, 2**32))
def test_the_states_inside_a_region_are_all_listed(model, radius, seed):
    rng, counts = np.random.default_rng(seed), np.array(all_counts(model))
    direction = [rng.normal(size=n).round(rng.choice([2, 8])) for n in model.shape]
    regions = Ball(radius), Ball(radius, [1]), Slab(radius / 3, direction), Extinction(0.3, [1])
    for region in regions:
        boundary = region.boundary(model, rng.choice(counts))
        assert np.array_equal(inside(boundary, int(model.N)), counts[~boundary.crossed(counts)])
