"""The most likely strategy behind some evidence, and how far each probability could be from it.

A hand's probability is linear in the opponent's plan, so the log-likelihood is concave and has no false summits.
The EM algorithm (Dempster, Laird and Rubin, 1977) climbs it: share each hand among the cards that could explain it,
then count. Many strategies climb at once, one in each column of an array.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import chdtrc, chdtri

from kibitz._core.estimate import CONFIDENCE
from kibitz._core.jobs.context import checkpoint
from kibitz.solve._exact.highs import Floats
from kibitz.solve._exact.sequence_form import Indices, Sequences
from kibitz.solve._opponent.observations import Evidence

BISECTIONS = 11

_DROP = chdtri(1, 1 - CONFIDENCE) / 2  # How far the log-likelihood falls at the ends of an interval.
_TINY = 1e-200
_FIT_ROUNDS, _PROFILE_ROUNDS = 20_000, 300
_FIT_TOLERANCE, _PROFILE_TOLERANCE = 1e-14, 2e-4


class Fit(NamedTuple):
    """The best behaviour among those that take only ``allowed`` actions, and its log-likelihood.

    ``visits`` is how many hands came to each action's set. The fit is ``possible`` if it can produce every hand.
    """

    behaviour: Floats
    level: float
    visits: Floats
    allowed: NDArray[np.bool_]
    possible: bool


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
        checkpoint()
        plans = np.exp(self._chains @ np.log(np.maximum(behaviours, _TINY)))
        chances = np.maximum(self._hands @ plans, _TINY)
        taken = self._chains_back @ (plans * (self._hands_back @ (self._counts / chances)))
        return (self._counts * np.log(chances)).sum(axis=0), np.where(behaviours > 0, taken, 0.0)

    def _normalised(self, amounts: Floats, otherwise: Floats) -> Floats:
        totals = self._in_set(amounts)
        shares: Floats = np.divide(amounts, totals, out=otherwise.copy(), where=totals > 1e-100)
        return shares

    def fit(self, start: Floats) -> Fit:
        """The best behaviour that avoids what ``start`` avoids."""
        behaviour = self._normalised(start[:, None], start[:, None])
        for _ in range(_FIT_ROUNDS):
            level, taken = self.expectations(behaviour)
            behaviour, before = self._normalised(taken, behaviour), behaviour
            if np.abs(behaviour - before).max() < _FIT_TOLERANCE:
                break
        return Fit(
            behaviour[:, 0], float(level[0]), self._in_set(taken)[:, 0], start > 0, self._allows(behaviour[:, 0])
        )

    def _allows(self, behaviour: Floats) -> bool:
        return bool(np.all(self._hands @ (self._chains @ (behaviour == 0) == 0) > 0))

    @staticmethod
    def within_luck(drop: float, freedom: int) -> bool:
        """Whether so many free probabilities would often fit this much better by chance (Wilks)."""
        return bool(chdtrc(max(freedom, 1), 2 * max(drop, 0.0)) > 1 - CONFIDENCE)

    def accepts(self, behaviour: Floats, fit: Fit) -> bool:
        """Whether the evidence is in keeping with a behaviour."""
        seen = fit.allowed & (fit.visits > 1e-9)
        freedom = int(seen.sum()) - len(set(self._owners[seen]))
        drop = fit.level - self.expectations(behaviour[:, None])[0][0]
        return self._allows(behaviour) and self.within_luck(drop, freedom)

    def intervals(self, fit: Fit, step: Callable[[int], None]) -> tuple[Floats, Floats]:
        """Profile-likelihood intervals: the probabilities that some strategy reconciles with the evidence.

        Unlike a count's interval, this stays wide where unseen cards leave two explanations open.
        """
        best, allowed, floor = fit.behaviour, fit.allowed, fit.level - _DROP
        options = self._in_set(allowed.astype(float))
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
