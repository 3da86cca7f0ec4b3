"""Our players against plain references, and the protocol for anyone's own."""

import numpy as np
import pytest

from kibitz import Game, KibitzError
from kibitz.agents import MonteCarlo, RandomPlayer, TreeSearch
from kibitz.agents._search.deciding import EVERYTHING, LEADS
from kibitz.agents.players import as_player
from kibitz.agents.table._random_play import random_games
from kibitz.agents.table._table import Table
from kibitz.rules.randomness import game_key, random_option
from tests.agents.spies import watch
from tests.small_games import game

RANDOM = RandomPlayer()


def scores(rules, players, games, **settings):
    return np.concatenate([part.scores for part in Table(rules, players, 4, **settings).play(range(games))])


def test_random_players_make_the_same_moves_in_the_interpreter_the_playout_and_the_table():
    hearts, expected = Game.load("hearts"), []
    for number in range(3):
        key = game_key(4, number)
        position = hearts._compiled.interpreter.start(key)
        while options := hearts._compiled.interpreter.options(position):
            hearts._compiled.interpreter.apply(position, options[random_option(key, position.decisions, len(options))])
        expected.append(list(position.scores))
    assert random_games(hearts, 4, range(3), 100).scores.tolist() == expected
    assert scores(hearts, [RANDOM] * 4, 3).tolist() == expected


def test_monte_carlo_estimates_agree_with_rollouts_written_in_plain_python():
    def compare(table, turn):
        if table.state().decisions != 36:
            return
        _, fast = table.advise(MonteCarlo(3000))
        for option in range(turn.option_count):
            ranks = []
            for seed in range(400):
                imagined = table.state().redeal(turn.seat, seed)
                imagined.apply(option)
                final = imagined.playout(seed)
                ranks.append((3 - sum(score < final[turn.seat] for score in final)) / 3)
            gaps.append((np.mean(ranks) - fast[option]) / (np.std(ranks) / 18 + 1e-3))

    gaps = []
    watch(Game.load("hearts"), compare, games=2, infer=False)
    assert len(gaps) >= 4
    assert np.abs(gaps).max() < 4


def test_measuring_does_not_change_the_moves():
    hearts = Game.load("hearts")
    for player in (MonteCarlo(3), MonteCarlo(3, infer=True), TreeSearch(20)):
        results = [scores(hearts, [player] * 4, 3, measure=level).tolist() for level in (0, LEADS, EVERYTHING)]
        assert results[0] == results[1] == results[2]


# The bold move wins against nine replies in ten and loses to the tenth. The safe one wins three times in five.
TRAP = """(choice ((set (game str MOVE) BOLD) (set (game str MOVE) SAFE)))
(do ((cycle current next)))
(choice ((any (range 1 .. 10) 'N (set (game sto REPLY) 'N))))
(do ((set ((current player) sto SCORE) 1)
  ((or (and (== (game str MOVE) BOLD) (!= (game sto REPLY) 7)) (and (== (game str MOVE) SAFE) (< (random 4) 3)))
    (set ((next player) sto SCORE) 2))))"""


def test_tree_search_sees_the_reply_that_flat_monte_carlo_averages_away():
    first_moves = {}
    for player in (MonteCarlo(2000), TreeSearch(4000)):
        (played,) = Table(game(TRAP), [player, RANDOM], seed=1).play(range(10))
        first_moves[type(player)] = set(played.chosen[::2].tolist())
    assert first_moves == {MonteCarlo: {0}, TreeSearch: {1}}


@pytest.mark.parametrize(("direction", "best"), [("max", 900), ("min", 100)])
@pytest.mark.parametrize("player", [MonteCarlo(), TreeSearch(100)])
def test_a_lone_player_goes_for_the_best_score(player, direction, best):
    choose = "(choice ((any (range 1 .. 9) 'N (set ((current player) sto SCORE) (* 100 'N)))))"
    rules = game(choose, players=1, scoring=f"{direction} ((current player) sto SCORE)")
    assert set(scores(rules, [player], 10).flat) == {best}


def test_ties_between_options_are_broken_at_random():
    (played,) = Table(game("(choice ((any (range 1 .. 3) 'N (turn pass))))"), [MonteCarlo()] * 2, 1).play(range(600))
    assert np.bincount(played.chosen) == pytest.approx([200] * 3, abs=45)


@pytest.mark.parametrize(
    ("text", "player"),
    [("random", RANDOM), ("mc", MonteCarlo()), ("MC+infer:5", MonteCarlo(5, True)), (" ismcts:70", TreeSearch(70))],
)
def test_agents_by_name(text, player):
    assert as_player(text) == player
    assert as_player(str(player)) == player


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ismtcs", "did you mean ismcts"),
        ("mc:0", "rollouts must be from 1"),
        ("mc:many", "unknown agent"),
        ("absent.py:Mine", "cannot load the agent absent.py:Mine"),
        ("math:pi", "is not an agent"),
    ],
)
def test_bad_agent_names(text, message):
    with pytest.raises(KibitzError, match=message):
        as_player(text)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: 99, "chose 99"),
        (lambda: "2♣", "chose '2♣'"),
        (lambda: -1, "chose -1"),
    ],
)
def test_an_agent_that_misbehaves_is_named_with_its_game(move, message):
    class Clumsy:
        def choose(self, turn):
            return move()

    with pytest.raises(KibitzError, match=rf"the agent Clumsy {message}.*seed 4, game 0, seat 2, decision 2"):
        scores(Game.load("hearts"), [RANDOM, Clumsy(), RANDOM, RANDOM], 1)
