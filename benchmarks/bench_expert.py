"""A trained Hearts player against xinxin (Nathan Sturtevant), the usual benchmark for that game.

``KIBITZ_PEER_XINXIN`` is the command of a small program around it, with rule flags 0x801, SafeSimpleHeartsPlayer at
model level 2, UCT with c 0.4, playout epsilon 0.1, and 333 runs on each of 30 worlds. For each move it reads a line,
``SEAT CARD... | SEAT:CARD...``: its hand and the plays so far, with seats from 0 and cards like ``QS`` and ``TH``. It
answers ``= CARD``.

Two seats play two, and each deal is played again with the seats swapped. ``KIBITZ_HEARTS_AGENT`` names an agent file
to use instead of training one.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.harness import Row
from kibitz import Game
from kibitz._core.estimate import margin, mean_of
from kibitz._core.settings import resolve_jobs
from kibitz.agents import Trained, Turn
from kibitz.agents.policy.files import load_policy
from kibitz.agents.table import Table
from kibitz.learn import train

PEER, AGENT = "KIBITZ_PEER_XINXIN", "KIBITZ_HEARTS_AGENT"
MINUTES, DEALS, SIMULATIONS, SEED = 5, 800, 300, 1
SUITS = dict(zip("♣♦♥♠", "CDHS", strict=True))


def short(card: str) -> str:
    return card[:-1].replace("10", "T") + SUITS[card[-1]]


class Xinxin:
    name = "xinxin"

    def __init__(self, process: subprocess.Popen) -> None:
        self.process, self.seconds, self.moves = process, 0.0, 0

    def choose(self, turn: Turn) -> int:
        if turn.option_count == 1:
            return 0
        hand = next(pile.cards for pile in turn.view.piles if pile.name == f"seat {turn.seat + 1}'s HAND")
        plays = [f"{event.seat}:{short(event.label.split()[0])}" for event in turn.history if event.kind == "chose"]
        start = time.perf_counter()
        print(turn.seat, *map(short, hand), "|", *plays, file=self.process.stdin, flush=True)
        card = next(line for line in self.process.stdout if line.startswith("=")).split()[1]
        self.seconds, self.moves = self.seconds + time.perf_counter() - start, self.moves + 1
        return next(option.index for option in turn.options if short(option.picks[0]) == card)


def play(game: Game, ours: Trained, deals: range) -> tuple[np.ndarray, float]:
    """By deal, xinxin's points a hand less ours; and its seconds for a move that is not forced."""
    command, fewer = shlex.split(os.environ[PEER]), np.zeros(len(deals))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        theirs = Xinxin(process)
        for first in (0, 1):
            table = Table(game, [ours if seat % 2 == first else theirs for seat in range(4)], SEED)
            scores = np.concatenate([played.scores for played in table.play(deals)])
            fewer += (scores[:, 1 - first :: 2].mean(axis=1) - scores[:, first::2].mean(axis=1)) / 2
    return fewer, theirs.seconds / theirs.moves


def duel(game: Game, ours: Trained, target: float, deals: int = DEALS) -> tuple[Row, float]:
    jobs = resolve_jobs(None)
    shares = [range(deals * job // jobs, deals * (job + 1) // jobs) for job in range(jobs)]
    with ThreadPoolExecutor(jobs) as pool:
        fewer, seconds = zip(*pool.map(lambda share: play(game, ours, share), shares), strict=True)
    edge = mean_of(np.concatenate(fewer))
    name = f"Hearts, {ours}: points a hand fewer than xinxin"
    return Row(name, edge.mean, "", "at least", target, f"± {margin(edge):.2f}, {deals} deals"), np.mean(seconds)


def seconds_a_move(game: Game, player: Trained) -> float:
    table = Table(game, [player] * 4, SEED)
    start = time.perf_counter()
    moves = sum(int((played.options > 1).sum()) for played in table.play(range(10)))
    return (time.perf_counter() - start) / moves


def measure() -> Iterator[Row]:
    if PEER not in os.environ:
        yield Row("Hearts against xinxin", None, "", detail=f"set {PEER}")
        return
    game = Game.load("hearts")
    if AGENT in os.environ:
        policy = load_policy(os.environ[AGENT])
    else:
        policy = train(game, minutes=MINUTES, objective="score", seed=SEED).policy
    yield duel(game, Trained(policy), 1)[0]
    row, theirs = duel(game, searcher := Trained(policy, SIMULATIONS), 2)
    yield row
    ours = seconds_a_move(game, searcher)
    detail = f"{1e3 * ours:.1f} ms and {1e3 * theirs:.1f} ms"
    yield Row("Time a move with search, as a share of xinxin's", ours / theirs, "x", "at most", 1, detail)
