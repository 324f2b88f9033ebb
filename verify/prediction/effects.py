"""What the approximations leave out, and how much each thing matters.

A method measures each effect by the small parameter that theory gives for it. Times the effect's
weight, that is its share of the estimated error of ln(time). The weights are the only part of an
estimate that comes from experience: they were fitted to the true errors on random games, and
`python -m benchmarks.escape_accuracy` holds them against fresh ones.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from gamenoise.magnitudes import FLOAT_BITS, float_if_it_fits, working_precision
from gamenoise.verify.prediction.result import Prediction


@dataclass(frozen=True, eq=False)
class Effect:
    """`cause` completes a caveat."""

    weight: float
    cause: str


Sizes: TypeAlias = dict[Effect, float]

_COARSE = "single steps are not small beside the region"
_GENERATIONS = "a generation changes the population too much for a diffusion"
_LATE_NOISE = "noise still matters after the runs have spread"
_NEAR_EDGE = "runs come near the edge of the simplex"
_NONLINEAR = "the dynamics are far from linear in the region"
_TRUNCATED = "the polynomials have not converged"

# Steps at the boundary of a ball or slab.
OVERSHOOT_SQUARED = Effect(0.35, _COARSE)
SKEWED_DRAWS = Effect(0.12, _COARSE)
LATTICE = Effect(0.5, _COARSE)
WHOLE_STEPS = Effect(0.25, _COARSE)

# WKB.
BENDING = Effect(0.1, _COARSE)
LAST_COUNTS = Effect(0.02, _COARSE)
SELECTION_ON_BARRIER = Effect(0.01, _GENERATIONS)
STEEPEST_SELECTION = Effect(0.07, _GENERATIONS)
LAST_GENERATION = Effect(0.2, _GENERATIONS)

# The first-order correction of a linear time.
FIRST_ORDER = Effect(0.6, _NONLINEAR)
SECOND_ORDER = Effect(1.2, _NONLINEAR)
BENT_PATHS = Effect(0.15, _NONLINEAR)
RARE_BATCHES = Effect(0.3, "the way out takes batches that are far from Gaussian")
SPREAD = Effect(0.03, _NEAR_EDGE)
UNBOUNDED_SPREAD = Effect(0.2, _NEAR_EDGE)
UNBOUNDED_GROWTH = Effect(0.35, _NEAR_EDGE)

# Matching.
MATCHING_POINT = Effect(1, _LATE_NOISE)
NOISE_ON_THE_WAY = Effect(0.3, _LATE_NOISE)
WANDERING = Effect(0.05, _LATE_NOISE)
UNEQUAL_FATES = Effect(0.6, _LATE_NOISE)
SLOW_ORBITS = Effect(20, "some orbits take very long to leave")
REVIVAL = Effect(0.5, "the orbits bring back strategies that runs have lost")
FEW_INDIVIDUALS = Effect(0.3, "a strategy starts or stops with few individuals")
TRAP = Effect(0.5, "the few runs that stray to a stable point stay very long")

# Galerkin, near the start.
TRUNCATION = Effect(2, _TRUNCATED)
BARRIER_OF_JUMPS = Effect(0.1, _COARSE)
UNEVEN_OVERSHOOT = Effect(0.12, _COARSE)
STRAYING = Effect(0.2, _NEAR_EDGE)

# Galerkin, over the whole simplices. Thin layers at their faces make the convergence slow.
TRUNCATION_AT_FACES = Effect(2.5, _TRUNCATED)
LAST_JUMPS = Effect(0.1, _COARSE)
LAST_DRAWS = Effect(0.2, _COARSE)
SELECTION_IN_A_JUMP = Effect(0.025, _COARSE)
SELECTION_IN_A_GENERATION = Effect(0.12, _GENERATIONS)

# Sampling.
SAMPLING_ERROR = Effect(1.5, "few sampled paths leave the region")
MISSED_EXITS = Effect(0.5, "the modes have very different speeds")

EXTRAPOLATION = Effect(
    1, "the exponent of this rare event is extrapolated from smaller populations"
)
DISAGREEMENT = Effect(1, "another approximation gives a different time")


@dataclass(frozen=True)
class Estimate:
    """A method's answer, and the size of each effect that it leaves out."""

    log_time: float
    method: str
    sizes: Mapping[Effect, float]

    @property
    def error(self) -> float:
        total = sum(effect.weight * size for effect, size in self.sizes.items())
        return math.inf if math.isnan(total) else float(total)

    @property
    def prediction(self) -> Prediction:
        errors: dict[str, float] = defaultdict(float)
        for effect, size in self.sizes.items():
            errors[effect.cause] += float(effect.weight * size)
        with working_precision(FLOAT_BITS) as context:
            time = float_if_it_fits(context.exp(float(self.log_time)))
        return Prediction(time, self.method, dict(errors))
