"""How much time and space a closed form or a proof may take.

A call into FLINT cannot be interrupted, and signals reach only the main thread. So the size of
each call is bounded before it is made, and the clock is read between calls.
"""

import time

# Processor time for one attempt at one result.
SECONDS = 1.0
# Terms of a polynomial: on the way, in one that is to be factored, and in a formula to be read.
MAX_TERMS = 30_000
FACTORED_TERMS = 2_000
READABLE_TERMS = 250
# Symbols and numbers in one printed formula, with all abbreviations written out.
READABLE_LENGTH = 3_000
# Products of terms in one multiplication.
MAX_PRODUCTS = 5_000_000
# Symbols and numbers in the conditions of one proof.
PROOF_LENGTH = 1_500
# Z3's own count of its steps in one proof. Some take 200 times as long as others, so a proof
# also ends after SECONDS.
PROOF_STEPS = 500_000


class OverBudgetError(Exception):
    """A closed form is too costly. Whoever catches this gives the implicit form instead."""


class Budget:
    """A deadline in this thread's processor time, so that a busy machine changes no result."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._deadline = time.thread_time() + seconds

    @property
    def spent(self) -> bool:
        return time.thread_time() > self._deadline

    def check(self, size: float = 0, limit: float = MAX_TERMS) -> None:
        """Give up if time has run out, or if the next step would be too large."""
        if size > limit or self.spent:
            raise OverBudgetError
