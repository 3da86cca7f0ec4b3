"""How long work tells its caller what it is doing."""

from __future__ import annotations

import logging
from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with a task's name, how much of it is done, and its total. Always called on the caller's thread."""

log = logging.getLogger("kibitz")


def silent(task: str, done: float, total: float) -> None:
    """The default `Progress`."""


def announce(message: str) -> None:
    """Explain a pause that has no progress to show. The command line prints each message once."""
    log.info(message)
