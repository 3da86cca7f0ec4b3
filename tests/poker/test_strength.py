import hashlib
import math

import numpy as np
import pytest

from kibitz import KibitzError
from kibitz.poker import hand_category, hand_strength, hand_strengths
from kibitz.poker._cards.cards import CARD_MASKS
from kibitz.poker._cards.strength import CATEGORY_SHIFT, fill_strengths
from kibitz.poker._equity.showdowns import runouts
from tests.poker.holdem_reference import best_five


@pytest.fixture(scope="module")
def fives():
    return runouts(CARD_MASKS, 5)


def strengths(masks, shared=0):
    out = np.empty(len(masks), np.int32)
    fill_strengths(masks, int(shared), out)
    return out


def test_all_seven_card_hands_fall_into_the_textbook_categories(fives):
    counts = np.zeros(9, np.int64)
    for top in range(52):
        for second in range(top):
            below = strengths(fives[: math.comb(second, 5)], CARD_MASKS[top] | CARD_MASKS[second])
            counts += np.bincount(below >> CATEGORY_SHIFT, minlength=9)
    assert counts.tolist() == [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 41584]
    assert counts.sum() == 133_784_560


@pytest.mark.parametrize(
    ("size", "digest"), [(5, "130ed3d7b5821f6e"), (6, "bda862977c2e2e50"), (7, "ee62f1a760cc436c")]
)
def test_the_order_is_that_of_phevaluator(fives, size, digest):
    """The digests are of phevaluator 0.6.0's ranks, 1 to 7,462, of these 300,000 hands."""
    keys = np.random.RandomState(size).randint(2**31, size=(300_000, 52), dtype=np.int32)
    hands = np.argsort(keys, axis=1, kind="stable")[:, :size]
    ladder = np.unique(strengths(fives))
    ranks = 7462 - np.searchsorted(ladder, hand_strengths(hands))
    assert len(ladder) == 7462
    assert hashlib.sha256(ranks.astype("<i2").tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize("size", [5, 6, 7])
def test_rare_hands_agree_with_the_plain_evaluator(size):
    random = np.random.default_rng(size)
    decks = [np.r_[0:12], np.r_[0:20, 48:52], np.r_[0:52:4], np.r_[0:28:2, 48:52:2]]
    hands = [random.permutation(deck)[:size].tolist() for deck in decks for _ in range(200)]
    expected = list(map(best_five, hands))
    ladder = sorted(set(expected))
    assert np.unique(hand_strengths(hands), return_inverse=True)[1].tolist() == list(map(ladder.index, expected))


def test_text_shapes_and_categories():
    assert hand_category(hand_strength("As2d3c4h5s")) == "straight"
    assert hand_strength("As2d3c4h5s") < hand_strength("6s2d3c4h5s As")
    assert hand_strengths(np.arange(42).reshape(2, 3, 7)).shape == (2, 3)
    assert hand_strengths(np.empty((0, 7), np.uint8)).shape == (0,)


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ([1, 2, 3, 4], "five to seven cards, not 4"),
        (3, "five to seven cards, not 1"),
        ([[0, 1, 2, 3, 4], [0, 1, 2, 3, 3]], "hand 1 repeats a card: 2c 2d 2h 2s 2s"),
        ([0, 1, 2, 3, 260], "holds 260"),
        ([0, 1, 2, 3, -1], "holds -1"),
        (np.array([0, 1, 2, 3, 52], np.uint8), "holds 52"),
        ([0.5] * 5, "whole numbers"),
        ([[0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 5]], "the same number of cards"),
    ],
)
def test_bad_hands_are_refused(cards, message):
    with pytest.raises(KibitzError, match=message):
        hand_strengths(cards)
