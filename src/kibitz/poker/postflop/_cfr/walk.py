"""Passes over all the boards, shared among threads.

The boards dealt from the top one are cut into chunks that do not depend on the number of threads. Each chunk has
its own sum, and the sums are added in order, so the result is the same to the last bit on any number of threads.

A pass can take less time than waking a Python thread, so threads stay in the kernel for a batch of passes. They
draw tickets for chunks, and whoever finishes a pass's last chunk ends that pass and begins the next. Any one
thread can do the whole batch alone.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from kibitz._core.jit import kernel
from kibitz.poker.postflop._boards import ABOVE
from kibitz.poker.postflop._cfr import kernels as k
from kibitz.poker.postflop._cfr.simd import LANES, ahead, call, fetch_add, scalars, splat, vectors

# The job, an array of int64. The counters that threads share have cache lines to themselves.
TOP, RIVER_DEPTH, PASSES, CHUNKS, YIELD, APART = range(6)
# Where parts of the shared work space start, and the size of one chunk's sum.
ROOT_REACH, ROOT_VALUES, TOP_REACH, TOP_VALUES, TOP_ROWS, CHUNK_SUMS, CHUNK_SIZE = range(6, 13)
# The same for a thread's own work space. The first two have an entry for each depth.
OWN_REACH, OWN_VALUES, OWN_SUMS, OWN_ROWS = 14, 17, 20, 21
JOINED, TICKETS, DONE, BEGUN, JOB_SIZE = 31, 32, 48, 64, 80


class Batch(NamedTuple):
    """The arrays that all threads share."""

    job: Any
    passes: Any
    """A player and a mode for each."""
    rates: Any
    chunks: Any
    """The first board of each, and then the end of the last."""
    regrets: Any
    averages: Any
    shared: Any
    """Work space."""


@k.inner
def _parents(layout: k.Layout, board: Any, player: int, top: bool) -> Any:
    """Where each hand's reach comes from. The top board is given its own."""
    return (
        layout.order
        if top
        else ahead(layout.links, board[k.LINKS_AT + player] + ABOVE * LANES * board[k.BLOCKS + player])
    )


@kernel(_nrt=False, no_cfunc_wrapper=True)
def work(fixed: k.Layout, batch: Batch, private: Any) -> None:
    """Take part in a batch until it is finished. ``fixed`` holds arrays, and ``private`` is this thread's own."""
    job, chunks, passes, rates, regrets = scalars(batch.job), batch.chunks, batch.passes, batch.rates, batch.regrets
    layout = k.Layout(
        boards=scalars(fixed.boards),
        links=scalars(fixed.links),
        cuts=scalars(fixed.cuts),
        shares=scalars(fixed.shares),
        code=scalars(fixed.code),
        numbers=scalars(fixed.numbers),
        factors=vectors(fixed.factors),
        locks=scalars(fixed.locks),
        masks=vectors(fixed.masks),
        order=scalars(fixed.order),
        stride=fixed.stride,
    )
    common, own, average, zero = vectors(batch.shared), vectors(private), vectors(batch.averages), splat(0)
    top, count = job[TOP], job[CHUNKS]
    top_depth = layout.boards[k.BOARD_COLUMNS * top + k.DEPTH]
    sums = ahead(own, job[OWN_SUMS])

    # Each turn of this loop takes one board down or up, so that the three large kernels are each called once.
    board, down, number, chunk, parent = top, True, 0, 0, top
    drawing = fetch_add(job, JOINED, 1) > 0
    while True:
        if drawing:
            # A thread that yields may be away for long on a busy machine, so it should hold no ticket meanwhile.
            while fetch_add(job, BEGUN, 0) * count <= fetch_add(job, TICKETS, 0) < job[PASSES] * count:
                call(job[YIELD])
            number, chunk = divmod(fetch_add(job, TICKETS, 1), max(count, 1))
            if number >= job[PASSES] or count == 0:
                return
            while fetch_add(job, BEGUN, 0) <= number:
                call(job[YIELD])
            board, down, drawing = scalars(chunks)[chunk], True, False

        player, mode = scalars(passes)[2 * number], scalars(passes)[2 * number + 1]
        rate, table = ahead(scalars(rates), k.RATES * number), vectors(regrets) if mode == k.LEARN else average
        facts = ahead(layout.boards, k.BOARD_COLUMNS * board)
        depth, apart = facts[k.DEPTH], 0
        river = depth == job[RIVER_DEPTH]
        reach, values = ahead(own, job[OWN_REACH + depth]), ahead(own, job[OWN_VALUES + depth])
        rows = ahead(own, job[OWN_ROWS])
        if board == top:
            reach, values = ahead(common, job[TOP_REACH]), ahead(common, job[TOP_VALUES])
            each = (job[ROOT_VALUES] - job[ROOT_REACH]) // 2
            reach_above = ahead(common, job[ROOT_REACH] + (1 - player) * each)
            values_above = ahead(common, job[ROOT_VALUES] + player * each)
            if job[APART]:
                rows, apart = ahead(common, job[TOP_ROWS]), job[APART]
        elif depth == top_depth + 1:
            reach_above = ahead(common, job[TOP_REACH])
            values_above = ahead(common, job[CHUNK_SUMS] + chunk * job[CHUNK_SIZE])
            if down and board == scalars(chunks)[chunk]:
                for i in range(job[CHUNK_SIZE]):
                    values_above[i] = zero
        else:
            reach_above, values_above = ahead(own, job[OWN_REACH + depth - 1]), ahead(own, job[OWN_VALUES + depth - 1])
        size = layout.code[k.HEADER * (2 * depth + player) + k.OPEN_GROUPS] * layout.stride
        current = k.Pass(player, mode, table, average, rate)
        buffers = k.Buffers(
            reach=reach,
            values=values,
            reach_above=reach_above,
            values_above=values_above,
            sums=sums,
            rows=rows,
            apart=apart,
        )

        if down:
            parents = _parents(layout, facts, 1 - player, board == top)
            k.descend(layout, facts, current, buffers, parents)
            if not river:
                for i in range(size):
                    values[i] = zero
                if board == top:
                    fetch_add(job, BEGUN, 1)
                    drawing = True
                else:
                    parent, board = board, board + 1
                continue
        elif board == top:
            for part in range(count):
                total = ahead(common, job[CHUNK_SUMS] + part * job[CHUNK_SIZE])
                for i in range(size):
                    values[i] += total[i]
        parents = _parents(layout, facts, player, board == top)
        k.sweep(layout, facts, player, buffers, river)
        k.ascend(layout, facts, current, buffers, parents, river)

        if board == top:
            number, down = number + 1, True
            if number == job[PASSES]:
                return
        elif depth > top_depth + 1:
            down = board + 1 < layout.boards[k.BOARD_COLUMNS * parent + k.END]
            board = board + 1 if down else parent
        elif facts[k.END] < scalars(chunks)[chunk + 1]:
            board, down = facts[k.END], True
        elif fetch_add(job, DONE, 1) + 1 == (number + 1) * count:
            board, down = top, False
        else:
            drawing = True
