"""Deals of the unseen cards that fit what a seat knows.

One fitting deal is found by bipartite matching, without looking at the true one. Further deals come from a Markov
chain of swaps and three-card rotations, whose limit is uniform over the deals that fit.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.agents._belief.knowledge import Knowledge, contains, pile_word
from kibitz.engine.runtime.abi import LINEUP, REFILL
from kibitz.engine.runtime.calls import Ints, Words, below, bit_count, call, derive, inner_kernel, lean_kernel

_WARM_UP_SWEEPS = 8


class Sampler(NamedTuple):
    """A slot is one hidden position: the hidden piles in order, each from the bottom."""

    sets: Ints  # [slot, word]
    cards: Ints  # The card in each slot.
    free: Ints  # The slots that could hold more than one card.
    stretches: Ints  # [n, 2]: the slots of each pile whose order is unknown and can matter
    counts: Ints  # How many slots, free slots and stretches there are.
    search: Ints  # [3, card]: the matching's slot of each card, its queue, and the slot that reached each card
    dealt: NDArray[np.uint8]


def new_sampler(cards: int, words: int) -> Sampler:
    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    return Sampler(
        ints(cards, words),
        ints(cards),
        ints(cards),
        ints(cards, 2),
        ints(3),
        ints(3, cards + 1),
        np.zeros(cards, np.uint8),
    )


@lean_kernel
def prepare(sampler: Sampler, known: Knowledge, state: Words, seat: int, key: int) -> bool:
    """Start a chain for this seat. False if no deal fits, which sound knowledge never causes."""
    row, viewers, unseen = known.rows[seat], known.viewers[state[LINEUP]], known.spare[2]
    for word in range(len(unseen)):
        unseen[word] = 0
        for pile in range(len(viewers)):
            unseen[word] |= 0 if viewers[pile] >> seat & 1 else pile_word(known, state, pile, word)
    slots = free = stretches = 0
    for pile in range(len(viewers)):
        if pile < known.ordered_piles and known.loose[row, pile] > 1:
            sampler.stretches[stretches, 0], sampler.stretches[stretches, 1] = slots, known.loose[row, pile]
            stretches += 1
        for position in range(known.sizes[row, pile]):
            width = 0
            for word in range(len(unseen)):
                sampler.sets[slots, word] = known.sets[row, pile, position, word] & unseen[word]
                width += bit_count(sampler.sets[slots, word])
            sampler.free[free] = slots
            free, slots = free + (width > 1), slots + 1
    sampler.counts[0], sampler.counts[1], sampler.counts[2] = slots, free, stretches
    for card in range(len(sampler.cards)):
        sampler.search[0, card] = -1
    for slot in range(slots):
        if not _augment(sampler, slot, derive(key, slot)):
            return False
    for sweep in range(_WARM_UP_SWEEPS):
        _sweep(sampler, derive(key, -1 - sweep))
    return True


@inner_kernel
def _augment(sampler: Sampler, slot: int, key: int) -> bool:
    """Give a slot a card, passing cards along a shortest chain of other slots if need be."""
    holder, queue, reached_by = sampler.search[0], sampler.search[1], sampler.search[2]
    deck = len(sampler.cards)
    for card in range(deck):
        reached_by[card] = -1
    queue[0], head, tail, offset = slot, 0, 1, below(key, deck)
    while head < tail:
        for step in range(deck):
            card = step + offset - (deck if step + offset >= deck else 0)
            if reached_by[card] < 0 and contains(sampler.sets[queue[head]], card):
                reached_by[card] = queue[head]
                if holder[card] < 0:
                    while True:
                        taker = reached_by[card]
                        holder[card] = taker
                        card, sampler.cards[taker] = sampler.cards[taker], card
                        if taker == slot:
                            return True
                queue[tail] = holder[card]
                tail += 1
        head += 1
    return False


@inner_kernel
def _sweep(sampler: Sampler, key: int) -> None:
    sets, cards, free, count = sampler.sets, sampler.cards, sampler.free, sampler.counts[1]
    for index in range(count):
        bits = derive(key, index)
        a, b, c = free[index], free[below(bits, count)], free[below(bits << 20, count)]
        if (
            b != c
            and a != b
            and a != c
            and contains(sets[a], cards[b]) & contains(sets[b], cards[c]) & contains(sets[c], cards[a])
        ):
            cards[a], cards[b], cards[c] = cards[b], cards[c], cards[a]
        b = free[below(bits << 40, count)]
        if contains(sets[a], cards[b]) & contains(sets[b], cards[a]):
            cards[a], cards[b] = cards[b], cards[a]


@inner_kernel
def deal(sampler: Sampler, addresses: Ints, state: Words, seat: int, key: int) -> None:
    """Replace the cards that the seat cannot see by the chain's next deal, and rekey all later chance."""
    _sweep(sampler, derive(key, 0))
    dealt, stream = sampler.dealt, derive(key, -1)
    for slot in range(sampler.counts[0]):
        dealt[slot] = sampler.cards[slot]
    for stretch in range(sampler.counts[2]):
        first = sampler.stretches[stretch, 0]
        for last in range(first + 1, first + sampler.stretches[stretch, 1]):
            other = first + below(derive(stream, last), last - first + 1)
            dealt[last], dealt[other] = dealt[other], dealt[last]
    call(addresses[REFILL], state, dealt, seat, key, 0)
