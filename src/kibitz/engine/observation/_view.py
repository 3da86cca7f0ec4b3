"""What one seat can see of a game."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from kibitz._core.text import counted
from kibitz.rules.interpreter import Position
from kibitz.rules.ir import GAME, Program
from kibitz.rules.names import card_names, owned_name


@dataclass(frozen=True, slots=True)
class PileView:
    """A location that holds cards, from the bottom. An unseen card is None; ``backs`` names each card's deck."""

    name: str
    kind: str
    cards: tuple[str | None, ...]
    backs: tuple[str, ...]

    def __str__(self) -> str:
        shown = counted(len(self.cards), "unseen card") if None in self.cards else " ".join(map(str, self.cards))
        return f"{self.name}: {shown}"


@dataclass(frozen=True, slots=True)
class View:
    """The piles and the stored values, which are always public. A ``seat`` of None sees every card."""

    seat: int | None
    piles: tuple[PileView, ...]
    values: Mapping[str, int | str]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        return "\n".join([*map(str, self.piles), *filter(None, [values])])


def view_of(program: Program, position: Position, seat: int | None) -> View:
    names, teams = card_names(program.cards), program.lineups[position.lineup]
    piles = tuple(
        PileView(
            owned_name(pile),
            pile.kind,
            tuple(names[card] if seat is None or pile.seen_by(seat, teams) else None for card in cards),
            tuple(program.cards[card].back for card in cards),
        )
        for pile, cards in sorted(position.piles.items(), key=lambda item: (item[0].holder != GAME, item[0]))
        if cards
    )
    cells = sorted(position.cells.items(), key=lambda item: item[0])
    return View(seat, piles, {owned_name(cell): x for cell, x in cells if x and not isinstance(x, tuple)})
