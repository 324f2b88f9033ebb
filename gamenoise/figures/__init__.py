"""The figures of the two papers, each a script that uses the public interface alone.

A script's `draw(seed)` returns its Matplotlib figure and the reports of its checks.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
