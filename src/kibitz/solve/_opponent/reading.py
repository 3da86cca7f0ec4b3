"""An opponent's estimated strategy, and the best response to it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from kibitz._core.errors import KibitzError, require_range
from kibitz._core.estimate import Estimate
from kibitz._core.files import StrPath
from kibitz._core.jobs.context import with_checkpoints
from kibitz._core.progress import Progress, silent
from kibitz._core.result import Result
from kibitz.solve._exact.exact_form import Decisions, Weights, exact_form
from kibitz.solve._exact.highs import Floats
from kibitz.solve._exact.optimal import exact_equilibrium
from kibitz.solve._exact.rational import ONE, fraction, rational
from kibitz.solve._games import ExtensiveForm, InformationSet
from kibitz.solve._numbers import Typed, spelt
from kibitz.solve._opponent.likelihood import BISECTIONS, Fit, Likelihood
from kibitz.solve._opponent.mistakes import dominated_actions
from kibitz.solve._opponent.observations import MAX_HANDS, Hand, Spots, read_log
from kibitz.solve._response import Response, respond
from kibitz.solve._solve import too_slow_refused
from kibitz.solve._sources import Parameters, Source, contest
from kibitz.solve._strategies import Strategy, named, player_index, strategy_json

MAX_SEQUENCES = 2_000
DEFAULT_HANDS = 100

_SIMPLE_DENOMINATOR = 10_000


@dataclass(frozen=True)
class OpponentReading(Result):
    """What the evidence says about ``opponent``, and what to do about it.

    ``estimates`` has the probability of each action by situation; its ``n`` is the number of hands thought to have
    come there. ``response.strategy`` has the same probabilities as fractions, and ``response`` the best reply with
    its gain and risk. ``value`` is the reader's in equilibrium, where the two play ``equilibrium``.
    """

    game: ExtensiveForm
    opponent: int
    hands: int
    estimates: dict[str, dict[str, Estimate]]
    response: Response
    value: Fraction
    equilibrium: tuple[Strategy, Strategy]
    notes: tuple[str, ...]

    def _fields(self) -> dict[str, Any]:
        estimates = {label: {name: e.to_json() for name, e in mix.items()} for label, mix in self.estimates.items()}
        return {
            "game": self.game.title,
            "players": list(self.game.players),
            "opponent": self.opponent,
            "hands": self.hands,
            "estimates": estimates,
            "response": self.response.to_json(),
            "value": spelt(self.value),
            "equilibrium": [strategy_json(strategy) for strategy in self.equilibrium],
            "notes": list(self.notes),
        }


def read_opponent(
    game: Source,
    opponent: int | str,
    *,
    log: StrPath | Iterable[Hand] | None = None,
    frequencies: Mapping[str, Typed] | None = None,
    hands: int | None = None,
    sensible: bool = True,
    parameters: Parameters | None = None,
    objective: str | None = None,
    progress: Progress = silent,
) -> OpponentReading:
    """Estimate the strategy of player 0 or 1 by maximum likelihood, and find the best response.

    The evidence is a ``log``, which is a CSV file or the hands themselves, or ``frequencies`` over so many ``hands``,
    such as ``{"2: raise call": "70%", "2 v 1: raise call": "27.3%"}``: your card, theirs if it was shown, and the
    play. A ``sensible`` opponent is taken to avoid dominated actions, unless the evidence says otherwise.
    """
    if log is None and not frequencies:
        raise KibitzError("there is nothing to read: give a log of hands, or frequencies")
    if hands is not None:
        require_range("hands", hands, 1, MAX_HANDS)
        if not frequencies:
            raise KibitzError("a number of hands goes with frequencies; a log counts its own")
    tree, _, notes = contest(game, parameters, objective, with_checkpoints(progress))
    form, player = exact_form(tree), player_index(tree, opponent)
    decisions = form.players[player]
    if not 1 < decisions.size <= MAX_SEQUENCES:
        raise KibitzError(
            f"{decisions.name} has {decisions.size - 1:,} actions in all; 1 to {MAX_SEQUENCES:,} can be read"
        )
    spots = Spots(form, player)
    evidence = spots.of_hands(read_log(log) if isinstance(log, str | os.PathLike) else log or ())
    evidence += spots.of_frequencies(frequencies or {}, hands or DEFAULT_HANDS)
    if not evidence:
        raise KibitzError("the log has no hands")
    if frequencies and hands is None:
        notes.append(f"The intervals assume that the frequencies come from {DEFAULT_HANDS} hands.")
    with too_slow_refused():
        solved = exact_equilibrium(form)

    likelihood = Likelihood(decisions.sequences, evidence)
    optimal = np.array([float(share) for share in solved.behaviours[player]])
    dominated = dominated_actions(tree, player) if sensible else []
    fit = _fit(likelihood, decisions, optimal, dominated, notes)
    if likelihood.accepts(optimal, fit):
        notes.append("Equilibrium play would explain this evidence too, so any gain below may be only luck.")
    low, high = likelihood.intervals(fit, lambda done: progress("Intervals", done, BISECTIONS))

    behaviour = _as_fractions(decisions, fit, solved.behaviours[player])
    estimates = {
        choice.moves.label: {
            name: Estimate(
                mean := float(behaviour[s]), min(mean, float(low[s])), max(mean, float(high[s])), round(fit.visits[s])
            )
            for name, s in zip(choice.moves.actions, choice.sequences, strict=True)
        }
        for choice in decisions
    }
    return OpponentReading(
        game=tree,
        opponent=player,
        hands=round(sum(count for _, count in evidence)),
        estimates=estimates,
        response=respond(form, player, behaviour, solved.behaviours[1 - player]),
        value=fraction(solved.value) if player else form.total - fraction(solved.value),
        equilibrium=(named(form.players[0], solved.behaviours[0]), named(form.players[1], solved.behaviours[1])),
        notes=tuple(notes),
    )


def _fit(
    likelihood: Likelihood,
    decisions: Decisions,
    optimal: Floats,
    dominated: list[tuple[InformationSet, int]],
    notes: list[str],
) -> Fit:
    """The best fit without the dominated actions, unless one with them is much better."""
    start = 0.999 * optimal + 0.001  # Where the evidence is silent, an estimate stays near its start.
    free = likelihood.fit(start)
    if not dominated:
        return free
    start[[decisions.choices[moves].sequences[action] for moves, action in dominated]] = 0.0
    careful, (moves, action) = likelihood.fit(start), dominated[0]
    if careful.possible and likelihood.within_luck(free.level - careful.level, len(dominated)):
        example = f"{moves.actions[action]} at {moves.label!r}"
        notes.append(f"{decisions.name} is taken to avoid dominated actions, such as {example}.")
        return careful
    notes.append(f"Only dominated actions can explain this play, so {decisions.name} is allowed them.")
    return free


def _as_fractions(decisions: Decisions, fit: Fit, optimal: Weights) -> Weights:
    """The nearest simple fractions, so that 91/191 reads as such. Sets that were never seen are played optimally."""
    behaviour = [ONE]
    for choice in decisions:
        if fit.visits[choice.sequences.start] < 1e-9:
            behaviour += [optimal[s] for s in choice.sequences]
            continue
        shares = [Fraction(fit.behaviour[s]).limit_denominator(_SIMPLE_DENOMINATOR) for s in choice.sequences]
        behaviour += [rational(share / sum(shares)) for share in shares]
    return behaviour
