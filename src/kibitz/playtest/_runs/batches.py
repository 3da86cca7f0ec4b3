"""The unit of work: some numbered games of a run, described fully enough to be played on any machine."""

from __future__ import annotations

import copy
from dataclasses import dataclass, replace

from kibitz._core.errors import KibitzError
from kibitz._core.jobs.cancelling import CancelToken
from kibitz.agents.players import Player, player_name
from kibitz.agents.table import Limits, Table
from kibitz.engine import Game
from kibitz.playtest._experiments.records import Records, joined, record, tracked_cells


@dataclass(frozen=True)
class Batch:
    """``players`` is by seat. ``measure`` is one of the levels of ``agents.table``.

    With no ``objective``, searchers play for the game's own.
    """

    game: Game
    players: tuple[Player, ...]
    seed: int
    numbers: range
    limits: Limits
    measure: int
    track: tuple[str, ...] = ()
    objective: str | None = None

    def without_games(self) -> Batch:
        return replace(self, numbers=range(0))


def own_copy(player: Player) -> Player:
    """Each seat of each batch has its own, so what an agent stores reaches no other seat, and no other thread."""
    try:
        return copy.deepcopy(player)
    except Exception as error:  # The user's own objects may raise anything.
        raise KibitzError(
            f"cannot copy the agent {player_name(player)} for each seat: {type(error).__name__}: {error}",
            hint="give it a __deepcopy__ method; one that returns self shares the agent, for use with --jobs 1",
        ) from error


def play_batch(batch: Batch, stop: CancelToken | None = None) -> Records:
    """An empty batch compiles all that the others need, and gives empty records."""
    watch = tracked_cells(batch.game, batch.track)
    players = tuple(map(own_copy, batch.players))
    table = Table(
        batch.game,
        players,
        batch.seed,
        objective=batch.objective,
        limits=batch.limits,
        measure=batch.measure,
        watch=watch,
        stop=stop,
    )
    parts = []
    for played in table.play(batch.numbers):
        parts.append(record(batch.game, played, batch.track, table.take_rollout_counts()))
    return joined(parts)
