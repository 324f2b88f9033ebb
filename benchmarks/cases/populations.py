"""Populations: simulation, exact chains and splitting.

rebop is given each process in its fastest form, as one run that is as long as many of ours, so
that its cost for each call does not count. Where a peer does a share of the job, its time is
scaled up.
"""

from functools import partial
from itertools import permutations

import egttools
import numpy as np
import quantecon
import rebop
from scipy import sparse, stats
from scipy.sparse.linalg import spsolve

from benchmarks.harness import Case, Peer
from gamenoise import Ball, Evolution, Fixation, Game, WrightFisher, games, numeric
from gamenoise.numeric.chains.chain import chain_from
from gamenoise.numeric.chains.lattice import lattice

HALF = [0.5, 0.5]


def cases(rng):
    yield from jumps(rng)
    yield from generations(rng)
    yield from fixation(rng)
    yield from stationary(rng)
    yield from passage()


def jumps(rng):
    def versus(name, model, reactions, runs, duration, ratio, share, every=None):
        start = [np.full(n, 1 / n) for n in model.shape]
        run = partial(numeric.simulate, model, start, duration, runs, every or duration, 0, 1)
        counts = dict.fromkeys(reactions.names, int(model.N) // model.shape[0])
        length = runs * duration * share
        steps = round(length / every) if every else 1
        return Case(
            name, run, [Peer("rebop", partial(reactions.run, counts, length, steps), share)], ratio
        )

    hawk_dove = Evolution(games.hawk_dove(), N=1000, selection=1)
    # T = H D (3/2 - H) / 2 from D to H, which is H D (H + 3 D) / 4, and its mirror image.
    cubic = Reactions(
        "HD",
        [(k / 4e6, "HD" + x, y * 2 + x) for x in "HD" for y in "HD" for k in [1 + 2 * (x != y)]],
    )
    yield versus("Hawk-Dove, 1024 runs", hawk_dove, cubic, 1024, 200, 20, 0.05)
    yield versus("Hawk-Dove, 10,240 runs", hawk_dove, cubic, 10_240, 200, 8, 0.005)
    yield versus(
        "Hawk-Dove, 1024 runs, every generation kept", hawk_dove, cubic, 1024, 200, 8, 0.05, 1
    )
    yield versus("Hawk-Dove, 4 runs", hawk_dove, cubic, 4, 10_000, 2, 0.25)
    yield versus("Hawk-Dove, one long run", hawk_dove, cubic, 1, 40_000, 2, 0.25)

    # Eq. 15: each population's rate depends on the other's strategies.
    rates = [
        (k / 4e10, own + other, own[winner] * 2 + other)
        for own, others in (("HD", "hd"), ("hd", "HD"))
        for place, other in enumerate(others)
        for winner, k in ((place, 1), (1 - place, 3))
    ]
    # With mutation neither side can end the events early.
    rates += [(0.2, x, y) for x, y in ("HD", "DH", "hd", "dh")]
    rates = [(k * (0.8 if len(lost) > 1 else 1), lost, won) for k, lost, won in rates]
    two = Evolution(games.hawk_dove(), N=100_000, selection=1, mutation=0.2, populations=2)
    yield versus(
        "Two populations, N = 1e5, 128 runs", two, Reactions("HDhd", rates), 128, 4, 8, 0.05
    )
    yield versus("Two populations, N = 1e5, one run", two, Reactions("HDhd", rates), 1, 50, 2, 0.5)

    for S, runs in (3, 256), (3, 1), (10, 64):
        A, names = rng.random((S, S)), "ABCDEFGHIJ"[:S]
        model = Evolution(Game.symmetric(A), "fermi", N=300, selection=1, mutation=0.1)
        rates = [
            (fermi_rate(A, names, i, j), names[j], names[i]) for i, j in permutations(range(S), 2)
        ]
        name = f"Fermi, {S} strategies, {runs} {'run' if runs == 1 else 'runs'}"
        duration = 10_000 if runs == 1 else 100 // S
        yield versus(
            name, model, Reactions(names, rates), runs, duration, 8 if runs > 64 else 2, 0.3 / S
        )

    formulas = {("D", "H"): "H*D*exp(1/2 - H)", ("H", "D"): "H*D*exp(H - 1/2)"}
    own = Evolution.from_rates(["H", "D"], formulas, N=1000)
    rates = [("H*D*exp(0.5 - H/1000)/1000", "D", "H"), ("H*D*exp(H/1000 - 0.5)/1000", "H", "D")]
    yield versus("Own rates with exp, 1024 runs", own, Reactions("HD", rates), 1024, 50, 8, 0.05)
    yield versus("Own rates with exp, one run", own, Reactions("HD", rates), 1, 10_000, 2, 0.25)


class Reactions:
    """A rebop model whose species have one letter each."""

    def __init__(self, names, reactions):
        self.names, self._model = names, rebop.Gillespie()
        for rate, reactants, products in reactions:
            self._model.add_reaction(rate, list(reactants), list(products))

    def run(self, counts, length, steps):
        return self._model.run(counts, length, steps)


def fermi_rate(A, names, i, j, N=300, mutation=0.1):
    gap = " ".join(
        f"{'+-'[int(a < 0)]} {abs(a):.12f}*{n}"
        for a, n in zip((A[j] - A[i]) / N, names, strict=True)
    )
    imitation = f"{(1 - mutation) / N:.12f}*{names[i]}*{names[j]}/(1 + exp(0 {gap}))"
    return f"{imitation} + {mutation / (len(A) - 1):.12f}*{names[j]}"


def generations(rng):
    for S, N, runs, duration in (
        (2, 100, 2000, 200),
        (3, 1000, 2000, 200),
        (10, 10**6, 500, 100),
        (3, 1000, 1, 20_000),
    ):
        A = rng.random((S, S))
        model = WrightFisher(Game.symmetric(A), N, 0.5, mutation=0.01)
        run = partial(numeric.simulate, model, [1 / S] * S, duration, runs, duration, 0, 1)
        plain = partial(plain_generations, A, N, runs, duration, rng)
        yield Case(
            f"Wright-Fisher, {S} strategies, N = {N:,}, runs = {runs}",
            run,
            [Peer("NumPy", plain)],
            2,
        )


def plain_generations(A, N, runs, duration, rng, selection=0.5, mutation=0.01):
    x = np.full((runs, len(A)), 1 / len(A))
    for _ in range(duration):
        x = rng.multinomial(N, offspring(A, x, selection, mutation)) / N
    return x


def offspring(A, x, selection, mutation):
    weights = x * (1 - selection + selection * x @ A.T)
    weights /= weights.sum(1, keepdims=True)
    return weights * (1 - mutation) + (1 - weights) * mutation / (len(A) - 1)


def fermi(A, N, selection, mutation=0):
    return Evolution(Game.symmetric(A), "fermi", N, selection, mutation, self_interaction=False)


def egt(A, N):
    # The game must outlive the call, so it is handed back too.
    game = egttools.games.Matrix2PlayerGameHolder(len(A), A)
    return egttools.analytical.PairwiseComparison(N, game), game


def fixation(rng):
    def ours(A, N):
        return numeric.fixation_probability(fermi(A, N, 0.01), 0, 1)

    def theirs(A, N):
        model, _game = egt(A, N)
        return model.calculate_fixation_probability(0, 1, 0.01)

    # The mutant is the better, since EGTtools stops early once the answer is below 1e-7.
    A = rng.random((2, 2)) + np.array([[1], [0]])
    for N, ratio in (100, 1), (100_000, 20), (1_000_000, 20):
        peer = Peer("EGTtools", partial(theirs, A, min(N, 100_000)), min(N, 100_000) / N)
        yield Case(
            f"Fixation probability, N = {N:,}, with the model", partial(ours, A, N), [peer], ratio
        )

    def our_limit(A):
        return numeric.rare_mutation_limit(fermi(A, 100, 0.1))

    def their_limit(A):
        model, _game = egt(A, 100)
        matrix, _ = model.calculate_transition_and_fixation_matrix_sml(0.1)
        return egttools.utils.calculate_stationary_distribution(matrix.T)

    for S in 3, 16:
        A = rng.random((S, S))
        run = partial(our_limit, A)
        yield Case(
            f"Rare-mutation limit, {S} strategies",
            run,
            [Peer("EGTtools", partial(their_limit, A))],
            2,
        )


def rate_matrix(model):
    chain = chain_from(model, lattice(model.shape, int(model.N), []))
    size = len(chain.counts)
    return sparse.csr_array((chain.rates.floats(), (chain.sources, chain.targets)), (size, size))


def stationary(rng):
    def case(name, model, **targets):
        return Case(
            f"Stationary distribution, {name}",
            partial(numeric.stationary_distribution, model),
            **targets,
        )

    model = fermi(rng.random((3, 3)), 50, 1, 0.01)
    peer = Peer(
        "QuantEcon, given the matrix", partial(quantecon.gth_solve, rate_matrix(model).toarray())
    )
    yield case("3 strategies, N = 50", model, peers=[peer], ratio=20)
    yield case("3 strategies, N = 300", model.subs(N=300), seconds=2, megabytes=1000)
    yield case("3 strategies, N = 950", model.subs(N=950))
    yield case(
        "3 strategies, N = 300, rates below 1e-308", model.subs(N=300, selection=1e4), seconds=2
    )
    yield case("4 strategies, N = 50", fermi(rng.random((4, 4)), 50, 1, 0.01))

    def plain(A, N):
        counts = np.arange(N + 1)
        chance = offspring(A, np.column_stack((counts, N - counts)) / N, 0.5, 0.01)
        return quantecon.gth_solve(stats.binom.pmf(counts, N, chance[:, :1]))

    A = rng.random((2, 2))
    peer = Peer("QuantEcon", partial(plain, A, 1000))
    yield case(
        "Wright-Fisher, N = 1000", WrightFisher(Game.symmetric(A), 1000, 0.5, 0.01), peers=[peer]
    )


def passage():
    def sparse_lu(rates):
        totals = rates.sum(1)
        inside = totals > 0
        backward = (sparse.diags_array(totals) - rates)[inside][:, inside]
        return spsolve(backward.tocsc(), np.ones(inside.sum()))

    def exact(model):
        return partial(numeric.passage_time, model, Fixation(), HALF, "exact")

    two = Evolution(games.hawk_dove(), N=400, selection=1, populations=2)
    peer = Peer("SciPy's sparse LU, given the matrix", partial(sparse_lu, rate_matrix(two)))
    yield Case("Exact fixation time, two populations, N = 400", exact(two), [peer])
    one = Evolution(games.hawk_dove(), N=100_000, selection=1)
    yield Case("Exact fixation time of 1e11360 generations, N = 1e5", exact(one))

    def split():
        model, region = one.subs(N=400), Ball(0.3, strategies=[0])
        result = numeric.passage_time(model, region, HALF, "splitting", seed=0, workers=1)
        if abs(result.mean / 8008429618004962 - 1) > 0.1:
            raise AssertionError(f"{result} is more than 10% off.")

    yield Case("Splitting to 8.0e15 generations, within 10%", split, seconds=30, repeat=False)
