"""Facts that can be read off a typed program without running it."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.rules import limits
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir import statements as s
from kibitz.rules.ir._program import GAME, PLAYER, TEAM
from kibitz.rules.ir.expressions import Expr, Node, Type

STORES = {Type.INT: "sto", Type.STR: "str", Type.MAP: "points"}

# What a node that loops over a list counts as, in steps. Plain nodes count as one step for every 32.
_LIST_WORK: dict[type, int] = {
    **dict.fromkeys((e.Quantifier, e.Total, e.Filter, e.Collect, e.Points, e.Extreme, e.Combine, e.Take, e.Indexed), 1),
    **dict.fromkeys((s.ForEach, s.Pick, s.Repeat, s.Faro, s.SwapPiles, s.StoreMap, s.CreateDeck), 1),
    **dict.fromkeys((e.Distinct, s.Reverse), 1),
    **dict.fromkeys((e.Run, e.Sorted, e.Subsets, e.Partition, e.Tuples, e.Runs, s.Shuffle, s.Sort), 16),
}
_NODES_IN_A_STEP, _STEPS_IN_A_TURN = 32, 10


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
    while not isinstance(expr, e.Located):
        match expr:
            case e.Var(variable=variable) if expr.type in (Type.CARDS, Type.GROUPS):
                expr = variable.source
            case e.Collect(body=inner) | e.GroupAt(groups=inner) | e.Filter(items=inner, type=Type.GROUPS):
                expr = inner
            case _:
                return None
    return expr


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


@functools.lru_cache(maxsize=4096)
def steps_of(body: Node) -> int:
    """How many steps one round of a loop or a stage counts as. Long bodies count for more, so steps bound time."""
    work = [_LIST_WORK.get(type(node), 0) for node in body.walk()]
    return (_STEPS_IN_A_TURN if isinstance(body, s.Stage) else 1) + sum(work) + len(work) // _NODES_IN_A_STEP


def is_movers(owner: Expr | None) -> bool:
    """Whether this is ``(current player)`` or that player's team."""
    if isinstance(owner, e.TeamOf):
        owner = owner.player
    return isinstance(owner, e.Turn) and owner.which == "current" and owner.type is Type.PLAYER


def is_open(cards: Expr) -> bool:
    """Whether these are cards that the current player sees, all in one location."""
    while isinstance(cards := resolved(cards), e.Filter):
        cards = cards.items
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
    A trial ends at a ``closing`` action: no pick can follow one, so the rest cannot change the options.
    """

    head: tuple[s.Guard | s.Let | s.Pick, ...]
    tail: s.Statement
    trial: bool
    draws: bool
    closing: frozenset[s.Action]


def plan(statement: s.Statement) -> Plan:
    head: list[s.Guard | s.Let | s.Pick] = []
    tail = statement
    while sum(isinstance(node, s.Pick) for node in head) < limits.PICKS:  # A trial enforces that limit.
        if isinstance(tail, s.Do) and len(tail.body) == 1:
            tail = tail.body[0]
        elif isinstance(tail, s.Guard | s.Let | s.Pick) and not draws(tail.children[0]):
            head.append(tail)
            tail = tail.body
        else:
            break
    inner = [node for node in tail.walk() if isinstance(node, s.Statement)]
    luck = not surely_acts(tail) and any(draws(x) for x in map(subject, inner) if x is not None)
    return Plan(tuple(head), tail, luck or _has_pick(tail), draws(statement), frozenset(_closing(tail)))


def _has_pick(statement: s.Statement) -> bool:
    return any(isinstance(node, s.Pick) for node in statement.walk())


def _closing(statement: s.Statement) -> Iterator[s.Action]:
    """The actions of a statement that none of its picks can follow."""
    match statement:
        case s.Action():
            yield statement
        case s.Do(body=body):
            for inner in reversed(body):
                yield from _closing(inner)
                if _has_pick(inner):
                    break
        case s.Guard(body=inner) | s.Let(body=inner) | s.Pick(body=inner):
            yield from _closing(inner)
        case s.ForEach(body=inner) | s.Repeat(body=inner) if not _has_pick(inner):
            yield from _closing(inner)


def surely_acts(statement: s.Statement) -> bool:
    """Whether the first thing that a statement does is an action."""
    while isinstance(statement, s.Do) and statement.body:
        statement = statement.body[0]
    return isinstance(statement, s.Action)
