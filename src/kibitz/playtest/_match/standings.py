"""What a match found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz._core.errors import KibitzError, did_you_mean
from kibitz._core.estimate import Estimate
from kibitz._core.files import csv_text
from kibitz._core.result import Result
from kibitz.engine import Game
from kibitz.playtest._runs.stamp import stamp
from kibitz.playtest._statistics.paired import Difference


@dataclass(frozen=True)
class _Measures:
    """For one side: its share of the ``wins``, ties split; its ``rank``, from 0 (last) to 1 (first); its ``score``.

    A game with one side has only the score. Each deal is one sample, however often it was played.
    """

    wins: Estimate | None
    rank: Estimate | None
    score: Estimate | None

    def to_json(self) -> dict[str, Any]:
        return {name: x.to_json() if isinstance(x, Estimate) else x for name, x in vars(self).items()}


@dataclass(frozen=True)
class Standing(_Measures):
    """How an agent did, over all of its seats and opponents: its ``wins``, ``rank`` and ``score``.

    ``exploitability`` is what a best response wins from it beyond the game's value, as a mean of the two seats.
    """

    name: str
    exploitability: Estimate | None


@dataclass(frozen=True)
class HeadToHead(_Measures):
    """The ``first`` agent's ``wins``, ``rank`` and ``score`` less the ``second``'s, where both played."""

    wins: Difference | None
    rank: Difference | None
    score: Difference | None
    first: str
    second: str


@dataclass(frozen=True)
class Rung(_Measures):
    """The ``wins``, ``rank`` and ``score`` of a searcher with one ``budget``, alone among random players.

    ``playouts`` is how many games it imagined in one real one, which puts different searchers on one scale.
    """

    searcher: str
    budget: int
    playouts: float


@dataclass(frozen=True)
class Match(Result):
    """Agents on duplicate deals. Index it by an agent's name or number.

    Each of the ``deals`` was played in each of the ``seatings``, which name the agent in each seat. Searching
    agents ``played_for`` one objective. Exploitability is in the units of ``objective``: the one that was asked for or
    that the rules name; or else ``score``, or ``margin`` if the scores have no constant sum. ``policies`` has the
    fingerprint of each trained player, by name.
    """

    game: Game
    seed: int
    deals: int
    agents: tuple[Standing, ...]
    head_to_head: tuple[HeadToHead, ...]
    ladder: tuple[Rung, ...]
    seatings: tuple[tuple[str, ...], ...]
    objective: str | None
    notes: tuple[str, ...]
    interrupted: bool
    _rows: Callable[[], Iterable[list[object]]] = field(repr=False, compare=False)
    played_for: str
    policies: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, key: str | int) -> Standing:
        if not isinstance(key, str):
            return self.agents[key]
        by_name = {agent.name: agent for agent in self.agents}
        if key not in by_name:
            raise KibitzError(f"there is no agent called {key}", hint=did_you_mean(key, by_name))
        return by_name[key]

    def to_csv(self) -> str:
        """One row for each game."""
        columns = (f"{what}_seat_{seat + 1}" for what in ("agent", "score") for seat in range(self.game.players))
        return csv_text(["game", *columns], self._rows())

    def _fields(self) -> dict[str, Any]:
        return {
            **stamp(self.game, self.seed),
            "deals": self.deals,
            "seatings": self.seatings,
            "interrupted": self.interrupted,
            "notes": self.notes,
            "agents": [agent.to_json() for agent in self.agents],
            "head_to_head": [pair.to_json() for pair in self.head_to_head],
            "ladder": [rung.to_json() for rung in self.ladder],
            "objective": self.objective,
            "played_for": self.played_for,
            "policies": dict(self.policies),
        }
