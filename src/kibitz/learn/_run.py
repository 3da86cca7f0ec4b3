"""All the state of a training run, and that state as a checkpoint."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from kibitz._core.archive import Damaged
from kibitz._core.errors import KibitzError
from kibitz._core.estimate import Estimate
from kibitz._core.settings import MAX_SEED
from kibitz.agents.policy import Policy, files
from kibitz.agents.policy.files import Checkpoint, number, require_layout, whole
from kibitz.agents.policy.vocabulary import MOST_ROWS
from kibitz.engine import Game
from kibitz.learn._curve import MARKS, RIVALS, CurvePoint, Earlier
from kibitz.learn._duels import Duel
from kibitz.learn._loop import MAX_GAMES, MAX_MINUTES, Budget
from kibitz.learn._schedule import Counts
from kibitz.learn._trainer import Trainer

REASONS = ("asked", "rules", "inherited", "one side", "stakes", "default")

_MOST = 2**62
_LARGEST_MOMENT, _MOST_UPDATES = 1e30, 2**30


class Origin(NamedTuple):
    """The games and the features of the policy that a run started from."""

    games: int
    states: int
    options: int


@dataclass
class Run:
    """``seconds`` are those spent learning. ``marks`` is how many of MARKS it has passed."""

    trainer: Trainer
    budget: Budget
    reason: str
    origin: Origin | None
    marks: int
    seconds: float = 0.0
    curve: list[CurvePoint] = field(default_factory=list)
    earlier: Earlier | None = None

    @property
    def spent(self) -> float:
        return self.budget.spent(self.trainer.counts, self.seconds)

    def policy(self) -> Policy:
        return self.trainer.policy(self.origin.games if self.origin else 0)

    def carried_over(self) -> float | None:
        """The share of the origin's features that have been updated since."""
        if self.origin is None or not self.origin.states + self.origin.options:
            return None
        arrays = self.trainer.arrays()
        updates = arrays["state_updates"][0, : self.origin.states], arrays["option_updates"][: self.origin.options]
        return float((np.concatenate(updates) != 0).mean())

    def checkpoint(self) -> Checkpoint:
        state = {
            "seed": self.trainer.seed,
            "games": self.budget.games,
            "minutes": self.budget.minutes,
            "reason": self.reason,
            "origin": self.origin and self.origin._asdict(),
            "marks": self.marks,
            "seconds": self.seconds,
            "counts": asdict(self.trainer.counts),
            "curve": [point.to_json() for point in self.curve],
            "earlier_games": self.earlier and self.earlier.games,
        }
        return Checkpoint(state, self.trainer.arrays(), self.earlier and self.earlier.policy)


def plan_of(checkpoint: Checkpoint) -> tuple[int, Budget]:
    """The seed and the budget."""
    state = checkpoint.state
    if state.get("games") is None:
        budget = Budget(minutes=number(state, "minutes", math.ulp(0), MAX_MINUTES))
    else:
        budget = Budget(games=whole(state, "games", 1, MAX_GAMES))
    return whole(state, "seed", 0, MAX_SEED), budget


def restored(game: Game, policy: Policy, checkpoint: Checkpoint) -> Run:
    """Raises `Damaged`."""
    state, (seed, budget), origin, earlier = checkpoint.state, plan_of(checkpoint), None, None
    if state.get("origin") is not None:
        record = files.field(state, "origin", dict)
        sizes = (whole(record, name, 0, MOST_ROWS) for name in ("states", "options"))
        origin = Origin(whole(record, "games", 0, _MOST), *sizes)
    if checkpoint.earlier is not None:
        earlier = Earlier(checkpoint.earlier, whole(state, "earlier_games", 0, _MOST))
    if state.get("reason") not in REASONS or not isinstance(points := state.get("curve"), list):
        raise Damaged("its checkpoint is incomplete")
    curve, counts = [_point(_record(point)) for point in points], _counts(files.field(state, "counts", dict))
    marks, seconds = whole(state, "marks", 0, len(MARKS)), number(state, "seconds", 0, _MOST)
    trainer = Trainer(game, policy.style, seed, policy.weights)
    trainer.counts, trainer._is_new = counts, origin is None
    _restore_arrays(trainer, checkpoint)
    return Run(trainer, budget, state["reason"], origin, marks, seconds, curve, earlier)


def _restore_arrays(trainer: Trainer, checkpoint: Checkpoint) -> None:
    arrays = trainer.arrays()
    if set(arrays) != set(checkpoint.arrays):
        message = "this checkpoint lacks part of what this version of Kibitz needs to resume it"
        raise KibitzError(message, hint="--from with the same file starts a new run from its weights")
    for name, array in arrays.items():
        require_layout(name, stored := checkpoint.arrays[name], array.dtype, array.shape)
        least = -_LARGEST_MOMENT if name.endswith(("first", "mean")) else 0
        if not ((least <= stored) & (stored <= (_MOST_UPDATES if array.dtype.kind == "i" else _LARGEST_MOMENT))).all():
            raise Damaged(f"its {name} has an impossible value")
        array[...] = stored


def _counts(record: Mapping[str, Any]) -> Counts:
    values: dict[str, Any] = {
        each.name: whole(record, each.name, 0, _MOST)
        if isinstance(each.default, int)
        else number(record, each.name, -_MOST if each.name == "score" else -1e-6, _MOST)
        for each in fields(Counts)
    }
    return Counts(**values)


def _record(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Damaged("its learning curve is incomplete")
    return value


def _point(record: Mapping[str, Any]) -> CurvePoint:
    random, mc, earlier = (None if record.get(rival) is None else _duel(_record(record[rival])) for rival in RIVALS)
    earlier_games = whole(record, "earlier_games", 0, _MOST) if earlier else None
    return CurvePoint(
        whole(record, "games", 0, _MOST), number(record, "share", 0, 1), random, mc, earlier, earlier_games
    )


def _duel(record: Mapping[str, Any]) -> Duel:
    edge, score, rival_score = (_estimate(_record(record.get(name))) for name in ("edge", "score", "rival_score"))
    wins = None if record.get("wins") is None else _estimate(_record(record["wins"]))
    return Duel(edge, wins, score, rival_score, whole(record, "cut", 0, _MOST))


def _estimate(record: Mapping[str, Any]) -> Estimate:
    ends = {"low": -math.inf, "high": math.inf}
    low, high = (end if record.get(name) is None else number(record, name, -_MOST, _MOST) for name, end in ends.items())
    return Estimate(number(record, "mean", -_MOST, _MOST), low, high, whole(record, "n", 1, _MOST))
