import math
import random
import runpy
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from scipy.optimize import brentq

from kibitz import KibitzError
from kibitz.solve import Hand, load_game, read_opponent

EXAMPLES = Path(__file__).parents[2] / "examples"
LOG = "mine,theirs,actions,count\n2,1,raise call,273\n2,2,raise call,427\n2,?,raise fold,300\n"


@pytest.fixture(scope="module")
def vnm():
    return load_game("vnm")


def test_prisners_reading_of_ann(vnm):
    reading = read_opponent(vnm, 0, frequencies={"check": "30%"}, hands=200)
    assert reading.response.strategy["1"] == {"check": Fraction(3, 5), "raise": Fraction(2, 5)}
    assert reading.response.reply["1: raise"] == {"fold": 1, "call": 0}
    # Against FC, CR wins 0 and RR wins 1/7. FC loses at most 1/7.
    assert (reading.response.gain, reading.response.risk) == (
        Fraction(2, 21) - Fraction(2, 35),
        Fraction(1, 7) - Fraction(2, 21),
    )

    def drop(p):
        return 60 * math.log(0.3 / (p / 2)) + 140 * math.log(0.7 / (1 - p / 2)) - 1.920729

    estimate = reading.estimates["1"]["check"]
    assert (estimate.low, estimate.high) == pytest.approx((brentq(drop, 0.1, 0.6), brentq(drop, 0.6, 1)), abs=1e-3)


def test_prisners_reading_of_beth(vnm):
    reading = read_opponent(vnm, 1, frequencies={"2: raise call": "70%", "2 v 1: raise call": "70% * 39%"})
    assert reading.response.strategy["1: raise"] == {"fold": Fraction(100, 191), "call": Fraction(91, 191)}
    assert reading.response.reply["1"] == {"check": 1, "raise": 0}


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n").replace(",", ";").upper(),
        "My notes\n\nMy card\tTheir card\tBetting\tNote\tCount\n"
        "2\t1\tRC\t\t273\n 2 \t2\tr-c\t\t427\n\n2\t\tRaise, Fold\tx\t300\n",
        "mine,theirs,actions\n" + '2,1,"raise, call"\n' * 273 + "2,2,raise call\n" * 427 + "2,,raise fold\n" * 300,
    ],
    ids=["plain", "spreadsheet", "typed", "a row a hand"],
)
def test_a_log_with_unseen_folds(vnm, tmp_path, text):
    (path := tmp_path / "hands.csv").write_bytes(text.encode())
    reading = read_opponent(vnm, "2", log=path)
    assert (reading.hands, reading.response.strategy["1: raise"]["call"]) == (1000, Fraction(91, 191))


def test_an_interval_stays_wide_when_the_evidence_cannot_decide(vnm):
    estimate = read_opponent(vnm, 0, frequencies={"check": "30%"}, hands=10**6, sensible=False).estimates["1"]["check"]
    assert (estimate.low, estimate.high) == pytest.approx((0, 0.6), abs=0.005)


def test_evidence_overrules_the_assumption_of_sense(vnm):
    for evidence in ({"frequencies": {"check": "80%"}}, {"log": [Hand("check", "1", "2"), Hand("check", "1", "1")]}):
        reading = read_opponent(vnm, 0, **evidence)
        assert reading.estimates["2"]["check"].mean > 0.5 and "is allowed them" in reading.notes[-1]


def test_intervals_cover_a_kuhn_players_true_strategy():
    game, generator, covered = load_game("kuhn"), random.Random(5), []
    bets, calls = {"J": 0.2, "Q": 0.1, "K": 0.7}, {"J": 0, "Q": 0.4, "K": 1}
    for _ in range(20):
        seen = Counter()
        for _ in range(600):
            theirs, mine = generator.sample("JQK", 2)
            if generator.random() < bets[theirs]:
                actions = generator.choice(["bet fold", "bet call"])
            else:
                actions = generator.choice(
                    ["check check", "check bet " + ("call" if generator.random() < calls[theirs] else "fold")]
                )
            seen[actions, mine, "" if actions.endswith("fold") else theirs] += 1
        estimates = read_opponent(game, 0, log=[Hand(*key, count=n) for key, n in seen.items()]).estimates
        covered += [rate in estimates[card]["bet"] for card, rate in bets.items()]
        covered.append(calls["Q"] in estimates["Q: check, bet"]["call"])
        assert estimates["J"]["bet"].high - estimates["J"]["bet"].low < 0.2
    assert 0.88 <= sum(covered) / len(covered) < 1


def test_equilibrium_play_is_recognised(vnm):
    assert "only luck" in read_opponent(vnm, 0, frequencies={"check": "18%"}).notes[-1]
    assert "only luck" not in read_opponent(vnm, 0, frequencies={"check": "40%"}).notes[-1]


@pytest.mark.parametrize(
    ("frequencies", "message"),
    [
        ({"2: raise call": "130%"}, "from 0% to 100%"),
        ({"2: raise call": "70%", "2: raise fold": "40%"}, "impossible"),
        ({"2: raise call": "50%", "2: raise fold": "40%"}, "impossible"),
        ({"2: raise call": "20%", "2 v 1: raise call": "30%"}, "impossible"),
        ({"2 v 1: raise call": "90%"}, "the deal allows at most 57.1%"),
        ({"3: raise call": "50%"}, "mine cannot be '3'"),
        ({"raise call": "50%"}, "your own cards"),
        ({"2: raise cal": "50%"}, "did you mean raise call"),
        ({"2: check": "50%"}, "must end with the first move of Player 2"),
    ],
)
def test_impossible_frequencies(vnm, frequencies, message):
    with pytest.raises(KibitzError, match=message) as raised:
        read_opponent(vnm, 1, frequencies=frequencies)
    assert raised.value.place is not None


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("a,b\n1,2\n", "expected a header", 1),
        (LOG + "2,5,raise call,1\n", "theirs cannot be '5'", 5),
        (LOG + "#N/A,1,raise call,x\n", "must be a number", 5),
        (LOG + "2,1,raise call,5.000\n", "could be 5 or 5000", 5),
        (LOG + "2,1,call raise,1\n", "not a line of play", 5),
        (LOG + "2,1,raise call,-3\n", "whole number", 5),
        (LOG + "2,1,raise,call,1\n", "has 5 cells", 5),
    ],
)
def test_a_bad_log(vnm, tmp_path, text, message, line):
    (path := tmp_path / "hands.csv").write_text(text)
    with pytest.raises(KibitzError, match=message) as raised:
        read_opponent(vnm, 1, log=path)
    assert raised.value.place.line == line


def test_beth_cannot_gain_by_folding_a_two(capsys):
    example = runpy.run_path(str(EXAMPLES / "misleading_ann.py"))
    example["main"]()
    printed = capsys.readouterr().out
    assert "Beth cannot gain" in printed
    rows = [line.split() for line in printed.splitlines() if "%" in line]
    assert len(rows) == 5 and all(float(played) > float(computed) - 0.02 for *_, computed, played in rows)
    for two in (Fraction(0), Fraction(1, 10), Fraction(1, 3)):
        one = Fraction(2, 3) - two / 4  # This holds Ann's estimate at q*.
        assert example["payoff"]("CR", one, two) == Fraction(2, 21) + two / 2
        assert example["payoff"]("RR", one, two) == Fraction(2, 21) + 51 * two / 28


def test_the_example_of_kuhn_variants(capsys):
    runpy.run_path(str(EXAMPLES / "kuhn_variants.py"))
    assert ["1", "1", "-1/18", "1/3", "-1", "-1"] in [line.split() for line in capsys.readouterr().out.splitlines()]
