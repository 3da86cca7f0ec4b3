"""The sentences of a playtest are true of games that are unlike Hearts."""

from dataclasses import replace

import pytest

from kibitz import Game
from kibitz._core.estimate import proportion
from kibitz.playtest import playtest
from kibitz.reports._playtest.meanings import meaning

# Seat 2 or seat 3 loses by lot, and the other two share first place.
ONE_LOSER = """(game (setup (create players 3) (create deck (game iloc STOCK) (deck (RANK (A)))))
  (choice ((turn pass) (turn pass)))
  (do ((set (((random 1 .. 2) player) sto LOST) 1)))
  (scoring min ((current player) sto LOST)))"""


@pytest.fixture(scope="module")
def result():
    return playtest(Game.from_text(ONE_LOSER, seats_from=0), games=100, seed=1)


def with_wins(result, **wins):
    changed = {
        name: replace(result.experiments[name], wins=tuple(proportion(won, 1000) for won in counts))
        for name, counts in wins.items()
    }
    return replace(result, experiments={**result.experiments, **changed})


def test_shared_wins_are_not_taken_for_skill_or_an_early_finish(result):
    assert result.heuristics["order"].mean == 1
    assert meaning(result, "order").startswith("Under mc:10's play, no gain from skill shows: ties or the seat")
    for name in ("drama", "security"):
        assert "2.0 of the 3 sides share first place" in meaning(result, name)


def test_an_unfair_seat_is_named_even_if_the_first_is_fair(result):
    assert "seat 3 takes 15.0%" in meaning(with_wins(result, random=(340, 510, 150)), "fairness")
    assert meaning(with_wins(result, random=(333, 350, 317)), "fairness").startswith(
        "Under random play, no edge shows."
    )


def test_skill_is_the_gain_over_a_random_player_in_the_same_seat(result):
    # z = 2.6, although the two intervals overlap.
    close = with_wins(result, random=(700, 150, 150), one_ai=(752, 124, 124))
    assert meaning(close, "order_ties_split").startswith("Under mc:10's play, skill helps a little.")
