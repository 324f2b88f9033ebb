"""The values of a parameter at which a fixed point changes stability."""

from gamenoise.symbolic.thresholds.bifurcations import Threshold
from gamenoise.symbolic.thresholds.freeing import Thresholds, critical

__all__ = ["Threshold", "Thresholds", "critical"]
