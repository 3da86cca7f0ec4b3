"""Showdowns of random deals, by sequential importance sampling.

Each player in turn draws from what the earlier ones left of their range. That alone would favour the earlier
players, so a deal is weighted by the product of the shares that were left. Starting afresh after each clash would
need no weights, but all but never ends when several narrow ranges overlap.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from kibitz._core.jit import kernel
from kibitz._core.jobs.threads import Threads
from kibitz.poker._cards.cards import CARD_MASKS, COMBO_CARDS, COMBO_MASKS
from kibitz.poker._cards.strength import strength
from kibitz.poker._equity.tallies import (
    MET,
    POTS,
    SAMPLED_TALLIES,
    SQUARE_POTS,
    SQUARE_POTS_SQUARED,
    SQUARES,
    TIED,
    WON,
)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_DEALS_A_BATCH = 100_000
_MAX_EMPTY_BATCHES = 5  # Batches without one whole deal, after which there is taken to be none.
_TRIES = 24
_CANCELLATION = 1e-6  # A smaller share of a range is summed afresh, since subtraction has lost its digits.


class _Ranges(NamedTuple):
    """Player p has hands ``starts[p]:starts[p + 1]``, the likeliest of weight 1."""

    starts: Integers
    masks: Integers
    cards: Integers
    weights: Floats
    pairs: Floats
    """By player, the share of their range in each two cards."""
    holding: Floats
    """By player, the share that holds each card."""


class _Table(NamedTuple):
    deck: Integers
    board: int
    to_come: int


def sample(weights: Floats, board: int, dead: int, samples: int, seed: int, threads: Threads) -> Floats:
    """For each player, the sums over deals that `tallies` names."""
    order = np.argsort(np.count_nonzero(weights, axis=1), kind="stable")
    weights = weights[order]
    pairs = np.zeros((len(weights), 52, 52))
    pairs[:, COMBO_CARDS[:, 0], COMBO_CARDS[:, 1]] = weights / weights.sum(axis=1, keepdims=True)
    pairs += pairs.transpose(0, 2, 1)
    owners, combos = np.nonzero(weights)
    starts = np.searchsorted(owners, np.arange(len(weights) + 1))
    ranges = _Ranges(
        starts, COMBO_MASKS[combos], COMBO_CARDS[combos], weights[owners, combos], pairs, pairs.sum(axis=2)
    )
    table = _Table(CARD_MASKS[CARD_MASKS & (board | dead) == 0], board, 5 - board.bit_count())

    def work(start: int) -> Floats:
        sums = np.zeros((len(weights), SAMPLED_TALLIES))
        state = np.random.SeedSequence([seed, start]).generate_state(1, u64)[0]
        _add_samples(ranges, table, min(_DEALS_A_BATCH, samples - start), state, sums)
        return sums

    total = np.zeros((len(weights), SAMPLED_TALLIES))
    for done, sums in enumerate(threads.map("Sampling deals", work, range(0, samples, _DEALS_A_BATCH)), 1):
        total[order] += sums
        if done == _MAX_EMPTY_BATCHES and not total.any():
            break
    return total


@kernel(forceinline=True)
def _draw(state: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014): the next state and a number in [0, 1)."""
    state += u64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return state, np.int64((bits ^ (bits >> u64(31))) >> u64(11)) * 2.0**-53


@kernel
def _add_samples(ranges: _Ranges, table: _Table, samples: int, state: Any, sums: Floats) -> None:
    starts, masks, cards, weights, pairs, holding = ranges
    deck, board, to_come = table
    players = len(pairs)
    dealt, hands, values = np.empty(2 * players, np.int64), np.empty(players, np.int64), np.empty(players, np.int64)
    for _ in range(samples):
        used, weight = 0, 1.0
        for player in range(players):
            first, end = starts[player], starts[player + 1]
            left = 1.0
            for i in range(2 * player):
                card = np.uint32(dealt[i])
                left -= holding[player, card]
                for j in range(i):
                    left += pairs[player, card, np.uint32(dealt[j])]
            chosen = -1
            for _ in range(_TRIES if left > _CANCELLATION else 0):
                state, chance = _draw(state)
                place = chance * (end - first)
                hand = first + int(place)
                if not masks[hand] & used and place - int(place) < weights[hand]:
                    chosen = hand
                    break
            if chosen < 0:
                left = 0.0
                for hand in range(first, end):
                    if not masks[hand] & used:
                        share = pairs[player, cards[hand, 0], cards[hand, 1]]
                        left += share
                        state, chance = _draw(state)
                        if chance * left < share:
                            chosen = hand
            weight *= left
            if chosen < 0:
                break
            hands[player], dealt[2 * player], dealt[2 * player + 1] = masks[chosen], cards[chosen, 0], cards[chosen, 1]
            used |= masks[chosen]
        if weight == 0:
            continue
        whole, missing = board, to_come
        while missing:
            state, chance = _draw(state)
            fresh = deck[int(chance * len(deck))] & ~(used | whole)
            whole |= fresh
            missing -= fresh != 0
        best = winners = 0
        for player in range(players):
            values[player] = strength(hands[player] | whole)
            best = max(best, values[player])
        for player in range(players):
            winners += values[player] == best
        for player in range(players):
            paid = weight * (values[player] == best)
            pot = paid / winners
            sums[player, MET] += weight
            sums[player, TIED if winners > 1 else WON] += paid
            sums[player, POTS] += pot
            sums[player, SQUARES] += weight * weight
            sums[player, SQUARE_POTS] += weight * pot
            sums[player, SQUARE_POTS_SQUARED] += pot * pot
