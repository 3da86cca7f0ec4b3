"""The job that this thread is doing: who may cancel it, and who hears of its progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from kibitz._core.jobs.cancelling import Cancelled, CancelToken

Progress = Callable[[str, float, float], None]
"""Called with a task's name, how much of it is done, and its total. Always called on the caller's thread."""

POLL_SECONDS = 0.1
"""The longest wait between checkpoints. A wait with no timeout is also deaf to Ctrl-C on some systems."""


class _Job(NamedTuple):
    tokens: tuple[CancelToken, ...]
    progress: Progress | None


_NO_JOB = _Job((), None)
_current = ContextVar("kibitz job", default=_NO_JOB)


@contextmanager
def job(*, cancel: CancelToken | None = None, progress: Progress | None = None) -> Iterator[None]:
    """Long calls in this block raise `Cancelled` soon after ``cancel``, or an enclosing job's token, is cancelled.

    Those that are given no ``progress`` of their own report to this one.
    """
    outer = _current.get()
    tokens = outer.tokens if cancel is None else (*outer.tokens, cancel)
    previous = _current.set(_Job(tokens, outer.progress if progress is None else progress))
    try:
        yield
    finally:
        _current.reset(previous)


def checkpoint() -> None:
    """Raise `Cancelled` if the job is. Call it where an exception leaves nothing half done; it costs about a call."""
    for token in _current.get().tokens:
        if token.cancelled:
            raise Cancelled


def report(task: str, done: float, total: float) -> None:
    """Tell the job of progress, if there is one. This is a checkpoint."""
    if (progress := _current.get().progress) is not None:
        progress(task, done, total)
    checkpoint()


def with_checkpoints(progress: Progress) -> Progress:
    """For work that has no checkpoints but its reports of progress."""

    def checked(task: str, done: float, total: float) -> None:
        progress(task, done, total)
        checkpoint()

    return checked
