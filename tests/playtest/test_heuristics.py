"""The heuristics against their definitions, written out game by game."""

import math
from statistics import fmean, linear_regression

import pytest

from kibitz import Game, KibitzWarning
from kibitz.agents import MonteCarlo, RandomPlayer
from kibitz.agents._search.deciding import EVERYTHING, FIRST_LEAD, SPREAD
from kibitz.agents.table._table import Table
from kibitz.playtest import playtest, simulate
from tests.small_games import ENDLESS, POINTLESS, game


def games_of(rules, players):
    """For each game: its winning sides, its option counts, and its rows of measurements."""
    (played,) = Table(rules, players, 9, measure=EVERYTHING).play(range(30))
    start = 0
    for length, scores in zip(played.lengths, played.scores.tolist(), strict=True):
        totals = [fmean(scores[seat] for seat in side) for side in rules.sides]
        best = max(totals) if rules.highest_wins else min(totals)
        rows = slice(start, start := start + length)
        yield [n for n, x in enumerate(totals) if x == best], played.options[rows].tolist(), played.measurements[rows]


@pytest.mark.parametrize("name", ["hearts", "whist", "pairs"])
def test_every_heuristic_follows_its_definition(name):
    rules, ai, random = Game.load(name), MonteCarlo(), RandomPlayer()
    sides, seats = len(rules.sides), rules.players
    line = (1 + (sides - 2) / (sides - 1)) / 2
    chance, alone = list(games_of(rules, [random] * seats)), list(games_of(rules, [ai] + [random] * (seats - 1)))
    share = fmean((0 in winners) / len(winners) for winners, _, _ in chance)
    spread, drama, security = [], [], []
    for winners, _, rows in games_of(rules, [ai] * seats):
        leads = [rows[:, FIRST_LEAD + side].round(9).tolist() for side in winners]
        dips = [[math.sqrt(line - e) for e in history if e < round(line, 9)] for history in leads]
        spread.append(fmean(rows[:, SPREAD]))
        drama.append(fmean(fmean(dip) if dip else 0 for dip in dips))
        security.append(fmean(1 - len(dip) / len(rows) for dip in dips))
    expected = {
        "order": (fmean(0 in winners for winners, _, _ in alone) - 1 / sides) / (1 - 1 / sides),
        "order_ties_split": (fmean((0 in w) / len(w) for w, _, _ in alone) - 1 / sides) / (1 - 1 / sides),
        "fairness": sides * share if share <= 1 / sides else (1 - share) / (1 - 1 / sides),
        "convergence": fmean(0.5 - linear_regression(range(len(n)), n).slope / 2 for _, n, _ in chance),
        "spread": fmean(spread),
        "drama": fmean(drama),
        "security": fmean(security),
    }
    found = playtest(rules, 30, seed=9).heuristics
    assert {key: found[key].mean for key in expected} == pytest.approx(expected, abs=1e-6)


def test_where_choices_change_nothing_spread_is_noise_and_its_companion_is_zero():
    found = playtest(game(POINTLESS), 500, seed=1).heuristics
    assert found["spread"].low > 0.2
    assert 0 in found["spread_denoised"]
    assert found["spread_denoised"].high < 0.02
    assert 0 in found["order_ties_split"]
    assert found["fairness"].high == 1


def test_a_seed_gives_the_same_results_on_any_number_of_threads():
    for run in (
        lambda jobs: playtest("hearts", 60, seed=5, jobs=jobs),
        lambda jobs: simulate("hearts", 9000, seed=5, jobs=jobs),
    ):
        assert run(1).to_json() == run(2).to_json() == run(4).to_json()


def test_with_one_side_there_are_scores_but_no_ranks():
    choose = "(choice ((any (range 1 .. 9) 'N (set ((current player) sto SCORE) 'N))))"
    result = playtest(game(choose, players=1), 200, seed=1)
    assert [name for name, value in result.heuristics.items() if value is not None] == ["convergence"]
    assert result.experiments["all_ai"].scores[0].mean == 9
    assert 5 in result.experiments["random"].scores[0]


def test_games_that_never_end_are_counted_and_never_scored():
    assert simulate(game(ENDLESS), 20, seed=1).to_json()["scores"][0] == {
        "mean": None,
        "low": None,
        "high": None,
        "n": 0,
    }
    with pytest.warns(KibitzWarning, match="often do not finish"):
        result = playtest(game(ENDLESS), 10, seed=1)
    assert result.notes[0].startswith("Random games often do not finish")
    assert [part.unfinished for part in result.experiments.values()] == [10, 10, 10]
    assert set(result.heuristics.values()) == {None}
