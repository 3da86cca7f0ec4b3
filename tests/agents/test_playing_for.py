"""Searching players play for their objective."""

import numpy as np
import pytest

from kibitz.agents import MonteCarlo, RandomPlayer, TreeSearch
from kibitz.agents.table import EVERYTHING, FIRST_LEAD, SPREAD, Limits, Table
from kibitz.engine.objectives import Objective
from tests.small_games import game

pytestmark = pytest.mark.parametrize("player", [MonteCarlo(), TreeSearch(101)], ids=str)


def ending(own, other):
    return f"(do ((set ((current player) sto SCORE) {own}) (set ((next player) sto SCORE) {other})))"


def played(steps, player, objective, **settings):
    (games,) = Table(game(steps), [player, RandomPlayer()], 1, objective=objective, **settings).play(range(30))
    return games


def first_moves(*arguments, **settings):
    games = played(*arguments, **settings)
    return set(games.chosen[np.cumsum(games.lengths) - games.lengths].tolist())


@pytest.mark.parametrize(("objective", "best"), [("score", {0}), ("margin", {1}), ("win", {1, 2}), (None, {1, 2})])
def test_each_objective_has_its_own_best_move(player, objective, best):
    assert first_moves(f"(choice ({ending(50, 60)} {ending(9, 0)} {ending(20, 19)}))", player, objective) == best


@pytest.mark.parametrize("objective", Objective)
def test_a_sure_win_beats_a_sure_draw_except_in_the_studys_rank(player, objective):
    moves = first_moves(f"(choice ({ending(1, 1)} {ending(1, 0)}))", player, objective)
    assert moves == ({0, 1} if objective == "study-rank" else {1})


@pytest.mark.parametrize("objective", Objective)
def test_a_leader_goes_out_at_once(player, objective):
    steps = f"""(do ({ending(1, 0)}))
    (stage player (end (== (game sto OUT) 1)) (choice ((turn pass) (set (game sto OUT) 1))))"""
    assert first_moves(steps, player, objective) == {1}


@pytest.mark.parametrize(("objective", "best"), [("score", 1), ("margin", 0), ("rank", 0), ("win", 0)])
def test_an_endless_game_is_a_tie_but_has_no_score(player, objective, best):
    steps = f"""(choice ((set (game sto STALL) 1) {ending(-5, -1)} {ending(-9, 0)}))
    (stage player (end (== (game sto STALL) 0)) (choice ((turn pass))))"""
    assert first_moves(steps, player, objective, limits=Limits(3, 10)) == {best}


@pytest.mark.parametrize("scale", [1, 100_000])
def test_a_gamble_with_the_better_mean_is_found_at_any_scale(player, scale):
    steps = f"""(choice ({ending(scale, 0)} (set (game sto BET) 1)))
    (do (((and (== (game sto BET) 1) (== (random 1) 0)) {ending(6 * scale, 0)})))"""
    assert first_moves(steps, type(player)(300), "score") == {1}


def test_leads_and_spreads_stay_in_the_studys_rank(player):
    steps = f"(choice ({ending(70, 0)} {ending(-50, 0)}))"
    measured = played(steps, player, "score", measure=EVERYTHING).measurements
    assert (measured[:, SPREAD:FIRST_LEAD] == 1).all()
    assert (measured[:, FIRST_LEAD:] == [1, 0]).all()
