"""What each seat can know about the cards that it does not see, kept up from the traced module's events.

For every hidden card, a seat has the set of cards that it may be. The sets of a pile are in the pile's order, except
that the lowest ``loose`` of them could be in any order. Whatever is not certain widens a set, so the true deal always
stays possible; and no set depends on anything that the seat has not seen. Backs are public, so a set never mixes them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kibitz._core.errors import KibitzError
from kibitz.engine.runtime import Layout, bit_set
from kibitz.engine.runtime.abi import CLAIMED, EVENT_WORDS, LINEUP, MOVED, REGROUPED, SCRAMBLED, UNSEEN
from kibitz.engine.runtime.calls import Ints, Words, bit_count, inner_kernel, long_word

_MAX_BYTES = 500_000_000


class Knowledge(NamedTuple):
    """Sets of cards are rows of 64-bit words. Seats that do not infer have no row: ``rows`` is -1 for them."""

    rows: Ints
    sets: Ints  # [row, pile, position, word]
    sizes: Ints  # [row, pile]
    loose: Ints  # [row, pile]
    viewers: Ints  # [lineup, pile]: the bit set of the seats that see it
    same_back: Ints  # [card, word]
    setup: Words  # The setup's deal, as events.
    spare: Ints  # [3, word]
    ordered_piles: int
    masks_at: int  # Where a state has its piles' masks, in 32-bit words.


def new_knowledge(layout: Layout, inferring: list[bool]) -> Knowledge:
    program, piles, words = layout.program, layout.real.piles, layout.mask_bits // 64
    shape = (sum(inferring), len(piles), layout.card_count, words)
    if 8 * np.prod(shape) > _MAX_BYTES:
        raise KibitzError(f"{program.title} has too many locations to infer in: over the limit of {_MAX_BYTES:,} bytes")
    backs = {
        back: bit_set(n for n, card in enumerate(program.cards) if card.back == back)
        for back in {card.back for card in program.cards}
    }
    same_back = [[backs[card.back] >> 64 * word & 2**64 - 1 for word in range(words)] for card in program.cards]
    setup = [
        (MOVED, card, -1, UNSEEN, piles.index(pile), position, *[0] * (4 * words))
        for pile, cards in program.deal
        for position, card in enumerate(cards)
    ]
    return Knowledge(
        np.where(inferring, np.cumsum(inferring) - 1, -1).astype(np.int64),
        np.zeros(shape, np.int64),
        np.zeros(shape[:2], np.int64),
        np.zeros(shape[:2], np.int64),
        np.array(layout.viewers, np.int64).reshape(-1, len(piles)),
        np.array(same_back, np.uint64).view(np.int64),
        np.array(setup, np.int32),
        np.zeros((3, words), np.int64),
        layout.real.ordered,
        layout.masks.offset // 4,
    )


@inner_kernel
def contains(cards: Ints, card: int) -> bool:
    return bool(cards[card >> 6] >> (card & 63) & 1)


@inner_kernel
def pile_word(known: Knowledge, state: Words, pile: int, word: int) -> int:
    """One word of the mask of a pile's true cards."""
    return long_word(state, known.masks_at + 2 * (pile * known.spare.shape[1] + word))


@inner_kernel
def begin(known: Knowledge, state: Words) -> None:
    """The setup is written in the rules, so everyone knows where each card starts."""
    for row in range(len(known.sizes)):
        for pile in range(known.sizes.shape[1]):
            known.sizes[row, pile] = known.loose[row, pile] = 0
    observe(known, state, known.setup, len(known.setup))


@inner_kernel
def observe(known: Knowledge, state: Words, events: Words, count: int) -> None:
    """Learn from the events that led to this state."""
    complete = count <= len(events)
    for index in range(count if complete else 0):
        complete &= events[index, 0] != REGROUPED
    viewers = known.viewers[state[LINEUP]]
    for seat in range(len(known.rows)):
        row = known.rows[seat]
        if row >= 0 and not complete:
            _forget(known, state, seat, viewers)
        for index in range(count if row >= 0 and complete else 0):
            kind, pile = events[index, 0], events[index, 2]
            if kind == MOVED:
                _moved(known, seat, viewers, events[index])
            elif kind == SCRAMBLED:
                known.loose[row, pile] = known.sizes[row, pile]
            elif index == 0 or events[index - 1, 2] != pile:
                _believe(known, row, viewers, events[:count], pile)


@inner_kernel
def _forget(known: Knowledge, state: Words, seat: int, viewers: Ints) -> None:
    row = known.rows[seat]
    for pile in range(len(viewers)):
        size = 0
        for card in range(0 if viewers[pile] >> seat & 1 else len(known.same_back)):
            if pile_word(known, state, pile, card >> 6) >> (card & 63) & 1:
                for word in range(known.spare.shape[1]):
                    known.sets[row, pile, size, word] = known.same_back[card, word]
                size += 1
        known.sizes[row, pile] = known.loose[row, pile] = size


@inner_kernel
def _believe(known: Knowledge, row: int, viewers: Ints, events: Words, hand: int) -> None:
    """Rule out of a hand what every statement that fits the cards it showed would rule out."""
    shown, absent, everyone = known.spare[0], known.spare[1], (1 << len(known.rows)) - 1
    words = len(shown)
    for word in range(words):
        shown[word], absent[word] = 0, -1
    for index in range(len(events)):
        event = events[index]
        if event[0] == MOVED and event[2] == hand and viewers[event[4]] == everyone:
            shown[event[1] >> 6] |= 1 << (event[1] & 63)
    for index in range(len(events)):
        event = events[index]
        if event[0] == CLAIMED and event[2] == hand:
            fits = event[1] == 0
            for word in range(words):
                fits |= shown[word] & long_word(event, EVENT_WORDS + 2 * (words + word)) != 0
            for word in range(words if fits else 0):
                absent[word] &= long_word(event, EVENT_WORDS + 2 * word)
    for position in range(known.sizes[row, hand]):
        for word in range(words):
            known.sets[row, hand, position, word] &= ~absent[word]


@inner_kernel
def _moved(known: Knowledge, seat: int, viewers: Ints, event: Words) -> None:
    row, card, source, target = known.rows[seat], event[1], event[2], event[4]
    from_sight, into_sight = source < 0 or viewers[source] >> seat & 1, viewers[target] >> seat & 1
    moving = known.spare[0]
    for word in range(len(moving)):
        if from_sight or into_sight:
            moving[word] = 1 << (card & 63) if word == card >> 6 else 0
        else:
            moving[word] = known.same_back[card, word]
    if not from_sight:
        _take(known, row, source, event[3], into_sight != 0)
        for pile in range(len(viewers) if into_sight else 0):
            for position in range(known.sizes[row, pile]):
                known.sets[row, pile, position, card >> 6] &= ~moving[card >> 6]
    if not into_sight:
        _put(known, row, target, event[5])


@inner_kernel
def _take(known: Knowledge, row: int, pile: int, position: int, seen: bool) -> None:
    """Remove a card that is one of ``spare[0]``, and narrow that to what the pile could have given."""
    sets, moving, union = known.sets[row, pile], known.spare[0], known.spare[1]
    size, words = known.sizes[row, pile], len(moving)
    if position == UNSEEN:
        known.loose[row, pile] = size
    if position < known.loose[row, pile]:
        # Any of several cards may have left. One set goes, and the others widen to cover for it.
        narrowest = 1 << 30
        for word in range(words):
            union[word] = 0
        for index in range(known.loose[row, pile]):
            if _meet(sets[index], moving):
                width = 0
                for word in range(words):
                    union[word] |= sets[index, word]
                    width += bit_count(sets[index, word])
                if width < narrowest:
                    position, narrowest = index, width
        for word in range(words if seen else 0):
            union[word] = sets[position, word]
        for index in range(known.loose[row, pile]):
            for word in range(words if _meet(sets[index], moving) else 0):
                sets[index, word] |= union[word]
        known.loose[row, pile] -= 1
    for word in range(words):
        moving[word] &= sets[position, word]
        for index in range(position, size - 1):
            sets[index, word] = sets[index + 1, word]
    known.sizes[row, pile] = size - 1


@inner_kernel
def _put(known: Knowledge, row: int, pile: int, position: int) -> None:
    sets, size = known.sets[row, pile], known.sizes[row, pile]
    if position == UNSEEN:
        known.loose[row, pile], position = size + 1, size
    elif position < known.loose[row, pile]:
        known.loose[row, pile] += 1
    for word in range(sets.shape[1]):
        for index in range(size, position, -1):
            sets[index, word] = sets[index - 1, word]
        sets[position, word] = known.spare[0, word]
    known.sizes[row, pile] = size + 1


@inner_kernel
def _meet(first: Ints, second: Ints) -> bool:
    shared = 0
    for word in range(len(first)):
        shared |= first[word] & second[word]
    return shared != 0
