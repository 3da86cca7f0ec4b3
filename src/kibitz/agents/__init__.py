"""Players. They know no game, and none of them ever sees a hidden card."""

from kibitz.agents.players import Agent, MonteCarlo, RandomPlayer, TreeSearch, Turn

__all__ = ["Agent", "MonteCarlo", "RandomPlayer", "TreeSearch", "Turn"]
