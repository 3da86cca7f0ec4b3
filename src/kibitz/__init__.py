"""Kibitz: a laboratory for card games.

``kibitz.playtest`` asks whether a game is good, ``kibitz.solve`` and ``kibitz.poker`` how it should be played, and
``kibitz.reports`` shows any result.
"""

from typing import TYPE_CHECKING

from kibitz._core.errors import KibitzError, KibitzWarning
from kibitz._core.estimate import Estimate
from kibitz._core.lazy import lazy_names
from kibitz._core.result import Result
from kibitz._core.version import __version__

if TYPE_CHECKING:
    from kibitz.engine import Game, State
else:
    __getattr__, __dir__ = lazy_names(__name__, engine=["Game", "State"])

__all__ = ["Estimate", "Game", "KibitzError", "KibitzWarning", "Result", "State", "__version__"]
