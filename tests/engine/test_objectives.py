"""The objectives: hand-worked payoffs, the fast forms against the exact one, and how one is named."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from kibitz import Game, KibitzError
from kibitz._core.jit import kernel
from kibitz.engine.internal import compiled
from kibitz.engine.objectives import Objective, search_objective, side_scores
from kibitz.engine.runtime.payoffs import payoff
from kibitz.rules.ir._program import OBJECTIVES


def program(comment="", players=2, teams="", direction="max"):
    rules = f"""{comment}
(game (setup (create players {players}) {teams} (create deck (game vloc STOCK) (deck (RANK (A, B)))))
  (choice ((turn pass))) (scoring {direction} 0))"""
    return compiled(Game.from_text(rules)).program


@pytest.mark.parametrize(
    ("objective", "expected"),
    [
        ("score", "7 2 7 -1"),
        ("margin", "0 -5 0 -8"),
        ("rank", "5/6 1/3 5/6 0"),
        ("win", "1/2 0 1/2 0"),
        ("study-rank", "1 1/3 1 0"),
    ],
)
def test_two_sides_tie_for_first(objective, expected):
    assert Objective(objective).payoffs([7, 2, 7, -1]) == tuple(map(Fraction, expected.split()))


@kernel
def kernel_payoff(objective, scores, side):
    return payoff(objective, scores, side)


@pytest.mark.parametrize("objective", Objective)
@pytest.mark.parametrize("sides", [2, 3, 5])
def test_arrays_and_the_kernel_agree_with_the_exact_payoffs(objective, sides):
    thirds = np.random.default_rng(sides).integers(-2, 3, (100, sides))
    exact = np.array([objective.payoffs([Fraction(n, 3) for n in row]) for row in thirds.tolist()], float)
    assert objective.payoff_array(thirds / 3) == pytest.approx(exact)
    fast = [[kernel_payoff(objective.code, row, side) for side in range(sides)] for row in thirds / 3]
    assert np.array(fast) == pytest.approx(exact)


def test_a_sides_score_is_its_members_mean_and_more_is_better():
    partners = program(players=4, teams="(create teams (0, 2) (1, 3))", direction="min")
    assert side_scores(partners, np.array([[1, 10, 2, 20]])).tolist() == [[-1.5, -15]]


def test_the_flag_overrides_the_comment_and_the_comment_the_default():
    assert tuple(Objective) == OBJECTIVES
    assert search_objective(program()) == "study-rank"
    assert search_objective(program(players=1)) == "score"
    assert search_objective(program(";; Play for: Margin")) == "margin"
    assert search_objective(program(";; play for: margin"), "win") == "win"


def test_an_unknown_objective_lists_the_real_ones():
    real = "score, margin, rank, win or study-rank, not 'scor'"
    with pytest.raises(KibitzError, match=rf"(?s){real}.*:1:14.*did you mean score"):
        program(";; play for: scor")
    with pytest.raises(KibitzError, match=real):
        search_objective(program(), "scor")
    with pytest.raises(KibitzError, match=r"(?s)already played for win.*:2:14"):
        program(";; play for: win\n;; play for: rank")


def test_a_lone_side_has_no_margin():
    with pytest.raises(KibitzError, match=r"(?s)for margin: it has one side.*:1:14"):
        search_objective(program(";; play for: margin", players=1))


def test_the_plain_objectives_do_not_import_numba():
    subprocess.run(
        [sys.executable, "-c", "import sys, kibitz.engine.objectives; assert 'numba' not in sys.modules"], check=True
    )
