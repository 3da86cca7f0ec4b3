"""Goadrich's six heuristics (*The Shape of Card Games*, after Browne), and two sounder companions.

Each is a function of the mean of one number for each game of one experiment.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from kibitz._core.estimate import Estimate, mean_of, proportion, rescaled
from kibitz.agents._calls import Floats
from kibitz.playtest._experiments import ALL_AI, ONE_AI, RANDOM
from kibitz.playtest._ranking import win_shares
from kibitz.playtest._records import Records


def _unchanged(mean: Estimate, sides: int) -> Estimate:
    return mean


@dataclass(frozen=True)
class Heuristic:
    """``per_game`` has NaN for a game that does not count. ``scale`` takes their mean and the number of sides."""

    experiment: str
    per_game: Callable[[Records], Floats]
    scale: Callable[[Estimate, int], Estimate] = _unchanged
    needs_ranks: bool = True
    yes_or_no: bool = False

    def estimate(self, records: Records, sides: int) -> Estimate | None:
        """None if the game has one side and this needs ranks, or if no game counts."""
        values = self.per_game(records)
        values = values[~np.isnan(values)]
        if not len(values) or (self.needs_ranks and sides < 2):
            return None
        return self.scale(proportion(values.sum(), len(values)) if self.yes_or_no else mean_of(values), sides)


def first_seat_is_first(records: Records) -> Floats:
    return np.where(records.finished, records.places[:, 0] == 0, np.nan)


def first_seats_share(records: Records) -> Floats:
    return np.where(records.finished, win_shares(records.places)[:, 0], np.nan)


def _above_chance(wins: Estimate, sides: int) -> Estimate:
    return rescaled(wins, sides / (sides - 1), -1 / (sides - 1))


def _fairness(wins: Estimate, sides: int) -> Estimate:
    """The image of the interval: it reaches 1 whenever the fair share is inside it."""

    def fairness(share: float) -> float:
        return max(0.0, min(sides * share, (1 - share) / (1 - 1 / sides)))

    ends = fairness(wins.low), fairness(wins.high)
    return Estimate(fairness(wins.mean), min(ends), 1.0 if 1 / sides in wins else max(ends), wins.n)


HEURISTICS = {
    "order": Heuristic(ONE_AI, first_seat_is_first, _above_chance, yes_or_no=True),
    "fairness": Heuristic(RANDOM, first_seats_share, _fairness),
    "convergence": Heuristic(RANDOM, lambda records: 0.5 - records.slope / 2, needs_ranks=False),
    "spread": Heuristic(ALL_AI, lambda records: records.spread),
    "drama": Heuristic(ALL_AI, lambda records: records.drama),
    "security": Heuristic(ALL_AI, lambda records: records.security),
    "order_ties_split": Heuristic(ONE_AI, first_seats_share, _above_chance),
    "spread_denoised": Heuristic(ALL_AI, lambda records: records.spread_denoised),
}


def heuristics(records: Mapping[str, Records], sides: int) -> dict[str, Estimate | None]:
    return {name: heuristic.estimate(records[heuristic.experiment], sides) for name, heuristic in HEURISTICS.items()}
