"""No agent sees a hidden card: what it saw stays fixed in its samples, and what it did not see varies."""

from collections import Counter

import numpy as np
import pytest

from kibitz import Game
from kibitz.agents import MonteCarlo, RandomPlayer, TreeSearch
from kibitz.agents.table._table import Table
from kibitz.engine.runtime.calls import derive_key
from kibitz.rules.library import builtin_games
from tests.agents.spies import Spy, truth_is_possible, watch
from tests.small_games import DEAL_TWO, game


def hand(state, seat):
    return next((set(pile.cards) for pile in state.view().piles if pile.name == f"seat {seat + 1}'s HAND"), set())


@pytest.mark.parametrize("name", ["hearts", "crazy-eights"])
@pytest.mark.parametrize("infer", [False, True])
def test_states_that_differ_only_in_unseen_cards_give_the_same_samples_and_moves(name, infer):
    checked = []

    def compare(table, turn):
        truth, words = table.state(), table._seating.state
        if truth.decisions % 9:
            return
        original = words.copy()
        seen = []
        for other in (truth, truth.redeal(turn.seat, seed=derive_key(7, truth.decisions) >> 1)):
            words[:] = other._buffer.view(np.int32)
            samples = [table._determinized(key).view() for key in range(4)]
            seen.append((samples, table.advise(MonteCarlo(3)), table.advise(TreeSearch(40)), other.view()))
        words[:] = original
        np.testing.assert_equal(seen[0][:3], seen[1][:3])
        checked.append((seen[0][3] != seen[1][3], len({str(sample) for sample in seen[0][0]}) > 1))

    watch(Game.load(name), compare, games=2, infer=infer)
    differed, varied = np.mean(checked, axis=0)
    assert differed > 0.8
    assert varied > 0.8


@pytest.mark.parametrize("name", builtin_games())
def test_inference_keeps_the_true_deal_possible_and_the_view_fixed(name):
    def check(table, turn):
        assert all(truth_is_possible(table, seat) for seat in range(table.game.players))
        assert turn.sample().view(turn.seat) == table.state().view(turn.seat)

    assert watch(Game.load(name), check, games=3) >= 3


JUGGLING = f"""{DEAL_TWO}
(do ((create deck RED (game iloc STOCK) (deck (RANK (A, X))))))
(stage player (end (== (game sto TURNS) 30))
  (choice (
    (any ((current player) iloc HAND) 'C (move 'C (top ((next player) iloc HAND))))
    (any ((current player) iloc HAND) 'C (move 'C (top (game vloc UP))))
    (any ((current player) iloc HAND) 'C (move 'C (bottom (game iloc STOCK))))
    (any ((next player) iloc HAND) 'C (move 'C (top ((current player) oloc HAT))))
    (any ((current player) oloc HAT) 'C (move 'C (top ((current player) iloc HAND))))
    (any (game vloc UP) 'C (move 'C (top (game iloc STOCK))))
    ((> (size (game iloc STOCK)) 0) (move (top (game iloc STOCK)) (top ((current player) iloc HAND))))
    ((> (size (game iloc STOCK)) 0) (any ((current player) iloc HAND) 'C (swap 'C (top (game iloc STOCK)))))
    ((and (> (size (game iloc STOCK)) 0) (> (size ((current player) iloc HAND)) 0))
      (swap (game iloc STOCK) ((current player) iloc HAND)))
    ((not (any ((current player) iloc HAND) 'C (== (cardatt RANK 'C) A)))
      (shuffle faro (game iloc STOCK) (game vloc UP)))
    (shuffle (game iloc STOCK))))
  (do ((inc (game sto TURNS) 1) ((== (game sto TURNS) 20) (create teams (0, 1) (2))))))"""


def test_inference_is_sound_whatever_is_done_with_the_cards():
    def check(table, turn):
        assert all(truth_is_possible(table, seat) for seat in range(3))
        assert turn.sample().view(turn.seat) == table.state().view(turn.seat)

    assert watch(game(JUGGLING, players=3, deck="(RANK (A, B, C, D, E)) (HUE (P, Q))"), check, games=25) == 750


TAKE_THE_ACE = f"""(do ((move (bottom (game iloc STOCK)) (top (game vloc UP))))) {DEAL_TWO}
(do ((cycle current next)))
(choice ((move (top (game vloc UP)) (top ((current player) iloc HAND)))))
(do ((cycle current next)))
(choice ((turn pass)))"""


@pytest.mark.parametrize("infer", [False, True])
def test_a_card_that_was_taken_face_up_stays_with_its_taker_only_for_a_player_who_remembers(infer):
    hands = []

    def sample(table, turn):
        if turn.seat == 0:
            hands.extend(hand(turn.sample(), 1) for _ in range(60))

    watch(game(TAKE_THE_ACE), sample, games=1, infer=infer)
    assert all("A" in held for held in hands) == infer
    assert len(set(map(frozenset, hands))) > 1


@pytest.mark.parametrize("name", ["hearts", "whist"])
def test_no_sample_gives_a_suit_to_a_player_who_failed_to_follow_it(name):
    voids, tested = set(), []

    def check(table, turn):
        view = table.state().view()
        if table.state().decisions == 0:
            voids.clear()
        for pile in view.piles:
            lead = {"CLUBS": "♣", "DIAMONDS": "♦", "HEARTS": "♥", "SPADES": "♠"}.get(view.values.get("LEAD"))
            if pile.name.endswith("TRICK") and lead and pile.cards[0][-1] != lead:
                voids.add((int(pile.name[5]) - 1, lead))
        sample = turn.sample()
        tested.extend(all(card[-1] != suit for card in hand(sample, seat)) for seat, suit in voids)

    watch(Game.load(name), check, games=4)
    assert len(tested) > 100
    assert all(tested)


MAY_ALWAYS_TRUMP = f"""{DEAL_TWO}
(choice (
  (any (filter ((current player) iloc HAND) 'C (== (cardatt SUIT 'C) T)) 'C (move 'C (top (game vloc UP))))
  (any (filter ((current player) iloc HAND) 'C (== (cardatt SUIT 'C) L)) 'C (move 'C (top (game vloc UP))))
  ((== (size (filter ((current player) iloc HAND) 'C (== (cardatt SUIT 'C) L))) 0)
    (any ((current player) iloc HAND) 'C (move 'C (top (game vloc UP)))))))
(do ((cycle current next)))
(choice ((turn pass)))"""


def test_a_move_that_another_statement_also_allows_proves_nothing():
    holds_the_led_suit = {"T": set(), "X": set()}

    def sample(table, turn):
        played = next((pile.cards[0][0] for pile in turn.view.piles if pile.name == "UP"), None)
        if played in holds_the_led_suit:
            possible = any(card[0] == "L" for _ in range(60) for card in hand(turn.sample(), 0))
            holds_the_led_suit[played].add(possible)

    watch(game(MAY_ALWAYS_TRUMP, deck="(SUIT (T, L, X)) (RANK (A, B, C))"), sample, games=40)
    assert holds_the_led_suit == {"T": {True}, "X": {False}}


def test_samples_are_uniform_over_the_deals_that_fit():
    counts = Counter()

    def sample(table, turn):
        if not counts and any(pile.name == "UP" and pile.cards[0][0] == "X" for pile in turn.view.piles):
            mine = hand(table.state(), 1) | {pile.cards[0] for pile in turn.view.piles if pile.name == "UP"}
            counts.update({f"{suit}-{rank}": 0 for suit in "TX" for rank in "ABC" if f"{suit}-{rank}" not in mine})
            counts.update(card for _ in range(1200) for card in hand(turn.sample(), 0))

    watch(game(MAY_ALWAYS_TRUMP, deck="(SUIT (T, L, X)) (RANK (A, B, C))"), sample, games=20)
    expected = 1200 / len(counts)
    assert 3 <= len(counts) <= 5
    assert all(abs(count - expected) < 4 * expected**0.5 for count in counts.values())


def test_an_agent_cannot_foresee_a_shuffle():
    guess = """(choice ((any (A, B) 'R (set ((current player) str GUESS) 'R))))
    (do ((shuffle (game vloc UP))
      ((== (cardatt RANK (top (game vloc UP))) ((current player) str GUESS)) (set ((current player) sto SCORE) 1))))"""
    rules = game(
        f"(do ((repeat all (move (top (game iloc STOCK)) (top (game vloc UP)))))) {guess}", deck="(RANK (A, B))"
    )
    for player in (MonteCarlo(), MonteCarlo(infer=True), TreeSearch(30)):
        (played,) = Table(rules, [player, RandomPlayer()], seed=1).play(range(400))
        assert played.scores[:, 0].mean() == pytest.approx(0.5, abs=0.09)


def test_both_deals_of_a_two_round_game_are_the_same_whoever_plays():
    rounds = f"""(stage player (end (== (game sto ROUNDS) 2)) {DEAL_TWO}
    (do ((set (game points P) (((RANK : A) 1) ((RANK : B) 2) ((RANK : C) 4)
        ((RANK : D) 8) ((RANK : E) 16) ((RANK : F) 32)))
      (all player 'P (set ('P sto SCORE) (+ (* 64 ('P sto SCORE)) (sum ('P iloc HAND) using (game points P)))))))
    (choice ((any ((current player) iloc HAND) 'C
      (do ((set (game sto LUCK) (random 9)) (move 'C (top (game iloc STOCK))))))))
    (do ((all player 'P (repeat all (move (top ('P iloc HAND)) (top (game iloc STOCK)))))
      (inc (game sto ROUNDS) 1))))"""
    seatings = (
        [RandomPlayer()] * 2,
        [MonteCarlo(), TreeSearch(20, infer=True)],
        [Spy(lambda turn: None), MonteCarlo(3)],
    )
    deals = [next(Table(game(rounds), players, seed=3).play(range(20))).scores.tolist() for players in seatings]
    assert deals[0] == deals[1] == deals[2]
    assert deals[0][0] != deals[0][1]
