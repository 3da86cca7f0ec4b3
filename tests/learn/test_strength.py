"""Training and search find the best play in games where that can be worked out by hand."""

import numpy as np

from kibitz import Game
from kibitz.agents import RandomPlayer, Trained
from kibitz.agents.table import Table
from kibitz.learn.internal import train_policy
from kibitz.playtest import match
from tests.small_games import game


def mean_scores(rules, players, games=400):
    return np.concatenate([played.scores for played in Table(rules, players, 2).play(range(games))]).mean(axis=0)


def test_kuhn_poker_is_bluffed_nearly_as_an_equilibrium_does():
    # Random play is exploitable by 11/24.
    policy = train_policy(Game.load("kuhn"), None, games=600_000, seed=1)
    assert (policy.style.objective, policy.style.temperature) == ("score", 1)
    assert match("kuhn", [Trained(policy)], 2, ladder=False, seed=1)[0].exploitability.mean < 0.08


REMEMBER = """(do ((shuffle (game iloc STOCK)) (move (top (game iloc STOCK)) (top ((current player) iloc HAND)))
  (move (top ((current player) iloc HAND)) (top (game hloc DOWN)))))
(choice ((any (A, B, C, D, E, F) 'R (set (game str GUESS) 'R))))
(do (((== (game str GUESS) (cardatt RANK (top (game hloc DOWN)))) (set ((current player) sto SCORE) 1))))"""


def test_a_policy_remembers_a_card_that_only_it_saw():
    rules = game(REMEMBER)
    assert mean_scores(rules, [Trained(train_policy(rules, "score", games=20_000, seed=1)), RandomPlayer()])[0] > 0.97


INVEST = """(stage player (end (== (game sto TURNS) 12))
  (choice ((inc (game sto INCOME) 1) (inc ((current player) sto SCORE) (game sto INCOME))))
  (do ((inc (game sto TURNS) 1))))"""


def test_a_solitaire_invests_before_it_earns():
    # Six turns of investing and six of earning make 36. Random play makes 16.5.
    rules = game(INVEST, players=1)
    assert mean_scores(rules, [Trained(train_policy(rules, None, games=20_000, seed=1))], 30)[0] >= 35


def test_search_improves_on_a_policy_that_has_learnt_little():
    rules = game(INVEST, players=1)
    policy = train_policy(rules, None, games=200, seed=1)
    alone, searching = (mean_scores(rules, [Trained(policy, simulations)], 200)[0] for simulations in (0, 200))
    assert searching > alone + 1
