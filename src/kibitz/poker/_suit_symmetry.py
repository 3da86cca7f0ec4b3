"""Renamings of the suits that change nothing about a deal, so that one board can stand for up to 24."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kibitz.poker._cards import COMBO_MASKS

Floats = NDArray[np.float64]
Masks = NDArray[np.int64]
Renaming = tuple[int, ...]
Cards = TypeVar("Cards", int, Masks)


def symmetries(weights: Floats, *fixed: int) -> list[Renaming]:
    """The renamings that keep each range and each ``fixed`` mask as it is, the identity first."""
    return [
        suits
        for suits in permutations(range(4))
        if all(_renamed(mask, suits) == mask for mask in fixed) and np.array_equal(weights[:, _twins(suits)], weights)
    ]


def tally_alike_boards(tally: Callable[[Masks], Floats], boards: Masks, group: Sequence[Renaming]) -> Floats:
    """What ``tally(boards)`` gives, from the least board of each orbit. Its last axis runs over the combinations."""
    for suits in group[1:]:
        boards = boards[boards <= _renamed(boards, suits)]
    repeats = np.ones(len(boards), np.int8)
    for suits in group[1:]:
        repeats += boards == _renamed(boards, suits)
    least = np.sum([tally(boards[repeats == count]) / count for count in np.unique(repeats).tolist()], axis=0)
    whole: Floats = np.sum([least[..., _twins(suits)] for suits in group], axis=0)
    return whole


def _renamed(masks: Cards, suits: Renaming) -> Cards:
    c, d, h, s = ((masks >> 16 * old & 0x1FFF) << 16 * new for old, new in enumerate(suits))
    return c | d | h | s


@functools.cache
def _twins(suits: Renaming) -> NDArray[np.intp]:
    """The combination that each one becomes."""
    order = np.argsort(COMBO_MASKS)
    return order[np.searchsorted(COMBO_MASKS, _renamed(COMBO_MASKS, suits), sorter=order)]
