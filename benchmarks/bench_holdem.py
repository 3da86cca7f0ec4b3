"""Hand strength, equity, the preflop table and the preflop games.

The peer is PokerHandEvaluator's C code, called from C. ``KIBITZ_PEER_PHEVALUATOR`` is a command that is run with two
more arguments, HANDS and RANKS. The file HANDS has seven bytes for each hand, a card being ``4 * rank + suit``. The
command reads it into memory, calls ``evaluate_7cards`` on every hand in each of five passes on one thread, writes the
results to RANKS as native 32-bit integers, and prints the seconds that its fastest pass took.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, best_of, run_kibitz
from kibitz import poker

HANDS = 5_000_000


def measure() -> Iterator[Row]:
    yield from _strength()
    yield from _equity()
    yield from _whole_processes()


def _strength() -> Iterator[Row]:
    decks = np.tile(np.arange(52, dtype=np.uint8), (HANDS, 1))
    hands = np.random.default_rng(1).permuted(decks, axis=1, out=decks)[:, :7].copy()
    ours = poker.hand_strengths(hands)
    seconds = best_of(5, lambda: poker.hand_strengths(hands))
    yield Row("seven-card hands a second, one core", HANDS / seconds / 1e6, "million")

    name, command = "hand strength against PokerHandEvaluator in C", os.environ.get("KIBITZ_PEER_PHEVALUATOR")
    if not command:
        yield Row(name, None, "x", "at least", 1, "KIBITZ_PEER_PHEVALUATOR is not set")
        return
    with tempfile.TemporaryDirectory() as folder:
        given, ranks = Path(folder, "hands"), Path(folder, "ranks")
        hands.tofile(given)
        peer = float(subprocess.check_output([*shlex.split(command, posix=os.name == "posix"), given, ranks]))
        theirs = -np.fromfile(ranks, np.int32)  # The peer's best hand is 1.
    if not np.array_equal(np.unique(ours, return_inverse=True)[1], np.unique(theirs, return_inverse=True)[1]):
        raise RuntimeError("the peer orders these hands differently")
    yield Row(name, peer / seconds, "x", "at least", 1, f"peer {HANDS / peer / 1e6:.0f} million; same order")


def _equity() -> Iterator[Row]:
    cases = [
        ("two full ranges on a flop", ("random", "random"), {"board": "Qs8s5d"}, 100),
        ("two hands before the flop, from the cached table", ("AsKs", "QhQd"), {}, 20),
        ("two hands before the flop, a dead card, no table", ("AsKs", "QhQd"), {"dead": "2c"}, 20),
        ("two full ranges before the flop", ("random", "random"), {}, None),
        ("three hands before the flop", ("AsKs", "QhQd", "7c6c"), {}, None),
        ("six ranges, 2,000,000 samples", ("20%",) * 6, {"seed": 1}, None),
    ]
    for name, ranges, settings, target in cases:
        seconds = best_of(6, lambda ranges=ranges, settings=settings: poker.equity(*ranges, **settings))
        yield Row(f"equity: {name}", 1000 * seconds, "ms", "at most" if target else None, target)


def _whole_processes() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*flags: object) -> float:
            return run_kibitz("poker", "preflop", "--jobs", 2, *flags, env={"KIBITZ_CACHE": folder}).seconds

        detail = "whole process, with one jam-or-fold stack"
        yield Row("preflop table from nothing, compiling too", seconds("--jam-or-fold", 10), "s", "at most", 10, detail)
        shutil.rmtree(Path(folder, "poker"))
        yield Row("preflop table with kernels compiled", seconds("--jam-or-fold", 10), "s", detail=detail)
        yield Row("Selby's game, whole process", min(seconds() for _ in range(3)), "s", "at most", 8)
        jam = min(seconds("--jam-or-fold", 10) for _ in range(3))
        yield Row("one jam-or-fold stack, whole process", jam, "s", "at most", 3)
        yield Row("191 jam-or-fold stacks, whole process", seconds("--jam-or-fold", "1..20"), "s")
