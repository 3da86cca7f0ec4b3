"""The postflop solver beside postflop-solver (Wataru Inariba), on the spots in ``postflop_spots.json``.

That solver is a Rust library under the AGPL, so nothing here links to it. Write a small program around it, build
that for release with fat LTO and ``-C target-cpu=native``, and put its command in ``KIBITZ_PEER_POSTFLOP``.

The command is run once for each measurement. It reads ``key=value`` lines on standard input: ``board``, ``pot``,
``stack``, ``oop.range``, ``ip.range``, comma-separated sizes under keys such as ``oop.turn.bet`` and
``ip.river.raise``, ``threads``, and ``target`` in percent of the pot. It builds the game with 32-bit storage, no
rake, no donk sizes and all three thresholds at 0, and iterates until exploitability, measured every ten iterations
as the library's own loop does, is at most the target. It prints one JSON object: ``seconds`` from before building
the game to the last measurement, ``iterations``, and ``bytes``, the library's estimate of its memory.

Our time is the whole call to ``solve`` on a spot that is already read, with kernels loaded. It includes building
the game, and the final EVs and equity, which the peer's time does not.
"""

from __future__ import annotations

import json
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
PEER = "KIBITZ_PEER_POSTFLOP"


def flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, ",".join(value) if isinstance(value, list) else str(value)


def run_peer(spot: dict[str, Any], target: float, threads: int) -> dict[str, float]:
    lines = "".join(f"{key}={value}\n" for key, value in flattened(spot | {"target": target, "threads": threads}))
    done = subprocess.run(shlex.split(os.environ[PEER]), input=lines, text=True, capture_output=True, check=True)
    return json.loads(done.stdout)


def race(name: str, target: float, threads: int) -> Row:
    """The best of several runs of each, taken in turn."""
    keys = SPOTS[name]["spot"]
    spot, ours, theirs = Spot(**keys), [], []
    for _ in range(9 if name in SMALL_RIVERS else 1 if spot.street == "flop" else 3):
        start = time.perf_counter()
        iterations = solve(spot, target=target, jobs=threads).iterations
        ours.append(time.perf_counter() - start)
        if PEER in os.environ:
            theirs.append(run_peer(keys, target, threads))
    label, detail = f"{name} to {target}%, {threads} thread(s)", f"{min(ours):.4f} s, {iterations} iterations"
    if not theirs:
        return Row(label, None, "x", "at least", 1, f"{detail}; {PEER} is not set")
    best = min(theirs, key=lambda run: run["seconds"])
    detail += f"; peer {best['seconds']:.4f} s, {best['iterations']} iterations"
    return Row(label, best["seconds"] / min(ours), "x", "at least", 1, detail)


def measure() -> Iterator[Row]:
    river = SPOTS["river_srp_dry"]["spot"]
    solve(Spot(**river))
    for threads in (1, 2):
        for target in (0.5, 0.1):
            ratios = []
            for name in SPOTS:
                yield (row := race(name, target, threads))
                ratios += [] if name in SMALL_RIVERS else [row.value]
            mean = None if None in ratios else statistics.geometric_mean(ratios)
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
