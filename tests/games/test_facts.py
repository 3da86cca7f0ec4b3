"""Facts that follow from each game's public rules, at the end of random games."""

import random
from collections import Counter

import pytest

from kibitz import Game
from tests.rules.programs import Interpreted

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]


def endings(name, games=200, start=Game.start, **parameters):
    """The scores, the piles and the stored values at the end of each game, and how many decisions it took."""
    game, chooser = Game.load(name, parameters), random.Random(1)
    for number in range(games):
        state, decisions = start(game, 1, number), 0
        while state.scores is None:
            state.apply(chooser.randrange(state.option_count))
            decisions += 1
        view = state.view()
        yield state.scores, {pile.name: pile.cards for pile in view.piles}, view.values, decisions


def test_hearts_has_26_points_or_a_moon():
    for scores, _, _, decisions in endings("hearts", 300):
        assert decisions == 52
        assert sum(scores) == 26 or sorted(scores) == [-26, 0, 0, 0]


def test_knaves_scores_17_tricks_less_the_jacks_in_play():
    for scores, piles, _, _ in endings("knaves"):
        assert sum(scores) == 17 - 10 + {"J♥": 4, "J♦": 3, "J♣": 2, "J♠": 1}.get(piles["TURNED"][0], 0)


def test_polignac_has_five_points():
    assert {(sum(scores), decisions) for scores, _, _, decisions in endings("polignac")} == {(5, 32)}


@pytest.mark.parametrize("players", [3, 5, 6])
def test_polignac_drops_the_black_sevens_and_can_count_the_ends(players):
    for scores, piles, _, _ in endings("polignac", 3, Interpreted.start, PLAYERS=players, ENDS=1):
        assert (sum(scores), sorted(piles["ASIDE"])) == (7, ["7♠", "7♣"])


def test_slobberhannes_has_three_points_or_four_for_one_player():
    outcomes = {tuple(sorted(scores)) for scores, *_ in endings("slobberhannes")}
    assert outcomes == {(0, 1, 1, 1), (0, 0, 1, 2), (0, 0, 0, 4)}


def test_agram_has_35_cards_and_one_winner():
    for scores, piles, _, decisions in endings("agram"):
        cards = piles["STOCK"] + piles["DISCARD"]
        assert (sorted(scores), decisions, len(cards), "A♠" in cards) == ([0, 0, 0, 1], 24, 35, False)


def test_whist_partners_share_13_tricks():
    assert all(scores[:2] == scores[2:] and sum(scores) == 26 for scores, *_ in endings("whist"))


@pytest.mark.parametrize(
    ("name", "ranks"),
    [
        ("hearts", RANKS),
        ("knaves", RANKS),
        ("whist", RANKS),
        ("agram", RANKS),
        ("slobberhannes", RANKS),
        ("polignac", ["7", "8", "9", "10", "A", "J", "Q", "K"]),
    ],
)
def test_players_follow_suit_and_the_best_card_leads_next(name, ranks):
    game, chooser = Game.load(name), random.Random(1)
    state = game.start(1)
    trump = {"SPADES": "♠", "HEARTS": "♥", "DIAMONDS": "♦", "CLUBS": "♣"}.get(state.view().values.get("TRUMP"))
    while not state.over:
        trick, led = {}, None
        for _ in range(game.players):
            (hand,) = (pile.cards for pile in state.view().piles if pile.name == f"seat {state.mover + 1}'s HAND")
            offered = [option.label.split()[0] for option in state.options]
            assert led is None or set(offered) == ({card for card in hand if card[-1] == led} or set(hand))
            card = chooser.choice(offered)
            trick[card], led = state.mover, led or card[-1]
            state.apply(offered.index(card))
        best = max(trick, key=lambda card: (card[-1] == trump, card[-1] == led, ranks.index(card[:-1])))
        assert state.over or state.mover == trick[best]


def test_pairs_has_a_triangular_deck_and_one_player_reaches_16():
    for scores, piles, _, _ in endings("pairs"):
        assert Counter(card for cards in piles.values() for card in cards) == {str(n): n for n in range(1, 11)}
        assert sum(score >= 16 for score in scores) == 1


def test_ninety_eight_ends_at_the_first_total_over_98():
    for scores, piles, _, decisions in endings("ninety-eight"):
        totals = [0]
        for rank in (card[:-1] for card in piles["PILE"]):
            totals.append(98 if rank == "K" else totals[-1] + int({"A": 1, "10": -10, "J": 0, "Q": 0}.get(rank, rank)))
        assert max(totals[:-1]) <= 98 < totals[-1]
        assert scores == tuple(int(seat == (decisions - 1) % 4) for seat in range(4))


def test_stealing_bundles_plays_every_card():
    for scores, piles, _, decisions in endings("stealing-bundles"):
        assert (decisions, sum(scores) + len(piles.get("TABLE", ()))) == (48, 52)


def test_crazy_eights_matches_each_card_and_counts_those_left():
    worth = {"8": 50, "J": 10, "Q": 10, "K": 10, "A": 1}
    for scores, piles, _, _ in endings("crazy-eights"):
        hands = [piles.get(f"seat {seat}'s HAND", ()) for seat in range(1, 5)]
        assert scores == tuple(sum(int(worth.get(card[:-1], card[:-1])) for card in hand) for hand in hands)
        assert 0 in scores or "STOCK" not in piles
        for under, over in zip(piles["PILE"], piles["PILE"][1:], strict=False):
            assert "8" in (under[0], over[0]) or under[-1] == over[-1] or under[:-1] == over[:-1]


@pytest.mark.parametrize(("name", "pots"), [("kuhn", {1, 2}), ("leduc", {0, 1, 3, 5, 7, 9, 11, 13})])
def test_poker_is_zero_sum_with_the_known_stakes(name, pots):
    assert {scores for scores, *_ in endings(name, 1500)} == {(sign * n, -sign * n) for n in pots for sign in (1, -1)}
