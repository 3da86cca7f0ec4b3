"""Two Dask workers, each with one thread, against two local threads. The scheduler shares the same cores."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.dask_cluster import cluster
from benchmarks.harness import Row, run_kibitz

PLAYTEST = ("playtest", "hearts", "--seed", 1, "--json")
GAMES = 10_000


def measure() -> Iterator[Row]:
    run_kibitz(*PLAYTEST, "--games", 25)
    local = run_kibitz(*PLAYTEST, "--games", GAMES, "--jobs", 2)
    with cluster(workers=2) as dask:
        run_kibitz(*PLAYTEST, "--games", 200, "--cluster", dask.address)
        remote = run_kibitz(*PLAYTEST, "--games", GAMES, "--cluster", dask.address)
    if remote.out != local.out:
        raise RuntimeError("the cluster's result is not the local one")
    detail = f"{GAMES:,} games of Hearts per experiment: {remote.seconds:.1f} s against {local.seconds:.1f} s"
    yield Row(
        "two Dask workers against two local threads", 100 * local.seconds / remote.seconds, "%", "at least", 85, detail
    )
