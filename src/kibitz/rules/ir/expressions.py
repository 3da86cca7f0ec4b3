"""The expressions of a typed program. Nodes are immutable and compare by identity."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeVar, dataclass_transform

from kibitz.rules.syntax._source import Span

Class = TypeVar("Class")


@dataclass_transform(frozen_default=True, eq_default=False)
def node(cls: type[Class]) -> type[Class]:
    return dataclass(frozen=True, eq=False)(cls)


class Type(Enum):
    """The value of each member is how messages name it."""

    INT = "a number"
    BOOL = "a condition"
    STR = "a name"
    CARD = "a card"
    PLAYER = "a player"
    TEAM = "a team"
    MAP = "a point map"
    CARDS = "a list of cards"
    GROUPS = "a list of groups of cards"
    INTS = "a list of numbers"
    STRS = "a list of names"
    PLAYERS = "a list of players"
    TEAMS = "a list of teams"


ITEM_TYPES = {
    Type.CARDS: Type.CARD,
    Type.GROUPS: Type.CARDS,
    Type.INTS: Type.INT,
    Type.STRS: Type.STR,
    Type.PLAYERS: Type.PLAYER,
    Type.TEAMS: Type.TEAM,
}
End = Literal["top", "bottom"]


@node
class Node:
    span: Span

    @functools.cached_property
    def children(self) -> tuple[Node, ...]:
        """The nodes directly inside this one, in the order of its fields."""
        return tuple(_nodes(tuple(getattr(self, field.name) for field in dataclasses.fields(self)[1:])))

    def walk(self) -> Iterator[Node]:
        """This node and all the nodes inside it, outer ones first."""
        pending: list[Node] = [self]
        while pending:
            yield (current := pending.pop())
            pending += reversed(current.children)


def _nodes(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _nodes(item)


@node
class Expr(Node):
    type: Type


@node
class Variable:
    """A binder's name. It holds the value of ``source`` (``let``), or each of its items in turn."""

    name: str
    type: Type
    source: Expr
    each: bool


@node
class Var(Expr):
    variable: Variable


@node
class Const(Expr):
    """A number, a name, or a tuple of either."""

    value: int | str | tuple[int, ...] | tuple[str, ...]


@node
class Slot(Expr):
    """A stored number, name or point map. ``owner`` is a player, a team, or None for the game."""

    owner: Expr | None
    name: Expr


@node
class Arithmetic(Expr):
    operator: str
    operands: tuple[Expr, ...]


@node
class Random(Expr):
    low: Expr
    high: Expr


@node
class Size(Expr):
    items: Expr


@node
class Distinct(Expr):
    """How many different values of an attribute the cards have."""

    key: Expr
    cards: Expr


@node
class Score(Expr):
    card: Expr
    map: Slot


@node
class Points(Expr):
    how: Literal["sum", "scoremax", "scoremin"]
    cards: Expr
    map: Slot


@node
class Attribute(Expr):
    key: Expr
    card: Expr


@node
class Logic(Expr):
    operator: Literal["and", "or", "not"]
    operands: tuple[Expr, ...]


@node
class Compare(Expr):
    operator: str
    left: Expr
    right: Expr


@node
class Comprehension(Expr):
    """``body`` is evaluated once for each of ``items``, with no short-circuit."""

    items: Expr
    variable: Variable
    body: Expr


@node
class Quantifier(Comprehension):
    every: bool


@node
class Total(Comprehension):
    """The sum of a number over a list."""


@node
class Filter(Comprehension):
    """The items that pass. ``drop_empty`` also drops empty groups, before the test."""

    drop_empty: bool


@node
class Collect(Comprehension):
    """One group for each item."""


@node
class CardAt(Expr):
    """A place in a list. It holds no card if the list is empty."""

    cards: Expr
    position: End | Expr


@node
class Extreme(Expr):
    highest: bool
    cards: Expr
    map: Slot


@node
class Actual(Expr):
    """The card that a place in a ``mem`` location refers to."""

    card: Expr


@node
class Turn(Expr):
    """A player or a team, by the turn order."""

    which: Literal["current", "next", "previous"]


@node
class Numbered(Expr):
    """A player or a team, by a number that counts from 0."""

    number: Expr


@node
class NumberOf(Expr):
    """The number, from 0, of a player or a team."""

    who: Expr


@node
class Owner(Expr):
    card: Expr


@node
class TeamOf(Expr):
    player: Expr


@node
class Everyone(Expr):
    """All players or teams, or all but the current one."""

    others: bool


@node
class Members(Expr):
    team: Expr


@node
class Range(Expr):
    low: Expr
    high: Expr


@node
class Located(Expr):
    """What names locations. ``owner`` is a player, a team, or None for the game."""

    owner: Expr | None
    kind: str
    name: Expr


@node
class Location(Located):
    index: Expr


@node
class Indexed(Located):
    """The locations of one name that have ever held a card, by rising index."""


@node
class GroupList(Expr):
    parts: tuple[Expr, ...]


@node
class Combine(Expr):
    how: Literal["union", "intersect", "disjunction"]
    groups: Expr


@node
class Take(Expr):
    end: End
    count: Expr
    cards: Expr


@node
class Run(Expr):
    end: End
    least: Expr
    cards: Expr
    map: Slot


@node
class Sorted(Expr):
    """The cards by falling points, so the highest is at the bottom. Equal cards keep their order."""

    cards: Expr
    map: Slot


@node
class GroupAt(Expr):
    groups: Expr
    position: End | Expr


@node
class Subsets(Expr):
    cards: Expr


@node
class Partition(Expr):
    key: Expr
    cards: Expr


@node
class Tuples(Expr):
    count: Expr
    cards: Expr
    map: Slot


@node
class Runs(Expr):
    largest: bool
    least: Expr
    cards: Expr
    map: Slot
