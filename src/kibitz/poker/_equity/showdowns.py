"""Exact showdowns over every run-out: two ranges in linear time, or any number of players deal by deal.

Both give a function from boards to *tallies*, of shape (players, 4, 1326): for each combination, the weight of the
showdowns that it takes part in, wins alone and ties, and the weight of the pots that it gets.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy import int32 as i32
from numpy.typing import NDArray

from kibitz._core.jit import kernel
from kibitz._core.jobs.threads import Threads
from kibitz.poker._cards.cards import COMBO_CARDS, COMBO_MASKS, COMBOS
from kibitz.poker._cards.strength import strength
from kibitz.poker._equity.tallies import MET, POTS, TALLIES, TIED, WON

Floats = NDArray[np.float64]
Masks = NDArray[np.int64]

_TASK = "Dealing every board"
_BLOCKED = 2**31 - 1  # Above every strength.
_POT = math.lcm(*range(1, 10))
_WEAKER, _NO_STRONGER, _POSSIBLE = range(3)
_BLOCK = 512
_HANDS_A_BATCH = 200_000
_COMPARISONS_A_BATCH = 100_000_000


def runouts(deck: Masks, count: int) -> Masks:
    """Every set of ``count`` of the cards in ``deck``."""
    sets = np.zeros(1, np.int64)
    for size in range(count):
        # The sets that use only the first n cards come first, so each card extends a prefix.
        sets = np.concatenate([sets[: math.comb(n, size)] | card for n, card in enumerate(deck)])
    return sets


def two_ranges(weights: Floats, threads: Threads) -> Callable[[Masks], Floats]:
    """Sort the hands on each board, then sweep them upwards with a running weight for each card."""
    combos = np.flatnonzero(weights.any(axis=0))
    masks, cards, own = COMBO_MASKS[combos], COMBO_CARDS[combos], np.ascontiguousarray(weights[:, combos].T)

    def work(batch: Masks) -> Floats:
        keys = np.empty((len(batch), len(combos)), np.int64)
        _fill_keys(batch, masks, keys)
        keys.sort(axis=1)
        sums = np.zeros((len(combos), 3, 2))
        _sweep(keys, cards, own, sums)
        return sums

    def tally(boards: Masks) -> Floats:
        step = max(1, _HANDS_A_BATCH // len(combos))
        sums = sum(threads.map(_TASK, work, [boards[start : start + step] for start in range(0, len(boards), step)]))
        below, up_to, met = np.transpose(sums, (1, 2, 0))[:, ::-1] * own.T
        tallies = np.zeros((2, TALLIES, COMBOS))
        tallies[:, :, combos] = np.stack([met, below, up_to - below, (below + up_to) / 2], axis=1)
        return tallies

    return tally


@kernel
def _fill_keys(boards: Masks, masks: Masks, keys: Masks) -> None:
    for row in range(len(boards)):
        board = boards[row]
        for hand in range(len(masks)):
            value = strength(masks[hand] | board)
            keys[row, hand] = np.int64(_BLOCKED if masks[hand] & board else value) << 32 | hand


@kernel
def _sweep(keys: Masks, cards: Masks, weights: Floats, sums: Floats) -> None:
    """Add to ``sums[hand, :, player]`` that player's weight in hands that are weaker, no stronger, and possible."""
    size = keys.shape[1]
    holding = np.empty((52, 2))
    for row in range(len(keys)):
        holding[:] = 0.0
        first = second = 0.0
        start = 0
        while start < size and keys[row, start] >> 32 != _BLOCKED:
            end, value = start, keys[row, start] >> 32
            while end < size and keys[row, end] >> 32 == value:
                hand = np.uint32(keys[row, end])
                high, low = np.uint32(cards[hand, 0]), np.uint32(cards[hand, 1])
                sums[hand, _WEAKER, 0] += first - holding[high, 0] - holding[low, 0]
                sums[hand, _WEAKER, 1] += second - holding[high, 1] - holding[low, 1]
                end += 1
            for place in range(start, end):
                hand = np.uint32(keys[row, place])
                first += weights[hand, 0]
                second += weights[hand, 1]
                for card in range(2):
                    holding[np.uint32(cards[hand, card]), 0] += weights[hand, 0]
                    holding[np.uint32(cards[hand, card]), 1] += weights[hand, 1]
            _add_unblocked(keys[row, start:end], cards, weights, holding, (first, second), sums, _NO_STRONGER)
            start = end
        _add_unblocked(keys[row, :start], cards, weights, holding, (first, second), sums, _POSSIBLE)


@kernel(inline="always")
def _add_unblocked(
    keys: Masks, cards: Masks, weights: Floats, holding: Floats, totals: tuple[float, float], sums: Floats, slot: int
) -> None:
    """The hand itself holds both of its cards, so it is taken away twice and must be put back once."""
    first, second = totals
    for place in range(len(keys)):
        hand = np.uint32(keys[place])
        high, low = np.uint32(cards[hand, 0]), np.uint32(cards[hand, 1])
        sums[hand, slot, 0] += first - holding[high, 0] - holding[low, 0] + weights[hand, 0]
        sums[hand, slot, 1] += second - holding[high, 1] - holding[low, 1] + weights[hand, 1]


def every_deal(weights: Floats, deals: NDArray[np.int16], threads: Threads) -> Callable[[Masks], Floats]:
    """``deals`` has a combination for each player in each row."""
    players = len(weights)
    combos = np.flatnonzero(np.bincount(deals.ravel()))
    numbers = np.zeros(COMBOS, np.int16)
    numbers[combos] = np.arange(len(combos))
    chances = np.prod([weights[player, deals[:, player]] for player in range(players)], axis=0)
    masks, hands = COMBO_MASKS[combos], numbers[deals]

    def work(batch: tuple[Masks, slice]) -> Floats:
        boards, rows = batch
        sums = np.zeros((players, len(combos), TALLIES))
        _add_deals(boards, masks, hands[rows], chances[rows], sums)
        return sums

    def tally(boards: Masks) -> Floats:
        tallies = np.zeros((players, TALLIES, COMBOS))
        tallies[:, :, combos] = np.transpose(sum(threads.map(_TASK, work, _tiles(boards, deals, masks))), (0, 2, 1))
        return tallies

    return tally


def _tiles(boards: Masks, deals: NDArray[np.int16], masks: Masks) -> Sequence[tuple[Masks, slice]]:
    tall = _COMPARISONS_A_BATCH // (_BLOCK * deals.shape[1])
    wide = _BLOCK * max(1, _COMPARISONS_A_BATCH // (_BLOCK * (deals.size + 20 * len(masks))))
    return [
        (boards[board : board + wide], slice(deal, deal + tall))
        for board in range(0, len(boards), wide)
        for deal in range(0, len(deals), tall)
    ]


@kernel
def _add_deals(boards: Masks, masks: Masks, deals: NDArray[np.int16], chances: Floats, sums: Floats) -> None:
    """Each hand is evaluated once on a block of boards. The inner loops run along the block, and vectorise."""
    players = deals.shape[1]
    values = np.empty((len(masks), _BLOCK), i32)
    best, shares = np.empty(_BLOCK, i32), np.empty(_BLOCK, i32)
    for start in range(0, len(boards), _BLOCK):
        block = boards[start : start + _BLOCK]
        size = len(block)
        for hand in range(len(masks)):
            mask = masks[hand]
            for i in range(size):
                value = strength(block[i] | mask)
                values[hand, i] = _BLOCKED if block[i] & mask else value
        for deal in range(len(deals)):
            for i in range(size):
                best[i] = shares[i] = 0
            for player in range(players):
                hand = deals[deal, player]
                for i in range(size):
                    value, top, winners = values[hand, i], best[i], shares[i]
                    shares[i] = 1 if value > top else winners + (value == top)
                    best[i] = max(top, value)
            met = i32(0)
            for i in range(size):
                share = i32(np.float32(_POT) / np.float32(shares[i]))
                shares[i] = share if best[i] != _BLOCKED else 0
                met = i32(met + (best[i] != _BLOCKED))
            for player in range(players):
                hand = deals[deal, player]
                won = paid = pots = i32(0)
                for i in range(size):
                    share = i32(shares[i] * (values[hand, i] == best[i]))
                    won, paid, pots = i32(won + (share == _POT)), i32(paid + (share != 0)), i32(pots + share)
                chance = chances[deal]
                sums[player, hand, MET] += chance * met
                sums[player, hand, WON] += chance * won
                sums[player, hand, TIED] += chance * (paid - won)
                sums[player, hand, POTS] += chance * pots / _POT
