"""A playout policy that a tree search learns afresh at each decision, from its own simulations.

With hidden hands the tree stays shallow, and uniformly random playouts leave it no better than flat Monte Carlo. So
playouts draw an option in proportion to two weights: one for the seat and the option, and one for those after the
move before (the contexts of N-gram sampling: Powley, Whitehouse and Cowling, 2013). The weights follow the policy
gradient (Williams, 1992), which, unlike an average result, does not confuse playing a card with being dealt it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.agents._search.records import Workspace
from kibitz.engine.runtime.abi import CHOICE, LIST, MOVER, OPTION_KEYS, RUN
from kibitz.engine.runtime.calls import Floats, Ints, below, call, derive, hot_kernel, inner_kernel

Places = NDArray[np.uint32]

_PLACES = 1 << 13  # For each kind of weight. Contexts that collide share one.
_TRACE_ROWS = 4096
_RATE_ALONE, _RATE_IN_REPLY = 0.2, 0.6
_LIGHTEST, _HEAVIEST = 1e-6, 1e6


class PlayoutPolicy(NamedTuple):
    """The last four arrays are a trace, with an entry for each option that the last playout met and was not forced."""

    weights: Floats
    is_open: Ints  # By choice: whether everyone can tell which option was taken, and so may reply to it.
    alone: Places  # The places of the option's two weights
    in_reply: Places
    sides: Places  # The side that chose
    gradients: Floats  # 1 if it was chosen, less its probability


def new_playout_policy(is_open: Ints) -> PlayoutPolicy:
    alone, in_reply, sides = np.zeros((3, _TRACE_ROWS), np.uint32)
    return PlayoutPolicy(np.zeros(2 * _PLACES), is_open, alone, in_reply, sides, np.zeros(_TRACE_ROWS))


@inner_kernel
def reset_policy(policy: PlayoutPolicy) -> None:
    for place in range(len(policy.weights)):
        policy.weights[place] = 1.0


@hot_kernel
def play_out(
    space: Workspace, policy: PlayoutPolicy, count: int, last_move: int, limit: int, key: int
) -> tuple[int, int]:
    """Finish the determinization, whose last run gave ``count``. Returns the final status and the trace's length."""
    rows = 0
    while count > 0 and rows + count <= _TRACE_ROWS:
        call(space.addresses[OPTION_KEYS], space.keys, space.work, 0, 0, 0)
        chosen = 0
        if count > 1:
            mover, total = space.state[MOVER], 0.0
            side = space.sides.of_seat[mover]
            # Unsigned indexes spare Numba's test for negative ones.
            first, end = np.uint64(rows), np.uint64(rows + count)
            for row in range(first, end):
                name = derive(space.keys[row - first], mover)
                alone = np.uint32(name & _PLACES - 1)
                in_reply = np.uint32(_PLACES + ((name ^ last_move) >> 20 & _PLACES - 1))
                policy.alone[row], policy.in_reply[row], policy.sides[row] = alone, in_reply, side
                policy.gradients[row] = weight = policy.weights[alone] * policy.weights[in_reply]
                total += weight
            rest, scale = below(derive(key, rows), 1 << 32) / 2.0**32, -1 / total
            for row in range(first, end):
                policy.gradients[row] *= scale
                rest += policy.gradients[row]
                chosen += rest >= 0
            chosen = min(chosen, count - 1)
            policy.gradients[rows + chosen] += 1
            rows += count
        last_move = space.keys[chosen] * policy.is_open[space.state[CHOICE]]
        count = call(space.addresses[RUN], space.state, space.work, chosen, 0, limit)
    return call(space.addresses[RUN], space.state, space.work, LIST, -1, limit) if count > 0 else count, rows


@inner_kernel
def learn(policy: PlayoutPolicy, rows: int, advantages: Floats) -> None:
    """Make the last playout's moves likelier for each side that did better than expected, and rarer for the others."""
    for row in range(rows):
        gradient = advantages[policy.sides[row]] * policy.gradients[row]
        _scale(policy.weights, policy.alone[row], gradient * _RATE_ALONE)
        _scale(policy.weights, policy.in_reply[row], gradient * _RATE_IN_REPLY)


@hot_kernel
def _scale(weights: Floats, place: int, step: float) -> None:
    """Multiply a weight by the exponential of a small step, to second order."""
    weights[place] = min(max(weights[place] * (1 + step + step * step / 2), _LIGHTEST), _HEAVIEST)
