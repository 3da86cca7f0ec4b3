"""One decision of a searching player, and what a playtest measures about it."""

from __future__ import annotations

import math

from kibitz.agents._belief.knowledge import Knowledge
from kibitz.agents._belief.sampling import prepare
from kibitz.agents._search.monte_carlo import roll_out
from kibitz.agents._search.rollouts import Mind, estimate, name_options
from kibitz.agents._search.tree_search import Tree, search
from kibitz.engine.runtime.abi import MOVER
from kibitz.engine.runtime.calls import Floats, Words, derive, inner_kernel, lean_kernel

RANDOM, MONTE_CARLO, TREE_SEARCH, EXTERNAL = range(4)

NOTHING, LEADS, EVERYTHING = range(3)
"""What to measure. Measuring never changes the move."""

SPREAD, DENOISED_SPREAD, FIRST_LEAD = range(3)
"""The measurements of a decision: the two spreads, then each side's estimate under the chosen option."""

_FRESH_ROLLOUTS = 10


@lean_kernel
def decide(
    mind: Mind,
    tree: Tree,
    known: Knowledge,
    state: Words,
    kind: int,
    budget: int,
    key: int,
    measure: int,
    found: Floats,
) -> int:
    """The index of the option that the mover takes. ``mind`` keeps every option's totals unless all is measured."""
    seat, count = state[MOVER], name_options(mind, state)
    if count < 1 or (count == 1 and measure == NOTHING):
        return 0
    side = mind.sides[seat]
    infer = known.rows[seat] >= 0 and prepare(mind.sampler, known, state, seat, derive(key, 0))
    if kind == TREE_SEARCH:
        search(mind, tree, state, seat, infer, count, budget, derive(key, 1))
    else:
        # An inferring player's deals are one chain, so the options take their turns in an order of their own.
        previous = -(2**63)
        for turn in range(count):
            option = _next_by_name(mind, count, previous) if infer else turn
            roll_out(mind, state, seat, infer, option, budget, derive(key, 1))
            previous = mind.names[option]
    best = _extreme(mind, count, side, kind == TREE_SEARCH, 1.0, -1, derive(key, 2))
    for other in range(len(mind.payoffs)):
        found[FIRST_LEAD + other] = estimate(mind, best, other) if mind.visits[best] else math.nan
    found[SPREAD] = found[DENOISED_SPREAD] = 0.0
    worst = _extreme(mind, count, side, False, -1.0, best, derive(key, 3))
    if worst >= 0 and mind.visits[worst] and len(mind.payoffs) > 1:
        found[SPREAD] = max(estimate(mind, best, side) - estimate(mind, worst, side), 0.0)
        if measure == EVERYTHING:
            for option in (best, worst):
                mind.visits[option] = mind.totals[option, side] = 0
                roll_out(
                    mind, state, seat, infer, option, budget if kind == MONTE_CARLO else _FRESH_ROLLOUTS, derive(key, 4)
                )
            found[DENOISED_SPREAD] = estimate(mind, best, side) - estimate(mind, worst, side)
    return best


@inner_kernel
def _next_by_name(mind: Mind, count: int, previous: int) -> int:
    following = -1
    for option in range(count):
        if mind.names[option] > previous and (following < 0 or mind.names[option] < mind.names[following]):
            following = option
    return max(following, 0)


@inner_kernel
def _extreme(mind: Mind, count: int, side: int, by_visits: bool, sign: float, excluded: int, key: int) -> int:
    """The best or the worst option that has a result, with ties broken at random."""
    chosen, top = -1, (0.0, 0.0, 0)
    for option in range(count):
        # Rounding keeps the order of a sum's terms from settling a tie.
        value = sign * round(estimate(mind, option, side) * 1e9) if mind.visits[option] else -math.inf
        merit = (mind.visits[option] if by_visits else 0.0, value, derive(key, mind.names[option]))
        if option != excluded and (chosen < 0 or merit > top):
            chosen, top = option, merit
    return chosen
