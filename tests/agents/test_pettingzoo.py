"""Rule files as PettingZoo environments."""

import copy
import importlib
import random
import sys
from collections import Counter

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from kibitz import Game, KibitzError
from kibitz.agents.rl import CardEnv

HAND = "((current player) iloc HAND)"
# Two copies of each card, two uses for a card, an unseen pick, a number and a memory.
ODDITIES = f"""(game
  (setup (create players 2) (repeat 2 (create deck (game hloc STOCK) (deck (RANK (A, B, C, D, E))))))
  (do ((shuffle (game hloc STOCK)) (all player 'P (repeat 4 (move (top (game hloc STOCK)) (top ('P iloc HAND)))))))
  (stage player (end (any player 'P (== (size ('P iloc HAND)) 0)))
    (choice (
      (any {HAND} 'C (do ((remember 'C (top (game mem SEEN))) (move 'C (top (game vloc PILE))))))
      (any {HAND} 'C (move 'C (top ((current player) oloc BROW))))
      (any ((next player) iloc HAND) 'C (move 'C (top (game hloc STOCK))))
      (any (range 1..4) 'N (inc ((current player) sto SCORE) 'N)))))
  (scoring max ((current player) sto SCORE)))"""
GAMES = ["hearts", "whist", "kuhn", "crazy-eights", "pairs", "oddities"]


@pytest.fixture(scope="module", params=GAMES)
def env(request):
    return CardEnv(Game.from_text(ODDITIES) if request.param == "oddities" else request.param, render_mode="ansi")


def decisions(env, games):
    """Random play in the environment, beside the same games played through ``State``."""
    generator = random.Random(1)
    for number in range(games):
        env.reset(seed=None if number else 9)
        state = env.game.start(9, number)
        while not state.over:
            yield state
            action, option = generator.choice(list(env.options().items()))
            env.step(action)
            state.apply(option)
        assert [info["score"] for info in env.infos.values()] == list(state.scores) and all(env.terminations.values())


@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_tests(env):
    api_test(env, 200)
    seed_test(lambda: copy.deepcopy(env), 100)


def test_every_option_is_one_legal_action(env):
    for state in decisions(env, 2):
        masks = [env.observe(agent)["action_mask"] for agent in env.agents]
        assert env.agent_selection == f"player_{state.mover}" and "to move" in env.render()
        assert (
            np.flatnonzero(masks[state.mover]).tolist() == list(env.options()) and np.sum(masks) == state.option_count
        )
        assert sorted(option.index for option in env.options().values()) == list(range(state.option_count))


def test_observations_hold_the_view_and_nothing_hidden(env):
    for state in decisions(env, 1):
        for seat, agent in enumerate(env.agents):
            seen = env.observe(agent)["observation"]
            assert np.array_equal(seen, env._observations.of(state.redeal(seat, 1)._buffer, seat))
            features, view = dict(zip(env.feature_names, seen.tolist(), strict=True)), state.view(seat)
            cards = Counter(f"{card} in {pile.name}" for pile in view.piles for card in pile.cards if card)
            assert {name: n for name, n in features.items() if " in " in name and n} == cards
            assert all(features[f"size of {pile.name}"] == len(pile.cards) for pile in view.piles if pile.kind != "mem")
            tops = {f"{pile.cards[-1]} on top of {pile.name}" for pile in view.piles}
            assert {name for name, n in features.items() if " on top of " in name and n} == tops & features.keys()
            for name, value in view.values.items():
                assert features[f"{name} = {value}"] == 1 if isinstance(value, str) else features[name] == value


def test_a_card_is_the_same_action_whether_led_or_followed_with():
    env = CardEnv("hearts")
    assert len(set(env.action_names)) == env.action_space("player_0").n == 52
    for _ in decisions(env, 2):
        assert all(option.label.startswith(env.action_names[action]) for action, option in env.options().items())


def test_two_uses_of_a_card_are_two_actions():
    env = CardEnv(Game.from_text(ODDITIES))
    meanings = {(n, option.label) for _ in decisions(env, 20) for n, option in env.options().items() if n < 20}
    assert len(meanings) == len(dict(meanings)) > 10


def test_options_that_random_play_missed_get_spare_actions(monkeypatch):
    monkeypatch.setattr("kibitz.agents._rl.actions._MOST_FOUND", 0)
    env = CardEnv(Game.from_text(ODDITIES))
    for state in decisions(env, 2):
        assert len(env.options()) == state.option_count and env.action_names[max(env.options())].startswith("spare")


@pytest.mark.parametrize("reward", ["score", "rank", "win"])
def test_rewards(reward):
    env = CardEnv("hearts", reward=reward)
    list(decisions(env, 1))
    scores = [info["score"] for info in env.infos.values()]
    expected = {
        "score": [-score for score in scores],
        "rank": [(3 - sorted(scores).index(score)) / 3 for score in scores],
        "win": [(score == min(scores)) / scores.count(min(scores)) for score in scores],
    }
    assert list(env.rewards.values()) == pytest.approx(expected[reward])


def test_a_long_game_is_truncated():
    env = CardEnv("hearts", max_decisions=5)
    api_test(env, 20)
    env.reset(seed=1)
    for _ in range(5):
        env.step(next(iter(env.options())))
    assert all(env.truncations.values()) and not any(env.terminations.values()) and not any(env.rewards.values())


def test_mistakes_are_explained(monkeypatch):
    env = CardEnv("kuhn")
    with pytest.raises(KibitzError, match="reset"):
        env.step(0)
    env.reset(seed=3)
    for action in (3, 99, None, 0.0):
        with pytest.raises(KibitzError, match=r"not a legal action \(seed 3, game 0\)"):
            env.step(action)
    with pytest.raises(KibitzError, match="score, rank or win"):
        CardEnv("kuhn", reward="chips")
    monkeypatch.delitem(sys.modules, "kibitz.agents.rl")
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match=r"rl extra"):
        importlib.import_module("kibitz.agents.rl")


def test_a_history_tells_kuhn_pokers_twelve_information_sets_apart_and_hides_the_other_card():
    api_test(CardEnv("kuhn", history=True), num_cycles=20)
    env, rng, seen = CardEnv("kuhn", history=20), np.random.default_rng(0), set()
    for seed in range(200):
        env.reset(seed)
        while not env.terminations[env.agent_selection]:
            observation = env.observe(env.agent_selection)
            assert (observation["history"][:, 4] > 0).sum() == 1
            seen.add(observation["history"].tobytes())
            env.step(rng.choice(np.flatnonzero(observation["action_mask"])))
    assert len(seen) == 12
    assert "history" not in CardEnv("kuhn").observation_space("player_0").spaces
