"""Learning on a regular graph, around the state in which all players are alike.

Equation numbers are those of Realpe-Gomez et al.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise.errors import InputError, UndefinedError
from gamenoise.expressions import Value, exact, symbols_of
from gamenoise.forms import BestShot, Pairwise
from gamenoise.graphs import Neighbours
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process, require_process
from gamenoise.processes.variables import state_variables
from gamenoise.symbolic.networks.neighbourhood import Neighbourhood
from gamenoise.symbolic.networks.thresholds import CriticalRatio, critical_ratios, lowest_eigenvalue
from gamenoise.symbolic.new_symbols import new_symbol
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.table import require_values


@dataclass(frozen=True, repr=False)
class HomogeneousTheory(Typeset):
    """Formulas in one player's `variables`, the `degree`, and two symbols of the graph.

    `mu` is an eigenvalue of the adjacency matrix, and `shared` is the number of neighbours that
    two players have in common, which is the degree for a player and itself.
    """

    model: Learning
    graph: Neighbours
    degree: sympy.Expr

    @cached_property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        return state_variables(self.model.strategies[:1], self.model.names)[0]

    @cached_property
    def mu(self) -> sympy.Symbol:
        return new_symbol("mu", self.model)

    @cached_property
    def shared(self) -> sympy.Symbol:
        return new_symbol("c", self.model)

    @cached_property
    def payoffs(self) -> sympy.Matrix:
        """Each strategy's mean payoff: Eqs. 30 and 31 with equal neighbours."""
        return self._around.payoffs(self.degree)

    @cached_property
    def node_equations(self) -> list[sympy.Eq]:
        """The flow of player i among the neighbours j = 1, ..., K: Eqs. 29 and 32."""
        i, j = (new_symbol(name, self.model) for name in "ij")
        # The bases have labels of their own, so that replacing x leaves x[j] alone.
        bases = {x: sympy.IndexedBase(sympy.Symbol(x.name, real=True)) for x in self.variables}
        own, other = ({x: base[k] for x, base in bases.items()} for k in (i, j))
        payoffs = self._around.separate_payoffs(other, (j, 1, self.degree))
        return [equation.xreplace(own) for equation in self._flow(payoffs)]

    @cached_property
    def equations(self) -> list[sympy.Eq]:
        """The flow of players who stay alike: Eqs. 33 and 38."""
        return self._flow(self.payoffs)

    @cached_property
    def conditions(self) -> list[sympy.Eq]:
        """What defines the interior fixed point, of map and flow alike: Eq. 34."""
        return [sympy.Eq(force, 0, evaluate=False) for force in self._forces(self.payoffs)]

    @cached_property
    def coupling(self) -> sympy.Matrix:
        """P in d(deviation_i)/dt = -beta (P sum_j deviation_j + r deviation_i): Eqs. 35, 36."""
        slope = self._gains(self.payoffs).jacobian(self.variables) / self.degree
        return sympy.Matrix((-self._response * slope).applyfunc(_factored))

    @cached_property
    def mode_jacobian(self) -> sympy.Matrix:
        """The flow's Jacobian in the mode mu; the map's is 1 more. At mu = K it is Eq. 39."""
        damping = self._setting("r") * sympy.eye(len(self.variables))
        return sympy.Matrix(-self._setting("beta") * (self.mu * self.coupling + damping))

    @cached_property
    def noise(self) -> sympy.Matrix:
        """N times the covariance of two players' steps in one update."""
        covariance = self._around.covariance(self.degree, self.shared)
        response = self._setting("beta") * self._response
        steps = response * self._gains(self._gains(covariance).T) * response
        return sympy.Matrix(steps.applyfunc(_factored))

    @property
    def rho(self) -> sympy.Expr:
        """The coupling for two strategies. For best shot it is (a + b) x (1 - x)^K."""
        if len(self.variables) > 1:
            raise UndefinedError(
                f"rho and its thresholds need two strategies, not {len(self.variables) + 1}."
                " Use the eigenvalues of mode_jacobian, or numeric.branches."
            )
        rho: sympy.Expr = self.coupling[0, 0]
        return rho

    @property
    def critical(self) -> list[sympy.Eq]:
        """Eq. 37, r_c = -mu rho, and Eq. 34 at r_c, without which x is unknown.

        The mode that turns first has the lowest mu if rho > 0, and mu = K if rho < 0.
        """
        critical = new_symbol("r_c", self.model)
        force = self._forces(self.payoffs, critical)[0]
        return [sympy.Eq(critical, -self.mu * self.rho), sympy.Eq(force, 0, evaluate=False)]

    @property
    def flip(self) -> sympy.Eq:
        """Where an eigenvalue of the map passes -1: first for mu = K if rho > 0."""
        total = self._setting("beta") * (self._setting("r") + self.mu * self.rho)
        return sympy.Eq(total, 2, evaluate=False)

    @property
    def large_graph_eigenvalue(self) -> sympy.Expr:
        """The lowest mu of a large random regular graph: Eq. 40."""
        lowest: sympy.Expr = -2 * sympy.sqrt(self.degree - 1)
        return lowest

    def critical_ratios(self, mu: Value = None) -> list[CriticalRatio]:
        """The solutions of `critical` with r > 0, largest first, for given payoffs and degree.

        `mu` is the lowest eigenvalue: by default that of the model's graph.
        """
        require_values(self.model.game.symbols | symbols_of([self.degree]))
        if mu is None and set(self.graph.degrees.tolist()) != {self.degree}:
            raise InputError(
                f"The model's graph does not have degree {self.degree}, so give the lowest "
                "eigenvalue, as in theory.critical_ratios(theory.large_graph_eigenvalue)."
            )
        lowest = exact(lowest_eigenvalue(self.graph) if mu is None else mu, "mu")
        if not (lowest.is_number and -self.degree <= lowest < 0):
            raise InputError(f"The lowest eigenvalue is in [{-self.degree}, 0), not {lowest}.")
        gain = self._gains(self.payoffs)[0]
        return critical_ratios(self.variables[0], gain, self.rho, (lowest, self.degree))

    @cached_property
    def _around(self) -> Neighbourhood:
        state = np.array([*self.variables, 1 - sympy.Add(*self.variables)], object)
        return Neighbourhood.of(self.model.game, state)

    @property
    def _response(self) -> sympy.Matrix:
        """How the probabilities follow the log-odds against the last strategy."""
        x = sympy.Matrix(self.variables)
        return sympy.Matrix((sympy.diag(*self.variables) - x * x.T).applyfunc(_factored))

    def _setting(self, name: str) -> sympy.Expr:
        return self.model.table(name).first

    def _gains(self, payoffs: sympy.Matrix) -> sympy.Matrix:
        """Each row but the last, less the last."""
        rows = range(payoffs.rows - 1)
        return sympy.Matrix([payoffs[s, :] - payoffs[-1, :] for s in rows])

    def _forces(self, payoffs: sympy.Matrix, ratio: Any = None) -> list[sympy.Expr]:
        """The rate of change of the log-odds, over beta."""
        *own, last = self._around.state
        ratio = self._setting("r") if ratio is None else ratio
        pairs = zip(self._gains(payoffs).flat(), own, strict=True)
        return [_linear_in_neighbours(gain) + ratio * sympy.log(last / x) for gain, x in pairs]

    def _flow(self, payoffs: sympy.Matrix) -> list[sympy.Eq]:
        time = new_symbol("t", self.model)
        speeds = self._setting("beta") * self._response * sympy.Matrix(self._forces(payoffs))
        pairs = zip(self.variables, speeds, strict=True)
        return [sympy.Eq(sympy.Derivative(x, time), v, evaluate=False) for x, v in pairs]

    def __repr__(self) -> str:
        return (
            f"<homogeneous theory of {self.model.game.title or 'a game'} at degree {self.degree}>"
        )


def homogeneous(model: Process, degree: Value = None) -> HomogeneousTheory:
    """The theory of a game on a regular graph. `degree`, such as "K", replaces the graph's."""
    game = require_process(model, "The homogeneous theory").game
    form = game and game.form
    if not isinstance(model, Learning) or not isinstance(form, BestShot | Pairwise):
        raise UndefinedError(
            "The homogeneous theory is for Learning with games.best_shot or Game.on_graph. "
            "Use symbolic.derive for any other model."
        )
    if not model.counts_forgone_in_full or any(
        len(set(model.table(name).exact.flat)) > 1 for name in model.given
    ):
        raise UndefinedError(
            "The homogeneous theory needs players with equal parameters, who count forgone payoffs "
            "in full. Use symbolic.derive, or numeric.fixed_points on a large graph."
        )
    degrees = np.unique(form.graph.degrees).tolist()
    if degree is None and len(degrees) > 1:
        raise UndefinedError(
            f"Players stay alike only on a regular graph, and this one has degrees from "
            f"{degrees[0]} to {degrees[-1]}. Use symbolic.derive, which goes node by node."
        )
    neighbours = exact(degrees[0] if degree is None else degree, "The degree")
    if neighbours.is_number and not (neighbours.is_Integer and neighbours > 0):
        raise InputError(f"The degree must be a whole number of at least 1, not {neighbours}.")
    theory = HomogeneousTheory(model, form.graph, neighbours)
    own = {str(symbol) for symbol in (*theory.variables, theory.mu, theory.shared, *"ijt")}
    if clashes := symbols_of([neighbours]).keys() & own:
        raise InputError(f'{min(clashes)} has a meaning in these formulas. Call the degree "K".')
    return theory


def _factored(expression: sympy.Expr) -> sympy.Expr:
    """Factored, with x - 1 turned into 1 - x, so that it joins the powers (1 - x)^K."""
    powers = {p: sympy.Dummy() for p in expression.atoms(sympy.Pow) if not p.exp.is_number}
    factors: list[Any] = []
    for factor in sympy.Mul.make_args(sympy.factor(expression.xreplace(powers))):
        base, exponent = factor.as_base_exp()
        turned = base.is_Add and base.as_coeff_Add()[0] < 0 and not base.has(*powers.values())
        factors += [(-1) ** exponent, (-base) ** exponent] if turned else [factor]
    product = sympy.Mul(*factors).xreplace({dummy: p for p, dummy in powers.items()})
    joined: sympy.Expr = sympy.powsimp(product, combine="exp")
    return joined


def _linear_in_neighbours(gain: sympy.Expr) -> sympy.Expr:
    """a m - b (1 - m) as (a + b) m - b, for the neighbours' term m."""
    kinds = (sympy.Pow, sympy.Product, sympy.Sum)
    terms = {term: sympy.Dummy() for term in gain.atoms(*kinds) if not term.is_number}
    collected = sympy.collect(gain.xreplace(terms).expand(), list(terms.values()), sympy.factor)
    result: sympy.Expr = collected.xreplace({dummy: term for term, dummy in terms.items()})
    return result
