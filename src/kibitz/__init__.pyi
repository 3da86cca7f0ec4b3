from ._core.errors import KibitzError, KibitzWarning
from ._core.estimate import Estimate
from ._core.result import Result
from ._core.version import __version__
from .engine import Game, State

__all__ = ["Estimate", "Game", "KibitzError", "KibitzWarning", "Result", "State", "__version__"]
