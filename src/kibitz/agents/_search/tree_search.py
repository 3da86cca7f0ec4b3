"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Each simulation determinizes, descends by UCB1 among the options that this deal offers, adds one node, and plays on by
the playout policy. A node is an option of a seat that has seen certain things (see ``keys``), kept in a hash table.
That makes one tree for each seat, as in the paper's multiple-observer search.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from kibitz.agents._search.keys import Keys, clear, movers_key, new_keys, note_changes, note_option
from kibitz.agents._search.playout_policy import PlayoutPolicy, learn, new_playout_policy, play_out, reset_policy
from kibitz.agents._search.records import Decision, Settings, Workspace
from kibitz.agents._search.rollouts import credit, evaluate, find_option, mean_payoff, run, stopped
from kibitz.engine.runtime import Layout
from kibitz.engine.runtime.abi import CHOICE, DECISIONS, MOVER, OPTION_KEYS
from kibitz.engine.runtime.calls import (
    Floats,
    Ints,
    Rows,
    Words,
    call,
    derive,
    hot_kernel,
    inner_kernel,
    lean_kernel,
    row_type,
)
from kibitz.engine.runtime.closures import bind
from kibitz.engine.runtime.payoffs import is_bounded
from kibitz.rules.limits import PLAYERS

EXPLORATION = 0.7
"""For payoffs that span 1. Scores and margins are taken to span what they have been seen to in this search."""

_MAX_DEPTH = 256
_NODE = row_type(visits=np.float64, total=np.float64, offered=np.float64)
_STEP = row_type(node=np.int64, side=np.int64)
_BOUNDS = row_type(low=np.float64, high=np.float64)


class Tree(NamedTuple):
    names: Ints  # 0 marks an empty place.
    nodes: Rows  # _NODE. The total is of the payoffs of the side that chose it.
    path: Rows  # _STEP by depth
    bounds: Rows  # _BOUNDS of each side's payoffs
    advantages: Floats  # By side: the last payoff less the mean for its first move
    policy: PlayoutPolicy
    keys: Keys


def new_tree(layout: Layout, simulations: int) -> Tree:
    places, keys = 1 << (2 * simulations).bit_length(), new_keys(layout)
    return Tree(
        names=np.zeros(places, np.int64),
        nodes=np.zeros(places, _NODE),
        path=np.zeros(_MAX_DEPTH, _STEP),
        bounds=np.zeros(PLAYERS, _BOUNDS),
        advantages=np.zeros(PLAYERS),
        policy=new_playout_policy(keys.is_open),
        keys=keys,
    )


@lean_kernel
def bind_search(searcher: tuple[Workspace, Tree, Settings, Words], memory: Ints) -> None:
    bind(_search, searcher, memory)


@inner_kernel
def _search(searcher: tuple[Workspace, Tree, Settings, Words], options: int, infer: int, key: int) -> int:
    """Fill the totals of the true options."""
    space, tree, settings, state = searcher
    seat = state[MOVER]
    decision = Decision(state, seat, space.sides.of_seat[seat], options, infer != 0, settings.objective)
    limit, discarded = decision.state[DECISIONS] + space.cap, 0
    _reset(tree, decision.objective)
    for simulation in range(settings.budget):
        if stopped(space):
            break
        stream = derive(key, simulation)
        option = _root_option(space, tree, decision, simulation, stream)
        root = space.options[option]
        # Every option meets the same deals in the same order, so luck cancels when they are compared.
        index = find_option(space, decision, option, derive(key, -1 - discarded - int(root["visits"])))
        clear(tree.keys)
        status, last_move = _take(space, tree.keys, decision, index) if index >= 0 else (index, 0)
        depth, grown = 0, root["visits"] == 0
        while status > 0 and not grown and depth < _MAX_DEPTH:
            mover = space.state[MOVER]
            index, name = _descend(space, tree, movers_key(tree.keys, space.state), status, derive(stream, -1 - depth))
            place = _place(tree, name)
            grown = tree.names[place] == 0
            if grown:
                tree.names[place], node = name, tree.nodes[place]
                node["visits"], node["total"], node["offered"] = 0.0, 0.0, 1.0
            tree.path[depth]["node"], tree.path[depth]["side"] = place, space.sides.of_seat[mover]
            status, last_move = _take(space, tree.keys, decision, index)
            depth += 1
        status, rows = play_out(space, tree.policy, status, last_move, limit, derive(stream, 0))
        if evaluate(space, decision.objective, status) or _assume_the_worst(space, tree):
            credit(space, decision, option, status)
            _back_up(space, tree, option, depth)
            learn(tree.policy, rows, tree.advantages)
        else:
            discarded += 1
    return 0


@hot_kernel
def _take(space: Workspace, keys: Keys, decision: Decision, index: int) -> tuple[int, int]:
    """The status after a listed option, and that option's key if everyone could tell it, or else 0."""
    option_key = space.keys[index]
    is_open = note_option(keys, space.state, option_key)
    status = run(space, decision, index, 0)
    if status > 0 and not is_open:
        note_changes(keys, space.state)
    return status, option_key if is_open else 0


@hot_kernel
def _reset(tree: Tree, objective: int) -> None:
    for place in range(len(tree.names)):
        tree.names[place] = 0
    for side in range(len(tree.bounds)):
        bounds = tree.bounds[side]
        bounds["low"], bounds["high"] = (0.0, 1.0) if is_bounded(objective) else (math.inf, -math.inf)
    reset_policy(tree.policy)


@hot_kernel
def _exploration(tree: Tree, side: int) -> float:
    span: float = tree.bounds[side]["high"] - tree.bounds[side]["low"]
    return EXPLORATION * (span if span > 0 else 1.0)


@hot_kernel
def _assume_the_worst(space: Workspace, tree: Tree) -> bool:
    """Give a rollout that has no scores the lowest that each side has had. Before any, only a lone side gets 0."""
    sides = len(space.results)
    for side in range(sides):
        space.results[side]["payoff"] = tree.bounds[side]["low"]
    if sides == 1:
        lone = space.results[0]
        lone["lead"] = lone["payoff"] = lone["payoff"] if lone["payoff"] < math.inf else 0.0
    return bool(space.results[0]["payoff"] < math.inf)


@hot_kernel
def _back_up(space: Workspace, tree: Tree, option: int, depth: int) -> None:
    for step in range(depth):
        node = tree.nodes[tree.path[step]["node"]]
        node["visits"] += 1
        node["total"] += space.results[tree.path[step]["side"]]["payoff"]
    for side in range(len(space.results)):
        payoff, bounds = space.results[side]["payoff"], tree.bounds[side]
        bounds["low"], bounds["high"] = min(bounds["low"], payoff), max(bounds["high"], payoff)
        tree.advantages[side] = (payoff - mean_payoff(space, option, side)) / max(bounds["high"] - bounds["low"], 1.0)


@hot_kernel
def _root_option(space: Workspace, tree: Tree, decision: Decision, simulation: int, key: int) -> int:
    """The option with the best bound, unless one has had too few visits.

    Unbounded payoffs may span far more than has been seen, and a gamble whose first results were poor would never be
    tried again. So in a contest for them, each option's least number of visits grows as a square root.
    """
    bonus = _exploration(tree, decision.side) * math.sqrt(math.log(simulation + 1))
    forced = len(space.results) > 1 and not is_bounded(decision.objective)
    fewest = math.sqrt(simulation / decision.options) if forced else 0.0
    best, best_value, best_luck = 0, -math.inf, 0
    for option in range(decision.options):
        visits, luck = space.options[option]["visits"], derive(key, space.options[option]["name"])
        if visits > fewest:
            value = mean_payoff(space, option, decision.side) + bonus / math.sqrt(visits)
        else:
            value = 1e30 / (1 + visits)
        if value > best_value or (value == best_value and luck > best_luck):
            best, best_value, best_luck = option, value, luck
    return best


@hot_kernel
def _descend(space: Workspace, tree: Tree, parent: int, count: int, key: int) -> tuple[int, int]:
    """The index and the name of an option that has not been tried here, or else of the one with the best bound.

    Where onlookers cannot tell the option, a random bonus takes the bound's place. Two seats that each followed a fixed
    rule would fall into step, and the second would seem to guess the first one's choice.
    """
    is_open = tree.keys.is_open[space.state[CHOICE]]
    call(space.addresses[OPTION_KEYS], space.keys, space.work, 0, 0, 0)
    exploration = _exploration(tree, space.sides.of_seat[space.state[MOVER]])
    best, best_name, best_value = 0, 1, -math.inf
    for index in range(count):
        name = derive(parent, space.keys[index]) | 1
        place = _place(tree, name)
        if tree.names[place] == 0:
            value = 1e30 * (2 + derive(key, index) / 2.0**63)
        else:
            node = tree.nodes[place]
            node["offered"] += 1
            share = 1 / node["visits"]
            bonus = exploration * math.sqrt(math.log(node["offered"]) * share)
            value = node["total"] * share + (bonus if is_open else bonus * (1 + derive(key, name) / 2.0**62))
        if value > best_value:
            best, best_name, best_value = index, name, value
    return best, best_name


@hot_kernel
def _place(tree: Tree, name: int) -> int:
    """Where a node is, or would go. The table is never more than half full."""
    last = len(tree.names) - 1
    place = name >> 1 & last
    while tree.names[place] != 0 and tree.names[place] != name:
        place = place + 1 & last
    return place
