"""Compiled games are kept on disk, and no state of that folder changes a result."""

import subprocess
import sys

import pytest

from kibitz import Game
from kibitz.engine.runtime import native as _native
from tests.engine.small_games import rules

RULES = rules("(choice ((set (game sto A) (* 6 'N))))").replace("(setup", "(declare 7 'N) (setup")


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Has an item for each time that the compiler ran, with an empty cache to start with."""
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    calls, compile_object = [], _native.compile_object
    monkeypatch.setattr(_native, "compile_object", lambda *given: calls.append(given) or compile_object(*given))
    return calls


def score(text=RULES, **parameters):
    return Game.from_text(text, parameters).start(seed=1).playout(seed=1)[0]


def test_a_game_is_compiled_once_for_each_text_and_each_set_of_parameters(compiles):
    assert [score(), score(), score(N=2), score(N=2), score(RULES.replace("* 6", "* 5"))] == [42, 42, 12, 12, 35]
    assert len(compiles) == 3


def test_another_compiler_does_not_use_the_object(compiles, monkeypatch):
    score()
    monkeypatch.setattr(_native, "compiler_stamp", lambda: "another version or processor")
    assert (score(), len(compiles)) == (42, 2)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-100], lambda data: data[:-900] + bytes(900)],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_object_is_replaced(compiles, tmp_path, damage):
    score()
    (stored,) = (tmp_path / "objects").iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert (score(), score(), len(compiles)) == (42, 42, 2)


def test_a_cache_that_cannot_be_written_only_costs_time(compiles, tmp_path):
    (tmp_path / "objects").write_text("A file in the folder's place stops even a user whom permissions do not.")
    assert (score(), score(), len(compiles)) == (42, 42, 2)


def test_two_processes_can_fill_the_cache_at_once(compiles, tmp_path):
    script = "import sys, kibitz; print(kibitz.Game.from_text(sys.argv[1]).start(1).playout(1)[0])"
    children = [subprocess.Popen([sys.executable, "-c", script, RULES], stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(child.communicate()[0]) for child in children] == [42, 42]
    assert len(list((tmp_path / "objects").iterdir())) == 1
    assert (score(), compiles) == (42, [])
