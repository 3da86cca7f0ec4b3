"""Who won."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.engine import Game
from kibitz.rules.names import seat_name


def places(game: Game, scores: NDArray[Any]) -> NDArray[np.int64]:
    """From scores by game and seat: for each game and side, how many sides did strictly better.

    A side's score is the mean of its members'.
    """
    sign = 1.0 if game.highest_wins else -1.0
    by_side = np.array([sum(scores[:, seat] for seat in side) * sign / len(side) for side in game.sides])
    return np.array([(by_side > own).sum(axis=0) for own in by_side], np.int64).T


def win_shares(finishing: NDArray[np.int64]) -> NDArray[np.float64]:
    """From places: each side's share of the one win, which tied sides split."""
    first = finishing == 0
    return np.asarray(first / first.sum(axis=1, keepdims=True))


def side_names(game: Game) -> tuple[str, ...]:
    """``seat 1``, or ``seats 1 & 3``."""
    return tuple(
        seat_name(side[0]) if len(side) == 1 else f"seats {' & '.join(str(seat + 1) for seat in side)}"
        for side in game.sides
    )
