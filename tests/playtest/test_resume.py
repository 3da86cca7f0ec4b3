"""Runs that are cut short go on from their saved batches, to the same result."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kibitz import Game, KibitzError, KibitzWarning, __version__
from kibitz._core.jobs import journal as _journal
from kibitz.playtest import compare, match, playtest, simulate
from kibitz.playtest._runs import run as _run
from kibitz.playtest._runs.encoding import decode_records

STORED = Path(__file__).parents[1] / "stored" / "playtest-format-1.journal"
RUNS = {
    "playtest": lambda **more: playtest("kuhn", 600, **more),
    "compare": lambda **more: compare("kuhn", 300, vary={"CARDS": [3, 4]}, until=0.05, aim={"drama": "max"}, **more),
    "match": lambda **more: match("kuhn", ["mc:4"], 900, samples=0, **more),
}


@pytest.fixture(autouse=True)
def runs_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(_journal, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "runs"


@pytest.fixture
def played(monkeypatch):
    """The batches that are really played."""
    batches, play = [], _run._play
    monkeypatch.setattr(_run, "_play", lambda task, stop: batches.append(task) or play(task, stop))
    return batches


def interrupt_after(calls):
    left = iter(range(calls, -1, -1))

    def progress(task, done, total):
        if next(left, None) == 0:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_an_interrupted_run_resumes_with_its_own_seed(run, played, tmp_path):
    path = tmp_path / "run.journal"
    cut = run(journal=path, jobs=1, progress=interrupt_after(8))
    saved = len(_journal.Journal.read(path).names())
    played.clear()
    whole = run(seed=cut.seed)
    needed = len(played)
    played.clear()
    assert cut.interrupted and 0 < saved < needed
    assert run(journal=path, resume=True).to_json() == whole.to_json() and len(played) == needed - saved


def test_torn_and_damaged_lines_are_played_again(played, tmp_path):
    path, run = tmp_path / "run.journal", RUNS["playtest"]
    whole = run(journal=path, seed=1)
    lines = path.read_bytes().split(b"\n")
    lines[3] = lines[3][:200] + lines[3][200:].swapcase()
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines)[:-40])
    for again in (2, 0):
        played.clear()
        resumed = run(journal=path, resume=True)
        assert (resumed.to_json(), resumed.to_csv(), len(played)) == (whole.to_json(), whole.to_csv(), again)


def test_a_killed_command_resumes(kibitz, tmp_path):
    arguments = ["playtest", "hearts", "--games", "150", "--seed", "7", "--json"]
    path = tmp_path / "run.journal"
    command = [sys.executable, "-m", "kibitz", *arguments, "--jobs", "1", "--journal", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and (not path.exists() or path.read_bytes().count(b"\n") < 3):
            time.sleep(0.01)
        child.kill()
        assert not child.stdout.read()
    resumed = kibitz(*arguments, "--journal", path, "--resume")
    assert "Resuming with" in resumed.err and resumed.json == kibitz(*arguments).json


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("--seed 2", "seed (1, not 2)"),
        ("--games 40", "games (30, not 40)"),
        ("--set BET=2", "parameters"),
        ("--rollouts 3", "agents (mc:10, not mc:3)"),
        ("--max-decisions 50", "max-decisions"),
        ("", "rules"),
    ],
)
def test_other_settings_are_refused(kibitz, change, named):
    rules, settings = Path("mine.rcy"), {"--seed": 1, "--games": 30}
    rules.write_text(Game.load("kuhn").rules)
    assert kibitz("playtest", rules, *sum(settings.items(), ()), "--json").status == 0
    rules.write_text(Game.load("kuhn").rules + ("" if change else ";; edited"))
    settings |= dict([change.split()] if change else [])
    run = kibitz("playtest", rules, *sum(settings.items(), ()), "--json", "--resume")
    assert run.status == 2 and f"the saved run differs in its {named}" in run.err


def test_an_edited_agent_is_refused(kibitz):
    for answer, status in ((0, 0), (1, 2)):
        Path("mine.py").write_text(f"class A:\n    def choose(self, turn):\n        return {answer}\n{'#' * answer}")
        run = kibitz("playtest", "kuhn", "--games", 5, "--agent", "mine.py:A", "--json", "--resume")
        assert run.status == status
    assert "agents' code" in run.err


def test_commands_save_unasked_and_clear_old_runs(kibitz, runs_folder, played):
    first = kibitz("match", "kuhn", "mc", "--games", 20, "--samples", 0, "--json", "--resume")
    assert "no saved run" in first.err
    kibitz("match", "kuhn", "mc:3", "--games", 20, "--samples", 0, "--json")
    played.clear()
    assert kibitz("match", "kuhn", "mc", "--games", 20, "--samples", 0, "--json", "--resume").json == first.json
    assert not played
    for seed in range(8):
        playtest("kuhn", 1, seed=seed, journal=True)
    assert len(list(runs_folder.iterdir())) == 6


def test_a_cache_that_cannot_be_written_costs_nothing_else(runs_folder):
    runs_folder.parent.write_text("a file is in the way")
    assert playtest("kuhn", 5, seed=1, journal=True).to_json() == playtest("kuhn", 5, seed=1).to_json()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my notes\n", "not a journal"),
        (b"", "not a journal"),
        (b"[" * 100_000, "not a journal"),
        (b"\x80\x04K\x01.", "not a journal"),
        (b'{"kind": "kibitz journal", "format": 1, "seed": 1}', "not a journal"),
        (b'{"kind": "kibitz journal", "format": 2}', "format 2"),
    ],
    ids=range(6),
)
def test_other_files_are_refused_and_left_alone(tmp_path, content, message):
    (path := tmp_path / "notes").write_bytes(content)
    for resume in (False, True):
        with pytest.raises(KibitzError, match=message):
            playtest("kuhn", 5, journal=path, resume=resume)
    assert path.read_bytes() == content


def test_a_journal_is_not_overwritten(tmp_path):
    with pytest.warns(KibitzWarning, match="no saved run"):
        playtest("kuhn", 5, journal=tmp_path / "run", resume=True)
    with pytest.raises(KibitzError, match="add --resume"):
        playtest("kuhn", 5, journal=tmp_path / "run")


def test_a_journal_of_the_first_format_opens_whole():
    journal = _journal.Journal.read(STORED)
    assert (journal.header.seed, journal.header.settings["games"]) == (1, 3)
    records = {name: decode_records(journal.recall(name)) for name in journal.names()}
    assert sorted(records) == ["all_ai/0-3", "one_ai/0-3", "random/0-3"]
    for part in records.values():
        assert part.numbers.tolist() == [0, 1, 2] and part.finished.all() and not part.scores.sum(axis=1).any()
    assert [len(history.leads) for history in records["all_ai/0-3"].histories] == [2, 2, 2]


@pytest.mark.filterwarnings("ignore:the saved batches are from Kibitz")
def test_a_journal_of_the_first_format_resumes(played, tmp_path):
    """Its header names Kuhn's rules by their hash, which is renewed here in case their comments have been edited."""
    header, _, batches = STORED.read_text().partition("\n")
    fields = json.loads(header)
    fields["settings"]["rules"][0][0] = simulate("kuhn", 1).to_json()["rules_sha256"]
    (path := tmp_path / "run.journal").write_text(f"{json.dumps(fields)}\n{batches}")
    resumed = playtest("kuhn", 3, journal=path, resume=True)
    assert not played and resumed.seed == 1
    assert resumed.heuristics["spread"].mean == pytest.approx(7 / 15)  # As the release that wrote it reported.


def test_a_later_release_resumes_and_says_so(played, tmp_path, monkeypatch):
    whole = playtest("kuhn", 30, journal=tmp_path / "run")
    monkeypatch.setattr(_journal, "__version__", "99.0")
    played.clear()
    with pytest.warns(KibitzWarning, match=f"saved batches are from Kibitz {__version__}"):
        assert playtest("kuhn", 30, journal=tmp_path / "run", resume=True).to_json() == whole.to_json()
    assert not played
