"""`Game` and `State`, as a user meets them."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from kibitz import Game, KibitzError
from kibitz.rules import RuleFailure
from tests.engine.small_games import rules

DEAL = """(shuffle (game iloc STOCK))
(all player 'P (repeat 3 (move (top (game iloc STOCK)) (top ('P iloc HAND)))))"""
PLAY = """(stage player (end (all player 'P (== (size ('P iloc HAND)) 0)))
  (choice ((any ((current player) iloc HAND) 'C (move 'C (top (game vloc TABLE)))))))"""


@pytest.fixture(scope="module")
def hearts():
    return Game.load("hearts")


def cards(view, name):
    return next(pile.cards for pile in view.piles if pile.name == name)


def hands(view):
    return [pile.cards for pile in view.piles if "HAND" in pile.name]


def finish(state):
    while not state.over:
        state.apply(0)
    return state.scores


def test_a_game_describes_itself(hearts):
    assert (hearts.name, hearts.players, hearts.highest_wins) == ("hearts", 4, False)
    assert hearts.sides == ((0,), (1,), (2,), (3,))
    assert hearts.parameters["QUEEN"] == 13


def test_options_are_the_cards_of_the_hand_and_applying_one_plays_it():
    state = Game.from_text(rules(DEAL + PLAY)).start(seed=1)
    hand = hands(state.view(0))[0]
    assert sorted(option.label for option in state.options) == sorted(f"{card} to TABLE" for card in hand)
    assert [option.index for option in state.options] == [0, 1, 2] and state.option_count == 3
    chosen = state.options[1]
    state.apply(chosen)
    assert f"{cards(state.view(1), 'TABLE')[0]} to TABLE" == chosen.label
    assert (state.mover, state.decisions, state.scores) == (1, 1, None)


def test_a_finished_game_has_scores_and_nothing_else(hearts):
    state = hearts.start(seed=1)
    assert sum(finish(state)) in (26, -26)
    assert (state.mover, state.options, state.option_count, state.decisions) == (None, (), 0, 52)
    assert state.playout(seed=1) == state.scores
    with pytest.raises(KibitzError, match="the game is over"):
        state.apply(0)


@pytest.mark.parametrize("index", [-2, -1, 13, 2**40])
def test_an_option_that_does_not_exist_is_refused(hearts, index):
    state = hearts.start(seed=1)
    with pytest.raises(KibitzError, match=f"there is no option {index}"):
        state.apply(index)
    assert state.decisions == 0


def test_the_seed_and_the_game_number_fix_the_deal(hearts):
    deal = hearts.start(seed=1, game=2).view()
    assert hearts.start(seed=1, game=2).view() == deal
    assert deal not in (hearts.start(seed=1, game=3).view(), hearts.start(seed=2, game=2).view())


@pytest.mark.parametrize("duplicate", [lambda state: state.clone(), copy.copy, copy.deepcopy])
def test_a_copy_is_independent_and_plays_out_alike(hearts, duplicate):
    state = hearts.start(seed=3)
    before, other = state.view(), duplicate(state)
    scores = finish(other)
    assert state.view() == before
    assert finish(state) == scores


def test_a_seat_sees_its_own_hand_only(hearts):
    state = hearts.start(seed=1)
    everything = hands(state.view())
    assert len({card for hand in everything for card in hand}) == 52
    assert hands(state.view(2)) == [hand if seat == 2 else (None,) * 13 for seat, hand in enumerate(everything)]
    with pytest.raises(KibitzError, match="the seat"):
        state.view(4)


def test_a_redeal_keeps_what_the_seat_sees_and_varies_the_rest(hearts):
    state = hearts.start(seed=1)
    state.apply(0)
    redeals = [state.redeal(1, seed) for seed in range(20)]
    assert all(other.view(1) == state.view(1) and other.options == state.options for other in redeals)
    assert len({hands(other.view())[0] for other in redeals}) == 20


def test_a_redeal_does_not_depend_on_where_the_unseen_cards_were(hearts):
    state = hearts.start(seed=1)
    assert state.redeal(0, seed=5).redeal(0, seed=9).view() == state.redeal(0, seed=9).view()


def test_a_playout_follows_its_seed_and_leaves_the_state_alone(hearts):
    state = hearts.start(seed=1)
    before, results = state.view(), [state.playout(seed) for seed in range(20)]
    assert state.view() == before and state.playout(7) == results[7]
    assert len(set(results)) > 10 and {sum(scores) for scores in results} <= {26, -26}


def test_an_endless_playout_has_no_scores():
    game = Game.from_text(rules("(stage player (end (== 0 1)) (choice ((turn pass))))"))
    assert game.start(seed=1).playout(seed=1) is None


def test_a_rule_that_fails_names_its_place_and_leaves_the_state_as_it_was():
    steps = (
        "(choice (\n(inc (game sto A))\n(do ((inc (game sto A) 5) (move (top (game vloc NONE)) (top (game vloc X)))))))"
    )
    state = Game.from_text(rules(steps)).start(seed=4)
    with pytest.raises(RuleFailure, match=r"no card to move.*seed 4, game 0") as caught:
        state.apply(1)
    assert caught.value.place.line == 4
    assert finish(state) == (1, 1)


def test_a_pickle_holds_the_rules_and_their_parameters():
    game = Game.load("hearts", {"PLAYERS": 3})
    state = game.start(seed=1)
    data = pickle.dumps(game)
    assert len(data) < len(game.rules) + 500
    assert pickle.loads(data).start(seed=1).view() == state.view()
    state.apply(2)
    assert finish(pickle.loads(pickle.dumps(state))) == finish(state)


def test_threads_can_share_a_game(hearts):
    def play(seed):
        return finish(hearts.start(seed))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(40))) == list(map(play, range(40)))
