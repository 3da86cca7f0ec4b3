"""Agents against each other, and agents of one's own."""

import csv
import io
import threading
from collections import Counter
from pathlib import Path

import pytest

from kibitz import Game, KibitzError, KibitzWarning
from kibitz.playtest import match, playtest

AGENTS = """
class First:
    def choose(self, turn):
        return 0

class Counting:
    def __init__(self):
        self.turns = 0

    def choose(self, turn):
        self.turns += 1
        return self.turns % turn.option_count

class Raises:
    def choose(self, turn):
        return 1 // 0

class Cheats:
    def choose(self, turn):
        return 99
"""


class Kuhn:
    """Bets or calls with a chance that depends on its card and on how many moves were made."""

    def __init__(self, name, chances):
        self.name, self.chances = name, chances

    def choose(self, turn):
        card = next(pile.cards[0] for pile in turn.view.piles if "HAND" in pile.name and pile.cards[0])
        labels = [option.label for option in turn.options]
        bold = next(n for n, label in enumerate(labels) if "BET" in label or "CALL" in label)
        chance = self.chances[turn.seat, "call" if "CALL" in labels[bold] else "bet"]["JQK".index(card[0])]
        return bold if turn.rng.random() < chance else 1 - bold


SITUATIONS = [(0, "bet"), (0, "call"), (1, "bet"), (1, "call")]
BOLD, TIMID = (Kuhn(name, dict.fromkeys(SITUATIONS, [chance] * 3)) for name, chance in (("bold", 1), ("timid", 0)))
OPTIMAL = Kuhn("optimal", dict(zip(SITUATIONS, [(0, 0, 0), (0, 1 / 3, 1), (1 / 3, 0, 1), (0, 1 / 3, 1)], strict=True)))


def test_exploitability_is_that_of_kuhns_analysis():
    # Against one who always bets and calls, fold the jack, bet the king and win 1/3. One who never does loses the ante.
    result = match("kuhn", [BOLD, TIMID, "random"], 5, samples=2, seed=1)
    found = {x.name: x.exploitability for x in (*result.agents, match("kuhn", [OPTIMAL], 1, samples=60, seed=1)[0])}
    assert [found[name].mean for name in ("bold", "timid", "random")] == pytest.approx([1 / 3, 1, 11 / 24])
    assert found["optimal"].mean < 0.04 and 0 in found["optimal"]
    assert (result.head_to_head[0].score.mean, result.head_to_head[0].wins.mean) == (2, 1)


def test_a_searcher_is_as_exploitable_as_its_policy():
    # With many rollouts against random replies, it bets and calls with any card, but tosses a coin where it wins or
    # loses either way: calling with the jack, and betting the king after a check.
    bets = dict(zip(SITUATIONS, [(1, 1, 1), (0.5, 1, 1), (1, 1, 0.5), (0.5, 1, 1)], strict=True))
    result = match("kuhn", ["mc+infer:200", Kuhn("same", bets)], 2, samples=60, ladder=False, seed=1)
    ours, theirs = (agent.exploitability for agent in result.agents)
    assert ours.low < theirs.high and theirs.low < ours.high and ours.high - ours.low < 0.1


def test_the_limit_on_decisions_does_not_change_exploitability():
    with pytest.warns(KibitzWarning, match="do not finish"):
        result = match("kuhn", [BOLD], 3, samples=2, max_decisions=1, seed=1)
    assert result["bold"].exploitability.mean == pytest.approx(1 / 3) and result["bold"].wins is None


def test_large_games_have_no_exploitability():
    result = match(Game.load("agram", {"PLAYERS": 2}), ["random"], 2, samples=5, seed=1)
    assert result[0].exploitability is None and "too large" in result.notes[0]


@pytest.mark.parametrize(
    ("game", "agents", "seatings"),
    [
        ("agram", ["mc:1", "random"], 2),
        ("agram", ["mc:1", "mc:2", "random"], 6),
        ("agram", ["mc:1", "mc:2", "mc:3", "random"], 8),
        ("whist", ["mc:1", "mc:2", "random"], 6),
    ],
)
def test_every_agent_has_every_seat_equally_often(game, agents, seatings):
    result = match(game, agents, 2, ladder=False, seed=1)
    assert len(result.seatings) == seatings
    counts = Counter((agent, seat) for seating in result.seatings for seat, agent in enumerate(seating))
    assert len(counts) == 4 * len(agents) and len(set(counts.values())) == 1
    assert game != "whist" or all(seating[:2] == seating[2:] for seating in result.seatings)


def test_the_figures_are_means_by_deal_of_the_games():
    result = match("hearts", ["mc:3", "random", "random", "random"], 40, ladder=False, seed=2)
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    own = [int(row[f"score_seat_{n}"]) for row in rows for n in range(1, 5) if row[f"agent_seat_{n}"] == "mc:3"]
    assert len(rows) == len(own) == 160 and result["mc:3"].score.n == 40
    assert result["mc:3"].score.mean == pytest.approx(sum(own) / 160)
    assert result["mc:3"].wins.mean + 3 * result["random"].wins.mean == pytest.approx(1)
    (pair,) = result.head_to_head
    assert pair.score.real and pair.score.mean < 0 < pair.rank.mean


def test_an_agent_is_level_with_itself():
    (pair,) = match("agram", ["mc:2", "mc:2"], 20, ladder=False, seed=1).head_to_head
    assert (pair.second, pair.wins.low, pair.wins.high, pair.wins.real) == ("mc:2 (2)", 0, 0, False)


def test_the_ladder_climbs_and_is_drawn(kibitz, open_page):
    run = kibitz("match", "agram", "mc:16", "--games", 400, "--seed", 1, "--json", "--out", "report")
    rungs = run.json["ladder"]
    assert [rung["budget"] for rung in rungs] == [1, 4, 16]
    assert 0.25 < rungs[0]["wins"]["mean"] < rungs[2]["wins"]["low"]
    assert rungs[2]["playouts"] == pytest.approx(16 * rungs[0]["playouts"], rel=0.1)
    page = open_page(Path("report/report.html"))
    assert page.locator(".chart[data-name=skill-ladder] svg").count() == 1
    assert "mc:16 is really better than random" in page.inner_text("main")


def test_patience_is_judged_by_its_score(kibitz):
    Path("solo.rcy").write_text(
        "(game (setup (create players 1) (create deck (game hloc STOCK) (deck (RANK (A, B)))))"
        "(choice ((set (game sto X) 1) (set (game sto X) 3))) (scoring min (game sto X)))"
    )
    found = kibitz("match", "solo.rcy", "mc:1", "--games", 200, "--seed", 1, "--json").json
    assert found["agents"][0]["score"]["mean"] == 1 and found["agents"][0]["wins"] is None
    assert found["head_to_head"][0]["score"]["mean"] == pytest.approx(-1, abs=0.25)
    assert "mc:1 is really better than random, by score" in kibitz("match", "solo.rcy", "mc:1", "--out", "a.html").out


@pytest.mark.parametrize(
    "command", ["playtest kuhn --agent", "compare kuhn --vary BET=1,2 --agent", "match kuhn --samples 3 random"]
)
def test_agents_from_files(kibitz, command):
    Path("mine.py").write_text(AGENTS)
    runs = [
        kibitz(*command.split(), "mine.py:Counting", "--games", 110, "--seed", 4, "--jobs", n, "--json") for n in (1, 3)
    ]
    assert runs[0].json == runs[1].json and "Counting" in runs[0].out
    for name, message in (("Raises", "raised ZeroDivisionError"), ("Cheats", "chose 99")):
        run = kibitz(*command.split(), f"mine.py:{name}", "--games", 20, "--seed", 4)
        assert run.status == 2 and f"the agent {name} {message}" in run.err and "(seed 4, game 0" in run.err


def test_an_agent_that_cannot_be_copied_is_told_what_to_do():
    class Locked:
        def __init__(self):
            self.lock = threading.Lock()

        def choose(self, turn):
            return 0

    with pytest.raises(KibitzError, match="__deepcopy__"):
        playtest("kuhn", 2, agent=Locked())
    Locked.__deepcopy__ = lambda self, memo: self
    assert playtest("kuhn", 2, agent=Locked(), jobs=1).experiments["all_ai"].games == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kuhn", "number of agents"),
        ("kuhn ismct random", "did you mean ismcts?"),
        ("kuhn gone.py:A", "cannot load the agent"),
        ("kuhn mc --ladder 1,x", "--ladder takes"),
        ("kuhn mc --ladder 0", "rollouts must be"),
        ("kuhn random --ladder 1,2", "needs an agent with a budget"),
        ("kuhn mc --games 0", "games must be"),
        ("kuhn mc --samples -1", "samples must be"),
    ],
)
def test_bad_input(kibitz, arguments, message):
    run = kibitz("match", *arguments.split())
    assert run.status == 2 and message in run.err
