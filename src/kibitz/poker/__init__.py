"""Poker: cards, ranges, equity, preflop games, VNM Poker and bluffing. The postflop solver is in ``postflop``."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
