"""Two-player constant-sum games solved exactly, from rule files and from Gambit's files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
