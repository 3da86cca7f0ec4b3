"""The most likely strategy behind some evidence, and how far each probability could be from it.

A hand's probability is linear in the opponent's plan, so the log-likelihood is concave and has no false summits.
The EM algorithm (Dempster, Laird and Rubin, 1977) climbs it: share each hand among the cards that could explain it,
then count. Many strategies climb at once, one in each column of an array.
"""

from __future__ import annotations

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kibitz._core.estimate import CONFIDENCE
from kibitz.solve._highs import Floats
from kibitz.solve._opponent.observations import Evidence
from kibitz.solve._sequence_form import Indices, Sequences

DROP = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / 2
"""How far the log-likelihood falls at the ends of an interval (Wilks)."""
BISECTIONS = 11

_TINY = 1e-200
_FIT_ROUNDS, _PROFILE_ROUNDS = 20_000, 300
_FIT_TOLERANCE, _PROFILE_TOLERANCE = 1e-14, 2e-4


class Likelihood:
    def __init__(self, player: Sequences, evidence: Evidence) -> None:
        self._hands = sparse.csr_array(np.array([weights for weights, _ in evidence]))
        self._counts = np.array([count for _, count in evidence])[:, None]
        self._owners = np.concatenate(([-1], player.owners))
        chains: list[list[int]] = [[0]]
        for sequence, owner in enumerate(player.owners, 1):
            chains.append([*chains[player.parents[owner]], sequence])
        ends = np.cumsum([0, *map(len, chains)])
        self._chains = sparse.csr_array((np.ones(ends[-1]), np.concatenate(chains), ends))
        self._chains_back, self._hands_back = self._chains.T.tocsr(), self._hands.T.tocsr()
        self._starts = np.concatenate(([0], player.starts[:-1]))

    def _in_set(self, amounts: Floats) -> Floats:
        """For each sequence, the sum over its information set."""
        sums: Floats = np.add.reduceat(amounts, self._starts)[self._owners + 1]
        return sums

    def expectations(self, behaviours: Floats) -> tuple[Floats, Floats]:
        """Each column's log-likelihood, and how often each of its actions is thought to have been taken."""
        plans = np.exp(self._chains @ np.log(np.maximum(behaviours, _TINY)))
        chances = np.maximum(self._hands @ plans, _TINY)
        taken = self._chains_back @ (plans * (self._hands_back @ (self._counts / chances)))
        return (self._counts * np.log(chances)).sum(axis=0), np.where(behaviours > 0, taken, 0.0)

    def _normalised(self, amounts: Floats, otherwise: Floats) -> Floats:
        totals = self._in_set(amounts)
        shares: Floats = np.divide(amounts, totals, out=otherwise.copy(), where=totals > 1e-100)
        return shares

    def fit(self, start: Floats) -> tuple[Floats, float, Floats]:
        """The best behaviour that avoids what ``start`` avoids, its log-likelihood, and each set's number of hands."""
        behaviour = self._normalised(start[:, None], start[:, None])
        for _ in range(_FIT_ROUNDS):
            level, taken = self.expectations(behaviour)
            behaviour, before = self._normalised(taken, behaviour), behaviour
            if np.abs(behaviour - before).max() < _FIT_TOLERANCE:
                break
        return behaviour[:, 0], float(level[0]), self._in_set(taken)[:, 0]

    def intervals(self, best: Floats, allowed: NDArray[np.bool_], step: Callable[[int], None]) -> tuple[Floats, Floats]:
        """Profile-likelihood intervals: the probabilities that some strategy reconciles with the evidence.

        Unlike a count's interval, this stays wide where unseen cards leave two explanations open.
        """
        options = self._in_set(allowed.astype(float))
        floor = self.expectations(best[:, None])[0][0] - DROP
        touched = self._in_set(self._chains_back @ (self._hands_back @ self._counts))[:, 0] > 0
        free = allowed & (options > 1)
        low, high = np.where(free, 0.0, best), np.where(free, 1.0, best)
        tested = np.flatnonzero(free & touched)
        held = np.tile(tested, 2)
        inner, limit = best[held], np.repeat([0.0, 1.0], len(tested))
        outer, start = limit.copy(), 0.98 * best + 0.02 * allowed / options
        for done in range(BISECTIONS if held.size else 0):
            middle = (inner + outer) / 2
            possible = self._reaches(floor, start, held, middle)
            inner, outer = np.where(possible, middle, inner), np.where(possible, outer, middle)
            step(done + 1)
        low[tested], high[tested] = np.split(outer, 2)
        return low, high

    def _reaches(self, floor: float, start: Floats, held: Indices, shares: Floats) -> NDArray[np.bool_]:
        """Whether the log-likelihood can reach ``floor`` with each held action's probability fixed at its share."""
        reached, live = np.zeros(len(held), dtype=bool), np.arange(len(held))
        behaviours = np.repeat(start[:, None], len(held), axis=1)
        taken, before = behaviours.copy(), np.full(len(held), -np.inf)
        for _ in range(_PROFILE_ROUNDS):
            fixed = held[live], np.arange(len(live))
            taken[fixed] = behaviours[fixed] = 0.0
            behaviours = self._normalised(taken, self._normalised(behaviours, behaviours))
            behaviours *= np.where(self._owners[:, None] == self._owners[held[live]], 1 - shares[live], 1.0)
            behaviours[fixed] = shares[live]
            level, taken = self.expectations(behaviours)
            reached[live] = level >= floor
            climbing = (level < floor) & (level - before > _PROFILE_TOLERANCE * np.maximum(1.0, floor - level))
            live, before = live[climbing], level[climbing]
            behaviours, taken = behaviours[:, climbing], taken[:, climbing]
            if not live.size:
                break
        return reached
