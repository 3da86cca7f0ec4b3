"""What every command shares: its place in the help, and output in any encoding."""

import io
import re

import pytest

from kibitz.cli import main
from kibitz.cli._app import build_app


def printed(monkeypatch, encoding, *arguments):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr("sys.stdout", stream)
    monkeypatch.setattr("sys.stderr", stream)
    main(arguments)
    stream.seek(0)
    return stream.read()


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_suits_become_letters_where_the_terminal_lacks_them(monkeypatch, encoding):
    text = printed(monkeypatch, encoding, "replay", "hearts", "--seed", "1")
    assert "?" not in text
    assert len(set(re.findall(r"\b(?:10|[2-9JQKA])[shdc]\b", text))) == 52


def test_no_character_is_lost_in_ascii(monkeypatch):
    assert '"J: bet"' in printed(monkeypatch, "ascii", "solve", "kuhn", "--steps")
    assert "called ecarte\\u724c" in printed(monkeypatch, "ascii", "check", "écarté牌")


def test_help_lists_every_command_under_its_audience(kibitz):
    text = kibitz("--help").out
    assert re.search(r"Design a card game.* playtest .*Solve a small game.* read .*Study poker", text, re.S)
    for app in (build_app(), build_app()["poker"]):
        assert all(app[name].group for name in app if not name.startswith("-"))


def test_a_hint_says_what_its_numbers_are_and_play_names_its_report(kibitz, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("h\n1\n1\n"))
    text = kibitz("play", "kuhn", "--agent", "mc", "--seed", 1, "--out", "game.html").out
    assert "from 0 for last to 1 for first" in text
    assert "Report: game.html" in text
