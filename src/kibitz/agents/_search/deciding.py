"""One decision of a searching player, and what a playtest measures about it."""

from __future__ import annotations

import math
from typing import NamedTuple

from kibitz.agents._search.monte_carlo import roll_out
from kibitz.agents._search.records import Decision, Settings, Workspace
from kibitz.agents._search.rollouts import clear_totals, mean_lead, mean_payoff, name_options
from kibitz.engine.runtime.abi import MOVER
from kibitz.engine.runtime.calls import Floats, Ints, Row, Words, derive, hot_kernel, inner_kernel, lean_kernel
from kibitz.engine.runtime.closures import NO_CLOSURE, bind, invoke
from kibitz.engine.runtime.payoffs import STUDY_RANK

NOTHING, LEADS, EVERYTHING = range(3)
"""What to measure. Measuring never changes the move."""

SPREAD, DENOISED_SPREAD, FIRST_LEAD = range(3)
"""The measurements of a decision: the two spreads, then each side's lead under the chosen option.

They are in the study's rank whatever the player plays for, or with one side in its score.
"""

_FRESH_ROLLOUTS = 10


class Searcher(NamedTuple):
    """One searching player. It fills ``found`` with its measurements.

    ``prepare`` is the closure that starts a chain of deals, if it infers; ``search`` its tree search, if it has one.
    """

    space: Workspace
    settings: Settings
    state: Words
    found: Floats
    prepare: int
    search: int


@lean_kernel
def bind_decide(searcher: Searcher, memory: Ints) -> None:
    bind(_decide, searcher, memory)


@inner_kernel
def _decide(searcher: Searcher, key: int, measure: int, _: int) -> int:
    """The index of the option that the mover takes. The workspace keeps each option's totals unless all is measured."""
    space, state, found, budget = searcher.space, searcher.state, searcher.found, searcher.settings.budget
    seat, count, in_tree = state[MOVER], name_options(space, state), searcher.search != NO_CLOSURE
    if count < 1 or (count == 1 and measure == NOTHING):
        return 0
    infer = searcher.prepare != NO_CLOSURE and invoke(searcher.prepare, seat, derive(key, 0), 0) != 0
    decision = Decision(state, seat, space.sides.of_seat[seat], count, infer, searcher.settings.objective)
    if in_tree:
        invoke(searcher.search, count, infer, derive(key, 1))
    else:
        # An inferring player's deals are one chain, so the options take their turns in an order of their own.
        previous = -(2**63)
        for turn in range(count):
            option = _next_by_name(space, count, previous) if infer else turn
            roll_out(space, decision, option, budget, derive(key, 1))
            previous = space.options[option]["name"]
    best = _best(space, decision, in_tree, derive(key, 2))
    best = _surer_or_nearer_win(space, decision, best, derive(key, 2))
    for side in range(len(space.results)):
        found[FIRST_LEAD + side] = mean_lead(space, best, side)
    found[SPREAD] = found[DENOISED_SPREAD] = 0.0
    worst = _lowest_lead(space, decision, best, derive(key, 3))
    if worst >= 0 and len(space.results) > 1:
        found[SPREAD] = max(_gap(space, decision.side, best, worst), 0.0)
        if measure == EVERYTHING:
            rollouts = _FRESH_ROLLOUTS if in_tree else budget
            for option in (best, worst):
                clear_totals(space, option)
                roll_out(space, decision, option, rollouts, derive(key, 4))
            found[DENOISED_SPREAD] = _gap(space, decision.side, best, worst)
    return best


@hot_kernel
def _next_by_name(space: Workspace, count: int, previous: int) -> int:
    following = -1
    for option in range(count):
        name = space.options[option]["name"]
        if name > previous and (following < 0 or name < space.options[following]["name"]):
            following = option
    return max(following, 0)


@hot_kernel
def _rounded(mean: float) -> float:
    """Rounding keeps the order of a sum's terms from settling a tie."""
    return float(round(mean * 1e9)) if abs(mean) < 1e9 else mean * 1e9


@inner_kernel
def _best(space: Workspace, decision: Decision, by_visits: bool, key: int) -> int:
    """The option with the most visits or the best mean payoff, with ties broken at random."""
    chosen, top = -1, (0.0, 0.0, 0)
    for option in range(decision.options):
        row, value = space.options[option], _rounded(mean_payoff(space, option, decision.side))
        merit = (row["visits"] if by_visits else 0.0, value, derive(key, row["name"]))
        if chosen < 0 or merit > top:
            chosen, top = option, merit
    return chosen


@inner_kernel
def _surer_or_nearer_win(space: Workspace, decision: Decision, best: int, key: int) -> int:
    """Of the options that pay as much as ``best``, the one that wins most often, and of sure wins the soonest.

    The study's rank does not tell a win from a draw, so under it only one sure win gives way to another; and not a
    higher score to a win that is a single decision nearer, as when a sure winner bets or checks.
    """
    first = space.options[best]
    if len(space.results) == 1 or not first["visits"]:
        return best
    if decision.objective == STUDY_RANK and first["wins"] < first["visits"]:
        return best
    value = _rounded(mean_payoff(space, best, decision.side))
    chosen, top = best, (_winning(first), math.inf)
    for option in range(decision.options):
        if _rounded(mean_payoff(space, option, decision.side)) == value and not (
            decision.objective == STUDY_RANK and _is_worth_waiting_for(first, space.options[option])
        ):
            merit = (_winning(space.options[option]), float(derive(key, space.options[option]["name"])))
            if merit > top:
                chosen, top = option, merit
    return chosen


@hot_kernel
def _is_worth_waiting_for(slow: Row, quick: Row) -> bool:
    delay = slow["decisions"] / slow["visits"] - quick["decisions"] / quick["visits"]
    return bool(delay < 1.5 and slow["score"] / slow["visits"] > quick["score"] / quick["visits"])


@hot_kernel
def _winning(option: Row) -> tuple[float, float]:
    """How often an option won, and if it always did, how soon. More is better."""
    sure = option["wins"] == option["visits"]
    return _rounded(option["wins"] / option["visits"]), -option["decisions"] / option["visits"] if sure else 0.0


@inner_kernel
def _lowest_lead(space: Workspace, decision: Decision, excluded: int, key: int) -> int:
    """The worst of the other options that have a result, with ties broken at random, or -1."""
    chosen, top = -1, (0.0, 0)
    for option in range(decision.options):
        if option != excluded and space.options[option]["visits"]:
            merit = (-_rounded(mean_lead(space, option, decision.side)), derive(key, space.options[option]["name"]))
            if chosen < 0 or merit > top:
                chosen, top = option, merit
    return chosen


@hot_kernel
def _gap(space: Workspace, side: int, best: int, worst: int) -> float:
    """The difference of two options' leads, or 0 if either has no result."""
    gap = mean_lead(space, best, side) - mean_lead(space, worst, side)
    return 0.0 if math.isnan(gap) else gap
