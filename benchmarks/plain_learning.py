"""Batch learning as one would write it without this package, in NumPy and in plain Numba.

Every run starts from uniform play. A[i, j] and B[i, j] pay the row and the column player.
"""

import numpy as np
from numba import njit

# Up to this batch size a loop over the rounds is faster than binomial variates.
FEW_ROUNDS = 4


def two_by_two_in_numpy(A, B, alpha, beta, N, runs, steps, rng):
    """All runs at once, with one log-odds a player."""
    against_first = np.array([[A[0, 0] - A[1, 0]], [B[0, 0] - B[0, 1]]])
    against_second = np.array([[A[0, 1] - A[1, 1]], [B[1, 0] - B[1, 1]]])
    base, slope = beta * against_second, beta * (against_first - against_second) / N
    log_odds = np.zeros((2, runs))
    for _ in range(steps):
        first = 1 / (1 + np.exp(-log_odds))
        played = rng.random(first.shape) < first if N == 1 else rng.binomial(N, first)
        log_odds = (1 - alpha) * log_odds + base + slope * played[::-1]
    return log_odds


def bimatrix_in_numpy(A, B, alpha, beta, N, runs, steps, rng):
    """All runs at once, for any two-player game."""

    def played(valuations):
        weights = np.exp(valuations - valuations.max(axis=1, keepdims=True))
        return rng.multinomial(N, weights / weights.sum(axis=1, keepdims=True)) * (beta / N)

    row, column = np.zeros((runs, len(A))), np.zeros((runs, len(A.T)))
    for _ in range(steps):
        by_row, by_column = played(row), played(column)
        row, column = (1 - alpha) * row + by_column @ A.T, (1 - alpha) * column + by_row @ B
    return row, column


@njit(cache=True)
def weigh(valuations, weights):
    """Fill in the unnormalised probabilities, and give their sum."""
    best, total = valuations.max(), 0.0
    for s in range(len(valuations)):
        weights[s] = np.exp(valuations[s] - best)
        total += weights[s]
    return total


@njit(cache=True, inline="always")
def one_action(weights, total, strategies, rng):
    action, rest = 0, rng.random() * total - weights[0]
    while rest >= 0 and action < strategies - 1:
        action += 1
        rest -= weights[action]
    return action


@njit(cache=True)
def play_batch(valuations, N, rng, weights, shares):
    """Fill in the share of a batch that each strategy gets, and give the weights' sum."""
    strategies = len(valuations)
    best, total = valuations.max(), 0.0
    for s in range(strategies):
        weights[s], shares[s] = np.exp(valuations[s] - best), 0.0
        total += weights[s]
    if N <= FEW_ROUNDS:
        for _ in range(N):
            shares[one_action(weights, total, strategies, rng)] += 1 / N
        return total
    rounds, rest = N, total
    for s in range(strategies - 1):
        count = rng.binomial(rounds, min(weights[s] / rest, 1.0)) if rounds else 0
        shares[s], rounds, rest = count / N, rounds - count, rest - weights[s]
    shares[strategies - 1] = rounds / N
    return total


@njit(cache=True, inline="always")
def reinforce(A, B, alpha, beta, row, column, by_row, by_column):
    for i in range(len(row)):
        row[i] *= 1 - alpha
    for j in range(len(column)):
        column[j] *= 1 - alpha
        for i in range(len(row)):
            row[i] += beta * A[i, j] * by_column[j]
            column[j] += beta * B[i, j] * by_row[i]


@njit(cache=True)
def bimatrix_in_numba(A, B, alpha, beta, N, runs, steps, rng):
    """One run after another, for any two-player game."""
    m, n = A.shape
    rows, weights, by_row, by_column = (
        np.zeros((runs, m)),
        np.empty(m + n),
        np.empty(m),
        np.empty(n),
    )
    for run in range(runs):
        row, column = np.zeros(m), np.zeros(n)
        for _ in range(steps):
            play_batch(row, N, rng, weights, by_row)
            play_batch(column, N, rng, weights, by_column)
            reinforce(A, B, alpha, beta, row, column, by_row, by_column)
        rows[run] = row
    return rows


@njit(cache=True)
def bimatrix_exit_times(A, B, alpha, beta, N, direction, radius, runs, rng):
    """Updates until the state has moved by `radius` along `direction`, or in any if it is empty."""
    m, n = A.shape
    times, x, y = np.zeros(runs), np.empty(m), np.empty(n)
    by_row, by_column = np.empty(m), np.empty(n)
    for run in range(runs):
        row, column = np.zeros(m), np.zeros(n)
        while True:
            x_total = play_batch(row, N, rng, x, by_row)
            y_total = play_batch(column, N, rng, y, by_column)
            distance = 0.0
            for k in range(m + n):
                move = x[k] / x_total - 1 / m if k < m else y[k - m] / y_total - 1 / n
                distance += move * direction[k] if len(direction) else move * move
            if (distance * distance if len(direction) else distance) > radius * radius:
                break
            reinforce(A, B, alpha, beta, row, column, by_row, by_column)
            times[run] += 1
    return times


@njit(cache=True)
def best_shot(starts, neighbours, a, b, alpha, beta, N, runs, steps, rng, radius=np.inf):
    """Updates until `radius` is passed, or `steps`, on a graph in compressed rows."""
    nodes = len(starts) - 1
    # Unsigned indices make this as fast as a loop written for regular graphs.
    starts, neighbours = starts.astype(np.uint32), neighbours.astype(np.uint32)
    times, contributes, alone = np.zeros(runs), np.empty(nodes, np.bool_), np.empty(nodes)
    for run in range(runs):
        log_odds, x = np.zeros(nodes), np.empty(nodes)
        while times[run] < steps:
            distance = 0.0
            for i in range(nodes):
                x[i], alone[i] = 1 / (1 + np.exp(-log_odds[i])), 0
                distance += (x[i] - 0.5) ** 2
            if distance > radius * radius:
                break
            for _ in range(N):
                for i in range(nodes):
                    contributes[i] = rng.random() < x[i]
                for i in range(nodes):
                    covered = False
                    for edge in range(starts[i], starts[i + 1]):
                        covered |= contributes[neighbours[edge]]
                    alone[i] += not covered
            for i in range(nodes):
                log_odds[i] = (1 - alpha) * log_odds[i] + beta * ((a + b) * alone[i] / N - b)
            times[run] += 1
    return times


@njit(cache=True)
def pairwise(starts, neighbours, A, alpha, beta, N, runs, steps, rng):
    """Every node plays A against each neighbour."""
    nodes, strategies = len(starts) - 1, len(A)
    weights, met, shares = np.empty(strategies), np.empty(strategies), np.empty((nodes, strategies))
    for _ in range(runs):
        valuations = np.zeros((nodes, strategies))
        for _ in range(steps):
            for i in range(nodes):
                play_batch(valuations[i], N, rng, weights, shares[i])
            for i in range(nodes):
                met[:] = 0
                for edge in range(starts[i], starts[i + 1]):
                    for t in range(strategies):
                        met[t] += shares[neighbours[edge], t]
                for s in range(strategies):
                    valuations[i, s] *= 1 - alpha
                    for t in range(strategies):
                        valuations[i, s] += beta * A[s, t] * met[t]
    return valuations


@njit(cache=True)
def normal_form(payoffs, strategies, alpha, beta, delta, N, runs, steps, rng):
    """Round by round, with a weight on forgone payoffs. `payoffs[player]` is a flattened array."""
    players = len(payoffs)
    strides = strategies ** np.arange(players - 1, -1, -1)
    weights, totals = np.empty((players, strategies)), np.empty(players)
    actions = np.empty(players, np.int64)
    for _ in range(runs):
        valuations = np.zeros((players, strategies))
        for _ in range(steps):
            for p in range(players):
                totals[p] = weigh(valuations[p], weights[p])
            valuations *= 1 - alpha
            for _ in range(N):
                profile = 0
                for p in range(players):
                    actions[p] = one_action(weights[p], totals[p], strategies, rng)
                    profile += actions[p] * strides[p]
                for p in range(players):
                    for s in range(strategies):
                        payoff = payoffs[p, profile + (s - actions[p]) * strides[p]]
                        valuations[p, s] += beta / N * payoff * (1.0 if s == actions[p] else delta)
    return valuations


@njit(cache=True)
def group(table, alpha, beta, N, runs, steps, rng):
    """Round by round, for two strategies. `table[s, k]` pays s when k others play the first."""
    size, gain = table.shape[1], beta / N * (table[0] - table[1])
    first, x = np.empty(size, np.int64), np.empty(size)
    for _ in range(runs):
        log_odds = np.zeros(size)
        for _ in range(steps):
            for i in range(size):
                x[i] = 1 / (1 + np.exp(-log_odds[i]))
                log_odds[i] *= 1 - alpha
            for _ in range(N):
                total = 0
                for i in range(size):
                    first[i] = rng.random() < x[i]
                    total += first[i]
                for i in range(size):
                    log_odds[i] += gain[total - first[i]]
    return log_odds
