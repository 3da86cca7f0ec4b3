"""Goadrich's six heuristics (*The Shape of Card Games*, after Browne), and two sounder companions.

Each is a function of the mean of one number for each game of one experiment.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from kibitz._core.estimate import SHARE, Bounds, Estimate
from kibitz.engine.runtime.calls import Floats, Ints
from kibitz.playtest._experiments.experiments import ALL_AI, ONE_AI, RANDOM
from kibitz.playtest._experiments.records import Records
from kibitz.playtest._statistics.clusters import clustered_mean
from kibitz.playtest._statistics.ranking import win_shares

Shape = Callable[[Floats, int], Floats]
"""A heuristic from the mean of its numbers and from the number of sides."""


def _unchanged(mean: Floats, sides: int) -> Floats:
    return mean


@dataclass(frozen=True)
class Heuristic:
    """``per_game`` has NaN for a game that does not count. Its numbers lie within ``bounds``. A ``shape`` is a
    straight line, unless it is ``peaked`` at the fair share.
    """

    experiment: str
    per_game: Callable[[Records], Floats]
    shape: Shape = _unchanged
    needs_ranks: bool = True
    bounds: Bounds | None = SHARE
    peaked: bool = False

    def estimate(self, records: Records, sides: int, clusters: Ints | None = None) -> Estimate | None:
        """The image of the mean's interval. None if this needs ranks and there is one side, or if no game counts."""
        values = self.per_game(records)
        if np.isnan(values).all() or (self.needs_ranks and sides < 2):
            return None
        mean = clustered_mean(values, clusters, self.bounds)
        middle, *ends = self.shape(np.array([mean.mean, mean.low, mean.high]), sides).tolist()
        return Estimate(middle, min(ends), 1.0 if self.peaked and 1 / sides in mean else max(ends), mean.n)


def first_seat_is_first(records: Records) -> Floats:
    return np.where(records.finished, records.places[:, 0] == 0, np.nan)


def first_seats_share(records: Records) -> Floats:
    return np.where(records.finished, win_shares(records.places)[:, 0], np.nan)


def _above_chance(wins: Floats, sides: int) -> Floats:
    return sides / (sides - 1) * wins - 1 / (sides - 1)


def _fairness(wins: Floats, sides: int) -> Floats:
    return np.maximum(0.0, np.minimum(sides * wins, (1 - wins) / (1 - 1 / sides)))


HEURISTICS = {
    "order": Heuristic(ONE_AI, first_seat_is_first, _above_chance),
    "fairness": Heuristic(RANDOM, first_seats_share, _fairness, peaked=True),
    "convergence": Heuristic(RANDOM, lambda records: 0.5 - records.slope / 2, needs_ranks=False, bounds=None),
    "spread": Heuristic(ALL_AI, lambda records: records.spread),
    "drama": Heuristic(ALL_AI, lambda records: records.drama),
    "security": Heuristic(ALL_AI, lambda records: records.security),
    "order_ties_split": Heuristic(ONE_AI, first_seats_share, _above_chance),
    "spread_denoised": Heuristic(ALL_AI, lambda records: records.spread_denoised, bounds=Bounds(-1.0, 1.0)),
}


def event(slot: int) -> Heuristic:
    """The share of all-AI games that end with the numbered tracked slot set."""

    def happened(records: Records) -> Floats:
        return np.where(records.finished, records.tracked[:, slot].any(axis=1), np.nan)

    return Heuristic(ALL_AI, happened, needs_ranks=False)


def heuristics(
    records: Mapping[str, Records], sides: int, clusters: Mapping[str, Ints | None] | None = None
) -> dict[str, Estimate | None]:
    """``records`` and ``clusters`` are by experiment."""
    return {
        name: heuristic.estimate(records[heuristic.experiment], sides, (clusters or {}).get(heuristic.experiment))
        for name, heuristic in HEURISTICS.items()
    }
