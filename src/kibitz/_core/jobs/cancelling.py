"""Telling native code on other threads to stop."""

from __future__ import annotations

import threading
import weakref
from typing import Any


class Stop:
    """Once set, it raises every flag that it has been given, and any that it is given later."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._flags: list[weakref.ref[Any]] = []
        self.is_set = False

    def raises(self, flag: Any) -> None:
        """``flag`` is an array whose first item a kernel watches. It is forgotten when its owner drops it."""
        with self._lock:
            self._flags = [*(held for held in self._flags if held() is not None), weakref.ref(flag)]
            flag[0] = self.is_set

    def set(self) -> None:
        with self._lock:
            self.is_set = True
            for held in self._flags:
                if (flag := held()) is not None:
                    flag[0] = 1
