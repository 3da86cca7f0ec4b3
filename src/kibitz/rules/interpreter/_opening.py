"""The part of a game that is the same every time."""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import NamedTuple

from kibitz.rules.interpreter._hooks import Chance, Observer
from kibitz.rules.interpreter._position import Position
from kibitz.rules.interpreter._turns import Interpreter
from kibitz.rules.ir._faults import RuleFailure
from kibitz.rules.ir._program import Pile, Program
from kibitz.rules.ir.statements import Action


class Opening(NamedTuple):
    """The position after the ``actions`` that come before any shuffle, draw or decision."""

    position: Position
    actions: int


class _Over(Exception):
    pass


class _Counter(Chance, Observer):
    def __init__(self, stop_after: int | None) -> None:
        self.actions, self._stop_after = 0, stop_after
        self.position: Position | None = None

    def shuffle(self, position: Position, pile: Pile, tokens: list[int]) -> list[int]:
        raise _Over

    def draw(self, key: int, count: int) -> int:
        raise _Over

    def acted(self, position: Position, action: Action) -> None:
        self.actions, self.position = self.actions + 1, position
        if self.actions == self._stop_after:
            raise _Over


@functools.lru_cache(maxsize=32)
def opening(program: Program) -> Opening:
    def run(stop_after: int | None) -> _Counter:
        counter = _Counter(stop_after)
        with suppress(_Over, RuleFailure):
            Interpreter(program, counter, counter).start(0)
        return counter

    actions = run(None).actions
    return Opening((actions and run(actions).position) or Interpreter(program).setup(0), actions)
