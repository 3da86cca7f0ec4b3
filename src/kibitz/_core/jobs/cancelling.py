"""Stopping work from another thread, with no signals."""

from __future__ import annotations

import threading
import weakref
from typing import Any


class Cancelled(BaseException):
    """The job was cancelled. As with `KeyboardInterrupt`, handlers of errors let it pass."""


class CancelToken:
    """Any thread may cancel it, and it stays cancelled."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._flags: list[weakref.ref[Any]] = []
        self.cancelled = False

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for held in self._flags:
                if (flag := held()) is not None:
                    flag[0] = 1

    def add_flag(self, flag: Any) -> None:
        """Keep the first item of this array equal to ``cancelled``, for a kernel to watch, until it is dropped."""
        with self._lock:
            self._flags = [*(held for held in self._flags if held() is not None), weakref.ref(flag)]
            flag[0] = self.cancelled
