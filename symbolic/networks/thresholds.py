"""Numbers for the implicit threshold r_c = -mu rho of a regular graph."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.graphs import Neighbours
from gamenoise.magnitudes import working_precision

_DIGITS, _BITS = 50, 170
_DENSE_NODES = 300
# Log-odds at which signs are compared. Their number is even, so that none is x = 1/2.
_GRID = np.sinh(np.linspace(-4.5, 4.5, 400))


class CriticalRatio(NamedTuple):
    """The mode `mu` of the homogeneous point `x` turns at r = `value`."""

    value: float
    x: float
    mu: float


def critical_ratios(
    x: sympy.Symbol, gain: sympy.Expr, rho: sympy.Expr, modes: Iterable[sympy.Expr]
) -> list[CriticalRatio]:
    """Put r = -mu rho(x) into gain(x) = r logit(x), and find x from the changes of sign."""
    found = []
    with working_precision(_BITS) as context:
        # With their constants as decimals, both are polynomials that need only the number type.
        polynomials = [gain.evalf(_DIGITS), rho.evalf(_DIGITS)]
        evaluate = sympy.lambdify(x, polynomials, [{"mpf": context.mpf}, "mpmath"], dummify=True)

        def residual(mu: Any, odds: Any) -> Any:
            advantage, coupling = evaluate(context.sigmoid(odds))
            return advantage + mu * coupling * odds

        for mode in modes:
            mu = context.convert(mode.evalf(_DIGITS))
            signs = np.array([context.sign(residual(mu, odds)) for odds in _GRID.tolist()], float)
            for k in np.flatnonzero(signs[:-1] * signs[1:] < 0):
                # Bisection, because the root is triple at a pitchfork.
                bracket = _GRID[k : k + 2].tolist()
                odds = context.findroot(partial(residual, mu), bracket, "bisect", verify=False)
                share = context.sigmoid(odds)
                found.append(CriticalRatio(*map(float, (-mu * evaluate(share)[1], share, mu))))
    return sorted((ratio for ratio in found if ratio.value > 0), reverse=True)


def lowest_eigenvalue(graph: Neighbours) -> float:
    """That of the adjacency matrix."""
    import scipy.sparse.linalg

    size, adjacency = len(graph.nodes), graph.adjacency()
    if size <= _DENSE_NODES:
        values = np.linalg.eigvalsh(adjacency.toarray())
    else:
        start = np.random.default_rng(0).standard_normal(size)
        values = scipy.sparse.linalg.eigsh(adjacency, 1, which="SA", v0=start, ncv=40, tol=1e-9)[0]
    # A bipartite graph reaches this bound, and rounding must not pass it.
    return float(max(values[0], -graph.degrees.max()))
