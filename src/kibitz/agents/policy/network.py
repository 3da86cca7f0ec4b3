"""The network, which is the same for every game and every seat.

The rows of a state's features are summed into HIDDEN units and pass through a dense layer to one vector, the *summary*.
An option's logit is the summary's dot product with the sum of its own features' rows. Heads on the summary give the
mover's value and each seat's lead.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from kibitz.agents.policy._policy import Weights
from kibitz.agents.policy.vectors import (
    WIDTH,
    Singles,
    load,
    new_vectors,
    positive_lanes,
    splat,
    store,
    total,
    where_positive,
)
from kibitz.agents.policy.vocabulary import new_index
from kibitz.engine.runtime.calls import Ints, Words, hot_kernel, lowest_bit
from kibitz.rules.limits import PLAYERS

BLOCKS = 4
HIDDEN = BLOCKS * WIDTH

BIAS, VALUE, LEAD_WEIGHT, FIRST_LEAD = range(HIDDEN, HIDDEN + 4)
DENSE_ROWS = FIRST_LEAD + PLAYERS
"""The rows of ``dense``: one for each hidden unit, a bias, and the heads. The value is the VALUE head plus the running
lead times the LEAD_WEIGHT head, so that points already won need not be learnt. Leads are by seat, from the mover.
"""

LENGTH, _SHORTEST = 4.0, 1.0
"""A summary is scaled to about one length (Zhang and Sennrich, 2019), so learning moves every game's logits alike."""

CONSTANT_UNIT, CONSTANT = WIDTH - 1, 2.0
"""One unit of the summary is constant, which gives every option and head a bias."""


class Network(NamedTuple):
    state_index: Ints
    option_index: Ints
    state_rows: Singles  # [block, row, unit]
    option_rows: Singles
    dense: Singles


@hot_kernel
def summarise(dense: Singles, hidden: Singles, at: int, summaries: Singles, into: int) -> float:
    """From the BLOCKS vectors of sums that start at ``at``, which lose their negative parts, to a summary.

    Returns the factor that scaled it to its LENGTH.
    """
    summary = load(dense, BIAS)
    for block in range(BLOCKS):
        sums = load(hidden, at + block)
        store(hidden, at + block, where_positive(sums, sums))
        active = positive_lanes(sums)
        while active:
            unit = lowest_bit(active)
            summary += splat(hidden[at + block, unit]) * load(dense, block * WIDTH + unit)
            active &= active - 1
    store(summaries, into, where_positive(summary, summary))
    summaries[into, CONSTANT_UNIT] = 0.0
    factor = LENGTH / math.sqrt(dot(summaries, into, summaries, into) + _SHORTEST)
    store(summaries, into, splat(factor) * load(summaries, into))
    summaries[into, CONSTANT_UNIT] = CONSTANT
    return factor


@hot_kernel
def sum_rows(table: Singles, offset: int, rows: Words, first: int, end: int, into: Singles, at: int) -> None:
    found = splat(np.float32(0))
    for index in range(first, end):
        found += load(table, offset + rows[index])
    store(into, at, found)


@hot_kernel
def dot(first: Singles, at: int, second: Singles, other: int) -> float:
    return float(total(load(first, at) * load(second, other)))


@hot_kernel
def value_of(dense: Singles, summaries: Singles, at: int, lead: float) -> float:
    return dot(summaries, at, dense, VALUE) + lead * dot(summaries, at, dense, LEAD_WEIGHT)


@hot_kernel
def softmax(logits: Singles, chances: Singles, temperature: float) -> None:
    top, mass = -math.inf, 0.0
    for index in range(len(logits)):
        top = max(top, logits[index])
    for index in range(len(logits)):
        chances[index] = math.exp(np.float32(max((logits[index] - top) / temperature, -30.0)))
        mass += chances[index]
    for index in range(len(logits)):
        chances[index] /= mass


def network_of(weights: Weights) -> Network:
    def aligned(array: Singles) -> Singles:
        copy = new_vectors(*array.shape[:-1])
        copy[...] = array
        return copy

    indexes = new_index(weights.state_features), new_index(weights.option_features)
    return Network(*indexes, aligned(weights.state_rows), aligned(weights.option_rows), aligned(weights.dense))
