"""Finds the lists of cards whose order can affect the game. The others are kept as bit masks alone."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz.rules.analysis._structure import card_sources, draws
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir import statements as s
from kibitz.rules.ir._program import Program
from kibitz.rules.ir.expressions import Expr, Node, Type


def order_matters(program: Program) -> frozenset[Expr]:
    """The expressions, locations among them, whose cards must come in their true order."""
    # Putting a card somewhere in a pile does not read the pile's order.
    targets = {node.target for node in program.walk() if isinstance(node, s.Move)}
    pending = [cards for node in program.walk() if node not in targets for cards in _read_in_order(node)]
    found: set[Expr] = set()
    while pending:
        if (expr := pending.pop()) not in found and expr.type is not Type.CARD:
            found.add(expr)
            pending += card_sources(expr)
    return frozenset(found)


def _read_in_order(node: Node) -> Iterator[Expr]:
    match node:
        case e.CardAt() | e.Take() | e.Run() | e.Sorted() | e.Subsets() | e.Partition() | e.Tuples() | e.Runs():
            yield node.cards
        case s.Reverse():
            yield node.cards
        case s.SwapPiles() | s.Faro():
            yield from (node.first, node.second)
        case s.ForEach() | e.Collect() | s.Pick(open=False) if node.items.type is Type.CARDS:
            yield node.items
        case e.Comprehension() if node.items.type is Type.CARDS and draws(node.body):
            yield node.items
