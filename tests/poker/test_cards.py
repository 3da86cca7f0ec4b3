import subprocess
import sys

import pytest

from kibitz import KibitzError, poker
from kibitz.poker._cards.cards import COMBO_HANDS, COMBO_NAMES, combo_index


@pytest.mark.parametrize(
    "text",
    [
        "QsTh2c",
        "qs th 2C",
        "Qs,10h,2c",
        "[Qs Th] [2c]",
        "Q♠10♥2♣",
        "Q♠\ufe0f T♡ 2♧",
        " Qs-Th|2c\r\n",
        "\ufeffQs\u00a0Th2c",
    ],
)
def test_cards_are_read_as_people_write_them(text):
    assert poker.parse_cards(text) == (43, 34, 0)


@pytest.mark.parametrize(
    ("text", "message", "column", "length"),
    [
        ("AsAsKd", "As appears twice", 3, 2),
        ("Th 10h", "Th appears twice", 4, 3),
        ("As Kx", "'Kx' is not a card", 4, 2),
        ("As 1h", "'1h' is not a card", 4, 2),
        ("As 10x", "'10x' is not a card", 4, 3),
        ("AsK", "'K' is not a card", 3, 1),
        ("Aſ", "'Aſ' is not a card", 1, 2),
    ],
)
def test_a_bad_card_is_pointed_at(text, message, column, length):
    with pytest.raises(KibitzError) as caught:
        poker.parse_cards(text)
    assert (caught.value.message, caught.value.place.column, caught.value.place.length) == (message, column, length)


def test_combinations_and_hands_are_numbered_as_documented():
    assert COMBO_NAMES[:4] + COMBO_NAMES[-1:] == ("2d2c", "2h2c", "2h2d", "2s2c", "AsAh")
    assert [poker.HAND_NAMES[i] for i in (0, 1, 13, 168)] == ["AA", "AKs", "AKo", "22"]
    assert poker.HAND_NAMES[COMBO_HANDS[combo_index(*poker.parse_cards("7d9d"))]] == "97s"


def test_every_public_name_exists():
    assert all(getattr(poker, name) is not None and name in dir(poker) for name in poker.__all__)
    assert not hasattr(poker, "nothing")


def test_a_cached_table_is_used_without_numba():
    poker.preflop_table()
    script = "import sys; from kibitz import poker"
    script += "; poker.equity('AA', '15%'); poker.solve_jam_or_fold(10); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
