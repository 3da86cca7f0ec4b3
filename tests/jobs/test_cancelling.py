"""Each kind of long work runs on a thread, and is cancelled from another."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import highspy
import numpy as np
import pytest
from scipy import sparse

from kibitz import Game, poker
from kibitz._core.cache import cached
from kibitz._core.jobs.cancelling import Cancelled, CancelToken
from kibitz._core.jobs.context import checkpoint, job
from kibitz._core.jobs.journal import Journal
from kibitz.engine.runtime import _backend_process
from kibitz.playtest import compare, match, playtest, simulate
from kibitz.poker import postflop
from kibitz.solve import solve
from kibitz.solve._exact import highs
from tests.engine.small_games import rules

DEADLOCK = 300  # Seconds. Only a failing test waits this long.
RIVER = {"board": "Kd8c5h3s2c", "pot": 100, "stack": 100}
RIVER |= {"oop": {"range": "AA,JTs", "river": {"bet": "a"}}, "ip": {"range": "QQ"}}


class Canceller:
    """Runs work as a job. The work's thread calls `pause`, and waits there until this one has cancelled it."""

    def __init__(self):
        self.token, self.pauses = CancelToken(), 0
        self._paused, self._cancelled = threading.Event(), threading.Event()

    def pause(self, *_):
        self.pauses += 1
        self._paused.set()
        assert self._cancelled.wait(DEADLOCK)

    def pause_in(self, wanted):
        return lambda task, done, total: self.pause() if task.startswith(wanted) else None

    def run(self, work, progress=None):
        def as_job():
            with job(cancel=self.token, progress=progress):
                return work()

        before = set(threading.enumerate())
        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(as_job)
            outcome.add_done_callback(lambda _: self._paused.set())
            assert self._paused.wait(DEADLOCK)
            self.token.cancel()
            self._cancelled.set()
            with pytest.raises(Cancelled):
                outcome.result(DEADLOCK)
        assert self.pauses and set(threading.enumerate()) <= before


@pytest.fixture
def canceller():
    return Canceller()


WORK = {
    "simulate": ("Playing", lambda **more: simulate("kuhn", 10**10, **more)),
    "playtest": ("Playtesting", lambda **more: playtest("kuhn", 10**6, **more)),
    "match": ("Playing the match", lambda **more: match("kuhn", ["mc:4"], 10**5, **more)),
    "exploitability": ("Exploitability", lambda **more: match("kuhn", ["mc:4"], 5, samples=3, **more)),
    "compare": ("Comparing", lambda **more: compare("kuhn", 10**5, vary={"CARDS": [3, 4]}, **more)),
    "tree": ("Building the tree", lambda **more: solve("kuhn", parameters={"CARDS": 13}, **more)),
    "ranges": ("Ranges", lambda **more: solve("kuhn", ranges=True, **more)),
    "sampled equity": ("Sampling", lambda **more: poker.equity("AA", "KK", "QQ", samples=10**9, **more)),
    "exact equity": ("", lambda **more: poker.equity("22+", "A2+", "KQs", exact=True, board="2c7d9h", **more)),
    "preflop": ("Solving each stack", lambda **more: poker.jam_or_fold_chart(**more)),
    "postflop": ("Solving", lambda **more: postflop.solve(postflop.Spot(**RIVER), target=0, iterations=10**7, **more)),
}


@pytest.mark.parametrize("given_to", ["the job", "the call"])
@pytest.mark.parametrize(("task", "work"), WORK.values(), ids=WORK)
def test_work_stops_at_the_report_that_finds_it_cancelled(canceller, task, work, given_to):
    if given_to == "the job":
        canceller.run(work, canceller.pause_in(task))
        assert canceller.pauses == 1
    else:
        canceller.run(lambda: work(progress=canceller.pause_in(task)))


def test_a_search_stops_within_a_move(canceller):
    """The random games come first. Those with searchers would take days."""
    canceller.run(lambda: playtest("hearts", 1000, rollouts=10**6, jobs=2), canceller.pause)


def test_a_python_agent_is_not_asked_for_the_rest_of_its_batch(canceller):
    class Waiting:
        def choose(self, turn):
            canceller.pause()
            return 0

    canceller.run(lambda: match("hearts", [Waiting()], 10**4, samples=0, jobs=1))


def test_a_cancelled_run_leaves_whole_batches_and_resumes(canceller, tmp_path):
    path = tmp_path / "run.journal"
    canceller.run(lambda: playtest("kuhn", 3000, seed=1, jobs=1, journal=path), canceller.pause)
    assert len(Journal.read(path).names()) == path.read_bytes().count(b"\n") > 0
    assert playtest("kuhn", 3000, journal=path, resume=True).to_json() == playtest("kuhn", 3000, seed=1).to_json()


def test_a_run_on_other_processes_is_cancelled_and_leaves_them_usable(canceller):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        expected = simulate("kuhn", 100, seed=1, executor=pool).to_json()
        pool.submit(int).result()
        canceller.run(lambda: simulate("kuhn", 10**10, executor=pool), canceller.pause)
        assert simulate("kuhn", 100, seed=1, executor=pool).to_json() == expected


def test_a_linear_program_stops_partway(canceller):
    """HiGHS is held at its first check until it is told to stop. It checks every 100 iterations."""
    size, told = 300, threading.Event()
    matrix = sparse.csc_array(np.random.default_rng(1).random((size, size)))
    zeros, ones = np.zeros(size), np.ones(size)
    solver = highs.load(ones, matrix, (zeros, ones), (zeros, ones), "dual")
    solver.cbSimplexInterrupt += lambda event: (canceller.pause(), told.wait(DEADLOCK))
    stop = solver.cancelSolve
    solver.cancelSolve = lambda: (stop(), told.set())
    canceller.run(lambda: highs.run(solver))
    assert solver.getModelStatus() == highspy.HighsModelStatus.kInterrupt


@pytest.mark.parametrize(
    "work",
    [
        lambda: solve("kuhn"),
        lambda: solve("kuhn", exact=False),
        poker.solve_preflop,
        lambda: poker.solve_jam_or_fold(9),
    ],
    ids=["exact", "floats", "limit", "jam or fold"],
)
def test_solvers_stop_at_their_linear_program(canceller, monkeypatch, work):
    load = highs.load
    monkeypatch.setattr(highs, "load", lambda *given: (canceller.pause(), load(*given))[1])
    canceller.run(work)
    assert canceller.pauses == 1


def test_a_cancelled_preflop_table_is_not_cached(canceller, tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    canceller.run(poker.solve_preflop, canceller.pause)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and "kernels" not in path.parts]


def test_a_cancelled_compile_ends_its_process_and_can_be_done_again(canceller, tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    game, children, start = Game.from_text(rules("(choice ((set (game sto A) 9)))")), [], _backend_process._started
    with monkeypatch.context() as patch:
        patch.setattr(_backend_process, "_started", lambda: (children.append(start()), canceller.pause(), *children)[2])
        canceller.run(game.start)
    assert children[0].returncode is not None and not list(tmp_path.iterdir())
    assert game.start(seed=1).playout(seed=1)[0] == 9


def test_a_wait_for_another_threads_cache_entry_is_cancelled(canceller, tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))

    def make():
        canceller.run(lambda: (canceller.pause(), cached("entry", lambda: b"second")))
        return b"first"

    assert cached("entry", make) == b"first"


def test_a_cancelled_solve_and_save_leave_the_earlier_ones_as_they_were(canceller, tmp_path):
    solution, path = postflop.solve(postflop.Spot(**RIVER), target=0, iterations=5), tmp_path / "spot.kibitz"
    solution.save(path)
    saved = path.read_bytes()
    canceller.run(lambda: postflop.solve(solution, target=0, iterations=10**7), canceller.pause)
    other = postflop.solve(solution, target=0, iterations=9)
    with job(cancel=canceller.token), pytest.raises(Cancelled):
        other.save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == saved
    solution.save(path)
    assert path.read_bytes() == saved


def test_a_token_reaches_inner_jobs_and_no_other_thread():
    token = CancelToken()
    token.cancel()
    with job(cancel=token), job(cancel=CancelToken()), ThreadPoolExecutor(1) as thread:
        thread.submit(checkpoint).result()
        with pytest.raises(Cancelled):
            checkpoint()
    checkpoint()
