"""A predicted number, how it was found, and how far to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import mpmath

# Past this estimated error, a true error of 10% cannot be ruled out.
TRUSTED = 0.07


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """`value` is a float, or an mpmath.mpf beyond a float's range; for a spectrum, a function.

    `errors` estimates the size of each effect that the method leaves out, as the logarithm of the
    factor by which it may change the value. It is empty where the method makes no estimate.
    """

    value: Any
    method: str
    errors: Mapping[str, float] = field(default_factory=dict)

    @property
    def error(self) -> float | None:
        """The estimated relative error: an order of magnitude, not a bound."""
        return float(sum(self.errors.values())) if self.errors else None

    @property
    def caveat(self) -> str | None:
        """Why the value may be off by 10% or more; None if there is no sign of that."""
        if self.error is None or self.error <= TRUSTED:
            return None
        factor = mpmath.nstr(mpmath.exp(self.error), 2)
        size = f"about {self.error:.0%}" if self.error < 0.5 else f"a factor of {factor} or more"
        cause = max(self.errors, key=self.errors.__getitem__)
        return f"This may be off by {size}, mainly because {cause}."

    def __repr__(self) -> str:
        is_number = isinstance(self.value, float | mpmath.mpf)
        value = mpmath.nstr(mpmath.mpf(self.value), 6) if is_number else self.value
        return f"<{value} by {self.method}{f'. {self.caveat}' if self.caveat else ''}>"


def from_logarithm(logarithm: float) -> Any:
    """A float, or an mpmath.mpf where a float would overflow."""
    value = mpmath.exp(float(logarithm))
    return float(value) if value < 1e308 else value
