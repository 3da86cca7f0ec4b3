"""Published figures, and plain implementations that the fast ones are compared with."""

import json
import math
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np

from kibitz.poker import Range, hand_strengths, parse_cards

PUBLISHED = json.loads(Path(__file__).with_name("holdem_published.json").read_text(encoding="utf-8"))


def best_five(cards):
    """A tuple that orders hands: the category, then the ranks that break ties."""
    return max(map(_five, combinations(cards, 5)))


def _five(cards):
    groups = sorted(((count, rank) for rank, count in Counter(card // 4 for card in cards).items()), reverse=True)
    shape, ranks = [count for count, _ in groups], [rank for _, rank in groups]
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    flush = len({card % 4 for card in cards}) == 1
    kinds = [True, shape[0] == 2, shape == [2, 2, 1], shape[0] == 3, straight, flush, shape == [3, 2], shape[0] == 4]
    return 8 if straight and flush else max(number for number, holds in enumerate(kinds) if holds), *ranks


def dealt_out(ranges, board="", dead=""):
    """Each player's equity, wins and ties, and each combination's equity, from every deal and every board."""
    shown = parse_cards(board)
    totals, each = np.zeros((len(ranges), 4)), [{} for _ in ranges]
    for deal in product(*(Range(text).by_combo().items() for text in ranges)):
        holes = [parse_cards(name) for name, _ in deal]
        used = [*shown, *parse_cards(dead), *(card for hole in holes for card in hole)]
        if len(set(used)) < len(used):
            continue
        boards = np.array([shown + rest for rest in combinations(set(range(52)) - set(used), 5 - len(shown))])
        values = np.array([hand_strengths(np.hstack([boards, np.tile(hole, (len(boards), 1))])) for hole in holes])
        best = values == values.max(axis=0)
        winners = best.sum(axis=0)
        outcomes = np.mean([best / winners, best & (winners == 1), best & (winners > 1), np.ones(best.shape)], axis=2)
        weighted = math.prod(weight for _, weight in deal) * outcomes.T
        totals += weighted
        for player, (name, _) in enumerate(deal):
            each[player][name] = each[player].get(name, 0) + weighted[player]
    return (totals[:, :3] / totals[:, 3:]).T, [{name: x[0] / x[3] for name, x in own.items()} for own in each]
