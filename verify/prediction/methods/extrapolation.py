"""Rare fixation or extinction from a stable point, where polynomials cannot resolve the barrier.

The time has the WKB form ln T = c + S N - ln(N) / 2. Its two constants come from the Galerkin
solutions for two smaller populations.
"""

import math
from dataclasses import replace

import numpy as np

from gamenoise.verify.experiments.resizing import untied
from gamenoise.verify.prediction.effects import EXTRAPOLATION, Estimate
from gamenoise.verify.prediction.methods.galerkin import galerkin
from gamenoise.verify.prediction.problem import Problem

# The heights of the linear theory's barrier in those two populations.
_BARRIERS = np.array([2.0, 4.0])
_FEWEST = 8
# How far ln T is from the WKB form at such low barriers.
_MISFIT = 0.25


def extrapolated(problem: Problem) -> Estimate | None:
    """For a population without mutation that starts near a stable point."""
    sizes = np.round(problem.unit * _BARRIERS / problem.barrier_to_edge)
    if not _FEWEST <= sizes[0] < sizes[1] < problem.unit:
        return None
    model = untied(problem.model)
    small, large = (galerkin(replace(problem, model=model.subs(N=n), unit=n)) for n in sizes)
    if not (small and large):
        return None
    first, second = np.array([small.log_time, large.log_time]) + np.log(sizes) / 2
    leverage = float((problem.unit - sizes[1]) / (sizes[1] - sizes[0]))
    log_time = second + leverage * (second - first) - math.log(problem.unit) / 2
    error = (1 + leverage) * (large.error + _MISFIT)
    return Estimate(log_time, "the WKB form in N", {EXTRAPOLATION: error})
