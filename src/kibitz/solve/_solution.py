"""What solving a game gives."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from kibitz._core.result import Result
from kibitz.solve._games import ExtensiveForm, NormalForm
from kibitz.solve._numbers import Number, spelt, to_json
from kibitz.solve._strategies import player_index

if TYPE_CHECKING:
    from kibitz.solve._dominance import Elimination
    from kibitz.solve._response import Response


@dataclass(frozen=True, slots=True)
class Action:
    """An action and how often it is taken.

    ``value`` is what its player expects from it against the equilibrium, or None where the opponent never leads.
    ``range`` bounds the probability over all equilibria, if that was asked for and any of them comes here.
    """

    name: str
    probability: Number
    value: Number | None
    range: tuple[Fraction, Fraction] | None = None


@dataclass(frozen=True, slots=True)
class Situation:
    """An information set and the play there. ``reach`` is the probability that a game in equilibrium comes to it."""

    label: str
    reach: Number
    actions: tuple[Action, ...]


@dataclass(frozen=True)
class Steps:
    """The way to the answer by hand: the table, its dominated strategies, its pure equilibria, and the mixtures."""

    normal_form: NormalForm
    elimination: Elimination
    pure_equilibria: tuple[tuple[str, str], ...]
    mixed: tuple[dict[str, Fraction], dict[str, Fraction]]

    def to_json(self) -> dict[str, Any]:
        removals = [asdict(step) | {"by": _strings(step.by)} for step in self.elimination.steps]
        return {
            "normal_form": _table(self.normal_form),
            "dominance": removals,
            "reduced_form": _table(self.elimination.remaining),
            "pure_equilibria": [list(pair) for pair in self.pure_equilibria],
            "mixed": [_strings(mix) for mix in self.mixed],
        }


@dataclass(frozen=True)
class Solution(Result):
    """An equilibrium of ``game``. ``value`` is the first player's, and ``situations`` has each player's play.

    When ``exact``, every number is a `Fraction` and a best response has proved the exploitability to be 0. Otherwise
    they are floats. ``exploitability`` is the mean of what the two players could gain by a best response.
    ``notes`` say how the request was understood.
    """

    game: ExtensiveForm
    objective: str
    exact: bool
    value: Number
    exploitability: Number
    situations: tuple[tuple[Situation, ...], tuple[Situation, ...]] = field(repr=False)
    steps: Steps | None = field(default=None, repr=False)
    responses: tuple[Response, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()

    def strategy(self, player: int | str) -> dict[str, dict[str, Number]]:
        """The probability of each action of player 0 or 1, or of a named player, by situation."""
        situations = self.situations[player_index(self.game, player)]
        return {each.label: {a.name: a.probability for a in each.actions} for each in situations}

    def _fields(self) -> dict[str, Any]:
        return {
            "game": self.game.title,
            "players": list(self.game.players),
            "objective": self.objective,
            "exact": self.exact,
            "value": to_json(self.value),
            "value_decimal": float(self.value),
            "exploitability": float(self.exploitability) or 0,
            "nodes": len(self.game.nodes),
            "information_sets": [len(situations) for situations in self.situations],
            "notes": list(self.notes),
            "strategies": [[_situation(each) for each in situations] for situations in self.situations],
            "steps": self.steps and self.steps.to_json(),
            "responses": [response.to_json() for response in self.responses],
        }


def _situation(situation: Situation) -> dict[str, Any]:
    actions = {
        action.name: {"probability": to_json(action.probability), "value": to_json(action.value)}
        | ({"range": [spelt(end) for end in action.range]} if action.range else {})
        for action in situation.actions
    }
    return {"situation": situation.label, "reach": to_json(situation.reach), "actions": actions}


def _strings(weights: dict[str, Fraction]) -> dict[str, str]:
    return {name: spelt(weight) for name, weight in weights.items()}


def _table(table: NormalForm) -> dict[str, Any]:
    rows, columns = table.strategies
    payoffs = [[spelt(table.payoff(i, j)[0]) for j in range(len(columns))] for i in range(len(rows))]
    return {"rows": list(rows), "columns": list(columns), "payoffs": payoffs}
