"""Intervals of bounded figures stay within what is possible, and cover 95% even of small or unanimous samples."""

import numpy as np
import pytest
from scipy import stats

from kibitz import Game
from kibitz._core.estimate import SHARE, Moments, bounded_mean, mean_of
from kibitz.playtest import compare, match, playtest, simulate
from kibitz.playtest._statistics.paired import Figure, difference
from tests.small_games import game, rules

WIN_OR_LOSE = "(choice ((set ((current player) sto SCORE) 1) (set ((next player) sto SCORE) 1)))"
TEN_OF_TEN = 0.025 ** (1 / 10)  # The least chance for which ten successes of ten are as likely as 2.5%.


@pytest.mark.parametrize("n", [1, 2, 10, 37, 5000])
def test_yes_or_no_samples_get_clopper_and_pearsons_interval(n):
    for successes in {0, 1, n // 3, n - 1, n}:
        found = bounded_mean(np.arange(n) < successes)
        assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(successes, n).proportion_ci()))


def test_many_samples_get_nearly_students_interval():
    samples = np.random.default_rng(1).beta(2, 5, 20_000)
    ours, students = bounded_mean(samples), mean_of(samples)
    assert ours.mean == students.mean
    assert ours.high - ours.low == pytest.approx(students.high - students.low, rel=0.03)
    huge = Moments(10**10, 0.25, 0.1875 * 10**10, 0, 1).estimate(SHARE)
    assert huge.high - 0.25 == pytest.approx(1.96 * 0.1875**0.5 / 10**5, rel=0.01)


@pytest.mark.parametrize("n", [2, 5, 10, 30, 100])
@pytest.mark.parametrize(
    ("values", "chances"),
    [
        ((0, 1), (0.97, 0.03)),
        ((0, 1 / 2, 1), (0.05, 0.9, 0.05)),
        ((0, 1 / 3, 1 / 2, 1), (0.7, 0.02, 0.08, 0.2)),
        ((0.10, 0.11, 0.12, 0.9), (0.3, 0.4, 0.25, 0.05)),
    ],
)
def test_a_mean_is_covered(values, chances, n):
    found = [bounded_mean(sample) for sample in np.random.default_rng(n).choice(values, (1000, n), p=chances)]
    assert all(0 <= x.low <= x.mean <= x.high <= 1 for x in found)
    assert np.mean([np.dot(values, chances) in x for x in found]) >= 0.95


@pytest.mark.parametrize("n", [1, 4, 10, 40])
@pytest.mark.parametrize("chances", [(0.9, 0.1, 0, 0), (0.06, 0, 0.5, 0.44), (0.3, 0.1, 0.3, 0.3), (0.7, 0, 0.3, 0)])
def test_a_difference_of_shares_is_covered(chances, n):
    pairs = np.random.default_rng(n).choice([(1.0, 0), (0, 1), (0, 0), (1, 1)], (150, n), p=chances)
    found = [difference(*(Figure(x, bounds=SHARE) for x in deals.T)) for deals in pairs]
    assert all(-1 <= x.low <= x.mean <= x.high <= 1 for x in found)
    assert np.mean([chances[0] - chances[1] in x for x in found]) >= 0.95


@pytest.mark.parametrize("games", [1, 2, 10])
def test_a_small_run_claims_nothing_impossible(games):
    agram = Game.load("agram")
    result, random = playtest(agram, games, seed=games), simulate(agram, games, seed=games)
    parts = result.experiments.values()
    shares = [*random.wins, *(share for part in parts for share in (*part.wins, *part.first_places))]
    shares += [result.heuristics[name] for name in ("fairness", "spread", "drama", "security")]
    assert all(0 <= x.low < x.high <= 1 for x in shares)
    for name in ("order", "order_ties_split"):
        assert -1 / (len(agram.sides) - 1) <= result.heuristics[name].low < result.heuristics[name].high <= 1


def test_a_games_length_is_never_negative():
    lottery = game("""(do ((set (game sto N) (* 50 (random 1)))))
    (stage player (end (< (game sto N) 0)) (choice ((dec (game sto N) 1))))""")
    lows = [simulate(lottery, 3, seed=seed).decisions.low for seed in range(6)]
    lows += [playtest(lottery, 3, rollouts=1, seed=seed).experiments["random"].decisions.low for seed in range(6)]
    assert min(lows) == 0


class Loser:
    def choose(self, turn):
        return 1


def test_a_match_won_ten_to_nil_is_not_certain():
    result = match(game(WIN_OR_LOSE), ["mc", Loser()], 10, ladder=False, samples=0, seed=1)
    (winner, loser), (pair,) = result.agents, result.head_to_head
    for measure in ("wins", "rank"):
        won, lost, gap = (getattr(row, measure) for row in (winner, loser, pair))
        assert (won.mean, won.low, won.high) == pytest.approx((1, TEN_OF_TEN, 1))
        assert (lost.mean, lost.low, lost.high) == pytest.approx((0, 0, 1 - TEN_OF_TEN))
        assert (gap.mean, gap.high, gap.real) == (1, 1, True)
        assert gap.low == pytest.approx(2 * TEN_OF_TEN - 1, abs=0.05)


def test_an_agent_with_two_of_four_sides_wins_at_most_half_with_each():
    result = match(game(WIN_OR_LOSE, players=4), ["mc", Loser()], 5, ladder=False, seed=1)
    assert (result[0].wins.mean, result[0].wins.high, result.head_to_head[0].wins.high) == (0.5, 0.5, 0.5)


def test_variants_that_agree_on_a_few_deals_may_still_differ():
    variants = [Game.from_text(comment + rules(WIN_OR_LOSE)) for comment in ("", ";; Another.\n")]
    gaps = compare(variants, 5, seed=1)[1].difference
    assert all(-1 <= gaps[name].low < 0 < gaps[name].high <= 1 for name in ("fairness", "spread", "drama", "security"))
