"""Regions whose distance moves as that of an isotropic linear process."""

import math

import mpmath
import numpy as np

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.linear.modes import Mode, isotropic_mode
from gamenoise.verify.prediction.nonlinear import corrected
from gamenoise.verify.prediction.problem import COARSE, Problem
from gamenoise.verify.prediction.result import Prediction


def closed_form(problem: Problem) -> Prediction | None:
    """Eq. 46 of Realpe-Gomez et al. in any dimension, with the boundary where runs really stop."""
    if not (problem.radial and problem.linear.smooth):
        return None
    linear, space = problem.linear, problem.motion.space
    try:
        mode = isotropic_mode(
            space.padded(problem.widened), linear.jacobian, linear.noise, space, linear.time
        )
    except UndefinedError:
        return None
    if mode.noise <= 0:
        return None
    # A flow with this noise gains the map's variance in unit time.
    matched = mode.noise / (np.sinc(1j * mode.rate / np.pi).real * math.exp(mode.rate))
    noise = matched if problem.motion.discrete else mode.noise
    time = Mode(mode.weights, mode.rate, noise).escape_time(1, 1)
    method = f"the 2F2 formula of dimension {mode.dimension} with overshoot"
    log_time = float(mpmath.log(time))
    return corrected(problem, log_time, method, {COARSE: problem.step_error(log_time)})
