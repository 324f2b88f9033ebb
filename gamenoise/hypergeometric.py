"""The series behind the escape time of a linear process, for an argument of any size."""

from collections.abc import Sequence
from typing import Any

import mpmath


def series(upper: Sequence[Any], lower: Sequence[Any], z: Any) -> Any:
    """pFq(upper; lower; z) at mpmath's working precision.

    Far out on the positive axis mpmath can take minutes, although for p = q the leading term of
    the asymptotic series is then right to the last digit.
    """
    size = 1 + sum(abs(parameter) for parameter in (*upper, *lower))
    if len(upper) != len(lower) or z.imag or z.real < mpmath.ldexp(int(size) ** 2, mpmath.mp.prec):
        return mpmath.hyper(upper, lower, z)
    power = mpmath.fsum(upper) - mpmath.fsum(lower)
    return mpmath.gammaprod(lower, upper) * mpmath.exp(z) * z**power
