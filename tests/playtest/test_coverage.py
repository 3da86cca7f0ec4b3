"""The intervals and verdicts of a comparison are right as often as they claim."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from kibitz import Game
from kibitz._core.estimate import SHARE
from kibitz.playtest import Difference, compare
from kibitz.playtest._statistics.heuristics import HEURISTICS
from kibitz.playtest._statistics.paired import Figure, difference, holm


def fairness(share, sides):
    return sides * share if share <= 1 / sides else (1 - share) / (1 - 1 / sides)


def test_a_straight_difference_is_the_paired_t_interval():
    generator = np.random.default_rng(1)
    old = generator.normal(size=40)
    new = old + generator.normal(0.2, 0.5, size=40)
    ours, theirs = difference(Figure(new), Figure(old)), stats.ttest_rel(new, old)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=1e-4)
    assert ours.p_value == pytest.approx(theirs.pvalue, rel=0.01)


def test_a_deal_that_only_one_variant_finished_counts_for_that_one():
    gap = difference(Figure(np.array([1, 2, 3, np.nan])), Figure(np.array([1.0, 2, 3, 10])))
    assert (gap.mean, gap.n) == (2 - 4, 3) and 0 in gap


def test_a_few_deals_that_agree_are_no_proof():
    gap = difference(Figure(np.ones(4)), Figure(np.zeros(4)))
    assert gap.p_value == 1 / 8 and not gap.real


def test_holms_adjustment():
    blank = Difference(0, 0, 0, 10)
    adjusted = holm({n: replace(blank, p_value=p) for n, p in enumerate([0.01, 0.04, 0.03, 0.005])})
    assert [gap.p_value for gap in adjusted.values()] == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    ("shares", "sides", "most"),
    [
        ((0.40, 0.33), (4, 4), 0.975),  # Both above the fair share.
        ((0.18, 0.33), (4, 4), 0.975),  # On opposite sides of it, where the mean difference has the wrong sign.
        ((0.33, 0.25), (4, 4), 0.99),  # One on the corner.
        ((0.25, 0.25), (4, 4), 1),  # Both on it: the interval is then cautious.
        ((1 / 3, 0.20), (3, 5), 1),
    ],
)
def test_differences_in_fairness_are_covered(shares, sides, most):
    generator, shape, runs = np.random.default_rng(2), HEURISTICS["fairness"].shape, 400
    truth, covered = fairness(shares[0], sides[0]) - fairness(shares[1], sides[1]), 0
    for _ in range(runs):
        luck = generator.random(600)
        lucks = luck, np.where(generator.random(600) < 0.6, luck, generator.random(600))
        figures = (
            Figure(1.0 * (own < share), lambda mean, n=n: shape(mean, n), SHARE)
            for own, share, n in zip(lucks, shares, sides, strict=True)
        )
        covered += truth in difference(*figures)
    assert 0.92 <= covered / runs <= most


def test_over_many_seeds_the_intervals_cover_the_long_run_value():
    games = [Game.load("agram", {"CARDS": 3, "PLAYERS": players}) for players in (3, 2)]
    truth = compare(games, 20_000, rollouts=2, seed=1000)[1].difference
    runs = [compare(games, 100, rollouts=2, seed=seed, jobs=1)[1].difference for seed in range(120)]
    coverage = {name: np.mean([truth[name].mean in run[name] for run in runs]) for name in truth}
    assert min(coverage.values()) >= 0.88, coverage
    assert 0.93 <= np.mean(list(coverage.values())) <= 0.975, coverage
