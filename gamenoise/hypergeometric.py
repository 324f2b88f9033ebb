"""The series behind the escape time of a linear process, for an argument of any size."""

from collections.abc import Sequence
from typing import Any


def series(context: Any, upper: Sequence[Any], lower: Sequence[Any], z: Any) -> Any:
    """pFq(upper; lower; z) in an mpmath context.

    Far out on the positive axis mpmath can take minutes, although for p = q the leading term of
    the asymptotic series is then right to the last digit.
    """
    z = context.convert(z)
    size = 1 + int(context.fsum([*upper, *lower], absolute=True))
    if len(upper) != len(lower) or z.imag or z.real < context.ldexp(size**2, context.prec):
        return context.hyper(upper, lower, z)
    power = context.fsum(upper) - context.fsum(lower)
    return context.gammaprod(lower, upper) * context.exp(z) * z**power
