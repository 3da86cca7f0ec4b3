"""Runs batches on threads or on any executor, and hands their results over in order."""

from __future__ import annotations

import itertools
import queue
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Protocol, TypeVar

from kibitz._core.jobs.cancelling import Stop
from kibitz._core.jobs.workers import Workers

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
_Task_contra = TypeVar("_Task_contra", contravariant=True)

_POLL_SECONDS = 0.2  # A wait with no timeout cannot be interrupted on every system.


class Store(Protocol[_Task_contra, Outcome]):
    """Outcomes that outlive the process."""

    def recall(self, task: _Task_contra) -> Outcome | None: ...
    def keep(self, task: _Task_contra, outcome: Outcome) -> None: ...


def run_batches(
    work: Callable[[Task, Stop | None], Outcome],
    tasks: Iterable[Task],
    collect: Callable[[Task, Outcome], None],
    workers: Workers,
    store: Store[Task, Outcome] | None = None,
) -> bool:
    """Call ``collect`` on this thread for each task in turn, so results do not depend on who worked on what.

    The store is given each outcome as soon as it is ready, even out of turn. Returns whether Ctrl-C cut the run
    short. Local tasks then return what they have, which is collected too.
    """
    stop, waiting, interrupted = Stop(), iter(tasks), False
    line: deque[tuple[Task, Future[Outcome]]] = deque()
    unsaved: dict[Future[Outcome], Task] = {}
    ready: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()

    def start(task: Task) -> Future[Outcome]:
        future: Future[Outcome]
        if store is not None and (outcome := store.recall(task)) is not None:
            future = Future()
            future.set_result(outcome)
        else:
            future = workers.submit(work, task, stop)
            unsaved[future] = task
            future.add_done_callback(ready.put)
        return future

    def save(future: Future[Outcome]) -> None:
        task = unsaved.pop(future)
        if store is not None and _succeeded(future):
            store.keep(task, future.result())

    try:
        while True:
            line.extend((task, start(task)) for task in itertools.islice(waiting, workers.room - len(line)))
            if not line:
                break
            if line[0][1] in unsaved or not ready.empty():
                with suppress(queue.Empty):
                    save(ready.get(timeout=_POLL_SECONDS))
                workers.check()
            else:
                task, future = line.popleft()
                collect(task, workers.result(future))
    except KeyboardInterrupt:
        interrupted = True
    finally:
        stop.set()
        workers.abandon([future for _, future in line])
    for task, future in line:
        if future in unsaved:
            save(future)
        if _succeeded(future):
            collect(task, future.result())
    return interrupted


def _succeeded(future: Future[Outcome]) -> bool:
    return future.done() and not future.cancelled() and future.exception() is None
