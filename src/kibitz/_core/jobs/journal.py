"""Finished batches on disk, so that a run that is killed can go on.

A journal is text. Its first line is JSON: the format, the seed and the run's settings. Every other line is one batch:
its name, a space, and the bytes that its caller gave, deflated and in base 64. Deflate has a checksum, so a line that
was torn or damaged is recognised, and its batch is done again. Nothing in a journal is ever executed.
"""

from __future__ import annotations

import base64
import json
import secrets
import time
import warnings
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from kibitz._core.cache import cache_folder
from kibitz._core.errors import KibitzError, KibitzWarning
from kibitz._core.files import StrPath, write_file
from kibitz._core.progress import announce
from kibitz._core.settings import resolve_seed
from kibitz._core.text import counted, listed
from kibitz._core.version import __version__

FORMAT = 1
MAX_CONTENT_BYTES = 50_000_000
_KIND = "kibitz journal"
_MAX_LINE_BYTES = 2 * MAX_CONTENT_BYTES
_RELEASE = "version of Kibitz"
_RUNNING, _FINISHED = ".journal", ".finished"
_KEPT = {_RUNNING: 50, _FINISHED: 5}
_KEPT_SECONDS = 30 * 24 * 3600
_AFRESH = "give the same settings, or leave out --resume to start again"

Settings = Mapping[str, Any]
"""All that decides a run's result but the seed, under the names that a refusal uses. One is the "command".

A missing setting counts as None. So that older journals resume, a new one is None where it changes nothing.
"""


@dataclass(frozen=True)
class Header:
    """``folder`` is where the run was started."""

    seed: int
    settings: Settings
    folder: str

    def differences(self, settings: Settings, seed: int | None) -> list[str]:
        """Each setting in which the saved run differs from the one asked for."""
        asked, saved = {**settings, "seed": self.seed if seed is None else seed}, {**self.settings, "seed": self.seed}
        return [
            f"{name} ({saved.get(name)}, not {asked.get(name)})" if isinstance(saved.get(name), int | str) else name
            for name in {**asked, **saved}
            if name != _RELEASE and saved.get(name) != asked.get(name)
        ]


class Journal:
    """One run's file. An ``automatic`` one is in the cache folder, from which old ones are cleared."""

    def __init__(self, path: Path, header: Header, *, automatic: bool = False) -> None:
        self.path, self.header, self._automatic = path, header, automatic
        self._lines: dict[str, bytes] = {}
        self._writable = True

    @classmethod
    def read(cls, path: Path, *, automatic: bool = False) -> Journal:
        journal = cls(path, _header(path), automatic=automatic)
        with path.open("rb") as file:
            file.readline()
            while line := file.readline(_MAX_LINE_BYTES):
                name, _, body = line.strip().partition(b" ")
                with suppress(ValueError):
                    _inflated(body)
                    journal._lines[unquote(name.decode())] = body
        return journal

    def names(self) -> list[str]:
        """The batches that are saved and have not been recalled."""
        return list(self._lines)

    def recall(self, name: str) -> bytes | None:
        """What was last kept under this name when the file was read. It is given once, and then forgotten."""
        body = self._lines.pop(name, None)
        return None if body is None else _inflated(body)

    def keep(self, name: str, content: bytes) -> None:
        """The line break comes first, so that a torn line before this one cannot spoil it."""
        if len(content) > MAX_CONTENT_BYTES:
            raise ValueError(f"{name} has {len(content):,} bytes, and a journal's limit is {MAX_CONTENT_BYTES:,}")
        if not self._writable:
            return
        try:
            with self.path.open("r+b") as file:
                file.seek(0, 2)
                file.write(b"\n" + quote(name).encode() + b" " + base64.b64encode(zlib.compress(content, 1)))
        except OSError as error:
            self._writable = False
            message = f"cannot write {self.path}: {error.strerror or error}. The run goes on without saving."
            warnings.warn(message, KibitzWarning, stacklevel=2)

    def drop_if_empty(self) -> None:
        with suppress(OSError):
            with self.path.open("rb") as file:
                file.readline()
                empty = not file.read(1)
            if empty:
                self.path.unlink()

    def finish(self) -> None:
        """A finished journal stays for a few runs more, in case the report could not be written."""
        if self._automatic:
            with suppress(OSError):
                self.path = self.path.replace(self.path.with_suffix(_FINISHED))


def open_journal(where: StrPath | bool, settings: Settings, seed: int | None, resume: bool) -> Journal | None:
    """The journal in a file or, given True, in the cache folder. With no seed, a resumed run has its old one."""
    settings = json.loads(json.dumps({**settings, _RELEASE: __version__}))
    if isinstance(where, bool):
        if not where and not resume:
            return None
        path, saved = None, _find(settings, seed) if resume else None
    else:
        path = Path(where)
        saved = path if path.exists() else None
    if saved is None:
        if resume:
            warnings.warn("there is no saved run to resume, so this one starts afresh", KibitzWarning, stacklevel=2)
        return _started(path, Header(resolve_seed(seed), settings, str(Path.cwd())))
    header = _header(saved)
    if not resume:
        raise KibitzError(f"{saved} holds a run already", hint="add --resume to continue it, or name another file")
    if differences := header.differences(settings, seed):
        raise KibitzError(f"cannot resume: the saved run differs in its {listed(differences)}", hint=_AFRESH)
    if (release := header.settings.get(_RELEASE)) != __version__:
        message = f"the saved batches are from Kibitz {release}, so the result may differ from a fresh run's"
        warnings.warn(message, KibitzWarning, stacklevel=2)
    journal = Journal.read(saved, automatic=path is None)
    announce(f"Resuming with {counted(len(journal.names()), 'saved batch', 'saved batches')}.")
    return journal


def _started(path: Path | None, header: Header) -> Journal | None:
    line = json.dumps({"kind": _KIND, "format": FORMAT, **vars(header)})
    if path is not None:
        write_file(path, line)
        return Journal(path, header)
    for suffix, most in _KEPT.items():
        for age, (changed, old) in enumerate(_saved(suffix)):
            if age >= most or time.time() - changed > _KEPT_SECONDS:
                with suppress(OSError):
                    old.unlink()
    path = cache_folder() / "runs" / f"{secrets.token_hex(8)}{_RUNNING}"
    with suppress(KibitzError):  # A cache that cannot be written to costs only the chance to resume.
        write_file(path, line)
        return Journal(path, header, automatic=True)
    return None


def _saved(suffix: str) -> list[tuple[float, Path]]:
    """Journals in the cache folder, with when they were last written to, the newest first."""
    found = []
    for path in (cache_folder() / "runs").glob(f"*{suffix}"):
        with suppress(OSError):
            found.append((path.stat().st_mtime, path))
    return sorted(found, reverse=True)


def _find(settings: Settings, seed: int | None) -> Path | None:
    """The latest run with these settings, an unfinished one first; or else this command's latest in this folder."""
    nearest = None
    for _, path in _saved(_RUNNING) + _saved(_FINISHED):
        with suppress(KibitzError):
            header = _header(path)
            here = header.folder == str(Path.cwd()) and header.settings.get("command") == settings["command"]
            if not header.differences(settings, seed) and (here or seed is not None):
                return path
            nearest = nearest or (path if here else None)
    return nearest


def _header(path: Path) -> Header:
    try:
        if not path.is_file():
            raise KibitzError(f"cannot keep a journal in {path}: it is not an ordinary file")
        with path.open("rb") as file:
            fields = json.loads(file.readline(_MAX_LINE_BYTES))
        kind, number = fields["kind"], fields["format"]
        if kind == _KIND and number != FORMAT:
            raise KibitzError(f"{path} is a journal of format {number}, and this Kibitz reads format {FORMAT}")
        if kind == _KIND and isinstance(fields["seed"], int):
            return Header(resolve_seed(fields["seed"]), dict(fields["settings"]), str(fields["folder"]))
    except KibitzError:
        raise
    except OSError as error:
        raise KibitzError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise KibitzError(f"{path} is not a journal of Kibitz", hint="name a file that does not exist yet")


def _inflated(body: bytes) -> bytes:
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        text = inflater.decompress(base64.b64decode(body), MAX_CONTENT_BYTES + 1)
        if inflater.eof:
            return text
    raise ValueError("a damaged line")
