"""A playout policy that a tree search learns afresh at each decision, from its own simulations.

With hidden hands the tree stays shallow, and uniformly random playouts leave it no better than flat Monte Carlo. So
playouts draw an option in proportion to two weights: one for the seat and the option, and one for those after the
move before (the contexts of N-gram sampling: Powley, Whitehouse and Cowling, 2013). The weights follow the policy
gradient (Williams, 1992), which, unlike an average result, does not confuse playing a card with being dealt it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kibitz.agents._search.rollouts import Mind
from kibitz.engine.runtime.abi import LIST, MOVER, OPTION_KEYS, RUN
from kibitz.engine.runtime.calls import Floats, Ints, below, call, derive, inner_kernel

_PLACES = 1 << 13  # For each kind of weight. Contexts that collide share one.
_TRAIL = 4096
_RATES = (0.2, 0.6)
_LIGHTEST, _HEAVIEST = 1e-6, 1e6
_SIDE = 2


class Habits(NamedTuple):
    """The trail has a row for each option that the last playout met at a decision that was not forced."""

    weights: Floats
    trail: Ints  # [row, 3]: the places of its two weights, and the side that chose
    pulls: Floats  # 1 if it was chosen, less its probability


def new_habits() -> Habits:
    return Habits(np.zeros(2 * _PLACES), np.zeros((_TRAIL, 3), np.int64), np.zeros(_TRAIL))


@inner_kernel
def forget(habits: Habits) -> None:
    for place in range(len(habits.weights)):
        habits.weights[place] = 1.0


@inner_kernel
def play_out(mind: Mind, habits: Habits, count: int, last_move: int, limit: int, key: int) -> tuple[int, int]:
    """Finish the imagined game, whose last run gave ``count``. Returns the final status and the trail's length."""
    rows = 0
    while count > 0 and rows + count <= _TRAIL:
        call(mind.addresses[OPTION_KEYS], mind.imagined, mind.work, 0, 0, 0)
        chosen = 0
        if count > 1:
            mover, total = mind.state[MOVER], 0.0
            for row in range(rows, rows + count):
                name = derive(mind.imagined[row - rows], mover)
                alone, in_reply = name & _PLACES - 1, _PLACES + ((name ^ last_move) >> 20 & _PLACES - 1)
                habits.trail[row, 0], habits.trail[row, 1], habits.trail[row, _SIDE] = (
                    alone,
                    in_reply,
                    mind.sides[mover],
                )
                habits.pulls[row] = habits.weights[alone] * habits.weights[in_reply]
                total += habits.pulls[row]
            rest, scale = below(derive(key, rows), 1 << 32) / 2.0**32, -1 / total
            for row in range(rows, rows + count):
                habits.pulls[row] *= scale
                rest += habits.pulls[row]
                chosen += rest >= 0
            chosen = min(chosen, count - 1)
            habits.pulls[rows + chosen] += 1
            rows += count
        last_move = mind.imagined[chosen]
        count = call(mind.addresses[RUN], mind.state, mind.work, chosen, 0, limit)
    return call(mind.addresses[RUN], mind.state, mind.work, LIST, -1, limit) if count > 0 else count, rows


@inner_kernel
def learn(habits: Habits, rows: int, surprises: Floats) -> None:
    """Make the last playout's moves likelier for each side that did better than expected, and rarer for the others."""
    for row in range(rows):
        gradient = surprises[habits.trail[row, _SIDE]] * habits.pulls[row]
        for kind in range(2):
            step, place = gradient * _RATES[kind], habits.trail[row, kind]
            # The exponential of a small step, to second order.
            habits.weights[place] = min(max(habits.weights[place] * (1 + step + step * step / 2), _LIGHTEST), _HEAVIEST)
