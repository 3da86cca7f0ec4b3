"""The strength of the best five of five to seven cards.

`strength` uses no table and no branch, and works on 16-bit rank sets. LLVM therefore inlines it and vectorises a
plain loop over masks, which is several times faster than calling it between other work.

A strength is ``category << 26 | major << 13 | minor``, where ``major`` and ``minor`` are sets of ranks: those that
make the hand, and its kickers. Sets of equal size compare as their ranks do from the top down.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy import int32 as i32
from numpy import uint16 as u16
from numpy.typing import ArrayLike, NDArray

from kibitz._core.errors import KibitzError
from kibitz._core.jit import kernel
from kibitz.poker._cards.cards import CARD_MASKS, cards_text, parse_cards

CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
CATEGORY_SHIFT = 26

_BLOCK = 1024


@intrinsic  # type: ignore[untyped-decorator]
def popcount(context: Any, bits: Any) -> Any:
    """The number of set bits, in the argument's own type. For kernels only."""
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


# Numba widens all integer arithmetic to 64 bits. The casts below let LLVM narrow it again, for four times the lanes.


@kernel(forceinline=True)
def _trim(ranks: Any, most: Any) -> Any:
    """``ranks`` without its lowest, if it has more than ``most``."""
    return u16(ranks & u16(ranks - u16(popcount(ranks) > most)))


@kernel(forceinline=True)
def _if_flush(suit: Any) -> Any:
    return suit if popcount(suit) > u16(4) else u16(0)


@kernel(forceinline=True)
def rank_strength(once: Any, twice: Any, thrice: Any, four: Any, flush: Any) -> Any:
    """The strength of a hand from its uint16 sets of ranks: held at least once ... four times, and in a flush."""
    # Seven cards cannot hold a flush beside a full house or four of a kind, so a flush hides every multiple.
    suited = flush != 0
    ranks = flush if suited else once
    pairs = u16(0) if suited else twice
    trips = u16(0) if suited else thrice

    major = _trim(trips if trips else pairs, u16(1) if trips else u16(2))
    major = four if four else major
    full = (trips != 0) & (pairs != major) & (four == 0)
    two_pair = popcount(major) > u16(1)
    category = u16(2) if two_pair else u16(pairs != 0)
    category = u16(3) if trips else category
    category = u16(5) if suited else category
    category = u16(6) if full else category
    category = u16(7) if four else category
    kickers = u16(3) if pairs else u16(5)
    kickers = u16(2) if trips else kickers
    kickers = u16(1) if two_pair | full | (four != 0) else kickers
    minor = _trim(_trim(u16((pairs if full else ranks) & ~major), kickers), kickers)

    ladder = u16(u16(ranks << 1) | u16(ranks >> 12))  # The ace also plays low.
    runs = u16(ladder & u16(ladder >> 1))
    runs = u16(runs & u16(runs >> 2) & u16(ladder >> 4))
    category = (u16(8) if suited else u16(4)) if runs else category
    major = u16(0) if runs else major
    minor = u16(runs & ~u16(runs >> 1)) if runs else minor
    return i32(i32(i32(category) << CATEGORY_SHIFT) | i32(i32(major) << 13) | i32(minor))


@kernel(forceinline=True)
def strength(mask: Any) -> Any:
    """The strength of an int64 mask of five to seven cards, as a positive int32. Greater wins; equal ties."""
    c, d, h, s = u16(mask), u16(mask >> 16), u16(mask >> 32), u16(mask >> 48)
    either_minor, both_minor, either_major, both_major = u16(c | d), u16(c & d), u16(h | s), u16(h & s)
    return rank_strength(
        u16(either_minor | either_major),
        u16(both_minor | both_major | (either_minor & either_major)),
        u16((both_minor & either_major) | (both_major & either_minor)),
        u16(both_minor & both_major),
        u16(_if_flush(c) | _if_flush(d) | _if_flush(h) | _if_flush(s)),
    )


@kernel
def fill_strengths(masks: NDArray[np.int64], shared: int, out: NDArray[np.int32]) -> None:
    """``out[i] = strength(masks[i] | shared)``, vectorised. Where the two overlap, the entry is meaningless."""
    for i in range(len(masks)):
        out[i] = strength(masks[i] | shared)


@kernel
def _fill_rows(cards: NDArray[np.uint8], bits: NDArray[np.int64], out: NDArray[np.int32]) -> int:
    """Evaluate rows of cards. Returns the first row with a repeated or unknown card, or -1."""
    rows, width = cards.shape
    masks = np.empty(_BLOCK, np.int64)
    for start in range(0, rows, _BLOCK):
        block = cards[start : start + _BLOCK]
        for i in range(len(block)):
            row = block[i]
            mask = bits[row[0]] | bits[row[1]] | bits[row[2]] | bits[row[3]] | bits[row[4]]
            masks[i] = mask | bits[row[width - 2]] | bits[row[width - 1]]
            if popcount(masks[i]) != width:
                return start + i
        fill_strengths(masks[: len(block)], np.int64(0), out[start : start + _BLOCK])  # type: ignore[arg-type]
    return -1


_BYTE_MASKS = np.concatenate([CARD_MASKS, np.zeros(256 - 52, np.int64)])


def hand_strength(cards: str) -> int:
    """The strength of five to seven cards such as ``"AsKsQsJsTs"``. Greater wins; equal ties."""
    return int(hand_strengths([parse_cards(cards)])[0])


def hand_strengths(cards: ArrayLike) -> NDArray[np.int32]:
    """The strengths of many hands. The last axis holds five to seven cards, numbered as `parse_cards` does."""
    try:
        given = np.asarray(cards)
    except ValueError:
        raise KibitzError("every hand must have the same number of cards") from None
    width = given.shape[-1] if given.ndim else 1
    if not 5 <= width <= 7:
        raise KibitzError(f"a hand has five to seven cards, not {width}")
    if given.dtype.kind not in "iu":
        raise KibitzError(f"cards must be whole numbers from 0 to 51, not {given.dtype}")
    rows = given.reshape(-1, width)
    narrow = rows if rows.dtype == np.uint8 else np.where((rows >= 0) & (rows < 52), rows, 52)
    out = np.empty(len(rows), np.int32)
    faulty = _fill_rows(np.ascontiguousarray(narrow, np.uint8), _BYTE_MASKS, out)
    if faulty >= 0:
        row = rows[faulty].tolist()
        if unknown := [card for card in row if not 0 <= card < 52]:
            raise KibitzError(f"hand {faulty} holds {unknown[0]}, which is not a card from 0 to 51")
        raise KibitzError(f"hand {faulty} repeats a card: {cards_text(row, ' ')}")
    return out.reshape(given.shape[:-1])


def hand_category(strength: int) -> str:
    """The kind of hand that a strength stands for, from ``"high card"`` to ``"straight flush"``."""
    return CATEGORIES[int(strength) >> CATEGORY_SHIFT]
