"""Cards, two-card combinations and the 169 starting hands, as numbers and as text. Numba is not loaded here.

- A **card** is ``4 * rank + suit``: ranks run from 0 (deuce) to 12 (ace), suits are clubs, diamonds, hearts, spades.
- A **mask** is a set of cards in one int64, with bit ``16 * suit + rank`` for each.
- A **combination** is two cards, numbered ``high * (high - 1) // 2 + low``: 2d2c, 2h2c, 2h2d, 2s2c ... AsAh.
- A **hand** is a cell of the 13x13 grid, ``13 * row + column``: AA first, suited hands above the diagonal.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError, Place

RANKS = "23456789TJQKA"
SUITS = "cdhs"
COMBOS = 1326
HANDS = 169

RANK_PATTERN = r"(?:10|[2-9TJQKA])"
# An emoji's variation selector often follows a pasted suit symbol.
SUIT_PATTERN = r"(?:[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?)"

_SUIT_SIGNS = "cdhs♣♦♥♠♧♢♡♤"
_CARD = re.compile(f"(?P<rank>{RANK_PATTERN})(?P<suit>{SUIT_PATTERN})", re.IGNORECASE | re.ASCII)
_BETWEEN_CARDS = re.compile(r"[\s,;|/\[\]()\-\ufeff]*")


def rank_of(text: str) -> int:
    """The rank that `RANK_PATTERN` matched."""
    return RANKS.index("T" if text == "10" else text.upper())


def suit_of(text: str) -> int:
    """The suit that `SUIT_PATTERN` matched."""
    return _SUIT_SIGNS.index(text[0].lower()) % 4


def card_name(card: int) -> str:
    """``As`` for 51."""
    return RANKS[card // 4] + SUITS[card % 4]


def cards_text(cards: Iterable[int], separator: str = "") -> str:
    """``Qs8s5d``."""
    return separator.join(map(card_name, cards))


def parse_cards(text: str, *, source: str = "cards", taken: Iterable[int] = ()) -> tuple[int, ...]:
    """Cards such as ``Qs8s5d``, ``[qs, 8s, 5d]`` or ``10♥ 9♥``, as numbers from 0 (2c) to 51 (As).

    ``source`` names the text in errors. A card may not appear twice, nor be one of ``taken``.
    """
    cards: list[int] = []
    elsewhere = set(taken)
    position = 0
    while (position := _BETWEEN_CARDS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        found = _CARD.match(text, position)
        if found is None:
            word = text[position : position + (3 if text.startswith("10", position) else 2)].rstrip(" ,\n")
            raise KibitzError(
                f"{word!r} is not a card",
                Place.at(source, text, position, position + len(word)),
                "a card is a rank (2-9, T, J, Q, K, A) and then a suit (c, d, h, s), as in Qs or 10h",
            )
        card = 4 * rank_of(found["rank"]) + suit_of(found["suit"])
        if card in cards or card in elsewhere:
            raise KibitzError(f"{card_name(card)} appears twice", Place.at(source, text, *found.span()))
        cards.append(card)
        position = found.end()
    return tuple(cards)


def mask_of(cards: Iterable[int]) -> int:
    """The mask of a set of cards."""
    return sum(1 << (16 * (int(card) % 4) + int(card) // 4) for card in set(cards))


def combo_index(first: int, second: int) -> int:
    """The number of the combination of two different cards, in either order."""
    high, low = max(first, second), min(first, second)
    return high * (high - 1) // 2 + low


def combo_name(combo: int) -> str:
    """``AsKh``, the higher card first."""
    return COMBO_NAMES[combo]


def _hand_name(hand: int) -> str:
    row, column = divmod(hand, 13)
    suffix = "" if row == column else "s" if row < column else "o"
    return RANKS[12 - min(row, column)] + RANKS[12 - max(row, column)] + suffix


def _hands_of(cards: NDArray[np.int64]) -> NDArray[np.int64]:
    near, far = 12 - cards[:, 0] // 4, 12 - cards[:, 1] // 4
    return np.where(cards[:, 0] % 4 == cards[:, 1] % 4, 13 * near + far, 13 * far + near)


def _constant(values: object) -> NDArray[np.int64]:
    array = np.array(values, dtype=np.int64, order="C")
    array.flags.writeable = False
    return array


CARD_MASKS = _constant([mask_of([card]) for card in range(52)])
COMBO_CARDS = _constant(np.transpose(np.tril_indices(52, -1)))
"""Shape (1326, 2): the higher and the lower card of each combination."""
COMBO_MASKS = _constant(CARD_MASKS[COMBO_CARDS].sum(axis=1))
COMBO_HANDS = _constant(_hands_of(COMBO_CARDS))
"""The grid cell of each combination."""
HAND_SIZES = _constant(np.bincount(COMBO_HANDS))
"""How many combinations each cell has: 6, 4 or 12."""
HAND_NAMES = tuple(map(_hand_name, range(HANDS)))
COMBO_NAMES = tuple(map(cards_text, COMBO_CARDS.tolist()))
HAND_COMBO_NAMES = {
    name: [COMBO_NAMES[combo] for combo in np.flatnonzero(hand == COMBO_HANDS)[::-1].tolist()]
    for hand, name in enumerate(HAND_NAMES)
}
"""The combinations of each hand, from the highest down."""
