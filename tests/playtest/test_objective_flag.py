"""``--objective`` and ``;; play for:`` reach every command that has agents."""

import io
import json
from fractions import Fraction

import pytest

from kibitz import Game, KibitzError
from kibitz.agents.rl import CardEnv
from kibitz.playtest import compare, match, playtest
from kibitz.solve import solve
from tests.small_games import game, rules

# The first seat has lost, and may pay 50 chips or 1.
LOST = """(choice ((do ((dec ((current player) sto SCORE) 50) (inc ((next player) sto SCORE) 50)))
  (do ((dec ((current player) sto SCORE) 1) (inc ((next player) sto SCORE) 1)))))"""
FOR_SCORE = ";; play for: score\n"


@pytest.fixture(params=["flag", "comment", "flag over comment"])
def for_score(request, tmp_path):
    """A rule file, and the flags that make it a game for score."""
    comment = {"flag": "", "comment": FOR_SCORE, "flag over comment": ";; play for: win\n"}[request.param]
    (path := tmp_path / "lost.rcy").write_text(comment + rules(LOST))
    return str(path), [] if request.param == "comment" else ["--objective", "score"]


def test_a_playtests_loser_pays_the_least(kibitz, for_score):
    path, flags = for_score
    found = kibitz("playtest", path, *flags, "--games", "20", "--seed", "1", "--json").json
    assert found["objective"] == "score"
    assert [found["experiments"][name]["scores"][0]["mean"] for name in ("one_ai", "all_ai")] == [-1, -1]


def test_a_replays_loser_pays_the_least(kibitz, for_score):
    path, flags = for_score
    for seed in "123456":
        found = kibitz("replay", path, *flags, "--agents", "ismcts:20", "mc", "--seed", seed, "--json").json
        assert (found["objective"], found["scores"]) == ("score", [-1, 1])


def test_a_match_is_played_and_exploited_for_the_objective(kibitz, for_score):
    path, flags = for_score
    found = kibitz("match", path, "mc", "random", *flags, "--games", "10", "--samples", "20", "--json").json
    assert (found["objective"], found["played_for"]) == ("score", "score")
    # At random the first seat pays 24.5 more than it must, and the second has no move.
    assert [agent["exploitability"]["mean"] for agent in found["agents"]] == pytest.approx([0, 12.25])


def test_a_hint_is_in_the_objectives_units(kibitz, for_score, monkeypatch):
    path, flags = for_score
    monkeypatch.setattr("sys.stdin", io.StringIO("h\n2\n"))
    said = kibitz("play", path, *flags, "--agent", "mc").out
    assert all(text in said for text in ("The score that", "(-50.00)", "(-1.00)", "It would play 2"))


def test_each_variant_plays_for_its_own_objective_unless_one_is_asked_for():
    variants = {"plain": game(LOST), "chips": Game.from_text(FOR_SCORE + rules(LOST))}
    own, asked = (compare(variants, 20, seed=1, objective=objective) for objective in (None, "margin"))
    paid = [[-x.playtest.experiments["all_ai"].scores[0].mean for x in result.variants] for result in (own, asked)]
    assert (own.objective, asked.objective) == (None, "margin")
    assert paid[0][0] > 1 and paid[0][1] == 1 and paid[1] == [1, 1]


def test_a_report_says_what_was_played_for(kibitz, tmp_path):
    for command in ("playtest kuhn", "compare kuhn --vary ANTE=1,2", "match kuhn mc --samples 0"):
        run = kibitz(*command.split(), "--games", "4", "--objective", "margin", "--out", tmp_path / "run.json")
        assert run.status == 0 and "for margin" in run.out


def test_a_run_resumes_only_with_its_objective(tmp_path):
    journal, lost = tmp_path / "run.journal", game(LOST)
    first = playtest(lost, 10, seed=1, objective="score", journal=journal)
    for other in (None, "win"):
        with pytest.raises(KibitzError, match="differs in its objective"):
            playtest(lost, 10, objective=other, journal=journal, resume=True)
    again = playtest(lost, 10, objective="score", journal=journal, resume=True)
    assert json.dumps(again.to_json()) == json.dumps(first.to_json())


def test_the_solver_honours_the_comment():
    lost = Game.from_text(";; play for: margin\n" + rules(LOST))
    values = {name: solve(lost, objective=name).value for name in (None, "score", "rank", "win")}
    assert values == {None: -2, "score": -1, "rank": 0, "win": 0}
    assert solve(game("(choice ((turn pass)))"), objective="rank").value == Fraction(1, 2)


@pytest.mark.parametrize(
    ("comment", "settings", "rewards"),
    [
        ("", {}, [3, 3, 0]),
        ("", {"reward": "rank"}, [1, 1, 0]),
        ("", {"objective": "rank"}, [0.75, 0.75, 0]),
        (";; play for: margin\n", {}, [0, 0, -3]),
        (";; play for: margin\n", {"reward": "win"}, [0.5, 0.5, 0]),
    ],
)
def test_pettingzoo_rewards(comment, settings, rewards):
    steps = "(choice ((do ((set ((current player) sto SCORE) 3) (set ((next player) sto SCORE) 3)))))"
    env = CardEnv(Game.from_text(comment + rules(steps, players=3)), **settings)
    env.reset(1)
    env.step(*env.options())
    assert list(env.rewards.values()) == rewards


@pytest.mark.parametrize(
    "command", ["playtest", "compare --vary ANTE=1,2", "match mc", "replay --seed 1", "play", "solve"]
)
def test_an_unknown_objective_lists_the_real_ones(kibitz, command):
    name, *rest = command.split()
    refused = kibitz(name, "kuhn", *rest, "--objective", "points")
    assert refused.status == 2
    assert "score, margin, rank, win or study-rank, not 'points'" in refused.err


def test_a_lone_side_is_not_played_for_a_margin():
    solitaire = game("(choice ((turn pass)))", players=1)
    for run in (playtest, lambda *given, **settings: match(solitaire, ["mc"], **settings)):
        with pytest.raises(KibitzError, match="margin: it has one side"):
            run(solitaire, objective="margin")
