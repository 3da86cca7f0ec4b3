"""Which actions of a game ever run, from random play on the traced module."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz.engine._game import Game
from kibitz.engine.internal import compiled
from kibitz.engine.runtime import abi
from kibitz.rules import limits
from kibitz.rules.ir import RuleFailure, failed_during
from kibitz.rules.ir import statements as s
from kibitz.rules.randomness import game_key


@dataclass(frozen=True)
class Coverage:
    """``games`` were played before the budget ran out or one of them ended in ``failure``.

    ``first_stuck`` is the number of the first unfinished game, and the choice at which it stopped.
    """

    games: int
    unfinished: int
    fired: frozenset[s.Action]
    failure: RuleFailure | None
    first_stuck: tuple[int, s.Choice] | None


def random_coverage(game: Game, games: int, seed: int, decisions: int = 5_000_000) -> Coverage:
    """Play the first games of a random run, or as many as fit in a budget of ``decisions``."""
    native = compiled(game).traced
    state, work = native.new_state(), native.new_work()
    played, unfinished, failure, stuck = 0, 0, None, None
    while played < games and decisions > 0 and failure is None:
        native.call(abi.RESET, state, work, game_key(seed, played))
        status = native.call(abi.RUN, state, work, abi.START, -1, limits.DECISIONS)
        if status < abi.UNFINISHED:
            failure = failed_during(native.failure(status), seed, played)
        if status == abi.UNFINISHED and stuck is None:
            stuck = played, compiled(game).program.choices[state.view("int32")[abi.CHOICE]]
        played, unfinished = played + 1, unfinished + (status == abi.UNFINISHED)
        decisions -= int(state.view("int32")[abi.DECISIONS])
    actions = [node for node in compiled(game).layout.nodes if isinstance(node, s.Action)]
    marks = work[native.fired.offset :][: len(actions)]
    return Coverage(
        played, unfinished, frozenset(a for a, mark in zip(actions, marks, strict=True) if mark), failure, stuck
    )
