"""The master equation of a jump process, and the Fokker-Planck equation that follows from it."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import sympy

from gamenoise.errors import UndefinedError
from gamenoise.processes.population import JumpProcess
from gamenoise.processes.process import Process, require_process
from gamenoise.states import independent
from gamenoise.symbolic.new_symbols import new_symbol
from gamenoise.symbolic.typesetting.notebook import Typeset


class Jump(NamedTuple):
    """An event that changes the independent counts by `step`, at N times `rate` per generation."""

    source: str
    target: str
    step: tuple[int, ...]
    rate: sympy.Expr


@dataclass(frozen=True, repr=False)
class MasterEquation(Typeset):
    """dP(x, t)/dt = N sum over jumps of [T(x - step/N) P(x - step/N, t) - T(x) P(x, t)].

    The frequencies x are the `variables`, which are multiples of 1/N; P is 0 off the simplex.
    """

    model: JumpProcess
    variables: tuple[sympy.Symbol, ...]
    jumps: tuple[Jump, ...]

    @property
    def equation(self) -> sympy.Eq:
        density, time = _density(self.model, self.variables)
        size, terms = self.model.size, []
        for jump in self.jumps:
            before = {x: x - k / size for x, k in zip(self.variables, jump.step, strict=True)}
            terms += [(jump.rate * density).xreplace(before), -jump.rate * density]
        return sympy.Eq(sympy.Derivative(density, time), size * sympy.Add(*terms), evaluate=False)

    def __repr__(self) -> str:
        return f"<master equation in {self.variables} with {len(self.jumps)} kinds of jump>"


@dataclass(frozen=True, repr=False)
class FokkerPlanck(Typeset):
    """dP/dt = -sum_i d_i (drift_i P) + sum_ij d_i d_j (diffusion_ij P) / (2 N).

    It is the master equation to second order in the step 1/N, so it holds for typical
    fluctuations and not for exponentially rare ones.
    """

    model: JumpProcess
    variables: tuple[sympy.Symbol, ...]
    drift: sympy.ImmutableMatrix
    diffusion: sympy.ImmutableMatrix

    @property
    def equation(self) -> sympy.Eq:
        x, (density, time) = self.variables, _density(self.model, self.variables)
        pairs = zip(x, self.drift.flat(), strict=True)
        terms = [-sympy.Derivative(drift * density, own) for own, drift in pairs if drift != 0]
        for i, j in combinations_with_replacement(range(len(x)), 2):
            if self.diffusion[i, j] != 0:
                spread = sympy.Derivative(self.diffusion[i, j] * density, x[i], x[j])
                terms.append(spread / (self.model.size * (2 if i == j else 1)))
        return sympy.Eq(sympy.Derivative(density, time), sympy.Add(*terms), evaluate=False)

    def __repr__(self) -> str:
        return f"<Fokker-Planck equation in {self.variables}>"


def master_equation(model: Process) -> MasterEquation:
    """The exact equation for the distribution of a population that changes one at a time."""
    require_process(model, "A master equation")
    if not isinstance(model, JumpProcess):
        raise UndefinedError(
            f"A master equation needs a process that jumps in continuous time, such as Evolution, "
            f"not {model.name}. Its map is in derive(model).equations."
        )
    labels = [label for own in model.strategies for label in own]
    kept = independent(model.shape).tolist()
    jumps = tuple(
        Jump(labels[source], labels[target], tuple((k == target) - (k == source) for k in kept), T)
        for source, target, T in model.transitions(model.general_state)
    )
    return MasterEquation(model, tuple(model.flat_variables), jumps)


def fokker_planck(model: Process) -> FokkerPlanck:
    """The diffusion approximation: the first two moments of the jumps, with the rates at this N."""
    master = master_equation(model)
    steps = sympy.ImmutableMatrix([jump.step for jump in master.jumps])
    rates = [jump.rate for jump in master.jumps]
    drift, diffusion = steps.T * sympy.Matrix(rates), steps.T * sympy.diag(*rates) * steps
    tidy = (moment.applyfunc(sympy.factor_terms) for moment in (drift, diffusion))
    return FokkerPlanck(master.model, master.variables, *map(sympy.ImmutableMatrix, tidy))


def _density(model: Process, variables: tuple[sympy.Symbol, ...]) -> tuple[Any, sympy.Symbol]:
    time = new_symbol("t", model)
    function: Any = sympy.Function(new_symbol("P", model).name)
    return function(*variables, time), time
