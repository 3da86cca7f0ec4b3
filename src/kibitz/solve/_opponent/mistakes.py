"""Actions that no sensible player takes, such as folding the best hand."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from itertools import permutations
from operator import mul

from kibitz.solve._games import CHANCE, ExtensiveForm, InformationSet

_Bounds = tuple[Fraction, Fraction]


def dominated_actions(tree: ExtensiveForm, player: int) -> list[tuple[InformationSet, int]]:
    """The actions whose best outcome is, at every node, no better than another action's worst, and not always equal."""
    outlooks: defaultdict[InformationSet, list[list[_Bounds]]] = defaultdict(list)
    finished: list[_Bounds] = []
    for node in reversed(tree.nodes):
        if isinstance(node, tuple):
            finished.append((node[player], node[player]))
            continue
        below = [finished.pop() for _ in node.actions]
        lows, highs = zip(*below, strict=True)
        if node.player == CHANCE:
            finished.append((sum(map(mul, lows, node.probabilities)), sum(map(mul, highs, node.probabilities))))
        else:
            finished.append((min(lows), max(highs)))
        if node.player == player:
            outlooks[node].append(below)
    found = (
        (moves, worse)
        for moves, nodes in reversed(outlooks.items())
        for worse, better in permutations(range(len(moves.actions)), 2)
        if all(node[worse][1] <= node[better][0] for node in nodes)
        and any(node[worse][0] < node[better][1] for node in nodes)
    )
    return list(dict.fromkeys(found))
