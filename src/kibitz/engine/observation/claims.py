"""What a choice proves about the mover's hand, from the public claims in a traced module's log."""

from __future__ import annotations

from kibitz.engine.observation.tracing import KIND, MOVED, SOURCE, SPECTATOR, TARGET, VALUE, Projection
from kibitz.engine.runtime.abi import (
    CLAIM_HAND,
    CLAIM_MASKS,
    CLAIM_SHOWS,
    CLAIMED,
    RECORD_HEADER,
    TRACE_AT,
    TRACE_LENGTH,
)
from kibitz.engine.runtime.calls import Ints, Words, hot_kernel, long_word


@hot_kernel
def read_claims(sight: Projection, row: int, work: Words, at: int, copies: Ints, sets: Ints) -> int:
    """Read the claims on one hand that start at ``at``, and return where they end.

    Of the two ``sets``, the first becomes the cards that the hand laid face up. The second becomes those that every
    statement which fits them would rule out of the hand, as it was before the choice.
    """
    hand, shown, absent = work[at + RECORD_HEADER + CLAIM_HAND], sets[0], sets[1]
    words = len(shown)
    for word in range(words):
        shown[word], absent[word] = 0, -1
    for index in range(sight.counts[row]):
        event = sight.events[row, index]
        if event[KIND] == MOVED and event[SOURCE] == hand and event[TARGET] >= 0:
            for word in range(words if sight.table.viewers[0, event[TARGET]] >> SPECTATOR & 1 else 0):
                shown[word] |= copies[event[VALUE], word]
    while at < TRACE_AT + work[TRACE_LENGTH] and work[at] == CLAIMED and work[at + RECORD_HEADER + CLAIM_HAND] == hand:
        masks, fits = at + RECORD_HEADER + CLAIM_MASKS, work[at + RECORD_HEADER + CLAIM_SHOWS] == 0
        for word in range(words):
            fits |= shown[word] & long_word(work, masks + 2 * (words + word)) != 0
        for word in range(words if fits else 0):
            absent[word] &= long_word(work, masks + 2 * word)
        at += RECORD_HEADER + work[at + 1]
    return at
