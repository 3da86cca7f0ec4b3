"""Playouts and searches at Hearts, beside an earlier release. ``KIBITZ_PEER_RELEASE`` is that release's ``src`` folder.

Two processes take turns at the same work on one thread, and each counts its best time.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.harness import Row

PEER, ROUNDS = "KIBITZ_PEER_RELEASE", 9
WORK = {
    "Random playouts": "simulate(hearts, 200_000, seed=1, jobs=1)",
    "Flat Monte Carlo": "match(hearts, ['mc:500', 'random'], 2, ladder=False, seed=1, jobs=1)",
    "Tree search": "match(hearts, ['ismcts:2000', 'random'], 2, ladder=False, seed=1, jobs=1)",
    "Tree search with inference": "match(hearts, ['ismcts+infer:2000', 'random'], 2, ladder=False, seed=1, jobs=1)",
}
TIMER = """
import sys, time
from kibitz import Game
from kibitz.playtest import match, simulate
hearts = Game.load("hearts")
for line in sys.stdin:
    start = time.perf_counter()
    eval(line)
    print(time.perf_counter() - start, flush=True)
"""


def measure() -> Iterator[Row]:
    if PEER not in os.environ:
        yield Row("Beside an earlier release", None, "", detail=f"set {PEER}")
        return
    with ExitStack() as stack:
        command, pipes = [sys.executable, "-c", TIMER], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        settings = os.environ, {**os.environ, "PYTHONPATH": os.environ[PEER]}
        ours, theirs = (stack.enter_context(subprocess.Popen(command, env=env, text=True, **pipes)) for env in settings)
        for name, work in WORK.items():
            best = dict.fromkeys((ours, theirs), float("inf"))
            for process in [ours, theirs] * ROUNDS:
                print(work, file=process.stdin, flush=True)
                best[process] = min(best[process], float(process.stdout.readline()))
            yield Row(f"{name}, speed over that release's", best[theirs] / best[ours], "x", "at least", 0.95)
