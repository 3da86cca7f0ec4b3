"""Kibitz: a laboratory for card games.

``kibitz.playtest`` asks whether a game is good, ``kibitz.solve`` and ``kibitz.poker`` how it should be played, and
``kibitz.reports`` shows any result.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
