"""The covariance of the reinforcements of one round, in which everybody sees the same actions."""

import math

import numpy as np
from scipy import sparse

from gamenoise.forms import BestShot, Group
from gamenoise.limits import require_memory
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.simplices import Matrix, scale_rows, transposed
from gamenoise.states import split
from gamenoise.table import Floats

# exp of minus this is 0, and it stands for the logarithm of a probability of 0.
_NEVER = 800.0


def round_covariance(payoffs: Payoffs, forgone: Floats, share: Floats, x: Floats) -> Matrix:
    """N_1 times the covariance of a batch's mean reinforcements, given each entry's N_1 / N."""
    form = payoffs.form
    if payoffs.matrix is not None:
        covariance = _in_pairs(payoffs, forgone, x)
    elif isinstance(form, BestShot):
        covariance = _best_shot(payoffs, form.graph.adjacency(), forgone[::2], x)
    elif isinstance(form, Group):
        covariance = _in_a_group(form, payoffs.table, forgone[:: form.strategies], x)
    else:
        covariance = _by_enumeration(payoffs, forgone, x)
    # Two players have the smaller batch in common, so the larger one divides their covariance.
    if not payoffs.space.large:
        return covariance * np.minimum.outer(share, share)
    entries = covariance.tocoo()
    entries.data *= np.minimum(share[entries.row], share[entries.col])
    return entries.tocsr()


def _in_pairs(payoffs: Payoffs, forgone: Floats, x: Floats) -> Matrix:
    """R is quadratic in the actions, and its linear and quadratic parts are uncorrelated."""
    space, matrix, played = payoffs.space, payoffs.derivative(x), 1 - forgone
    draw = space.covariance(x)
    seen = matrix @ draw
    if not played.any():
        return seen @ matrix.T
    linear = scale_rows(forgone + played * x, matrix) + space.diagonal(played * payoffs(x))
    quadratic = draw * (seen @ matrix.T) + seen * transposed(seen)
    weight = space.diagonal(played)
    return linear @ draw @ transposed(linear) + weight @ quadratic @ weight


def _best_shot(payoffs: Payoffs, neighbours: Matrix, forgone: Floats, x: Floats) -> Matrix:
    """R is a sum of events that a set abstains: the neighbours, the player, or all of these.

    Two such events have the covariance Q(U or V) (1 - Q(U and V)), with Q a product of chances.
    """
    (a, b), played = payoffs.table, 1 - forgone
    own = sparse.eye_array(len(forgone), format="csr")
    terms = [(neighbours, a + 0 * forgone, -b * forgone)]
    if played.any():
        terms += [(own, 0 * played, b * played), (neighbours + own, -a * played, -b * played)]
    sets = sparse.vstack([members for members, _, _ in terms], format="csr")
    both = sparse.kron(own, np.ones((2, 1)), format="csr")
    weights = sparse.hstack([scale_rows(np.ravel(pair, "F"), both) for _, *pair in terms])
    contributing, abstaining = x[..., ::2], x[..., 1::2]
    with np.errstate(divide="ignore", invalid="ignore"):
        logarithms = np.where(contributing < 0.5, np.log1p(-contributing), np.log(abstaining))
    surprise = np.minimum(-logarithms, _NEVER)
    first, second = (sets @ sets.T).nonzero()
    whole, shared = surprise @ sets.T, surprise @ (sets[first] * sets[second]).T
    entries = -np.exp(shared - whole[..., first] - whole[..., second]) * np.expm1(-shared)
    shape = (sets.shape[0],) * 2
    if payoffs.space.large:
        return weights @ sparse.csr_array((entries, (first, second)), shape) @ weights.T
    events = np.zeros((*x.shape[:-1], *shape))
    events[..., first, second] = entries
    return weights.toarray() @ events @ weights.toarray().T


def _in_a_group(form: Group, table: Floats, forgone: Floats, x: Floats) -> Floats:
    """A pair's reinforcements depend on their actions i and j, and on the counts c of the rest."""
    size, strategies = form.size, form.strategies
    vectors = x.reshape(-1, size, strategies)
    weights = forgone[:, None, None] + (1 - forgone[:, None, None]) * np.eye(strategies)
    first = np.einsum("psi,scj->pscij", weights, table[:, form.successors[-1]])
    second = first.swapaxes(-1, -2)
    covariance = np.empty((len(vectors), size, strategies, size, strategies))
    for p in range(size):
        partners = np.delete(np.arange(size), p)
        rest = form.composition_chances(vectors[:, partners])
        chance = np.einsum("nqc,ni,nqj->nqcij", rest, vectors[:, p], vectors[:, partners])
        own = first[p] - np.einsum("scij,ncij->ns", first[p], chance[:, 0])[..., None, None, None]
        weighted = np.einsum("nscij,nqcij->nsqcij", own, chance)
        covariance[:, p][:, :, partners] = np.einsum(
            "nsqcij,qtcij->nsqt", weighted, second[partners]
        )
        covariance[:, p, :, p] = np.einsum("nscij,ntcij->nst", weighted[:, :, 0], own)
    return covariance.reshape(*x.shape, -1)


def _by_enumeration(payoffs: Payoffs, forgone: Floats, x: Floats) -> Floats:
    shape = payoffs.space.shape
    require_memory(24 * x.size * math.prod(shape), "The noise of this game", "Use a smaller game")
    actions = np.indices(shape).reshape(len(shape), -1)
    chance = math.prod(v[..., own] for v, own in zip(split(x, shape), actions, strict=True))
    rows = np.array(
        [
            (weight + (1 - weight) * (actions[p] == s))
            * np.broadcast_to(payoffs.table[p].take([s], axis=p), shape).ravel()
            for p, weights in enumerate(split(forgone, shape))
            for s, weight in enumerate(weights)
        ]
    )
    centred = rows - np.dot(chance, rows.T)[..., np.newaxis]
    covariance: Floats = centred * np.expand_dims(chance, -2) @ transposed(centred)
    return covariance
