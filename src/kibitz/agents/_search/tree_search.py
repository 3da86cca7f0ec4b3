"""Single-observer information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Each simulation imagines a deal, descends by UCB1 among the options that this deal offers, adds one node, and plays
on by its learnt habits. A node is a sequence of options, kept in a hash table under the hash of that sequence.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from kibitz.agents._search.playout_policy import Habits, forget, learn, new_habits, play_out
from kibitz.agents._search.rollouts import Mind, credit, estimate, settle, stopped, take_option
from kibitz.engine.runtime.abi import DECISIONS, MOVER, OPTION_KEYS, RUN
from kibitz.engine.runtime.calls import Floats, Ints, Words, call, derive, inner_kernel
from kibitz.rules.limits import PLAYERS

EXPLORATION = 0.7
_VISITS, _TOTAL, _OFFERED = range(3)
_MAX_DEPTH = 256


class Tree(NamedTuple):
    names: Ints  # 0 marks an empty place.
    statistics: Floats  # [node, 3]: visits, the mover's total payoff, and how often it was on offer
    path: Ints  # [depth, 2]: a node and the side that chose it
    surprises: Floats  # By side: the last payoff less the mean for its first move
    habits: Habits


def new_tree(simulations: int) -> Tree:
    places, path = 1 << (2 * simulations).bit_length(), np.zeros((_MAX_DEPTH, 2), np.int64)
    return Tree(np.zeros(places, np.int64), np.zeros((places, 3)), path, np.zeros(PLAYERS), new_habits())


@inner_kernel
def search(
    mind: Mind, tree: Tree, state: Words, seat: int, infer: bool, count: int, simulations: int, key: int
) -> None:
    """Fill the totals and visits of the true options."""
    limit, side = state[DECISIONS] + mind.cap, mind.sides[seat]
    for place in range(len(tree.names)):
        tree.names[place] = 0
    forget(tree.habits)
    # Ranks span 1. A lone side's scores span whatever they have been seen to.
    low, high = (0.0, 1.0) if len(mind.payoffs) > 1 else (math.inf, -math.inf)
    for simulation in range(simulations):
        if stopped(mind):
            return
        stream, exploration = derive(key, simulation), EXPLORATION * (high - low if high > low else 1.0)
        option = _root_option(mind, count, side, exploration * math.sqrt(math.log(simulation + 1)), stream)
        # Every option meets the same deals in the same order, so luck cancels when they are compared.
        status = take_option(mind, state, seat, infer, option, derive(key, -1 - int(mind.visits[option])), 0)
        name, last_move, depth, grown = mind.names[option], mind.keys[option], 0, mind.visits[option] == 0
        while status > 0 and not grown and depth < _MAX_DEPTH:
            mover = mind.state[MOVER]
            index, name = _descend(mind, tree, derive(name, mover), status, exploration, derive(stream, -1 - depth))
            node = _place(tree, name)
            grown = tree.names[node] == 0
            if grown:
                tree.names[node], fresh = name, tree.statistics[node]
                fresh[_VISITS], fresh[_TOTAL], fresh[_OFFERED] = 0, 0, 1
            tree.path[depth, 0], tree.path[depth, 1] = node, mind.sides[mover]
            last_move, depth = mind.imagined[index], depth + 1
            status = call(mind.addresses[RUN], mind.state, mind.work, index, 0, limit)
        status, rows = play_out(mind, tree.habits, status, last_move, limit, derive(stream, 0))
        if not settle(mind, status):
            mind.payoffs[0] = low if low < math.inf else 0.0
        low, high = min(low, mind.payoffs[side]), max(high, mind.payoffs[side])
        credit(mind, option)
        for step in range(depth):
            tree.statistics[tree.path[step, 0], _VISITS] += 1
            tree.statistics[tree.path[step, 0], _TOTAL] += mind.payoffs[tree.path[step, 1]]
        for other in range(len(mind.payoffs)):
            tree.surprises[other] = (mind.payoffs[other] - estimate(mind, option, other)) / max(high - low, 1.0)
        learn(tree.habits, rows, tree.surprises)


@inner_kernel
def _root_option(mind: Mind, count: int, side: int, bonus: float, key: int) -> int:
    best, best_value, best_luck = 0, -math.inf, 0
    for option in range(count):
        visits, luck = mind.visits[option], derive(key, mind.names[option])
        value = estimate(mind, option, side) + bonus / math.sqrt(visits) if visits else math.inf
        if value > best_value or (value == best_value and luck > best_luck):
            best, best_value, best_luck = option, value, luck
    return best


@inner_kernel
def _descend(mind: Mind, tree: Tree, parent: int, count: int, exploration: float, key: int) -> tuple[int, int]:
    """The index and the name of an option that has not been tried here, or else of the one with the best bound."""
    call(mind.addresses[OPTION_KEYS], mind.imagined, mind.work, 0, 0, 0)
    best, best_name, best_value = 0, 1, -math.inf
    for index in range(count):
        name = derive(parent, mind.imagined[index]) | 1
        node = _place(tree, name)
        if tree.names[node] == 0:
            value = 1e30 * (2 + derive(key, index) / 2.0**63)
        else:
            tree.statistics[node, _OFFERED] += 1
            share = 1 / tree.statistics[node, _VISITS]
            bonus = exploration * math.sqrt(math.log(tree.statistics[node, _OFFERED]) * share)
            value = tree.statistics[node, _TOTAL] * share + bonus
        if value > best_value:
            best, best_name, best_value = index, name, value
    return best, best_name


@inner_kernel
def _place(tree: Tree, name: int) -> int:
    """Where a node is, or would go. The table is never more than half full."""
    last = len(tree.names) - 1
    place = name >> 1 & last
    while tree.names[place] != 0 and tree.names[place] != name:
        place = place + 1 & last
    return place
