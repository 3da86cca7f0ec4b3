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

These two do nothing unless the module is traced:

``option_facts(facts, work)``
    Two 32-bit words for each listed option: its statement, and the face of the last card that it picks in sight, or -1.
``standings(state, work)``
    Score the game as if it were over, which spoils the state for play. Returns 0, or a failure.
"""

FUNCTIONS = ("reset", "run", "option_keys", "redeal", "refill", "option_facts", "standings")
RESET, RUN, OPTION_KEYS, REDEAL, REFILL, OPTION_FACTS, STANDINGS = range(len(FUNCTIONS))

FACT_STATEMENT, FACT_CARD = range(2)

START, LIST = -2, -1
DEAL = -1
"""A step is what one run does. It has the number of the choice that starts it, or this if it starts the game."""
OVER, UNFINISHED, STOPPED, MISUSED = 0, -1, -2, -3
FIRST_FAILURE = -4
"""Failure site n returns ``FIRST_FAILURE - n``."""

# The start of a state, in 32-bit words. The first three fields take two words each.
KEY, LUCK, OPTIONS_SEEN, DECISIONS, CHOICE, MOVER, LINEUP, SCORES = 0, 2, 4, 6, 7, 8, 9, 10

# The start of a work buffer, in 32-bit words. Another thread may set the first, STOP, to end a run early.
STOP, FUEL, LISTED, LISTED_CHOICE, ACTED, DEPTH, TAG, TRACE_LENGTH, TOUCHED = 0, 1, 2, 3, 4, 5, 6, 8, 9
WORK_HEADER_BYTES = 64

# A traced module logs what each ``run`` did, in 32-bit words straight after the header, with every card face up. A
# record is its kind, its length and that many words. A TRACE_LENGTH above TRACE_WORDS means that the log is incomplete.
TRACE_AT, TRACE_WORDS, RECORD_HEADER = WORK_HEADER_BYTES // 4, 1 << 21, 2
CARDS_CHANGED, SHUFFLED, STORED, STORED_MAP, REGROUPED, CLAIMED = range(6)
"""CARDS_CHANGED ends every action: for each pile that it touched, the pile, its size and its cards. Piles of kind
``mem`` are numbered after the real ones. SHUFFLED: a pile, if everyone sees that. STORED: a slot and its new value.
STORED_MAP: the part of the state that holds point maps. REGROUPED: the lineup.

CLAIMED, once for each statement of the choice and each hand that it reads: the hand, a flag and two card masks. If
that statement was the one chosen, the hand held none of the first mask. With the flag, it would also have shown a card
of the second.
"""
CLAIM_HAND, CLAIM_SHOWS, CLAIM_MASKS = range(3)
