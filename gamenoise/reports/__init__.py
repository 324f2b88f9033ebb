"""A model's formulas, its check against simulation and its figures, as one document."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
