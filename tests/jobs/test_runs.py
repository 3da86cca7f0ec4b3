"""The job layer with work that is no card game."""

import threading

import pytest

from kibitz._core.jobs import journal
from kibitz._core.jobs.cancelling import Cancelled, CancelToken
from kibitz._core.jobs.context import checkpoint, job
from kibitz._core.jobs.run import Codec, RunOptions, open_run

DEADLOCK = 60  # Seconds. Only a failing test waits this long.
NUMBERS = Codec(lambda n: f"the square\nof {n}%", lambda n, square: b"%d" % square, int)


def collected(work, codec=NUMBERS, settings=None, **options):
    found = []
    with open_run({"command": "squares", **(settings or {})}, RunOptions(**options)) as run:
        run.do(work, range(4), lambda n, outcome: found.append(outcome), codec)
    return found


def test_outcomes_come_in_order_although_the_first_is_ready_last():
    last_done = threading.Event()

    def square(n, stop):
        assert n or last_done.wait(DEADLOCK)
        if n == 3:
            last_done.set()
        return n * n

    assert collected(square, jobs=2) == [0, 1, 4, 9]


def test_only_what_was_not_saved_or_cannot_be_read_is_done_again(tmp_path):
    careless = Codec(NUMBERS.name, lambda n, square: {1: None, 2: b"four"}.get(n, b"%d" % square), int)
    assert collected(lambda n, stop: n * n, careless, journal=tmp_path / "run") == [0, 1, 4, 9]
    assert collected(lambda n, stop: -n, journal=tmp_path / "run", resume=True) == [0, -1, -2, 9]


def test_a_new_setting_that_is_none_resumes_an_older_journal(tmp_path):
    collected(lambda n, stop: n * n, journal=tmp_path / "run")
    assert collected(None, settings={"power": None}, journal=tmp_path / "run", resume=True) == [0, 1, 4, 9]


def test_content_that_could_not_be_read_back_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_CONTENT_BYTES", 4)
    kept = journal.open_journal(tmp_path / "run", {"command": "squares"}, 1, resume=False)
    kept.keep("fits", b"1234")
    with pytest.raises(ValueError, match="5 bytes"):
        kept.keep("too long", b"12345")
    assert journal.Journal.read(tmp_path / "run").recall("fits") == b"1234"


def test_cancelling_reaches_checkpoints_inside_tasks_and_leaves_no_empty_journal(tmp_path):
    token = CancelToken()

    def endless(n, stop):
        token.cancel()
        while True:
            checkpoint()

    with job(cancel=token), pytest.raises(Cancelled):
        collected(endless, jobs=1, journal=tmp_path / "run")
    assert not list(tmp_path.iterdir())
