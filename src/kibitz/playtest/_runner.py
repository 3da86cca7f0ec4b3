"""Runs batches on threads or on any executor, and hands their results over in order."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from kibitz._core.settings import resolve_jobs
from kibitz._core.stopping import Stop

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")

_QUEUED_PER_THREAD = 8
_QUEUED_ON_A_CLUSTER = 256
_POLL_SECONDS = 0.2


def run_batches(
    work: Callable[[Batch, Stop | None], Outcome],
    batches: Iterable[Batch],
    collect: Callable[[Batch, Outcome], None],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> bool:
    """Call ``collect`` on this thread for each batch in turn, so results do not depend on who worked on what.

    Returns whether Ctrl-C cut the run short. Local batches then return what they have, which is collected too.
    """
    threads, stop = resolve_jobs(jobs), Stop()
    pool = executor or ThreadPoolExecutor(threads)
    room = _QUEUED_ON_A_CLUSTER if executor else _QUEUED_PER_THREAD * threads
    waiting = iter(batches)
    running: deque[tuple[Batch, Future[Outcome]]] = deque()
    interrupted = False
    try:
        while True:
            for batch in itertools.islice(waiting, room - len(running)):
                running.append((batch, pool.submit(work, batch, None if executor else stop)))
            if not running:
                break
            # A wait with no timeout cannot be interrupted on every system.
            if wait([running[0][1]], _POLL_SECONDS).done:
                batch, future = running.popleft()
                collect(batch, future.result())
    except KeyboardInterrupt:
        interrupted = True
    finally:
        stop.set()
        for _, future in running:
            future.cancel()
        if executor is None:
            pool.shutdown()
    for batch, future in running:
        if future.done() and not future.cancelled() and future.exception() is None:
            collect(batch, future.result())
    return interrupted
