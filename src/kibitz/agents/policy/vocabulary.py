"""Which row of weights belongs to which feature.

A feature is a 64-bit hash of its name, so the rules can have endless features, and one means the same in a variant of
the game. Only those that training has met have a row.
"""

from __future__ import annotations

import hashlib

import numpy as np

from kibitz.engine.runtime.calls import Ints, hot_kernel, lean_kernel

MOST_ROWS = 1 << 14
UNKNOWN = -1

_SLOTS = 2 * MOST_ROWS
_ROW_BITS = (1 << 16) - 1
"""A slot has the high bits of a feature, and in these its row plus 1. A small table stays in the processor's cache."""


def feature(*name: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=8).digest(), "little", signed=True)


def new_index(features: Ints) -> Ints:
    """A hash table in which each of these has the row of its position."""
    index = np.zeros(_SLOTS, np.int64)
    _enter_all(index, features)
    return index


@lean_kernel
def _enter_all(index: Ints, features: Ints) -> None:
    for row in range(len(features)):
        enter(index, features[row], row)


@hot_kernel
def _slot(index: Ints, name: int) -> int:
    slot = name >> 40 & _SLOTS - 1
    while (index[slot] ^ name) & ~_ROW_BITS and index[slot]:
        slot = slot + 1 & _SLOTS - 1
    return slot


@hot_kernel
def enter(index: Ints, name: int, row: int) -> None:
    index[_slot(index, name)] = name & ~_ROW_BITS | row + 1


@hot_kernel
def row_of(index: Ints, name: int) -> int:
    """Or UNKNOWN."""
    return int((index[_slot(index, name)] & _ROW_BITS) - 1)
