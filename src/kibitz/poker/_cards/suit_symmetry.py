"""Renamings of the suits that change nothing about a deal, so that one board can stand for up to 24.

A renaming is a number from 0, the identity, to 23. A group is an array of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.poker._cards.cards import COMBO_CARDS

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_SUIT_IMAGES = list(permutations(range(4)))
_SUIT_BITS, _RANKS_MASK = 16, 0x1FFF

CARD_IMAGES = (np.arange(52) & ~3) + np.array(_SUIT_IMAGES)[:, np.arange(52) & 3]
"""Where each renaming takes each card."""
_HIGH, _LOW = (pick(*(CARD_IMAGES[:, cards] for cards in COMBO_CARDS.T)) for pick in (np.maximum, np.minimum))
COMBO_IMAGES = np.ascontiguousarray(_HIGH * (_HIGH - 1) // 2 + _LOW)


def symmetries(masks: Iterable[int], arrays: Iterable[NDArray[Any]]) -> Integers:
    """The renamings that keep each mask of cards, and each array whose last axis runs over the combinations."""
    group = list(range(len(_SUIT_IMAGES)))
    for mask in masks:
        ranks = tuple(mask >> _SUIT_BITS * suit & _RANKS_MASK for suit in range(4))
        group = [number for number, images in enumerate(permutations(ranks)) if images == ranks and number in group]
    for array in arrays:
        group[1:] = [number for number in group[1:] if (array.take(COMBO_IMAGES[number], axis=-1) == array).all()]
    return np.array(group)


def tally_alike_boards(tally: Callable[[Integers], Floats], boards: Integers, group: Integers) -> Floats:
    """What ``tally(boards)`` gives, from the least board of each orbit. Its last axis runs over the combinations."""
    for number in group[1:]:
        boards = boards[boards <= _renamed(boards, number)]
    repeats = np.ones(len(boards), np.int8)
    for number in group[1:]:
        repeats += boards == _renamed(boards, number)
    least = np.sum([tally(boards[repeats == count]) / count for count in np.unique(repeats).tolist()], axis=0)
    whole: Floats = np.sum([least[..., COMBO_IMAGES[number]] for number in group], axis=0)
    return whole


def _renamed(masks: Integers, number: int) -> Integers:
    c, d, h, s = (
        (masks >> _SUIT_BITS * old & _RANKS_MASK) << _SUIT_BITS * new for old, new in enumerate(_SUIT_IMAGES[number])
    )
    return c | d | h | s
