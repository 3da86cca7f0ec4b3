"""Files of plain data: a zip of a JSON header and NumPy arrays, which `numpy.load` can also open.

Reading one runs none of its content, and takes no more memory than the reader allows.
"""

from __future__ import annotations

import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath, atomic_writer

HEADER = "header.json"

_SIGNATURE = b"PK\x03\x04"
_MOST_HEADER_BYTES = 16 << 20
_PLAIN_TYPES = ("<i4", "<i8", "<f4")


class Damaged(Exception):
    """Its message says what is wrong, as a clause."""


class Foreign(Exception):
    """The file is of another kind."""


def write_archive(path: StrPath, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Atomically. Nothing records the time or the system, so equal contents give equal bytes."""

    def member(name: str, method: int) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name)
        info.compress_type, info.create_system = method, 0
        return info

    with atomic_writer(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member(HEADER, zipfile.ZIP_STORED), json.dumps(header, indent=1, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(member(f"{name}.npy", zipfile.ZIP_STORED), "w") as stream:
                np.save(stream, np.ascontiguousarray(array), allow_pickle=False)


class Archive:
    """Whatever is wrong with it is raised as `Damaged`."""

    def __init__(self, archive: zipfile.ZipFile, most_bytes: int) -> None:
        self._archive, self._bytes_left = archive, most_bytes

    def header(self) -> dict[str, Any]:
        if HEADER not in self._archive.namelist():
            raise Foreign
        with _blaming(HEADER):
            header = json.loads(self._read(HEADER, _MOST_HEADER_BYTES))
        if not isinstance(header, dict):
            raise Foreign
        return header

    def names(self) -> list[str]:
        """Of the arrays."""
        return [name.removesuffix(".npy") for name in self._archive.namelist() if name.endswith(".npy")]

    def array(self, name: str) -> NDArray[Any]:
        with _blaming(name):
            content = self._read(f"{name}.npy", self._bytes_left)
            stream = io.BytesIO(content)
            if np.lib.format.read_magic(stream) != (1, 0):
                raise Damaged(f"{name} is in an unknown format")
            shape, is_transposed, dtype = np.lib.format.read_array_header_1_0(stream)
            if dtype.str not in _PLAIN_TYPES:
                raise Damaged(f"{name} holds {dtype.name}, which no such file does")
            if math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
                raise Damaged(f"{name} is not as long as its shape says")
            flat = np.frombuffer(content, dtype, offset=stream.tell())
            return flat.reshape(shape, order="F" if is_transposed else "C").copy()

    def _read(self, name: str, most_bytes: int) -> bytes:
        if name not in self._archive.namelist():
            raise Damaged(f"it has no {name}")
        info = self._archive.getinfo(name)
        if info.file_size > most_bytes:
            raise Damaged(f"{name} would unpack to {info.file_size:,} bytes, which is over the limit")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # The others unpack without bound.
            raise Damaged(f"{name} is compressed in an unknown way")
        self._bytes_left -= info.file_size
        with self._archive.open(info) as stream:
            return stream.read(info.file_size + 1)


@contextmanager
def open_archive(path: StrPath, most_bytes: int) -> Iterator[Archive]:
    """The file may be ``most_bytes`` long, and so may all that is read from it."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise KibitzError(f"cannot read {path}: it is not an ordinary file")
        size, file = Path(path).stat().st_size, Path(path).open("rb")  # noqa: SIM115 - The next block closes it.
    except (OSError, ValueError) as error:
        raise KibitzError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    with file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            raise Foreign
        if size > most_bytes:
            raise Damaged(f"it is over the size limit of {most_bytes:,} bytes")
        try:
            archive = zipfile.ZipFile(file)
        except Exception:  # As below.
            raise Damaged("it is cut short, or its list of contents is spoilt") from None
        with archive:
            yield Archive(archive, most_bytes)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Damaged:
        raise
    except Exception as error:  # On spoilt bytes zipfile, zlib, json and NumPy raise a dozen kinds between them.
        raise Damaged(f"{name} cannot be read ({str(error)[:80] or type(error).__name__})") from None
