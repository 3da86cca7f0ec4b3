"""simulate, playtest, replay and play, as a user runs them."""

import _thread
import csv
import io
import json
import re
from pathlib import Path

import pytest

from kibitz import Game, reports
from kibitz.playtest import playtest, replay, simulate
from tests.small_games import ENDLESS, SOMETIMES_BROKEN, rules

HEURISTICS = {"order", "fairness", "convergence", "spread", "drama", "security", "order_ties_split", "spread_denoised"}
CHARTS = {
    *("heuristics", "first-place-by-seat", "options-by-decision", "ai-against-random", "lone-ai-leads"),
    *("tracked-1-rate", "one-game", "all-leads", "lead-by-place", "tracked-1-leads"),
}


def test_playtest_json_is_stamped_and_writes_nothing(kibitz):
    found = kibitz(
        "playtest", "hearts", "--games", 20, "--set", "queen=7", "--track", "broken", "--seed", 3, "--json"
    ).json
    assert set(found["heuristics"]) == HEURISTICS
    assert all(
        set(value) == {"mean", "low", "high", "n"} and value["n"] == 20 for value in found["heuristics"].values()
    )
    assert list(found["tracked"]) == ["MOONSHOT", "BROKEN"]
    assert found["tracked"]["BROKEN"]["mean"] == 1
    assert (found["seed"], found["parameters"]["QUEEN"], len(found["rules_sha256"])) == (3, 7, 64)
    assert not list(Path().iterdir())


def test_the_report_opens_offline_with_every_chart_drawn(kibitz, open_page):
    run = kibitz("playtest", "hearts", "--games", 40, "--seed", 1)
    assert run.status == 0
    assert "Spread, denoised" in run.out
    folder = Path("hearts-report")
    page = open_page(folder / "report.html")
    assert {chart.get_attribute("data-name") for chart in page.locator(".chart").all()} == CHARTS
    assert all(chart.locator("svg .role-mark path").count() for chart in page.locator(".chart").all())
    assert {path.name for path in (folder / "charts").iterdir()} == {
        f"{n}.{kind}" for n in CHARTS for kind in ("svg", "png")
    }
    rows = list(csv.DictReader(io.StringIO((folder / "games.csv").read_text(encoding="utf-8"))))
    drama = [float(row["drama"]) for row in rows if row["experiment"] == "all_ai"]
    assert len(rows) == 120
    stored = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    assert sum(drama) / 40 == pytest.approx(stored["heuristics"]["drama"]["mean"], abs=1e-5)


@pytest.mark.filterwarnings("ignore:Random games often")
@pytest.mark.parametrize(
    ("body", "players", "games"),
    [(ENDLESS, 2, 3), ("(choice ((inc ((current player) sto SCORE) (random 5))))", 1, 5), ("(do ((turn pass)))", 3, 1)],
)
def test_odd_games_still_get_a_page_on_which_text_stays_text(body, players, games, tmp_path, open_page):
    hostile = "</script><img src=x onerror=alert(1)>"
    game = Game.from_text(f";; {hostile}\n{rules(body, players=players)}", name="<b>&odd")
    for result in (playtest(game, games, seed=1), simulate(game, games, seed=1), replay(game, 1, max_decisions=5)):
        page = open_page(reports.write(result, tmp_path / "page.html"))
        assert "<b>&odd" in page.locator("h1").inner_text()
        assert page.locator("img").count() == 0
        assert "nan" not in page.locator("main").inner_text().lower()
        json.dumps(result.to_json(), allow_nan=False)


@pytest.mark.parametrize("run", [playtest, simulate])
def test_ctrl_c_reports_on_the_games_that_finished(run):
    pressed = []

    def press_once(task, done, total):
        if done and not pressed:
            pressed.append(True)
            _thread.interrupt_main()

    result = run("hearts", 10**6, seed=1, progress=press_once)
    played = result.games if run is simulate else result.experiments["all_ai"].games
    assert result.interrupted
    assert 0 < played < 10**6
    assert "Interrupted" in reports.to_html(result)


@pytest.mark.parametrize("command", ["simulate", "playtest"])
def test_a_failing_rule_names_its_place_and_the_game_that_replays_it(kibitz, command):
    Path("broken.rcy").write_text(rules(SOMETIMES_BROKEN))
    run = kibitz(command, "broken.rcy", "--seed", 8, "--games", 100)
    assert (run.status, run.out) == (2, "")
    assert "broken.rcy:4:56" in run.err
    number = re.search(r"seed 8, game (\d+)", run.err)[1]
    again = kibitz("replay", "broken.rcy", "--seed", 8, "--game", number)
    assert again.status == 2
    assert "A from STOCK to UP" in again.out
    assert f"seed 8, game {number}" in again.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("playtest harts", "did you mean hearts?"),
        ("playtest hearts --games 0", "games must be from 1"),
        ("playtest hearts --track MOONSHOOT", "did you mean MOONSHOT?"),
        ("playtest hearts --set QEEN=7", "its parameters are PLAYERS, QUEEN"),
        ("playtest hearts --set QUEEN", "takes NAME=VALUE"),
        ("playtest hearts --agent mc --rollouts 5", "either an agent or"),
        ("simulate hearts --jobs 0", "jobs must be from 1"),
        ("simulate hearts --seed -1", "seed must be from 0"),
        ("replay hearts --seed 1 --seat 5", "has 4 seats"),
        ("replay hearts --seed 1 --experiment allai", "did you mean all_ai?"),
        ("replay hearts --seed 1 --agents mc mc", "has 4 seats"),
        ("play hearts --seat 0", "has 4 seats"),
    ],
)
def test_bad_input(kibitz, arguments, message):
    run = kibitz(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert not list(Path().iterdir())


def test_replay_gives_the_very_games_of_a_playtest():
    rows = list(csv.DictReader(io.StringIO(playtest("hearts", 30, rollouts=4, seed=6).to_csv())))
    for row in rows[27::30]:
        settings = {} if row["experiment"] == "random" else {"rollouts": 4}
        again = replay("hearts", 6, int(row["game"]), experiment=row["experiment"], **settings)
        assert again.scores == tuple(int(row[f"score_seat_{seat}"]) for seat in "1234")
        assert len(again.moves) == 53


def test_a_seats_replay_shows_no_other_hand(kibitz):
    whole, mine = (
        kibitz("replay", "hearts", "--seed", 1, *view, "--json").json["moves"] for view in ([], ["--seat", 2])
    )
    assert [len(re.findall("[♣♦♥♠]", " ".join(moves[0]["events"]))) for moves in (whole, mine)] == [52, 13]
    assert "13 cards from STOCK to seat 1's HAND" in mine[0]["events"]
    assert {move["seat"] for move in mine if move["chosen"]} == {1}


def test_a_person_can_play_a_whole_game_with_hints_and_typing_slips(kibitz, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("what\n99\nh\n" + "1\n" * 13))
    run = kibitz("play", "hearts", "--seat", 2, "--seed", 1, "--agent", "mc:2")
    assert run.status == 0
    assert run.out.count("Type a number") == 2
    assert "It would play" in run.out
    assert "seat 1's HAND: 12 unseen cards" in run.out
    assert re.search(r"52\. seat \d.*Scores: seat 1: ", run.out, re.DOTALL)


def test_a_person_can_leave(kibitz, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    found = kibitz("play", "hearts", "--seed", 1, "--agent", "random", "--json").json
    assert found["scores"] is None
    assert sum(move["seat"] == 0 for move in found["moves"]) == 1
