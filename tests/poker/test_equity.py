import numpy as np
import pytest

from kibitz import KibitzError
from kibitz.poker import equity
from tests.poker.holdem_reference import PUBLISHED, dealt_out

THIRTY_DEAD = "".join(rank + suit for rank in "234678" for suit in "cdhs") + "9c9dTcJd5s5h"
THIRTY_TWO_DEAD = "".join(rank + suit for rank in "23456789" for suit in "cdhs")
CASES = [
    (("AK,99:0.3,JhTh", "KQs,99,A5s:0.7"), "Kh9h4c", ""),
    (("AA,AKs:0.5", "AA,AKs,76s"), "8s9sTs2d", "Kd"),
    (("TT+,A2s+", "88+,KTs+:0.2"), "2c3c4c5c6c", ""),
    (("AhKh,QsQd:0.5", "AhQh,7d7c"), "2h3d", ""),
    (("AKs,QQ:0.5", "KQs,JhTh"), "Th", THIRTY_DEAD),
    (("AKs,QsQh:0.5,Td9h", "KQs,JhTh,AsAh"), "", THIRTY_DEAD),
    (("AsKs,5d4d", "AhKh,QsQd:0.5"), "", "2s3s4s6s7s8s9s2h2d2c3h3d3c6h6d7c8c9cTcJc7d7h"),
    (("AKs,99:0.4", "AQs,JhTh", "KK:0.5,AsKd"), "Kh9h4c", "2h"),
    (("AKs,99:0.5", "KQs,AA"), "2h7hJh", ""),
    (("AKs,QQ:0.5", "KQs,JJ"), "", THIRTY_TWO_DEAD),
    (("AKs", "QQ:0.5,JTs", "KQs"), "", THIRTY_TWO_DEAD),
    (("AKs", "AKs", "AKs", "QQ:0.5,JhTh"), "QdJc2h3s", ""),
    (("AsKs", "AhKh", "QdQc,JhTh"), "", THIRTY_DEAD),
    (("2c2d", "2h2s", "3c3d", "3h3s", "4c4d", "4h4s", "AcKd", "AdKc", "5c5d,AhKh"), "TsJsQs", ""),
]


@pytest.mark.parametrize(("ranges", "board", "dead"), CASES)
def test_counting_and_sampling_agree_with_dealing_everything_out(ranges, board, dead):
    expected, each = dealt_out(ranges, board, dead)
    counted = equity(*ranges, board=board, dead=dead)
    assert counted.exact
    assert np.array([counted.equity, counted.win, counted.tie]) == pytest.approx(expected, abs=1e-12)
    assert list(counted.by_combo) == [pytest.approx(own, abs=1e-12) for own in each]
    sampled = equity(*ranges, board=board, dead=dead, samples=200_000, seed=1)
    assert not sampled.exact
    assert np.array([sampled.equity, sampled.win, sampled.tie]) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("hands", "counts"), PUBLISHED["hands"].items())
def test_published_hands(hands, counts):
    result = equity(*hands.split(" v "))
    assert [round(1_712_304 * share) for share in (result.win[0], result.tie[0], result.win[1])] == counts


def test_published_classes():
    for hands, (_, wins, ties, losses) in PUBLISHED["classes"].items():
        assert equity(*hands.split(" v ")).equity[0] == pytest.approx((wins + ties / 2) / (wins + ties + losses), 1e-12)
    each = equity("random", "random").by_hand[0]
    assert {hand: round(each[hand], 6) for hand in PUBLISHED["versus_random"]} == PUBLISHED["versus_random"]


def test_weights_count_in_an_exact_answer():
    assert equity("KsKh", "AA,QQ:0.01", board="2c7d9h3s4d").equity[0] == pytest.approx(1 / 101)
    assert equity("KsKh:1e-300", "AA:1e-200,QQ:1e-202", board="2c7d9h3s4d").equity[0] == pytest.approx(1 / 101)


def test_intervals_cover_the_truth_where_ranges_overlap():
    ranges = "AA,KK:0.2", "AK,AQs", "QQ+,AKs:0.3", "AJs+,KQs"
    truth = equity(*ranges, board="Qs8s5d").equity
    runs = [equity(*ranges, board="Qs8s5d", samples=2000, seed=seed).estimates for seed in range(300)]
    covered = np.mean([[share in estimate for share, estimate in zip(truth, run, strict=True)] for run in runs])
    assert 0.93 < covered < 0.97


def test_nine_narrow_ranges_are_sampled_fairly():
    result = equity(*["TT+"] * 9, samples=100_000, seed=1)
    assert result.equity == pytest.approx([1 / 9] * 9, abs=0.005)


def test_an_outcome_that_was_never_seen_keeps_an_interval():
    first, second = equity("AsKs", "random", board="QsJsTs", samples=1000, seed=1).estimates
    assert first.low < first.mean == first.high == 1
    assert second.high > second.mean == 0


@pytest.mark.parametrize(
    ("ranges", "settings"),
    [(("30%",) * 4, {"samples": 500_000, "seed": 7}), (("50%", "40%:0.3,AA"), {"board": "Qs8s5d"})],
)
def test_the_number_of_threads_changes_nothing(ranges, settings):
    assert equity(*ranges, **settings, jobs=1).to_json() == equity(*ranges, **settings, jobs=3).to_json()


def test_wide_ranges_are_sampled_and_record_their_seed():
    result = equity("AA", "random", "random")
    assert result.estimates[0].n == 2_000_000
    assert equity("AA", "random", "random", seed=result.seed).equity == result.equity


@pytest.mark.parametrize(
    ("ranges", "settings", "message", "source"),
    [
        (["AA"], {}, "2 to 9 hands or ranges, not 1", None),
        (["AA"] * 10, {}, "2 to 9 hands or ranges, not 10", None),
        (["AA", "KX9"], {}, "not a hand", "range 2"),
        (["AA", "KK:0"], {}, "range 2 is empty", "range 2"),
        (["AsKs", "QQ"], {"board": "As7d2c"}, "range 1 has no hand left: As is on the board", "range 1"),
        (["22", "AA"], {"board": "AsAh2c", "dead": "Ad"}, "As and Ah are on the board, and Ad is dead", "range 2"),
        (["AsKs", "AsQd"], {}, "range 2 has no hand left: range 1 holds As", "range 2"),
        (["AA", "AA"], {"dead": "As"}, "range 2 has no hand left beside range 1", "range 2"),
        (["AA", "AA", "AA"], {}, "range 3 has no hand left beside ranges 1 and 2", "range 3"),
        (["AA", "AA", "AA"], {"samples": 10**10}, "range 3 has no hand left beside ranges 1 and 2", "range 3"),
        (["TT+,99"] * 9, {"dead": "AsKsQsJs"}, "need the same cards", "range 9"),
        (["AA", "KK"], {"board": "2c3c4c5c6c7c"}, "at most five cards, not 6", "board"),
        (["AA", "KK"], {"board": "2c3c4c", "dead": "3c"}, "3c appears twice", "dead cards"),
        (["random"] * 9, {"dead": THIRTY_DEAD}, "30 dead cards leave too few", "dead cards"),
        (["random"] * 3, {"exact": True}, "too many deals", None),
        (["AA", "KK"], {"exact": True, "samples": 5}, "both exact and sampled", None),
        (["AA", "KK"], {"samples": 0}, "samples must be from 1", None),
    ],
)
def test_bad_input(ranges, settings, message, source):
    with pytest.raises(KibitzError, match=message) as caught:
        equity(*ranges, **settings)
    assert (caught.value.place and caught.value.place.source) == source
