"""The contract between generated code and its callers.

Every exported function is ``int64 f(state*, buffer*, int64, int64, int64)``:

``reset(state, _, key)``
    The cards as setup leaves them.
``run(state, work, command, random_seats, limit)``
    START, LIST again, or apply the option with this index from the last listing in ``work``. Then play on, choosing
    at random for the seats in the bit set, until another seat must decide. Returns its number of options, or one
    of the statuses below. A game stops as UNFINISHED when ``limit`` decisions have been made.
``option_keys(keys, work)``
    A 64-bit key for each listed option: what it is, in terms that the mover can see. It means the same in a redeal.
``redeal(state, work, seat, key)``
    Deal the cards that the seat cannot see afresh, within their backs and their pools, and rekey all later chance.
``refill(state, cards, seat, key)``
    The same with the given cards (bytes), for the hidden piles in order, each from the bottom.
"""

FUNCTIONS = ("reset", "run", "option_keys", "redeal", "refill")
RESET, RUN, OPTION_KEYS, REDEAL, REFILL = range(len(FUNCTIONS))

START, LIST = -2, -1
OVER, UNFINISHED, STOPPED, MISUSED = 0, -1, -2, -3
FIRST_FAILURE = -4
"""Failure site n returns ``FIRST_FAILURE - n``."""

# The start of a state, in 32-bit words. The first three fields take two words each.
KEY, LUCK, OPTIONS_SEEN, DECISIONS, CHOICE, MOVER, LINEUP, SCORES = 0, 2, 4, 6, 7, 8, 9, 10

# The start of a work buffer, in 32-bit words. Another thread may set the first, STOP, to end a run early.
STOP, FUEL, LISTED, LISTED_CHOICE, ACTED, DEPTH, TAG, EVENT_COUNT = 0, 1, 2, 3, 4, 5, 6, 8
WORK_HEADER_BYTES = 64

# A traced module logs what each ``run`` did, straight after the header. An event is six 32-bit words (the kind, a
# card, the pile and position it left, the pile and position it reached) and then two card masks. A position of
# UNSEEN is one that onlookers cannot tell. A count above EVENT_CAPACITY means that the log is incomplete.
EVENT_CAPACITY = 4096
EVENT_WORDS = 6
UNSEEN = -1
MOVED, SCRAMBLED, CLAIMED, REGROUPED = range(4)
"""SCRAMBLED: the first pile was reordered. REGROUPED: the teams changed, and with them who sees what.

CLAIMED, once for each statement of the choice and each hand that it reads: if that statement was the one chosen, the
first pile held none of the first mask. If ``card`` is 1, it would also have shown a card of the second mask.
"""
