"""The network's opinion of one decision."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kibitz.agents.policy._option_features import MOST_NAMES, list_offers, running_lead
from kibitz.agents.policy.goal import Goal, scaled_lead
from kibitz.agents.policy.network import BLOCKS, FIRST_LEAD, Network, dot, softmax, sum_rows, summarise, value_of
from kibitz.agents.policy.perception import Perception, Senses, describe
from kibitz.agents.policy.vectors import Singles, new_vectors
from kibitz.agents.policy.vocabulary import UNKNOWN, row_of
from kibitz.engine.runtime.abi import MOVER
from kibitz.engine.runtime.calls import Floats, Ints, Words, below, hot_kernel, lean_kernel
from kibitz.engine.runtime.closures import Closure, bind
from kibitz.engine.runtime.payoffs import Sides
from kibitz.rules.limits import OPTIONS

IF_THERE_IS_A_CHOICE, WITH_VALUES, ALWAYS = range(3)
"""When to use the network: with two offers or more; the same, and for the values too; or for all, even with one."""

_NEGLIGIBLE = 0.04


class Opinion(NamedTuple):
    """``evaluate(options, when)`` is the closure that fills the rest, and returns the number of offers."""

    evaluate: int
    logits: Singles  # By offer
    chances: Singles
    value: Floats  # One number
    standings: Floats  # By side


class _Evaluator(NamedTuple):
    senses: Senses
    network: Network
    goal: Goal
    opinion: Opinion
    rows: Words
    hidden: Singles
    summary: Singles
    option: Singles


class Evaluator:
    def __init__(self, perception: Perception, network: Network, goal: Goal) -> None:
        self.perception, sides = perception, len(perception.senses.trial.scores)
        opinion = Opinion(0, np.zeros(OPTIONS, np.float32), np.zeros(OPTIONS, np.float32), np.zeros(1), np.zeros(sides))
        spare = np.zeros(MOST_NAMES, np.int32), new_vectors(BLOCKS), new_vectors(1), new_vectors(1)
        self.evaluate = Closure(_bind_evaluate, _Evaluator(perception.senses, network, goal, opinion, *spare))
        self.opinion = opinion._replace(evaluate=self.evaluate.handle)


@lean_kernel
def _bind_evaluate(evaluator: _Evaluator, memory: Ints) -> None:
    bind(_evaluate, evaluator, memory)


@hot_kernel
def _evaluate(evaluator: _Evaluator, options: int, when: int, _: int) -> int:
    senses, network, opinion, rows = evaluator.senses, evaluator.network, evaluator.opinion, evaluator.rows
    offers = list_offers(senses.menu, options)
    if offers == 1 and when != ALWAYS:
        return 1
    known = _look_up(network.state_index, senses.names[: describe(senses, offers, options)], rows)
    for block in range(BLOCKS):
        sum_rows(network.state_rows, block * network.state_rows.shape[1], rows, 0, known, evaluator.hidden, block)
    summarise(network.dense, evaluator.hidden, 0, evaluator.summary, 0)
    for number in range(offers):
        offer = senses.menu.offers[number]
        known = _look_up(network.option_index, senses.menu.names[offer["first"] : offer["end"]], rows)
        sum_rows(network.option_rows, 0, rows, 0, known, evaluator.option, 0)
        opinion.logits[number] = dot(evaluator.summary, 0, evaluator.option, 0)
    if when != IF_THERE_IS_A_CHOICE:
        seat = senses.state[MOVER]
        lead = scaled_lead(evaluator.goal, running_lead(senses.trial, senses.menu.traced, senses.state, seat))
        opinion.value[0] = value_of(network.dense, evaluator.summary, 0, lead)
        _read_standings(network.dense, evaluator.summary, senses.trial.sides, seat, opinion.standings)
    return offers


@hot_kernel
def _look_up(index: Ints, names: Ints, rows: Words) -> int:
    known = 0
    for position in range(len(names)):
        rows[known] = row_of(index, names[position])
        known += rows[known] != UNKNOWN
    return known


@hot_kernel
def _read_standings(dense: Singles, summary: Singles, sides: Sides, seat: int, standings: Floats) -> None:
    players = len(sides.of_seat)
    for side in range(len(standings)):
        standings[side] = 0.0
    for other in range(players):
        estimate = dot(summary, 0, dense, FIRST_LEAD + (other - seat) % players)
        standings[sides.of_seat[other]] += abs(sides.weights[other]) * estimate


@hot_kernel
def set_chances(opinion: Opinion, offers: int, temperature: float) -> None:
    """From the logits. What is left of exploration, an offer with a tiny share of the best one's chance, gets none."""
    chances, top, mass = opinion.chances[:offers], 0.0, 0.0
    softmax(opinion.logits[:offers], chances, temperature)
    for offer in range(offers):
        top = max(top, chances[offer])
    for offer in range(offers):
        chances[offer] *= chances[offer] >= _NEGLIGIBLE * top
        mass += chances[offer]
    for offer in range(offers):
        chances[offer] /= mass


@hot_kernel
def draw(chances: Singles, key: int) -> int:
    rest, last = below(key, 1 << 30) / 2.0**30, 0
    for offer in range(len(chances)):
        last = offer if chances[offer] > 0 else last
        rest -= chances[offer]
        if rest < 0:
            break
    return last
