"""Facts that can be read off a typed program without running it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.rules import _expressions as e
from kibitz.rules import _statements as s
from kibitz.rules._expressions import Expr, Node, Type
from kibitz.rules._program import GAME, PLAYER, TEAM

STORES = {Type.INT: "sto", Type.STR: "str", Type.MAP: "points"}


def holder_of(owner: Expr | None) -> str:
    """GAME, PLAYER or TEAM."""
    return GAME if owner is None else PLAYER if owner.type is Type.PLAYER else TEAM


def resolved(expr: Expr) -> Expr:
    """The expression that a chain of ``let`` variables stands for."""
    while isinstance(expr, e.Var) and not expr.variable.each:
        expr = expr.variable.source
    return expr


def live(expr: Expr) -> e.Located | None:
    """For cards that are a location, or groups that are locations, what names them. None for a view."""
    match expr:
        case e.Located():
            return expr
        case e.Var(variable=variable) if expr.type in (Type.CARDS, Type.GROUPS):
            return live(variable.source)
        case e.Collect(body=inner) | e.GroupAt(groups=inner):
            return live(inner)
        case e.Filter(items=inner) if expr.type is Type.GROUPS:
            return live(inner)
    return None


def is_memory(expr: Expr) -> bool:
    """Whether cards are a ``mem`` location, or a place is in one."""
    located = live(expr.cards if isinstance(expr, e.CardAt) else expr)
    return located is not None and located.kind == "mem"


def origins(expr: Expr) -> Iterator[e.Located]:
    """The locations that a card, a list of cards or groups are drawn from."""
    pending, seen = [expr], set()
    while pending:
        if (current := pending.pop()) in seen:
            continue
        seen.add(current)
        if isinstance(current, e.Located):
            yield current
        else:
            pending += card_sources(current)


def card_sources(expr: Expr) -> list[Expr]:
    """The expressions whose cards this one passes on."""
    if isinstance(expr, e.Var):
        return [expr.variable.source]
    if isinstance(expr, e.Collect):
        return [expr.body]
    return [x for x in expr.children if isinstance(x, Expr) and x.type in (Type.CARD, Type.CARDS, Type.GROUPS)]


def draws(node: Node) -> bool:
    """Whether running this can draw a random number. Shuffles have streams of their own and do not count."""
    return any(isinstance(inner, e.Random | e.Extreme) for inner in node.walk())


def mentions(node: Node, variable: e.Variable) -> bool:
    return any(isinstance(inner, e.Var) and inner.variable is variable for inner in node.walk())


def is_movers(owner: Expr | None) -> bool:
    """Whether this is ``(current player)`` or that player's team."""
    if isinstance(owner, e.TeamOf):
        owner = owner.player
    return isinstance(owner, e.Turn) and owner.which == "current" and owner.type is Type.PLAYER


def is_open(cards: Expr) -> bool:
    """Whether these are cards that the current player sees, all in one location."""
    cards = resolved(cards)
    if isinstance(cards, e.Filter):
        return cards.type is Type.CARDS and is_open(cards.items)
    return isinstance(cards, e.Location) and (cards.kind == "vloc" or (cards.kind == "iloc" and is_movers(cards.owner)))


def subject(statement: s.Statement) -> Expr | None:
    """What a statement evaluates to decide whether, or how, its body runs."""
    match statement:
        case s.Guard(condition=x) | s.Let(value=x) | s.ForEach(items=x) | s.Pick(items=x) | s.Repeat(count=x):
            return x
    return None


@dataclass(frozen=True, slots=True)
class Plan:
    """How the options of one statement of a choice are listed.

    ``head`` is the guards, lets and picks that enclose everything else, outermost first; they are evaluated without
    changing anything. ``tail`` is the body of the last of them. A tail that has picks of its own, or whose course
    depends on a random draw, is run on a copy of the game: a ``trial``. Any other is followed as far as its first
    action. A statement that ``draws`` keys its luck on the decision and its picks, so listing consumes none.
    """

    head: tuple[s.Guard | s.Let | s.Pick, ...]
    tail: s.Statement
    trial: bool
    draws: bool


def plan(statement: s.Statement) -> Plan:
    head: list[s.Guard | s.Let | s.Pick] = []
    tail = statement
    while True:
        if isinstance(tail, s.Do) and len(tail.body) == 1:
            tail = tail.body[0]
        elif isinstance(tail, s.Guard | s.Let | s.Pick) and not draws(tail.children[0]):
            head.append(tail)
            tail = tail.body
        else:
            break
    inner = [node for node in tail.walk() if isinstance(node, s.Statement)]
    luck = not surely_acts(tail) and any(draws(x) for x in map(subject, inner) if x is not None)
    return Plan(tuple(head), tail, luck or any(isinstance(node, s.Pick) for node in inner), draws(statement))


def surely_acts(statement: s.Statement) -> bool:
    """Whether the first thing that a statement does is an action."""
    while isinstance(statement, s.Do) and statement.body:
        statement = statement.body[0]
    return isinstance(statement, s.Action)
