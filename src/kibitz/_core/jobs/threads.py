"""Short pieces of work on a thread pool, so that progress shows and Ctrl-C is heard."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from kibitz._core.progress import Progress

Item = TypeVar("Item")
Part = TypeVar("Part")


@dataclass(frozen=True)
class Workers:
    """How many threads to use, and whom to tell."""

    jobs: int
    progress: Progress

    def map(self, task: str, work: Callable[[Item], Part], items: Sequence[Item]) -> Iterator[Part]:
        """Results in the order of ``items``, so that their sum is the same on any number of threads."""
        if len(items) == 1:
            yield work(items[0])
            return
        with ThreadPoolExecutor(self.jobs) as pool:
            ahead = 2 * self.jobs
            pending: deque[Future[Part]] = deque(pool.submit(work, item) for item in items[:ahead])
            for index in range(len(items)):
                self.progress(task, index, len(items))
                yield pending.popleft().result()
                if index + ahead < len(items):
                    pending.append(pool.submit(work, items[index + ahead]))
            self.progress(task, len(items), len(items))
