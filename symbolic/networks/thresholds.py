"""Numbers for the implicit threshold r_c = -mu rho of a regular graph."""

from collections.abc import Iterable
from typing import NamedTuple

import mpmath
import numpy as np
import sympy

from gamenoise.graphs import Neighbours

_DIGITS = 50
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
    evaluate = sympy.lambdify(x, [gain, rho], "mpmath", dummify=True)
    found = []
    with mpmath.workdps(_DIGITS):
        for mu in (mode._to_mpmath(mpmath.mp.prec) for mode in modes):

            def residual(odds: mpmath.mpf, mu: mpmath.mpf = mu) -> mpmath.mpf:
                advantage, coupling = evaluate(mpmath.sigmoid(odds))
                return advantage + mu * coupling * odds

            signs = np.array([mpmath.sign(residual(mpmath.mpf(odds))) for odds in _GRID], float)
            for k in np.flatnonzero(signs[:-1] * signs[1:] < 0):
                # Bisection, because the root is triple at a pitchfork.
                odds = mpmath.findroot(residual, _GRID[k : k + 2].tolist(), "bisect", verify=False)
                share = mpmath.sigmoid(odds)
                found.append(CriticalRatio(*map(float, (-mu * evaluate(share)[1], share, mu))))
    return sorted((ratio for ratio in found if ratio.value > 0), reverse=True)


def lowest_eigenvalue(graph: Neighbours) -> float:
    """That of the adjacency matrix."""
    import scipy.sparse.linalg

    size = len(graph.nodes)
    entries = (np.ones(len(graph.indices)), graph.indices, graph.starts)
    adjacency = scipy.sparse.csr_array(entries, shape=(size, size))
    if size <= _DENSE_NODES:
        values = np.linalg.eigvalsh(adjacency.toarray())
    else:
        start = np.random.default_rng(0).standard_normal(size)
        values = scipy.sparse.linalg.eigsh(adjacency, 1, which="SA", v0=start, ncv=40, tol=1e-9)[0]
    # A bipartite graph reaches this bound, and rounding must not pass it.
    return float(max(values[0], -graph.degrees.max()))
