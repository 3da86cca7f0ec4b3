"""Compile times of public rule files, and their random play beside CardStock (Mark Goadrich and others).

``KIBITZ_PEER_GAMES`` lists folders of rule files, as PATH does. The first is CardStock's ``CardStock/games`` at commit
e522f42, whose files are compiled and raced. The files of the others, in dialects that this CardStock cannot read, are
only compiled.

CardStock is under the GPL, so nothing here links to it. Write a small program around it, build that for release with
transcripts off, and put its command in ``KIBITZ_PEER_CARDSTOCK``. It is run once, as ``COMMAND SECONDS FILE...``. For
each file it parses the rules, warms up, and then plays random games on one thread for SECONDS, each from its setup to
its scores or to 500 decisions. It prints one line of JSON for each: ``file``, the name without its folder, and
``decisions_per_second``, from the timed games alone.

The ratios are of decisions a second, since a mended bug changes the length of a few games. Ours are whole games on one
thread with the same cap, in the loop that ``simulate`` uses. A compile runs from the rule file to its first decision.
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
from unittest import mock

from benchmarks.conformance import rule_files
from benchmarks.harness import Row
from kibitz import Game, KibitzError
from kibitz.agents.table._random_play import random_games

GAMES, PEER = "KIBITZ_PEER_GAMES", "KIBITZ_PEER_CARDSTOCK"
PEER_SECONDS, OUR_SECONDS, MAX_DECISIONS, BATCH = 0.6, 0.1, 500, 4096


def compiled(path: Path) -> tuple[Game, float]:
    with tempfile.TemporaryDirectory() as cold, mock.patch.dict(os.environ, KIBITZ_CACHE=cold):
        start = time.perf_counter()
        game = Game.load(path)
        game.start(seed=1)
        return game, time.perf_counter() - start


def decisions_per_second(game: Game) -> float:
    random_games(game, 0, range(BATCH // 8), MAX_DECISIONS)
    played, decisions, start = 0, 0.0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < OUR_SECONDS:
        decisions += random_games(game, 1, range(played, played + BATCH), MAX_DECISIONS).decisions.sum()
        played += BATCH
    return decisions / seconds


def peer_rates(paths: list[Path]) -> dict[str, float]:
    command = [*shlex.split(os.environ[PEER]), str(PEER_SECONDS), *map(str, paths)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {row["file"]: row["decisions_per_second"] for row in map(json.loads, lines)}


def measure() -> Iterator[Row]:
    folders = [Path(folder) for folder in os.environ.get(GAMES, "").split(os.pathsep) if folder]
    if not folders:
        yield Row("Public games: compile times and speed beside CardStock", None, "", detail=f"set {GAMES}")
        return
    decisions_per_second(Game.load("kuhn"))  # Loads LLVM and the kernel.
    seconds, rates, refused = {}, {}, []
    for path in (path for folder in folders for path in rule_files(folder)):
        try:
            game, seconds[path] = compiled(path)
        except KibitzError:
            refused.append(path.name)
            continue
        if path.parent == folders[0] and PEER in os.environ:
            rates[path] = decisions_per_second(game)
    longest = max(seconds, key=seconds.__getitem__)
    yield Row("Longest compile of a public game", seconds[longest], "s", "at most", 10, longest.name)
    counts = f"{len(seconds)} files; refused: {', '.join(refused) or 'none'}"
    yield Row("Median compile", statistics.median(seconds.values()), "s", "at most", 3, counts)
    if not rates:
        yield Row("Random play against CardStock", None, "x", detail=f"set {PEER}")
        return
    theirs = peer_rates(list(rates))
    ratios = sorted((rate / theirs[path.name], rate, path.name) for path, rate in rates.items())
    yield Row("Random play against CardStock, least", ratios[0][0], "x", "at least", 300, ratios[0][2])
    median = statistics.median(ratio for ratio, _, _ in ratios)
    yield Row("Random play against CardStock, median", median, "x", "at least", 2000, f"{len(ratios)} files")
    for ratio, rate, name in ratios[:5]:
        yield Row(f"  {name}", ratio, "x", detail=f"{rate:,.0f} decisions a second against {theirs[name]:,.0f}")
