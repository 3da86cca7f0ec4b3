"""What the other packages of Kibitz need from a game, beyond its public methods."""

from __future__ import annotations

from kibitz.engine._compiled import CompiledGame
from kibitz.engine._game import Game, State, as_game
from kibitz.engine.runtime import Buffer

__all__ = ["CompiledGame", "as_game", "buffer_of", "compiled"]


def compiled(game: Game) -> CompiledGame:
    return game._compiled


def buffer_of(state: State) -> Buffer:
    """The state's own memory, not a copy."""
    return state._buffer
