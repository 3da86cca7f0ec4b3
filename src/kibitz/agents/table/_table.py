"""Seats players at a game, and plays numbered games of a run."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError
from kibitz._core.stopping import Stop
from kibitz.agents._belief.knowledge import new_knowledge
from kibitz.agents._belief.sampling import prepare
from kibitz.agents._search import deciding
from kibitz.agents._search.rollouts import imagine, new_mind
from kibitz.agents._search.tree_search import new_tree
from kibitz.agents.players import Agent, MonteCarlo, Player, RandomPlayer, TreeSearch, Turn, player_name
from kibitz.agents.table import _game_loop as dealer
from kibitz.engine import Game, State
from kibitz.engine.internal import buffer_of, compiled
from kibitz.engine.runtime import abi
from kibitz.engine.runtime.calls import Floats, Ints, Words, run_key
from kibitz.rules import limits
from kibitz.rules.ir import Cell, failed_during
from kibitz.rules.randomness import MASK

ROLLOUT_DECISIONS = 1000
_SPARE_ROWS = 50_000


@dataclass(frozen=True)
class Limits:
    """How many decisions a game, and a rollout within it, may take."""

    game: int = limits.DECISIONS
    rollout: int = ROLLOUT_DECISIONS


@dataclass(frozen=True)
class Transcript:
    """Consecutive games. The arrays by decision hold the games end to end; ``lengths`` divides them."""

    first: int
    finished: NDArray[np.bool_]
    lengths: Ints
    scores: Ints  # [game, seat]
    watched: Ints  # [game, cell]
    movers: Words
    options: Words
    chosen: Words
    measurements: Floats  # [decision, field of ``_deciding``]


class AgentError(KibitzError):
    """An agent raised an error or chose no legal option."""


class Table:
    """For one thread. ``watch`` names the cells whose final values are wanted."""

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        seed: int,
        *,
        limits: Limits | None = None,
        measure: int = deciding.NOTHING,
        watch: Sequence[Cell] = (),
        stop: Stop | None = None,
    ) -> None:
        self.game, self.players, self.seed, self.limits = game, players, seed, limits or Limits()
        layout, inferring = compiled(game).layout, [bool(getattr(player, "infer", False)) for player in players]
        self._native = native = compiled(game).traced if any(inferring) else compiled(game).native
        self.mind = new_mind(compiled(game).native, self.limits.rollout)
        self.known = new_knowledge(layout, inferring)
        kinds, budgets = np.array([_kind_and_budget(player) for player in players], np.int64).T.copy()
        self._tree = new_tree(int(budgets[kinds == deciding.TREE_SEARCH].max(initial=0)))
        work, event_words = native.new_work().view(np.int32), self.known.setup.shape[1]
        events = work[abi.WORK_HEADER_BYTES // 4 :][: event_words * abi.EVENT_CAPACITY * any(inferring)]
        words = [abi.SCORES + seat for seat in range(game.players)]
        words += [layout.values.offset // 4 + layout.value_cells.index(cell) for cell in watch]
        rows = self.limits.game + _SPARE_ROWS
        self._seating = dealer.Seating(
            native.addresses,
            native.new_state().view(np.int32),
            work,
            events.reshape(-1, event_words),
            kinds,
            budgets,
            np.array(words, np.int64),
            np.zeros(3, np.int64),
            np.zeros((0, 0), np.int64),
            np.zeros((rows, 3), np.int32),
            np.zeros((rows, deciding.FIRST_LEAD + len(game.sides))),
            self.limits.game,
            measure,
        )
        if stop is not None:
            stop.raises(self.mind.work)

    def play(self, numbers: range) -> Iterator[Transcript]:
        """These games, in parts that fit the transcript's room. After a stop, only those that were complete."""
        first, end = numbers.start, numbers.stop
        while True:
            outcomes = np.zeros((end - first, dealer.FIRST_SCORE + len(self._seating.watched)), np.int64)
            seating, option, self._first = self._seating._replace(outcomes=outcomes), dealer.NO_OPTION, first
            seating.cursor[:] = 0
            run = run_key(self.seed)
            while (
                status := dealer.play(seating, self.mind, self._tree, self.known, run, first, len(outcomes), option)
            ) > 0:
                option = self._ask(status)
            if status < abi.STOPPED:
                raise failed_during(self._native.failure(status), self.seed, self.number, self._seated())
            done = outcomes[: seating.cursor[dealer.GAMES]]
            rows, watched_from = int(done[:, dealer.LENGTH].sum()), dealer.FIRST_SCORE + self.game.players
            movers, options, chosen = seating.moves[:rows].T.copy()
            yield Transcript(
                first,
                done[:, dealer.FINISHED] != 0,
                done[:, dealer.LENGTH],
                done[:, dealer.FIRST_SCORE : watched_from],
                done[:, watched_from:],
                movers,
                options,
                chosen,
                seating.measurements[:rows].copy(),
            )
            first += len(done)
            if first >= end or status == abi.STOPPED:
                return

    @property
    def number(self) -> int:
        """The number of the game that is being played."""
        return self._first + int(self._seating.cursor[dealer.GAMES])

    def moves_so_far(self) -> list[int]:
        """The options chosen since the current part began, even if the last one made a rule fail."""
        return list(self._seating.moves[: self._seating.cursor[dealer.ROWS], 2].tolist())

    def state(self) -> State:
        """A copy of the true game, while an external player is being asked."""
        return State(self.game, self._seating.state.view(np.uint8).copy(), (self.seed, self.number))

    def advise(self, adviser: MonteCarlo | TreeSearch) -> tuple[int, list[float]]:
        """What a searcher would do in the place of the external player who is being asked, and each option's worth."""
        kind, budget = _kind_and_budget(adviser)
        state, found = self._seating.state, np.zeros(deciding.FIRST_LEAD + len(self.game.sides))
        tree = new_tree(budget if kind == deciding.TREE_SEARCH else 0)
        best = deciding.decide(self.mind, tree, self.known, state, kind, budget, self._key(), deciding.LEADS, found)
        count, side = self._seating.cursor[dealer.STATUS], self.mind.sides[state[abi.MOVER]]
        with np.errstate(invalid="ignore"):
            return best, list((self.mind.totals[:count, side] / self.mind.visits[:count]).tolist())

    def _seated(self) -> str:
        names = [player_name(player) for player in self.players]
        return "" if set(names) == {"random"} else f"with the agents {' '.join(names)}"

    def _key(self) -> int:
        return dealer.agent_key(run_key(self.seed), self.number, self._seating.state)

    def _imagined(self, state: Words, key: int) -> State:
        seat = int(state[abi.MOVER])
        infer = bool(self.known.rows[seat] >= 0 and prepare(self.mind.sampler, self.known, state, seat, key))
        imagine(self.mind, state, seat, infer, key)
        return State(self.game, self.mind.state.view(np.uint8).copy(), None)

    def _ask(self, count: int) -> int:
        truth = self.state()
        agent, words = self.players[truth.mover or 0], buffer_of(truth).view(np.int32)
        assert isinstance(agent, Agent)
        turn = Turn(lambda key: self._imagined(words, key), lambda: truth.options, count, self._key() & MASK)
        where = f"(seed {self.seed}, game {self.number}, seat {turn.seat + 1}, decision {truth.decisions + 1})"
        try:
            answer = agent.choose(turn)
        except Exception as error:  # The user's own code may raise anything.
            raise AgentError(
                f"the agent {player_name(agent)} raised {type(error).__name__}: {error} {where}"
            ) from error
        if isinstance(answer, bool) or not hasattr(answer, "__index__") or not 0 <= operator.index(answer) < count:
            message = f"the agent {player_name(agent)} chose {answer!r}, which is not a legal option {where}"
            raise AgentError(message, hint=f"return one of turn.options, or an index from 0 to {count - 1}")
        return operator.index(answer)


def _kind_and_budget(player: Player) -> tuple[int, int]:
    if isinstance(player, MonteCarlo):
        return deciding.MONTE_CARLO, player.rollouts
    if isinstance(player, TreeSearch):
        return deciding.TREE_SEARCH, player.simulations
    return deciding.RANDOM if isinstance(player, RandomPlayer) else deciding.EXTERNAL, 0
