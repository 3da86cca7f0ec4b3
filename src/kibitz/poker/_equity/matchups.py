"""On how many five-card boards each combination beats each other one, exactly.

No board is dealt. Suits matter only on a board with three or more cards of one suit, and no board has two such
suits. So a count is the sum of five terms: one in which flushes are ignored, over the 6,175 multisets of five ranks;
and, for each suit, a correction over the 36,608 kinds of board that hold three or more of it. A correction depends
only on each hole card's rank and on whether it is of that suit, which leaves 338 patterns of the 1,326 combinations.
With no dead cards the four corrections are one table, and that is what the cache keeps.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kibitz._core.cache import cache_folder, cached
from kibitz._core.jobs.threads import Threads
from kibitz._core.progress import Progress, silent
from kibitz._core.settings import resolve_jobs
from kibitz.poker._cards.cards import COMBO_CARDS, COMBO_HANDS, COMBO_MASKS, HANDS

Counts = NDArray[np.int32]

BOARDS = math.comb(48, 5)

_CACHE_NAME = "poker/matchups-1"
_NO_SUIT = -1
_loaded: dict[Path, tuple[Counts, Counts]] = {}


def _patterns(combos: NDArray[np.intp], suit: int) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The distinct patterns, as two ``2 * rank + is_of_suit`` each, and which one each combination has."""
    cards = COMBO_CARDS[combos]
    kinds = np.sort(2 * (cards // 4) + (cards % 4 == suit), axis=1)
    codes, which = np.unique(26 * kinds[:, 0] + kinds[:, 1], return_inverse=True)
    return np.stack(np.divmod(codes, 26), axis=1), which


@functools.cache
def _pattern_numbers(suit: int) -> NDArray[np.intp]:
    return _patterns(np.arange(len(COMBO_CARDS)), suit)[1]


def _whole_terms(threads: Threads) -> tuple[Counts, Counts]:
    def make() -> bytes:
        from kibitz.poker._equity.matchup_terms import term

        terms = (term(_patterns(np.arange(len(COMBO_CARDS)), suit)[0], suit, 0, threads) for suit in (_NO_SUIT, 0))
        return b"".join(counts.astype("<i4").tobytes() for counts in terms)

    folder = cache_folder()
    if folder not in _loaded:
        counts = np.frombuffer(cached(_CACHE_NAME, make), "<i4").astype(np.int32)
        _loaded[folder] = counts[: 91 * 91].reshape(91, 91), counts[91 * 91 :].reshape(338, 338)
    return _loaded[folder]


def wins_among(combos: NDArray[np.intp], dead: int, threads: Threads) -> tuple[Counts, NDArray[np.bool_]]:
    """Boards without the ``dead`` cards that a row's combination wins against a column's, and which pairs can meet."""
    wins = np.zeros((len(combos), len(combos)), np.int32)
    for suit in (_NO_SUIT, 0, 1, 2, 3):
        if dead:
            from kibitz.poker._equity.matchup_terms import term

            patterns, which = _patterns(combos, suit)
            counts = term(patterns, suit, dead, threads)
        else:
            counts, which = _whole_terms(threads)[suit != _NO_SUIT], _pattern_numbers(suit)[combos]
        wins += counts.take(which, axis=1).take(which, axis=0)
    apart = (COMBO_MASKS[combos, None] & COMBO_MASKS[combos]) == 0
    wins *= apart
    return wins, apart


@dataclass(frozen=True, eq=False)
class PreflopTable:
    """Every starting hand against every other, all in. Rows and columns follow `HAND_NAMES`."""

    deals: NDArray[np.int64]
    """The ways to deal the row's hand and the column's from one deck. Each has 1,712,304 boards."""
    wins: NDArray[np.int64]
    """Over those deals, the boards that the row's hand wins. The transpose has its losses."""

    @property
    def ties(self) -> NDArray[np.int64]:
        """Over those deals, the boards on which the pot is split."""
        return BOARDS * self.deals - self.wins - self.wins.T

    @property
    def equity(self) -> NDArray[np.float64]:
        """The row's share of the pot."""
        return (self.wins + self.ties / 2) / (BOARDS * self.deals)


def preflop_table(*, jobs: int | None = None, progress: Progress = silent) -> PreflopTable:
    """The exact 169x169 table. It is computed on first use and cached."""
    order = np.argsort(COMBO_HANDS, kind="stable")
    starts = np.searchsorted(COMBO_HANDS[order], np.arange(HANDS))
    wins, deals = (
        np.add.reduceat(np.add.reduceat(counts, starts, axis=1, dtype=np.int64), starts, axis=0)
        for counts in wins_among(order, 0, Threads(resolve_jobs(jobs), progress))
    )
    return PreflopTable(deals, wins)
