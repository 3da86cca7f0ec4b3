"""Tells a game move by move, in card terms, as one seat sees it or with every card face up."""

from __future__ import annotations

from dataclasses import dataclass, field

from kibitz._core.text import counted
from kibitz.engine import Game
from kibitz.engine.internal import compiled
from kibitz.rules.interpreter import Interpreter, Observer, PointMap, Position, option_labels
from kibitz.rules.ir import Cell, Pile
from kibitz.rules.names import card_names, owned_name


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
    """Cards that went to one pile in a row, from piles of one name."""

    target: Pile
    sources: list[Pile | None] = field(default_factory=list)
    cards: list[str | None] = field(default_factory=list)

    def takes(self, source: Pile | None, target: Pile) -> bool:
        return target == self.target and (source and source[2:]) == (self.sources[0] and self.sources[0][2:])

    def __str__(self) -> str:
        names, first = [name for name in self.cards if name], self.sources[0]
        unseen = len(self.cards) - len(names)
        cards = " and ".join(filter(None, [" ".join(names), counted(unseen, "card") if unseen else ""]))
        source = "the box" if first is None else owned_name(first) if len(set(self.sources)) == 1 else first.name
        return f"{cards} from {source} to {owned_name(self.target)}"


class Narrator(Observer):
    """Follows a game in the interpreter. ``moves`` has everything up to the present, even if a rule then failed."""

    def __init__(self, game: Game, key: int, seat: int | None) -> None:
        self._key, self._seat = key, seat
        self._interpreter = Interpreter(compiled(game).program, observer=self)
        self._names = card_names(compiled(game).program.cards)
        self._events: list[str | _Transfer] = []
        self._position: Position | None = None
        self.moves: list[Move] = []

    def follow(self, choices: list[int]) -> None:
        """Catch up with all the options that have been chosen since the start."""
        if self._position is None:
            try:
                self._position = self._interpreter.start(self._key)
            finally:
                self._close(None, None, None)
        position = self._position
        for index in choices[position.decisions :]:
            options, mover = self._interpreter.options(position), position.mover
            known = self._seat in (None, mover)
            label = option_labels(self._interpreter, position, options)[index] if known else None
            try:
                self._interpreter.apply(position, options[index])
            finally:
                self._close(mover, label, len(options) if known else None)

    def _close(self, seat: int | None, chosen: str | None, options: int | None) -> None:
        self.moves.append(Move(len(self.moves), seat, chosen, options, tuple(map(str, self._events))))
        self._events = []

    def moved(self, position: Position, card: int, source: Pile | None, target: Pile, seen_by: tuple[int, ...]) -> None:
        # Cards that are dealt round the table one at a time are told hand by hand.
        transfer = None
        for event in reversed(self._events):
            if isinstance(event, _Transfer) and event.takes(source, target):
                transfer = event
            if transfer or not isinstance(event, _Transfer) or event.sources[0] != source:
                break
        if transfer is None:
            self._events.append(transfer := _Transfer(target))
        transfer.sources.append(source)
        transfer.cards.append(self._names[card] if self._seat is None or self._seat in seen_by else None)

    def remembered(self, position: Position, card: int, pile: Pile) -> None:
        self._events.append(f"{self._names[card]} is noted in {owned_name(pile)}")

    def reordered(self, position: Position, pile: Pile, shuffled: bool) -> None:
        self._events.append(f"{owned_name(pile)} is {'shuffled' if shuffled else 'sorted'}")

    def stored(self, position: Position, cell: Cell, old: object, new: int | str | PointMap) -> None:
        if not isinstance(new, tuple) and (old or None) != (new or None):
            self._events.append(f"{owned_name(cell)} = {new if new != '' else 'nothing'}")
