"""How the learning curve is sized, summed up and read."""

from types import SimpleNamespace

import numpy as np
import pytest

from kibitz import Estimate, Game
from kibitz.engine.objectives import Objective
from kibitz.learn import CurvePoint, Duel
from kibitz.learn._curve import MARKS, Gauge, outlook
from kibitz.learn._duels import duel_of
from kibitz.learn._loop import Budget
from kibitz.learn._schedule import Counts
from kibitz.learn._survey import Survey
from tests.small_games import game


def duel(mean, half):
    edge = Estimate(mean, mean - half, mean + half, 100)
    return Duel(edge, None, edge, edge, 0)


def test_an_edge_is_the_policys_payoff_less_the_mean_of_the_others():
    three = game("(choice ((turn pass)))", players=3, scoring="min ((current player) sto SCORE)")
    scores = np.array([[[0, 4, 8]], [[5, 5, 9]], [[1, 2, 6]]], float)  # It comes first, ties for first, and is last.
    by_score, by_rank = (duel_of(three, objective, scores, 0) for objective in (Objective.SCORE, Objective.RANK))
    assert (by_score.score.mean, by_score.rival_score.mean) == pytest.approx((11 / 3, (6 + 7 + 1.5) / 3))
    assert by_score.edge.mean == pytest.approx((6 + 2 - 4.5) / 3)
    assert (by_rank.edge.mean, by_rank.wins.mean) == pytest.approx(((0.75 + 0.375 - 0.75) / 3, 0.5))


@pytest.mark.parametrize(
    ("halfway", "last", "half", "mixes", "expected"),
    [
        (0.1, 0.1, 0.02, False, "likely"),
        (0.0, 0.1, 0.02, False, "possible"),
        (0.1, 0.0, 0.02, False, "possible"),
        (0.0, 0.0, 0.02, False, "unlikely"),
        (0.1, 0.1, 0.2, False, "unknown"),
        (0.1, -0.1, 0.02, False, "unknown"),
        (0.1, 0.1, 0.02, True, "possible"),
        (0.0, 0.0, 0.02, True, "unknown"),
    ],
)
def test_more_training_is_likely_to_help_only_after_two_real_gains(halfway, last, half, mixes, expected):
    gains = {0.5: halfway, 1.0: last}
    curve = [CurvePoint(9, share, duel(0.5, 0.02), None, duel(gain, half), 4) for share, gain in gains.items()]
    assert outlook(curve, mixes=mixes) == expected


def test_the_longer_the_game_the_fewer_the_points_against_the_searcher():
    def points(decisions):
        gauge, curve = Gauge(SimpleNamespace(game=Game.load("kuhn")), Survey(None, decisions, 5), Budget(minutes=1)), []
        for share in MARKS[1:]:
            if gauge.deals("mc", Counts(), share, curve):
                curve.append(CurvePoint(0, share, None, duel(0, 1), None, None))
        return [point.share for point in curve]

    assert (points(30), points(700), points(20_000)) == (list(MARKS[1:]), [1.0], [])
    assert 1 < len(points(200)) < len(points(30))
