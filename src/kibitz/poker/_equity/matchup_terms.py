"""The sums behind `matchups`, apart from it so that reading the cache does not load Numba."""

from __future__ import annotations

import functools
import math
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy import int32 as i32
from numpy import uint16 as u16
from numpy.typing import NDArray

from kibitz._core.jit import kernel
from kibitz._core.jobs.threads import Threads
from kibitz.poker._cards.strength import popcount, rank_strength

_PAIRS_A_BATCH = 200_000_000
_ORDERS = math.factorial(5)


class _Patterns(NamedTuple):
    """By pattern, as sets of ranks: its first card, its second, and those in the suit."""

    first: NDArray[np.uint16]
    second: NDArray[np.uint16]
    in_suit: NDArray[np.uint16]
    held: NDArray[np.int32]


def term(patterns: NDArray[np.int64], suit: int, dead: int, threads: Threads) -> NDArray[np.int32]:
    """What flushes in ``suit`` add to each pattern's wins against each; with suit -1, the wins without flushes."""
    gone = np.array([[dead >> (16 * each + rank) & 1 for rank in range(13)] for each in range(4)])
    left = (1 - gone)[np.arange(4) != suit].sum(axis=0)
    size = len(patterns)
    ranks, suited = (1 << patterns.T // 2).astype(u16, order="C"), patterns % 2
    in_suit = (ranks.T * suited).sum(axis=1).astype(u16)
    held = ((patterns // 2 == np.arange(13)[:, None, None]) & (suited == 0)).sum(axis=2, dtype=i32)
    boards = _boards(suit >= 0)
    if suit >= 0:
        boards = boards[boards[:, 0] & (dead >> 16 * suit) == 0]

    def work(batch: NDArray[np.int64]) -> NDArray[np.int32]:
        wins, losses = np.zeros((2, size, size), i32)
        _add_boards(batch, left, _Patterns(ranks[0], ranks[1], in_suit, held), wins, losses)
        return wins + losses.T

    count = max(1, len(boards) * size * size // _PAIRS_A_BATCH)
    task = "Counting flushes" if suit >= 0 else "Counting boards"
    total: NDArray[np.int32] = sum(  # type: ignore[assignment]
        threads.map(task, work, [np.ascontiguousarray(boards[start::count]) for start in range(count)])
    )
    return total // _ORDERS


@functools.cache
def _boards(flush: bool) -> NDArray[np.int64]:
    """A row for each kind of board: the set of ranks in the suit, then the other ranks in order, padded with -1."""
    parts = []
    for suited in (3, 4, 5) if flush else (0,):
        sets = np.array([sum(chosen) for chosen in combinations([1 << rank for rank in range(13)], suited)])
        others = np.array([rest + (-1,) * suited for rest in combinations_with_replacement(range(13), 5 - suited)])
        parts.append(np.column_stack([np.repeat(sets, len(others)), np.tile(others, (len(sets), 1))]))
    return np.concatenate(parts).astype(np.int64)


@kernel(forceinline=True)
def _with_rank(sets: Any, rank: Any) -> Any:
    once, twice, thrice, four = sets
    return u16(once | rank), u16(twice | (once & rank)), u16(thrice | (twice & rank)), u16(four | (thrice & rank))


@kernel
def _add_boards(
    boards: NDArray[np.int64],
    left: NDArray[np.int64],
    patterns: _Patterns,
    wins: NDArray[np.int32],
    losses: NDArray[np.int32],
) -> None:
    """Add `_ORDERS` times the change in wins, from strengths ``before`` to strengths ``after``.

    ``left[rank]`` cards outside the suit are in the deck, of which a pattern takes ``held[rank, pattern]``. Only a
    pattern whose strength changes gets a row, so ``losses`` takes the changes of those that get none.
    """
    first, second, in_suit, held = patterns
    size = len(first)
    before, after, live, ways = np.empty(size, i32), np.empty(size, i32), np.empty(size, i32), np.empty(size, i32)
    for board in range(len(boards)):
        suit = u16(boards[board, 0])
        others = 5 - popcount(boards[board, 0])
        sets = (suit, u16(0), u16(0), u16(0))
        orders, repeats = _ORDERS, 0
        for card in range(1, others + 1):
            sets = _with_rank(sets, u16(1 << boards[board, card]))
            repeats = repeats + 1 if card > 1 and boards[board, card] == boards[board, card - 1] else 0
            orders //= repeats + 1
        for a in range(size):
            once, twice, thrice, four = _with_rank(_with_rank(sets, first[a]), second[a])
            flush = u16(suit | in_suit[a])
            before[a] = rank_strength(once, twice, thrice, four, u16(0)) if suit else i32(0)
            after[a] = rank_strength(once, twice, thrice, four, flush if popcount(flush) > 4 else u16(0))
            live[a] = 0 if suit & in_suit[a] else orders
        for a in range(size):
            was, now = before[a], after[a]
            if was == now or not live[a]:
                continue
            for b in range(size):
                ways[b] = live[b]
            for card in range(1, others + 1):
                rank = boards[board, card]
                repeats = repeats + 1 if card > 1 and rank == boards[board, card - 1] else 0
                free = left[rank] - repeats - held[rank, a]
                for b in range(size):
                    ways[b] *= free - held[rank, b]
            for b in range(size):
                wins[a, b] += ways[b] * (i32(now > after[b]) - i32(was > before[b]))
                losses[a, b] += ways[b] * (i32(after[b] > now) - i32(before[b] > was)) * i32(before[b] == after[b])
