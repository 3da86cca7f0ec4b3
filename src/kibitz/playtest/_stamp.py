"""What identifies a run, so that its figures can be traced and repeated."""

from __future__ import annotations

from typing import Any

from kibitz._core.errors import require_range
from kibitz.engine import Game

MAX_GAMES = 10**10
MAX_RECORDED_GAMES = 10**6
MAX_DECISIONS = 10**6


def stamp(game: Game, seed: int) -> dict[str, Any]:
    """The JSON keys that every result about a game starts with."""
    return {
        "game": game.name,
        "rules_sha256": game._program.hash,
        "parameters": {name: list(x) if isinstance(x, tuple) else x for name, x in game.parameters.items()},
        "players": game.players,
        "sides": [list(side) for side in game.sides],
        "seed": seed,
    }


def require_size(games: int, max_decisions: int, *, most: int = MAX_RECORDED_GAMES) -> None:
    require_range("games", games, 1, most)
    require_range("max-decisions", max_decisions, 1, MAX_DECISIONS)
