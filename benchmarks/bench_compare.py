"""Comparing variants, as whole processes on two threads."""

from __future__ import annotations

import random
from collections.abc import Iterator

from benchmarks.harness import Row, run_kibitz

QUEENS = ("compare", "hearts", "--vary", "QUEEN=1..13", "--seed", 1, "--jobs", 2)


def measure() -> Iterator[Row]:
    run_kibitz("playtest", "hearts", "--games", 1, "--json")
    # A parameter that changes nothing makes every variant new to the cache, so compiling them is counted.
    unseen = f"BREAKING={random.randrange(2, 10**9)}"
    first = run_kibitz(*QUEENS, "--set", unseen, "--games", 1000)
    detail = "with compiling each variant and writing the report"
    yield Row("thirteen queen values, 1,000 games per experiment", first.seconds, "s", "at most", 180, detail)
    usual, large = (run_kibitz(*QUEENS, "--set", unseen, "--games", games, "--json") for games in (1000, 10_000))
    detail = f"{large.seconds:.0f} s against {usual.seconds:.0f} s"
    yield Row("the same with ten times the games: time", large.seconds / usual.seconds, "times", "at most", 11, detail)
    yield Row("the same with ten times the games: memory", large.megabytes, "MB", "at most", 1000)
