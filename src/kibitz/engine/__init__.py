"""A typed program as native code. `Game` and `State` are its face."""

from kibitz.engine._game import Game, Option, State
from kibitz.engine.observation import Event
from kibitz.engine.observation._view import PileView, View

__all__ = ["Event", "Game", "Option", "PileView", "State", "View"]
