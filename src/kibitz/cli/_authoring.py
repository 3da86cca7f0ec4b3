"""Writing rules: ``games`` and ``check``."""

from __future__ import annotations

import sys

from cyclopts import App

from kibitz.cli._console import BAD_INPUT, destination, finish
from kibitz.cli._flags import GameName, Json, Out, SeatsFrom, Set, assignments


def register(app: App) -> None:
    """Add these commands."""
    app.command(games)
    app.command(check)


def games(name: str | None = None, /, *, json: Json = False) -> int:
    """List the built-in games and their parameters, or print the rules of one.

    Parameters
    ----------
    name
        A built-in game. Save its rules to start a variant: `kibitz games hearts > mine.rcy`.
    """
    from kibitz.rules import catalogue

    result = catalogue(name)
    if name is None or json:
        return finish(result, json=json)
    sys.stdout.write(result.games[0].rules)
    return 0


def check(
    game: GameName,
    /,
    *,
    settings: Set = None,
    seats_from: SeatsFrom = None,
    games: int = 20_000,
    seed: int = 0,
    json: Json = False,
    out: Out = None,
) -> int:
    """Find the errors in a rule file, and warn about likely slips. The exit status is 2 if there are errors.

    Parameters
    ----------
    games
        The most random games to play, in search of rules that fail, never fire or never end. 0 only reads the rules.
    seed
        The seed of those games.
    """
    from kibitz.playtest import check as check_rules

    path = destination(out, json=json)
    result = check_rules(game, assignments("--set", settings), seats_from=seats_from, games=games, seed=seed)
    finish(result, json=json, out=path)
    return 0 if result.ok else BAD_INPUT
