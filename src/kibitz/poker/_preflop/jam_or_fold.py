"""The chart of the largest stack at which each hand jams or calls."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError
from kibitz._core.progress import Progress, silent
from kibitz._core.result import Result
from kibitz.poker._cards.cards import COMBOS, HAND_NAMES, HAND_SIZES
from kibitz.poker._equity.matchups import preflop_table
from kibitz.poker._preflop.game import PreflopGame
from kibitz.poker._preflop.rules import PreflopRules

Spans = tuple[tuple[float, float], ...]

MAX_STACKS = 2001


@dataclass(frozen=True, eq=False)
class JamOrFoldChart(Result):
    """Jam or fold, solved at each of ``stacks``. All amounts are in big blinds.

    ``spans`` and ``largest`` have the keys ``jam`` (the small blind) and ``call`` (the big blind), and then a hand.
    A hand counts as played where it is played at least half the time.
    """

    blinds: tuple[float, float]
    ante: float
    stacks: tuple[float, ...]
    values: tuple[float, ...]
    """What the small blind wins a deal, at each stack."""
    exploitability: float
    """The greatest at any stack."""
    shares: Mapping[str, tuple[float, ...]]
    """The share of all combinations that jam or call, at each stack."""
    spans: Mapping[str, Mapping[str, Spans]]
    """The first and last stack of each stretch in which the hand is played. A few hands have several."""

    @property
    def largest(self) -> Mapping[str, Mapping[str, float | None]]:
        """The largest stack at which each hand is played, if there is one."""
        return {
            action: {hand: spans[-1][1] if spans else None for hand, spans in hands.items()}
            for action, hands in self.spans.items()
        }

    def _fields(self) -> dict[str, Any]:
        return {
            "blinds": list(self.blinds),
            "ante": self.ante,
            "stacks": list(self.stacks),
            "values": list(self.values),
            "exploitability": self.exploitability,
            "shares": {action: list(shares) for action, shares in self.shares.items()},
            "largest": self.largest,
            "spans": {
                action: {hand: list(map(list, spans)) for hand, spans in hands.items()}
                for action, hands in self.spans.items()
            },
        }


def jam_or_fold_chart(
    low: float = 1,
    high: float = 20,
    *,
    step: float | None = None,
    blinds: Sequence[float] = (0.5, 1),
    ante: float = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> JamOrFoldChart:
    """Solve jam or fold at every ``step`` from ``low`` to ``high`` big blinds. See `solve_jam_or_fold`.

    The step is 0.1 by default, or 1 for a span of over 50.
    """
    rules = PreflopRules._jam_or_fold(blinds, ante, low)._with_stack(high)
    stacks = _stacks(min(low, high), max(low, high), step)
    table = preflop_table(jobs=jobs, progress=progress)
    values, exploitability, played, found = [], 0.0, [], None
    for done, stack in enumerate(stacks, 1):
        game = PreflopGame(rules._with_stack(stack), table)
        found = game.solve(near=found)
        values.append(game.value(found))
        exploitability = max(exploitability, game.exploitability(found))
        played.append([found[0][-1], found[1][-1]])  # Each player's last plan is the one that does not fold.
        progress("Solving each stack", done, len(stacks))
    frequencies = dict(zip(("jam", "call"), np.transpose(played, (1, 2, 0)), strict=True))
    return JamOrFoldChart(
        blinds=rules.blinds,
        ante=rules.ante,
        stacks=stacks,
        values=tuple(values),
        exploitability=exploitability,
        shares={action: tuple((HAND_SIZES @ hands / COMBOS).tolist()) for action, hands in frequencies.items()},
        spans={
            action: {name: _spans(stacks, hand) for name, hand in zip(HAND_NAMES, hands, strict=True)}
            for action, hands in frequencies.items()
        },
    )


def _stacks(low: float, high: float, step: float | None) -> tuple[float, ...]:
    if step is None:
        step = 0.1 if high - low <= 50 else 1.0
    if not 0 < step < math.inf:
        raise KibitzError(f"the step between stacks must be above 0, not {step:g}")
    steps = (high - low) / step - 1e-9
    if steps > MAX_STACKS - 1:
        raise KibitzError(
            f"{low:g} to {high:g} in steps of {step:g} is over the limit of {MAX_STACKS:,} stacks",
            hint="use a larger step or a shorter span",
        )
    return (*(float(f"{low + index * step:.12g}") for index in range(math.ceil(steps))), float(high))


def _spans(stacks: Sequence[float], frequencies: NDArray[np.float64]) -> Spans:
    runs = groupby(zip(stacks, (frequencies >= 0.5).tolist(), strict=True), lambda pair: pair[1])
    stretches = [[stack for stack, _ in run] for played, run in runs if played]
    return tuple((stretch[0], stretch[-1]) for stretch in stretches)
