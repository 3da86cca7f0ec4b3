"""Hearts against an independent simulation of Goadrich's study. benchmarks/hearts_table.py does this at full size."""

import pytest

from benchmarks.hearts_table import REFERENCE, departures
from kibitz import Game
from kibitz.playtest import playtest, simulate


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row.name)
def test_each_measured_row_is_reproduced(row):
    result = playtest(
        Game.load("hearts", row.parameters), 200 if row.rollouts == 10 else 40, rollouts=row.rollouts, seed=1
    )
    assert {name: z for name, z in departures(row, result).items() if abs(z) > 3.7} == {}


def test_random_play():
    result = simulate("hearts", 200_000, seed=1)
    assert result.options.mean == pytest.approx(3.591, abs=0.003)
    assert result.wins[0].mean == pytest.approx(0.248, abs=0.005)
    assert (result.decisions.mean, result.unfinished) == (52, 0)
    # 26 points are shared out, except that a moon, in 1.06% of hands, scores -26.
    assert sum(score.mean for score in result.scores) == pytest.approx(26 - 52 * 0.0106, abs=0.06)


@pytest.mark.parametrize(
    ("players", "aside"), [(3, {"2♦"}), (4, set()), (5, {"2♦", "2♠"}), (6, {"2♦", "2♠", "2♣", "3♣"})]
)
def test_the_cards_that_are_dropped(players, aside):
    piles = {pile.name: pile.cards for pile in Game.load("hearts", {"PLAYERS": players}).start(1).view().piles}
    assert set(piles.pop("ASIDE", ())) == aside
    assert [len(cards) for cards in piles.values()] == [52 // players] * players
