"""Seats players at a game, and plays numbered games of a run."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError
from kibitz._core.jobs.cancelling import CancelToken
from kibitz.agents._belief.knowledge import new_knowledge
from kibitz.agents._belief.sampling import prepare
from kibitz.agents._search import deciding
from kibitz.agents._search.records import EXTERNAL, MONTE_CARLO, PLAYER, RANDOM, TREE_SEARCH, Row, new_workspace
from kibitz.agents._search.rollouts import determinize
from kibitz.agents._search.tree_search import new_tree
from kibitz.agents.players import Agent, MonteCarlo, Player, RandomPlayer, TreeSearch, Turn, player_name
from kibitz.agents.table._game_loop import CURSOR, MOVE, NO_OPTION, OUTCOME, Log, Seating, agent_key, play
from kibitz.engine import Game, State
from kibitz.engine.internal import buffer_of, compiled
from kibitz.engine.objectives import Objective, search_objective
from kibitz.engine.runtime import abi
from kibitz.engine.runtime.calls import Floats, Ints, Words, run_key
from kibitz.rules import limits
from kibitz.rules.ir import Cell, RuleFailure, failed_during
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
    measurements: Floats  # [decision, field of ``deciding``]


class RolloutCounts(NamedTuple):
    """Of the rollouts that ``failed``, those that are not in ``failures`` found no deal that offered their option."""

    played: int
    cut: int
    failed: int
    failures: tuple[tuple[RuleFailure, int], ...]


class AgentError(KibitzError):
    """An agent raised an error or chose no legal option."""


class Table:
    """For one thread. ``watch`` names the cells whose final values are wanted.

    Searching players play for the ``objective``, or else for the game's own.
    """

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        seed: int,
        *,
        objective: str | None = None,
        limits: Limits | None = None,
        measure: int = deciding.NOTHING,
        watch: Sequence[Cell] = (),
        stop: CancelToken | None = None,
    ) -> None:
        self.game, self.players, self.seed, self.limits = game, players, seed, limits or Limits()
        self.objective = search_objective(compiled(game).program, objective)
        seated = np.array([_player_record(player, self.objective) for player in players], PLAYER)
        layout, inferring = compiled(game).layout, seated["infer"].tolist()
        self._native = native = compiled(game).traced if any(inferring) else compiled(game).native
        self._space = new_workspace(compiled(game).native, self.limits.rollout)
        self.known = new_knowledge(layout, inferring)
        tree = new_tree(int(seated["budget"][seated["kind"] == TREE_SEARCH].max(initial=0)))
        self._searcher = deciding.Searcher(self._space, tree, self.known)
        work, event_words = native.new_work().view(np.int32), self.known.setup.shape[1]
        events = work[abi.WORK_HEADER_BYTES // 4 :][: event_words * abi.EVENT_CAPACITY * any(inferring)]
        words = [abi.SCORES + seat for seat in range(game.players)]
        words += [layout.values.offset // 4 + layout.value_cells.index(cell) for cell in watch]
        self._seating = Seating(
            addresses=native.addresses,
            state=native.new_state().view(np.int32),
            work=work,
            events=events.reshape(-1, event_words),
            players=seated,
            watched=np.array(words, np.int64),
            run=run_key(seed),
            limit=self.limits.game,
            measure=measure,
        )
        self._log = self._new_log(range(0))
        if stop is not None:
            stop.add_flag(self._space.work)

    def play(self, numbers: range) -> Iterator[Transcript]:
        """These games, in parts that fit the transcript's room. After a stop, only those that were complete."""
        while True:
            self._log, option = self._new_log(numbers), NO_OPTION
            while (status := play(self._seating, self._searcher, self._log, option)) > 0:
                option = self._ask(status)
            if status < abi.STOPPED:
                raise failed_during(self._native.failure(status), self.seed, self.number, self._seated())
            yield (played := self._transcript())
            numbers = numbers[len(played.lengths) :]
            if not numbers or status == abi.STOPPED:
                return

    @property
    def number(self) -> int:
        """The number of the game that is being played."""
        return self._log.first + int(self._log.cursor[0]["games"])

    def moves_so_far(self) -> list[int]:
        """The options chosen since the current part began, even if the last one made a rule fail."""
        return list(self._log.moves["chosen"][: self._log.cursor[0]["moves"]].tolist())

    def state(self) -> State:
        """A copy of the true game, while an external player is being asked."""
        return State(self.game, self._seating.state.view(np.uint8).copy(), (self.seed, self.number))

    def advise(self, adviser: MonteCarlo | TreeSearch) -> tuple[int, list[float]]:
        """What a searcher would do in the place of the external player who is being asked, and each option's payoff.

        It infers if that player does.
        """
        state, found = self._seating.state, np.zeros(deciding.FIRST_LEAD + len(self.game.sides))
        player = _player_record(adviser, self.objective)
        player["infer"] = self._seating.players[state[abi.MOVER]]["infer"]
        searcher = self._searcher._replace(tree=new_tree(int(player["budget"]) if player["kind"] == TREE_SEARCH else 0))
        best = deciding.decide(searcher, player, state, self._key(), deciding.LEADS, found)
        count, side = self._log.cursor[0]["status"], self._space.sides.of_seat[state[abi.MOVER]]
        with np.errstate(invalid="ignore"):
            means = self._space.totals["payoff"][:count, side] / self._space.options["visits"][:count]
        return best, list(means.tolist())

    def take_rollout_counts(self) -> RolloutCounts:
        """The rollouts since this was last called."""
        native, counts, failures = compiled(self.game).native, self._space.counts, self._space.failures
        rules = tuple((native.failure(status), rollouts) for status, rollouts in failures.tolist() if rollouts)
        played, cut, failed = counts[0].tolist()
        counts[:], failures[:] = 0, 0
        return RolloutCounts(played, cut, failed, rules)

    def _new_log(self, numbers: range) -> Log:
        rows = self.limits.game + _SPARE_ROWS if numbers else 0
        return Log(
            first=numbers.start,
            cursor=np.zeros(1, CURSOR),
            outcomes=np.zeros(len(numbers), OUTCOME),
            watched=np.zeros((len(numbers), len(self._seating.watched)), np.int64),
            moves=np.empty(rows, MOVE),
            measurements=np.empty((rows, deciding.FIRST_LEAD + len(self.game.sides))),
        )

    def _transcript(self) -> Transcript:
        log, games = self._log, self._log.cursor[0]["games"]
        outcomes = log.outcomes[:games]
        moves = log.moves[: outcomes["decisions"].sum()]
        return Transcript(
            first=log.first,
            finished=outcomes["finished"].copy(),
            lengths=outcomes["decisions"].copy(),
            scores=log.watched[:games, : self.game.players],
            watched=log.watched[:games, self.game.players :],
            movers=moves["mover"].copy(),
            options=moves["options"].copy(),
            chosen=moves["chosen"].copy(),
            measurements=log.measurements[: len(moves)].copy(),
        )

    def _seated(self) -> str:
        names = [player_name(player) for player in self.players]
        return "" if set(names) == {"random"} else f"with the agents {' '.join(names)}"

    def _key(self) -> int:
        return agent_key(self._seating.run, self.number, self._seating.state)

    def _determinized(self, state: Words, key: int) -> State:
        seat = int(state[abi.MOVER])
        infer = bool(self.known.rows[seat] >= 0 and prepare(self._space.sampler, self.known, state, seat, key))
        determinize(self._space, state, seat, infer, key)
        return State(self.game, self._space.state.view(np.uint8).copy(), None)

    def _ask(self, count: int) -> int:
        truth = self.state()
        agent, words = self.players[truth.mover or 0], buffer_of(truth).view(np.int32)
        assert isinstance(agent, Agent)
        turn = Turn(lambda key: self._determinized(words, key), lambda: truth.options, count, self._key() & MASK)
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


def _player_record(player: Player, objective: Objective) -> Row:
    record = np.zeros(1, PLAYER)[0]
    record["infer"], record["objective"] = bool(getattr(player, "infer", False)), objective.code
    if isinstance(player, MonteCarlo):
        record["kind"], record["budget"] = MONTE_CARLO, player.rollouts
    elif isinstance(player, TreeSearch):
        record["kind"], record["budget"] = TREE_SEARCH, player.simulations
    else:
        record["kind"] = RANDOM if isinstance(player, RandomPlayer) else EXTERNAL
    return record
