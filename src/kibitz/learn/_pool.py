"""Threads for the phases of a batch, which last a millisecond or two: too short for a future for each piece."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from kibitz._core.settings import resolve_jobs
from kibitz.learn._episodes import STREAMS

Work = Callable[[int], object]


class Pool:
    """The calling thread works too, and waits only for pieces that another has begun."""

    def __init__(self) -> None:
        self._pieces: SimpleQueue[tuple[Work, int] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def spread(self, work: Work, numbers: Iterable[int]) -> None:
        """Call ``work`` with each number. If that raises, the pool must not be used again."""
        pending = 0
        for number in numbers:
            self._pieces.put((work, number))
            pending += 1
        while piece := self._take():
            work(piece[1])
            pending -= 1
        for _ in range(pending):
            if (error := self._outcomes.get()) is not None:
                raise error

    def serve(self) -> None:
        while piece := self._pieces.get():
            work, number = piece
            try:
                work(number)
            except BaseException as error:  # The caller raises it.
                self._outcomes.put(error)
            else:
                self._outcomes.put(None)

    def close(self, threads: list[threading.Thread]) -> None:
        while self._take():
            pass
        for _ in threads:
            self._pieces.put(None)
        for thread in threads:
            thread.join()

    def _take(self) -> tuple[Work, int] | None:
        with suppress(Empty):
            return self._pieces.get_nowait()
        return None


@contextmanager
def open_pool(jobs: int | None) -> Iterator[Pool]:
    """No work outlasts the block, so the arrays that kernels use need not either."""
    pool, threads = Pool(), []
    try:
        for _ in range(min(resolve_jobs(jobs), STREAMS) - 1):
            thread = threading.Thread(target=pool.serve, name="kibitz training", daemon=True)
            thread.start()
            threads.append(thread)
        yield pool
    finally:
        pool.close(threads)
