"""One run of playtest, compare or match: its seed, its workers and its journal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath
from kibitz._core.jobs.cancelling import Stop
from kibitz._core.jobs.runner import run_batches
from kibitz._core.jobs.workers import Workers, hired
from kibitz._core.settings import resolve_seed
from kibitz.playtest._experiments.records import Records, joined
from kibitz.playtest._runs.batches import Batch, play_batch
from kibitz.playtest._runs.journal import Journal, Settings, open_journal

Label = TypeVar("Label")
Played = Records | KibitzError

_PARTS_JOINED = 64


@dataclass
class Run:
    seed: int
    workers: Workers
    journal: Journal | None
    interrupted: bool = False

    def play(self, batches: Iterable[tuple[Label, Batch]], collect: Callable[[Label, Played], None]) -> None:
        """Give ``collect`` each batch's label, in turn, with its records or with the error that stopped it."""
        if not self.interrupted:
            self.interrupted = run_batches(
                _play, batches, lambda task, played: collect(task[0], played), self.workers, self
            )

    def recall(self, task: tuple[Any, Batch]) -> Played | None:
        return None if self.journal is None else self.journal.recall(_name(task))

    def keep(self, task: tuple[Any, Batch], outcome: Played) -> None:
        if self.journal is not None and isinstance(outcome, Records) and len(outcome.numbers) == len(task[1].numbers):
            self.journal.keep(_name(task), outcome)


@contextmanager
def started(
    settings: Settings,
    seed: int | None,
    jobs: int | None,
    executor: Executor | str | None,
    journal: StrPath | bool,
    resume: bool,
) -> Iterator[Run]:
    fresh = resolve_seed(seed)
    with hired(jobs, executor) as workers:
        saved = open_journal(journal, settings, seed, resume)
        run = Run(fresh if saved is None else saved.header.seed, workers, saved)
        try:
            yield run
        except KibitzError:
            # A journal with nothing in it would only stand in the way of the corrected command.
            if saved is not None:
                saved.drop_if_empty()
            raise
    if saved is not None and not run.interrupted:
        saved.finish()


def _name(task: tuple[Any, Batch]) -> str:
    """Within a run, a label and the numbers of its games say which batch is meant."""
    label, batch = task
    parts = label if isinstance(label, tuple) else (label,)
    return "/".join(map(str, (*parts, f"{batch.numbers.start}-{batch.numbers.stop}")))


def _play(task: tuple[Any, Batch], stop: Stop | None) -> Played:
    try:
        return play_batch(task[1], stop)
    except KibitzError as error:
        return error


def succeeded(played: Played) -> Records:
    if isinstance(played, KibitzError):
        raise played
    return played


class Ledger:
    """The records of one kind of batch so far. Joining them as they come drops the histories that no chart shows."""

    def __init__(self, batch: Batch) -> None:
        """Playing none of a batch's games compiles all that they need, on this thread, where Ctrl-C is heard."""
        self._joined = [play_batch(batch.without_games())]
        self._recent: list[Records] = []

    def add(self, records: Records) -> None:
        self._recent.append(records)
        if len(self._recent) == _PARTS_JOINED:
            self._joined, self._recent = [*self._joined, joined(self._recent)], []

    def records(self) -> Records:
        return joined(self._joined + self._recent)
