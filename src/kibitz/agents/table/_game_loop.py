"""The kernel that plays whole games, asking each seat's player in turn and writing down what happens."""

from __future__ import annotations

import math
from typing import NamedTuple

from kibitz.agents._belief.knowledge import Knowledge, begin, observe
from kibitz.agents._search.deciding import EXTERNAL, RANDOM, decide
from kibitz.agents._search.rollouts import Mind, stopped
from kibitz.agents._search.tree_search import Tree
from kibitz.engine.runtime.abi import DECISIONS, EVENT_COUNT, MOVER, OVER, RESET, RUN, START, STOPPED, UNFINISHED
from kibitz.engine.runtime.calls import Floats, Ints, Words, below, call, derive, inner_kernel, lean_kernel
from kibitz.rules.randomness import AGENT_STREAM, RANDOM_PLAYER_STREAM

GAMES, ROWS, STATUS = range(3)
"""The cursor: how many games are complete, how many decisions are written down, and the status of the last run."""

FINISHED, LENGTH, FIRST_SCORE = range(3)
"""A game's outcome: whether it ended, its decisions, each seat's score, then the watched words of its state."""

NO_OPTION = -1


class Seating(NamedTuple):
    """The true game, and who plays it."""

    addresses: Ints
    state: Words
    work: Words
    events: Words  # [event, word]: the log in ``work``, if the module is traced
    kinds: Ints
    budgets: Ints
    watched: Ints
    cursor: Ints
    outcomes: Ints  # [game, field]
    moves: Words  # [decision, 3]: the mover, the number of options, and the one chosen
    measurements: Floats  # [decision, field]; NaN unless a searching player moved
    limit: int
    measure: int


@lean_kernel
def agent_key(run: int, game: int, state: Words) -> int:
    """The key of the mover's thinking at this decision of the numbered game."""
    return derive(derive(derive(derive(run, game), AGENT_STREAM), state[MOVER]), state[DECISIONS])


@lean_kernel
def play(
    table: Seating, mind: Mind, tree: Tree, known: Knowledge, run: int, first: int, games: int, option: int
) -> int:
    """Play on until ``games`` are complete or the transcript is too full for another, and return OVER.

    Returns early with a failure or STOPPED, or with the number of options when an external player must move. The
    next call then gives that player's ``option``.
    """
    cursor, state = table.cursor, table.state
    while cursor[GAMES] < games:
        key = derive(run, first + cursor[GAMES])
        if cursor[STATUS] <= 0:
            if cursor[ROWS] + table.limit > len(table.moves):
                break
            call(table.addresses[RESET], state, table.work, key, 0, 0)
            begin(known, state)
            _step(table, known, START)
        while cursor[STATUS] > 0:
            seat, row = state[MOVER], cursor[ROWS]
            kind, found = table.kinds[seat], table.measurements[row]
            for field in range(len(found)):
                found[field] = math.nan
            if kind == RANDOM:
                option = below(derive(derive(key, RANDOM_PLAYER_STREAM), state[DECISIONS]), cursor[STATUS])
            elif kind != EXTERNAL:
                option = decide(
                    mind,
                    tree,
                    known,
                    state,
                    kind,
                    table.budgets[seat],
                    agent_key(run, first + cursor[GAMES], state),
                    table.measure,
                    found,
                )
            elif option == NO_OPTION:
                return int(cursor[STATUS])
            if stopped(mind):
                return STOPPED
            table.moves[row, 0], table.moves[row, 1], table.moves[row, 2] = seat, cursor[STATUS], option
            cursor[ROWS] += 1
            _step(table, known, option)
            option = NO_OPTION
        if cursor[STATUS] < UNFINISHED:
            return int(cursor[STATUS])
        outcome = table.outcomes[cursor[GAMES]]
        outcome[FINISHED], outcome[LENGTH] = cursor[STATUS] == OVER, state[DECISIONS]
        for index in range(len(table.watched)):
            outcome[FIRST_SCORE + index] = state[table.watched[index]]
        cursor[GAMES] += 1
    return OVER


@inner_kernel
def _step(table: Seating, known: Knowledge, command: int) -> None:
    table.cursor[STATUS] = call(table.addresses[RUN], table.state, table.work, command, 0, table.limit)
    if len(known.sizes) and table.cursor[STATUS] > 0:
        observe(known, table.state, table.events, table.work[EVENT_COUNT])
