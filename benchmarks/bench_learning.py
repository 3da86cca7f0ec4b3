"""How well training with its default settings plays very different games.

``KIBITZ_CASES`` is a folder with ``builder.rcy`` (a deck builder), ``climb.rcy`` (a co-operative game of 98 cards) and
``bots.py`` (whose ``BigMoney`` buys Provinces, Gold and Silver).
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row
from kibitz import Game
from kibitz._core.estimate import margin, mean_of
from kibitz.agents.players import as_player
from kibitz.agents.table import Table
from kibitz.learn import train
from kibitz.playtest import match

CASES, SEED = "KIBITZ_CASES", 1
BUILDER_DEALS, CLIMB_DEALS = 150, 2000


def scores(game: Game, players: list, deals: int) -> np.ndarray:
    return np.concatenate([played.scores for played in Table(game, players, SEED).play(range(deals))])


def builder(folder: Path) -> Row:
    game, bot = Game.load(folder / "builder.rcy"), as_player(f"{folder / 'bots.py'}:BigMoney")
    ours = train(game, minutes=0.5, seed=SEED).agent()
    first, second = scores(game, [ours, bot], BUILDER_DEALS), scores(game, [bot, ours], BUILDER_DEALS)
    leads = np.concatenate([first[:, 0] - first[:, 1], second[:, 1] - second[:, 0]])
    wins = mean_of(100 * ((leads > 0) + (leads == 0) / 2))
    detail = f"± {margin(wins):.1f}, {wins.n} games; a tie counts a half, and {(leads == 0).mean():.0%} were ties"
    return Row("Deck builder, 30 s: wins against the bot", wins.mean, "%", "at least", 90, detail)


def climb(folder: Path) -> Row:
    game = Game.load(folder / "climb.rcy")
    played = mean_of(scores(game, [train(game, minutes=1, seed=SEED).agent()] * game.players, CLIMB_DEALS)[:, 0])
    return Row("Climb, 1 min: cards played, of 98", played.mean, "", "at least", 85, f"± {margin(played):.1f}")


def leduc() -> Row:
    result = match("leduc", [train("leduc", minutes=2, seed=SEED).agent()], 2, samples=1, ladder=False, seed=SEED)
    return Row("Leduc, 2 min: exact exploitability", result[0].exploitability.mean, "chips", "at most", 0.25)


def measure() -> Iterator[Row]:
    for case in (builder, climb):
        yield (
            case(Path(os.environ[CASES]))
            if CASES in os.environ
            else Row(case.__name__, None, "", detail=f"set {CASES}")
        )
    yield leduc()
