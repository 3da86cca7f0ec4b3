"""Runs batches on threads or on any executor, and hands their outcomes over in order."""

from __future__ import annotations

import itertools
import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

from kibitz._core.jobs.cancelling import CancelToken
from kibitz._core.jobs.context import POLL_SECONDS, checkpoint
from kibitz._core.jobs.workers import Work, Workers

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
_Task_contra = TypeVar("_Task_contra", contravariant=True)


class Store(Protocol[_Task_contra, Outcome]):
    """Outcomes that outlive the process."""

    def recall(self, task: _Task_contra) -> Outcome | None: ...
    def keep(self, task: _Task_contra, outcome: Outcome) -> None: ...


class Batches(Generic[Task, Outcome]):
    """Tasks under way. Iterate for each with its outcome, in order; leaving the ``with`` block stops the rest.

    The store is given each outcome as soon as it is ready, even out of turn, and however the block is left.
    """

    def __init__(
        self,
        work: Work[Task, Outcome],
        tasks: Iterable[Task],
        workers: Workers,
        store: Store[Task, Outcome] | None = None,
    ) -> None:
        self._work, self._waiting, self._workers, self._store = work, iter(tasks), workers, store
        self._stop = CancelToken()
        self._started: deque[tuple[Task, Future[Outcome]]] = deque()
        self._unsaved: dict[Future[Outcome], Task] = {}
        self._ready: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()

    def __enter__(self) -> Batches[Task, Outcome]:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.cancel()
        self._workers.abandon([future for _, future in self._started])
        for future in list(self._unsaved):
            self._save(future)

    def __iter__(self) -> Iterator[tuple[Task, Outcome]]:
        started, workers = self._started, self._workers
        while True:
            checkpoint()
            started.extend(map(self._start, itertools.islice(self._waiting, workers.room - len(started))))
            if not started:
                return
            task, oldest = started[0]
            if oldest in self._unsaved or not self._ready.empty():
                with suppress(queue.Empty):
                    self._save(self._ready.get(timeout=POLL_SECONDS))
                workers.check()
            else:
                started.popleft()
                yield task, workers.result(oldest)

    def leftovers(self) -> list[tuple[Task, Outcome]]:
        """After an early exit, the outcomes that were not handed over. Tasks that were stopped give what they had."""
        return [(task, future.result()) for task, future in self._started if _succeeded(future)]

    def _start(self, task: Task) -> tuple[Task, Future[Outcome]]:
        future: Future[Outcome]
        if self._store is not None and (outcome := self._store.recall(task)) is not None:
            future = Future()
            future.set_result(outcome)
        else:
            future = self._workers.submit(self._work, task, self._stop)
            self._unsaved[future] = task
            future.add_done_callback(self._ready.put)
        return task, future

    def _save(self, future: Future[Outcome]) -> None:
        task = self._unsaved.pop(future)
        if self._store is not None and _succeeded(future):
            self._store.keep(task, future.result())


def run_batches(
    work: Work[Task, Outcome],
    tasks: Iterable[Task],
    collect: Callable[[Task, Outcome], None],
    workers: Workers,
    store: Store[Task, Outcome] | None = None,
) -> bool:
    """Call ``collect`` on this thread for each task in turn, so results do not depend on who worked on what.

    Returns whether Ctrl-C cut the run short. Local tasks then return what they have, which is collected too.
    A cancelled job raises `Cancelled` instead, once its local tasks have stopped.
    """
    with Batches(work, tasks, workers, store) as batches, suppress(KeyboardInterrupt):
        for task, outcome in batches:
            collect(task, outcome)
        return False
    for task, outcome in batches.leftovers():
        collect(task, outcome)
    return True


def _succeeded(future: Future[Outcome]) -> bool:
    return future.done() and not future.cancelled() and future.exception() is None
