"""Finds the lists of cards whose order can affect the game. The others are kept as bit masks alone."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.rules.analysis._sources import sources
from kibitz.rules.ir._program import Program
from kibitz.rules.ir.effects import Moves, ReadsOrder
from kibitz.rules.ir.expressions import Expr, Node, Type


def order_matters(program: Program) -> frozenset[Expr]:
    """The expressions, locations among them, whose cards must come in their true order."""
    # Putting a card somewhere in a pile does not read the pile's order.
    targets = {target for node in program.walk() for target in _only_targets(node)}
    pending = [cards for node in program.walk() if node not in targets for cards in _read_in_order(node)]
    found: set[Expr] = set()
    while pending:
        if (expr := pending.pop()) not in found and expr.type is not Type.CARD:
            found.add(expr)
            pending += sources(expr)
    return frozenset(found)


def _only_targets(node: Node) -> set[Expr]:
    moves = node.effects(Moves)
    places = {node.operand(move.target) for move in moves} - {node.operand(move.source) for move in moves}
    return {place for place in places if place.type is Type.CARD}


def _read_in_order(node: Node) -> Iterator[Expr]:
    for effect in node.effects(ReadsOrder):
        yield from (cards for cards in node.nodes_in(effect.cards) if cards.type is Type.CARDS)
