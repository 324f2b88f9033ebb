"""Where a flat family of states lies deepest inside its face."""

import numpy as np

from gamenoise.table import Floats


def deepest(shares: Floats, directions: Floats) -> tuple[Floats, float]:
    """The s at which the least of `shares + s @ directions` is largest, and that least share."""
    from scipy.optimize import linprog

    limits = np.column_stack((-directions.T, np.ones(len(shares))))
    least = np.eye(len(directions) + 1)[-1]
    best = linprog(-least, limits, shares, bounds=(None, None)).x
    return (np.zeros(len(directions)), 0.0) if best is None else (best[:-1], float(best[-1]))
