"""Formulas for noisy game dynamics, derived from a payoff matrix and checked by simulation."""

import lazy_loader

__version__ = "0.1.0"

# Each package lists its exports in __init__.pyi. They load on first use, to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
