"""What a policy plays for, in the units of its network."""

from __future__ import annotations

from typing import NamedTuple

from kibitz.agents.policy._option_features import lead_of
from kibitz.agents.policy._policy import Style
from kibitz.engine.objectives import Objective
from kibitz.engine.runtime.calls import Floats, hot_kernel
from kibitz.engine.runtime.payoffs import SCORE, STUDY_RANK, is_bounded, payoff

_LONGEST_LEAD = 30.0


class Goal(NamedTuple):
    """A reward is a payoff less ``mean``, in ``unit``s; both come from random play, as do those of the lead.

    Where the scores nearly always have one total, a score is ``relative`` to the mean of the others'. That changes
    nothing in the usual game, and keeps copies of one player from sharing a rare prize that a rival would deny them.
    """

    objective: int
    relative: bool
    mean: float
    unit: float
    lead_mean: float
    lead_unit: float


def goal_of(style: Style) -> Goal:
    return Goal(
        Objective(style.objective).code, style.relative, style.mean, style.unit, style.lead_mean, style.lead_unit
    )


@hot_kernel
def reward(goal: Goal, scores: Floats, side: int) -> float:
    return ((lead_of(scores, side) if goal.relative else payoff(goal.objective, scores, side)) - goal.mean) / goal.unit


@hot_kernel
def scaled_lead(goal: Goal, lead: float) -> float:
    """A side's lead over the others' mean score. Where only the order counts, a long lead is worth little more."""
    lead = (lead - goal.lead_mean) / goal.lead_unit
    return lead / (1 + abs(lead) / 2) if is_bounded(goal.objective) else min(max(lead, -_LONGEST_LEAD), _LONGEST_LEAD)


@hot_kernel
def standing(goal: Goal, scores: Floats, side: int) -> float:
    """What the lead heads learn: the study's rank less a half, or a lone side's reward."""
    return (
        payoff(STUDY_RANK, scores, side) - 0.5
        if len(scores) > 1
        else (payoff(SCORE, scores, side) - goal.mean) / goal.unit
    )


@hot_kernel
def as_lead(goal: Goal, sides: int, estimate: float) -> float:
    """From an estimate of `standing` to what a playtest measures."""
    return min(max(estimate + 0.5, 0.0), 1.0) if sides > 1 else goal.mean + goal.unit * estimate
