"""Is it a good game? Check its rules, play it many times, compare variants, and look at single games."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
