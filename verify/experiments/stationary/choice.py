"""The experiment at a stable point that says most within a budget."""

import sympy

from gamenoise.verify.experiments.stationary.base import Fluctuations
from gamenoise.verify.experiments.stationary.birth_death import BirthDeath
from gamenoise.verify.experiments.stationary.simulated import Simulated

# A check does not retreat to a smaller N than this.
_SMALLEST_STAND_IN = 100
# With a larger standard deviation, a stand-in is too far from the limit to speak for a larger N.
_WIDEST_STAND_IN = 0.05
# The shares of the budget that a verdict at one N may be expected to take, and a single look.
_VERDICT_SHARE, _LOOK_SHARE = 0.5, 0.25


def affordable(home: Simulated, tolerance: float | None, budget: float) -> Fluctuations:
    """Runs at the model's N; else runs at a smaller N that can speak for it; else the exact chain.

    Failing all of these, it is the runs that come nearest to a verdict.
    """
    stand_in = _stand_in(home, tolerance, budget)
    speaks = stand_in is home or _is_narrow(stand_in)
    if not (speaks and can_decide(stand_in, tolerance, budget)) and BirthDeath.applies(
        home.setting
    ):
        chain = BirthDeath(home.model, home.setting)
        if can_decide(chain, tolerance, budget):
            return chain
    return stand_in


def can_decide(experiment: Fluctuations, tolerance: float | None, budget: float) -> bool:
    return experiment.expected_runs(tolerance) * experiment.work_per_run <= _VERDICT_SHARE * budget


def _stand_in(home: Simulated, tolerance: float | None, budget: float) -> Simulated:
    """The largest N, up to the model's, that the budget can decide."""
    stand_in = home
    while not can_decide(stand_in, tolerance, budget):
        smaller = stand_in.resized(sympy.Rational(1, 4))
        if smaller is None or smaller.size < _SMALLEST_STAND_IN:
            return stand_in if 2 * stand_in.work_per_run < home.work_per_run else home
        # A rough look near the limit says more, beside the known limit, than a sharp one far off.
        can_look = stand_in.first_runs * stand_in.work_per_run <= _LOOK_SHARE * budget
        if can_look and home.setting.has_limit and not _is_narrow(smaller):
            break
        stand_in = smaller
    return stand_in


def _is_narrow(experiment: Simulated) -> bool:
    variance = experiment.setting.linearised.covariance.diagonal().max() / experiment.size
    return bool(variance <= _WIDEST_STAND_IN**2)
