"""The statements and steps of a typed program."""

from __future__ import annotations

from typing import Literal

from kibitz.rules.ir.expressions import Expr, Node, Slot, Type, Variable, node


@node
class Statement(Node):
    pass


@node
class Do(Statement):
    body: tuple[Statement, ...]


@node
class Guard(Statement):
    condition: Expr
    body: Statement


@node
class Let(Statement):
    value: Expr
    variable: Variable
    body: Statement


@node
class ForEach(Statement):
    """Runs its body for each item of a snapshot of the list."""

    items: Expr
    variable: Variable
    body: Statement


@node
class Pick(Statement):
    """``any`` in a choice: one option for each item.

    An ``open`` pick is among cards that the mover sees. They are offered by card number, so the order of a hand
    need not be kept for its sake.
    """

    items: Expr
    variable: Variable
    body: Statement
    open: bool


@node
class Repeat(Statement):
    count: Expr
    body: Statement


@node
class Action(Statement):
    """A statement that changes the game. A path through a choice is an option if it reaches one."""


@node
class Move(Action):
    source: Expr
    target: Expr


@node
class Remember(Action):
    source: Expr
    target: Expr


@node
class Forget(Action):
    place: Expr


@node
class SwapCards(Action):
    first: Expr
    second: Expr


@node
class SwapPiles(Action):
    first: Expr
    second: Expr


@node
class Shuffle(Action):
    cards: Expr


@node
class Faro(Action):
    """Interleaves the second location into the first, from the bottom."""

    first: Expr
    second: Expr


@node
class Reverse(Action):
    cards: Expr


@node
class Sort(Action):
    cards: Expr
    map: Slot


@node
class Store(Action):
    """``set``, ``inc`` or ``dec`` of a number, or ``set`` of a name."""

    how: Literal["set", "inc", "dec"]
    slot: Slot
    value: Expr


@node
class Award(Node):
    pairs: tuple[tuple[Expr, Expr], ...]
    amount: Expr


@node
class StoreMap(Action):
    slot: Slot
    awards: tuple[Award, ...]


@node
class Cycle(Action):
    which: Literal["current", "next"]
    player: Expr


@node
class Pass(Action):
    pass


@node
class CreateDeck(Action):
    """Each time it runs, it puts the next batch of ``Program.reserves[site]`` on top of ``location``."""

    location: Expr
    site: int


@node
class CreateTeams(Action):
    """Replaces the teams by ``Program.lineups[lineup]``."""

    lineup: int


@node
class Choice(Node):
    alternatives: tuple[Statement, ...]


@node
class Stage(Node):
    turns: Literal[Type.PLAYER, Type.TEAM]
    end: Expr
    steps: tuple[Step, ...]


Step = Stage | Choice | Statement
