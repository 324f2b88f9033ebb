"""Batch learning in the limit of large batches, and the noise that finite batches leave."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise.errors import UndefinedError
from gamenoise.processes.learning import Learning
from gamenoise.states import split
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.polynomials import collected, tidy
from gamenoise.symbolic.algebra.trees import replacer, symbols_in
from gamenoise.symbolic.dynamics.base import Dynamics, column, in_use
from gamenoise.table import Array


class LearningDynamics(Dynamics):
    """The log-odds u of each strategy against the last obey u' = (1 - alpha) u + beta V(x).

    V is the lead in mean reinforcement, and a change du moves x by S du. The equations of a fixed
    point take the logarithms out of the Jacobian, which leaves F = -alpha + beta S dV/dx.
    """

    model: Learning

    @property
    def losses(self) -> Array:
        return self.model.exact("alpha")

    @cached_property
    def velocity(self) -> Array:
        """The Sato-Crutchfield flow (Realpe-Gomez et al., Eq. 6)."""
        found = []
        for x, lead, alpha, beta in self._players(self.model.general_state):
            pull = [
                beta * V - alpha * sympy.log(own / x[-1]) for own, V in zip(x, lead, strict=True)
            ]
            if len(x) == 2:
                found.append(x[0] * x[1] * pull[0])
            else:
                mean = sympy.Add(*(x * pull))
                found += [own * (p - mean) for own, p in zip(x[:-1], pull, strict=False)]
        return column(found)

    @cached_property
    def image(self) -> Array:
        """x' in proportion to x^(1 - alpha) exp(beta V) (Realpe-Gomez et al., Eq. 4)."""
        found = []
        for x, lead, alpha, beta in self._players(self.model.general_state):
            weights = [
                own ** (1 - alpha) * sympy.exp(beta * V) for own, V in zip(x, lead, strict=True)
            ]
            found += [weight / sympy.Add(*weights) for weight in weights]
        return column(found)

    def gains(self, state: Array) -> list[dict[int, sympy.Expr]]:
        leads = np.concatenate([lead for _, lead, _, _ in self._players(state)])
        # Without memory loss, beta only sets the pace, unless it is 0.
        pairs = zip(self.losses, self.model.exact("beta"), strict=True)
        weights = [1 if alpha == 0 != beta else beta for alpha, beta in pairs]
        return [
            {s: weight * lead for s, lead in own.items()}
            for own, weight in zip(self.differences(leads, state), weights, strict=True)
        ]

    def jacobian(self, state: Array) -> Array:
        matrix = self._response(state, self.at(self._slopes, state))
        for player, (x, lead, alpha, beta) in enumerate(self._players(state)):
            rates = self._own_rates(x, lead, alpha, beta)
            own = np.ix_(*[self.owners == player] * 2)
            matrix[own] += np.diag(rates[:-1]) - np.outer(x[:-1], rates[:-1] - rates[-1])
        jacobian: Array = matrix
        return jacobian

    def noise(self, state: Array, after: Array) -> Array:
        """Players share their rounds, so two of them have a covariance over the larger batch."""
        covariance = _round_covariance(self.model, state)
        sizes = self.model.exact("N")[self.owners]
        rounds = np.empty((len(sizes),) * 2, object)
        for i, j in zip(*np.triu_indices(len(rounds)), strict=True):
            batch = sizes[i] if sizes[i] == sizes[j] else sympy.Max(sizes[i], sizes[j])
            shared = covariance(self._leads[i], self._leads[j])
            rounds[i, j] = rounds[j, i] = shared * (self.model.size / batch)
        rounds = column(tidy(rounds.flat)).reshape(rounds.shape)
        noise = self._response(after, self._response(after, rounds).T)
        # Both halves are written alike, so that they are simplified once.
        return np.where(np.tri(len(noise)), noise, noise.T)

    def curvature(self, state: Array) -> Array:
        """From alpha <u> = beta <V(x)>, which holds exactly in a stationary state."""
        bends, spread = self.at(self._curvatures, state), self.spread(state)
        curvature = self._response(state, bends.reshape(len(bends), -1)).reshape(bends.shape)
        for player, x in enumerate(split(state, self.model.shape)):
            if (alpha := self.losses[player]) == 0:
                continue
            own = np.flatnonzero(self.owners == player)
            # The second derivatives of u = ln(x / x_last), times -alpha S.
            for k, share in zip(own, x[:-1], strict=True):
                if not _is_last_lost(x):
                    curvature[k][np.ix_(own, own)] -= alpha * share / x[-1]
                curvature[k, own, own] += alpha * spread[k, own] / x[:-1] ** 2
        return curvature

    def _own_rates(self, x: Array, lead: Array, alpha: Any, beta: Any) -> Array:
        """How fast a little more of each strategy grows, while the others' play stays as it is."""
        used = in_use(x)
        if alpha != 0 and len(used) < len(x):
            raise UndefinedError(
                f"Unless alpha is 0 (it is {alpha}), a strategy that is not played grows at an "
                "infinite rate, so such a point is unstable and has no Jacobian. "
                "Take a point of theory.fixed_points(), or set alpha = 0."
            )
        rates = np.full(len(x), -alpha)
        for absent in set(range(len(x))) - set(used):
            excess = beta * (lead[absent] - lead[used[-1]])
            rates[absent] = sympy.exp(excess) - 1 if self.discrete else excess
        return rates

    def _players(self, state: Array) -> list[tuple[Array, Array, Any, Any]]:
        """Each player's x, V (0 for the last strategy), alpha and beta."""
        leads = np.full(len(state), sympy.S.Zero)
        leads[self.kept] = self.at(self._leads, state)
        vectors = (split(flat, self.model.shape) for flat in (state, leads))
        return list(zip(*vectors, self.losses, self.model.exact("beta"), strict=True))

    def _response(self, state: Array, changes: Array) -> Array:
        """beta S dV: how the state moves with each column of changes in the leads."""
        moves = np.full(changes.shape, sympy.S.Zero)
        betas = self.model.exact("beta")
        for player, x in enumerate(split(state, self.model.shape)):
            own = self.owners == player
            for k in np.flatnonzero((changes[own] != 0).any(0)):
                leads = column([*changes[own, k], sympy.S.Zero])
                leads = leads - leads[_likeliest(x)]
                mean = sympy.Add(*(p * V for p, V in zip(x, leads, strict=True) if V != 0))
                pairs = zip(x[:-1], leads, strict=False)
                moves[own, k] = [sympy.Mul(betas[player], p, V - mean) for p, V in pairs]
        return moves

    @cached_property
    def _leads(self) -> Array:
        general = self.model.general_state
        differences = self.differences(self.model.reinforcement(general), general)
        leads = [sympy.sympify(lead) for own in differences for lead in own.values()]
        return column(collected(leads, self.variables))

    @cached_property
    def _slopes(self) -> Array:
        return self.gradients(self._leads)

    @cached_property
    def _curvatures(self) -> Array:
        return self.gradients(self._slopes)


def _likeliest(vector: Any) -> int:
    """The strategy to measure from: the last, unless a decimal near 1 would then cancel digits."""
    return max(range(len(vector)), key=lambda s: (vector[s] if vector[s].is_Float else 0, s))


def _is_last_lost(vector: Array) -> bool:
    """Whether the last strategy's variance, a sum over all the others, is lost in their rounding.

    Its part in the mean shift, variance / x_last, is then as small as x_last, and is left out.
    """
    if not all(x.is_Float for x in vector):
        return False
    return bool(vector[-1] < sorted(vector)[-2] / 10 ** (DIGITS // 2))


def _round_covariance(model: Learning, state: Array) -> Any:
    """The covariance, over the actions of one round, of two functions linear in each player.

    The law of total covariance takes one player at a time, and only those on whom both depend.
    Equal cases are worked out once, so the cost need not grow with the number of profiles.
    """
    vectors = split(state, model.shape)
    owner = {x: player for player, own in enumerate(model.variables) for x in own}
    chances = {x: vectors[p][s] for p, own in enumerate(model.variables) for s, x in enumerate(own)}
    mean = replacer(chances)

    @cache
    def players(function: Any) -> set[int]:
        return {owner[x] for x in symbols_in(function) if x in owner}

    @cache
    def given(function: Any, player: int) -> tuple[list[Any], list[Any]]:
        """For each action: the part that still varies, and the mean less the likeliest one's."""
        own, x = model.variables[player], vectors[player].tolist()
        cases = [
            replacer({y: int(s == k) for k, y in enumerate(own)})(function) for s in range(len(x))
        ]
        varying = [sympy.Add(*filter(players, sympy.Add.make_args(case))) for case in cases]
        return varying, tidy(mean(case) - mean(cases[_likeliest(x)]) for case in cases)

    @cache
    def covariance(first: Any, second: Any) -> Any:
        player = min(players(first) & players(second), default=None)
        if player is None:
            return sympy.S.Zero
        x, (fs, f), (gs, g) = vectors[player], given(first, player), given(second, player)
        within = sympy.Add(*(x[s] * covariance(fs[s], gs[s]) for s in in_use(x)))
        return within + sympy.Add(*(x * f * g)) - sympy.Add(*(x * f)) * sympy.Add(*(x * g))

    return covariance
