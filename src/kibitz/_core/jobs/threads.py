"""Work that stays in this process, arranged so that progress shows and cancelling and Ctrl-C are heard."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from kibitz._core.jobs.context import POLL_SECONDS, Progress, checkpoint
from kibitz._core.jobs.runner import Batches
from kibitz._core.jobs.workers import Workers

Item = TypeVar("Item")
Part = TypeVar("Part")

_QUEUED_PER_THREAD = 2  # A part can be a large array.


@dataclass(frozen=True)
class Threads:
    """How many threads to use for short pieces of work, and whom to tell."""

    jobs: int
    progress: Progress

    def map(self, task: str, work: Callable[[Item], Part], items: Sequence[Item]) -> Iterator[Part]:
        """Results in the order of ``items``, so that their sum is the same on any number of threads."""
        if len(items) == 1:
            checkpoint()
            yield work(items[0])
            return
        with ThreadPoolExecutor(self.jobs) as pool:
            workers = Workers(pool, _QUEUED_PER_THREAD * self.jobs)
            with Batches(lambda item, _: work(item), items, workers) as batches:
                self.progress(task, 0, len(items))
                for done, (_, part) in enumerate(batches, 1):
                    yield part
                    self.progress(task, done, len(items))


def run_stoppably(work: Callable[[], Part], stop: Callable[[], object]) -> Part:
    """The result of one long call that has no checkpoints. ``stop`` must make it return soon."""
    checkpoint()
    with ThreadPoolExecutor(1) as thread:
        try:
            future: Future[Part] = thread.submit(work)
            while not wait([future], POLL_SECONDS).done:
                checkpoint()
        except BaseException:
            stop()
            raise
    return future.result()


@contextmanager
def deferred_interrupt(instead: Callable[[], None]) -> Iterator[None]:
    """In this block Ctrl-C calls ``instead``, unless it could not be raised here or the program handles it itself."""
    main = threading.current_thread() is threading.main_thread()
    deferred = main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    try:
        if deferred:
            signal.signal(signal.SIGINT, lambda *_: instead())
        yield
    finally:
        if deferred:
            signal.signal(signal.SIGINT, signal.default_int_handler)
