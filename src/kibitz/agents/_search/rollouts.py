"""What both searches share: imagining a deal, taking an option in it, and valuing a finished game."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kibitz._core.jit import kernel
from kibitz.agents._belief.sampling import Sampler, deal, new_sampler
from kibitz.engine.runtime.abi import DECISIONS, LIST, OPTION_KEYS, OVER, REDEAL, RUN, SCORES, STOP, UNFINISHED
from kibitz.engine.runtime.calls import Floats, Ints, Words, call, copy_words, derive, hot_kernel, inner_kernel
from kibitz.engine.runtime.native import NativeCode
from kibitz.rules.limits import OPTIONS

PLAYED, CUT, FAILED = range(3)
"""The tallies of rollouts: all of them, those that reached their cap, and those in which a rule failed."""

_DEALS_TRIED = 20
_NO_SUCH_OPTION = -(2**40)


class Mind(NamedTuple):
    """One thread's room for thinking. A searcher reads the true state only to copy it and deal it again."""

    addresses: Ints
    state: Words
    work: Words
    sampler: Sampler
    sides: Ints  # The side of each seat.
    weights: Floats  # What each seat's score adds to its side's, for which more is better.
    payoffs: Floats  # By side, for the last rollout.
    scores: Floats
    keys: Ints  # Of the true options.
    names: Ints  # Of the true options: the key, and which of the options with that key it is.
    imagined: Ints  # The keys of the options in an imagined game.
    totals: Floats  # [option, side]
    visits: Floats
    tallies: Ints
    cap: int


def new_mind(native: NativeCode, cap: int) -> Mind:
    program = native.layout.program
    sides, weights = np.zeros(program.players, np.int64), np.zeros(program.players)
    for number, side in enumerate(program.sides):
        sides[list(side)], weights[list(side)] = number, (1 if program.highest_wins else -1) / len(side)
    return Mind(
        native.addresses,
        native.new_state().view(np.int32),
        native.new_work().view(np.int32),
        new_sampler(len(program.cards), native.layout.mask_bits // 64),
        sides,
        weights,
        np.zeros(len(program.sides)),
        np.zeros(len(program.sides)),
        np.zeros(OPTIONS, np.int64),
        np.zeros(OPTIONS, np.int64),
        np.zeros(OPTIONS, np.int64),
        np.zeros((OPTIONS, len(program.sides))),
        np.zeros(OPTIONS),
        np.zeros(3, np.int64),
        cap,
    )


@inner_kernel
def name_options(mind: Mind, state: Words) -> int:
    """Count the options, and name them in a way that does not depend on their order, which unseen cards can change."""
    copy_words(mind.state, state)
    count = call(mind.addresses[RUN], mind.state, mind.work, LIST, 0, state[DECISIONS] + 1)
    call(mind.addresses[OPTION_KEYS], mind.keys, mind.work, 0, 0, 0)
    for option in range(count):
        mind.names[option] = derive(mind.keys[option], _repeats(mind.keys, option))
        mind.visits[option] = 0
        for side in range(len(mind.payoffs)):
            mind.totals[option, side] = 0
    return count


@inner_kernel
def _repeats(keys: Ints, option: int) -> int:
    repeats = 0
    for earlier in range(option):
        repeats += keys[earlier] == keys[option]
    return repeats


@kernel(_nrt=False, forceinline=True)
def imagine(mind: Mind, state: Words, seat: int, infer: bool, key: int) -> None:
    """Make ``mind.state`` a game that this seat cannot tell from the true one."""
    copy_words(mind.state, state)
    if infer:
        deal(mind.sampler, mind.addresses, mind.state, seat, key)
    else:
        call(mind.addresses[REDEAL], mind.state, mind.work, seat, key, 0)


@hot_kernel
def take_option(mind: Mind, state: Words, seat: int, infer: bool, option: int, key: int, random_seats: int) -> int:
    """Imagine a game that has this option, take it, and play on. Returns the status of the run."""
    limit = state[DECISIONS] + mind.cap
    for attempt in range(_DEALS_TRIED):
        imagine(mind, state, seat, infer, derive(key, attempt))
        count = call(mind.addresses[RUN], mind.state, mind.work, LIST, 0, limit)
        call(mind.addresses[OPTION_KEYS], mind.imagined, mind.work, 0, 0, 0)
        skip = _repeats(mind.keys, option)
        for index in range(count):
            if mind.imagined[index] == mind.keys[option]:
                if skip == 0:
                    return call(mind.addresses[RUN], mind.state, mind.work, index, random_seats, limit)
                skip -= 1
    return _NO_SUCH_OPTION


@hot_kernel
def settle(mind: Mind, status: int) -> bool:
    """Set ``payoffs`` to each side's scaled rank, or with one side to its score. False if there is no result.

    A game that did not end is a tie, worth a half. A rule can fail in an imagined game without being wrong, since
    the deal may contradict what has happened.
    """
    sides = len(mind.payoffs)
    mind.tallies[PLAYED] += 1
    for side in range(sides):
        mind.payoffs[side], mind.scores[side] = 0.5, 0.0
    if status != OVER:
        mind.tallies[CUT if status == UNFINISHED else FAILED] += 1
        return sides > 1
    for seat in range(len(mind.sides)):
        mind.scores[mind.sides[seat]] += mind.weights[seat] * mind.state[SCORES + seat]
    for side in range(sides):
        better = 0
        for other in range(sides):
            better += mind.scores[other] > mind.scores[side] + 1e-9
        mind.payoffs[side] = (sides - 1 - better) / (sides - 1) if sides > 1 else mind.scores[side]
    return True


@inner_kernel
def credit(mind: Mind, option: int) -> None:
    mind.visits[option] += 1
    for side in range(len(mind.payoffs)):
        mind.totals[option, side] += mind.payoffs[side]


@inner_kernel
def estimate(mind: Mind, option: int, side: int) -> float:
    """An option's mean payoff. One that has no result is worse than any that has."""
    return mind.totals[option, side] / mind.visits[option] if mind.visits[option] else -np.inf


@inner_kernel
def stopped(mind: Mind) -> bool:
    return bool(mind.work[STOP])
