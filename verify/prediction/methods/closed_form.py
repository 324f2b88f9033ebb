"""Regions whose distance moves as that of an isotropic linear process."""

import math
from dataclasses import replace

import mpmath

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.linear.modes import isotropic_mode
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.methods.nonlinear import corrected
from gamenoise.verify.prediction.problem import Problem


def closed_form(problem: Problem) -> Estimate | None:
    """Eq. 46 of Realpe-Gomez et al. in any dimension, with the boundary where runs really stop."""
    linear, space = problem.linear, problem.motion.space
    try:
        mode = isotropic_mode(
            space.padded(problem.widened), linear.jacobian, linear.noise, space, linear.time
        )
    except UndefinedError:
        return None
    if mode.noise <= 0:
        return None
    if problem.motion.discrete and mode.rate:
        # A flow with this noise gains the map's variance in unit time.
        mode = replace(mode, noise=mode.noise * 2 * mode.rate / math.expm1(2 * mode.rate))
    log_time = float(mpmath.log(mode.escape_time(radius=1, size=1)))
    method = f"the 2F2 formula of dimension {mode.dimension} with overshoot"
    return corrected(problem, Estimate(log_time, method, problem.step_effects(log_time)))
