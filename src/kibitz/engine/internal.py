"""What the other packages of Kibitz need from a game, beyond its public methods."""

from kibitz.engine._game import as_game

__all__ = ["as_game"]
