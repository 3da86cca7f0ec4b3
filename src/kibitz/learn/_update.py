"""From a batch's episodes to new weights, by Adam (Kingma and Ba, 2015), applied only to the rows that the batch used.

The work is divided by weights, not by games: each part adds up its gradients over all the streams, in order. So any
number of threads gives the same bits, and no gradient is held twice.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.policy.network import BIAS, BLOCKS, DENSE_ROWS, VALUE, Network
from kibitz.agents.policy.vectors import WIDTH, Singles, load, new_vectors, positive_lanes, splat, square_root, store
from kibitz.agents.policy.vocabulary import MOST_ROWS, UNKNOWN, enter, row_of
from kibitz.engine.runtime.calls import (
    Ints,
    Row,
    Rows,
    Words,
    derive,
    hot_kernel,
    inner_kernel,
    lean_kernel,
    lowest_bit,
    row_type,
)
from kibitz.engine.runtime.closures import bind
from kibitz.learn._episodes import STREAMS, Episodes

PARTS = BLOCKS + 1
"""A part for each block of hidden units, and one for the options and the heads."""

STATE, OPTION = range(2)
RATE = row_type(step=np.float64, floor=np.float64, decay=np.float64)
"""A weight moves by about ``step`` if its gradients are well above ``floor``, and loses ``decay`` steps of itself."""

OF_STATES, OF_DENSE, OF_OPTIONS, OF_HEADS = range(4)
ADD_UP, APPLY = 1, 2

_MOMENTUM, _MEMORY = 0.9, 0.99
_SIGHTINGS_FOR_A_ROW, _SIGHTING_SLOTS = 3, 1 << 18
_FIRST_WEIGHTS = 0.1


class Moments(NamedTuple):
    """For each vector of some weights. ``updates`` counts its changes."""

    slopes: Singles
    first: Singles
    second: Singles
    updates: Words
    is_due: NDArray[np.bool_]


class Vocabulary(NamedTuple):
    """By STATE or OPTION."""

    features: Ints
    sizes: Ints
    sightings: Words  # Of features that have no row, by their hash


class Optimiser(NamedTuple):
    network: Network
    transposed: Singles
    episodes: Episodes
    state: Moments
    option: Moments
    dense: Moments
    vocabulary: Vocabulary
    rates: Rows  # RATE, for OF_STATES, OF_DENSE, OF_OPTIONS and OF_HEADS


def new_optimiser(network: Network, episodes: Episodes) -> Optimiser:
    def moments(vectors: int) -> Moments:
        slopes, first, second = (new_vectors(vectors) for _ in range(3))
        return Moments(slopes, first, second, np.zeros(vectors, np.int32), np.zeros(vectors, np.bool_))

    features, sightings = np.zeros((2, MOST_ROWS), np.int64), np.zeros((2, _SIGHTING_SLOTS), np.int32)
    vocabulary = Vocabulary(features, np.zeros(2, np.int64), sightings)
    tables = moments(BLOCKS * MOST_ROWS), moments(MOST_ROWS), moments(DENSE_ROWS)
    return Optimiser(network, new_vectors(BLOCKS * WIDTH), episodes, *tables, vocabulary, np.zeros(4, RATE))


def transposed_dense(dense: Singles) -> Singles:
    return dense[:BIAS].reshape(BLOCKS, WIDTH, WIDTH).transpose(0, 2, 1).reshape(-1, WIDTH)


@lean_kernel
def bind_update(optimiser: Optimiser, memory: Ints) -> None:
    bind(_update, optimiser, memory)


@inner_kernel
def _update(optimiser: Optimiser, part: int, stages: int, _: int) -> int:
    """ADD_UP one part's gradients, APPLY them, or both."""
    network, rates, sizes = optimiser.network, optimiser.rates, optimiser.vocabulary.sizes
    for stream in range(STREAMS if stages & ADD_UP else 0):
        if part < BLOCKS:
            _add_block(optimiser, stream, part)
        else:
            _add_options_and_heads(optimiser, stream)
    if stages & APPLY and part < BLOCKS:
        _adam(network.state_rows, optimiser.state, part * MOST_ROWS, part * MOST_ROWS + sizes[STATE], rates[OF_STATES])
        _adam(network.dense, optimiser.dense, part * WIDTH, (part + 1) * WIDTH, rates[OF_DENSE])
        for unit in range(WIDTH):
            for other in range(WIDTH):
                optimiser.transposed[part * WIDTH + other, unit] = network.dense[part * WIDTH + unit, other]
    elif stages & APPLY:
        _adam(network.option_rows, optimiser.option, 0, sizes[OPTION], rates[OF_OPTIONS])
        _adam(network.dense, optimiser.dense, BIAS, VALUE, rates[OF_DENSE])
        _adam(network.dense, optimiser.dense, VALUE, DENSE_ROWS, rates[OF_HEADS])
    return 0


@hot_kernel
def _add(moments: Moments, vector: int, slope: Any) -> None:
    store(moments.slopes, vector, load(moments.slopes, vector) + slope)
    moments.is_due[np.uint64(vector)] = True


@hot_kernel
def _add_block(optimiser: Optimiser, stream: int, block: int) -> None:
    episodes = optimiser.episodes
    steps, changes, hidden = episodes.steps[stream], episodes.changes[stream], episodes.hidden[stream]
    for number in range(episodes.totals[stream]["steps"]):
        at = number * BLOCKS + block
        slope = load(episodes.hidden_slopes[stream], at)
        for row in changes[steps[number]["first_change"] : steps[number]["end_change"]]:
            _add(optimiser.state, block * MOST_ROWS + max(row, ~row), splat(np.float32(row >> 31 | 1)) * slope)
        active, units, slope = (
            positive_lanes(load(hidden, at)),
            hidden[at],
            load(episodes.summary_slopes[stream], number),
        )
        while active:
            unit = lowest_bit(active)
            _add(optimiser.dense, block * WIDTH + unit, splat(units[np.uint64(unit)]) * slope)
            active &= active - 1


@hot_kernel
def _add_options_and_heads(optimiser: Optimiser, stream: int) -> None:
    episodes = optimiser.episodes
    steps, offers, rows = episodes.steps[stream], episodes.offers[stream], episodes.option_rows[stream]
    for number in range(episodes.totals[stream]["steps"]):
        for index in range(steps[number]["first_offer"], steps[number]["end_offer"]):
            slope = splat(offers[index]["slope"]) * load(episodes.summaries[stream], number)
            for row in rows[offers[index]["first_row"] : offers[index]["end_row"]]:
                _add(optimiser.option, row, slope)
    for head in range(DENSE_ROWS - BIAS):
        _add(optimiser.dense, BIAS + head, load(episodes.head_slopes[stream], head))
        store(episodes.head_slopes[stream], head, splat(np.float32(0)))


@inner_kernel
def _adam(weights: Singles, moments: Moments, start: int, end: int, rate: Row) -> None:
    for vector in range(start, end):
        if moments.is_due[vector]:
            moments.is_due[vector] = False
            updates = moments.updates[vector] = moments.updates[vector] + 1
            size = rate["step"] * (np.sqrt(1 - _MEMORY**updates) / (1 - _MOMENTUM**updates) if updates < 500 else 1.0)
            slope = load(moments.slopes, vector)
            # The tiny terms keep the moments of a dead unit from decaying into denormal numbers, which are slow.
            first = splat(_MOMENTUM) * load(moments.first, vector) + splat(1 - _MOMENTUM) * slope + splat(1e-20)
            second = splat(_MEMORY) * load(moments.second, vector) + splat(1 - _MEMORY) * slope * slope + splat(1e-20)
            store(moments.first, vector, first)
            store(moments.second, vector, second)
            store(moments.slopes, vector, splat(np.float32(0)))
            kept = splat(1 - rate["step"] * rate["decay"]) * load(weights, vector)
            store(weights, vector, kept + splat(size) * first / (square_root(second) + splat(rate["floor"])))


@lean_kernel
def bind_admit(optimiser: Optimiser, memory: Ints) -> None:
    bind(_admit, optimiser, memory)


@inner_kernel
def _admit(optimiser: Optimiser, at_random: int, key: int, _: int) -> int:
    """Give a row to each feature that has been missed often enough. Its weights are 0, or for a new network random."""
    episodes, network, vocabulary = optimiser.episodes, optimiser.network, optimiser.vocabulary
    for stream in range(STREAMS):
        totals, known = episodes.totals[stream], vocabulary.sizes[STATE]
        _enter_missed(network.state_index, vocabulary, STATE, episodes.state_misses[stream, : totals["state_misses"]])
        _enter_missed(
            network.option_index, vocabulary, OPTION, episodes.option_misses[stream, : totals["option_misses"]]
        )
        for row in range(known, vocabulary.sizes[STATE] if at_random else 0):
            for unit in range(BLOCKS * WIDTH):
                luck = derive(key + vocabulary.features[STATE, row], unit) / 2.0**63
                network.state_rows[unit // WIDTH, row, unit % WIDTH] = _FIRST_WEIGHTS * luck
    return 0


@inner_kernel
def _enter_missed(index: Ints, vocabulary: Vocabulary, table: int, missed: Ints) -> None:
    for name in missed:
        if vocabulary.sizes[table] < MOST_ROWS and row_of(index, name) == UNKNOWN:
            slot = name >> 20 & _SIGHTING_SLOTS - 1
            vocabulary.sightings[table, slot] += 1
            if vocabulary.sightings[table, slot] >= _SIGHTINGS_FOR_A_ROW:
                vocabulary.sightings[table, slot], vocabulary.features[table, vocabulary.sizes[table]] = 0, name
                enter(index, name, vocabulary.sizes[table])
                vocabulary.sizes[table] += 1
