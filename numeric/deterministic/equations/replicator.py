"""Whether a population's flow is the replicator equation, which needs no rate for each pair."""

import sympy

from gamenoise.numeric.deterministic.equations.calculation import Calculation
from gamenoise.numeric.deterministic.equations.rules import rules_of, with_symbols
from gamenoise.numeric.formulas import once_per_structure
from gamenoise.processes.population import JumpProcess, Population, Side
from gamenoise.table import Array


def replicator_speed(model: Population, constants: Array) -> float | None:
    """k if the net rate from j to i is k x_i x_j (p_i - p_j), at these values of the constants."""
    coefficients = _coefficients(model.infinite)
    if coefficients is None:
        return None
    speed, *others = coefficients(*constants)
    return None if any(others) else float(speed)


@once_per_structure
def _coefficients(example: Population) -> Calculation | None:
    """If the net rates are polynomials: k, and the coefficients of what that leaves of them."""
    model = with_symbols(example)
    if not model.game or not isinstance(model, JumpProcess):
        return None
    state, payoffs = (sympy.symarray(name, sum(model.shape)) for name in "xp")
    j, i = (Side(sympy.Dummy(), sympy.Dummy()) for _ in range(2))
    unknowns, meetings = (*j, *i), i.frequency * j.frequency
    nets = [block.rate(j, i) - block.rate(i, j) for block in model.blocks(state, payoffs)]
    if any(net.has(*state, *payoffs) or not net.is_polynomial(*unknowns) for net in nets):
        return None
    speed = sympy.Poly(nets[0], *unknowns).coeff_monomial(meetings * i.payoff)
    rests = [sympy.Poly(net - speed * meetings * (i.payoff - j.payoff), *unknowns) for net in nets]
    constants = [sympy.Symbol(name) for name in rules_of(example).constants]
    return Calculation(constants, [speed, *(c for rest in rests for c in rest.coeffs())])
