"""Figures. Each function takes `ax`, returns it and computes no science of its own."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
