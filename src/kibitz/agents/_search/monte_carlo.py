"""Flat Monte Carlo, as in Goadrich's *The Shape of Card Games*: random games from fresh redeals, for each option."""

from __future__ import annotations

from kibitz.agents._search.rollouts import Mind, credit, settle, stopped, take_option
from kibitz.engine.runtime.calls import Words, derive, inner_kernel

_EVERY_SEAT = -1


@inner_kernel
def roll_out(mind: Mind, state: Words, seat: int, infer: bool, option: int, rollouts: int, key: int) -> None:
    """Add random games after an option to its totals."""
    stream = derive(key, mind.names[option])
    for rollout in range(rollouts):
        if stopped(mind):
            return
        if settle(mind, take_option(mind, state, seat, infer, option, derive(stream, rollout), _EVERY_SEAT)):
            credit(mind, option)
