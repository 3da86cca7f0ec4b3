"""Comparisons under trained play, and the luck of training."""

import csv
import io

import numpy as np
import pytest
from scipy import stats

from kibitz import Game, KibitzWarning, reports
from kibitz._core.estimate import SHARE
from kibitz.playtest import compare, replay
from kibitz.playtest._compare import training
from kibitz.playtest._experiments.experiments import Rota
from kibitz.playtest._statistics.clusters import clustered_mean
from kibitz.playtest._statistics.paired import Figure, difference
from tests.small_games import SOMETIMES_BROKEN, game

PLAYERS = np.arange(200) % 4


def by_player(generator):
    """Each player has a level of its own, about a true mean of 0."""
    return generator.normal(0, 0.5, 4)[PLAYERS] + generator.normal(0, 1, len(PLAYERS))


def test_the_interval_is_students_on_the_players_means():
    generator = np.random.default_rng(1)
    ours, theirs = by_player(generator), by_player(generator)
    means = [[values[player == PLAYERS].mean() for player in range(4)] for values in (ours, theirs)]
    paired, gap = stats.ttest_rel(*means), difference(Figure(ours), Figure(theirs), PLAYERS)
    assert (gap.low, gap.high, gap.p_value) == pytest.approx((*paired.confidence_interval(), paired.pvalue), rel=0.01)
    own = clustered_mean(ours, PLAYERS)
    assert (own.low, own.high) == pytest.approx(tuple(stats.ttest_1samp(means[0], 0).confidence_interval()))


def test_the_luck_of_training_is_not_taken_for_a_difference():
    generator = np.random.default_rng(2)
    pairs = [(Figure(by_player(generator)), Figure(by_player(generator))) for _ in range(200)]
    assert sum(difference(*pair).real for pair in pairs) > 60
    assert sum(difference(*pair, PLAYERS).real for pair in pairs) <= 16  # The 97.5% quantile for a rate of 5%.


def test_one_players_games_say_nothing_of_training():
    values, alone = np.linspace(0, 1, 50), np.zeros(50, np.int64)
    own, gap = clustered_mean(values, alone, SHARE), difference(Figure(values + 9), Figure(values), alone)
    assert (own.low, own.high, gap.high, gap.real) == (0, 1, np.inf, False)


@pytest.mark.parametrize(("players", "games"), [(4, 1000), (3, 1000), (4, 10), (1, 7)])
def test_deals_are_shared_evenly_and_no_batch_has_two_players(players, games):
    rota = Rota.sharing(tuple(range(players)), games)
    assert np.bincount([rota.player(number) for number in range(games)]) == pytest.approx(
        games / players, rel=0.03, abs=2
    )
    shifts = rota.shifts(range(3, games))
    assert [number for shift in shifts for number in shift] == list(range(3, games))
    assert all(len({rota.player(number) for number in shift}) == 1 for shift in shifts)


def test_one_game_in_other_words_is_not_called_different():
    kuhn = Game.load("kuhn")
    check = "((!= ((next player) str MOVE) BET)\n        (set ((current player) str MOVE) CHECK))"
    fold = "((== ((next player) str MOVE) BET)"
    reordered = Game.from_text(kuhn.rules.replace(check, "").replace(fold, check + fold, 1))
    result = compare({"kuhn": kuhn, "again": kuhn, "reordered": reordered}, 400, agent="trained", seed=1)
    first, same, other = (variant.playtest.policies for variant in result.variants)
    assert list(first) == ["trained", "trained@2", "trained@3", "trained@4"]
    assert first == same and len({*first.values(), *other.values()}) == 8
    assert not any(gap.mean for gap in result["again"].difference.values())
    gaps = result["reordered"].difference
    assert gaps["drama"].mean and not any(gap.real for gap in gaps.values())


def test_a_real_difference_shows_and_is_confirmed_by_new_players(monkeypatch):
    monkeypatch.setenv("KIBITZ_TRAINING", "0.2")
    trained, agent_file = [], training.agent_file
    monkeypatch.setattr(training, "agent_file", lambda x, jobs: trained.append(x.seed) or agent_file(x, jobs))
    own = "((current player) sto SCORE)"
    variants = {
        name: game(f"(choice ((set {own} {prize}) (dec {own} 2)))") for name, prize in (("lose", "(- 0 1)"), ("win", 1))
    }
    result = compare(variants, 40, agent="trained", trainings=3, aim={"order": "max"}, seed=1)
    assert result["win"].difference["order"].mean == 2 and result["win"].difference["order"].real
    assert result.aim.confirmed and sorted(trained) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]
    assert "Under trained play, the AI comes first more often" in reports.to_html(result)


def test_each_deal_replays_with_the_player_whose_shift_it_was():
    played = compare("kuhn", 20, vary={"CARDS": [3, 4]}, agent="trained", trainings=2, seed=3)["CARDS=4"].playtest
    for row in list(csv.DictReader(io.StringIO(played.to_csv())))[40::3]:
        agent = "trained" if int(row["game"]) < 10 else "trained@2"
        again = replay(played.game, 3, int(row["game"]), experiment="all_ai", agent=agent)
        assert again.scores[0] == int(row["score_seat_1"]) and again.policies[agent] == played.policies[agent]


def test_a_resumed_comparison_does_not_train_again(tmp_path, monkeypatch):
    presses = iter([True])

    def interrupt(task, done, total):
        if task == "Comparing" and next(presses, False):
            raise KeyboardInterrupt

    settings = {"vary": {"CARDS": [3, 4]}, "agent": "trained", "trainings": 2, "seed": 1, "jobs": 1}
    whole = compare("kuhn", 60, **settings)
    assert compare("kuhn", 60, journal=tmp_path / "run", progress=interrupt, **settings).interrupted
    monkeypatch.setattr(training, "agent_file", lambda *_, **__: pytest.fail("trained again"))
    assert compare("kuhn", 60, journal=tmp_path / "run", resume=True, **settings).to_json() == whole.to_json()


def test_more_games_are_not_spent_on_the_luck_of_training():
    result = compare("kuhn", 400, vary={"CARDS": [3, 4]}, agent="trained", trainings=2, until=0.2, seed=1)
    assert max(result.games.values()) == 400 and "More --trainings" in result.notes[-1]


def test_a_variant_that_fails_in_training_is_left_out():
    variants = {"sound": game("(choice ((turn pass) (turn pass)))"), "broken": game(SOMETIMES_BROKEN)}
    with pytest.warns(KibitzWarning, match="broken is left out"):
        result = compare(variants, 4, agent="trained", trainings=1, seed=1)
    assert result["sound"].playtest and result["broken"].failure.place.line == 4
    assert "only the luck of training" in result.notes[0]
