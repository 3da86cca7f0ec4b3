"""Agent files."""

from __future__ import annotations

from kibitz.agents.policy._policy import Rules
from kibitz.engine import Game
from kibitz.engine.internal import compiled


def rules_of(game: Game) -> Rules:
    program = compiled(game).program
    return Rules(game.name, game.rules, dict(program.overrides), program.seats_from)
