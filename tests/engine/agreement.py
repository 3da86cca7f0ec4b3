"""Plays games in the interpreter and in native code side by side."""

import dataclasses
import sys
from typing import NamedTuple

import numpy as np

from kibitz.engine.runtime import abi
from kibitz.engine.runtime._positions import new_buffer, to_position
from kibitz.rules.interpreter import Interpreter
from kibitz.rules.ir._faults import Fault, RuleFailure
from kibitz.rules.randomness import game_key, random_option

FENCE, FENCE_BYTES = 0xA5, 64
MOST_OPTIONS = 150  # The interpreter is slow to list more, so a game ends at the first such choice.


class Played(NamedTuple):
    decisions: int
    fault: Fault | None


def comparable(layout, position):
    """A position without what a native state leaves out: empty things, and order that no rule can read."""
    ordered = {*layout.real.piles[: layout.real.ordered], *layout.memory.piles}
    return dataclasses.replace(
        position.copy(),
        piles={
            pile: list(cards) if pile in ordered else sorted(cards) for pile, cards in position.piles.items() if cards
        },
        used=set(position.used) if layout.real.used.length else set(),
        cells={cell: value for cell, value in position.cells.items() if value},
        shuffles={pile: count for pile, count in position.shuffles.items() if pile in ordered},
    )


def fenced(size):
    buffer = new_buffer(size + FENCE_BYTES)
    buffer[size:] = FENCE
    return buffer


def assert_sound(layout, state):
    """Each pile's mask, its array and its cards' homes tell one story."""
    position = to_position(layout, state)
    homes = state[layout.home.offset :][: 2 * layout.card_count].view(np.uint16)
    assert {card: layout.real.piles[homes[card]] for card in position.home} == position.home
    width = layout.mask_bits // 8
    masks = state[layout.masks.offset :][: width * len(layout.real.piles)].reshape(-1, width)
    assert np.unpackbits(masks).sum() == len(position.home)
    return position


def play_both(natives, seed, decisions=60):
    """Assert that each native module agrees with the interpreter at every decision of one random game."""
    layout, key = natives[0].layout, game_key(seed, 0)
    interpreter, history, fault = Interpreter(layout.program), [], None
    try:
        position = interpreter.start(key)
        while True:
            options = interpreter.options(position)
            history.append((options, comparable(layout, position)))
            if not 0 < len(options) <= MOST_OPTIONS or len(history) > decisions:
                break
            interpreter.apply(position, options[random_option(key, position.decisions, len(options))])
    except RuleFailure as failure:
        fault = failure.fault
    for native in natives:
        _follow(native, key, history, fails=fault is not None)
    return Played(max(len(history) - 1, 0), fault)


def _follow(native, key, history, *, fails):
    layout = native.layout
    state, work = fenced(layout.size), fenced(native.work_bytes)
    native.call(abi.RESET, state, work, key)
    command = abi.START
    for decision, (options, position) in enumerate(history):
        count = len(options)
        status = native.call(abi.RUN, state, work, command, 0, 2**31 - 1)
        assert status == count, (decision, native.failure(status) if status <= abi.FIRST_FAILURE else status, count)
        assert assert_sound(layout, state) == position, decision
        assert not count or state.view(np.int32)[abi.MOVER] == position.mover
        if decision and native.fired.length:
            earlier_options, earlier = history[decision - 1]
            _check_log(native, work, earlier, earlier_options[command].statement, position)
        if count and decision % 4 == 0:
            _check_side_doors(native, state, work, count, position)
        command = random_option(key, decision, count)
    if fails:
        assert native.call(abi.RUN, state, work, command, 0, 2**31 - 1) <= abi.FIRST_FAILURE
    elif history:
        # Random play inside the module takes the same path as stepping from outside.
        native.call(abi.RESET, state, work, key)
        native.call(abi.RUN, state, work, abi.START, -1, len(history) - 1)
        assert to_position(layout, state) == history[-1][1]
    assert (state[layout.size :] == FENCE).all() and (work[native.work_bytes :] == FENCE).all()


def _check_log(native, work, before, statement, after):
    """The logged piles lead from one position to the next, and the chosen statement's claims are true."""
    layout, words = native.layout, work.view(np.int32)
    if words[abi.TRACE_LENGTH] > abi.TRACE_WORDS:
        return
    log, width = words[abi.TRACE_AT :][: words[abi.TRACE_LENGTH]], layout.mask_bits // 32
    contents, piles, claims = dict(before.piles), (*layout.real.piles, *layout.memory.piles), []
    while len(log):
        kind, (record, log) = log[0], np.split(log[abi.RECORD_HEADER :], [log[1]])
        if kind == abi.CLAIMED:
            absent = int.from_bytes(record[abi.CLAIM_MASKS :][:width].tobytes(), sys.byteorder)
            claims.append((piles[record[abi.CLAIM_HAND]], absent))
        while kind == abi.CARDS_CHANGED and len(record):
            pile, (cards, record) = piles[record[0]], np.split(record[2:], [record[1]])
            contents[pile] = cards.tolist()
    assert {pile: cards for pile, cards in contents.items() if cards} == after.piles
    for hand, absent in claims[statement :: len(layout.program.choices[before.choice].alternatives)]:
        assert not any(absent >> card & 1 for card in before.piles.get(hand, ()))


def _check_side_doors(native, state, work, count, position):
    """Option keys fill their buffer exactly, and a redeal changes nothing but which unseen card lies where."""
    layout, seat, keys = native.layout, position.mover, fenced(8 * count)
    native.call(abi.OPTION_KEYS, keys, work)
    assert (keys[8 * count :] == FENCE).all()
    other = state.copy()
    native.call(abi.REDEAL, other, work, seat, position.decisions)
    redealt, teams = assert_sound(layout, other), layout.program.lineups[position.lineup]
    assert redealt.home.keys() == position.home.keys()
    for pile, cards in position.piles.items():
        backs = [sorted(layout.program.cards[card].back for card in side) for side in (cards, redealt.piles[pile])]
        assert backs[0] == backs[1]
        assert cards == redealt.piles[pile] or not pile.seen_by(seat, teams)
