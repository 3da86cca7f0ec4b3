"""The sequence form of a two-player zero-sum game (Koller, Megiddo and von Stengel, 1994), solved in floats.

It needs no tree. A *sequence* is a list of one player's own actions, and is named by its last action. Sequence 0 is
the empty one; the actions of the information sets follow in order. Three kinds of array run over a player's sequences:

- a *behaviour* has the probability of each action at its information set;
- a *plan* has the product of those probabilities along the sequence;
- *action values* are what the player gets from each action, weighted by the probability that chance and the opponent
  lead there. Divide by that probability for a value per hand.

In matching pennies each player has one information set, with two actions, after the empty sequence::

    player = Sequences.of(parents=[0], actions=[2])
    game = SequenceForm((player, player), scipy.sparse.csr_array([[0, 0, 0], [0, 1, -1], [0, -1, 1]]))
    equilibrium(game).behaviours[0]  # [1, 0.5, 0.5]
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kibitz._core.errors import KibitzError
from kibitz.solve._exact import highs
from kibitz.solve._exact.highs import Floats, Method

Indices = NDArray[np.intp]

_NEVER = 1e-12  # A smaller weight in a plan is the solver's rounding error.


@dataclass(frozen=True, eq=False)
class Sequences:
    """One player's decisions. Information set ``i`` follows ``parents[i]`` and has ``starts[i]:starts[i + 1]``."""

    parents: Indices
    starts: Indices

    @classmethod
    def of(cls, parents: ArrayLike, actions: ArrayLike) -> Sequences:
        """From each information set's parent sequence and number of actions. A set comes after its parent's set."""
        counts, before = np.asarray(actions, dtype=np.intp), np.asarray(parents, dtype=np.intp)
        starts = np.cumsum(np.concatenate(([1], counts)), dtype=np.intp)
        if np.any(counts < 1) or np.any(before < 0) or np.any(before >= starts[:-1]):
            raise ValueError("every information set needs an action, and a parent among the earlier sequences")
        return cls(before, starts)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def owners(self) -> Indices:
        """The information set of each sequence but the empty one."""
        return np.repeat(np.arange(len(self.parents)), np.diff(self.starts))

    @cached_property
    def _levels(self) -> list[tuple[Indices, Indices]]:
        """For each depth, its sequences in order, and where each information set begins among them."""
        depths, owners = [0] * len(self.parents), self.owners.tolist()
        for index, parent in enumerate(self.parents.tolist()):
            depths[index] = depths[owners[parent - 1]] + 1 if parent else 0
        of_sequence = np.array(depths, dtype=np.intp)[self.owners]
        levels = np.split(np.argsort(of_sequence, kind="stable"), np.cumsum(np.bincount(of_sequence))[:-1])
        return [(level + 1, np.flatnonzero(np.diff(self.owners[level], prepend=-1))) for level in levels if level.size]

    def constraints(self) -> Any:
        """The sparse matrix E for which plans are the x >= 0 with ``E @ x == [1, 0, 0, ...]``."""
        sets = len(self.parents)
        rows = np.concatenate(([0], self.owners + 1, np.arange(1, sets + 1)))
        columns = np.concatenate((np.arange(len(self)), self.parents))
        signs = np.concatenate((np.ones(len(self)), -np.ones(sets)))
        return sparse.csr_array((signs, (rows, columns)), shape=(sets + 1, len(self)))

    def plan(self, behaviour: Floats) -> Floats:
        """The plan of a behaviour."""
        plan = np.ones(len(self))
        for level, _ in self._levels:
            plan[level] = behaviour[level] * plan[self.parents[self.owners[level - 1]]]
        return plan

    def behaviour(self, plan: Floats, otherwise: Floats) -> Floats:
        """The behaviour of a plan. Information sets that the plan avoids are played as in ``otherwise``."""
        weights = np.where(plan[1:] > _NEVER, plan[1:], 0.0)
        totals = np.bincount(self.owners, weights)[self.owners]
        behaviour = np.array(otherwise, dtype=np.float64)
        np.divide(weights, totals, out=behaviour[1:], where=totals > 0)
        return behaviour

    def best_response(self, payoffs: Floats) -> tuple[Floats, Floats]:
        """A best pure behaviour and its action values, given what each sequence earns where it is the last."""
        values, behaviour = np.array(payoffs, dtype=np.float64), np.zeros(len(self))
        behaviour[0] = 1.0
        for level, firsts in reversed(self._levels):
            owners = self.owners[level - 1]
            best = level[np.lexsort((-values[level], owners))[firsts]]
            behaviour[best] = 1.0
            np.add.at(values, self.parents[owners[firsts]], values[best])
        return behaviour, values


@dataclass(frozen=True, eq=False)
class SequenceForm:
    """A game. ``payoffs`` is a SciPy sparse matrix with a row for each of the first player's sequences.

    Entry (s, t) sums, over the endings at which s and t are the players' last sequences, the first player's payoff
    times chance's probability. The second player gets the opposite.
    """

    players: tuple[Sequences, Sequences]
    payoffs: Any

    def best_response(self, player: int, opposing_plan: Floats) -> tuple[Floats, Floats]:
        """A best behaviour for player 0 or 1, and its action values, of which entry 0 is all that it earns."""
        earnings = self.payoffs @ opposing_plan if player == 0 else -(self.payoffs.T @ opposing_plan)
        return self.players[player].best_response(earnings)


@dataclass(frozen=True, eq=False)
class Profile:
    """A strategy for each player, and how good the two are.

    ``value`` is the first player's. ``exploitability`` is the mean of what the two could gain by a best response.
    ``action_values`` are each player's own, and assume their best play afterwards.
    """

    value: float
    exploitability: float
    behaviours: tuple[Floats, Floats]
    plans: tuple[Floats, Floats]
    action_values: tuple[Floats, Floats]


def evaluate(game: SequenceForm, first: Floats, second: Floats) -> Profile:
    """Measure any two behaviours."""
    plans = game.players[0].plan(first), game.players[1].plan(second)
    values = game.best_response(0, plans[1])[1], game.best_response(1, plans[0])[1]
    exploitability = max(0.0, float(values[0][0] + values[1][0]) / 2)
    return Profile(float(plans[0] @ (game.payoffs @ plans[1])), exploitability, (first, second), plans, values)


def equilibrium(game: SequenceForm, method: Method = "dual") -> Profile:
    """Solve the game. Where a player's own strategy never leads, they play a best response.

    ``method`` is the dual or primal simplex method, or the interior-point one. All end at a vertex.
    """
    solver = _program(game, method)
    if not highs.run(solver):
        raise KibitzError(
            f"the linear program could not be solved: {solver.modelStatusToString(solver.getModelStatus())}",
            hint="payoffs or probabilities of very different sizes can cause this",
        )
    found = solver.getSolution()
    first, second = game.players
    plans = np.array(found.col_value)[: len(first)], np.abs(found.row_dual)[: len(second)]
    return evaluate(
        game,
        first.behaviour(plans[0], game.best_response(0, plans[1])[0]),
        second.behaviour(plans[1], game.best_response(1, plans[0])[0]),
    )


def _program(game: SequenceForm, method: Method) -> Any:
    """Maximise v[0] over plans x with F'v <= A'x, where F constrains the second plan, which is the dual solution."""
    first, second = game.players
    payoffs = sparse.csr_array(game.payoffs, dtype=np.float64)
    payoffs = payoffs / (np.abs(payoffs.data).max(initial=0.0) or 1.0)
    matrix = sparse.block_array([[-payoffs.T, second.constraints().T], [first.constraints(), None]])
    height, width = matrix.shape
    cost, upper = np.zeros(width), np.zeros(height)
    cost[len(first)] = upper[len(second)] = 1.0
    rows = np.where(np.arange(height) < len(second), -np.inf, upper), upper
    columns = np.where(np.arange(width) < len(first), 0.0, -np.inf), np.full(width, np.inf)
    return highs.load(cost, matrix, rows, columns, method)
