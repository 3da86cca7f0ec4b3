"""How long work tells its caller what it is doing."""

from __future__ import annotations

import logging

from kibitz._core.jobs.context import Progress, report

__all__ = ["Progress", "announce", "log", "silent"]

log = logging.getLogger("kibitz")


def silent(task: str, done: float, total: float) -> None:
    """The default `Progress`. It shows nothing, and only an enclosing `job` hears it."""
    report(task, done, total)


def announce(message: str) -> None:
    """Explain a pause that has no progress to show. The command line prints each message once."""
    log.info(message)
