"""The learning curve: when it is measured, on how many deals, and what it says of more training.

Sizes come from a model of cost, never from the clock, so that a run is the same on any machine and any threads.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from kibitz._core.estimate import margin
from kibitz.agents.players import MonteCarlo, Player, RandomPlayer, Trained
from kibitz.agents.policy import Policy
from kibitz.agents.table import ROLLOUT_DECISIONS
from kibitz.learn._duels import Arena, Duel, seatings_for
from kibitz.learn._loop import Budget
from kibitz.learn._schedule import Counts
from kibitz.learn._survey import Survey

MARKS = (0.0, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1.0)
"""Shares of the budget. The first is only for a run that starts from a trained policy."""

DOUBLINGS = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
"""At each of these the policy also meets its self of the one before."""

RIVALS = ("random", "mc", "earlier")
SEARCHER = MonteCarlo(10)

# Seconds of one core.
_LEARNING_A_DECISION, _PLAYING_A_DECISION, _A_ROLLOUT, _A_ROLLOUT_DECISION = 16e-6, 8e-6, 3e-7, 1e-7
_LEAST_ALLOWANCE, _MOST_ALLOWANCE = 0.5, 18.0

_SHARE_OF_LEARNING, _USUAL_CORES = 0.1, 2
_SHARES = {"random": 0.15, "mc": 0.5, "earlier": 0.35}
_WEIGHTS = dict.fromkeys(MARKS, 1.0) | {1 / 2: 2.0, 1.0: 4.0}
_FEWEST_DEALS, _FEWEST_LAST_DEALS, _MOST_DEALS = 12, 5, 100_000
_FINE_ENOUGH = 0.1

Outlook = Literal["likely", "possible", "unlikely", "unknown"]


@dataclass(frozen=True)
class CurvePoint:
    """The policy after ``games`` games, which was this ``share`` of the budget, against each rival that it met.

    ``mc`` is ``mc:10``, and ``earlier`` is the policy itself after ``earlier_games``, about half as many.
    """

    games: int
    share: float
    random: Duel | None
    mc: Duel | None
    earlier: Duel | None
    earlier_games: int | None

    def to_json(self) -> dict[str, Any]:
        return {name: x.to_json() if isinstance(x, Duel) else x for name, x in vars(self).items()}


class Earlier(NamedTuple):
    """``games`` are those of this run."""

    policy: Policy
    games: int


@dataclass(frozen=True)
class Gauge:
    arena: Arena
    survey: Survey
    budget: Budget

    def measure(
        self, policy: Policy, counts: Counts, share: float, curve: Sequence[CurvePoint], earlier: Earlier | None
    ) -> CurvePoint:
        players: dict[str, Player] = {"random": RandomPlayer(), "mc": SEARCHER}
        if earlier and share in DOUBLINGS:
            players["earlier"] = Trained(earlier.policy)
        duels = {
            rival: self.arena.duel(policy, player, deals)
            for rival, player in players.items()
            if (deals := self.deals(rival, counts, share, curve))
        }
        earlier_games = earlier.games if earlier and duels.get("earlier") else None
        return CurvePoint(
            counts.games, share, duels.get("random"), duels.get("mc"), duels.get("earlier"), earlier_games
        )

    def deals(self, rival: str, counts: Counts, share: float, curve: Sequence[CurvePoint]) -> int:
        """A point that could afford too few has none, and leaves its allowance to the next."""
        last = max((point.share for point in curve if getattr(point, rival)), default=0.0)
        weight = sum(_WEIGHTS[mark] for mark in MARKS if last < mark < share) + _WEIGHTS[share]
        length = max(self.survey.decisions, counts.decisions / max(counts.games, 1), 1.0)
        allowance, cost = self._allowance(length), self._deal_seconds(rival, length)
        deals = min(int(allowance * _SHARES[rival] * weight / sum(_WEIGHTS.values()) / cost), _MOST_DEALS)
        if share < 1:
            return deals if deals >= _FEWEST_DEALS else 0
        is_affordable = _FEWEST_LAST_DEALS * cost <= min(10 * allowance, _MOST_ALLOWANCE)
        return max(deals, _FEWEST_LAST_DEALS) if is_affordable else 0

    def _allowance(self, length: float) -> float:
        games, minutes = self.budget.games or 0, self.budget.minutes or 0
        learning = games * (length + 1) * _LEARNING_A_DECISION + minutes * 60 * _USUAL_CORES
        return min(max(_SHARE_OF_LEARNING * learning, _LEAST_ALLOWANCE), _MOST_ALLOWANCE)

    def _deal_seconds(self, rival: str, length: float) -> float:
        seatings = seatings_for(self.arena.game)
        seconds = seatings * (length + 1) * _PLAYING_A_DECISION
        if rival == "mc":
            rollout = _A_ROLLOUT + min(self.survey.decisions / 2, ROLLOUT_DECISIONS) * _A_ROLLOUT_DECISION
            seconds += (seatings - 1) * length * max(self.survey.options, 1) * SEARCHER.rollouts * rollout
        return seconds


def outlook(curve: Sequence[CurvePoint], *, mixes: bool) -> Outlook:
    """Whether a longer run would give a stronger player.

    The learning rate falls to nothing, which alone makes the last policy beat its halfway self. So it is ``likely``
    only if the doubling before, between two policies that had not settled, gained as well. A policy that must bluff
    can beat its earlier selves in circles, and tie with them while open to exploitation, so less is claimed for it.
    """
    last, halfway = (next((point for point in curve if point.share == share), None) for share in (1.0, 0.5))
    if last is None or last.earlier is None or last.earlier.edge.high < 0:
        return "unknown"
    gains = [bool(point and point.earlier and point.earlier.edge.low > 0) for point in (last, halfway)]
    if mixes:
        return "possible" if all(gains) else "unknown"
    if any(gains):
        return "likely" if all(gains) else "possible"
    is_fine = last.random and margin(last.earlier.edge) < _FINE_ENOUGH * last.random.edge.low
    return "unlikely" if is_fine else "unknown"
