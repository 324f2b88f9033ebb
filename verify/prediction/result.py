"""A predicted number, how it was found, and how far to trust it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import mpmath

from gamenoise.magnitudes import few_digits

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
    def main_cause(self) -> str | None:
        """The largest of the `errors`."""
        return max(self.errors, key=self.errors.__getitem__, default=None)

    @property
    def caveat(self) -> str | None:
        """Why the value may be off by 10% or more; None if there is no sign of that."""
        if self.error is None or self.error <= TRUSTED:
            return None
        if self.error < 0.5:
            doubt = f"This may be off by about {self.error:.0%}"
        elif self.error < 4:
            doubt = f"This may be off by a factor of {math.exp(self.error):.2g} or more"
        else:
            doubt = f"Its natural logarithm may be off by {self.error:.3g} or more"
        return f"{doubt}, mainly because {self.main_cause}."

    def __repr__(self) -> str:
        is_number = isinstance(self.value, float | mpmath.mpf)
        value = few_digits(self.value, 6) if is_number else self.value
        caveat = f". {self.caveat}" if self.caveat else ""
        return f"<{value} by {self.method}{caveat}>"
