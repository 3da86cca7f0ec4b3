"""The postflop solver beside postflop-solver (Wataru Inariba), on the spots in ``postflop_spots.json``.

That solver is a Rust library under the AGPL, so nothing here links to it. Write a small program around it, build
that for release with fat LTO and ``-C target-cpu=native``, and put its command in ``KIBITZ_PEER_POSTFLOP``.

The command is run once for each spot and number of threads. It reads ``key=value`` lines on standard input:
``board``, ``pot``, ``stack``, ``oop.range``, ``ip.range``, comma-separated sizes under keys such as ``oop.turn.bet``
and ``ip.river.raise``, ``threads``, ``repeats``, and falling ``targets`` in percent of the pot. In each repeat it
builds the game afresh, with 32-bit storage, no rake, no donk sizes and all three thresholds at 0, and iterates past
each target in turn, measuring exploitability every ten iterations as the library's own loop does. It prints a JSON
list with an object for each target: ``iterations``, and the least ``seconds`` of any repeat, from before building the
game to the measurement that met the target.

Both sides start from ranges that are already read, repeat as often within one process, and count their best time.
Ours is the whole call to ``solve`` for each target, with kernels loaded. It includes building the game, and also the
final EVs, which the peer's time does not. Neither time includes equity.
"""

from __future__ import annotations

import json
import math
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, best_of, run_kibitz
from kibitz.poker.postflop import PostflopSolution, Spot, solve

SPOTS = json.loads(Path(__file__).with_name("postflop_spots.json").read_text("utf-8"))["spots"]
SMALL_RIVERS = ("river_srp_dry", "river_paired_3bet_short", "river_flush_weighted_combos")
"""These take milliseconds, and are left out of the mean."""
TARGETS = (0.5, 0.1)
SMALL_REPEATS, REPEATS = 100, {"river": 3, "turn": 2, "flop": 1}
PEER = "KIBITZ_PEER_POSTFLOP"


def flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, ",".join(value) if isinstance(value, list) else str(value)


def run_peer(spot: dict[str, Any], threads: int, repeats: int) -> list[dict[str, float] | None]:
    if PEER not in os.environ:
        return [None] * len(TARGETS)
    settings = {"targets": list(map(str, TARGETS)), "threads": threads, "repeats": repeats}
    lines = "".join(f"{key}={value}\n" for key, value in flattened(spot | settings))
    done = subprocess.run(shlex.split(os.environ[PEER]), input=lines, text=True, capture_output=True, check=True)
    return json.loads(done.stdout)


def race(name: str, threads: int) -> Iterator[Row]:
    """The peer's time over ours, for each target."""
    keys = SPOTS[name]["spot"]
    spot = Spot(**keys)
    repeats = SMALL_REPEATS if name in SMALL_RIVERS else REPEATS[spot.street]
    for target, peer in zip(TARGETS, run_peer(keys, threads, repeats), strict=True):
        seconds = math.inf
        for _ in range(repeats):
            start = time.perf_counter()
            iterations = solve(spot, target=target, jobs=threads).iterations
            seconds = min(seconds, time.perf_counter() - start)
        theirs = f"peer {peer['seconds']:.4f} s, {peer['iterations']} iterations" if peer else f"{PEER} is not set"
        label, ratio = f"{name} to {target}%, {threads} thread(s)", peer["seconds"] / seconds if peer else None
        yield Row(label, ratio, "x", "at least", 1, f"{seconds:.4f} s, {iterations} iterations; {theirs}")


def measure() -> Iterator[Row]:
    river = SPOTS["river_srp_dry"]["spot"]
    solve(Spot(**river))
    for threads in (1, 2):
        ratios: dict[float, list[Any]] = {target: [] for target in TARGETS}
        for name in SPOTS:
            for target, row in zip(TARGETS, race(name, threads), strict=True):
                yield row
                ratios[target] += [] if name in SMALL_RIVERS else [row.value]
        for target, values in ratios.items():
            mean = None if None in values else statistics.geometric_mean(values)
            yield Row(f"geometric mean to {target}%, {threads} thread(s)", mean, "x", "at least", 1.5)

    shares = {
        name: solve(Spot(**known["spot"]), iterations=0).memory_bytes / known["memory_bytes"]
        for name, known in SPOTS.items()
    }
    detail = f"least {min(shares.values()):.2f}; the peer's figures are in postflop_spots.json"
    yield Row("largest strategy memory, as a share of the peer's", max(shares.values()), "x", "at most", 1, detail)

    flags = [word for key, value in flattened(river) for word in (f"--{key.replace('.', '-')}", value)]
    seconds = min(run_kibitz("poker", "postflop", *flags).seconds for _ in range(3))
    yield Row("a river, whole process", seconds, "s", "at most", 3)

    flop = solve(Spot(**SPOTS["flop_srp_monotone"]["spot"]), iterations=2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "flop.kibitz"
        seconds = best_of(2, lambda: (flop.save(path), PostflopSolution.load(path)))
    yield Row("saving and loading a flop", seconds, "s", "at most", 5, f"{flop.memory_bytes / 1e6:.0f} MB")
