"""What each player has been shown: after every action, the piles they may look at, all sizes, and all stored values."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kibitz.rules.analysis import Faces
from kibitz.rules.interpreter import Observer, PointMap, Position
from kibitz.rules.ir import Cell, Lineup, Pile, Program
from kibitz.rules.ir import statements as s
from kibitz.rules.names import owned_name
from kibitz.solve._trees.dealer import LazyDealer


class Recognisable(Exception):
    """A player may be meeting a card again, so marks that no rule reads could still tell them something."""


class Change(NamedTuple):
    """What one action did. Cards are still tokens: they need not be dealt unless somebody moves afterwards."""

    teams: Lineup
    piles: tuple[tuple[Pile, tuple[int, ...]], ...]
    cells: tuple[tuple[Cell, int | str | PointMap], ...]
    moves: tuple[tuple[int, Pile | None, Pile], ...]


class Recorder(Observer):
    """Collects the changes of one step, and its shuffles."""

    def __init__(self, program: Program, dealer: LazyDealer) -> None:
        self._program, self._dealer = program, dealer
        self._piles: list[Pile] = []
        self._cells: list[tuple[Cell, int | str | PointMap]] = []
        self._moves: list[tuple[int, Pile | None, Pile]] = []
        self.changes: list[Change] = []
        self.shuffles: dict[tuple[Pile, int], tuple[int, ...]] = {}

    def moved(self, position: Position, card: int, source: Pile | None, target: Pile, seen_by: tuple[int, ...]) -> None:
        self._piles += [target] if source is None else [source, target]
        self._moves.append((card, source, target))

    def remembered(self, position: Position, card: int, pile: Pile) -> None:
        self._piles.append(pile)
        self._moves.append((card, position.home.get(card), pile))

    def reordered(self, position: Position, pile: Pile, shuffled: bool) -> None:
        self._piles.append(pile)
        if shuffled:
            self.shuffles[pile, position.shuffles[pile] - 1] = tuple(position.piles[pile])

    def stored(self, position: Position, cell: Cell, old: object, new: int | str | PointMap) -> None:
        if new != old and (old or new):
            self._cells.append((cell, new))

    def acted(self, position: Position, action: s.Action) -> None:
        # These actions do not say which piles they affect.
        if isinstance(action, s.Forget | s.CreateTeams | s.SwapCards | s.Faro):
            self._piles += position.used
        if self._piles or self._cells:
            teams = self._program.lineups[position.lineup]
            piles = tuple((pile, tuple(position.piles.get(pile, ()))) for pile in sorted(set(self._piles)))
            for pile, tokens in piles:
                if seats := tuple(seat for seat in range(self._program.players) if pile.seen_by(seat, teams)):
                    for token in tokens:
                        self._dealer.sighted.setdefault(token, seats)
            self.changes.append(Change(teams, piles, tuple(self._cells), tuple(self._moves)))
            self._piles, self._cells, self._moves = [], [], []


@dataclass(frozen=True)
class Memory:
    """One player's past. Equal ``history`` numbers mean the same information.

    ``shown`` is how each pile last looked, ``lost`` the kinds of card that have gone out of sight, and ``story`` the
    past in words: the moves, and the cards that appeared between them.
    """

    history: int = 0
    shown: Mapping[Pile, Hashable] = field(default_factory=dict)
    lost: frozenset[int] = frozenset()
    story: tuple[str, ...] = ()


class Witness:
    """Turns changes into memories."""

    def __init__(self, faces: Faces, dealer: LazyDealer) -> None:
        self._faces, self._dealer = faces, dealer
        self._histories: dict[Hashable, int] = {}

    def extended(self, history: int, event: Hashable) -> int:
        return self._histories.setdefault((history, event), len(self._histories) + 1)

    def remember(self, memory: Memory, seat: int, changes: list[Change], turn: Hashable, *, opening: bool) -> Memory:
        shown, lost, story = dict(memory.shown), set(memory.lost), list(memory.story)
        events = []
        for change in changes:
            looks = [(pile, self._look(tokens, pile.seen_by(seat, change.teams))) for pile, tokens in change.piles]
            news = tuple((pile, look) for pile, look in looks if shown.get(pile, ()) != look)
            shown.update(news)
            if news or change.cells:
                events.append((news, change.cells))
            for token, source, target in change.moves:
                before, after = bool(source and source.seen_by(seat, change.teams)), target.seen_by(seat, change.teams)
                if before == after:
                    continue
                kind = self._faces.kinds[self._dealer.read(token)]
                if before:
                    lost.add(kind)
                elif kind in lost and kind in self._faces.mixed:
                    raise Recognisable
                elif not (opening and is_private(target)):
                    self._tell(story, self._faces.names[kind], target, seat)
        return Memory(self.extended(memory.history, (tuple(events), turn)), shown, frozenset(lost), tuple(story))

    def _look(self, tokens: tuple[int, ...], visible: bool) -> Hashable:
        if visible:
            return tuple(self._faces.kinds[self._dealer.read(token)] for token in tokens)
        return (len(tokens) or ()) if self._dealer.one_back else tuple(map(self._dealer.back, tokens))

    @staticmethod
    def _tell(story: list[str], card: str, pile: Pile, seat: int) -> None:
        place = owned_name(pile, seat)
        if story and story[-1].startswith(f"{place} "):
            story[-1] += f" {card}"
        elif not (story and story[-1].startswith(f"{card} ") and story[-1].endswith(f" to {pile.name}")):
            story.append(f"{place} {card}")


def is_private(pile: Pile) -> bool:
    return pile.kind in ("iloc", "oloc")
