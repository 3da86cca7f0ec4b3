"""Work that is kept between runs. A damaged, missing or read-only cache costs time and nothing else."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from kibitz._core.errors import KibitzError
from kibitz._core.files import write_file

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """``$KIBITZ_CACHE``, or else the user's cache folder for Kibitz."""
    return Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_cache_dir("kibitz", appauthor=False))


def digest(*parts: str | bytes) -> str:
    """A short name for everything that a cached thing depends on."""
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(part.encode("utf-8", "replace") if isinstance(part, str) else part).digest())
    return state.hexdigest()[:32]


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """The bytes stored under ``name``, made afresh unless their checksum holds.

    Two processes may fill one entry at once: each writes a whole file and the last one stays.
    """
    path = cache_folder() / name
    with suppress(OSError):
        stored = path.read_bytes()
        content = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] == _checksum(name, content):
            return content
    content = make()
    with suppress(KibitzError):
        write_file(path, _checksum(name, content) + content)
    return content


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()
