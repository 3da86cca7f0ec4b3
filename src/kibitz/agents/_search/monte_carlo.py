"""Flat Monte Carlo, as in Goadrich's *The Shape of Card Games*: random games from fresh redeals, for each option."""

from __future__ import annotations

from kibitz.agents._search.records import Decision, Workspace
from kibitz.agents._search.rollouts import credit, evaluate, find_option, run, stopped
from kibitz.engine.runtime.calls import derive, inner_kernel

_EVERY_SEAT = -1


@inner_kernel
def roll_out(space: Workspace, decision: Decision, option: int, rollouts: int, key: int) -> None:
    """Add random games after an option to its totals."""
    stream = derive(key, space.options[option]["name"])
    for rollout in range(rollouts):
        if stopped(space):
            return
        index = find_option(space, decision, option, derive(stream, rollout))
        status = run(space, decision, index, _EVERY_SEAT) if index >= 0 else index
        if evaluate(space, decision.objective, status):
            credit(space, decision, option, status)
