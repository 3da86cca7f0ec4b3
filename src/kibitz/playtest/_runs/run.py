"""One run of playtest, compare or match: its seed, its workers and its journal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, TypeVar

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath
from kibitz._core.jobs import run as jobs_run
from kibitz._core.jobs.cancelling import CancelToken
from kibitz._core.jobs.journal import Settings
from kibitz._core.jobs.workers import Work
from kibitz.playtest._experiments.records import Records, joined
from kibitz.playtest._runs.batches import Batch, play_batch
from kibitz.playtest._runs.encoding import decode_records, encode_records

Label = TypeVar("Label")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Played = Records | KibitzError

_PARTS_JOINED = 64


class Run:
    """Once Ctrl-C has ``interrupted`` a run, it plays no more."""

    def __init__(self, run: jobs_run.Run) -> None:
        self._run, self.seed = run, run.seed

    @property
    def interrupted(self) -> bool:
        return self._run.interrupted

    @interrupted.setter
    def interrupted(self, interrupted: bool) -> None:
        self._run.interrupted = interrupted

    def do(
        self,
        work: Work[Task, Outcome],
        tasks: Iterable[Task],
        collect: Callable[[Task, Outcome], None],
        codec: jobs_run.Codec[Task, Outcome],
    ) -> None:
        """Work other than games. Its names must differ from those of batches."""
        self._run.do(work, tasks, collect, codec)

    def play(self, batches: Iterable[tuple[Label, Batch]], collect: Callable[[Label, Played], None]) -> None:
        """Give ``collect`` each batch's label, in turn, with its records or with the error that stopped it."""
        codec = jobs_run.Codec[tuple[Label, Batch], Played](_name, _encoded, decode_records)
        self._run.do(_play, batches, lambda task, played: collect(task[0], played), codec)


@contextmanager
def started(
    settings: Settings,
    seed: int | None,
    jobs: int | None,
    executor: Executor | str | None,
    journal: StrPath | bool,
    resume: bool,
) -> Iterator[Run]:
    options = jobs_run.RunOptions(seed=seed, jobs=jobs, executor=executor, journal=journal, resume=resume)
    with jobs_run.open_run(settings, options) as run:
        yield Run(run)


def _name(task: tuple[Any, Batch]) -> str:
    """Within a run, a label and the numbers of its games say which batch is meant."""
    label, batch = task
    parts = label if isinstance(label, tuple) else (label,)
    return "/".join(map(str, (*parts, f"{batch.numbers.start}-{batch.numbers.stop}")))


def _encoded(task: tuple[Any, Batch], played: Played) -> bytes | None:
    _, batch = task
    return encode_records(played) if isinstance(played, Records) and len(played.numbers) == len(batch.numbers) else None


def _play(task: tuple[Any, Batch], stop: CancelToken | None) -> Played:
    _, batch = task
    try:
        return play_batch(batch, stop)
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
