"""A run that can be spread over machines and resumed: its seed, its workers and its journal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath
from kibitz._core.jobs.cancelling import Cancelled
from kibitz._core.jobs.context import checkpoint
from kibitz._core.jobs.journal import Journal, Settings, open_journal
from kibitz._core.jobs.runner import run_batches
from kibitz._core.jobs.workers import Work, Workers, open_workers
from kibitz._core.settings import resolve_seed

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """As for `kibitz.playtest.playtest`. Only the seed changes a result."""

    seed: int | None = None
    jobs: int | None = None
    executor: Executor | str | None = None
    journal: StrPath | bool = False
    resume: bool = False


@dataclass(frozen=True)
class Codec(Generic[Task, Outcome]):
    """How outcomes are saved. Later releases must give the same names, and decode what this one encodes."""

    name: Callable[[Task], str]
    """Tells a task from the others of its run."""
    encode: Callable[[Task, Outcome], bytes | None]
    """None for an outcome that must not be saved, such as that of a task that was stopped partway."""
    decode: Callable[[bytes], Outcome]
    """Bytes that it cannot read raise ValueError, LookupError, TypeError or AttributeError, and the task is redone."""


@dataclass(frozen=True)
class _Saved(Generic[Task, Outcome]):
    journal: Journal
    codec: Codec[Task, Outcome]

    def recall(self, task: Task) -> Outcome | None:
        content = self.journal.recall(self.codec.name(task))
        try:
            return None if content is None else self.codec.decode(content)
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def keep(self, task: Task, outcome: Outcome) -> None:
        if (content := self.codec.encode(task, outcome)) is not None:
            self.journal.keep(self.codec.name(task), content)


@dataclass
class Run:
    """After Ctrl-C a run is ``interrupted``, and does no more batches."""

    seed: int
    workers: Workers
    journal: Journal | None
    interrupted: bool = False

    def do(
        self,
        work: Work[Task, Outcome],
        tasks: Iterable[Task],
        collect: Callable[[Task, Outcome], None],
        codec: Codec[Task, Outcome],
    ) -> None:
        """`run_batches`, with outcomes taken from the journal where it has them, and added where it has not."""
        if not self.interrupted:
            store = None if self.journal is None else _Saved(self.journal, codec)
            self.interrupted = run_batches(work, tasks, collect, self.workers, store)


@contextmanager
def open_run(settings: Settings, options: RunOptions) -> Iterator[Run]:
    fresh = resolve_seed(options.seed)
    checkpoint()
    with open_workers(options.jobs, options.executor) as workers:
        journal = open_journal(options.journal, settings, options.seed, options.resume)
        run = Run(fresh if journal is None else journal.header.seed, workers, journal)
        try:
            yield run
        except (KibitzError, Cancelled):
            # A journal with nothing in it would only stand in the way of the next attempt.
            if journal is not None:
                journal.drop_if_empty()
            raise
    if journal is not None and not run.interrupted:
        journal.finish()
