"""The kernel that plays whole games, asking each seat's player in turn and writing down what happens."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from kibitz.agents._belief.knowledge import Knowledge, begin, observe
from kibitz.agents._search.deciding import Searcher, decide
from kibitz.agents._search.records import EXTERNAL, RANDOM, Rows, row_type
from kibitz.agents._search.rollouts import stopped
from kibitz.engine.runtime.abi import DECISIONS, EVENT_COUNT, MOVER, OVER, RESET, RUN, START, STOPPED, UNFINISHED
from kibitz.engine.runtime.calls import Floats, Ints, Words, below, call, derive, inner_kernel, lean_kernel
from kibitz.rules.randomness import AGENT_STREAM, RANDOM_PLAYER_STREAM

CURSOR = row_type(games=np.int64, moves=np.int64, status=np.int64)
"""How many games are complete, how many moves are written down, and the status of the last run."""

MOVE = row_type(mover=np.int32, options=np.int32, chosen=np.int32)
OUTCOME = row_type(finished=np.bool_, decisions=np.int64)

NO_OPTION = -1


class Seating(NamedTuple):
    """The true game, and who plays it."""

    addresses: Ints
    state: Words
    work: Words
    events: Words  # [event, word]: the log in ``work``, if the module is traced
    players: Rows  # PLAYER by seat
    watched: Ints  # The words of the state whose final values are wanted.
    run: int  # The key of the run.
    limit: int
    measure: int


class Log(NamedTuple):
    """What happens in consecutive games, from the one numbered ``first``."""

    first: int
    cursor: Rows  # One CURSOR
    outcomes: Rows  # OUTCOME by game
    watched: Ints  # [game, word]
    moves: Rows  # MOVE by decision
    measurements: Floats  # [decision, field]; NaN unless a searching player moved


@lean_kernel
def agent_key(run: int, game: int, state: Words) -> int:
    """The key of the mover's thinking at this decision of the numbered game."""
    return derive(derive(derive(derive(run, game), AGENT_STREAM), state[MOVER]), state[DECISIONS])


@lean_kernel
def play(table: Seating, searcher: Searcher, log: Log, option: int) -> int:
    """Play on until the log has all its outcomes or is too full for another game, and return OVER.

    Returns early with a failure or STOPPED, or with the number of options when an external player must move. The
    next call then gives that player's ``option``.
    """
    cursor, state = log.cursor[0], table.state
    while cursor["games"] < len(log.outcomes):
        number = log.first + cursor["games"]
        key = derive(table.run, number)
        if cursor["status"] <= 0:
            if cursor["moves"] + table.limit > len(log.moves):
                break
            call(table.addresses[RESET], state, table.work, key, 0, 0)
            begin(searcher.known, state)
            cursor["status"] = _step(table, searcher.known, START)
        while cursor["status"] > 0:
            player, found = table.players[state[MOVER]], log.measurements[cursor["moves"]]
            for field in range(len(found)):
                found[field] = math.nan
            if player["kind"] == RANDOM:
                option = below(derive(derive(key, RANDOM_PLAYER_STREAM), state[DECISIONS]), cursor["status"])
            elif player["kind"] != EXTERNAL:
                option = decide(searcher, player, state, agent_key(table.run, number, state), table.measure, found)
            elif option == NO_OPTION:
                return int(cursor["status"])
            if stopped(searcher.space):
                return STOPPED
            move = log.moves[cursor["moves"]]
            move["mover"], move["options"], move["chosen"] = state[MOVER], cursor["status"], option
            cursor["moves"] += 1
            cursor["status"] = _step(table, searcher.known, option)
            option = NO_OPTION
        if cursor["status"] < UNFINISHED:
            return int(cursor["status"])
        outcome = log.outcomes[cursor["games"]]
        outcome["finished"], outcome["decisions"] = cursor["status"] == OVER, state[DECISIONS]
        for index in range(len(table.watched)):
            log.watched[cursor["games"], index] = state[table.watched[index]]
        cursor["games"] += 1
    return OVER


@inner_kernel
def _step(table: Seating, known: Knowledge, command: int) -> int:
    status = call(table.addresses[RUN], table.state, table.work, command, 0, table.limit)
    if len(known.sizes) and status > 0:
        observe(known, table.state, table.events, table.work[EVENT_COUNT])
    return status
