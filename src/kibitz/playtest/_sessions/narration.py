"""Tells a game move by move, in card terms, as one seat sees it or with every card face up."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from kibitz._core.text import counted
from kibitz.engine import Game
from kibitz.engine.internal import compiled
from kibitz.engine.observation import InterpretedHistory, Sighting, described, names_of
from kibitz.rules.ir import Pile
from kibitz.rules.names import owned_name


@dataclass(frozen=True)
class Move:
    """One decision and what followed it. The deal is decision 0, which has no ``seat``.

    ``chosen`` and ``options`` are None where they are another seat's secret.
    """

    decision: int
    seat: int | None
    chosen: str | None
    options: int | None
    events: tuple[str, ...]


@dataclass
class _Transfer:
    """Cards that went to one pile in a row, from piles of one name. ``elsewhere`` stands for a pile of None."""

    target: Pile | None
    elsewhere: str
    sources: list[Pile | None] = field(default_factory=list)
    cards: list[str | None] = field(default_factory=list)

    def takes(self, source: Pile | None, target: Pile | None) -> bool:
        return target == self.target and (source and source[2:]) == (self.sources[0] and self.sources[0][2:])

    def __str__(self) -> str:
        names, first = [name for name in self.cards if name], self.sources[0]
        unseen = len(self.cards) - len(names)
        cards = " and ".join(filter(None, [" ".join(names), counted(unseen, "card") if unseen else ""]))
        source = self.elsewhere if first is None else owned_name(first) if len(set(self.sources)) == 1 else first.name
        return f"{cards} from {source} to {owned_name(self.target) if self.target else self.elsewhere}"


class Narrator:
    """Puts a seat's events into sentences. ``moves`` has everything up to the present, even if a rule then failed."""

    def __init__(self, game: Game, key: int, seat: int | None) -> None:
        self._program, self._history = compiled(game).program, InterpretedHistory(compiled(game).layout, key, seat)
        self.moves: list[Move] = []

    def follow(self, choices: list[int]) -> None:
        """Catch up with all the options that have been chosen since the start."""
        try:
            self._history.follow(choices)
        finally:
            for step in self._history.steps[len(self.moves) :]:
                chosen = step.label if step.options else None
                self.moves.append(Move(len(self.moves), step.mover, chosen, step.options, self._told(step.sightings)))

    def _told(self, sightings: Iterable[Sighting]) -> tuple[str, ...]:
        told: list[str | _Transfer] = []
        just_changed: tuple[Pile | None, ...] = ()
        for seen in sightings:
            if seen.kind == "moved":
                self._add_move(told, seen)
            elif seen.kind == "shown":
                # Where in a pile a card went, and the order after a shuffle, would drown the story.
                told += [] if seen.target in just_changed else [described(self._program, seen).label]
            elif seen.kind not in ("turn", "forgot") and not isinstance(seen.value, tuple):
                told.append(described(self._program, seen).label)
            just_changed = just_changed if seen.kind == "shown" else (seen.source, seen.target)
        return tuple(map(str, told))

    def _add_move(self, told: list[str | _Transfer], seen: Sighting) -> None:
        # Cards that are dealt round the table one at a time are told hand by hand.
        transfer = None
        for earlier in reversed(told):
            if isinstance(earlier, _Transfer) and earlier.takes(seen.source, seen.target):
                transfer = earlier
            if transfer or not isinstance(earlier, _Transfer) or earlier.sources[0] != seen.source:
                break
        if transfer is None:
            is_new = self._history.seat is None or seen.looks[0] < 0
            told.append(transfer := _Transfer(seen.target, "the box" if is_new else "a hidden place"))
        transfer.sources.append(seen.source)
        transfer.cards += names_of(self._program, seen.looks)
