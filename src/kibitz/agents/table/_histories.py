"""The histories that Python agents ask for. Those that never ask cost nothing."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.engine import Game
from kibitz.engine.internal import compiled
from kibitz.engine.observation import History
from kibitz.engine.observation.native_history import NativeHistory


class Histories:
    """Keeps each seat's history of its latest game, so that a turn adds only what is new."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._latest: dict[int, tuple[History, list[int]]] = {}

    def of(self, key: int, seat: int, choices: Sequence[int]) -> History:
        history, followed = self._latest.get(seat, (None, []))
        shared = min(len(followed), len(choices))
        if history is None or history.key != key or followed[:shared] != list(choices[:shared]):
            history, followed = NativeHistory(compiled(self._game).traced, key, seat), []
        history.follow(choices)
        self._latest[seat] = history, max(followed, list(choices), key=len)
        return history
