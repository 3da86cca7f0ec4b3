"""Thirty seconds of training on each built-in game and on twenty public rule files, against ``mc:10``.

The files are drawn at random, with a fixed seed, from the first two folders of ``KIBITZ_PEER_GAMES``: CardStock's and
Valet's. One side plays the rest, in every seat in turn on the same deals. Its edge is its rank less the others' mean,
from -1 to 1; in a game for stakes, its score less theirs; and with one side, its score less the rival's on that deal.
"""

from __future__ import annotations

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.conformance import rule_files
from benchmarks.harness import Row
from kibitz import Game, KibitzError
from kibitz._core.estimate import Estimate, margin, mean_of
from kibitz.agents import MonteCarlo, RandomPlayer
from kibitz.agents.table import Limits, Table
from kibitz.engine.internal import compiled
from kibitz.engine.objectives import Objective, side_scores
from kibitz.learn import train
from kibitz.rules.library import builtin_games

GAMES, SEED = "KIBITZ_PEER_GAMES", 1
DRAWN, MINUTES = 20, 0.5
SECONDS, FEWEST_DEALS, MOST_DEALS, LIMITS = 3, 20, 20_000, Limits(game=3000)


def edge(game: Game, ours: object, rival: object, objective: Objective) -> Estimate:
    """Deals are added until SECONDS have passed."""
    program, alone = compiled(game).program, len(game.sides) == 1
    seatings = [[ours if seat in side else rival for seat in range(game.players)] for side in game.sides]
    tables = [Table(game, seats, SEED, limits=LIMITS) for seats in seatings + [[rival] * game.players] * alone]

    def payoffs(table: Table, deals: range) -> np.ndarray:
        scores = np.concatenate([played.scores * played.finished[:, None] for played in table.play(deals)])
        return objective.payoff_array(side_scores(program, scores))

    edges, end = np.zeros(0), time.perf_counter() + SECONDS
    with ThreadPoolExecutor(2) as pool:
        while len(edges) < FEWEST_DEALS or (len(edges) < MOST_DEALS and time.perf_counter() < end):
            deals = range(len(edges), len(edges) + max(len(edges) // 2, 5))
            found = list(pool.map(payoffs, tables, [deals] * len(tables)))
            leads = [own[:, n] - np.delete(own, n, 1).mean(axis=1) for n, own in enumerate([] if alone else found)]
            edges = np.append(edges, (found[0] - found[1])[:, 0] if alone else np.mean(leads, axis=0))
    return mean_of(edges)


def drawn_files() -> list[Path]:
    folders = os.environ.get(GAMES, "").split(os.pathsep)[:2]
    paths = sorted(path for folder in filter(None, folders) for path in rule_files(Path(folder)))
    random.Random(SEED).shuffle(paths)
    return paths


def measure() -> Iterator[Row]:
    verdicts, drawn = [], 0
    for source in (*builtin_games(), *drawn_files()):
        if drawn == DRAWN:
            break
        name = source if isinstance(source, str) else "/".join(source.parts[-2:])
        try:
            game = Game.load(source)
            trained = train(game, minutes=MINUTES, seed=SEED).agent()
            objective = Objective(trained.policy.style.objective)
            skill = edge(game, MonteCarlo(), RandomPlayer(), objective)
            ours = edge(game, trained, MonteCarlo(), objective)
        except KibitzError as error:
            yield Row(name, None, "", detail=error.message.splitlines()[0])
            continue
        drawn += isinstance(source, Path)
        verdicts += [ours.low > 0] * (skill.low > 0)
        detail = f"± {margin(ours):.2f} in {objective}; mc:10 over random {skill.mean:.2f} ± {margin(skill):.2f}"
        yield Row(f"{name}: edge over mc:10", ours.mean, "", detail=detail + "; NOT BEATEN" * (ours.low <= 0))
    name = "Beats mc:10, of the games in which that beats random"
    yield Row(name, 100 * np.mean(verdicts), "%", "at least", 90, f"{sum(verdicts)} of {len(verdicts)}")
