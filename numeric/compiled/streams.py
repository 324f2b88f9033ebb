"""Random numbers. Every run has a stream of its own, so it does not matter who runs it, or when.

A stream is a 64-bit counter, and a random word is the counter scrambled (SplitMix64). To draw,
add `STRIDE` to the counter and call `uniform` or `scrambled` on it. A word may in turn be the
counter of a short stream, for a job that takes an unknown number of draws.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import Pack, from_bits
from gamenoise.numeric.defaults import Seed, generator

Words: TypeAlias = NDArray[np.uint64]

STRIDE = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_BITS_OF_ONE = 0x3FF0000000000000


def new_streams(seed: Seed, count: int) -> Words:
    """A counter for each of `count` runs. Run k gets the same one whatever the count."""
    return generator(seed).integers(2**64, size=count, dtype=np.uint64)


@inlined
def scrambled(counter: Pack) -> Pack:
    """64 random bits, from a pack of counters or from one uint64."""
    word = (counter ^ (counter >> np.uint64(30))) * _MULTIPLIERS[0]
    word = (word ^ (word >> np.uint64(27))) * _MULTIPLIERS[1]
    return word ^ (word >> np.uint64(31))


@inlined
def uniform(counter: Pack) -> Pack:
    """The middle of one of 2^52 equal parts of (0, 1), so never 0 or 1."""
    return from_bits((scrambled(counter) >> 12) | _BITS_OF_ONE) - (1 - 2.0**-53)
