"""The statements and steps of a typed program."""

from __future__ import annotations

from typing import Literal

from kibitz.rules.ir.effects import (
    Binds,
    ChangesTeams,
    ChangesTurn,
    Creates,
    Forgets,
    Matches,
    Moves,
    ReadsFaces,
    ReadsOrder,
    ReadsPoints,
    Remembers,
    Reorders,
    Spec,
    Uses,
    Work,
    Writes,
)
from kibitz.rules.ir.expressions import Expr, Node, Slot, Type, Variable

_EXCHANGES = Moves(source="first", target="second"), Moves(source="second", target="first")


class Statement(Node, abstract=True):
    pass


class Do(Statement):
    body: tuple[Statement, ...]
    spec = Spec("(do STATEMENTS)", work=Work.CONSTANT, fails=False)


class Guard(Statement):
    condition: Expr
    body: Statement
    spec = Spec("(CONDITION STATEMENT)", Uses("condition"), work=Work.CONSTANT, fails=False)


class Let(Statement):
    value: Expr
    variable: Variable
    body: Statement
    spec = Spec("(let VALUE 'X STATEMENT)", Binds("value"), work=Work.CONSTANT, fails=True)


class ForEach(Statement):
    """Runs its body for each item of a snapshot of the list."""

    items: Expr
    variable: Variable
    body: Statement
    spec = Spec("(any|all LIST 'X STATEMENT)", Binds("items"), ReadsOrder("items"), work=Work.LOOP, fails=True)


class Pick(Statement):
    """``any`` in a choice: one option for each item.

    An ``open`` pick is among cards that the mover sees. They are offered by card number, so the order of a hand
    need not be kept for its sake.
    """

    items: Expr
    variable: Variable
    body: Statement
    open: bool
    spec = Spec(
        "(any LIST 'X STATEMENT)",
        Binds("items"),
        ReadsOrder("items", when=lambda node: not node.open),
        ReadsFaces("items", when=lambda node: node.open),
        work=Work.LOOP,
        fails=True,
    )


class Repeat(Statement):
    count: Expr
    body: Statement
    spec = Spec("(repeat N STATEMENT)", Uses("count"), work=Work.LOOP, fails=True)


class Action(Statement, abstract=True):
    """A statement that changes the game. A path through a choice is an option if it reaches one."""


class Move(Action):
    source: Expr
    target: Expr
    spec = Spec("(move CARD PLACE)", Moves(source="source", target="target"), work=Work.CONSTANT, fails=True)


class Remember(Action):
    source: Expr
    target: Expr
    spec = Spec("(remember CARD PLACE)", Remembers(source="source", target="target"), work=Work.CONSTANT, fails=True)


class Forget(Action):
    place: Expr
    spec = Spec("(forget PLACE)", Forgets("place"), work=Work.CONSTANT, fails=True)


class SwapCards(Action):
    first: Expr
    second: Expr
    spec = Spec("(swap CARD CARD)", *_EXCHANGES, work=Work.CONSTANT, fails=True)


class SwapPiles(Action):
    first: Expr
    second: Expr
    spec = Spec(
        "(swap LOCATION LOCATION)", *_EXCHANGES, ReadsOrder("first"), ReadsOrder("second"), work=Work.LOOP, fails=True
    )


class Shuffle(Action):
    cards: Expr
    spec = Spec("(shuffle LOCATION)", Reorders("cards", randomly=True), work=Work.SORT, fails=True)


class Faro(Action):
    """Interleaves the second location into the first, from the bottom."""

    first: Expr
    second: Expr
    spec = Spec(
        "(shuffle faro LOCATION LOCATION)",
        Moves(source="second", target="first"),
        ReadsOrder("first"),
        ReadsOrder("second"),
        work=Work.LOOP,
        fails=False,
    )


class Reverse(Action):
    cards: Expr
    spec = Spec("(reverse LOCATION)", Reorders("cards"), ReadsOrder("cards"), work=Work.LOOP, fails=False)


class Sort(Action):
    cards: Expr
    map: Slot
    spec = Spec("(sort LOCATION using MAP)", Reorders("cards"), ReadsPoints("cards", "map"), work=Work.SORT, fails=True)


class Store(Action):
    """``set``, ``inc`` or ``dec`` of a number, or ``set`` of a name."""

    how: Literal["set", "inc", "dec"]
    slot: Slot
    value: Expr
    spec = Spec("(set|inc|dec SLOT VALUE)", Writes("slot", "value"), work=Work.CONSTANT, fails=False)


class Award(Node):
    pairs: tuple[tuple[Expr, Expr], ...]
    amount: Expr
    spec = Spec("((KEY : VALUE)... POINTS)", Matches("pairs"), Uses("amount"), work=Work.CONSTANT, fails=False)


class StoreMap(Action):
    slot: Slot
    awards: tuple[Award, ...]
    spec = Spec("(set SLOT AWARDS); (put points 'MAP AWARDS)", Writes("slot", "awards"), work=Work.LOOP, fails=False)


class Cycle(Action):
    which: Literal["current", "next"]
    player: Expr
    spec = Spec("(cycle next|current PLAYER)", Uses("player"), ChangesTurn(), work=Work.CONSTANT, fails=False)


class Pass(Action):
    spec = Spec("(turn pass)", work=Work.CONSTANT, fails=False)


class CreateDeck(Action):
    """Each time it runs, it puts the next batch of ``Program.reserves[site]`` on top of ``location``."""

    location: Expr
    site: int
    spec = Spec("(create deck LOCATION DECK)", Creates("location", "site"), work=Work.LOOP, fails=True)


class CreateTeams(Action):
    """Replaces the teams by ``Program.lineups[lineup]``."""

    lineup: int
    spec = Spec("(create teams SEATS...)", ChangesTeams(), work=Work.CONSTANT, fails=False)


class Choice(Node):
    alternatives: tuple[Statement, ...]
    spec = Spec("(choice STATEMENTS)", work=Work.CONSTANT, fails=True)


class Stage(Node):
    turns: Literal[Type.PLAYER, Type.TEAM]
    end: Expr
    steps: tuple[Step, ...]
    spec = Spec("(stage player|team END STEP...)", Uses("end"), work=Work.CONSTANT, fails=True)


Step = Stage | Choice | Statement
