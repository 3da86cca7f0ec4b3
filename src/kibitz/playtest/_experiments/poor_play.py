"""What a reader must know first where searchers with random rollouts are likely to play badly."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from kibitz._core.errors import KibitzError
from kibitz.agents.players import MonteCarlo, Player, TreeSearch
from kibitz.agents.policy.files import game_arguments
from kibitz.engine.internal import compiled
from kibitz.playtest._experiments.experiments import ALL_AI, RANDOM, Study
from kibitz.playtest._experiments.records import Records
from kibitz.rules.library import find_source
from kibitz.rules.limits import DECISIONS
from kibitz.rules.syntax import Source

_LONG_GAME = 100
"""In decisions: about twice a whole deal of a trick game, which such searchers play tolerably."""


def overlong(ai: Player, records: Mapping[str, Records]) -> float | None:
    """The mean number of decisions in a finished game, at random or among AIs, if that is too many for this AI."""
    lengths = [records[name].decisions[records[name].finished] for name in (RANDOM, ALL_AI)]
    longest = max((float(each.mean()) for each in lengths if len(each)), default=0.0)
    return longest if isinstance(ai, MonteCarlo | TreeSearch) and longest >= _LONG_GAME else None


def poor_play_note(ai: Player, what: str, decisions: float, remedy: str) -> str:
    return (
        f"{ai} is likely to play {what} poorly, and these figures describe its play. It judges a move by random play "
        f"from there on, which says little in a game of about {decisions:,.0f} decisions. For strong play, {remedy}"
    )


def trained_remedy(study: Study, games: int, objective: str | None) -> str:
    """The same playtest with a trained AI. ``objective`` is the one that was asked for."""
    if not _can_be_named(compiled(study.game).program.source):
        return 'pass agent="trained".'
    words = ["--agent", "trained", "--games", str(games), "--seed", str(study.seed)]
    words += [] if objective is None else ["--objective", study.objective.value]
    words += [x for slot in study.track if slot not in compiled(study.game).program.tracked for x in ("--track", slot)]
    words += [] if study.max_decisions == DECISIONS else ["--max-decisions", str(study.max_decisions)]
    return f"run: kibitz playtest {game_arguments(study.game)} {shlex.join(words)}"


def _can_be_named(source: Source) -> bool:
    """Rules from a string have no name that a command could find them by."""
    try:
        return find_source(source.name).text == source.text
    except KibitzError:
        return False
