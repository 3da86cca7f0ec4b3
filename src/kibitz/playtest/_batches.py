"""The unit of work: some numbered games of a run, described fully enough to be played on any machine."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz._core.stopping import Stop
from kibitz.agents._players import Player
from kibitz.agents._table import Limits, Table
from kibitz.engine import Game
from kibitz.playtest._records import Records, joined, record, tracked_cells


@dataclass(frozen=True)
class Batch:
    """``players`` is by seat. ``measure`` is one of the levels of ``agents._deciding``."""

    game: Game
    players: tuple[Player, ...]
    seed: int
    numbers: range
    limits: Limits
    measure: int
    track: tuple[str, ...] = ()


def play_batch(batch: Batch, stop: Stop | None = None) -> Records:
    """An empty batch compiles all that the others need, and gives empty records."""
    watch = tracked_cells(batch.game, batch.track)
    table = Table(
        batch.game, batch.players, batch.seed, limits=batch.limits, measure=batch.measure, watch=watch, stop=stop
    )
    parts = []
    for played in table.play(batch.numbers):
        parts.append(record(batch.game, played, batch.track, table.mind.tallies.copy()))
        table.mind.tallies[:] = 0
    return joined(parts)
